/* Splices a short cut into a search's fallback path. The result is replayed only as far as the short cut's edits, and
 * those of the stretch that it replaces, could matter. The steps after that hold as they did in the old path. */
#ifndef VP_QUERY_SPLICE_H
#define VP_QUERY_SPLICE_H

#include "query/state.h"

/* Sets `unchecked_path`, with the way that `astar` has found to the step `rejoins` from a step that is `first` or
 * later. */
vp_status vp_splice_short_cut(vp_search *search, vp_run_context *context, const vp_implicit_astar *astar,
                              uint32_t first, uint32_t rejoins);

/* Goes on until the search has come to that path's length, or to a step that cannot be made. */
vp_status vp_replay_short_cut(vp_search *search, vp_run_context *context);

#endif
