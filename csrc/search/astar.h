/* The main loop of weighted A* on a bucket queue: it takes the best node, and has it expanded according to its kind.
 *
 * The queue has no decrease-key. A node that improves is queued again, and its older items are skipped as stale.
 * An item stays in `current` until its expansion is complete, so a run that was interrupted resumes with it. */
#ifndef VP_SEARCH_ASTAR_H
#define VP_SEARCH_ASTAR_H

#include "search/astar_state.h"

/* Starts an attempt at the problem that the caller has set in `astar`. The tile set is kept. */
void vp_astar_begin(vp_astar *astar);

/* Queues the start. */
vp_status vp_astar_seed(vp_astar *astar, vp_pos pos);

/* VP_OK on arrival, VP_NOT_FOUND when the queue is empty, and VP_PENDING once `expansions` has reached `until` or, in a
 * time slice, the clock should be looked at. Any other status is that of an expansion which was interrupted or ran out
 * of memory. */
vp_status vp_astar_run(vp_astar *astar, uint64_t until);

/* The bytes of its larger buffers, not counting the tiles that it holds. */
size_t vp_astar_size(const vp_astar *astar);

void vp_astar_free(vp_memory *memory, vp_astar *astar);

#endif
