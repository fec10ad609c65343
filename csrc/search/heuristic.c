#include "search/heuristic.h"

/* An estimate at the start that is above the first is brought down to the second, which leaves room on both sides. */
enum { MAX_START_ESTIMATE = INT32_MAX / 2 + INT32_MAX / 4, REBASED_START_ESTIMATE = INT32_MAX / 2 };

/* In cells: no portal is farther than the first from its cluster's corner, and no lane range is above the second. */
enum { FARTHEST_PORTAL = 1024, MAX_LANE_RANGE = 1 << 20 };

/* ---- Estimates ---- */

static uint64_t cost_through(const vp_heuristic *heuristic, const vp_heuristic_target *target, vp_pos pos) {
  return vp_bound_between(&heuristic->bound, (vp_box){pos, pos}, target->box) + target->extra;
}

static uint64_t cost_to_get_away(const vp_heuristic *heuristic, vp_pos pos) {
  double distance = sqrt((double)vp_distance2(pos, heuristic->away->pos));
  double left = fmax(0, heuristic->away->radius - distance);
  return (uint64_t)(left * heuristic->bound.radial);
}

uint64_t vp_heuristic_full(const vp_heuristic *heuristic, vp_pos pos) {
  if (!heuristic->count && !heuristic->away) {
    return 0;
  }

  uint64_t least = heuristic->away ? cost_to_get_away(heuristic, pos) : UINT64_MAX;
  for (uint32_t i = 0; i < heuristic->count; i++) {
    uint64_t cost = cost_through(heuristic, &heuristic->targets[i], pos);
    least = cost < least ? cost : least;
  }
  return least;
}

static uint32_t chebyshev_distance(vp_box a, vp_box b) {
  uint32_t x = vp_gap(a.min.x, a.max.x, b.min.x, b.max.x);
  uint32_t y = vp_gap(a.min.y, a.max.y, b.min.y, b.max.y);
  uint32_t z = vp_gap(a.min.z, a.max.z, b.min.z, b.max.z);
  uint32_t horizontal = x > z ? x : z;
  return horizontal > y ? horizontal : y;
}

uint32_t vp_heuristic_clearance(const vp_heuristic *heuristic, vp_box box) {
  uint32_t least = UINT32_MAX;
  for (uint32_t i = 0; i < heuristic->count; i++) {
    uint32_t distance = chebyshev_distance(box, heuristic->targets[i].box);
    least = distance < least ? distance : least;
  }
  return least;
}

/* ---- Targets ---- */

/* Keeps the targets that are cheapest from the start, and merges the others into the last. */
static void add_target(vp_heuristic *heuristic, vp_heuristic_target target, vp_pos start) {
  vp_heuristic_target *targets = heuristic->targets;
  if (heuristic->count <= VP_HEURISTIC_TARGETS) {
    targets[heuristic->count++] = target;
    return;
  }

  vp_heuristic_target worst = target;
  uint64_t worst_cost = cost_through(heuristic, &worst, start);
  for (uint32_t i = 0; i < VP_HEURISTIC_TARGETS; i++) {
    vp_heuristic_target kept = targets[i];
    uint64_t kept_cost = cost_through(heuristic, &kept, start);
    if (kept_cost > worst_cost) {
      targets[i] = worst;
      worst = kept;
      worst_cost = kept_cost;
    }
  }

  vp_heuristic_target *rest = &targets[VP_HEURISTIC_TARGETS];
  rest->box = vp_box_union(rest->box, worst.box);
  if (worst.extra < rest->extra) {
    rest->extra = worst.extra;
  }
}

/* Impossible goals count only if there are no others, and then they draw a partial path. */
static void add_goals(vp_heuristic *heuristic, const vp_goals *goals, vp_pos start) {
  bool any_possible = false;
  for (uint32_t i = 0; i < goals->count; i++) {
    if (!goals->items[i].impossible) {
      any_possible = true;
    }
  }

  for (uint32_t i = 0; i < goals->count; i++) {
    const vp_resolved_goal *goal = &goals->items[i];
    if (goal->kind == VP_GOAL_AWAY && !heuristic->away) {
      heuristic->away = goal;
    } else if (!goal->impossible || !any_possible) {
      add_target(heuristic, (vp_heuristic_target){goal->box, 0}, start);
    }
  }
}

