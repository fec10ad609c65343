#include "query/prove.h"

#include "base/tuning.h"
#include "hierarchy/reach_index.h"
#include "query/plan.h"
#include "query/proof_share.h"
#include "query/prove_relaxed.h"
#include "query/unloaded.h"
#include "tile/cache.h"

static vp_proof *start_proof_once(vp_search *search) {
  vp_progress *progress = &search->progress;
  vp_proof *proof = &search->workspace->proof;
  if (progress->proof_state == VP_PROOF_NOT_STARTED) {
    bool unknown_goals = progress->unknown_parts & VP_UNKNOWN_GOAL;
    vp_proof_begin(&search->world->memory, proof, progress->start, &search->goals, unknown_goals);
    progress->proof_state = VP_PROOF_RUNNING;
  }
  return proof;
}

static bool means_no_way(vp_status status) {
  return status == VP_UNREACHABLE || status == VP_UNLOADED || status == VP_BAD_GOAL;
}

/* Records what a step of the proof has shown, and passes on what must interrupt the search. */
static vp_status note_result(vp_search *search, vp_status result) {
  VP_ASSERT(search->progress.reachability == VP_WAY_UNDECIDED);
  if (result == VP_NEEDS_CHUNKS || result == VP_NO_MEMORY) {
    return result;
  }
  if (result == VP_OK) {
    search->progress.reachability = VP_WAY_EXISTS;
  } else if (means_no_way(result)) {
    vp_search_rule_out(search, result);
    if (vp_reach_set_exhausted(&search->workspace->proof.sides[VP_PROOF_BACKWARD])) {
      vp_note_enclosed_goal(search->profile, vp_chunk_of(search->goals.items[0].pos));
    }
  }
  if (result == VP_UNLOADED) {
    vp_note_unloaded_of_proof(search, &search->workspace->proof);
  }
  return VP_OK;
}

/* ---- The reach index ---- */

static uint32_t index_tiles_left(const vp_search *search, uint64_t work) {
  uint64_t tiles = VP_REACH_EARLY_TILES + work / VP_REACH_WORK_FOR_A_TILE;
  uint64_t most = search->query.max_work ? search->query.max_work / VP_WORK_OF_A_CHUNK : VP_DEFAULT_CHUNKS;
  uint64_t allowed = tiles < most ? tiles : most;
  return allowed > search->progress.index_tiles ? (uint32_t)(allowed - search->progress.index_tiles) : 0;
}

vp_status vp_consult_reach_index(vp_search *search, vp_run_context *context, uint64_t work) {
  vp_progress *progress = &search->progress;
  if (!search->profile->reach_index || search->for_field || search->assumption || !vp_goals_one_cell(&search->goals)) {
    return VP_OK;
  }

  vp_pos goal = search->goals.items[0].pos;
  uint32_t tiles = index_tiles_left(search, work);
  vp_reach_allowance allowance = {.tiles = tiles, .early = work == 0};
  vp_tribool there = VP_MAYBE;
  vp_tribool back = VP_YES;
  vp_status status = vp_reach_index_query(&context->build, progress->start, goal, &allowance, &there);
  if (status == VP_OK && there != VP_NO && search->query.question == VP_ASK_ROUND_TRIP) {
    status = vp_reach_index_query(&context->build, goal, progress->start, &allowance, &back);
  }
  progress->index_tiles += tiles - allowance.tiles;
  VP_TRY(status);

  if (vp_both(there, back) == VP_YES) {
    progress->reachability = VP_WAY_EXISTS;
  } else if (vp_both(there, back) == VP_NO) {
    vp_search_rule_out(search, VP_UNREACHABLE);
  }
  return VP_OK;
}

/* Each time that the work has doubled. A job's answer is confirmed against the tiles that it holds, and the index would
 * leave it with none. */
static vp_status consult_reach_index_again(vp_search *search, vp_run_context *context, uint64_t work) {
  vp_progress *progress = &search->progress;
  if (search->submitted || progress->reachability != VP_WAY_UNDECIDED || work <= progress->work_before_index) {
    return VP_OK;
  }
  VP_TRY(vp_consult_reach_index(search, context, work));
  progress->work_before_index = 2 * work;
  return VP_OK;
}

/* ---- Beside an attempt ---- */

static bool is_proof_futile(const vp_search *search) {
  return search->progress.are_sides_too_large || vp_proof_exceeds_limits(search, &search->workspace->proof);
}

/* An attempt that goes cell by cell through a volume covers far less than a proof does in the same time. So once it
 * looks hopeless, both sides of the proof run, and get most of the time. */
