#include "query/build_path.h"

#include "path/replay.h"
#include "query/plan.h"
#include "search/extract.h"
#include "search/straighten.h"

/* A line could undo an edit or take a banned step, and an exact path has no slack. */
static vp_status straighten(vp_search *search, vp_waypoints *steps) {
  vp_astar *astar = &search->workspace->astar;
  if (search->progress.precision == VP_USE_EXACT || vp_rules_edit_terrain(&astar->profile->rules) ||
      astar->options.ban_count > 0) {
    return VP_OK;
  }
  bool crossed_volume = astar->skipped_cells || vp_tile_is_volume(astar->labels.items[0].search_tile->tile);
  return crossed_volume ? vp_straighten(astar, steps) : vp_straighten_flats(astar, steps);
}

/* Such as a start inside a shut door. */
static bool start_needs_edit(const vp_astar *astar) {
  const vp_label *start = &astar->labels.items[0];
  VP_ASSERT(start->arrival == VP_BY_START);
  const vp_tile *tile = start->search_tile->tile;
  return !vp_node_needs_no_edit(&astar->profile->rules, tile, vp_node_at(tile, start->cell));
}

/* An arc has the height of the feet at its end, but the start and the end of a link have no arc. */
static void set_feet_without_arcs(vp_cell_eval *eval, vp_waypoints *steps) {
  for (uint32_t i = 0; i < steps->count; i++) {
    if (i == 0 || steps->items[i].is_link) {
      steps->items[i].feet = (uint8_t)vp_eval_feet(eval, steps->items[i].pos);
    }
  }
}

static vp_status write_steps(vp_search *search, vp_run_context *context, vp_path *path, uint32_t *broken) {
  vp_astar *astar = &search->workspace->astar;
  VP_ASSERT(astar->arrived != VP_NO_LABEL);
  *broken = UINT32_MAX;
  if (search->query.question == VP_ASK_ROUTE) {
    return vp_extract_route(astar, astar->arrived, &path->steps);
  }

  bool needs_replay = false;
  VP_TRY(vp_extract_path(astar, astar->arrived, &path->steps, &needs_replay));
  VP_TRY(straighten(search, &path->steps));

  vp_cell_eval eval = vp_search_cell_eval(search);
  vp_view_set_asking(eval.view, true);
  if (needs_replay || start_needs_edit(astar)) {
    *broken = vp_path_replay(&eval, path);
  } else {
    set_feet_without_arcs(&eval, &path->steps);
  }
  vp_view_set_asking(eval.view, false);
  return vp_view_report(eval.view, context->build.wanted);
}

vp_status vp_build_path(vp_search *search, vp_run_context *context, vp_path **path, uint32_t *broken) {
  vp_path *made = vp_path_create(search->world, search->profile);
  if (!made) {
    return VP_NO_MEMORY;
  }
  vp_status status = write_steps(search, context, made, broken);
  if (status != VP_OK) {
    vp_path_free(&search->world->memory, made);
    return status;
  }
  made->goal = search->workspace->astar.goal;
  made->level = search->workspace->astar.level;
  *path = made;
  return VP_OK;
}

bool vp_ban_step(vp_search *search, const vp_path *path, uint32_t broken) {
  vp_astar_options *options = &search->workspace->astar.options;
  VP_ASSERT(broken > 0 && broken < path->steps.count);
  search->progress.failed_replays++;
  if (options->ban_count == VP_MOST_BANS) {
    return false;
  }
  options->bans[options->ban_count].from = path->steps.items[broken - 1].pos;
  options->bans[options->ban_count].to = path->steps.items[broken].pos;
  options->ban_count++;
  return true;
}

void vp_answer_with_path(vp_search *search, vp_path *path) {
  VP_ASSERT(!search->path && !search->fallback_path);
  search->path = path;
  path->valid_for = search->profile->id;
  path->valid_at = search->changes_at_start;
  if (search->progress.purpose == VP_FOR_PARTIAL_PATH) {
    /* The outcome already says why the goals were given up. */
    path->partial = true;
    path->goal = 0;
    search->progress.stage = VP_STAGE_ENDED;
    return;
  }
  vp_search_end(search, VP_OK, VP_LIMIT_NONE);
}

