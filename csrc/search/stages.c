/* The stages of a search: placing its ends, seeking a path, and proving why there is none. */
#include <stdlib.h>

#include "graph/atlas.h"
#include "search/search.h"

enum {
  WORK_OF_SLOT = 16,
  /* Without a max_work, these keep a query in an endless world from hanging. */
  USUAL_STEPS = 4000000,
  EXACT_STEPS = 16000000,
  PARTIAL_STEPS = 250000,
  USUAL_SLOTS = 16384,
  PARTIAL_SLOTS = 2048,
  SNAPPING_CHUNKS = 1 << 19,
  SLOTS_AFTER_LIMIT = 64, /* for the proof that a search which met a limit had no way anyhow */
  STEPS_AT_A_TIME = 256,
  EFFORT_OF_A_GLANCE = 256,
  BACKWARD_SHARE = 8, /* the backward side gets one part of the effort for this many of the search */
  MOST_UNLOADED_LISTED = 64
};

static bool asks_for_a_path(const vp_search *search) { return search->query.question <= VP_ASK_ROUTE; }

static uint64_t work_done(const vp_search *search) {
  return search->desk->quest.steps + (uint64_t)WORK_OF_SLOT * search->desk->quest.shelf.list.count;
}

/* Under a budget, a search's own state and the charts that it holds must fit too. */
static bool out_of_work(const vp_search *search, uint64_t work, uint32_t slots, size_t held) {
  bool partial = search->query.partial && !search->progress.closing_in;
  if (search->world->budget && held > search->world->budget && held > (1 << 22)) return true;
  if (search->query.max_work) return work >= search->query.max_work && !search->progress.closing_in;
  return work >= (partial               ? PARTIAL_STEPS
                  : search->query.exact ? EXACT_STEPS
                                        : USUAL_STEPS) ||
         slots >= (partial ? PARTIAL_SLOTS : USUAL_SLOTS);
}

void vp_search_end(vp_search *search, vp_status status, vp_limit limit) {
  search->outcome =
      (vp_outcome){status, limit, search->unloaded.items, status == VP_UNLOADED ? search->unloaded.count : 0,
                   search->desk ? work_done(search) : 0};
  search->progress.stage = VP_ENDED;
}

/* Keeps the list sorted by how far out of the way each chunk is. */
static void note_unloaded(vp_search *search, vp_pos corner) {
  vp_pos *list = search->unloaded.items;
  double detour[2];
  uint32_t at = search->unloaded.count;
  for (uint32_t i = 0; i < search->unloaded.count; i++)
    if (vp_same(list[i], corner)) return;
  if (!VP_RESERVE(&search->world->memory, search->unloaded, MOST_UNLOADED_LISTED + 1)) return;
  for (list = search->unloaded.items; at; list[at] = list[at - 1], at--) {
    for (int k = 0; k < 2; k++) {
      vp_box chunk = vp_chunk_box(vp_chunk_of(k ? corner : list[at - 1]));
      detour[k] = vp_goals_distance(&search->goals, chunk) +
                  sqrt((double)vp_distance2(vp_box_nearest(chunk, search->query.from), search->query.from));
    }
    if (detour[0] < detour[1] || (detour[0] == detour[1] && vp_before(list[at - 1], corner))) break;
  }
  list[at] = corner;
  search->unloaded.count += search->unloaded.count < MOST_UNLOADED_LISTED;
}

static void list_unloaded(vp_search *search, const vp_proof *proof) {
  for (int side = 0; side < 2; side++)
    for (uint32_t i = 0; i < proof->sides[side].shelf.list.count; i++) {
      const vp_slot *slot = proof->sides[side].shelf.list.items[i];
      bool matters = slot->chart->doubts && !slot->marks;
      for (uint32_t region = 0; slot->marks && region < slot->regions->count; region++)
        matters |= slot->marks[region] && slot->regions->list[region].in_doubt;
      for (uint32_t k = 0; matters && k < slot->chart->doubted_count; k++)
        note_unloaded(search, vp_corner_of(slot->chart->doubted[k]));
    }
}

