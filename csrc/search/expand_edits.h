/* The general expansion of a cell or a box, which allows for edits, bans and pruning by cost.
 *
 * A digger has an expensive arc into every wall, and few of those are ever needed. So this is partial expansion A*: the
 * edits whose f is well above the label's own are deferred, and a copy of the label is queued to make them when their
 * turn comes. Which are deferred must not depend on the node states, which differ when an interrupted expansion is
 * repeated. */
#ifndef VP_SEARCH_EXPAND_EDITS_H
#define VP_SEARCH_EXPAND_EDITS_H

#include "search/astar_state.h"

/* Relaxes the arcs from the label with this number, of which `from` is a copy. */
vp_status vp_expand_edits(vp_astar *astar, uint32_t number, const vp_label *from, uint32_t node);

#endif
