#include "query/walk_first.h"

#include "query/attempt.h"
#include "query/build_path.h"
#include "query/cut_detours.h"
#include "query/implicit_attempt.h"
#include "query/plan.h"
#include "query/proof_share.h"
#include "query/target.h"
#include "search/astar.h"

enum { WITHOUT_TERRAIN_EDIT = VP_WITHOUT_EDIT | 1 << VP_EDIT_OPEN };

bool vp_may_walk_first(const vp_search *search) {
  const vp_query *query = &search->query;
  if (!search->profile->walk_only || query->question != VP_ASK_PATH || query->exact) {
    return false;
  }
  const vp_resolved_goal *goal = &search->goals.items[0];
  if (search->goals.count > 1 || goal->impossible || goal->kind == VP_GOAL_MATERIAL) {
    return false;
  }
  /* A block that is near is often in the rock, and is soon found either way. */
  bool is_near = vp_box_has(vp_box_around(search->progress.start, VP_NEAR_BLOCK_CELLS), goal->pos);
  return goal->kind == VP_GOAL_CELL || (!is_near && vp_box_volume(goal->box) <= VP_LARGEST_SCANNED_GOAL);
}

static uint64_t cells_to_goal(const vp_search *search) {
  vp_pos start = search->progress.start;
  return vp_bound_between(&search->profile->bounds[0], (vp_box){start, start}, search->goals.items[0].box) / VP_ONE;
}

static void allow_expansions(vp_search *search) {
  uint64_t allowance = VP_WALK_ONLY_EXPANSIONS + VP_WALK_ONLY_EXPANSIONS_A_CELL * cells_to_goal(search);
  search->progress.expansion_limit = vp_search_within_half_of_work(search, allowance);
}

static bool is_to_be_put_off(const vp_search *search) {
  uint64_t most_chunks = VP_WALK_ONLY_CHUNKS + VP_WALK_ONLY_CHUNKS_A_CELL * cells_to_goal(search);
  return search->progress.walk == VP_WALK_UNDISTURBED && vp_search_chunks_touched(search) > most_chunks &&
         vp_suits_implicit_graph(search);
}

/* VP_OK on arrival, VP_NOT_FOUND once the attempt or its allowance has run out, and VP_PENDING to be called again. */
static vp_status expand(vp_search *search, vp_run_context *context) {
  vp_progress *progress = &search->progress;
  vp_astar *astar = &search->workspace->astar;
  if (vp_attempt_check_due(search)) {
    if (astar->expansions >= progress->expansion_limit || vp_search_out_of_work(search)) {
      return astar->arrived == VP_NO_LABEL ? VP_NOT_FOUND : VP_OK;
    }
    if (astar->arrived == VP_NO_LABEL && astar->expansions >= VP_EXPANSIONS_BETWEEN_FIRST_CHECKS) {
      VP_TRY(vp_prove_no_walk(search, context));
    }
    if (progress->second_proof_state == VP_ATTEMPT_PROOF_PROVED) {
      return VP_NOT_FOUND;
    }
    if (astar->arrived == VP_NO_LABEL && is_to_be_put_off(search)) {
      progress->walk = VP_WALK_PUT_OFF;
      return VP_NOT_FOUND;
    }
    vp_plan_superclusters(search);
    uint64_t usual = astar->expansions + vp_attempt_check_interval(search);
    progress->next_check = usual < progress->expansion_limit ? usual : progress->expansion_limit;
  }
  return vp_astar_run(astar, progress->next_check);
}

/* The results of expand(), with those of vp_build_path() on arrival. The context's profile is the walk-only one. */
static vp_status run_attempt(vp_search *search, vp_run_context *context, vp_path **path, uint32_t *broken) {
  if (search->progress.attempts == 0) {
    VP_TRY(vp_find_place_at_goal(search, context, WITHOUT_TERRAIN_EDIT));
    allow_expansions(search);
  }
  VP_TRY(vp_attempt_start(search, context));
  VP_TRY(expand(search, context));
  return vp_build_path(search, context, path, broken);
}

/* The start's side, if the attempt has soon run out of places to walk to. How soon a proof ends it depends on what is
 * cached, and the path must not, so only what comes before the proof's first turn counts. */
static vp_proof_side enclosed_side(const vp_search *search) {
  const vp_astar *astar = &search->workspace->astar;
  bool has_run_out = search->progress.attempts > 0 && astar->arrived == VP_NO_LABEL && vp_queue_empty(&astar->queue);
  return has_run_out && astar->expansions < VP_EXPANSIONS_BETWEEN_FIRST_CHECKS ? VP_PROOF_FORWARD : VP_PROOF_BACKWARD;
}

/* Any later attempt is for the full profile, whose tiles are others. */
static void forget_attempt(vp_search *search) {
  vp_astar *astar = &search->workspace->astar;
  vp_cluster_states_reset(&search->world->memory, &astar->cluster_states);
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
  vp_status status = run_attempt(search, context, &path, &broken);
  context->build.profile = search->profile;
  if (status != VP_OK && status != VP_NOT_FOUND) {
    return status == VP_PENDING ? VP_OK : status;
  }

  vp_proof_side first_side = enclosed_side(search);
  forget_attempt(search);
  bool will_do = status == VP_OK && vp_limit_broken_by(search, path, broken) == VP_LIMIT_NONE;
  if (!will_do) {
    vp_path_free(&search->world->memory, path);
    path = NULL;
  }

  if (search->fallback_path) {
    vp_answer_with_cheaper(search, path);
  } else if (!will_do) {
    vp_workspace_drop_attempts(&search->world->memory, search->workspace);
    search->progress.discounts = VP_DISCOUNTS_UNDECIDED;
    vp_search_without_walk(search, first_side);
  } else if (vp_plan_ignores_discounts(search)) {
    search->fallback_path = path;
    search->progress.stage = VP_STAGE_CORRIDOR;
  } else {
    vp_answer_or_cut_detours(search, path);
  }
  return VP_OK;
}

void vp_walk_after_corridor(vp_search *search) {
  vp_path *path = search->fallback_path;
  search->fallback_path = NULL;
  if (search->progress.discounts == VP_DISCOUNTS_NONE) {
    vp_answer_or_cut_detours(search, path);
    return;
  }
  vp_path_free(&search->world->memory, path);
  vp_workspace_drop_attempts(&search->world->memory, search->workspace);
  search->progress.stage = VP_STAGE_WALK_ONLY;
}
