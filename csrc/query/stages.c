/* Takes a search from stage to stage, and ends it when it has an answer or its work runs out. */
#include "query/stages.h"

#include "base/status.h"
#include "hierarchy/reach_index.h"
#include "search/astar.h"
#include "search/closest.h"
#include "tile/cache.h"

enum {
  /* Without a max_work, these and VP_USUAL_SEARCH_TILES keep a query in an endless world from hanging. */
  USUAL_STEPS = 4000000,
  EXACT_STEPS = 16000000,
  PARTIAL_STEPS = 250000,
  PARTIAL_SEARCH_TILES = 2048,
  USUAL_BYTES = 1 << 28, /* a digger in endless rock would take a gigabyte before either of those */
  STEPS_AT_A_TIME = 256,
  FIRST_STEPS_AT_A_TIME = 64 /* so that a flood of clusters is noticed early */
};

bool vp_search_out_of_work(const vp_search *search, uint64_t work, uint32_t search_tiles, size_t held) {
  bool partial = search->query.partial && !search->progress.closing_in;
  /* A partial path's end has been reached once, with all that is held, so the way to it gets work of its own. */
  bool closing_in = search->progress.closing_in;
  if (search->world->budget && held > search->world->budget && held > (1 << 22) && !closing_in) {
    return true;
  }
  if (search->query.max_work) {
    return work >= search->query.max_work && (!closing_in || work - search->query.max_work >= USUAL_STEPS);
  }
  if (held > USUAL_BYTES && !search->query.exact && !closing_in) {
    return true;
  }
  return work >= (partial               ? PARTIAL_STEPS
                  : search->query.exact ? EXACT_STEPS
                                        : USUAL_STEPS) ||
         search_tiles >= (partial ? PARTIAL_SEARCH_TILES : VP_USUAL_SEARCH_TILES);
}

void vp_search_end(vp_search *search, vp_status status, vp_limit limit) {
  search->outcome =
      (vp_outcome){status, limit, search->unloaded.items, status == VP_UNLOADED ? search->unloaded.count : 0,
                   search->workspace ? vp_search_work_done(search) : 0};
  search->progress.stage = VP_STAGE_ENDED;
}

void vp_search_give_up(vp_search *search, vp_status status, vp_limit limit) {
  vp_progress *progress = &search->progress;
  if (progress->closing_in) {
    /* The end that was chosen cannot be reached after all, for the path's own edits: stay at the start. */
    progress->stage = vp_same(progress->last_stop.pos, progress->start) ? VP_STAGE_ENDED : VP_STAGE_START_ATTEMPT;
    progress->last_stop = vp_resolved_goal_at(progress->start);
    return;
  }
  if (progress->proven != VP_OK) {
    status = progress->proven, limit = VP_LIMIT_NONE;
  }
  vp_search_end(search, status, limit);
  if (!search->query.partial || !search->workspace->astar.labels.count) {
    return;
  }
  vp_astar *astar = &search->workspace->astar;
  progress->last_stop =
      vp_resolved_goal_at(vp_closest_reached(astar, status == VP_UNLOADED ? search->query.journey : NULL));
  progress->closing_in = progress->known_reachable = true;
  progress->stage = VP_STAGE_START_ATTEMPT;
  progress->tries = progress->replays_failed = 0;
  astar->expansions = 0;
}

