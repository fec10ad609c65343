#include "query/walk_first.h"

#include "query/attempt.h"
#include "query/build_path.h"
#include "query/plan.h"
#include "query/proof_share.h"
#include "search/astar.h"

bool vp_may_walk_first(const vp_search *search) {
  const vp_query *query = &search->query;
  if (!search->profile->walk_only || query->question != VP_ASK_PATH || query->exact || query->has_max_cost) {
    return false;
  }
  return vp_goals_one_cell(&search->goals) && !search->goals.items[0].impossible;
}

static uint64_t least_cost(const vp_search *search, vp_pos from, vp_pos to) {
  return vp_bound_between(&search->profile->bounds[0], (vp_box){from, from}, (vp_box){to, to});
}

static uint64_t direct_cost(const vp_search *search) {
  return least_cost(search, search->progress.start, search->goals.items[0].pos);
}

/* An attempt that finds nothing here is not counted as work, so it may take only half of a max_work. */
static void allow_expansions(vp_search *search, uint64_t count) {
  uint64_t limit = search->workspace->astar.expansions + count;
  uint64_t half_of_work = search->query.max_work / 2;
  search->progress.expansion_limit = half_of_work > 0 && half_of_work < limit ? half_of_work : limit;
}

/* VP_OK on arrival, VP_NOT_FOUND once the attempt or its allowance has run out, and VP_PENDING to be called again. */
static vp_status expand(vp_search *search, vp_run_context *context) {
  vp_progress *progress = &search->progress;
  vp_astar *astar = &search->workspace->astar;
  if (vp_attempt_check_due(search)) {
    if (astar->expansions >= progress->expansion_limit || vp_search_out_of_work(search)) {
      return astar->arrived == VP_NO_LABEL ? VP_NOT_FOUND : VP_OK;
    }
    if (progress->stage == VP_STAGE_WALK_ONLY && astar->arrived == VP_NO_LABEL) {
      VP_TRY(vp_prove_no_walk(search, context));
    }
    if (progress->second_proof_state == VP_ATTEMPT_PROOF_PROVED) {
      return VP_NOT_FOUND;
    }
    vp_plan_superclusters(search);
    uint64_t usual = astar->expansions + vp_attempt_check_interval(search);
    progress->next_check = usual < progress->expansion_limit ? usual : progress->expansion_limit;
  }
  return vp_astar_run(astar, progress->next_check);
}

/* The results of expand(), with those of vp_build_path() on arrival. */
static vp_status run_attempt(vp_search *search, vp_run_context *context, vp_path **path, uint32_t *broken) {
  VP_TRY(vp_attempt_start(search, context));
  VP_TRY(expand(search, context));
  return vp_build_path(search, context, path, broken);
}

/* ---- Without edits ---- */

/* The context's profile is the walk-only one. */
static vp_status run_walk_only_attempt(vp_search *search, vp_run_context *context, vp_path **path, uint32_t *broken) {
  if (search->progress.attempts == 0) {
    vp_pos goal = search->goals.items[0].pos;
    vp_search_tile *of_goal;
    VP_TRY(vp_tile_set_fetch(&search->workspace->astar.tile_set, context, vp_chunk_of(goal), &of_goal));
    if (vp_node_at(of_goal->tile, vp_index_of(goal)) == VP_NO_NODE) {
      return VP_NOT_FOUND; /* only an edit makes it a place */
    }
    uint64_t cells = direct_cost(search) / VP_ONE;
    allow_expansions(search, VP_WALK_ONLY_EXPANSIONS + VP_WALK_ONLY_EXPANSIONS_A_CELL * cells);
  }
  return run_attempt(search, context, path, broken);
}

/* Rough ground makes a path expensive, and no edit mends that. A detour shows in the line through its legs' ends. */
static bool makes_detour(const vp_search *search, const vp_path *path, uint64_t direct) {
  const vp_waypoint *steps = path->steps.items;
  uint32_t last = path->steps.count - 1;
  uint64_t along_legs = 0;
  for (uint32_t first = 0; first < last; first += VP_DETOUR_LEG) {
    uint32_t end = first + VP_DETOUR_LEG < last ? first + VP_DETOUR_LEG : last;
    along_legs += least_cost(search, steps[first].pos, steps[end].pos);
  }
  return along_legs > direct * VP_DETOUR_LEGS_PERCENT / 100 + VP_DETOUR_SLACK ||
         vp_path_fixed_cost(path) > direct * VP_DETOUR_COST_PERCENT / 100 + VP_DETOUR_SLACK;
}

