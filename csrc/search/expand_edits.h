#ifndef VP_SEARCH_EXPAND_EDITS_H
#define VP_SEARCH_EXPAND_EDITS_H

#include "search/astar_state.h"

/* Follows any arc, from any cell or box. */
vp_status vp_expand_edits(vp_astar *astar, uint32_t number, const vp_label *from, uint32_t node);

#endif
