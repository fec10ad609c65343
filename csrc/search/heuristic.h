/* The heuristic of A*: an estimate of the cost from a cell to the nearest goal.
 *
 * It is the least, over a few targets, of the bound to the target plus what a goal costs at least from there. Targets
 * stand for the goals, and for the links that are short cuts. It is admissible if the bound that it is given is; a
 * weighted search gives it a bound that has been scaled up. */
#ifndef VP_SEARCH_HEURISTIC_H
#define VP_SEARCH_HEURISTIC_H

#include "base/tuning.h"
#include "search/goals.h"

/* From inside the box, a goal costs at least `extra`. */
typedef struct {
  vp_box box;
  uint64_t extra;
} vp_heuristic_target;

typedef struct {
  vp_bound bound;
  vp_heuristic_target targets[VP_HEURISTIC_TARGETS + 1]; /* the last takes in all that find no room */
  uint32_t count;
  /* The first goal of getting away, or NULL. Any other is a target that holds every cell, and makes the estimate 0. */
  const vp_resolved_goal *away;
  uint64_t base; /* is taken off every estimate, so that those of a far goal fit 31 bits */
  bool is_point; /* it has one target, of one cell, and nothing is added or taken off */

  /* The same bound, for estimating all of a cluster's portals at once. */
  vp_lane_slopes lane_slopes;
  uint32_t lane_range; /* how far from that one cell they give the same estimate in 31 bits; or 0 */
} vp_heuristic;

/* `links` is scratch. False without memory. */
bool vp_heuristic_set(vp_heuristic *heuristic, vp_bound bound, const vp_goals *goals, vp_pos start, vp_profile *profile,
                      vp_directed_links *links);

/* The estimate with nothing taken off, which can be compared with a cost. */
uint64_t vp_heuristic_full(const vp_heuristic *heuristic, vp_pos pos);

/* The estimate that orders the queue: less `base`, and at most INT32_MAX. */
static inline uint32_t vp_heuristic_estimate(const vp_heuristic *heuristic, vp_pos pos) {
  uint64_t cost = 0;
  if (heuristic->is_point) {
    vp_pos goal = heuristic->targets[0].box.min;
    int64_t dx = (int64_t)goal.x - pos.x;
    int64_t dy = (int64_t)goal.y - pos.y;
    int64_t dz = (int64_t)goal.z - pos.z;
    cost = vp_bound_cost(&heuristic->bound, (uint32_t)(dx < 0 ? -dx : dx), (uint32_t)(dz < 0 ? -dz : dz), dy);
  } else if (heuristic->count || heuristic->away) {
    uint64_t full = vp_heuristic_full(heuristic, pos);
    cost = full > heuristic->base ? full - heuristic->base : 0;
  }
  return cost > INT32_MAX ? INT32_MAX : (uint32_t)cost;
}

/* Whether `lane_slopes` will do for the portals of the chunk with this corner. It is asked for every cluster, so each
 * axis takes one unsigned comparison, and the three are joined without a branch. */
static inline bool vp_heuristic_fits_lanes(const vp_heuristic *heuristic, vp_pos corner) {
  vp_pos goal = heuristic->targets[0].box.min;
  uint32_t range = heuristic->lane_range;
  bool x_in_range = (uint32_t)goal.x - (uint32_t)corner.x + range < 2 * range;
  bool y_in_range = (uint32_t)goal.y - (uint32_t)corner.y + range < 2 * range;
  bool z_in_range = (uint32_t)goal.z - (uint32_t)corner.z + range < 2 * range;
  return x_in_range & y_in_range & z_in_range;
}

/* The Chebyshev distance, in cells, from a box to the nearest target. */
uint32_t vp_heuristic_clearance(const vp_heuristic *heuristic, vp_box box);

#endif
