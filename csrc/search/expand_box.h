#ifndef VP_SEARCH_EXPAND_BOX_H
#define VP_SEARCH_EXPAND_BOX_H

#include "search/astar_state.h"

/* plain_strides.c */
vp_status vp_expand_box(vp_astar *astar, uint32_t number, const vp_label *from, uint32_t node);

#endif
