/* The heuristic of A*: an estimate of the cost from a cell to the nearest goal.
 *
 * It is the least, over all targets, of the bound to the target plus what a goal costs at least from there. The targets
 * are the goals, and the starts of the links that may be short cuts. Few of them can be the least anywhere in one chunk
 * or among one cluster's portals, and only those near targets are measured to. A chunk's are chosen when it is first
 * asked about, and depend on nothing but the chunk. Where there are very many goals, those that lie close together for
 * their distance from the start share a box.
 *
 * It is admissible if the bound that it is given is. A weighted search gives it a bound that has been scaled up, so the
 * weight applies to the walks of a chain of links, which are estimated, and not to the links, whose costs are known. */
#ifndef VP_SEARCH_HEURISTIC_H
#define VP_SEARCH_HEURISTIC_H

#include "base/tuning.h"
#include "hierarchy/cluster.h"
#include "search/short_cuts.h"

typedef struct {
  vp_box box;
  uint64_t extra; /* what a goal costs at least from inside the box */
  uint64_t least; /* what one costs at least by this target, from anywhere that it is a near target of */
} vp_heuristic_target;

/* The near targets of the chunks so far, and the buffers that a heuristic keeps from one search to the next. */
typedef struct {
  vp_memory *memory;
  VP_ARRAY(vp_box) goals;
  vp_short_cuts short_cuts;
  VP_ARRAY(vp_heuristic_target) near_targets; /* chunk by chunk */
  vp_map chunks;                              /* where each one's start, and how many it has */
  vp_pos last_chunk;                          /* the one that was last asked about */
  uint32_t last_value;                        /* its value in `chunks`, or 0 if there is none */
} vp_heuristic_tables;

/* All zero at first. */
typedef struct {
  vp_bound bound;
  vp_box goal;        /* the first */
  vp_box single_goal; /* in this box, which may be empty, that is the only target that matters */
  bool is_point;      /* it is the only target, and one cell, and nothing is added or taken off */
  uint32_t count;     /* of the goals' boxes, and of the links within the search's horizon that are short cuts */
  /* The first goal of getting away, or NULL. Any other is a target that holds every cell, and makes the estimate 0. */
  const vp_resolved_goal *away;
  uint64_t base; /* is taken off every estimate, so that those of a far goal fit 31 bits */
  vp_pos start;
  vp_heuristic_tables *tables; /* these change when it is asked, but its answers do not */

  /* The same bound, for choosing the near targets, and for estimating all of a cluster's portals at once. */
  vp_convex_bound convex_bound;
  vp_lane_slopes lane_slopes;
  uint64_t steepest;   /* no cell of Chebyshev distance costs more */
  uint64_t lane_limit; /* the lanes can measure to a target whose estimate is surely below this; it may be 0 */
} vp_heuristic;

/* `links` is scratch. False without memory. */
bool vp_heuristic_set(vp_heuristic *heuristic, vp_bound bound, const vp_goals *goals, vp_pos start, vp_profile *profile,
                      vp_directed_links *links);

/* The bytes that it has allocated. */
size_t vp_heuristic_size(const vp_heuristic *heuristic);

void vp_heuristic_free(vp_memory *memory, vp_heuristic *heuristic);

/* The estimate with nothing taken off, which can be compared with a cost. */
uint64_t vp_heuristic_full(const vp_heuristic *heuristic, vp_pos pos);

/* The estimate that orders the queue: less `base`, and at most INT32_MAX. */
static inline uint32_t vp_heuristic_estimate(const vp_heuristic *heuristic, vp_pos pos) {
  uint64_t cost = 0;
  if (heuristic->is_point) {
    vp_pos goal = heuristic->goal.min;
    int64_t dx = (int64_t)goal.x - pos.x;
    int64_t dy = (int64_t)goal.y - pos.y;
    int64_t dz = (int64_t)goal.z - pos.z;
    cost = vp_bound_cost(&heuristic->bound, (uint32_t)(dx < 0 ? -dx : dx), (uint32_t)(dz < 0 ? -dz : dz), dy);
  } else {
    uint64_t full = vp_heuristic_full(heuristic, pos);
    cost = full > heuristic->base ? full - heuristic->base : 0;
  }
  return cost > INT32_MAX ? INT32_MAX : (uint32_t)cost;
}

/* Lists the near targets of a cluster's portals for the vector kernel, relative to the cluster's corner, and gives how
 * many there are. It gives 0 if the kernel cannot stand for vp_heuristic_estimate() there. */
uint32_t vp_heuristic_lane_targets(const vp_heuristic *heuristic, const vp_cluster *cluster, vp_pos corner,
                                   vp_lane_target targets[VP_NEAR_TARGETS]);

/* Whether a goal's box may overlap this one, which lies in one chunk. */
bool vp_heuristic_touches_goal(const vp_heuristic *heuristic, vp_box box);

/* How many cells are left to go from a box: the Chebyshev distance to the nearest goal or, if that is less, as many as
 * could be walked for the estimate by links. */
uint32_t vp_heuristic_clearance(const vp_heuristic *heuristic, vp_box box);

#endif
