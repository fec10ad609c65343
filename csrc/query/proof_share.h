/* How much effort a proof gets beside an attempt, and the proofs that serve a single attempt.
 *
 * Most attempts succeed, so a proof starts late and gets a small share. When it starts may depend on what was cached.
 * That is safe, since it only cuts short an attempt that would have failed. */
#ifndef VP_QUERY_PROOF_SHARE_H
#define VP_QUERY_PROOF_SHARE_H

#include "query/state.h"

static inline uint64_t vp_builds_so_far(const vp_search *search, const vp_run_context *context) {
  return (uint64_t)search->progress.builds + context->build.builds;
}

/* The effort that a proof from the goals may have used by now, on the context's profile; or 0. */
uint64_t vp_proof_share(vp_search *search, const vp_run_context *context, bool has_started);

/* Runs the backward side of the second proof, which has begun, and sets its state. */
vp_status vp_run_second_proof(vp_search *search, vp_run_context *context, uint64_t effort);

/* At a check of an attempt on the walk-only profile. The second proof's state then tells if it is bound to fail. */
vp_status vp_prove_no_walk(vp_search *search, vp_run_context *context);

/* At a check of any other attempt. The limit proof's state then tells if a limit is bound to stop it. */
vp_status vp_prove_limit(vp_search *search, vp_run_context *context);

#endif
