#ifndef VP_SEARCH_EXTRACT_H
#define VP_SEARCH_EXTRACT_H

#include "search/astar_state.h"

/* Writes the steps that lead to a label, and says whether only a replay can complete them. */
vp_status vp_extract_path(vp_astar *astar, uint32_t label, vp_waypoints *steps, bool *needs_replay);

vp_status vp_extract_route(vp_astar *astar, uint32_t label, vp_waypoints *steps);

#endif
