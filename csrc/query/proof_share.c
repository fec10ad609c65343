#include "query/proof_share.h"

#include "tile/cache.h"

/* A proof must build backward tiles, each of which takes as long as hundreds of expansions. So beside a search that
 * builds little it starts later, unless the search's own limit would come first. A material that is not there at all is
 * ruled out without any. */
static bool is_due_by_work(const vp_search *search, uint64_t work, uint64_t builds) {
  uint64_t max_work = search->query.max_work;
  bool nears_limit = max_work > 0 && work >= max_work / VP_PROOF_SHARE;
  return nears_limit || search->goals.items[0].kind == VP_GOAL_MATERIAL ||
         work + VP_REACH_EFFORT_OF_BUILD * builds >= VP_EFFORT_BEFORE_PROOF;
}

/* Whether the attempt has had to turn to ways that are far longer than it expected. */
static bool has_strayed(const vp_search *search) {
  const vp_astar *astar = &search->workspace->astar;
  uint64_t expected = vp_heuristic_estimate(&astar->heuristic, search->progress.start);
  return vp_queue_lowest_priority(&astar->queue) > expected * VP_STRAYED_PERCENT / 100 + VP_STRAYED_SLACK;
}

static bool follows_enclosed_goal(const vp_profile *profile) {
  return atomic_load_explicit(&profile->last_goal_was_enclosed, memory_order_relaxed);
}

/* Effort for a proof that the goal lies in a small room. One such goal is often followed by another. And a search that
 * is building its way round and round may be looking for the door. */
static uint64_t share_for_room(const vp_search *search, const vp_profile *profile, uint64_t builds) {
  uint64_t earned = 0;
  if (follows_enclosed_goal(profile)) {
    earned = VP_MOST_ROOM_PROOF_BUILDS;
  } else if (builds > VP_BUILDS_BEFORE_ROOM_PROOF && has_strayed(search)) {
    earned = (builds - VP_BUILDS_BEFORE_ROOM_PROOF) / VP_ROOM_PROOF_SHARE;
  }
  return VP_REACH_EFFORT_OF_BUILD * (earned < VP_MOST_ROOM_PROOF_BUILDS ? earned : VP_MOST_ROOM_PROOF_BUILDS);
}

uint64_t vp_proof_share(vp_search *search, const vp_run_context *context, bool has_started) {
  const vp_progress *progress = &search->progress;
  uint64_t work = vp_search_work_done(search);
  uint64_t builds = vp_builds_so_far(search, context);
  uint64_t share = share_for_room(search, context->build.profile, builds);
  if (search->workspace->astar.expansions == 0) {
    return share;
  }
  if (work >= progress->work_before_proof && (has_started || is_due_by_work(search, work, builds))) {
    share += work / VP_PROOF_SHARE;
  }
  if (builds > progress->builds_before_proof) {
    share += VP_REACH_EFFORT_OF_BUILD * (builds - progress->builds_before_proof) / VP_PROOF_SHARE_OF_BUILDS;
  }

  /* Where a goal has been enclosed before, the tiles are at hand. One short turn then comes at once. */
  vp_pos chunk = vp_chunk_of(search->goals.items[0].pos);
  if (share == 0 && !has_started && vp_had_enclosed_goal(context->build.profile, chunk)) {
    return VP_EARLY_PROOF_EFFORT;
  }
  return share;
}

vp_status vp_run_second_proof(vp_search *search, vp_run_context *context, uint64_t effort) {
  VP_ASSERT(search->progress.second_proof_state == VP_ATTEMPT_PROOF_RUNNING);
  vp_status result = vp_proof_run(&search->workspace->second_proof, context, true, effort);
  if (result == VP_NEEDS_CHUNKS || result == VP_NO_MEMORY) {
    return result;
  }
  if (result != VP_PENDING) {
    bool is_proved = result == VP_UNREACHABLE || result == VP_BAD_GOAL;
    search->progress.second_proof_state = is_proved ? VP_ATTEMPT_PROOF_PROVED : VP_ATTEMPT_PROOF_FAILED;
  }
  return VP_OK;
}

