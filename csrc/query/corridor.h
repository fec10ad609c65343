/* Roads cost only the trips that pass near one. A heuristic that allows for a discount is low everywhere, and makes a
 * search spread widely. So the first attempts ignore discounts, and this stage then looks for one in a corridor around
 * their path. Only if there is one is another attempt made, with the lower heuristic.
 *
 * The corridor is so wide that going beyond it and coming back would take up nearly all that a road could save. It is a
 * function of the path and the query, and its chunks are loaded if need be, so nothing depends on what is cached. */
#ifndef VP_QUERY_CORRIDOR_H
#define VP_QUERY_CORRIDOR_H

#include "query/state.h"

/* Looks around the search's fallback path, and goes on to a cheaper path or to the answer. */
vp_status vp_stage_corridor(vp_search *search, vp_run_context *context);

#endif
