#ifndef VP_SEARCH_EXPAND_CELL_H
#define VP_SEARCH_EXPAND_CELL_H

#include "search/astar_state.h"

/* Expands a label that the queue has given. */
vp_status vp_expand_cell(vp_astar *astar, uint32_t number);

#endif
