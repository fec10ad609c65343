/* An attempt is one run of A* with one set of options. Most queries need one. A query makes another when a path breaks
 * a limit or its own edits, and for the end of a partial path. */
#ifndef VP_QUERY_ATTEMPT_H
#define VP_QUERY_ATTEMPT_H

#include "query/state.h"

/* Plans an attempt for the context's profile, and seeds it. Does nothing if one is running. */
vp_status vp_attempt_start(vp_search *search, vp_run_context *context);

/* Comes before a search that has not ended returns to the host, which may then edit or evict. VP_OK or VP_NO_MEMORY. */
vp_status vp_attempt_suspend(vp_search *search);

/* Whether the attempt has come to the point at which its limits are checked. That point is fixed beforehand, so that no
 * pause can move where the work runs out. */
static inline bool vp_attempt_check_due(const vp_search *search) {
  const vp_astar *astar = &search->workspace->astar;
  return !astar->current && astar->expansions >= search->progress.next_check;
}

/* In expansions, from one check to the next. */
uint64_t vp_attempt_check_interval(const vp_search *search);

vp_status vp_stage_start_attempt(vp_search *search, vp_run_context *context);
vp_status vp_stage_expand(vp_search *search, vp_run_context *context);

#endif
