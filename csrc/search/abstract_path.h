#ifndef VP_SEARCH_ABSTRACT_PATH_H
#define VP_SEARCH_ABSTRACT_PATH_H

#include "search/astar_state.h"

/* Fills `stops`, from the start to a label. False without memory. */
bool vp_list_abstract_path(vp_astar *astar, uint32_t label);

#endif
