/* The estimate that steers a search. It never exceeds the true cost, by the bound that it is given. */
#include "search/heuristic.h"

/* Past this many useful links, the rest share one heuristic target without being ranked. */
enum { MOST_LINKS_RANKED = 64 };

static uint64_t through(const vp_heuristic *heuristic, const vp_heuristic_target *heuristic_target, vp_pos pos) {
  return vp_bound_between(&heuristic->bound, (vp_box){pos, pos}, heuristic_target->box) + heuristic_target->extra;
}

/* Keeps the heuristic targets that are nearest the start, and merges the others into the last. */
static void add_heuristic_target(vp_heuristic *heuristic, vp_heuristic_target heuristic_target, vp_pos start) {
  if (heuristic->count <= VP_HEURISTIC_TARGETS) {
    heuristic->heuristic_targets[heuristic->count++] = heuristic_target;
    return;
  }
  uint64_t cost = through(heuristic, &heuristic_target, start);
  for (uint32_t i = 0; i < VP_HEURISTIC_TARGETS; i++) {
    vp_heuristic_target kept = heuristic->heuristic_targets[i];
    uint64_t kept_cost = through(heuristic, &kept, start);
    if (kept_cost > cost) {
      heuristic->heuristic_targets[i] = heuristic_target, heuristic_target = kept, cost = kept_cost;
    }
  }
  vp_heuristic_target *rest = &heuristic->heuristic_targets[VP_HEURISTIC_TARGETS];
  *rest = (vp_heuristic_target){vp_box_join(rest->box, heuristic_target.box),
                                rest->extra < heuristic_target.extra ? rest->extra : heuristic_target.extra};
}

uint64_t vp_heuristic_full(const vp_heuristic *heuristic, vp_pos pos) {
  uint64_t least = heuristic->count || heuristic->away ? UINT64_MAX : 0;
  if (heuristic->away) {
    least = (uint64_t)(fmax(0, heuristic->away->radius - sqrt((double)vp_distance2(pos, heuristic->away->pos))) *
                       heuristic->bound.radial);
  }
  for (uint32_t i = 0; i < heuristic->count; i++) {
    uint64_t cost = through(heuristic, &heuristic->heuristic_targets[i], pos);
    least = cost < least ? cost : least;
  }
  return least;
}

/* A link is a short cut if taking it beats the estimate at its start. Each new heuristic target may make another link
 * one. */
static void add_short_cuts(vp_heuristic *heuristic, vp_directed_links *links, vp_pos start) {
  for (uint32_t ranked = 0; links->count; ranked++) {
    uint32_t best = 0;
    uint64_t least = UINT64_MAX;
    for (uint32_t i = 0; i < links->count; i++) {
      uint64_t cost = links->items[i].cost + vp_heuristic_full(heuristic, links->items[i].to);
      if (cost < least && cost < vp_heuristic_full(heuristic, links->items[i].from)) {
        best = i, least = cost;
      }
    }
    if (least == UINT64_MAX) {
      return;
    }
    vp_box box = {links->items[best].from, links->items[best].from};
    for (uint32_t i = 0; ranked == MOST_LINKS_RANKED && i < links->count; i++) {
      box = vp_box_join(box, (vp_box){links->items[i].from, links->items[i].from});
    }
    add_heuristic_target(heuristic, (vp_heuristic_target){box, least}, start);
    if (ranked == MOST_LINKS_RANKED) {
      return;
    }
  }
}

static int32_t in_steps(uint32_t slope) {
  return (int32_t)(((uint64_t)slope << VP_SLOPE_BITS) / VP_COARSE_COST);
}

/* A slope for going up is also a bound for going down, at no cost for the height, and the other way round. */
static void add_lane_slope(vp_lane_slopes *slopes, vp_slope slope, bool down) {
  int32_t long_side = in_steps(slope.long_side);
  int32_t short_side = in_steps(slope.short_side);
  uint32_t i = 0;
  while (i < slopes->count && (slopes->items[i].long_side != long_side || slopes->items[i].short_side != short_side)) {
    i++;
  }
  if (i == slopes->count) {
    slopes->items[slopes->count++].long_side = long_side;
    slopes->items[i].short_side = short_side;
    slopes->items[i].up = slopes->items[i].down = 0;
  }
  int32_t *vertical = down ? &slopes->items[i].down : &slopes->items[i].up;
  *vertical = vp_max(*vertical, in_steps(slope.vertical));
}

static void set_lane_slopes(vp_heuristic *heuristic) {
  enum { FARTHEST_PORTAL = 1024 };
  uint64_t steepest = 1;
  heuristic->lane_slopes.count = 0;
  for (int i = 0; i < 2 * VP_SLOPES; i++) {
    vp_slope slope = heuristic->bound.slopes[i % 2][i / 2];
    uint64_t sum = (uint64_t)slope.long_side + slope.short_side + slope.vertical;
    steepest = sum > steepest ? sum : steepest;
    add_lane_slope(&heuristic->lane_slopes, slope, i % 2);
  }
  heuristic->lane_range =
      heuristic->is_point ? (uint32_t)vp_clamp((int32_t)(INT32_MAX / steepest) - FARTHEST_PORTAL, 0, 1 << 20) : 0;
}

bool vp_heuristic_set(vp_heuristic *heuristic, vp_bound bound, const vp_goals *goals, vp_pos start, vp_profile *profile,
                      vp_directed_links *directed_links) {
  bool all_impossible = true;
  heuristic->bound = bound;
  heuristic->count = 0;
  heuristic->away = NULL;
  for (uint32_t i = 0; i < goals->count; i++) {
    all_impossible &= goals->items[i].impossible;
  }
  for (const vp_resolved_goal *resolved = goals->items; resolved < goals->items + goals->count; resolved++) {
    if (resolved->kind == VP_GOAL_AWAY && !heuristic->away) {
      heuristic->away = resolved;
    } else if (all_impossible || !resolved->impossible) {
      add_heuristic_target(heuristic, (vp_heuristic_target){resolved->box, 0}, start);
    }
  }
  if (!vp_list_directed_links(profile->world, &profile->rules, vp_box_around(vp_at(0, 0, 0), INT32_MAX), false,
                              directed_links)) {
    return false;
  }
  add_short_cuts(heuristic, directed_links, start);
  uint64_t from_start = vp_heuristic_full(heuristic, start);
  heuristic->base = from_start > INT32_MAX / 2 + INT32_MAX / 4 ? from_start - INT32_MAX / 2 : 0;
  heuristic->is_point = heuristic->count == 1 && !heuristic->away && !heuristic->base &&
                        vp_same(heuristic->heuristic_targets[0].box.min, heuristic->heuristic_targets[0].box.max);
  set_lane_slopes(heuristic);
  return true;
}

uint32_t vp_heuristic_clearance(const vp_heuristic *heuristic, vp_box box) {
  uint32_t least = UINT32_MAX;
  for (uint32_t i = 0; i < heuristic->count; i++) {
    vp_box other = heuristic->heuristic_targets[i].box;
    uint32_t x = vp_gap(box.min.x, box.max.x, other.min.x, other.max.x);
    uint32_t y = vp_gap(box.min.y, box.max.y, other.min.y, other.max.y);
    uint32_t z = vp_gap(box.min.z, box.max.z, other.min.z, other.max.z);
    uint32_t most = x > y ? (x > z ? x : z) : (y > z ? y : z);
    least = most < least ? most : least;
  }
  return least;
}