/* A link is a short cut if taking it beats the estimate at its start. Finds the one from which a goal is cheapest. */
static bool find_short_cut(const vp_heuristic *heuristic, const vp_directed_links *links, vp_heuristic_target *best) {
  *best = (vp_heuristic_target){.extra = UINT64_MAX};
  for (uint32_t i = 0; i < links->count; i++) {
    vp_pos from = links->items[i].from;
    uint64_t cost = links->items[i].cost + vp_heuristic_full(heuristic, links->items[i].to);
    if (cost < best->extra && cost < vp_heuristic_full(heuristic, from)) {
      *best = (vp_heuristic_target){{from, from}, cost};
    }
  }
  return best->extra != UINT64_MAX;
}

/* Each new target may make another link a short cut, so they are added cheapest first, as in Dijkstra's algorithm. */
static void add_short_cuts(vp_heuristic *heuristic, const vp_directed_links *links, vp_pos start) {
  vp_heuristic_target target;
  for (uint32_t ranked = 0; ranked < VP_HEURISTIC_RANKED_LINKS; ranked++) {
    if (!find_short_cut(heuristic, links, &target)) {
      return;
    }
    add_target(heuristic, target, start);
  }

  /* No short cut that is left is cheaper than the next, so one target around all links stands for them. */
  if (find_short_cut(heuristic, links, &target)) {
    for (uint32_t i = 0; i < links->count; i++) {
      target.box = vp_box_union(target.box, (vp_box){links->items[i].from, links->items[i].from});
    }
    add_target(heuristic, target, start);
  }
}

/* ---- Slopes for vector lanes ---- */

/* From a cost for each cell to the fixed-point coarse units that lanes count in. */
static int32_t to_lane_units(uint32_t cost) {
  return (int32_t)(((uint64_t)cost << VP_SLOPE_BITS) / VP_COARSE_COST);
}

/* The index of the lane slope with these sides, which is added if there is none. */
static uint32_t intern_lane_slope(vp_lane_slopes *slopes, int32_t long_side, int32_t short_side) {
  for (uint32_t i = 0; i < slopes->count; i++) {
    if (slopes->items[i].long_side == long_side && slopes->items[i].short_side == short_side) {
      return i;
    }
  }

  uint32_t added = slopes->count;
  VP_ASSERT(added < VP_LANE_SLOPES);
  slopes->items[added].long_side = long_side;
  slopes->items[added].short_side = short_side;
  slopes->items[added].up = 0;
  slopes->items[added].down = 0;
  slopes->count++;
  return added;
}

/* A slope for going up is also a bound for going down, at no cost for the height, and the other way around. */
static void add_lane_slope(vp_lane_slopes *slopes, vp_slope slope, bool is_down) {
  uint32_t index = intern_lane_slope(slopes, to_lane_units(slope.long_side), to_lane_units(slope.short_side));
  int32_t *vertical = is_down ? &slopes->items[index].down : &slopes->items[index].up;
  *vertical = vp_max(*vertical, to_lane_units(slope.vertical));
}

static void set_lane_slopes(vp_heuristic *heuristic) {
  uint64_t steepest = 1;
  heuristic->lane_slopes.count = 0;
  for (int i = 0; i < VP_SLOPES; i++) {
    for (int is_down = 0; is_down <= 1; is_down++) {
      vp_slope slope = heuristic->bound.slopes[is_down][i];
      uint64_t sum = (uint64_t)slope.long_side + slope.short_side + slope.vertical;
      steepest = sum > steepest ? sum : steepest;
      add_lane_slope(&heuristic->lane_slopes, slope, is_down);
    }
  }

  int32_t range = (int32_t)(INT32_MAX / steepest) - FARTHEST_PORTAL;
  heuristic->lane_range = heuristic->is_point ? (uint32_t)vp_clamp(range, 0, MAX_LANE_RANGE) : 0;
}

bool vp_heuristic_set(vp_heuristic *heuristic, vp_bound bound, const vp_goals *goals, vp_pos start, vp_profile *profile,
                      vp_directed_links *links) {
  heuristic->bound = bound;
  heuristic->count = 0;
  heuristic->away = NULL;
  add_goals(heuristic, goals, start);

  vp_box everywhere = vp_box_around(vp_at(0, 0, 0), INT32_MAX);
  if (!vp_list_directed_links(profile->world, &profile->rules, everywhere, false, links)) {
    return false;
  }
  add_short_cuts(heuristic, links, start);

  uint64_t at_start = vp_heuristic_full(heuristic, start);
  heuristic->base = at_start > MAX_START_ESTIMATE ? at_start - REBASED_START_ESTIMATE : 0;

  const vp_box *first = &heuristic->targets[0].box;
  bool has_one_cell = heuristic->count == 1 && vp_same(first->min, first->max);
  heuristic->is_point = has_one_cell && !heuristic->away && heuristic->base == 0;
  set_lane_slopes(heuristic);
  return true;
}
