/* An agent that digs or builds, and cannot just walk, searches the implicit graph before any tile of its own is built.
 *
 * The search starts from the side that is more likely to be shut in, which is the goals' unless the start is known to
 * be. If that takes long, the other side takes turns with it, and both start again more greedily. The first to arrive
 * gives the path. Neither can prove anything. So once one has run out, or both have used their allowance, the attempts
 * on tiles take over, and nothing of this stage bears on them. */
#ifndef VP_QUERY_IMPLICIT_ATTEMPT_H
#define VP_QUERY_IMPLICIT_ATTEMPT_H

#include "query/state.h"

bool vp_suits_implicit_graph(const vp_search *search);

/* Sends a search that wants steps to this stage or, if that does not suit it, to VP_STAGE_START_ATTEMPT. */
void vp_search_without_walk(vp_search *search, vp_proof_side first_side);

vp_status vp_stage_implicit_attempt(vp_search *search, vp_run_context *context);

#endif
