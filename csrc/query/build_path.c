#include "query/build_path.h"

#include "path/replay.h"
#include "query/plan.h"
#include "query/target.h"
#include "search/extract.h"
#include "search/straighten.h"

/* A line could undo an edit, take a banned step or miss a refill of the reserve, and an exact path has no slack. */
static vp_status straighten(vp_search *search, vp_waypoints *steps) {
  vp_astar *astar = &search->workspace->astar;
  if (search->progress.precision == VP_USE_EXACT || vp_rules_edit_terrain(&astar->profile->rules) ||
      astar->options.ban_count > 0 || astar->options.counts_reserve || astar->one_way) {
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

/* An arc has the height of the feet at its end but not their shift, and the start and the end of a link have no arc. */
static void set_missing_stances(vp_cell_eval *eval, vp_waypoints *steps) {
  for (uint32_t i = 0; i < steps->count; i++) {
    if (steps->items[i].lacks_stance) {
      vp_waypoint_set_stance(&steps->items[i], eval);
    }
  }
}

vp_status vp_replay_on(vp_search *search, vp_run_context *context, vp_path *path, uint32_t end) {
  VP_ASSERT(search->progress.replayed < end && end <= path->steps.count);
  vp_cell_eval eval = vp_search_cell_eval(search);
  uint32_t most = context->build.deadline > 0 ? VP_REPLAYED_STEPS_BETWEEN_CHECKS : UINT32_MAX;
  for (;;) {
    uint32_t next = search->progress.replayed;
    uint32_t left = end - (next > 0 ? next : 1);
    vp_view_set_asking(eval.view, true);
    bool holds = vp_path_replay_some(&eval, path, &next, left < most ? left : most);
    vp_view_set_asking(eval.view, false);
    VP_TRY(vp_view_report(eval.view, context->build.wanted));

    search->progress.replayed = next;
    if (!holds || next == end) {
      return VP_OK;
    }
    if (vp_out_of_time(context)) {
      return VP_PENDING;
    }
  }
}

/* Also sets how many of them need no replay. */
static vp_status write_steps(vp_search *search, vp_run_context *context, vp_path *path) {
  vp_astar *astar = &search->workspace->astar;
  VP_ASSERT(astar->arrived != VP_NO_LABEL);
  search->progress.replayed = UINT32_MAX;
  if (search->query.question == VP_ASK_ROUTE) {
    return vp_extract_route(astar, astar->arrived, &path->steps);
  }

  bool needs_replay = false;
  VP_TRY(vp_extract_path(astar, astar->arrived, &path->steps, &needs_replay));
  vp_path_add_avoidance(path);
  VP_TRY(straighten(search, &path->steps));
  if (needs_replay || start_needs_edit(astar) || vp_rules_drain(&search->profile->rules)) {
    search->progress.replayed = 0;
    return VP_OK;
  }

  vp_cell_eval eval = vp_search_cell_eval(search);
  vp_view_set_asking(eval.view, true);
  set_missing_stances(&eval, &path->steps);
  vp_view_set_asking(eval.view, false);
  return vp_view_report(eval.view, context->build.wanted);
}

vp_path *vp_search_new_path(vp_search *search) {
  vp_path *path = vp_path_create(search->world, search->profile);
  if (path) {
    path->avoidance = vp_avoidance_retain(search->avoidance);
    path->assumption = search->assumption;
  }
  return path;
}

vp_status vp_search_take_unchecked_path(vp_search *search, vp_path *path, vp_status status) {
  if (status == VP_OK) {
    search->unchecked_path = path;
  } else {
    vp_path_free(&search->world->memory, path);
  }
  return status;
}

static vp_status extract(vp_search *search, vp_run_context *context) {
  vp_path *made = vp_search_new_path(search);
  if (!made) {
    return VP_NO_MEMORY;
  }
  vp_status status = write_steps(search, context, made);
  if (status == VP_OK) {
    status = vp_note_target(search, context, made);
  }
  made->goal = search->workspace->astar.goal;
  made->level = search->workspace->astar.level;
  return vp_search_take_unchecked_path(search, made, status);
}

vp_status vp_check_path(vp_search *search, vp_run_context *context, vp_path **path, uint32_t *broken) {
  if (search->progress.replayed < search->unchecked_path->steps.count) {
    VP_TRY(vp_replay_on(search, context, search->unchecked_path, search->unchecked_path->steps.count));
  }
  *broken = search->progress.replayed;
  VP_TRY(vp_check_own_view(search, context, search->unchecked_path, broken));
  *path = search->unchecked_path;
  search->unchecked_path = NULL;
  return VP_OK;
}

/* It is written only to change it, since all the workers read the profile's other fields. */
static void note_open_goal(vp_profile *profile) {
  if (atomic_load_explicit(&profile->last_goal_was_enclosed, memory_order_relaxed)) {
    atomic_store_explicit(&profile->last_goal_was_enclosed, false, memory_order_relaxed);
  }
}

vp_status vp_build_path(vp_search *search, vp_run_context *context, vp_path **path, uint32_t *broken) {
  if (!search->unchecked_path) {
    note_open_goal(context->build.profile);
    VP_TRY(extract(search, context));
  }
  return vp_check_path(search, context, path, broken);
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

vp_limit vp_limit_broken_by(const vp_search *search, const vp_path *path, uint32_t broken) {
  if (broken < path->steps.count) {
    return path->overdraws ? VP_LIMIT_RESERVE : VP_LIMIT_OWN_EDITS;
  }
  if (search->query.has_blocks && blocks_placed(search, path) > search->query.blocks) {
    return VP_LIMIT_BLOCKS;
  }
  return vp_path_fixed_cost(path) > vp_search_cost_limit(search) ? VP_LIMIT_MAX_COST : VP_LIMIT_NONE;
}

/* A path that is broken has no edits past the break, so they are counted on its label. Mending it would be in vain. */
static bool would_place_too_many(const vp_search *search) {
  const vp_astar *astar = &search->workspace->astar;
  return search->query.has_blocks && astar->labels.items[astar->arrived].blocks > search->query.blocks;
}

/* Changes the plan so that the next attempt may keep within the limit. False if nothing is left to try. */
static bool plan_around(vp_search *search, vp_limit limit, const vp_path *path, uint32_t broken) {
  if (limit == VP_LIMIT_OWN_EDITS) {
    return vp_ban_step(search, path, broken);
  }
  /* The graph does not know what the path's own edits flood, so a step may overdraw even when the reserve is counted.
   */
  if (limit == VP_LIMIT_RESERVE) {
    return vp_plan_count_reserve(search) || vp_ban_step(search, path, broken);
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

/* Whether an edit of the game's, rather than one of the path's own, may be what has broken the step. */
static bool was_overtaken_at(vp_search *search, const vp_path *path, uint32_t broken) {
  if (!search->submitted || search->progress.purpose != VP_FOR_GOALS || search->restarts >= VP_MOST_JOB_RESTARTS) {
    return false;
  }
  const vp_tile_set *tiles = &search->workspace->astar.tile_set;
  bool is_outdated = false;
  vp_lock(search->world);
  for (uint32_t step = broken - 1; step <= broken && search->world->edits != search->edits_at_start; step++) {
    const vp_search_tile *held = vp_tile_set_find(tiles, vp_chunk_of(path->steps.items[step].pos));
    is_outdated = is_outdated || (held && !vp_search_tile_is_current(tiles, search->profile, held));
  }
  vp_unlock(search->world);
  return is_outdated;
}

static void mend_on_new_tiles(vp_search *search, vp_path *path, uint32_t broken) {
  vp_workspace_drop_attempts(&search->world->memory, search->workspace);
  vp_proof_end(&search->world->memory, &search->workspace->proof);
  vp_search_mend(search, path, broken, search->changes_at_start);
  vp_search_catch_up(search);
  search->restarts++;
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
  vp_limit limit = vp_limit_broken_by(search, path, broken);
  if (limit == VP_LIMIT_OWN_EDITS && would_place_too_many(search)) {
    limit = VP_LIMIT_BLOCKS;
  }
  if (limit == VP_LIMIT_NONE) {
    search->fallback_path = path;
    vp_improve_or_answer(search);
    return VP_OK;
  }

  if (limit == VP_LIMIT_OWN_EDITS && was_overtaken_at(search, path, broken)) {
    mend_on_new_tiles(search, path, broken);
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
