/* Branch and bound over several goals. A weighted attempt finds one goal quickly, but perhaps not the nearest. This
 * stage then searches for all the others with no weight, and is cut off at the cost of the first path. It usually ends
 * at once, because the heuristic alone puts the others farther off. */
#ifndef VP_QUERY_OTHER_GOALS_H
#define VP_QUERY_OTHER_GOALS_H

#include "query/state.h"

/* Ends the search with the cheaper of the fallback path and the one that it finds. */
vp_status vp_stage_other_goals(vp_search *search, vp_run_context *context);

#endif
