#ifndef VP_SEARCH_EXPAND_BATCH_H
#define VP_SEARCH_EXPAND_BATCH_H

#include "search/astar_state.h"

static inline bool vp_expands_in_batches(const vp_astar *astar) {
  return astar->options.reopens && !astar->options.ban_count && !vp_rules_edit_terrain(&astar->profile->rules);
}

/* Takes steps until `steps` reaches `until`, the queue is empty, or one is left in `current` for vp_expand_cell(). */
vp_status vp_expand_batch(vp_astar *astar, uint64_t until);

#endif