void vp_search_give_up(vp_search *search, vp_status status, vp_limit limit) {
  vp_progress *progress = &search->progress;
  if (progress->closing_in) {
    /* The end that was chosen cannot be reached after all, for the path's own edits: stay at the start. */
    progress->stage = vp_same(progress->last_stop.pos, progress->start) ? VP_ENDED : VP_AIMING;
    progress->last_stop = vp_aim_at(progress->start);
    return;
  }
  if (progress->proven != VP_OK) status = progress->proven, limit = VP_LIMIT_NONE;
  vp_search_end(search, status, limit);
  if (!search->query.partial || !search->desk->quest.labels.count) return;
  vp_quest *quest = &search->desk->quest;
  progress->last_stop = vp_aim_at(vp_quest_closest(quest, status == VP_UNLOADED ? search->query.journey : NULL));
  progress->closing_in = progress->known_reachable = true;
  progress->stage = VP_AIMING;
  progress->tries = progress->replays_failed = 0;
  quest->steps = 0;
}

/* ---- Placing the ends ---- */

/* The usual end is a place as it is given, which its chart tells at once if that is there. */
static bool stays_as_given(vp_search *search, vp_pos pos) {
  vp_chart *chart = vp_chart_peek(search->kind, vp_chunk_of(pos), false);
  uint32_t node = chart ? vp_node_at(chart, vp_index_of(pos)) : VP_NO_NODE;
  bool stays = node != VP_NO_NODE && vp_node_stays(&search->kind->rules, chart, node);
  vp_chart_release(&search->world->memory, chart);
  return stays;
}

static vp_status place_end(vp_search *search, vp_runner *runner, bool is_goal, vp_pos *pos) {
  if (!search->progress.hunt.begun && stays_as_given(search, *pos)) return VP_OK;
  vp_judge judge = vp_search_judge(search);
  vp_pos moved = *pos;
  vp_view_set_asking(judge.view, true);
  vp_snapping how = {search->query.snap, search->query.snap_radius, is_goal, &search->progress.hunt};
  vp_status status = vp_snap_end(&judge, runner, how, &moved);
  vp_view_set_asking(judge.view, false);
  if (status == VP_OK) *pos = moved;
  if (status == VP_UNLOADED) note_unloaded(search, moved);
  return status;
}

static vp_status place_goal(vp_search *search, vp_runner *runner, uint32_t index) {
  vp_aim *aim = &search->goals.items[index];
  vp_status status = aim->kind == VP_GOAL_CELL ? place_end(search, runner, true, &aim->pos) : VP_OK;
  aim->impossible = status == VP_NOT_FOUND || status == VP_UNLOADED;
  search->progress.doubtful_goals |= status == VP_UNLOADED;
  return aim->impossible ? VP_OK : status;
}

static void consult_atlas(vp_search *search) {
  vp_progress *progress = &search->progress;
  vp_pos goal = search->goals.items[0].pos;
  vp_verdict verdict = vp_atlas_ask(search->kind, progress->start, goal);
  if (verdict && search->query.question == VP_ASK_ROUND_TRIP)
    verdict = vp_both(verdict, vp_atlas_ask(search->kind, goal, progress->start));
  progress->known_reachable = verdict == VP_YES;
  if (verdict == VP_NO) progress->proven = VP_UNREACHABLE;
}

