/* Shortcutting: a path without edits is improved where it makes a detour, by a search with edits on the implicit graph.
 *
 * A detour is a stretch that costs far more than the bound between its ends. Its search starts from all its steps at
 * once, each at the path's cost so far, and is allowed as much work as the detour is worth. Whatever it has gained by
 * then is kept, if the path still holds when it is replayed. So the path is valid throughout, and only gets cheaper.
 *
 * The first search is greedy, so that it gets through. What is left of the detour is then improved: searched again with
 * a lower weight, as in anytime A*, within a fixed amount of work. */
#ifndef VP_QUERY_CUT_DETOURS_H
#define VP_QUERY_CUT_DETOURS_H

#include "query/state.h"

/* Takes over the path of the last attempt, which must keep the query's limits. It ends the search with it, or goes on
 * to VP_STAGE_CUT_DETOURS. */
void vp_answer_or_cut_detours(vp_search *search, vp_path *path);

vp_status vp_stage_cut_detours(vp_search *search, vp_run_context *context);

#endif
