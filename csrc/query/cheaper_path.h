/* A second attempt, to beat a path that is already found. It has one of two purposes:
 *
 * - A nearer goal, by branch and bound. A weighted attempt finds one of several goals quickly, but perhaps not the
 *   nearest. This one searches for all the others with no weight, and is cut off at the cost of the first path. It
 *   usually ends at once, because the heuristic alone puts the others farther off.
 * - A discount that lies near the first path, which was found by a heuristic that ignored it (corridor.h). */
#ifndef VP_QUERY_CHEAPER_PATH_H
#define VP_QUERY_CHEAPER_PATH_H

#include "query/state.h"

/* Ends the search with the cheaper of the fallback path and the one that it finds. */
vp_status vp_stage_cheaper_path(vp_search *search, vp_run_context *context);

#endif
