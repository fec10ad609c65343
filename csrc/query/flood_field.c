#include "query/flood_field.h"

void vp_begin_field_flood(vp_search *search) {
  const vp_query *query = &search->query;
  vp_workspace *workspace = search->workspace;
  VP_ASSERT(query->has_max_cost);
  vp_box within = query->has_within ? query->within : vp_box_around(vp_at(0, 0, 0), INT32_MAX);
  vp_flood_begin(&workspace->flood, search->profile, &workspace->astar.tile_set, vp_search_cost_limit(search), within);
}

/* It goes on from the cell where it was interrupted, or a wide goal would be scanned again after every load. */
static vp_status seed_goal(vp_search *search, vp_run_context *context, const vp_resolved_goal *goal) {
  if (goal->impossible || vp_box_empty(goal->box)) {
    return VP_OK;
  }
  vp_pos pos = vp_box_nth(goal->box, search->progress.cells_seeded);
  while (pos.z <= goal->box.max.z) {
    if (vp_resolved_goal_met(&search->goals, goal, pos)) {
      VP_TRY(vp_flood_seed(&search->workspace->flood, context, pos));
    }
    vp_box_advance(&goal->box, &pos);
    search->progress.cells_seeded++;
  }
  return VP_OK;
}

static bool out_of_work(const vp_search *search) {
  const vp_flood *flood = &search->workspace->flood;
  const vp_tile_set *tiles = &search->workspace->astar.tile_set;
  /* Only between batches, so that a pause cannot move the point where the work runs out. */
  if (flood->batch_count > 0) {
    return false;
  }
  size_t bytes = tiles->arena.size + tiles->held_bytes + vp_flood_size(flood);
  return vp_search_exceeds_limits(search, vp_search_work_done(search), tiles->list.count, bytes);
}

static uint32_t next_batch_size(const vp_search *search) {
  uint64_t left = search->query.max_work ? search->query.max_work - vp_search_work_done(search) : UINT64_MAX;
  return left < VP_FLOOD_BATCH ? (uint32_t)left : VP_FLOOD_BATCH;
}

vp_status vp_stage_flood(vp_search *search, vp_run_context *context) {
  vp_progress *progress = &search->progress;
  vp_flood *flood = &search->workspace->flood;
  while (progress->goals_seeded < search->goals.count) {
    VP_TRY(seed_goal(search, context, &search->goals.items[progress->goals_seeded]));
    progress->goals_seeded++;
    progress->cells_seeded = 0;
  }

  for (int i = 0; i < VP_FLOOD_BATCHES_BETWEEN_CHECKS; i++) {
    if (vp_flood_done(flood)) {
      vp_search_end(search, VP_OK, flood->limit_hit);
      return VP_OK;
    }
    if (out_of_work(search)) {
      vp_search_end(search, VP_OK, VP_LIMIT_MAX_WORK);
      return VP_OK;
    }
    VP_TRY(vp_flood_expand(flood, context, next_batch_size(search), &search->workspace->astar.expansions));
  }
  return VP_OK;
}
