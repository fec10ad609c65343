/* Batched expansion for an exact A*: several cells are taken from the queue and expanded together.
 *
 * One cell after another, each expansion waits for memory and for the expansion before it. But an exact search expands
 * every cell whose estimate is below the answer, and reopens any that it expanded too soon, so the first few in the
 * queue can be taken at once. A batch only follows arcs between tiles that the attempt has entered. Any cell that needs
 * more, for a goal, a link or a new tile, is left to vp_expand_cell(). */
#ifndef VP_SEARCH_EXPAND_BATCH_H
#define VP_SEARCH_EXPAND_BATCH_H

#include "search/move_rules.h"

static inline bool vp_expands_in_batches(const vp_astar *astar) {
  return astar->options.reopens && vp_astar_is_simple(astar) && !vp_has_move_rules(astar);
}

/* Expands cells until `astar->expansions` reaches `until`, the queue is empty, or a cell is left in `astar->current`
 * for vp_expand_cell(). */
vp_status vp_expand_batch(vp_astar *astar, uint64_t until);

#endif
