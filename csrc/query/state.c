#include "query/state.h"

#include "query/engine.h"
#include "search/astar.h"

/* With the lock held. */
static void note_state_of_world(vp_search *search) {
  search->edits_at_start = search->world->edits;
  search->changes_at_start = search->world->changes;
  search->invalidations_at_start = search->profile->invalidations;
}

bool vp_search_take_workspace(vp_search *search) {
  vp_world *world = search->world;
  VP_ASSERT(!search->workspace && !search->traits);

  vp_lock(world);
  vp_workspace *workspace = vp_workspace_take_spare(&vp_engine_of(world)->workspaces);
  search->traits = search->profile->traits;
  vp_retain(&search->traits->refs);
  note_state_of_world(search);
  vp_unlock(world);

  if (!workspace) {
    workspace = vp_alloc_zero(&world->memory, sizeof *workspace);
  }
  if (!workspace) {
    return false;
  }

  vp_view_open(&workspace->view, world, search->round, false);
  workspace->astar.tile_set.backward = search->for_field;
  vp_view_set_reader(&workspace->view, search->profile->rules.can, search->assumption);
  search->goals.view = &workspace->view;
  search->workspace = workspace;
  return true;
}

void vp_search_catch_up(vp_search *search) {
  vp_world *world = search->world;
  vp_view *view = &search->workspace->view;
  vp_view_close(view);
  vp_lock(world);
  note_state_of_world(search);
  vp_unlock(world);
  vp_view_open(view, world, search->round, false);
  vp_view_set_reader(view, search->profile->rules.can, search->assumption);
}

void vp_search_return_workspace(vp_search *search) {
  vp_world *world = search->world;
  vp_workspace *workspace = search->workspace;
  vp_traits_release(&world->memory, search->traits);
  search->traits = NULL;
  search->workspace = NULL;
  if (workspace) {
    vp_workspace_give_back(world, &vp_engine_of(world)->workspaces, workspace);
  }
}

void vp_search_drop_paths(vp_search *search) {
  vp_path_free(&search->world->memory, search->path);
  vp_path_free(&search->world->memory, search->fallback_path);
  vp_path_free(&search->world->memory, search->unchecked_path);
  search->path = NULL;
  search->fallback_path = NULL;
  search->unchecked_path = NULL;
}

void vp_search_start_over(vp_search *search) {
  vp_memory *memory = &search->world->memory;
  vp_workspace_drop_attempts(memory, search->workspace);
  vp_proof_end(memory, &search->workspace->proof);
  vp_search_drop_paths(search);
  vp_search_catch_up(search);
  search->progress = vp_progress_at_start();
  search->unloaded.count = 0;
}

void vp_search_forget_progress(vp_search *search) {
  vp_search_return_workspace(search);
  vp_search_drop_paths(search);
  search->progress = vp_progress_at_start();
  search->unloaded.count = 0;
}

void vp_search_mend(vp_search *search, vp_path *path, uint32_t broken, uint64_t valid_at) {
  VP_ASSERT(!search->path && !search->fallback_path && broken < path->steps.count);
  path->valid_at = valid_at;
  path->checked_for = 0;
  search->fallback_path = path;
  search->progress = vp_progress_at_start();
  search->progress.origin = VP_FROM_BROKEN_PATH;
  search->progress.replayed = broken;
}

static bool exceeds_memory(const vp_search *search, size_t bytes) {
  size_t budget = search->world->budget;
  if (budget && bytes > budget && bytes > VP_LEAST_SEARCH_BYTES) {
    return true;
  }
  return !search->query.max_work && !search->query.exact && bytes > VP_DEFAULT_SEARCH_BYTES;
}

bool vp_search_exceeds_limits(const vp_search *search, uint64_t work, uint32_t chunks, size_t bytes) {
  const vp_query *query = &search->query;
  /* A partial path's end has been reached once, with all that is held, so the path to it gets work of its own. */
  bool for_partial_path = search->progress.purpose == VP_FOR_PARTIAL_PATH;
  if (!for_partial_path && exceeds_memory(search, bytes)) {
    return true;
  }

  if (query->max_work) {
    uint64_t extra = for_partial_path ? VP_DEFAULT_WORK : 0;
    return work >= query->max_work && work - query->max_work >= extra;
  }
  if (query->partial && !for_partial_path) {
    return work >= VP_DEFAULT_PARTIAL_WORK || chunks >= VP_DEFAULT_PARTIAL_CHUNKS;
  }
  return work >= (query->exact ? VP_DEFAULT_EXACT_WORK : VP_DEFAULT_WORK) || chunks >= VP_DEFAULT_CHUNKS;
}

bool vp_search_out_of_work(const vp_search *search) {
  const vp_astar *astar = &search->workspace->astar;
  size_t bytes = vp_astar_size(astar) + astar->tile_set.held_bytes;
  return vp_search_exceeds_limits(search, vp_search_work_done(search), vp_search_chunks_touched(search), bytes);
}

