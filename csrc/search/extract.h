/* Path refinement, the last stage of HPA*: it turns the abstract path into steps, or into a route.
 *
 * Nothing is searched again. A stride repeats its arc, and a cluster is crossed by following its first moves. The costs
 * of a path's steps are summed anew from their arcs, so they hold none of the search's rounding or penalties. */
#ifndef VP_SEARCH_EXTRACT_H
#define VP_SEARCH_EXTRACT_H

#include "search/astar_state.h"

/* Replaces `steps` by those that lead to a label, and says whether only a replay can complete them. It gives
 * VP_NOT_FOUND if a cluster could not be refined, as when the way to a side exit is too expensive for one to measure.
 * An attempt by cells then finds the path. */
vp_status vp_extract_path(vp_astar *astar, uint32_t label, vp_waypoints *steps, bool *needs_replay);

/* The same for a route, which has only its two ends and the abstract nodes at which the chunk or the region changes. */
vp_status vp_extract_route(vp_astar *astar, uint32_t label, vp_waypoints *steps);

#endif
