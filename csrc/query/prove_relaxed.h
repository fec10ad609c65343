/* When a digger's or a builder's query runs the relaxed proof, and what it makes of the result. search/relaxed_proof.h
 * has the algorithm. */
#ifndef VP_QUERY_PROVE_RELAXED_H
#define VP_QUERY_PROVE_RELAXED_H

#include "query/state.h"

/* Once the query has done enough work, runs that proof to its end, if it suits the query and has not run yet. That may
 * rule out a way. */
vp_status vp_prove_relaxed(vp_search *search, vp_run_context *context, uint64_t work);

#endif