static vp_status prove_at_full_speed(vp_search *search, vp_run_context *context, uint64_t work) {
  vp_proof *proof = start_proof_once(search);
  uint64_t effort = (work - VP_WORK_OF_HOPELESS_SEARCH) * VP_PROOF_EFFORT_WHEN_HOPELESS;
  /* A max_work is there to bound the time. */
  if (search->query.max_work > 0 && effort > search->query.max_work) {
    effort = search->query.max_work;
  }
  vp_status result = vp_proof_run(proof, context, false, effort);
  if (result == VP_PENDING && vp_proof_effort(proof) <= effort) {
    return VP_PENDING; /* the attempt waits until the proof has had its share */
  }
  return note_result(search, result);
}

vp_status vp_prove_before_giving_up(vp_search *search, vp_run_context *context) {
  if (search->query.max_work > 0 || search->query.partial || !vp_rules_edit_terrain(&search->profile->rules)) {
    return VP_OK;
  }
  while (search->progress.reachability == VP_WAY_UNDECIDED && !is_proof_futile(search)) {
    VP_TRY(note_result(search, vp_proof_advance(start_proof_once(search), context, false, false)));
    if (vp_out_of_time(context)) {
      return VP_PENDING;
    }
  }
  return VP_OK;
}

vp_status vp_prove_beside_attempt(vp_search *search, vp_run_context *context) {
  vp_progress *progress = &search->progress;
  uint64_t work = vp_search_work_done(search);
  if (work >= progress->work_before_proof) {
    VP_TRY(consult_reach_index_again(search, context, work));
  }
  VP_TRY(vp_prove_relaxed(search, context, work));
  if (progress->reachability != VP_WAY_UNDECIDED) {
    return VP_OK;
  }
  if (work > VP_WORK_OF_HOPELESS_SEARCH && !is_proof_futile(search)) {
    VP_TRY(prove_at_full_speed(search, context, work));
  }
  if (progress->reachability != VP_WAY_UNDECIDED || progress->proof_state == VP_PROOF_FORWARD_ONLY) {
    return VP_OK;
  }

  uint64_t effort = vp_proof_share(search, context, progress->proof_state != VP_PROOF_NOT_STARTED);
  if (effort == 0) {
    return VP_OK;
  }
  vp_status result = vp_proof_run(start_proof_once(search), context, true, effort);
  if (result == VP_NOT_FOUND) {
    progress->proof_state = VP_PROOF_FORWARD_ONLY;
  }
  return note_result(search, result);
}

/* ---- After an attempt, or in place of one ---- */

/* Whether a limit that the attempt met explains its failure better than the proof's result does. */
static bool limit_explains(const vp_search *search, vp_status result) {
  if (search->workspace->astar.limit_hit == VP_LIMIT_NONE || result == VP_UNREACHABLE || result == VP_BAD_GOAL) {
    return false;
  }
  /* "Unloaded" without a proof is said of the goals themselves. */
  return result != VP_UNLOADED || search->progress.proof_state != VP_PROOF_NOT_STARTED;
}

static void conclude_after_attempt(vp_search *search, vp_status result) {
  if (!means_no_way(result) && vp_plan_finer_attempt(search)) {
    vp_search_try_again(search);
  } else if (limit_explains(search, result)) {
    if (result == VP_UNLOADED) {
      search->progress.reachability = VP_WAY_UNDECIDED;
    }
    vp_search_give_up(search, VP_LIMIT, search->workspace->astar.limit_hit);
  } else if (means_no_way(result)) {
    vp_search_give_up(search, result, VP_LIMIT_NONE);
  } else if (result == VP_OK && search->profile->rules.edits) {
    vp_search_give_up(search, VP_LIMIT, VP_LIMIT_OWN_EDITS);
  } else {
    vp_search_give_up(search, VP_LIMIT, VP_LIMIT_MAX_WORK);
  }
}

/* `result` is VP_OK if there is a way, VP_PENDING if the proof ran out of work, or else why there is none. */
static void conclude(vp_search *search, vp_status result) {
  VP_ASSERT(result == VP_OK || result == VP_PENDING || means_no_way(result));
  bool has_met_limit = vp_search_wants_steps(search) && search->workspace->astar.limit_hit != VP_LIMIT_NONE;
  search->progress.is_work_spent = result == VP_PENDING && !has_met_limit;
  if (vp_search_wants_steps(search)) {
    conclude_after_attempt(search, result);
  } else if (result == VP_PENDING) {
    vp_search_end(search, VP_LIMIT, VP_LIMIT_MAX_WORK);
  } else {
    vp_search_end(search, result, VP_LIMIT_NONE);
  }
}

