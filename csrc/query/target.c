#include "query/target.h"

#include "tile/agent.h"

vp_status vp_note_target_at(vp_search *search, vp_run_context *context, vp_pos end, vp_path *path) {
  const vp_astar *astar = &search->workspace->astar;
  path->has_target = vp_resolved_goal_target(astar->goals, &astar->goals->items[astar->goal], end, &path->target);
  return vp_view_report(astar->goals->view, context->build.wanted);
}

vp_status vp_end_at_first_goal(vp_search *search, vp_run_context *context, vp_path *path) {
  const vp_goals *goals = &search->goals;
  uint32_t count = 0;
  uint32_t goal = VP_NO_GOAL;
  while (goal == VP_NO_GOAL && count < path->steps.count) {
    goal = vp_goals_first_met(goals, path->steps.items[count].pos);
    count++;
  }
  VP_TRY(vp_view_report(goals->view, context->build.wanted));
  if (goal == VP_NO_GOAL) {
    return VP_NOT_FOUND;
  }

  path->goal = goal;
  path->steps.count = count;
  path->has_target =
      vp_resolved_goal_target(goals, &goals->items[goal], path->steps.items[count - 1].pos, &path->target);
  return vp_view_report(goals->view, context->build.wanted);
}

/* With all the path's edits made. */
static bool ends_within_reach(vp_cell_eval *eval, const vp_goals *goals, const vp_path *path) {
  vp_reach reach = vp_resolved_goal_reach(goals, &goals->items[path->goal]);
  vp_pos end = path->steps.items[path->steps.count - 1].pos;
  vp_box near = vp_box_grow(vp_box_of(end, reach.block), eval->rules->place_reach);
  vp_map edited = VP_MAP_OF(vp_entry);
  eval->edited = &edited;
  for (uint32_t i = 0; i < path->edits.count; i++) {
    if (vp_box_has(near, path->edits.items[i].pos)) {
      vp_eval_record_edit(eval, &edited, path->edits.items[i]);
    }
  }

  bool is_within = vp_within_reach(eval, end, reach);
  eval->edited = NULL;
  vp_map_free(&eval->view->world->memory, &edited);
  return is_within;
}

vp_status vp_check_own_view(vp_search *search, vp_run_context *context, const vp_path *path, uint32_t *broken) {
  bool is_whole = *broken >= path->steps.count;
  if (!is_whole || !path->has_target || path->edits.count == 0 ||
      search->goals.items[path->goal].kind != VP_GOAL_REACH) {
    return VP_OK;
  }

  vp_cell_eval eval = vp_search_cell_eval(search);
  vp_view_set_asking(eval.view, true);
  if (!ends_within_reach(&eval, &search->goals, path)) {
    *broken = path->steps.count - 1;
  }
  vp_view_set_asking(eval.view, false);
  return vp_view_report(eval.view, context->build.wanted);
}

vp_status vp_check_target(vp_search *search) {
  const vp_path *path = search->path;
  const vp_resolved_goal *goal = &search->goals.items[path->goal];
  if (!path->has_target || path->partial || !vp_resolved_goal_reads_cells(goal)) {
    return VP_OK;
  }

  vp_eval_session session;
  VP_TRY(vp_eval_session_open(&session, search->agent));
  vp_view_set_reader(&session.view, search->profile->rules.can, search->assumption);
  vp_goals goals = search->goals;
  goals.view = &session.view;
  bool holds = goal->kind == VP_GOAL_REACH ? ends_within_reach(&session.cell_eval, &goals, path)
                                           : vp_resolved_goal_takes_block(&goals, goal, path->target);
  return vp_eval_session_close(&session, holds ? VP_OK : VP_UNREACHABLE);
}

vp_status vp_find_place_at_goal(vp_search *search, vp_run_context *context, uint32_t edits) {
  const vp_resolved_goal *goal = &search->goals.items[0];
  vp_cell_eval eval = vp_search_cell_eval(search);
  bool found = false;
  VP_EACH (pos, goal->box) {
    if (!found && vp_resolved_goal_met(&search->goals, goal, pos)) {
      vp_view_set_asking(eval.view, true);
      found = vp_eval_place(&eval, pos, edits) == VP_YES;
    }
  }
  vp_view_set_asking(eval.view, false);
  VP_TRY(vp_view_report(eval.view, context->build.wanted));
  return found ? VP_OK : VP_NOT_FOUND;
}
