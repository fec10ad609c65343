/* An agent that digs or builds mostly just walks. So it first looks for a way without edits, as its plain kind, whose
 * tiles are far cheaper to build and to cross. Edits are weighed only if that way makes a detour, and only for as long
 * as the detour is worth. Where no such way turns up soon, the search starts afresh with every move. */
#include "base/status.h"
#include "query/stages.h"
#include "search/astar.h"

enum {
  STEPS_AT_A_TIME = 256,
  LEAST_SCOUTING = 16384, /* steps */
  SCOUTING_FOR_A_CELL = 32,
  LEAST_CUTTING = 192,
  LEG = 8 /* steps of a path, within which it only goes round what is too small to cut through */
};

bool vp_search_may_scout(const vp_search *search) {
  const vp_query *query = &search->query;
  return search->profile->walk_only && !search->floods && query->question == VP_ASK_PATH && !query->exact &&
         !query->has_max_cost && vp_goals_one_cell(&search->goals) && !search->goals.items[0].impossible;
}

static uint64_t least_cost(const vp_search *search, vp_pos from, vp_pos to) {
  return vp_bound_between(&search->profile->bounds[0], (vp_box){from, from}, (vp_box){to, to});
}

/* Scouting in vain is not counted as work, so it may take only a part of a max_work. */
static void allow_steps(vp_search *search, uint64_t steps) {
  uint64_t end = search->workspace->astar.expansions + steps;
  uint64_t most = search->query.max_work / 2;
  search->progress.scouting_end = most && most < end ? most : end;
}

/* VP_OK on arrival, VP_NOT_FOUND once the pass or its allowance has run out, VP_PENDING after a batch of steps. */
static vp_status run_batch(vp_search *search) {
  vp_progress *progress = &search->progress;
  vp_astar *astar = &search->workspace->astar;
  if (!astar->current && astar->expansions >= progress->batch_end) {
    if (astar->expansions >= progress->scouting_end ||
        vp_search_out_of_work(search, vp_search_work_done(search), vp_search_chunks_taken(search),
                              vp_astar_size(astar) + astar->tile_set.held)) {
      return astar->arrived == VP_NO_LABEL ? VP_NOT_FOUND : VP_OK;
    }
    if (vp_search_try_superclusters(search)) {
      return progress->seeded = false, VP_PENDING;
    }
    uint64_t left = progress->scouting_end - astar->expansions;
    progress->batch_end = astar->expansions + (left < STEPS_AT_A_TIME ? left : STEPS_AT_A_TIME);
  }
  return vp_astar_run(astar, progress->batch_end);
}

static vp_status is_place(vp_search *search, vp_run_context *run_context, vp_pos pos) {
  vp_search_tile *search_tile;
  VP_TRY(vp_tile_set_fetch(&search->workspace->astar.tile_set, run_context, vp_chunk_of(pos), &search_tile));
  return vp_node_at(search_tile->tile, vp_index_of(pos)) == VP_NO_NODE ? VP_NOT_FOUND : VP_OK;
}

/* Gives a path only on VP_OK, and then `broken` is its first step that its own edits rule out, if any. */
static vp_status run_pass(vp_search *search, vp_run_context *run_context, vp_path **path, uint32_t *broken) {
  vp_progress *progress = &search->progress;
  if (!progress->seeded) {
    VP_TRY(vp_search_start_pass(search, run_context));
  }
  progress->seeded = true;
  VP_TRY(run_batch(search));
  *path = vp_path_create(search->world, search->profile);
  vp_status status = *path ? vp_search_write_steps(search, run_context, *path, broken) : VP_NO_MEMORY;
  if (status != VP_OK) {
    vp_path_free(&search->world->memory, *path);
  }
  return status;
}

static uint32_t cost_of(const vp_path *path) {
  return path->steps.items[path->steps.count - 1].cost;
}