static bool out_of_work(const vp_search *search, const vp_proof *proof) {
  uint32_t chunks = vp_proof_tile_count(proof);
  if (vp_search_wants_steps(search)) {
    if (search->workspace->astar.limit_hit != VP_LIMIT_NONE) {
      return chunks >= VP_PROOF_CHUNKS_AFTER_LIMIT;
    }
    /* An attempt that has run out has shown the start's side to be finite, and the proof may go as far. */
    if (chunks <= 2 * vp_search_chunks_touched(search) + VP_PROOF_CHUNKS_AFTER_ATTEMPT) {
      return false;
    }
  }
  return vp_proof_exceeds_limits(search, proof);
}

static void start_return_proof(vp_search *search, vp_pos from) {
  vp_progress *progress = &search->progress;
  progress->substitute_goal = vp_resolved_goal_at(progress->start);
  search->sought = (vp_goals){
      .items = &progress->substitute_goal, .count = 1, .rules = search->goals.rules, .view = search->goals.view};
  vp_proof_begin(&search->world->memory, &search->workspace->second_proof, from, &search->sought, false);
  progress->stage = VP_STAGE_PROVE_RETURN;
}

vp_status vp_stage_prove(vp_search *search, vp_run_context *context) {
  const vp_progress *progress = &search->progress;
  uint64_t effort = progress->proof_state == VP_PROOF_NOT_STARTED ? 0 : vp_proof_effort(&search->workspace->proof);
  if (effort >= VP_REACH_EFFORT_BEFORE_ASKING) {
    VP_TRY(consult_reach_index_again(search, context, effort));
  }
  if (progress->reachability != VP_WAY_UNDECIDED) {
    conclude(search, progress->reachability == VP_WAY_EXISTS ? VP_OK : progress->no_way_reason);
    return VP_OK;
  }
  vp_proof *proof = start_proof_once(search);
  if (out_of_work(search, proof)) {
    conclude(search, VP_PENDING);
    return VP_OK;
  }

  bool round_trip = search->query.question == VP_ASK_ROUND_TRIP;
  vp_status result = vp_proof_advance(proof, context, false, round_trip);
  if (result == VP_OK && round_trip) {
    start_return_proof(search, proof->found);
    return VP_OK;
  }
  if (result == VP_UNREACHABLE && (progress->unknown_parts & VP_UNKNOWN_RETURN)) {
    result = VP_UNLOADED;
  }
  return note_result(search, result);
}

vp_status vp_stage_prove_return(vp_search *search, vp_run_context *context) {
  vp_proof *proof = &search->workspace->second_proof;
  if (out_of_work(search, proof)) {
    conclude(search, VP_PENDING);
    return VP_OK;
  }

  vp_status result = vp_proof_advance(proof, context, false, false);
  if (result == VP_PENDING) {
    return VP_OK;
  }
  if (result != VP_OK && !means_no_way(result)) {
    return result;
  }

  if (result == VP_UNLOADED) {
    search->progress.unknown_parts |= VP_UNKNOWN_RETURN;
    vp_note_unloaded_of_proof(search, proof);
  }
  if (result == VP_OK || vp_goals_one_cell(&search->goals)) {
    conclude(search, result);
  } else {
    search->progress.stage = VP_STAGE_PROVE;
  }
  return VP_OK;
}

/* ---- After edits ---- */

static void end_recheck(vp_search *search) {
  search->path = search->fallback_path;
  search->fallback_path = NULL;
  vp_search_end(search, search->progress.no_way_reason, VP_LIMIT_NONE);
}

vp_status vp_stage_recheck(vp_search *search, vp_run_context *context) {
  vp_progress *progress = &search->progress;
  vp_proof *proof = &search->workspace->proof;
  if (progress->reachability == VP_WAY_RULED_OUT) {
    end_recheck(search);
    return VP_OK;
  }
  if (vp_proof_tile_count(proof) == 0 || progress->reachability == VP_WAY_EXISTS) {
    vp_search_start_over(search);
    return VP_OK;
  }

  if (progress->proof_state == VP_PROOF_NOT_STARTED) {
    bool start_was_enclosed = vp_reach_set_exhausted(&proof->sides[VP_PROOF_FORWARD]);
    progress->proof_state = start_was_enclosed ? VP_PROOF_RUNNING : VP_PROOF_BACKWARD_ONLY;
    progress->most_recheck_tiles = 2 * vp_proof_tile_count(proof) + VP_PROOF_CHUNKS_AFTER_ATTEMPT;
    vp_proof_resume(&search->world->memory, proof, progress->start, progress->unknown_parts & VP_UNKNOWN_GOAL);
  }
  vp_status result = vp_proof_advance(proof, context, progress->proof_state == VP_PROOF_BACKWARD_ONLY, false);
  if (result == VP_NOT_FOUND || vp_proof_tile_count(proof) > progress->most_recheck_tiles) {
    vp_search_start_over(search);
    return VP_OK;
  }
  return note_result(search, result);
}
