#include "search/escape.h"

#include "base/status.h"
#include "base/tuning.h"
#include "search/snap.h"

typedef struct {
  vp_escape *escape;
  vp_cell_eval *of_places; /* on the query's view */
  vp_cell_eval of_moves;   /* on the escape's */
  vp_run_context *run_context;
  vp_memory *memory;
  vp_pos towards;
} escape_run;

static vp_status relax(escape_run *run, vp_waypoint step, uint32_t parent) {
  vp_escape *escape = run->escape;
  vp_escape_node node = {.step = step, .parent = parent};
  uint32_t known = vp_map_value(&escape->numbers, step.pos);
  uint32_t number = known ? known - 1 : escape->nodes.count;
  if (known && escape->nodes.items[number].step.cost <= step.cost) {
    return VP_OK;
  }

  if (known) {
    escape->nodes.items[number] = node;
  } else if (!VP_PUSH(run->memory, escape->nodes, node) ||
             !vp_map_put(run->memory, &escape->numbers, step.pos, number + 1)) {
    return VP_NO_MEMORY;
  }
  return vp_heap_push(run->memory, &escape->queue, (uint64_t)step.cost << 32 | number) ? VP_OK : VP_NO_MEMORY;
}

static vp_status note_unloaded(escape_run *run, vp_pos pos) {
  if (run->escape->met_unloaded) {
    return VP_OK;
  }
  run->escape->unloaded = vp_unloaded_chunk_near(&run->of_moves, pos);
  VP_TRY(vp_view_report(run->of_moves.view, run->run_context->build.wanted));
  run->escape->met_unloaded = true;
  return VP_OK;
}

/* From the highest end down, since a drop ends above the first full cell. */
static vp_status follow_move(escape_run *run, uint32_t number, const vp_directed_move *move) {
  vp_cell_eval *eval = &run->of_moves;
  vp_waypoint from = run->escape->nodes.items[number].step;
  if (vp_eval_rule(eval, move->when, from.pos, move->turn, NULL) == VP_NO) {
    return VP_OK;
  }

  for (int32_t dy = move->max_dy; dy >= move->min_dy; dy--) {
    vp_pos end = vp_add(from.pos, vp_directed_move_offset(move, dy));
    if (vp_directed_move_scans_down(move, dy) && vp_eval_stops(eval, end)) {
      break;
    }
    vp_move_result result = vp_eval_move_waiving(eval, move, from.pos, dy, VP_WAIVE_FROM | VP_WAIVE_INTO);
    VP_TRY(vp_view_report(eval->view, run->run_context->build.wanted));
    if (result.answer == VP_MAYBE) {
      VP_TRY(note_unloaded(run, end));
    }
    if (result.answer != VP_YES) {
      continue;
    }
    vp_waypoint step = {
        .pos = end, .cost = vp_capped((uint64_t)from.cost + result.cost), .action = move->action, .escapes = true};
    vp_waypoint_set_stance(&step, eval);
    VP_TRY(relax(run, step, number));
  }
  return VP_OK;
}

static void note_exit(escape_run *run, uint32_t number) {
  vp_escape *escape = run->escape;
  uint64_t distance2 = vp_distance2(escape->nodes.items[number].step.pos, run->towards);
  if (!escape->exit || distance2 < vp_distance2(escape->nodes.items[escape->exit].step.pos, run->towards)) {
    escape->exit = number;
  }
}

/* It may be repeated after an interruption. Once there is an exit, only others that cost as little are sought. */
static vp_status settle(escape_run *run, uint32_t number) {
  vp_escape *escape = run->escape;
  const vp_rules *rules = run->of_moves.rules;
  bool is_place = vp_eval_place(run->of_places, escape->nodes.items[number].step.pos, VP_WITHOUT_EDIT) == VP_YES;
  VP_TRY(vp_view_report(run->of_places->view, run->run_context->build.wanted));
  if (is_place) {
    note_exit(run, number);
  }

  for (uint32_t i = 0; i < rules->escape_moves.count && !escape->exit; i++) {
    VP_TRY(follow_move(run, number, &rules->escape_moves.items[i]));
  }
  VP_TRY(vp_view_report(run->of_moves.view, run->run_context->build.wanted));
  escape->nodes.items[number].settled = true;
  return VP_OK;
}

