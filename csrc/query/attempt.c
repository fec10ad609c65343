#include "query/attempt.h"

#include "query/partial.h"
#include "query/plan.h"
#include "query/proof_share.h"
#include "query/prove.h"
#include "query/round_trip.h"
#include "search/astar.h"
#include "search/supercluster_lookup.h"

/* See `static_stamp` of vp_astar. */
static uint64_t static_stamp_of(const vp_search *search, const vp_profile *profile) {
  vp_world *world = search->world;
  if (search->submitted || search->progress.was_interrupted || search->assumption) {
    return 0;
  }
  if (profile == search->profile) {
    return search->invalidations_at_start + 1;
  }

  vp_lock(world);
  uint64_t invalidations = profile->invalidations;
  vp_unlock(world);
  return invalidations + 1;
}

static vp_status set_up(vp_search *search, vp_run_context *context) {
  vp_progress *progress = &search->progress;
  vp_astar *astar = &search->workspace->astar;
  /* An exact search for the goals would do much of the same work twice. */
  bool expects_partial_path = progress->reachability == VP_WAY_RULED_OUT || search->query.exact;
  if (progress->attempts == 0 && progress->stage == VP_STAGE_START_ATTEMPT && progress->purpose == VP_FOR_GOALS &&
      search->query.partial && expects_partial_path) {
    progress->purpose = VP_FOR_CLOSEST_CELL;
  }

  vp_search_tile *start;
  VP_TRY(vp_tile_set_fetch(&astar->tile_set, context, vp_chunk_of(progress->start), &start));

  search->sought = search->goals;
  if (vp_search_has_substitute_goal(search)) {
    search->sought.items = &progress->substitute_goal;
    search->sought.count = 1;
    search->sought.excluded = NULL;
  }
  astar->profile = context->build.profile;
  astar->memory = &search->world->memory;
  astar->goals = &search->sought;
  astar->avoidance = search->avoidance;
  astar->one_way = search->round_trip ? vp_round_trip_one_way_steps(search) : NULL;
  astar->static_stamp = static_stamp_of(search, astar->profile);
  if (progress->attempts == 0) {
    astar->options.ban_count = 0;
  }
  progress->attempts++;
  progress->next_check = 0;

  if (!vp_plan_attempt(search, start->tile)) {
    return VP_NO_MEMORY;
  }
  /* A reversible way up takes turns between pillar and bridge, so the cheaper pillar must not shut the bridge out. */
  if (astar->one_way && vp_rules_make_edit(&astar->profile->rules, VP_EDIT_PLACE)) {
    astar->options.states_per_node = VP_FACINGS;
  }
  vp_astar_begin(astar);
  return VP_OK;
}

vp_status vp_attempt_start(vp_search *search, vp_run_context *context) {
  vp_progress *progress = &search->progress;
  if (progress->attempt_state == VP_ATTEMPT_NOT_STARTED) {
    VP_TRY(set_up(search, context));
    progress->attempt_state = VP_ATTEMPT_SEEDING;
  }
  if (progress->attempt_state == VP_ATTEMPT_SEEDING) {
    VP_TRY(vp_astar_seed(&search->workspace->astar, progress->start));
    progress->attempt_state = VP_ATTEMPT_RUNNING;
  }
  return VP_OK;
}

vp_status vp_attempt_suspend(vp_search *search) {
  search->progress.was_interrupted = true;
  if (search->progress.attempt_state == VP_ATTEMPT_NOT_STARTED) {
    return VP_OK;
  }
  return vp_pin_superclusters(&search->workspace->astar);
}

vp_status vp_stage_start_attempt(vp_search *search, vp_run_context *context) {
  VP_ASSERT(search->progress.attempt_state != VP_ATTEMPT_RUNNING);
  VP_TRY(vp_attempt_start(search, context));
  search->progress.stage = VP_STAGE_EXPAND;
  return VP_OK;
}

uint64_t vp_attempt_check_interval(const vp_search *search) {
  const vp_astar *astar = &search->workspace->astar;
  uint64_t interval = astar->expansions / VP_CHECK_INTERVAL_DIVISOR;
  if (!astar->options.clusters || interval > VP_EXPANSIONS_BETWEEN_CHECKS) {
    return VP_EXPANSIONS_BETWEEN_CHECKS;
  }
  return interval > VP_EXPANSIONS_BETWEEN_FIRST_CHECKS ? interval : VP_EXPANSIONS_BETWEEN_FIRST_CHECKS;
}

static uint64_t expansions_until_check(const vp_search *search) {
  uint64_t usual = vp_attempt_check_interval(search);
  uint64_t work = vp_search_work_done(search);
  uint64_t max_work = search->query.max_work;
  return max_work > work && max_work - work < usual ? max_work - work : usual;
}

/* Even with no way, the attempt goes on for a partial path's end. And "unloaded" may yet give way to a limit, which
 * tells the caller more. */
static bool proof_ends_search(const vp_search *search) {
  const vp_query *query = &search->query;
  if (search->progress.reachability != VP_WAY_RULED_OUT || query->partial) {
    return false;
  }
  bool has_limits = query->has_max_cost || query->has_within || query->has_blocks;
  return !(has_limits && search->progress.no_way_reason == VP_UNLOADED);
}

/* Either moves the search to another stage, or sets when it is next checked. */
static vp_status check_attempt(vp_search *search, vp_run_context *context) {
  vp_progress *progress = &search->progress;
  vp_astar *astar = &search->workspace->astar;
  if (!vp_queue_empty(&astar->queue) && vp_search_out_of_work(search)) {
    VP_TRY(vp_prove_before_giving_up(search, context));
    progress->is_work_spent = true;
    vp_search_give_up(search, VP_LIMIT, VP_LIMIT_MAX_WORK);
    return VP_OK;
  }

  VP_TRY(vp_prove_beside_attempt(search, context));
  if (proof_ends_search(search)) {
    vp_search_end(search, progress->no_way_reason, VP_LIMIT_NONE);
    return VP_OK;
  }
  if (progress->reachability == VP_WAY_RULED_OUT && vp_search_may_miss_closest_cell(search)) {
    vp_search_seek_closest_cell(search);
    return VP_OK;
  }

  VP_TRY(vp_prove_limit(search, context));
  if (progress->limit_proof_state == VP_ATTEMPT_PROOF_PROVED) {
    astar->limit_hit = search->workspace->limit_proof.claim.limit;
    progress->stage = VP_STAGE_PROVE;
    return VP_OK;
  }
  if (progress->purpose == VP_FOR_CLOSEST_CELL) {
    VP_TRY(vp_settle_partial_end(search, context));
  }
  if (progress->stage == VP_STAGE_EXPAND) {
    vp_plan_superclusters(search);
    progress->next_check = astar->expansions + expansions_until_check(search);
  }
  return VP_OK;
}

vp_status vp_stage_expand(vp_search *search, vp_run_context *context) {
  vp_progress *progress = &search->progress;
  VP_ASSERT(progress->attempt_state == VP_ATTEMPT_RUNNING);
  if (vp_attempt_check_due(search)) {
    VP_TRY(check_attempt(search, context));
    if (progress->stage != VP_STAGE_EXPAND) {
      return VP_OK;
    }
  }

  vp_status status = vp_astar_run(&search->workspace->astar, progress->next_check);
  switch (status) {
  case VP_OK:
    progress->stage = VP_STAGE_BUILD_PATH;
    return VP_OK;
  case VP_NOT_FOUND:
    progress->stage = VP_STAGE_PROVE;
    return VP_OK;
  case VP_PENDING:
    return VP_OK;
  default:
    return status;
  }
}
