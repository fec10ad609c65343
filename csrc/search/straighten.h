/* String pulling on the grid, which takes out the slack that a weighted or a hierarchical search leaves in a path.
 *
 * A window of steps is replaced by the straight line of cells between its ends, wherever arcs without edits follow that
 * line and it costs less. So a path keeps its ends and its links, and never gains a step or any cost. */
#ifndef VP_SEARCH_STRAIGHTEN_H
#define VP_SEARCH_STRAIGHTEN_H

#include "search/astar_state.h"

/* Slides windows of several lengths along the whole path. */
vp_status vp_straighten(vp_astar *astar, vp_waypoints *steps);

/* Tries only the long level stretches, which is all that pays on a surface: on open level ground, the side-step to a
 * portal is plain to see. */
vp_status vp_straighten_flats(vp_astar *astar, vp_waypoints *steps);

#endif
