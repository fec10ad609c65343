/* An reach index labels the regions of a kind's cached tiles, so that "is there a way?" is a look-up. It only ever
 * gives the answer that a search over the regions would, and is dropped by any change that matters. Host's thread only.
 */
#ifndef VP_HIERARCHY_REACH_INDEX_H
#define VP_HIERARCHY_REACH_INDEX_H

#include "rules/cell_eval.h"
#include "tile/profile.h"

void vp_reach_index_drop(vp_profile *profile);
/* Whether one cell can be reached from another; "maybe" if the reach index cannot tell. */
vp_tribool vp_reach_index_query(vp_profile *profile, vp_pos from, vp_pos to);
/* Counts work that an reach index would have saved, and builds one once that is more than it costs. */
void vp_reach_index_add_credit(vp_profile *profile, uint64_t regions_searched);

#endif
