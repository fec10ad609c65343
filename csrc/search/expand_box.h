/* The expansion of a box of a volume in the common case: no edits, no bans and no pruning by cost.
 *
 * Every cell of a box has the same arcs at the same costs, so each arc is repeated until it leaves the box, and only
 * the end of that stride is relaxed. A box has one label, at the cell where its best way in ends. In this case a node
 * has just one state. */
#ifndef VP_SEARCH_EXPAND_BOX_H
#define VP_SEARCH_EXPAND_BOX_H

#include "search/astar_state.h"

/* Relaxes the strides from the label with this number, of which `from` is a copy. */
vp_status vp_expand_box(vp_astar *astar, uint32_t number, const vp_label *from, uint32_t node);

#endif
