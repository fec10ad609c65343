#include "rules/bound.h"

#include "base/tuning.h"

enum { LONG_SIDE, SHORT_SIDE, VERTICAL, COEFFICIENTS };
enum { UP, DOWN, DIRECTIONS };

/* The least that a move to `dy` can cost, or 0 if there is no such move. */
static uint32_t least_cost(const vp_directed_move *move, int32_t dy, bool among_shapes) {
  int32_t slack = among_shapes ? VP_SIXTEENTHS : 0;
  int32_t low = dy * VP_SIXTEENTHS - slack;
  int32_t high = dy * VP_SIXTEENTHS + slack;
  if (move->rises) {
    low = vp_max(low, move->min_rise);
    high = vp_min(high, move->max_rise);
  }
  return low > high ? 0 : vp_directed_move_cost(move, vp_clamp(0, low, high));
}

/* The largest value of one coefficient that, with those already chosen, puts the slope above no move's cost. */
static int64_t largest_coefficient(const vp_rules *rules, bool among_shapes, int direction,
                                   const int64_t chosen[COEFFICIENTS], int wanted) {
  int32_t sign = direction == DOWN ? -1 : 1;
  int64_t largest = wanted == SHORT_SIDE ? chosen[LONG_SIDE] : VP_BOUND_STEEPEST;
  for (uint32_t i = 0; i < rules->directed_moves.count; i++) {
    const vp_directed_move *move = &rules->directed_moves.items[i];
    if (move->turn != 0) {
      continue; /* It has the same extents and costs as before it was turned. */
    }
    int32_t x = vp_abs(move->by.x);
    int32_t z = vp_abs(move->by.z);
    for (int32_t dy = move->min_dy; dy <= move->max_dy; dy++) {
      int64_t extent[COEFFICIENTS] = {vp_max(x, z), vp_min(x, z), vp_max(0, sign * dy)};
      int64_t remaining = extent[wanted] ? least_cost(move, dy, among_shapes) : 0;
      if (!remaining) {
        continue;
      }

      for (int other = 0; other < COEFFICIENTS; other++) {
        remaining -= chosen[other] * extent[other];
      }
      if (remaining < largest * extent[wanted]) {
        largest = remaining / extent[wanted];
      }
    }
  }
  VP_ASSERT(largest >= 0);
  return largest;
}

/* Makes the coefficients as large as the moves allow, greedily, in the given order. */
static vp_slope fit_slope(const vp_rules *rules, bool among_shapes, int direction, const int order[COEFFICIENTS]) {
  int64_t chosen[COEFFICIENTS] = {0};
  for (int i = 0; i < COEFFICIENTS; i++) {
    chosen[order[i]] = largest_coefficient(rules, among_shapes, direction, chosen, order[i]);
  }
  return (vp_slope){(uint32_t)chosen[LONG_SIDE], (uint32_t)chosen[SHORT_SIDE], (uint32_t)chosen[VERTICAL]};
}

static uint32_t least_radial(const vp_rules *rules, bool among_shapes) {
  double least = VP_BOUND_STEEPEST;
  for (uint32_t i = 0; i < rules->directed_moves.count; i++) {
    const vp_directed_move *move = &rules->directed_moves.items[i];
    for (int32_t dy = move->min_dy; dy <= move->max_dy; dy++) {
      uint64_t length2 = vp_distance2(vp_directed_move_offset(move, dy), vp_at(0, 0, 0));
      uint32_t cost = least_cost(move, dy, among_shapes);
      if (length2 && cost) {
        least = fmin(least, cost / sqrt((double)length2));
      }
    }
  }
  return (uint32_t)least;
}

static bool slopes_are_flat(const vp_slope slopes[VP_SLOPES]) {
  bool first_two_agree = slopes[0].short_side == slopes[1].short_side && slopes[0].vertical == slopes[1].vertical;
  return first_two_agree && (slopes[2].long_side == 0 || slopes[2].vertical == slopes[0].vertical);
}

