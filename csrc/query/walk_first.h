/* An agent that digs or builds mostly just walks. So it first looks for a path without edits, on its walk-only profile,
 * whose tiles are far cheaper to build and to cross. Edits are weighed only if that path makes a detour, and only for
 * as long as the detour is worth. Where no such path turns up soon, the search starts afresh with every move. */
#ifndef VP_QUERY_WALK_FIRST_H
#define VP_QUERY_WALK_FIRST_H

#include "query/state.h"

/* Whether a search whose ends are snapped should begin so. */
bool vp_may_walk_first(const vp_search *search);

vp_status vp_stage_walk_only(vp_search *search, vp_run_context *context);
/* Looks for a short cut, and ends the search with the cheaper of the two paths. */
vp_status vp_stage_with_edits(vp_search *search, vp_run_context *context);

#endif
