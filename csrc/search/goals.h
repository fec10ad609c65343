/* The goals of one query: which cells meet them, and how far they may be. */
#ifndef VP_SEARCH_GOALS_H
#define VP_SEARCH_GOALS_H

#include "search/tile_set.h"

#define VP_NO_GOAL UINT32_MAX

typedef struct {
  vp_goal_kind kind;
  vp_pos pos;
  double radius;
  vp_box box;      /* holds every position that meets it */
  bool impossible; /* a cell that is no place to be; it still draws a partial path */
  vp_symbol tag;
  uint8_t *materials;      /* a bit for each material with the tag, owned */
  uint32_t material_count; /* of bits in `materials`; here, since copies of the goals share their aims */
} vp_resolved_goal;

typedef struct {
  vp_resolved_goal *items;
  uint32_t count, material_count;
  const vp_rules *rules;
  vp_view *view; /* for material goals; it asks for nothing by itself */
} vp_goals;

/* On the host's thread. Fills `goals->items`, which has room for them all, zeroed. */
vp_status vp_goals_read(vp_profile *profile, const vp_goal *given, vp_goals *goals);
/* Likewise, whenever a search goes on: its loader may have defined materials. */
vp_status vp_goals_learn_materials(vp_profile *profile, vp_goals *goals);
void vp_goals_free(vp_memory *memory, vp_goals *goals);
/* Sets each goal's box, once its cell is snapped and the start is known. */
void vp_goals_settle(vp_goals *goals, vp_pos start);
static inline vp_resolved_goal vp_resolved_goal_at(vp_pos pos) {
  return (vp_resolved_goal){.kind = VP_GOAL_CELL, .pos = pos, .box = {pos, pos}};
}
static inline bool vp_goals_one_cell(const vp_goals *goals) {
  return goals->count == 1 && goals->items[0].kind == VP_GOAL_CELL;
}
static inline bool vp_resolved_goal_bounded(const vp_resolved_goal *resolved) {
  return resolved->kind != VP_GOAL_COLUMN && resolved->kind != VP_GOAL_LEVEL && resolved->kind != VP_GOAL_AWAY;
}

bool vp_resolved_goal_met(const vp_goals *goals, const vp_resolved_goal *resolved, vp_pos pos);
/* Lists in the search tile the goals that a cell of it might meet. */
vp_status vp_goals_list(const vp_goals *goals, vp_memory *memory, vp_arena *arena, vp_search_tile *search_tile);
/* The first of the search tile's goals that the position meets, or VP_NO_GOAL. */
vp_status vp_goals_met(const vp_goals *goals, vp_run_context *run_context, const vp_search_tile *search_tile,
                       vp_pos pos, uint32_t *goal);
/* How far the nearest goal is, in a straight line, from anywhere in the box. */
double vp_goals_distance(const vp_goals *goals, vp_box box);

/* ---- compass.c ---- */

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
    int64_t x = (int64_t)goal.x - pos.x, z = (int64_t)goal.z - pos.z;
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