/* Rough ground makes a path dear, and no edit mends that. A detour shows in the line through the ends of its legs. */
static bool makes_detour(const vp_search *search, const vp_path *path, uint64_t direct) {
  const vp_waypoint *steps = path->steps.items;
  uint32_t last = path->steps.count - 1;
  uint64_t legs = 0;
  uint64_t slack = (uint64_t)2 * VP_ONE;
  for (uint32_t i = 0; i < last; i += LEG) {
    legs += least_cost(search, steps[i].pos, steps[i + LEG < last ? i + LEG : last].pos);
  }
  return legs > direct * 113 / 100 + slack || cost_of(path) > direct * 3 / 2 + slack;
}

/* The steps that a search for a short cut is worth: enough to follow a straight line, and for a long detour about as
 * many as there are cells that a cheaper way might pass. */
static uint64_t worth_of_cutting(const vp_search *search, const vp_path *path) {
  uint64_t direct = least_cost(search, search->progress.start, search->goals.items[0].pos);
  /* A link that is a short cut may start where only an edit leads. */
  if (search->workspace->astar.heuristic.count > 1) {
    direct = 0;
  } else if (!makes_detour(search, path, direct)) {
    return 0;
  }
  uint64_t cost = cost_of(path) / VP_ONE;
  uint64_t excess = cost > direct / VP_ONE ? cost - direct / VP_ONE : 0;
  return LEAST_CUTTING + 9 * cost + 12 * excess + excess * excess * (cost + 576) / 256;
}

vp_status vp_search_scout(vp_search *search, vp_run_context *run_context) {
  vp_progress *progress = &search->progress;
  vp_pos goal = search->goals.items[0].pos;
  vp_path *path;
  uint32_t broken;
  run_context->build.profile = search->profile->walk_only;
  vp_status status = progress->tries ? VP_OK : is_place(search, run_context, goal);
  if (!progress->tries) {
    allow_steps(search, LEAST_SCOUTING + SCOUTING_FOR_A_CELL * (least_cost(search, progress->start, goal) / VP_ONE));
  }
  if (status == VP_OK) {
    status = run_pass(search, run_context, &path, &broken);
  }
  run_context->build.profile = search->profile;
  if (status != VP_OK && status != VP_NOT_FOUND) {
    return status == VP_PENDING ? VP_OK : status;
  }
  vp_tile_set_empty(&search->world->memory, &search->workspace->astar.tile_set);
  search->workspace->astar.labels.count = 0;
  progress->seeded = progress->by_superclusters = false;
  progress->stage = VP_STAGE_START_ATTEMPT;
  if (status == VP_OK && broken < path->steps.count) {
    vp_path_free(&search->world->memory, path), status = VP_NOT_FOUND;
  }
  if (status != VP_OK) {
    return search->workspace->astar.expansions = 0, VP_OK;
  }
  uint64_t worth = worth_of_cutting(search, path);
  search->path = path;
  allow_steps(search, worth);
  progress->stage = VP_STAGE_WITH_EDITS;
  if (!worth) {
    vp_search_deliver(search, path);
  }
  return VP_OK;
}

vp_status vp_search_cut(vp_search *search, vp_run_context *run_context) {
  vp_path *path;
  uint32_t broken;
  vp_status status = run_pass(search, run_context, &path, &broken);
  if (status != VP_OK && status != VP_NOT_FOUND) {
    return status == VP_PENDING ? VP_OK : status;
  }
  if (status == VP_OK) {
    bool holds = broken >= path->steps.count, again = !holds && vp_search_ban_step(search, path, broken);
    bool better = holds && cost_of(path) < cost_of(search->path);
    vp_path_free(&search->world->memory, better ? search->path : path);
    if (better) {
      search->path = path;
    }
    search->progress.seeded = false;
    if (again) {
      return VP_OK;
    }
  }
  vp_search_deliver(search, search->path);
  return VP_OK;
}