static bool is_finished(const vp_escape *escape) {
  if (escape->queue.count == 0) {
    return true;
  }
  if (escape->exit) {
    return escape->queue.items[0] >> 32 > escape->nodes.items[escape->exit].step.cost;
  }
  return escape->nodes.count >= VP_MOST_ESCAPE_CELLS;
}

static vp_status search(escape_run *run) {
  vp_escape *escape = run->escape;
  for (uint32_t count = 1; !is_finished(escape); count++) {
    /* A node stays in the queue until it is settled. Every move costs something, so none can get ahead of it. */
    uint32_t number = (uint32_t)escape->queue.items[0];
    if (escape->nodes.items[number].settled) {
      vp_heap_pop(&escape->queue);
      continue;
    }
    VP_TRY(settle(run, number));
    if (count >= VP_ESCAPE_CELLS_BETWEEN_CLOCKS) {
      VP_TRY(vp_check_time(run->run_context));
      count = 0;
    }
  }
  if (escape->exit) {
    return VP_OK;
  }
  return escape->met_unloaded ? VP_UNLOADED : VP_NOT_FOUND;
}

static bool overlaps_obstacle(vp_world *world, vp_box body) {
  bool overlaps = false;
  vp_lock(world);
  for (uint32_t i = 0; i < world->obstacles.count && !overlaps; i++) {
    overlaps = vp_boxes_overlap(world->obstacles.items[i].box, body);
  }
  vp_unlock(world);
  return overlaps;
}

static vp_status begin(escape_run *run, vp_pos from) {
  vp_escape *escape = run->escape;
  vp_view *view = run->of_places->view;

  vp_waypoint start = {.pos = from, .action = VP_WORD_START, .escapes = true};
  vp_waypoint_set_stance(&start, run->of_places);
  VP_TRY(vp_view_report(view, run->run_context->build.wanted));

  vp_view_open(&escape->view, view->world, view->round, true);
  vp_view_set_reader(&escape->view, view->can, view->assumption);
  escape->view.ignores_obstacles = overlaps_obstacle(view->world, vp_box_shift(run->of_places->rules->body, from));
  escape->numbers = VP_MAP_OF(vp_entry);
  return relax(run, start, 0);
}

static vp_status list_steps(const escape_run *run, vp_waypoints *steps) {
  const vp_escape_node *nodes = run->escape->nodes.items;
  uint32_t count = 1;
  for (uint32_t number = run->escape->exit; number != 0; number = nodes[number].parent) {
    count++;
  }
  if (!VP_RESERVE(run->memory, *steps, count)) {
    return VP_NO_MEMORY;
  }

  steps->count = count;
  uint32_t number = run->escape->exit;
  for (uint32_t i = count; i > 0; i--) {
    steps->items[i - 1] = nodes[number].step;
    number = nodes[number].parent;
  }
  return VP_OK;
}

vp_status vp_escape_run(vp_escape *escape, vp_cell_eval *eval, vp_run_context *run_context, vp_pos from, vp_pos towards,
                        vp_waypoints *steps) {
  escape_run run = {.escape = escape,
                    .of_places = eval,
                    .of_moves = {.rules = eval->rules, .traits = eval->traits, .view = &escape->view},
                    .run_context = run_context,
                    .memory = &eval->view->world->memory,
                    .towards = towards};
  if (escape->nodes.count == 0) {
    VP_TRY(begin(&run, from));
  }
  vp_view_retry(&escape->view);
  VP_TRY(search(&run));
  return list_steps(&run, steps);
}

void vp_escape_end(vp_memory *memory, vp_escape *escape) {
  if (!escape->view.world) {
    return;
  }
  vp_view_free(&escape->view);
  VP_DISCARD(memory, escape->nodes);
  vp_map_free(memory, &escape->numbers);
  VP_DISCARD(memory, escape->queue);
  *escape = (vp_escape){0};
}