static vp_status place(vp_search *search, vp_runner *runner, bool on_host) {
  vp_progress *progress = &search->progress;
  if (!progress->placed) {
    for (uint32_t i = 0; i < search->goals.count; i++) search->goals.items[i].pos = search->given[i];
    progress->start = search->query.from;
    vp_status status = search->floods ? VP_OK : place_end(search, runner, false, &progress->start);
    if (status == VP_NOT_FOUND || status == VP_UNLOADED)
      return vp_search_end(search, status == VP_UNLOADED ? status : VP_BAD_START, VP_LIMIT_NONE), VP_OK;
    VP_TRY(status);
    progress->placed++;
  }
  for (; progress->placed <= search->goals.count; progress->placed++) {
    if (progress->hunt.scanned > SNAPPING_CHUNKS) return vp_search_end(search, VP_LIMIT, VP_LIMIT_MAX_WORK), VP_OK;
    VP_TRY(place_goal(search, runner, progress->placed - 1));
  }
  vp_goals_settle(&search->goals, progress->start);
  uint32_t possible = 0;
  for (uint32_t i = 0; i < search->goals.count; i++) possible += !search->goals.items[i].impossible;
  if (!possible) progress->proven = progress->doubtful_goals ? VP_UNLOADED : VP_BAD_GOAL;
  /* A job's answer is confirmed against the charts that it holds, and the atlas would leave it with none. */
  if (possible && on_host && !search->floods && vp_goals_one_cell(&search->goals)) consult_atlas(search);
  progress->stage = asks_for_a_path(search) ? VP_AIMING : VP_PROVING;
  if (progress->proven != VP_OK && !search->query.partial) vp_search_end(search, progress->proven, VP_LIMIT_NONE);
  if (progress->known_reachable && !asks_for_a_path(search)) vp_search_end(search, VP_OK, VP_LIMIT_NONE);
  return VP_OK;
}

/* ---- Seeking and proving ---- */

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
  if (verdict == VP_UNLOADED) list_unloaded(search, proof);
}

static bool has_looked_back(vp_search *search) {
  vp_chart *chart = vp_chart_peek(search->kind, vp_chunk_of(search->goals.items[0].pos), true);
  bool cached = chart != NULL;
  vp_chart_release(&search->world->memory, chart);
  return cached;
}

