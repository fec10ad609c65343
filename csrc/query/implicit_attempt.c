#include "query/implicit_attempt.h"

#include "query/build_path.h"
#include "query/plan.h"
#include "query/prove_relaxed.h"
#include "query/round_trip.h"
#include "query/target.h"

static double distance_to_goals(const vp_search *search) {
  return vp_goals_distance(&search->goals, (vp_box){search->progress.start, search->progress.start});
}

bool vp_suits_implicit_graph(const vp_search *search) {
  const vp_query *query = &search->query;
  if (!vp_rules_edit_terrain(&search->profile->rules) || query->question != VP_ASK_PATH || query->exact ||
      search->progress.reachability == VP_WAY_RULED_OUT || vp_search_keeps_reversible(search)) {
    return false;
  }
  return search->goals.count <= VP_MOST_IMPLICIT_GOALS && vp_goal_cells_suit(&search->goals) &&
         distance_to_goals(search) <= VP_LONGEST_IMPLICIT_TRIP;
}

/* Goes on to the walk that was put off, or else to the attempts on tiles. */
static void hand_over(vp_search *search) {
  vp_workspace_drop_attempts(&search->world->memory, search->workspace);
  search->workspace->astar.options.ban_count = 0;
  search->progress.failed_replays = 0;
  vp_search_try_again(search);
  if (search->progress.walk == VP_WALK_PUT_OFF) {
    search->progress.walk = VP_WALK_RESUMED;
    search->progress.stage = VP_STAGE_WALK_ONLY;
  }
}

void vp_search_without_walk(vp_search *search, vp_proof_side first_side) {
  vp_search_try_again(search);
  if (search->progress.walk != VP_WALK_RESUMED && vp_suits_implicit_graph(search)) {
    search->progress.stage = VP_STAGE_IMPLICIT_ATTEMPT;
    search->progress.first_side = first_side;
    search->workspace->astar.options.ban_count = 0;
  }
}

/* ---- Searching ---- */

/* Up to the goal, if there is just one and its height is known. */
static vp_status measure_overburden_of_start(vp_search *search, vp_run_context *context, vp_overburden *overburden) {
  const vp_resolved_goal *goal = &search->goals.items[0];
  bool has_height = search->goals.count == 1 && goal->kind != VP_GOAL_MATERIAL;
  vp_pos start = search->progress.start;
  vp_cell_eval eval = vp_search_cell_eval(search);
  vp_view_set_asking(eval.view, true);
  *overburden = vp_measure_overburden(&eval, start, has_height ? goal->box.min.y : start.y, true);
  vp_view_set_asking(eval.view, false);
  return vp_view_report(eval.view, context->build.wanted);
}

/* The forward heuristic ranks the links that lead nearer to a goal's box, but a material goal's holds the start. */
static vp_status find_link_near_material(vp_search *search, bool *found) {
  vp_directed_links *links = &search->workspace->directed_links;
  *found = false;
  for (uint32_t i = 0; i < search->goals.count && !*found; i++) {
    const vp_resolved_goal *goal = &search->goals.items[i];
    if (goal->kind != VP_GOAL_MATERIAL) {
      continue;
    }
    if (!vp_list_directed_links(search->world, &search->profile->rules, goal->box, true, links)) {
      return VP_NO_MEMORY;
    }
    *found = links->count > 0;
  }
  return VP_OK;
}

/* The backward heuristic knows nothing of links. Where one may pay, that side does without it, or does not run. */
static vp_status begin_both_sides(vp_search *search, vp_run_context *context) {
  vp_progress *progress = &search->progress;
  vp_overburden of_start;
  bool has_link_near_material = false;
  VP_TRY(measure_overburden_of_start(search, context, &of_start));
  VP_TRY(find_link_near_material(search, &has_link_near_material));

  vp_implicit_problem problem = vp_plan_implicit_attempt(search);
  vp_implicit_astar *forward = &search->workspace->implicit[VP_PROOF_FORWARD];
  VP_TRY(vp_implicit_astar_begin(forward, &problem, of_start));
  VP_TRY(vp_implicit_astar_seed(forward, progress->start, 0));
  problem.backward = true;
  problem.ignores_overburden = has_link_near_material;
  problem.bound = vp_bound_scaled(problem.bound, has_link_near_material ? 0 : VP_ONE);
  VP_TRY(vp_implicit_astar_begin(&search->workspace->implicit[VP_PROOF_BACKWARD], &problem, of_start));

  bool has_useful_link = forward->heuristic.tables->short_cuts.ranked_count > 0;
  if (has_useful_link || of_start.cell_cost > 0) {
    progress->first_side = VP_PROOF_FORWARD;
  }
  progress->side = progress->first_side;
  progress->next_check = has_useful_link ? UINT64_MAX : VP_IMPLICIT_FIRST_SIDE_TURN;
  progress->attempt_state = VP_ATTEMPT_RUNNING;
  return VP_OK;
}

