/* An agent that digs or builds mostly just walks. So it first looks for a path without edits, on its walk-only profile,
 * whose tiles are far cheaper to build and to cross. Edits are weighed only where that path makes a detour
 * (cut_detours.h), or if no such path turns up soon (implicit_attempt.h). */
#ifndef VP_QUERY_WALK_FIRST_H
#define VP_QUERY_WALK_FIRST_H

#include "query/state.h"

/* Whether a search whose ends are snapped should begin so. */
bool vp_may_walk_first(const vp_search *search);

vp_status vp_stage_walk_only(vp_search *search, vp_run_context *context);
/* Once the corridor around the walk has been looked at: goes on with that path, or walks again for a discount. */
void vp_walk_after_corridor(vp_search *search);

#endif
