/* Where a partial path ends: at the reachable cell that is closest to a goal.
 *
 * In an endless world the search never runs out of cells that might lead closer. So an end is chosen each time that the
 * work has doubled, and a proof from all the cells that are nearer still tries to show that none can be reached. */
#ifndef VP_QUERY_PARTIAL_H
#define VP_QUERY_PARTIAL_H

#include "query/state.h"

/* At a check of an attempt for the closest cell, after the others: may move the search to another stage. */
vp_status vp_settle_partial_end(vp_search *search, vp_run_context *context);

/* Goes back to the attempt or, if the goals have been given up, on to the path itself. */
vp_status vp_stage_choose_end(vp_search *search);

#endif
