/* The goal test of a query: which cells meet its goals, and how far away those may be.
 *
 * Every goal has a box that holds all the positions that meet it. A search tile lists the goals that a cell of it might
 * meet, so most cells are never tested. A path ends at its first step that meets any goal. */
#ifndef VP_SEARCH_GOALS_H
#define VP_SEARCH_GOALS_H

#include "search/exclusion.h"
#include "search/sight.h"
#include "search/tile_set.h"

#define VP_NO_GOAL UINT32_MAX

/* A goal that has been checked, and made ready for one profile. */
typedef struct {
  vp_goal_kind kind;
  vp_pos pos;      /* for a material goal, the start, from which its radius counts */
  vp_point offset; /* of a cell as it was given */
  double radius;
  vp_box box;      /* holds every position that meets it */
  bool impossible; /* it is a cell where the agent cannot be; it still draws a partial path */
  vp_symbol tag;
  vp_map *except;          /* or NULL: the blocks that a material goal leaves out; owned */
  uint8_t *materials;      /* a bit for each material with the tag; owned */
  uint32_t material_count; /* of bits in `materials`. It is kept here because copies of a vp_goals share their items. */
} vp_resolved_goal;

typedef struct {
  vp_resolved_goal *items;
  uint32_t count;
  uint32_t material_count; /* of the world, when the goals last learnt its materials */
  const vp_rules *rules;
  vp_view *view;                /* for material and reach goals; it asks for no chunk by itself */
  vp_traits *const *traits;     /* for reach goals: where the search keeps its own, which change between turns */
  double eye_height;            /* 0 stands for the default */
  const vp_exclusion *excluded; /* or NULL */
} vp_goals;

/* ---- Setting up ---- */

/* Refuses an offset that lies outside its cell. */
vp_status vp_check_offset(vp_world *world, vp_point offset);

/* Checks the given goals and fills `goals->items`, which is zeroed and has room for them all. On the host's thread. */
vp_status vp_goals_read(vp_profile *profile, const vp_goal *given, vp_goals *goals);

/* To be called on the host's thread whenever a search goes on, since its loader may have defined materials. */
vp_status vp_goals_learn_materials(vp_profile *profile, vp_goals *goals);

/* Sets each goal's box, once its cell has been snapped and the start is known. */
void vp_goals_set_boxes(vp_goals *goals, vp_pos start);

/* Frees what the items own, but not the items. */
void vp_goals_free(vp_memory *memory, vp_goals *goals);

static inline vp_resolved_goal vp_resolved_goal_at(vp_pos pos) {
  return (vp_resolved_goal){.kind = VP_GOAL_CELL, .pos = pos, .box = {pos, pos}};
}

/* ---- Asking ---- */

static inline bool vp_goals_one_cell(const vp_goals *goals) {
  return goals->count == 1 && goals->items[0].kind == VP_GOAL_CELL;
}

/* Whether only finitely many cells meet it. */
static inline bool vp_resolved_goal_bounded(const vp_resolved_goal *goal) {
  return goal->kind != VP_GOAL_COLUMN && goal->kind != VP_GOAL_LEVEL && goal->kind != VP_GOAL_AWAY;
}

/* Whether it depends on the world's cells where it is met. */
static inline bool vp_resolved_goal_reads_cells(const vp_resolved_goal *goal) {
  return goal->kind == VP_GOAL_MATERIAL || goal->kind == VP_GOAL_REACH;
}

static inline bool vp_goals_exclude(const vp_goals *goals, vp_pos pos) {
  return goals->excluded && vp_exclusion_has(goals->excluded, pos);
}

/* For a goal that reads cells, the chunks that it lacks are noted in the view. */
bool vp_resolved_goal_met(const vp_goals *goals, const vp_resolved_goal *goal, vp_pos pos);

/* The index of the first goal that the position meets, or VP_NO_GOAL. It tests them all, so it is for a few goals. */
uint32_t vp_goals_first_met(const vp_goals *goals, vp_pos pos);

/* Gives the block that a goal meets from a position that meets it. False for a goal that is about no block. */
bool vp_resolved_goal_target(const vp_goals *goals, const vp_resolved_goal *goal, vp_pos pos, vp_pos *target);

/* For a material goal: whether the block has its tag, and is not left out. It notes a lacking chunk in the view. */
bool vp_resolved_goal_takes_block(const vp_goals *goals, const vp_resolved_goal *goal, vp_pos block);

/* For a material goal: whether the chunk's palette has its tag. It notes a lacking chunk in the view. */
bool vp_resolved_goal_has_block_in(const vp_goals *goals, const vp_resolved_goal *goal, vp_pos chunk);

/* A box around the positions at which the body touches any of these blocks. */
vp_box vp_positions_touching(const vp_rules *rules, vp_box blocks);

/* For a reach goal. */
vp_reach vp_resolved_goal_reach(const vp_goals *goals, const vp_resolved_goal *goal);

/* Whether a cell of the chunk might meet the goal, or might if more were loaded. It needs no tile. For a material goal,
 * the chunks that it lacks are noted in the view. */
bool vp_resolved_goal_may_lie_in(const vp_goals *goals, const vp_resolved_goal *goal, vp_pos chunk);

/* Lists in the search tile the goals that a cell of it might meet. */
vp_status vp_goals_list(const vp_goals *goals, vp_memory *memory, vp_arena *arena, vp_search_tile *search_tile);

/* Sets `*met` to the index of the first of the search tile's goals that the position meets, or to VP_NO_GOAL. */
vp_status vp_goals_met(const vp_goals *goals, vp_run_context *run_context, const vp_search_tile *search_tile,
                       vp_pos pos, uint32_t *met);

/* How far the nearest goal is, in a straight line, from anywhere in the box. A material goal has no position, and
 * counts only if it is the only goal. */
double vp_goals_distance(const vp_goals *goals, vp_box box);

#endif
