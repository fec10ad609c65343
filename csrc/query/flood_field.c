/* The one stage of a field's search after its goals are placed. */
#include "base/status.h"
#include "query/stages.h"

enum { BATCHES_AT_A_TIME = 16 };

void vp_search_begin_flood(vp_search *search) {
  const vp_query *query = &search->query;
  vp_flood_begin(&search->workspace->flood, search->profile, &search->workspace->astar.tile_set,
                 vp_fixed(fmin(query->max_cost, VP_MAX_PATH_COST)),
                 query->has_within ? query->within : vp_box_around(vp_at(0, 0, 0), INT32_MAX));
}

/* It goes on from the cell where it was interrupted, or a wide goal would be scanned again after every load. */
static vp_status seed(vp_search *search, vp_run_context *run_context) {
  vp_progress *progress = &search->progress;
  for (; progress->sources < search->goals.count; progress->sources++, progress->source_cells = 0) {
    const vp_resolved_goal *resolved = &search->goals.items[progress->sources];
    if (resolved->impossible || vp_box_empty(resolved->box)) {
      continue;
    }
    for (vp_pos pos = vp_box_nth(resolved->box, progress->source_cells); pos.z <= resolved->box.max.z;
         vp_box_advance(&resolved->box, &pos), progress->source_cells++) {
      if (vp_resolved_goal_met(&search->goals, resolved, pos)) {
        VP_TRY(vp_flood_seed(&search->workspace->flood, run_context, pos));
      }
    }
  }
  return VP_OK;
}

vp_status vp_search_flood(vp_search *search, vp_run_context *run_context) {
  vp_flood *flood = &search->workspace->flood;
  vp_astar *astar = &search->workspace->astar;
  VP_TRY(seed(search, run_context));
  for (int i = 0; i < BATCHES_AT_A_TIME; i++) {
    if (vp_flood_done(flood)) {
      return vp_search_end(search, VP_OK, flood->limit_hit), VP_OK;
    }
    uint64_t work = vp_search_work_done(search);
    uint64_t left = search->query.max_work ? search->query.max_work - work : UINT64_MAX;
    /* Only between batches, so that a pause cannot move the point where the work runs out. */
    if (!flood->batch_count &&
        vp_search_out_of_work(search, work, astar->tile_set.list.count,
                              astar->tile_set.arena.size + astar->tile_set.held + vp_flood_size(flood))) {
      return vp_search_end(search, VP_OK, VP_LIMIT_MAX_WORK), VP_OK;
    }
    VP_TRY(vp_flood_expand(flood, run_context, left < VP_FLOOD_BATCH ? (uint32_t)left : VP_FLOOD_BATCH,
                           &astar->expansions));
  }
  return VP_OK;
}
