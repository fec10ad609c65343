/* The reach index is the condensation of the graph of regions: each region of a profile's cached tiles is labelled with
 * its strongly connected component, so that "is there a path?" is a look-up. The edges between components go one way
 * only, and few components lie below any one, so those that a start reaches are marked by a breadth-first search and
 * kept for the next question.
 *
 * Invariants:
 * - It only ever gives the answer that a search over the regions would, or none.
 * - It borrows the cache's tiles. Only the host's thread takes one out of the cache or makes one stale, and it drops
 *   the index when it does.
 * - Only the host's thread uses it. */
#ifndef VP_HIERARCHY_REACH_INDEX_H
#define VP_HIERARCHY_REACH_INDEX_H

#include "rules/cell_eval.h"
#include "tile/profile.h"

/* Whether one cell can be reached from another. VP_MAYBE if there is no index, or it cannot tell. */
vp_tribool vp_reach_index_query(vp_profile *profile, vp_pos from, vp_pos to);
/* Counts work that an index would have saved, and builds one once that is more than building costs. */
void vp_reach_index_add_credit(vp_profile *profile, uint64_t regions_searched);
/* Frees the index, if there is one, and forgets the credit. */
void vp_reach_index_drop(vp_profile *profile);
void vp_reach_index_invalidate(vp_profile *profile, vp_pos chunk);

#endif
