#ifndef VP_SEARCH_ASTAR_H
#define VP_SEARCH_ASTAR_H

#include "search/astar_state.h"

/* Starts a pass with the fields above `tile set` set. The tile set is kept. */
void vp_astar_begin(vp_astar *astar);

vp_status vp_astar_seed(vp_astar *astar, vp_pos pos);

/* VP_OK on arrival, VP_NOT_FOUND when nothing is left, VP_PENDING once `steps` has reached `until`. */
vp_status vp_astar_run(vp_astar *astar, uint64_t until);

void vp_astar_free(vp_memory *memory, vp_astar *astar);

size_t vp_astar_size(const vp_astar *astar);

#endif
