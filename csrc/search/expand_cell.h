/* The expansion of a label in A*: the goal test, and then the relaxation of its node's arcs and links.
 *
 * The commonest case, a single cell of an agent that edits nothing, is handled here. Boxes and edits have expansions of
 * their own, which this one chooses between. A label is closed before anything is relaxed from it, so no label that is
 * a parent is ever overwritten. */
#ifndef VP_SEARCH_EXPAND_CELL_H
#define VP_SEARCH_EXPAND_CELL_H

#include "search/astar_state.h"

/* Expands the label of the item in `current`, or sets `arrived` if it meets a goal. */
vp_status vp_expand_cell(vp_astar *astar, uint32_t number);

#endif
