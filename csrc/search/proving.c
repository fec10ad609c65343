/* When a search runs its proof, and what it makes of the verdict. proof.c has the proof itself. */
#include "search/stages.h"

enum {
  SLOTS_AFTER_LIMIT = 64, /* for the proof that a search which met a limit had no way anyhow */
  EFFORT_OF_A_GLANCE = 256,
  BACKWARD_SHARE = 8 /* the backward side gets one part of the effort for this many of the search */
};

static vp_proof *proof_of(vp_search *search) {
  vp_proof *proof = &search->desk->proof;
  if (!search->progress.proof_begun)
    vp_proof_begin(&search->world->memory, proof, search->progress.start, &search->goals,
                   search->progress.doubtful_goals);
  search->progress.proof_begun = true;
  return proof;
}

static bool is_verdict(vp_status status) {
  return status == VP_UNREACHABLE || status == VP_UNLOADED || status == VP_BAD_GOAL;
}

static void note_verdict(vp_search *search, const vp_proof *proof, vp_status verdict) {
  search->progress.proven = verdict;
  if (verdict == VP_UNLOADED) vp_search_list_unloaded(search, proof);
}

static bool has_looked_back(vp_search *search) {
  vp_chart *chart = vp_chart_peek(search->kind, vp_chunk_of(search->goals.items[0].pos), true);
  bool cached = chart != NULL;
  vp_chart_release(&search->world->memory, chart);
  return cached;
}

/* A search that takes long may be for a sealed goal, which only the backward side can show in an endless world. */
vp_status vp_search_look_back(vp_search *search, vp_runner *runner) {
  vp_progress *progress = &search->progress;
  uint64_t work = vp_search_work_done(search);
  if (!search->desk->quest.steps || progress->known_reachable || progress->proof_idle || progress->proven != VP_OK)
    return VP_OK;
  bool is_early = work < progress->looks_back_late;
  if (is_early && (progress->proof_begun || !has_looked_back(search))) return VP_OK;
  vp_proof *proof = proof_of(search);
  vp_status status = VP_PENDING;
  while (status == VP_PENDING && vp_proof_effort(proof) <= (is_early ? EFFORT_OF_A_GLANCE : work / BACKWARD_SHARE) &&
         !vp_runner_late(runner))
    status = vp_proof_step(proof, runner, true, false);
  if (is_verdict(status)) note_verdict(search, proof, status);
  progress->known_reachable = status == VP_OK;
  progress->proof_idle = status == VP_NOT_FOUND;
  return status == VP_NEEDS_CHUNKS || status == VP_NO_MEMORY ? status : VP_OK;
}

static bool limit_outranks(const vp_search *search) {
  return vp_search_asks_for_a_path(search) && search->desk->quest.cut;
}

/* The pass has run out. `verdict` is the proof's: VP_OK if there is a way, VP_PENDING if it could not tell. */
static void settle(vp_search *search, vp_status verdict) {
  vp_progress *progress = &search->progress;
  const vp_quest *quest = &search->desk->quest;
  if (!vp_search_asks_for_a_path(search)) {
    vp_search_end(search, verdict == VP_PENDING ? VP_LIMIT : verdict,
                  verdict == VP_PENDING ? VP_LIMIT_MAX_WORK : VP_LIMIT_NONE);
  } else if ((verdict == VP_OK || verdict == VP_PENDING) && vp_search_try_harder(search)) {
    progress->stage = VP_AIMING;
  } else if (quest->cut && verdict != VP_UNREACHABLE && verdict != VP_BAD_GOAL &&
             !(verdict == VP_UNLOADED && !progress->proof_begun)) {
    progress->proven = VP_OK;
    vp_search_give_up(search, VP_LIMIT, quest->cut);
  } else if (is_verdict(verdict)) {
    vp_search_give_up(search, verdict, VP_LIMIT_NONE);
  } else {
    vp_search_give_up(search, VP_LIMIT,
                      verdict == VP_OK && search->kind->rules.edits ? VP_LIMIT_OWN_EDITS : VP_LIMIT_MAX_WORK);
  }
}

static bool proof_out_of_work(const vp_search *search, const vp_proof *proof) {
  uint32_t slots = vp_proof_slots(proof);
  uint64_t work = proof->sides[0].reached.count + proof->sides[1].reached.count + (uint64_t)VP_WORK_OF_SLOT * slots;
  if (limit_outranks(search)) return slots >= SLOTS_AFTER_LIMIT;
  /* A pass that has run out has shown the start's side to be finite, and the proof may go as far. */
  if (vp_search_asks_for_a_path(search) && slots <= 2 * vp_search_chunks_taken(search) + VP_USUAL_SLOTS / 64)
    return false;
  return vp_search_out_of_work(search, work, slots, proof->sides[0].shelf.held + proof->sides[1].shelf.held);
}

vp_status vp_search_prove(vp_search *search, vp_runner *runner) {
  vp_progress *progress = &search->progress;
  if (progress->known_reachable || progress->proven != VP_OK)
    return settle(search, progress->known_reachable ? VP_OK : progress->proven), VP_OK;
  vp_proof *proof = proof_of(search);
  bool round_trip = search->query.question == VP_ASK_ROUND_TRIP;
  if (proof_out_of_work(search, proof)) return settle(search, VP_PENDING), VP_OK;
  vp_status status = vp_proof_step(proof, runner, false, round_trip);
  if (status == VP_OK && round_trip) {
    progress->last_stop = vp_aim_at(progress->start);
    search->sought = (vp_goals){&progress->last_stop, 1, 0, search->goals.rules, search->goals.view};
    vp_proof_begin(&search->world->memory, &search->desk->way_back, proof->found, &search->sought, false);
    progress->stage = VP_RETURNING;
    return VP_OK;
  }
  progress->known_reachable = status == VP_OK;
  if (status == VP_UNREACHABLE && progress->doubtful_return) status = VP_UNLOADED;
  if (is_verdict(status)) note_verdict(search, proof, status);
  return status == VP_NEEDS_CHUNKS || status == VP_NO_MEMORY ? status : VP_OK;
}

/* Whether there is a way back from the goal just found. If not, the next goal is tried. */
vp_status vp_search_prove_return(vp_search *search, vp_runner *runner) {
  vp_progress *progress = &search->progress;
  vp_proof *proof = &search->desk->way_back;
  if (proof_out_of_work(search, proof)) return settle(search, VP_PENDING), VP_OK;
  vp_status status = vp_proof_step(proof, runner, false, false);
  if (status != VP_OK && !is_verdict(status)) return status == VP_PENDING ? VP_OK : status;
  if (status == VP_UNLOADED) progress->doubtful_return = true, vp_search_list_unloaded(search, proof);
  progress->stage = VP_PROVING;
  if (status == VP_OK || vp_goals_one_cell(&search->goals)) settle(search, status);
  return VP_OK;
}