/* The expansions that a search for a short cut is worth, or 0. */
static uint64_t short_cut_allowance(const vp_search *search, const vp_path *path) {
  /* A link that is a short cut may start where only an edit leads, so then any path may be a detour. */
  bool has_useful_links = search->workspace->astar.heuristic.count > 1;
  uint64_t direct = has_useful_links ? 0 : direct_cost(search);
  if (!has_useful_links && !makes_detour(search, path, direct)) {
    return 0;
  }

  uint64_t cells = vp_path_fixed_cost(path) / VP_ONE;
  uint64_t direct_cells = direct / VP_ONE;
  uint64_t excess = cells > direct_cells ? cells - direct_cells : 0;
  uint64_t for_line = VP_SHORT_CUT_EXPANSIONS_A_CELL * cells + VP_SHORT_CUT_EXPANSIONS_AN_EXCESS_CELL * excess;
  uint64_t for_volume = excess * excess * (cells + VP_SHORT_CUT_VOLUME_OFFSET) / VP_SHORT_CUT_VOLUME_DIVISOR;
  return VP_SHORT_CUT_EXPANSIONS + for_line + for_volume;
}

/* The next attempt is for the full profile, whose tiles are others. */
static void forget_walk_only_attempt(vp_search *search) {
  vp_astar *astar = &search->workspace->astar;
  vp_tile_set_clear(&search->world->memory, &astar->tile_set);
  astar->labels.count = 0;
  vp_proof_end(&search->world->memory, &search->workspace->second_proof);
  search->progress.second_proof_state = VP_ATTEMPT_PROOF_NOT_STARTED;
  search->progress.top_level = VP_LEVEL_CLUSTERS;
  search->progress.attempt_state = VP_ATTEMPT_NOT_STARTED;
}

vp_status vp_stage_walk_only(vp_search *search, vp_run_context *context) {
  vp_path *path = NULL;
  uint32_t broken = 0;
  context->build.profile = search->profile->walk_only;
  vp_status status = run_walk_only_attempt(search, context, &path, &broken);
  context->build.profile = search->profile;
  if (status == VP_PENDING) {
    return VP_OK;
  }
  if (status != VP_OK && status != VP_NOT_FOUND) {
    return status;
  }

  forget_walk_only_attempt(search);
  if (status == VP_NOT_FOUND || broken < path->steps.count) {
    vp_path_free(&search->world->memory, path);
    vp_workspace_drop_attempts(&search->world->memory, search->workspace);
    vp_search_try_again(search);
    return VP_OK;
  }

  uint64_t allowance = short_cut_allowance(search, path);
  if (allowance == 0) {
    vp_answer_with_path(search, path);
    return VP_OK;
  }
  allow_expansions(search, allowance);
  search->fallback_path = path;
  search->progress.purpose = VP_FOR_SHORT_CUT;
  search->progress.stage = VP_STAGE_WITH_EDITS;
  return VP_OK;
}

/* ---- With edits ---- */

vp_status vp_stage_with_edits(vp_search *search, vp_run_context *context) {
  VP_ASSERT(search->progress.purpose == VP_FOR_SHORT_CUT && search->fallback_path);
  vp_path *path = NULL;
  uint32_t broken = 0;
  vp_status status = run_attempt(search, context, &path, &broken);
  if (status == VP_PENDING) {
    return VP_OK;
  }
  if (status != VP_OK && status != VP_NOT_FOUND) {
    return status;
  }
  if (status == VP_NOT_FOUND || broken >= path->steps.count) {
    vp_answer_with_cheaper(search, path);
    return VP_OK;
  }

  bool banned = vp_ban_step(search, path, broken);
  vp_path_free(&search->world->memory, path);
  if (banned) {
    search->progress.attempt_state = VP_ATTEMPT_NOT_STARTED;
  } else {
    vp_answer_with_cheaper(search, NULL);
  }
  return VP_OK;
}
