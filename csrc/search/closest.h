#ifndef VP_SEARCH_CLOSEST_H
#define VP_SEARCH_CLOSEST_H

#include "search/astar_state.h"

/* Where a partial path should end, among all that the pass has reached. */
vp_pos vp_closest_reached(vp_astar *astar, vp_journey *journey);

#endif
