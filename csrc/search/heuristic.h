#ifndef VP_SEARCH_HEURISTIC_H
#define VP_SEARCH_HEURISTIC_H

#include "search/goals.h"

enum { VP_HEURISTIC_TARGETS = 8 };

/* From inside the box, a goal costs at least `extra`. */
typedef struct {
  vp_box box;
  uint64_t extra;
} vp_heuristic_target;

/* Estimates the cost to the nearest goal. Heuristic targets stand for the goals, and for the links that are short cuts.
 */
typedef struct {
  vp_bound bound;
  vp_heuristic_target heuristic_targets[VP_HEURISTIC_TARGETS + 1];
  uint32_t count;
  const vp_resolved_goal *away; /* the goal of getting away, if it is the only such; more of them make the estimate 0 */
  uint64_t base;                /* taken off every estimate, so that those of a far goal fit 31 bits */
  bool is_point;                /* it has one heuristic target, of one cell, and nothing is added or taken off */
  uint32_t lane_range;          /* how far from that cell `lane_slopes` give the same estimate in 31 bits; or 0 */
  vp_lane_slopes lane_slopes;
} vp_heuristic;

/* `passages` is scratch. False without memory. */
bool vp_heuristic_set(vp_heuristic *heuristic, vp_bound bound, const vp_goals *goals, vp_pos start, vp_profile *profile,
                      vp_directed_links *directed_links);

uint64_t vp_heuristic_full(const vp_heuristic *heuristic, vp_pos pos);

static inline uint32_t vp_heuristic_read(const vp_heuristic *heuristic, vp_pos pos) {
  uint64_t cost;
  if (heuristic->is_point) {
    vp_pos goal = heuristic->heuristic_targets[0].box.min;
    int64_t x = (int64_t)goal.x - pos.x;
    int64_t z = (int64_t)goal.z - pos.z;
    cost = vp_bound_cost(&heuristic->bound, (uint32_t)(x < 0 ? -x : x), (uint32_t)(z < 0 ? -z : z),
                         (int64_t)goal.y - pos.y);
  } else {
    cost = heuristic->count || heuristic->away ? vp_heuristic_full(heuristic, pos) : 0;
    cost = cost > heuristic->base ? cost - heuristic->base : 0;
  }
  return cost > INT32_MAX ? INT32_MAX : (uint32_t)cost;
}

/* Whether `lane_slopes` will do for the portals of the chunk with this corner. */
static inline bool vp_heuristic_lanes_serve(const vp_heuristic *heuristic, vp_pos corner) {
  vp_pos goal = heuristic->heuristic_targets[0].box.min;
  uint32_t range = heuristic->lane_range;
  return ((uint32_t)goal.x - (uint32_t)corner.x + range < 2 * range) &
         ((uint32_t)goal.y - (uint32_t)corner.y + range < 2 * range) &
         ((uint32_t)goal.z - (uint32_t)corner.z + range < 2 * range);
}

/* The fewest cells between a box and any heuristic target, along the axis where they are farthest apart. */
uint32_t vp_heuristic_clearance(const vp_heuristic *heuristic, vp_box box);

#endif
