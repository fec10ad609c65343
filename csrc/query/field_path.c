/* The rest of a field's way from one position, as a path. The cells come from the field's next moves, and a replay
 * gives them their heights and edits. Host's thread only. */
#include "path/replay.h"
#include "query/field.h"
#include "tile/agent.h"

/* It reads the floods themselves, since a read of the field would snap away from a cell that has yet to be dug. */
static vp_status list_steps(const vp_field *field, vp_pos pos, uint32_t most_moves, vp_path *path) {
  vp_world *world = field->agent->world;
  vp_waypoint step = {.pos = pos, .action = VP_WORD_START};
  for (;;) {
    vp_field_reading found = vp_field_read(field, step.pos);
    const vp_field_cell *cell = found.at.cell;
    if (!cell) {
      return VP_NOT_FOUND;
    }
    if (!VP_PUSH(&world->memory, path->steps, step)) {
      return VP_NO_MEMORY;
    }

    if (cell->cost == 0) {
      const vp_goals *goals = &field->layers[found.layer].search->goals;
      uint32_t met = vp_goals_first_met(goals, step.pos);
      path->goal = met == VP_NO_GOAL ? 0 : met;
      path->has_target = vp_resolved_goal_target(goals, &goals->items[path->goal], step.pos, &path->target);
      return VP_OK;
    }
    if (most_moves > 0 && path->steps.count > most_moves) {
      path->partial = true;
      return VP_OK;
    }
    const vp_flood_move *move = vp_next_move(&found);
    step.pos = vp_end_of_flood_move(move, step.pos);
    step.is_link = move->is_link;
  }
}

/* VP_NOT_FOUND if the way does not hold. With a limit on its moves, those before the break will do. */
static vp_status trace_way(const vp_field *field, vp_cell_eval *eval, vp_pos pos, uint32_t most_moves, vp_path *path) {
  VP_TRY(list_steps(field, pos, most_moves, path));

  uint32_t holding = 0;
  if (vp_path_replay_some(eval, path, &holding, path->steps.count)) {
    return VP_OK;
  }
  if (most_moves == 0 || holding < 2) {
    return VP_NOT_FOUND;
  }
  path->steps.count = holding;
  path->partial = true;
  return VP_OK;
}

static vp_status fill_path(vp_field *field, const vp_field *answering, vp_pos pos, vp_point offset, uint32_t most_moves,
                           vp_path *path) {
  vp_eval_session session;
  VP_TRY(vp_eval_session_open(&session, field->agent));
  vp_run_context context = {.build = vp_host_build_context(field->agent->profile)};
  vp_snap_options how = {.snap = field->query.snap, .radius = field->query.snap_radius, .offset = offset};
  vp_status status = vp_snap_end(&session.cell_eval, &context, how, &pos);
  if (status == VP_OK) {
    status = trace_way(answering, &session.cell_eval, pos, most_moves, path);
  }
  status = vp_eval_session_close(&session, status);
  if (status != VP_NOT_FOUND) {
    return status;
  }
  if (vp_field_pending(field)) {
    return VP_PENDING;
  }
  field->limit = VP_LIMIT_OWN_EDITS;
  return VP_LIMIT;
}

vp_status vp_field_path(vp_field *field, vp_pos pos, vp_point offset, uint32_t most_moves, vp_path **result) {
  vp_world *world = field->agent->world;
  VP_TRY(vp_check_offset(world, offset));
  vp_field_answer answer;
  VP_TRY(vp_field_ask(field, pos, offset, &answer));

  vp_path *path = vp_path_create(world, field->agent->profile);
  vp_status status = path ? fill_path(field, answer.field, pos, offset, most_moves, path) : VP_NO_MEMORY;
  if (status != VP_OK) {
    vp_path_free(&world->memory, path);
    return status;
  }
  vp_path_hand_over(path, field->agent);
  *result = path;
  return VP_OK;
}
