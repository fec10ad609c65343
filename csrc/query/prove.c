/* When a search runs its proof, and what it makes of the verdict. proof.c has the proof itself. */
#include "query/stages.h"
#include "tile/cache.h"

enum {
  SEARCH_TILES_AFTER_LIMIT = 64, /* for the proof that a search which met a limit had no way anyhow */
  EFFORT_OF_A_GLANCE = 256,
  BACKWARD_SHARE = 8 /* the backward side gets one part of the effort for this many of the search */
};

static vp_proof *proof_of(vp_search *search) {
  vp_proof *proof = &search->workspace->proof;
  if (!search->progress.proof_begun) {
    vp_proof_begin(&search->world->memory, proof, search->progress.start, &search->goals,
                   search->progress.unknown_goals);
  }
  search->progress.proof_begun = true;
  return proof;
}

static bool is_answer(vp_status status) {
  return status == VP_UNREACHABLE || status == VP_UNLOADED || status == VP_BAD_GOAL;
}

static void note_answer(vp_search *search, const vp_proof *proof, vp_status answer) {
  search->progress.proven = answer;
  if (answer == VP_UNLOADED) {
    vp_search_list_unloaded(search, proof);
  }
}

static bool has_looked_back(vp_search *search) {
  vp_tile *tile = vp_tile_peek(search->profile, vp_chunk_of(search->goals.items[0].pos), true);
  bool cached = tile != NULL;
  vp_tile_release(&search->world->memory, tile);
  return cached;
}

/* A search that takes long may be for a sealed goal, which only the backward side can show in an endless world. */
vp_status vp_search_look_back(vp_search *search, vp_run_context *run_context) {
  vp_progress *progress = &search->progress;
  uint64_t work = vp_search_work_done(search);
  if (!search->workspace->astar.expansions || progress->known_reachable || progress->proof_idle ||
      progress->proven != VP_OK) {
    return VP_OK;
  }
  bool is_early = work < progress->looks_back_late;
  if (is_early && (progress->proof_begun || !has_looked_back(search))) {
    return VP_OK;
  }
  vp_proof *proof = proof_of(search);
  vp_status status = VP_PENDING;
  while (status == VP_PENDING && vp_proof_effort(proof) <= (is_early ? EFFORT_OF_A_GLANCE : work / BACKWARD_SHARE) &&
         !vp_out_of_time(run_context)) {
    status = vp_proof_step(proof, run_context, true, false);
  }
  if (is_answer(status)) {
    note_answer(search, proof, status);
  }
  progress->known_reachable = status == VP_OK;
  progress->proof_idle = status == VP_NOT_FOUND;
  return status == VP_NEEDS_CHUNKS || status == VP_NO_MEMORY ? status : VP_OK;
}

static bool limit_outranks(const vp_search *search) {
  return vp_search_asks_for_a_path(search) && search->workspace->astar.limit_hit;
}

/* The pass has run out. `verdict` is the proof's: VP_OK if there is a way, VP_PENDING if it could not tell. */
static void settle(vp_search *search, vp_status answer) {
  vp_progress *progress = &search->progress;
  const vp_astar *astar = &search->workspace->astar;
  if (!vp_search_asks_for_a_path(search)) {
    vp_search_end(search, answer == VP_PENDING ? VP_LIMIT : answer,
                  answer == VP_PENDING ? VP_LIMIT_MAX_WORK : VP_LIMIT_NONE);
  } else if ((answer == VP_OK || answer == VP_PENDING) && vp_search_try_harder(search)) {
    progress->stage = VP_STAGE_START_ATTEMPT;
  } else if (astar->limit_hit && answer != VP_UNREACHABLE && answer != VP_BAD_GOAL &&
             !(answer == VP_UNLOADED && !progress->proof_begun)) {
    progress->proven = VP_OK;
    vp_search_give_up(search, VP_LIMIT, astar->limit_hit);
  } else if (is_answer(answer)) {
    vp_search_give_up(search, answer, VP_LIMIT_NONE);
  } else {
    vp_search_give_up(search, VP_LIMIT,
                      answer == VP_OK && search->profile->rules.edits ? VP_LIMIT_OWN_EDITS : VP_LIMIT_MAX_WORK);
  }
}

static bool proof_out_of_work(const vp_search *search, const vp_proof *proof) {
  uint32_t search_tiles = vp_proof_tile_count(proof);
  uint64_t work =
      proof->sides[0].reached.count + proof->sides[1].reached.count + (uint64_t)VP_WORK_OF_SEARCH_TILE * search_tiles;
  if (limit_outranks(search)) {
    return search_tiles >= SEARCH_TILES_AFTER_LIMIT;
  }
  /* A pass that has run out has shown the start's side to be finite, and the proof may go as far. */
  if (vp_search_asks_for_a_path(search) &&
      search_tiles <= 2 * vp_search_chunks_taken(search) + VP_USUAL_SEARCH_TILES / 64) {
    return false;
  }
  return vp_search_out_of_work(search, work, search_tiles,
                               proof->sides[0].tile_set.held + proof->sides[1].tile_set.held);
}

vp_status vp_search_prove(vp_search *search, vp_run_context *run_context) {
  vp_progress *progress = &search->progress;
  if (progress->known_reachable || progress->proven != VP_OK) {
    return settle(search, progress->known_reachable ? VP_OK : progress->proven), VP_OK;
  }
  vp_proof *proof = proof_of(search);
  bool round_trip = search->query.question == VP_ASK_ROUND_TRIP;
  if (proof_out_of_work(search, proof)) {
    return settle(search, VP_PENDING), VP_OK;
  }
  vp_status status = vp_proof_step(proof, run_context, false, round_trip);
  if (status == VP_OK && round_trip) {
    progress->last_stop = vp_resolved_goal_at(progress->start);
    search->sought = (vp_goals){&progress->last_stop, 1, 0, search->goals.rules, search->goals.view};
    vp_proof_begin(&search->world->memory, &search->workspace->return_proof, proof->found, &search->sought, false);
    progress->stage = VP_STAGE_PROVE_RETURN;
    return VP_OK;
  }
  progress->known_reachable = status == VP_OK;
  if (status == VP_UNREACHABLE && progress->unknown_return) {
    status = VP_UNLOADED;
  }
  if (is_answer(status)) {
    note_answer(search, proof, status);
  }
  return status == VP_NEEDS_CHUNKS || status == VP_NO_MEMORY ? status : VP_OK;
}

/* Whether there is a way back from the goal just found. If not, the next goal is tried. */
vp_status vp_search_prove_return(vp_search *search, vp_run_context *run_context) {
  vp_progress *progress = &search->progress;
  vp_proof *proof = &search->workspace->return_proof;
  if (proof_out_of_work(search, proof)) {
    return settle(search, VP_PENDING), VP_OK;
  }
  vp_status status = vp_proof_step(proof, run_context, false, false);
  if (status != VP_OK && !is_answer(status)) {
    return status == VP_PENDING ? VP_OK : status;
  }
  if (status == VP_UNLOADED) {
    progress->unknown_return = true, vp_search_list_unloaded(search, proof);
  }
  progress->stage = VP_STAGE_PROVE;
  if (status == VP_OK || vp_goals_one_cell(&search->goals)) {
    settle(search, status);
  }
  return VP_OK;
}
