/* An atlas labels the regions of a kind's cached charts, so that "is there a way?" is a look-up. It only ever gives
 * the answer that a search over the regions would, and is dropped by any change that matters. Host's thread only. */
#ifndef VP_GRAPH_ATLAS_H
#define VP_GRAPH_ATLAS_H

#include "graph/regions.h"

void vp_atlas_drop(vp_kind *kind);
/* Whether one cell can be reached from another; "maybe" if the atlas cannot tell. */
vp_verdict vp_atlas_ask(vp_kind *kind, vp_pos from, vp_pos to);
/* Counts work that an atlas would have saved, and builds one once that is more than it costs. */
void vp_atlas_charge(vp_kind *kind, uint64_t regions_searched);

#endif