void vp_answer_with_cheaper(vp_search *search, vp_path *path) {
  vp_path *fallback = search->fallback_path;
  search->fallback_path = NULL;
  search->progress.purpose = VP_FOR_GOALS;
  bool is_cheaper = path && vp_path_fixed_cost(path) < vp_path_fixed_cost(fallback);
  vp_path_free(&search->world->memory, is_cheaper ? fallback : path);
  vp_answer_with_path(search, is_cheaper ? path : fallback);
}

void vp_seek_cheaper_path(vp_search *search, vp_purpose purpose) {
  VP_ASSERT(search->fallback_path);
  search->progress.purpose = purpose;
  search->progress.attempt_state = VP_ATTEMPT_NOT_STARTED;
  search->progress.stage = VP_STAGE_CHEAPER_PATH;
}

void vp_improve_or_answer(vp_search *search) {
  if (vp_plan_ignores_discounts(search)) {
    search->progress.stage = VP_STAGE_CORRIDOR;
  } else if (vp_plan_may_miss_nearest_goal(search)) {
    vp_seek_cheaper_path(search, VP_FOR_NEARER_GOAL);
  } else {
    vp_path *path = search->fallback_path;
    search->fallback_path = NULL;
    vp_answer_with_path(search, path);
  }
}

/* A route has no edits to count. */
static uint32_t blocks_placed(const vp_search *search, const vp_path *path) {
  const vp_astar *astar = &search->workspace->astar;
  if (search->query.question == VP_ASK_ROUTE) {
    return astar->labels.items[astar->arrived].blocks;
  }
  uint32_t count = 0;
  for (uint32_t i = 0; i < path->edits.count; i++) {
    if (path->edits.items[i].kind == VP_EDIT_PLACE) {
      count++;
    }
  }
  return count;
}

static vp_limit limit_broken_by(const vp_search *search, const vp_path *path, uint32_t broken) {
  if (broken < path->steps.count) {
    return VP_LIMIT_OWN_EDITS;
  }
  if (search->query.has_blocks && blocks_placed(search, path) > search->query.blocks) {
    return VP_LIMIT_BLOCKS;
  }
  return vp_path_fixed_cost(path) > vp_search_cost_limit(search) ? VP_LIMIT_MAX_COST : VP_LIMIT_NONE;
}

/* Changes the plan so that the next attempt may keep within the limit. False if nothing is left to try. */
static bool plan_around(vp_search *search, vp_limit limit, const vp_path *path, uint32_t broken) {
  if (limit == VP_LIMIT_OWN_EDITS) {
    return vp_ban_step(search, path, broken);
  }
  if (limit == VP_LIMIT_BLOCKS) {
    return vp_plan_fewer_blocks(search);
  }
  if (vp_plan_count_discounts(search)) {
    return true;
  }
  bool was_exact = search->progress.precision == VP_USE_EXACT;
  search->progress.precision = VP_USE_EXACT;
  return !was_exact;
}

vp_status vp_stage_build_path(vp_search *search, vp_run_context *context) {
  vp_path *path;
  uint32_t broken;
  vp_status status = vp_build_path(search, context, &path, &broken);
  if (status == VP_NOT_FOUND) {
    /* The way to a side exit costs more than a cluster's table can hold. */
    VP_ASSERT(search->progress.precision == VP_USE_HIERARCHY);
    search->progress.precision = VP_USE_CELLS;
    vp_search_try_again(search);
    return VP_OK;
  }
  VP_TRY(status);

  search->progress.reachability = VP_WAY_EXISTS;
  vp_limit limit = limit_broken_by(search, path, broken);
  if (limit == VP_LIMIT_NONE) {
    search->fallback_path = path;
    vp_improve_or_answer(search);
    return VP_OK;
  }

  if (plan_around(search, limit, path, broken)) {
    vp_search_try_again(search);
  } else {
    vp_search_give_up(search, VP_LIMIT, limit);
  }
  vp_path_free(&search->world->memory, path);
  return VP_OK;
}
