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
void vp_goals_set_boxes(vp_goals *goals, vp_pos start);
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

#endif
