#include "query/prove_relaxed.h"

#include "query/target.h"

/* A limit may end a query sooner than this proof would. Any edit outdates its verdict, so a query that has been
 * restarted by one is left to the proof on regions, which can be rechecked. */
static bool suits_query(const vp_search *search) {
  const vp_query *query = &search->query;
  const vp_progress *progress = &search->progress;
  if (query->max_work > 0 || query->has_max_cost || query->has_within || query->partial || search->round_trip) {
    return false;
  }
  if (search->restarts > 0 || progress->origin != VP_FROM_NOTHING || progress->unknown_parts ||
      progress->reachability != VP_WAY_UNDECIDED) {
    return false;
  }
  const vp_resolved_goal *goal = &search->goals.items[0];
  return vp_rules_edit_terrain(&search->profile->rules) && search->goals.count == 1 && !goal->impossible &&
         vp_resolved_goal_bounded(goal) && vp_box_volume(goal->box) <= VP_LARGEST_SCANNED_GOAL;
}

/* A goal at which the agent cannot be is a bad one, which this proof could not tell from one that is cut off. */
static vp_status begin(vp_search *search, vp_run_context *context) {
  VP_TRY(vp_find_place_at_goal(search, context, VP_AFTER_ANY_EDIT));
  vp_relaxed_proof_begin(&search->world->memory, &search->workspace->relaxed_proof, search->progress.start,
                         search->goals.items[0].box);
  search->progress.relaxed_proof_state = VP_ATTEMPT_PROOF_RUNNING;
  return VP_OK;
}

static vp_status run(vp_search *search, vp_run_context *context) {
  if (search->progress.relaxed_proof_state == VP_ATTEMPT_PROOF_NOT_STARTED) {
    VP_TRY(begin(search, context));
  }
  return vp_relaxed_proof_run(&search->workspace->relaxed_proof, context, search->traits);
}

vp_status vp_prove_relaxed(vp_search *search, vp_run_context *context, uint64_t work) {
  vp_progress *progress = &search->progress;
  if (work < VP_WORK_BEFORE_RELAXED_PROOF || progress->relaxed_proof_state == VP_ATTEMPT_PROOF_FAILED ||
      !suits_query(search)) {
    return VP_OK;
  }

  vp_status result = run(search, context);
  if (result == VP_UNREACHABLE) {
    progress->relaxed_proof_state = VP_ATTEMPT_PROOF_PROVED;
    vp_search_rule_out(search, VP_UNREACHABLE);
    return VP_OK;
  }
  if (result == VP_NOT_FOUND || result == VP_LIMIT) {
    progress->relaxed_proof_state = VP_ATTEMPT_PROOF_FAILED;
    progress->are_sides_too_large = result == VP_LIMIT;
    return VP_OK;
  }
  return result;
}