/* A search that takes long may be for a sealed goal, which only the backward side can show in an endless world. */
static vp_status look_back(vp_search *search, vp_runner *runner) {
  vp_progress *progress = &search->progress;
  uint64_t work = work_done(search);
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

static bool limit_outranks(const vp_search *search) { return asks_for_a_path(search) && search->desk->quest.cut; }

static vp_status seek(vp_search *search, vp_runner *runner) {
  vp_progress *progress = &search->progress;
  vp_quest *quest = &search->desk->quest;
  uint64_t work = work_done(search),
           batch = search->query.max_work > work && search->query.max_work - work < STEPS_AT_A_TIME
                       ? search->query.max_work - work
                       : STEPS_AT_A_TIME;
  /* The batch is fixed when it starts, so that a pause cannot move the point where the work runs out. */
  if (!quest->current && quest->steps >= progress->batch_end) {
    if (!vp_queue_empty(&quest->queue) &&
        out_of_work(search, work, quest->shelf.list.count, vp_quest_size(quest) + quest->shelf.held)) {
      if (search->floods) return vp_search_end(search, VP_OK, VP_LIMIT_MAX_WORK), VP_OK;
      return vp_search_give_up(search, VP_LIMIT, VP_LIMIT_MAX_WORK), VP_OK;
    }
    if (!search->floods) VP_TRY(look_back(search, runner));
    bool limited = search->query.has_max_cost || search->query.has_within || search->query.has_blocks;
    if (progress->proven != VP_OK && !search->query.partial && !(progress->proven == VP_UNLOADED && limited))
      return vp_search_end(search, progress->proven, VP_LIMIT_NONE), VP_OK;
    progress->batch_end = quest->steps + batch;
  }
  vp_status status = vp_quest_run(quest, progress->batch_end);
  if (status == VP_OK) progress->stage = VP_TRACING;
  if (status != VP_NOT_FOUND) return status == VP_PENDING ? VP_OK : status;
  if (search->floods) return vp_search_end(search, VP_OK, quest->cut), VP_OK;
  progress->stage = VP_PROVING;
  return VP_OK;
}

/* The pass has run out. `verdict` is the proof's: VP_OK if there is a way, VP_PENDING if it could not tell. */
static void settle(vp_search *search, vp_status verdict) {
  vp_progress *progress = &search->progress;
  const vp_quest *quest = &search->desk->quest;
  if (!asks_for_a_path(search)) {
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
  uint64_t work = proof->sides[0].reached.count + proof->sides[1].reached.count + (uint64_t)WORK_OF_SLOT * slots;
  if (limit_outranks(search)) return slots >= SLOTS_AFTER_LIMIT;
  /* A pass that has run out has shown the start's side to be finite, and the proof may go as far. */
  if (asks_for_a_path(search) && slots <= 2 * search->desk->quest.shelf.list.count + USUAL_SLOTS / 64) return false;
  return out_of_work(search, work, slots, proof->sides[0].shelf.held + proof->sides[1].shelf.held);
}

static vp_status prove(vp_search *search, vp_runner *runner) {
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
static vp_status prove_return(vp_search *search, vp_runner *runner) {
  vp_progress *progress = &search->progress;
  vp_proof *proof = &search->desk->way_back;
  if (proof_out_of_work(search, proof)) return settle(search, VP_PENDING), VP_OK;
  vp_status status = vp_proof_step(proof, runner, false, false);
  if (status != VP_OK && !is_verdict(status)) return status == VP_PENDING ? VP_OK : status;
  if (status == VP_UNLOADED) progress->doubtful_return = true, list_unloaded(search, proof);
  progress->stage = VP_PROVING;
  if (status == VP_OK || vp_goals_one_cell(&search->goals)) settle(search, status);
  return VP_OK;
}

static vp_status advance(vp_search *search, vp_runner *runner, bool on_host) {
  switch (search->progress.stage) {
  case VP_PLACING: return place(search, runner, on_host);
  case VP_AIMING: return vp_search_aim(search, runner);
  case VP_SEEKING: return seek(search, runner);
  case VP_TRACING: return vp_search_trace(search, runner);
  case VP_PROVING: return prove(search, runner);
  default: return prove_return(search, runner);
  }
}

vp_status vp_search_work(vp_search *search, vp_runner *runner, bool on_host) {
  if (search->progress.stage == VP_ENDED) return VP_OK;
  bool resumed = search->desk;
  vp_status status = search->desk || vp_search_take_desk(search) ? VP_OK : VP_NO_MEMORY;
  if (status == VP_OK) {
    search->desk->quest.runner = runner;
    vp_view_retry(&search->desk->view);
    if (resumed) { /* a loader may have defined materials meanwhile */
      vp_traits_release(&search->world->memory, search->traits);
      search->traits = vp_kind_traits(search->kind);
    }
  }
  while (status == VP_OK && search->progress.stage != VP_ENDED) {
    status = advance(search, runner, on_host);
    if (status == VP_OK && search->progress.stage != VP_ENDED && vp_runner_late(runner)) status = VP_PENDING;
  }
  if (status == VP_PENDING || status == VP_NEEDS_CHUNKS) return status;
  if (status != VP_OK) {
    vp_path_free(&search->world->memory, search->path);
    search->path = NULL;
    vp_search_end(search, VP_NO_MEMORY, VP_LIMIT_NONE);
  }
  const vp_proof *proof = status == VP_OK && search->progress.proof_begun ? &search->desk->proof : NULL;
  if (proof && on_host) vp_atlas_charge(search->kind, proof->sides[0].reached.count + proof->sides[1].reached.count);
  bool whole_path = search->outcome.status == VP_OK && search->query.question == VP_ASK_PATH && !search->floods;
  if (whole_path || status != VP_OK) vp_search_return_desk(search);
  return VP_OK;
}
