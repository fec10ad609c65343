/* Lists the cells that meet a query's goals, lazily, for a search that starts from them.
 *
 * A goal is first split into parts, one for each chunk. The search queues those by their distance, and opens one only
 * when its turn has come. So a large goal costs what its nearest parts do. A part of a material goal opens into smaller
 * parts, one around each of its blocks. */
#ifndef VP_SEARCH_GOAL_CELLS_H
#define VP_SEARCH_GOAL_CELLS_H

#include "search/goals.h"

typedef struct {
  vp_box box; /* of positions that may meet the goal, or with `has_blocks` of blocks that may have its material */
  uint32_t goal;
  bool has_blocks;
} vp_goal_part;

/* All zero at first. */
typedef struct {
  VP_ARRAY(vp_goal_part) parts;
  VP_ARRAY(vp_pos) cells; /* of the part that was last opened */
} vp_goal_cells;

/* Whether the goals are bounded, and have few enough parts. */
bool vp_goal_cells_suit(const vp_goals *goals);

/* Sets `parts` anew. False without memory. */
bool vp_goal_cells_begin(vp_memory *memory, vp_goal_cells *list, const vp_goals *goals);

/* A box around the positions that a part can lead to. */
vp_box vp_goal_part_positions(const vp_goals *goals, const vp_goal_part *part);

/* Sets `cells`, or appends to `parts`. After VP_NEEDS_CHUNKS it has done neither. */
vp_status vp_goal_cells_open(vp_goal_cells *list, const vp_goals *goals, vp_build_context *context, uint32_t number);

void vp_goal_cells_free(vp_memory *memory, vp_goal_cells *list);

#endif