static vp_status seek(vp_search *search, vp_run_context *run_context) {
  vp_progress *progress = &search->progress;
  vp_astar *astar = &search->workspace->astar;
  uint64_t work = vp_search_work_done(search);
  uint64_t usual =
      astar->expansions < STEPS_AT_A_TIME && astar->options.clusters ? FIRST_STEPS_AT_A_TIME : STEPS_AT_A_TIME;
  uint64_t batch =
      search->query.max_work > work && search->query.max_work - work < usual ? search->query.max_work - work : usual;
  /* The batch is fixed when it starts, so that a pause cannot move the point where the work runs out. */
  if (!astar->current && astar->expansions >= progress->batch_end) {
    if (!vp_queue_empty(&astar->queue) && vp_search_out_of_work(search, work, vp_search_chunks_taken(search),
                                                                vp_astar_size(astar) + astar->tile_set.held)) {
      return vp_search_give_up(search, VP_LIMIT, VP_LIMIT_MAX_WORK), VP_OK;
    }
    VP_TRY(vp_search_look_back(search, run_context));
    bool limited = search->query.has_max_cost || search->query.has_within || search->query.has_blocks;
    if (progress->proven != VP_OK && !search->query.partial && !(progress->proven == VP_UNLOADED && limited)) {
      return vp_search_end(search, progress->proven, VP_LIMIT_NONE), VP_OK;
    }
    if (vp_search_try_superclusters(search)) {
      return progress->stage = VP_STAGE_START_ATTEMPT, VP_OK;
    }
    progress->batch_end = astar->expansions + batch;
  }
  vp_status status = vp_astar_run(astar, progress->batch_end);
  if (status == VP_OK) {
    progress->stage = VP_STAGE_BUILD_PATH;
  }
  if (status != VP_NOT_FOUND) {
    return status == VP_PENDING ? VP_OK : status;
  }
  progress->stage = VP_STAGE_PROVE;
  return VP_OK;
}

static vp_status advance(vp_search *search, vp_run_context *run_context, bool on_host) {
  switch (search->progress.stage) {
  case VP_STAGE_SNAP_ENDS:
    return vp_search_place(search, run_context, on_host);
  case VP_STAGE_WALK_ONLY:
    return vp_search_scout(search, run_context);
  case VP_STAGE_WITH_EDITS:
    return vp_search_cut(search, run_context);
  case VP_STAGE_START_ATTEMPT:
    return vp_search_aim(search, run_context);
  case VP_STAGE_EXPAND:
    return seek(search, run_context);
  case VP_STAGE_BUILD_PATH:
    return vp_search_trace(search, run_context);
  case VP_STAGE_PROVE:
    return vp_search_prove(search, run_context);
  case VP_STAGE_FLOOD:
    return vp_search_flood(search, run_context);
  default:
    return vp_search_prove_return(search, run_context);
  }
}

vp_status vp_search_work(vp_search *search, vp_run_context *run_context, bool on_host) {
  if (search->progress.stage == VP_STAGE_ENDED) {
    return VP_OK;
  }
  bool resumed = search->workspace;
  vp_status status = search->workspace || vp_search_take_workspace(search) ? VP_OK : VP_NO_MEMORY;
  if (status == VP_OK) {
    search->workspace->astar.run_context = run_context;
    vp_view_retry(&search->workspace->view);
    if (resumed) { /* a loader may have defined materials meanwhile */
      vp_traits_release(&search->world->memory, search->traits);
      search->traits = vp_profile_traits(search->profile);
    }
  }
  while (status == VP_OK && search->progress.stage != VP_STAGE_ENDED) {
    status = advance(search, run_context, on_host);
    if (status == VP_OK && search->progress.stage != VP_STAGE_ENDED && vp_out_of_time(run_context)) {
      status = VP_PENDING;
    }
  }
  if (status == VP_PENDING || status == VP_NEEDS_CHUNKS) {
    return status;
  }
  if (status != VP_OK) {
    vp_path_free(&search->world->memory, search->path);
    search->path = NULL;
    vp_search_end(search, VP_NO_MEMORY, VP_LIMIT_NONE);
  }
  const vp_proof *proof = status == VP_OK && search->progress.proof_begun ? &search->workspace->proof : NULL;
  if (proof && on_host) {
    vp_reach_index_add_credit(search->profile, proof->sides[0].reached.count + proof->sides[1].reached.count);
  }
  bool whole_path = search->outcome.status == VP_OK && search->query.question == VP_ASK_PATH && !search->floods;
  if (whole_path || status != VP_OK) {
    vp_search_return_workspace(search);
  }
  return VP_OK;
}
