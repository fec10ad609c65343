/* Each slope makes its three coefficients as large as the moves allow, one after another, in a different order.
 * For a walker that gives the octile distance plus the cost of climbing; for a flyer, the same in three dimensions. */
#include "rules/bound.h"

enum { LONG, SHORT, VERTICAL, STEEPEST = 1000 * VP_ONE /* for a direction in which no move goes */ };

/* The least that a way to `dy` can cost, or 0 if there is no such move. */
static uint32_t least_cost(const vp_directed_move *directed_move, int32_t dy, bool among_shapes) {
  int32_t slack = among_shapes ? VP_SIXTEENTHS : 0;
  int32_t low = dy * VP_SIXTEENTHS - slack;
  int32_t high = dy * VP_SIXTEENTHS + slack;
  if (directed_move->rises) {
    low = vp_max(low, directed_move->min_rise), high = vp_min(high, directed_move->max_rise);
  }
  return low > high ? 0 : vp_directed_move_cost(directed_move, vp_clamp(0, low, high));
}

static int64_t largest(const vp_rules *rules, bool among_shapes, int sign, const int64_t chosen[3], int axis) {
  int64_t most = axis == SHORT ? chosen[LONG] : STEEPEST;
  for (uint32_t i = 0; i < rules->directed_moves.count; i++) {
    const vp_directed_move *directed_move = &rules->directed_moves.items[i];
    int32_t x = vp_abs(directed_move->by.x);
    int32_t z = vp_abs(directed_move->by.z);
    for (int32_t dy = directed_move->min_dy; dy <= directed_move->max_dy; dy++) {
      int64_t extent[3] = {vp_max(x, z), vp_min(x, z), vp_max(0, sign * dy)};
      int64_t left = least_cost(directed_move, dy, among_shapes);
      if (!left || !extent[axis]) {
        continue;
      }
      for (int other = 0; other < 3; other++) {
        left -= chosen[other] * extent[other];
      }
      if (left / extent[axis] < most) {
        most = left / extent[axis];
      }
    }
  }
  return most;
}

static uint32_t least_radial(const vp_rules *rules, bool among_shapes) {
  double least = STEEPEST;
  for (uint32_t i = 0; i < rules->directed_moves.count; i++) {
    const vp_directed_move *directed_move = &rules->directed_moves.items[i];
    for (int32_t dy = directed_move->min_dy; dy <= directed_move->max_dy; dy++) {
      uint64_t length2 = vp_distance2(vp_directed_move_offset(directed_move, dy), vp_at(0, 0, 0));
      if (length2 && least_cost(directed_move, dy, among_shapes)) {
        least = fmin(least, least_cost(directed_move, dy, among_shapes) / sqrt((double)length2));
      }
    }
  }
  return (uint32_t)least;
}

vp_bound vp_bound_of(const vp_rules *rules, bool among_shapes) {
  static const int ORDERS[VP_SLOPES][3] = {{LONG, SHORT, VERTICAL}, {LONG, VERTICAL, SHORT}, {VERTICAL, LONG, SHORT}};
  vp_bound bound = {.radial = least_radial(rules, among_shapes)};
  for (int down = 0; down < 2; down++) {
    for (int order = 0; order < VP_SLOPES; order++) {
      int64_t chosen[3] = {0};
      for (int i = 0; i < 3; i++) {
        chosen[ORDERS[order][i]] = largest(rules, among_shapes, down ? -1 : 1, chosen, ORDERS[order][i]);
      }
      bound.slopes[down][order] =
          (vp_slope){(uint32_t)chosen[LONG], (uint32_t)chosen[SHORT], (uint32_t)chosen[VERTICAL]};
    }
  }
  bound.is_flat = true;
  for (int down = 0; down < 2; down++) {
    vp_slope *slopes = bound.slopes[down];
    /* What the division for the height has left over is no slope. */
    if (slopes[2].long_side < VP_ONE / 1000) {
      slopes[2].long_side = slopes[2].short_side = 0;
    }
    bound.is_flat &= slopes[0].short_side == slopes[1].short_side && slopes[0].vertical == slopes[1].vertical &&
                     (!slopes[2].long_side || slopes[2].vertical == slopes[0].vertical);
  }
  return bound;
}

/* One less, where costs shrink, makes up for their rounding. */
static uint32_t scaled(uint32_t coefficient, uint32_t factor) {
  uint64_t product = (uint64_t)coefficient * factor / VP_ONE;
  return (uint32_t)(factor < VP_ONE && product ? product - 1 : product);
}

vp_bound vp_bound_scaled(vp_bound bound, uint32_t factor) {
  bound.radial = scaled(bound.radial, factor);
  for (int down = 0; factor != VP_ONE && down < 2; down++) {
    for (int i = 0; i < VP_SLOPES; i++) {
      vp_slope *slope = &bound.slopes[down][i];
      *slope = (vp_slope){scaled(slope->long_side, factor), scaled(slope->short_side, factor),
                          scaled(slope->vertical, factor)};
    }
  }
  return bound;
}
