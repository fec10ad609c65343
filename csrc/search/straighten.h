#ifndef VP_SEARCH_STRAIGHTEN_H
#define VP_SEARCH_STRAIGHTEN_H

#include "search/astar_state.h"

/* Replaces stretches of a path by straight lines where those are cheaper. */
vp_status vp_straighten(vp_astar *astar, vp_waypoints *steps);

/* The same, for its level stretches alone, which is all that pays on a surface. */
vp_status vp_straighten_flats(vp_astar *astar, vp_waypoints *steps);

#endif
