/* Chooses where a partial path ends, among all the cells that an attempt has reached: the closest to a goal.
 *
 * On a journey it explores the frontier instead, and ends at the edge of the loaded world that was seen longest ago.
 * Going to what was seen last is what would make an NPC go back and forth in a dead end. */
#ifndef VP_SEARCH_CLOSEST_H
#define VP_SEARCH_CLOSEST_H

#include "search/astar_state.h"

/* `journey` may be NULL. If not, it remembers the chunks that the attempt has entered. */
vp_pos vp_closest_reached(vp_astar *astar, vp_journey *journey);

#endif