/* What the side that is running may have done when the allowance is used up. */
static uint64_t most_work_of_side(const vp_search *search) {
  uint64_t allowance = VP_IMPLICIT_WORK + VP_IMPLICIT_WORK_A_CELL * (uint64_t)fmax(0, distance_to_goals(search));
  uint64_t limit = vp_search_within_half_of_work(search, allowance);
  const vp_workspace *workspace = search->workspace;
  uint64_t spent = workspace->astar.expansions + workspace->implicit[vp_other_side(search->progress.side)].work;
  return limit > spent ? limit - spent : 0;
}

static uint64_t work_so_far(const vp_search *search) {
  const vp_workspace *workspace = search->workspace;
  uint64_t work = workspace->astar.expansions;
  for (int side = 0; side < VP_PROOF_SIDES && search->progress.attempt_state == VP_ATTEMPT_RUNNING; side++) {
    work += workspace->implicit[side].work;
  }
  return work;
}

static void end_attempt(vp_search *search) {
  VP_ASSERT(search->progress.attempt_state == VP_ATTEMPT_RUNNING);
  search->workspace->astar.expansions = work_so_far(search);
  search->progress.attempt_state = VP_ATTEMPT_NOT_STARTED;
}

/* VP_OK on arrival, VP_NOT_FOUND once a side or the allowance has run out, and VP_PENDING to be called again. */
static vp_status take_turn(vp_search *search, vp_run_context *context) {
  vp_progress *progress = &search->progress;
  if (progress->attempt_state == VP_ATTEMPT_NOT_STARTED) {
    VP_TRY(begin_both_sides(search, context));
  }
  vp_implicit_astar *running = &search->workspace->implicit[progress->side];
  uint64_t most = most_work_of_side(search);
  uint64_t until = progress->next_check < most ? progress->next_check : most;
  vp_status status = vp_implicit_astar_run(running, context, search->traits, until);
  if (status != VP_LIMIT) {
    return status;
  }
  if (running->work >= most) {
    return VP_NOT_FOUND;
  }
  bool has_round_ended = progress->side != progress->first_side;
  if (has_round_ended && vp_plan_greedier_attempt(search, search->workspace->implicit[progress->first_side].work)) {
    end_attempt(search);
    return VP_PENDING;
  }

  progress->side = vp_other_side(progress->side);
  uint64_t turn = progress->side == progress->first_side ? VP_IMPLICIT_FIRST_SIDE_TURN : VP_IMPLICIT_OTHER_SIDE_TURN;
  progress->next_check = search->workspace->implicit[progress->side].work + turn;
  return VP_PENDING;
}

/* ---- The path ---- */

static vp_status write_path(vp_search *search, vp_run_context *context, vp_path *path) {
  const vp_implicit_astar *arrived = &search->workspace->implicit[search->progress.side];
  if (!vp_implicit_astar_steps(arrived, arrived->arrived, &path->steps)) {
    return VP_NO_MEMORY;
  }
  return vp_end_at_first_goal(search, context, path);
}

static vp_status extract(vp_search *search, vp_run_context *context) {
  vp_path *path = vp_search_new_path(search);
  if (!path) {
    return VP_NO_MEMORY;
  }
  VP_TRY(vp_search_take_unchecked_path(search, path, write_path(search, context, path)));
  search->progress.replayed = 0;
  return VP_OK;
}

/* The results of take_turn(), with those of vp_check_path() on arrival. */
static vp_status run_attempt(vp_search *search, vp_run_context *context, vp_path **path, uint32_t *broken) {
  if (!search->unchecked_path) {
    VP_TRY(take_turn(search, context));
    VP_TRY(extract(search, context));
  }
  return vp_check_path(search, context, path, broken);
}

static void take_path(vp_search *search, vp_path *path) {
  search->progress.reachability = VP_WAY_EXISTS;
  if (search->progress.walk == VP_WALK_PUT_OFF) {
    search->fallback_path = path;
    hand_over(search);
  } else {
    vp_answer_with_path(search, path);
  }
}

vp_status vp_stage_implicit_attempt(vp_search *search, vp_run_context *context) {
  VP_TRY(vp_prove_relaxed(search, context, work_so_far(search)));
  if (search->progress.reachability == VP_WAY_RULED_OUT) {
    vp_search_end(search, search->progress.no_way_reason, VP_LIMIT_NONE);
    return VP_OK;
  }

  vp_path *path = NULL;
  uint32_t broken = 0;
  vp_status status = run_attempt(search, context, &path, &broken);
  if (status == VP_NOT_FOUND) {
    hand_over(search);
    return VP_OK;
  }
  if (status != VP_OK) {
    return status == VP_PENDING ? VP_OK : status;
  }

  end_attempt(search);
  vp_limit limit = vp_limit_broken_by(search, path, broken);
  if (limit == VP_LIMIT_NONE) {
    take_path(search, path);
    return VP_OK;
  }

  if (limit != VP_LIMIT_OWN_EDITS || !vp_ban_implicit_step(search, path, broken)) {
    hand_over(search);
  }
  vp_path_free(&search->world->memory, path);
  return VP_OK;
}