vp_status vp_prove_no_walk(vp_search *search, vp_run_context *context) {
  vp_progress *progress = &search->progress;
  vp_attempt_proof_state state = progress->second_proof_state;
  if (state == VP_ATTEMPT_PROOF_FAILED) {
    return VP_OK;
  }
  uint64_t effort = vp_proof_share(search, context, state == VP_ATTEMPT_PROOF_RUNNING);
  if (effort == 0) {
    return VP_OK;
  }

  if (state == VP_ATTEMPT_PROOF_NOT_STARTED) {
    vp_proof_begin(&search->world->memory, &search->workspace->second_proof, progress->start, &search->goals, false);
    progress->second_proof_state = VP_ATTEMPT_PROOF_RUNNING;
  }
  VP_TRY(vp_run_second_proof(search, context, effort));
  if (progress->second_proof_state == VP_ATTEMPT_PROOF_PROVED) {
    vp_note_enclosed_goal(context->build.profile, vp_chunk_of(search->goals.items[0].pos));
  }
  return VP_OK;
}

/* ---- Limits ---- */

/* VP_LIMIT_NONE if the attempt has none that a proof could help with. A partial path needs the attempt in any case. */
static vp_limit limit_to_prove(const vp_search *search) {
  const vp_query *query = &search->query;
  if (query->partial || search->progress.purpose != VP_FOR_GOALS || search->progress.unknown_parts ||
      !vp_rules_edit_terrain(&search->profile->rules)) {
    return VP_LIMIT_NONE;
  }
  if (query->has_max_cost) {
    return VP_LIMIT_MAX_COST;
  }
  return search->workspace->astar.options.max_blocks < UINT32_MAX ? VP_LIMIT_BLOCKS : VP_LIMIT_NONE;
}

static vp_limit_claim claim_about(const vp_search *search, vp_limit limit) {
  const vp_astar *astar = &search->workspace->astar;
  vp_limit_claim claim = {
      .limit = limit, .most = astar->options.max_blocks, .start = search->progress.start, .goals = &search->goals};
  if (limit == VP_LIMIT_BLOCKS) {
    return claim;
  }

  VP_ASSERT(astar->options.prune_above == VP_ALWAYS_PRUNE);

  claim.most = astar->options.max_cost;
  claim.bound = vp_bound_scaled(astar->admissible_heuristic.bound, vp_search_may_take_links(search) ? 0 : VP_ONE);
  return claim;
}

/* An exact attempt follows a weighted one, with a lower limit. */
static bool needs_new_claim(const vp_search *search, vp_limit limit) {
  const vp_workspace *workspace = search->workspace;
  if (search->progress.limit_proof_state == VP_ATTEMPT_PROOF_NOT_STARTED) {
    return true;
  }
  return limit == VP_LIMIT_MAX_COST && workspace->limit_proof.claim.most != workspace->astar.options.max_cost;
}

vp_status vp_prove_limit(vp_search *search, vp_run_context *context) {
  vp_progress *progress = &search->progress;
  vp_limit_proof *proof = &search->workspace->limit_proof;
  vp_limit limit = limit_to_prove(search);
  uint64_t work = vp_search_work_done(search);
  uint64_t work_before = limit == VP_LIMIT_BLOCKS ? VP_WORK_BEFORE_BLOCKS_PROOF : VP_WORK_BEFORE_COST_PROOF;
  if (limit == VP_LIMIT_NONE || work < work_before || !vp_limit_proof_suits(&search->goals)) {
    return VP_OK;
  }
  if (needs_new_claim(search, limit)) {
    vp_limit_claim claim = claim_about(search, limit);
    vp_limit_proof_begin(&search->world->memory, proof, &claim);
    progress->limit_proof_state = VP_ATTEMPT_PROOF_RUNNING;
  }
  if (progress->limit_proof_state != VP_ATTEMPT_PROOF_RUNNING) {
    return VP_OK;
  }

  vp_status result = vp_limit_proof_run(proof, context, (work - work_before) / VP_LIMIT_PROOF_SHARE);
  if (result == VP_LIMIT) {
    progress->limit_proof_state = VP_ATTEMPT_PROOF_PROVED;
    return VP_OK;
  }
  size_t bytes = vp_limit_proof_size(proof) + proof->tile_set.held_bytes;
  if (result == VP_NOT_FOUND || vp_search_exceeds_limits(search, 0, proof->tile_set.list.count, bytes)) {
    vp_limit_proof_end(&search->world->memory, proof);
    progress->limit_proof_state = VP_ATTEMPT_PROOF_FAILED;
    return VP_OK;
  }
  return result;
}
