/* When a query runs its proof, and what it makes of the result. search/proof.h has the algorithm.
 *
 * An attempt that runs out does not show that there is no way: it skips cells, keeps to limits, and knows nothing of
 * what is unloaded. So "unreachable" comes only from a proof or from the reach index. */
#ifndef VP_QUERY_PROVE_H
#define VP_QUERY_PROVE_H

#include "query/state.h"

/* On the host's thread: asks the reach index, if it suits the query. The more work has been done, the more the index
 * may spend on catching up with edits. With none, it spends nothing on a query that is likely to have a way. */
vp_status vp_consult_reach_index(vp_search *search, vp_run_context *context, uint64_t work);

/* Gives the backward side of the proof its share of the work. An attempt that takes long may be for a sealed goal,
 * which in an endless world only that side can show. */
vp_status vp_prove_beside_attempt(vp_search *search, vp_run_context *context);

/* A digger's or a builder's attempt can run out of memory long before a proof would. Unless the query has bounded its
 * own work, this runs the proof to its end. */
vp_status vp_prove_before_giving_up(vp_search *search, vp_run_context *context);

vp_status vp_stage_prove(vp_search *search, vp_run_context *context);
/* Whether there is a way back from the goal just found. If not, the next goal is tried. */
vp_status vp_stage_prove_return(vp_search *search, vp_run_context *context);

/* Brings the proof of a search that found no way up to date. If it no longer holds, the search starts over. */
vp_status vp_stage_recheck(vp_search *search, vp_run_context *context);

#endif