vp_bound vp_bound_of(const vp_rules *rules, bool among_shapes) {
  static const int ORDERS[VP_SLOPES][COEFFICIENTS] = {
      {LONG_SIDE, SHORT_SIDE, VERTICAL}, {LONG_SIDE, VERTICAL, SHORT_SIDE}, {VERTICAL, LONG_SIDE, SHORT_SIDE}};

  vp_bound bound = {.radial = least_radial(rules, among_shapes)};
  for (int direction = 0; direction < DIRECTIONS; direction++) {
    vp_slope *slopes = bound.slopes[direction];
    for (int i = 0; i < VP_SLOPES; i++) {
      slopes[i] = fit_slope(rules, among_shapes, direction, ORDERS[i]);
    }

    vp_slope *vertical_first = &slopes[2];
    if (vertical_first->long_side < VP_BOUND_NEGLIGIBLE_SLOPE) {
      vertical_first->long_side = 0;
      vertical_first->short_side = 0;
    }
  }
  bound.is_flat = slopes_are_flat(bound.slopes[UP]) && slopes_are_flat(bound.slopes[DOWN]);
  return bound;
}

/* Where costs shrink, one is taken off to make up for their rounding. */
static uint32_t scale_coefficient(uint32_t coefficient, uint32_t factor) {
  uint64_t product = (uint64_t)coefficient * factor / VP_ONE;
  return (uint32_t)(factor < VP_ONE && product ? product - 1 : product);
}

vp_bound vp_bound_scaled(vp_bound bound, uint32_t factor) {
  if (factor == VP_ONE) {
    return bound;
  }

  bound.radial = scale_coefficient(bound.radial, factor);
  for (int direction = 0; direction < DIRECTIONS; direction++) {
    for (int i = 0; i < VP_SLOPES; i++) {
      vp_slope *slope = &bound.slopes[direction][i];
      slope->long_side = scale_coefficient(slope->long_side, factor);
      slope->short_side = scale_coefficient(slope->short_side, factor);
      slope->vertical = scale_coefficient(slope->vertical, factor);
    }
  }
  return bound;
}

vp_bound vp_bound_steepened(vp_bound bound, bool downward, uint32_t cost) {
  for (int i = 0; i < VP_SLOPES; i++) {
    bound.slopes[downward ? DOWN : UP][i].vertical += cost;
  }
  return bound;
}

/* ---- The convex form ---- */

/* The facet with the slope's sides, which is added if there is none. */
static vp_facet *intern_facet(vp_convex_bound *convex, const vp_slope *slope) {
  for (uint32_t i = 0; i < convex->count; i++) {
    if (convex->facets[i].long_side == slope->long_side && convex->facets[i].short_side == slope->short_side) {
      return &convex->facets[i];
    }
  }

  VP_ASSERT(convex->count < VP_MOST_FACETS);
  vp_facet *added = &convex->facets[convex->count++];
  *added = (vp_facet){.long_side = slope->long_side, .short_side = slope->short_side};
  return added;
}

void vp_bound_to_convex(const vp_bound *bound, vp_convex_bound *convex) {
  convex->count = 0;
  for (int i = 0; i < VP_SLOPES; i++) {
    for (int direction = 0; direction < DIRECTIONS; direction++) {
      const vp_slope *slope = &bound->slopes[direction][i];
      vp_facet *facet = intern_facet(convex, slope);
      uint32_t *vertical = direction == DOWN ? &facet->down : &facet->up;
      *vertical = slope->vertical > *vertical ? slope->vertical : *vertical;
    }
  }
}

static uint64_t larger(uint64_t a, uint64_t b) {
  return a > b ? a : b;
}

/* By how much `high` is above `low`, or 0. */
static uint64_t excess(int32_t high, int32_t low) {
  int64_t difference = (int64_t)high - low;
  return (uint64_t)(difference > 0 ? difference : 0);
}

uint64_t vp_bound_farthest(const vp_convex_bound *bound, vp_box box, vp_box other, bool inward) {
  uint64_t across = larger(excess(other.min.x, box.min.x), excess(box.max.x, other.max.x));
  uint64_t along = larger(excess(other.min.z, box.min.z), excess(box.max.z, other.max.z));
  uint64_t longer = larger(across, along);
  uint64_t shorter = across + along - longer;
  uint64_t below = excess(other.min.y, box.min.y);
  uint64_t above = excess(box.max.y, other.max.y);
  uint64_t up = inward ? above : below;
  uint64_t down = inward ? below : above;

  uint64_t most = 0;
  for (uint32_t i = 0; i < bound->count; i++) {
    const vp_facet *facet = &bound->facets[i];
    uint64_t horizontal = facet->long_side * longer + facet->short_side * shorter;
    most = larger(most, horizontal + larger(facet->up * up, facet->down * down));
  }
  return most;
}