bool vp_proof_exceeds_limits(const vp_search *search, const vp_proof *proof) {
  const vp_reach_set *forward = &proof->sides[VP_PROOF_FORWARD];
  const vp_reach_set *backward = &proof->sides[VP_PROOF_BACKWARD];
  uint32_t chunks = vp_proof_tile_count(proof);
  uint64_t work = forward->reached.count + backward->reached.count + (uint64_t)VP_WORK_OF_A_CHUNK * chunks;
  return vp_search_exceeds_limits(search, work, chunks, forward->tile_set.held_bytes + backward->tile_set.held_bytes);
}

void vp_search_try_again(vp_search *search) {
  search->progress.stage = VP_STAGE_START_ATTEMPT;
  search->progress.attempt_state = VP_ATTEMPT_NOT_STARTED;
}

void vp_search_rule_out(vp_search *search, vp_status reason) {
  VP_ASSERT(reason == VP_UNREACHABLE || reason == VP_UNLOADED || reason == VP_BAD_GOAL);
  search->progress.reachability = VP_WAY_RULED_OUT;
  search->progress.no_way_reason = reason;
}

void vp_search_end(vp_search *search, vp_status status, vp_limit limit) {
  VP_ASSERT(status != VP_PENDING && status != VP_NEEDS_CHUNKS);
  VP_ASSERT(status != VP_LIMIT || limit != VP_LIMIT_NONE);
  uint32_t unloaded_count = status == VP_UNLOADED ? search->unloaded.count : 0;
  uint64_t work = search->workspace ? vp_search_work_done(search) : 0;
  search->outcome = (vp_outcome){.status = status,
                                 .limit = limit,
                                 .unloaded = search->unloaded.items,
                                 .unloaded_count = unloaded_count,
                                 .work = work};
  search->progress.stage = VP_STAGE_ENDED;
}

bool vp_search_may_miss_closest_cell(const vp_search *search) {
  const vp_progress *progress = &search->progress;
  if (!search->query.partial || progress->purpose != VP_FOR_GOALS) {
    return false;
  }
  /* How soon a way is ruled out depends on what was cached, and the choice of the end must not. */
  if (progress->reachability == VP_WAY_RULED_OUT && progress->no_way_reason != VP_UNLOADED) {
    return true;
  }
  return !search->workspace->astar.options.dead_ends || progress->top_level == VP_LEVEL_SUPERCLUSTERS ||
         search->query.has_max_cost || search->goals.count > 1 || progress->discounts == VP_DISCOUNTS_IGNORED;
}

/* How soon the first attempts were given up depends on what was cached, so nothing of them may carry over. */
void vp_search_seek_closest_cell(vp_search *search) {
  vp_progress *progress = &search->progress;
  vp_workspace_drop_attempts(&search->world->memory, search->workspace);

  progress->purpose = VP_FOR_CLOSEST_CELL;
  progress->precision = VP_USE_HIERARCHY;
  progress->top_level = VP_LEVEL_CLUSTERS;
  progress->attempts = 0;
  progress->failed_replays = 0;
  progress->block_penalty_level = VP_PENALTY_NONE;
  progress->second_proof_state = VP_ATTEMPT_PROOF_NOT_STARTED;
  progress->is_work_spent = false;
  vp_search_try_again(search);
}

/* The path's own edits keep it from the end that was chosen, so the partial path is to stay at the start. */
static void give_up_partial_path(vp_search *search) {
  vp_progress *progress = &search->progress;
  if (vp_same(progress->substitute_goal.pos, progress->start)) {
    progress->stage = VP_STAGE_ENDED;
    return;
  }
  progress->substitute_goal = vp_resolved_goal_at(progress->start);
  vp_search_try_again(search);
}

static void start_partial_path(vp_search *search) {
  vp_progress *progress = &search->progress;
  vp_journey *journey = search->outcome.status == VP_UNLOADED ? search->query.journey : NULL;
  vp_end_scan_begin(&progress->end_scan, &search->workspace->astar, journey);
  progress->purpose = VP_FOR_PARTIAL_PATH;
  progress->stage = VP_STAGE_CHOOSE_END;
}

void vp_search_give_up(vp_search *search, vp_status status, vp_limit limit) {
  const vp_progress *progress = &search->progress;
  VP_ASSERT(!search->fallback_path);
  if (progress->purpose == VP_FOR_PARTIAL_PATH) {
    give_up_partial_path(search);
    return;
  }
  if (vp_search_may_miss_closest_cell(search)) {
    vp_search_seek_closest_cell(search);
    return;
  }

  if (progress->reachability == VP_WAY_RULED_OUT) {
    vp_search_end(search, progress->no_way_reason, VP_LIMIT_NONE);
  } else {
    vp_search_end(search, status, limit);
  }
  if (search->query.partial && search->workspace->astar.labels.count > 0) {
    start_partial_path(search);
  }
}
