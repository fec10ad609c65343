#include "query/partial.h"

#include "query/proof_share.h"

/* Distances to the goal count from so far outside its position. */
static double radius_of(const vp_resolved_goal *goal) {
  return goal->kind == VP_GOAL_NEAR ? goal->radius : 0;
}

static bool has_few_places_nearer(const vp_search *search) {
  const vp_goals *goals = &search->goals;
  if (goals->count > VP_MOST_GOALS_FOR_NEARER_PROOF) {
    return false;
  }
  for (uint32_t i = 0; i < goals->count; i++) {
    const vp_resolved_goal *goal = &goals->items[i];
    bool is_wide = search->progress.end_scan.best.distance + radius_of(goal) > VP_WIDEST_NEARER_PROOF;
    if (!vp_resolved_goal_bounded(goal) || is_wide) {
      return false;
    }
  }
  return true;
}

/* The cells that are nearer to the goal than `distance`. The squares of their distances are whole numbers. A material
 * has no position, so nothing is nearer to it than the start. */
static vp_resolved_goal cells_nearer(const vp_resolved_goal *goal, double distance) {
  double radius = goal->kind == VP_GOAL_MATERIAL ? 0 : fmax(0, distance + radius_of(goal));
  double square = ceil(radius * radius - 1e-6) - 0.5;
  return (vp_resolved_goal){
      .kind = VP_GOAL_NEAR, .pos = goal->pos, .radius = sqrt(fmax(square, 0)), .impossible = square < 0};
}

static void start_nearer_proof(vp_search *search) {
  vp_progress *progress = &search->progress;
  vp_workspace *workspace = search->workspace;
  workspace->nearer_goals = search->goals;
  workspace->nearer_goals.items = workspace->nearer_items;
  for (uint32_t i = 0; i < search->goals.count; i++) {
    workspace->nearer_items[i] = cells_nearer(&search->goals.items[i], progress->end_scan.best.distance);
  }
  vp_goals_set_boxes(&workspace->nearer_goals, progress->start);
  vp_proof_begin(&search->world->memory, &workspace->second_proof, progress->start, &workspace->nearer_goals, false);
  progress->second_proof_state = VP_ATTEMPT_PROOF_RUNNING;
}

/* It gets as much effort as the search, which has nothing else left to find. */
static vp_status prove_nothing_nearer(vp_search *search, vp_run_context *context) {
  vp_progress *progress = &search->progress;
  if (progress->reachability != VP_WAY_RULED_OUT || progress->no_way_reason == VP_UNLOADED) {
    return VP_OK;
  }
  if (progress->second_proof_state == VP_ATTEMPT_PROOF_NOT_STARTED && progress->end_scan.found &&
      has_few_places_nearer(search)) {
    start_nearer_proof(search);
  }
  if (progress->second_proof_state != VP_ATTEMPT_PROOF_RUNNING) {
    return VP_OK;
  }

  uint64_t effort = vp_search_work_done(search) + VP_REACH_EFFORT_OF_BUILD * vp_builds_so_far(search, context) / 2;
  return vp_run_second_proof(search, context, effort);
}

vp_status vp_settle_partial_end(vp_search *search, vp_run_context *context) {
  vp_progress *progress = &search->progress;
  VP_ASSERT(progress->purpose == VP_FOR_CLOSEST_CELL);
  if (search->query.journey) {
    return VP_OK;
  }
  VP_TRY(prove_nothing_nearer(search, context));
  if (progress->second_proof_state == VP_ATTEMPT_PROOF_PROVED) {
    vp_search_give_up(search, progress->no_way_reason, VP_LIMIT_NONE);
    return VP_OK;
  }

  uint64_t work = vp_search_work_done(search);
  if (work >= VP_WORK_BEFORE_CHOOSING_END && work >= 2 * progress->work_when_end_chosen) {
    progress->work_when_end_chosen = work;
    progress->end_before_scan = progress->end_scan.best.pos;
    vp_end_scan_begin(&progress->end_scan, &search->workspace->astar, NULL);
    progress->stage = VP_STAGE_CHOOSE_END;
  }
  return VP_OK;
}

static void seek_path_to_end(vp_search *search) {
  vp_progress *progress = &search->progress;
  progress->substitute_goal = vp_resolved_goal_at(progress->end_scan.best.pos);
  progress->reachability = VP_WAY_EXISTS;
  progress->attempts = 0;
  progress->failed_replays = 0;
  search->workspace->astar.expansions = 0;
  vp_search_try_again(search);
}

vp_status vp_stage_choose_end(vp_search *search) {
  vp_progress *progress = &search->progress;
  if (!vp_end_scan_advance(&progress->end_scan, &search->workspace->astar)) {
    return VP_OK;
  }
  if (progress->purpose == VP_FOR_PARTIAL_PATH) {
    seek_path_to_end(search);
    return VP_OK;
  }

  if (!vp_same(progress->end_scan.best.pos, progress->end_before_scan)) {
    progress->second_proof_state = VP_ATTEMPT_PROOF_NOT_STARTED;
  }
  progress->stage = VP_STAGE_EXPAND;
  return VP_OK;
}
