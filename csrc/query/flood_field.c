#include "query/flood_field.h"

#include "search/flood_tiles.h"

void vp_begin_field_flood(vp_search *search) {
  const vp_query *query = &search->query;
  vp_workspace *workspace = search->workspace;
  VP_ASSERT(query->has_max_cost);
  vp_box within = query->has_within ? query->within : vp_box_around(vp_at(0, 0, 0), INT32_MAX);
  vp_flood_begin(&workspace->flood, search->profile, &workspace->astar.tile_set, vp_search_cost_limit(search), within,
                 &search->field_bans);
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
    if (search->progress.cells_seeded % VP_FLOOD_SEEDS_BETWEEN_CHECKS == 0 && vp_out_of_time(context)) {
      return VP_PENDING;
    }
  }
  return VP_OK;
}

size_t vp_field_flood_bytes(const vp_search *search) {
  const vp_tile_set *tiles = &search->workspace->astar.tile_set;
  return tiles->arena.size + tiles->held_bytes + vp_flood_size(&search->workspace->flood);
}

static bool out_of_work(const vp_search *search) {
  /* Only between batches, so that a pause cannot move the point where the work runs out. */
  if (search->workspace->flood.batch_count > 0) {
    return false;
  }
  uint32_t chunks = search->workspace->astar.tile_set.list.count;
  return vp_search_exceeds_limits(search, vp_search_work_done(search), chunks, vp_field_flood_bytes(search));
}

/* The costs below the end of the last round are final, so that is as far as the flood can be mended. */
static void cut_short(vp_flood *flood) {
  if (flood->round_end <= flood->max_cost) {
    flood->max_cost = flood->round_end > 0 ? flood->round_end - 1 : 0;
  }
  flood->limit_hit = VP_LIMIT_MAX_WORK;
  vp_flood_stop(flood);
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
    if (progress->goals_seeded < search->goals.count && vp_out_of_time(context)) {
      return VP_PENDING;
    }
  }

  for (int i = 0; i < VP_FLOOD_BATCHES_BETWEEN_CHECKS; i++) {
    if (!vp_flood_done(flood) && out_of_work(search)) {
      cut_short(flood);
    }
    if (!vp_flood_done(flood)) {
      VP_TRY(vp_flood_expand(flood, context, next_batch_size(search), &search->workspace->astar.expansions));
    } else if (progress->tiles_counted < flood->tiles.count) {
      vp_flood_count_tile(flood, flood->tiles.items[progress->tiles_counted]);
      progress->tiles_counted++;
    } else {
      vp_search_end(search, VP_OK, flood->limit_hit);
      break;
    }
  }
  return VP_OK;
}

bool vp_shed_field_flood(vp_search *search) {
  vp_memory *memory = &search->world->memory;
  vp_workspace *workspace = search->workspace;
  VP_ASSERT(search->confirmed);
  if (!workspace) {
    return false;
  }

  vp_tile_set *set = &workspace->astar.tile_set;
  if (workspace->flood.tiles.count > 0) {
    vp_flood_drop_tiles(memory, &workspace->flood, VP_FLOOD_TILES_SHED);
  } else if (set->list.count > 0) {
    for (int i = 0; i < VP_FLOOD_TILES_SHED && set->list.count > 0; i++) {
      set->list.count--;
      vp_tile_release(memory, set->list.items[set->list.count]->tile);
    }
  } else if (set->arena.size > VP_FLOOD_BYTES_KEPT) {
    vp_arena_free_page(memory, &set->arena);
  } else {
    return false;
  }
  return true;
}
