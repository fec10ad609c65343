#include "path/replay.h"

#include "base/status.h"
#include "path/path.h"
#include "rules/links.h"
#include "tile/agent.h"

typedef enum {
  DERIVE_EDITS, /* each step takes its cheapest move, and that move's edits become the path's */
  CHECK_EDITS   /* each step takes any move that needs only the edits that the path has for it */
} replay_mode;

/* The edits of a path from `first` to before `end`. */
typedef struct {
  uint32_t first, end;
} edit_range;

typedef struct {
  vp_cell_eval *eval;
  const vp_path *path;
  replay_mode mode;
  vp_map edited;           /* the overlay */
  edit_range step_edits;   /* in CHECK_EDITS: those of the step at hand */
  bool drains;             /* the position that has been reached */
  uint32_t spent;          /* of the reserve, by then */
  vp_edits needed;         /* scratch */
  vp_directed_links links; /* scratch */
  vp_eval_memo memo;       /* of the world with the overlay as it is now */
} replay_state;

/* How a step is made. The result's answer is VP_NO if it cannot be. */
typedef struct {
  const vp_directed_move *move; /* NULL for a link */
  vp_move_result result;
  vp_symbol action;
} step_choice;

static void begin_replay(replay_state *replay, vp_cell_eval *eval, const vp_path *path, replay_mode mode) {
  VP_ASSERT(path->steps.count > 0 && !eval->edited && !eval->eval_memo);
  *replay = (replay_state){.eval = eval, .path = path, .mode = mode, .edited = VP_MAP_OF(vp_entry)};
  vp_eval_memo_empty(&replay->memo);
  eval->edited = &replay->edited;
  eval->eval_memo = &replay->memo;
}

static void end_replay(replay_state *replay) {
  vp_memory *memory = &replay->eval->view->world->memory;
  replay->eval->edited = NULL;
  replay->eval->eval_memo = NULL;
  vp_map_free(memory, &replay->edited);
  VP_DISCARD(memory, replay->needed);
  VP_DISCARD(memory, replay->links);
}

static void apply_edit(replay_state *replay, vp_edit edit) {
  vp_eval_record_edit(replay->eval, &replay->edited, edit);
  vp_eval_memo_empty(&replay->memo);
}

static void apply_edits(replay_state *replay, edit_range range) {
  VP_ASSERT(range.end <= replay->path->edits.count);
  for (uint32_t i = range.first; i < range.end; i++) {
    apply_edit(replay, replay->path->edits.items[i]);
  }
}

/* Recording an edit reads its cell, so those that cannot matter are left out, and their chunks are not needed. */
static void apply_edits_within(replay_state *replay, edit_range range, vp_box chunks) {
  for (uint32_t i = range.first; i < range.end; i++) {
    if (vp_box_has(chunks, vp_chunk_of(replay->path->edits.items[i].pos))) {
      apply_edit(replay, replay->path->edits.items[i]);
    }
  }
}

/* ---- Choosing the move of one step ---- */

static bool step_has_edit(const replay_state *replay, vp_edit edit) {
  for (uint32_t i = replay->step_edits.first; i < replay->step_edits.end; i++) {
    const vp_edit *listed = &replay->path->edits.items[i];
    if (vp_same(listed->pos, edit.pos) && listed->kind == edit.kind) {
      return true;
    }
  }
  return false;
}

/* Whether the mode allows the edits that a move needs. */
static bool edits_allowed(replay_state *replay, const vp_directed_move *move, vp_pos from, int32_t dy,
                          const vp_move_result *result) {
  if (replay->mode == DERIVE_EDITS || move->edit == VP_EDIT_NONE) {
    return true;
  }

  replay->needed.count = 0;
  vp_eval_list_edits(replay->eval, move, from, dy, result, 0, &replay->needed);
  for (uint32_t i = 0; i < replay->needed.count; i++) {
    if (!step_has_edit(replay, replay->needed.items[i])) {
      return false;
    }
  }
  return true;
}

/* Of two that cost the same, the earlier stays. */
static bool improves_on(const step_choice *best, uint32_t cost) {
  return best->result.answer == VP_NO || cost < best->result.cost;
}

/* Moves between the same two cells rise alike, and the ground multiplies their costs alike. */
static bool is_dominated(const step_choice *best, const vp_directed_move *move) {
  if (!best->move) {
    return false;
  }
  int32_t rise = best->result.rise;
  return vp_move_dominates((vp_rival_move){best->move, vp_directed_move_cost(best->move, rise)},
                           (vp_rival_move){move, vp_directed_move_cost(move, rise)});
}

static bool lists_opened_type(const vp_rules *rules, vp_type_list list) {
  for (uint32_t i = 0; i < list.count; i++) {
    if (rules->types.items[vp_type_list_at(rules, list, i)].edit == VP_EDIT_OPEN) {
      return true;
    }
  }
  return false;
}

/* Of the checks in `waived`, those that concern this move's types or edit. */
static uint32_t waivers_for(const vp_rules *rules, const vp_directed_move *move, uint32_t waived) {
  uint32_t applicable = lists_opened_type(rules, move->from) ? VP_WAIVE_FROM : 0;
  applicable |= lists_opened_type(rules, move->into) ? VP_WAIVE_INTO : 0;
  applicable |= move->edit == VP_EDIT_OPEN ? VP_WAIVE_EDIT : 0;
  return waived & applicable;
}

/* The edits before this step are in the overlay, so a move that has to assume one at its start will not do. */
static void consider_moves(replay_state *replay, vp_pos from, vp_pos to, uint32_t waived, step_choice *best) {
  const vp_rules *rules = replay->eval->rules;
  /* The ends of a link may be more than 2^31 apart. */
  int64_t dx = (int64_t)to.x - from.x;
  int64_t dy = (int64_t)to.y - from.y;
  int64_t dz = (int64_t)to.z - from.z;

  for (uint32_t i = 0; i < rules->directed_moves.count; i++) {
    const vp_directed_move *move = &rules->directed_moves.items[i];
    if (move->by.x != dx || move->by.z != dz || !vp_directed_move_allows_dy(move, dy) || is_dominated(best, move)) {
      continue;
    }
    uint32_t own_waivers = waived ? waivers_for(rules, move, waived) : 0;
    vp_move_result result = vp_eval_move_waiving(replay->eval, move, from, (int32_t)dy, own_waivers);
    if (result.answer != VP_YES || !improves_on(best, result.cost)) {
      continue;
    }
    if (!edits_allowed(replay, move, from, (int32_t)dy, &result)) {
      continue;
    }

    *best = (step_choice){move, result, move->action};
    if (replay->mode == CHECK_EDITS) {
      return;
    }
  }
}

static void consider_links(replay_state *replay, vp_pos from, vp_pos to, step_choice *best) {
  vp_cell_eval *eval = replay->eval;
  if (!vp_list_directed_links(eval->view->world, eval->rules, (vp_box){from, from}, false, &replay->links)) {
    eval->view->failed = true;
  }

  for (uint32_t i = 0; i < replay->links.count; i++) {
    const vp_directed_link *link = &replay->links.items[i];
    if (vp_same(link->to, to) && improves_on(best, link->cost) && vp_eval_place(eval, to, VP_WITHOUT_EDIT) == VP_YES) {
      vp_move_result result = {.answer = VP_YES, .cost = link->cost};
      *best = (step_choice){NULL, result, link->action};
    }
  }
}

static bool is_passable(const vp_trait *trait) {
  if (vp_trait_is(trait, VP_TAG_HAZARD)) {
    return false;
  }
  bool is_fluid = vp_trait_is(trait, VP_TAG_LIQUID) && !vp_trait_is(trait, VP_TAG_SOLID);
  return is_fluid || vp_trait_is(trait, VP_TAG_OPEN) || vp_trait_is(trait, VP_TAG_DOOR);
}

static bool has_room(vp_cell_eval *eval, vp_pos pos) {
  vp_swept body = vp_eval_body(eval, pos);
  vp_box cells = vp_swept_cells(&body);
  VP_EACH (offset, cells) {
    const vp_trait *trait = vp_eval_swept_cell(eval, pos, &body, offset);
    if (trait && !is_passable(trait)) {
      return false;
    }
  }
  return true;
}

/* Whether the body at a step is where the path has opened a door, by the end of the step `through`, and nothing has
 * taken its room since. */
static bool is_in_opening(const replay_state *replay, uint32_t index, uint32_t through) {
  const vp_path *path = replay->path;
  vp_box body = vp_box_shift(replay->eval->rules->body, path->steps.items[index].pos);
  body.max.y++; /* for feet that are raised in their cell */
  for (uint32_t i = 0; i < path->edits.count && path->edits.items[i].step <= through; i++) {
    if (path->edits.items[i].kind == VP_EDIT_OPEN && vp_box_has(body, path->edits.items[i].pos)) {
      return has_room(replay->eval, path->steps.items[index].pos);
    }
  }
  return false;
}

static bool step_opens(const replay_state *replay) {
  for (uint32_t i = replay->step_edits.first; i < replay->step_edits.end; i++) {
    if (replay->path->edits.items[i].kind == VP_EDIT_OPEN) {
      return true;
    }
  }
  return false;
}

/* A hatch that is open leaves nothing by which its type could be known, and the body may be in mid-air there. So the
 * position keeps that type for the path which opens it, and a move may find its door opened already. */
static uint32_t waivers_of_openings(const replay_state *replay, uint32_t index) {
  uint32_t waived = is_in_opening(replay, index - 1, index) ? VP_WAIVE_FROM : 0;
  waived |= is_in_opening(replay, index, index) ? VP_WAIVE_INTO : 0;
  waived |= step_opens(replay) ? VP_WAIVE_EDIT : 0;
  return waived;
}

static step_choice choose_move(replay_state *replay, uint32_t index) {
  VP_ASSERT(index > 0 && index < replay->path->steps.count);
  vp_pos from = replay->path->steps.items[index - 1].pos;
  const vp_waypoint *step = &replay->path->steps.items[index];

  step_choice best = {0};
  consider_moves(replay, from, step->pos, 0, &best);
  if (step->is_link || !best.move) {
    consider_links(replay, from, step->pos, &best);
  }
  uint32_t waived = best.result.answer == VP_NO ? waivers_of_openings(replay, index) : 0;
  if (waived) {
    consider_moves(replay, from, step->pos, waived, &best);
  }
  return best;
}

/* ---- The reserve ---- */

/* What the unbroken run of draining moves that ends at a step has cost, as the path has it; 0 if the step refills. */
static uint32_t spent_at(const vp_path *path, uint32_t index) {
  const vp_waypoint *steps = path->steps.items;
  uint32_t first = index;
  while (first > 0 && steps[first].drains) {
    first--;
  }
  return steps[index].cost - steps[first].cost;
}

static void start_spending(replay_state *replay, uint32_t index) {
  replay->drains = replay->path->steps.items[index].drains;
  replay->spent = spent_at(replay->path, index);
}

/* Takes a move whose edits are in the overlay. False if that overdraws the reserve. */
static bool spend(replay_state *replay, vp_pos end, uint32_t cost) {
  bool drains = vp_eval_drains(replay->eval, end);
  uint32_t spent = drains || replay->drains ? vp_capped((uint64_t)replay->spent + cost) : 0;
  replay->drains = drains;
  replay->spent = drains ? spent : 0;
  return spent <= replay->eval->rules->reserve;
}

/* ---- Deriving a path's actions, costs and edits ---- */

/* A body that starts in a shut door opens it before its first move. */
static void open_doors_at_start(replay_state *replay, vp_path *path) {
  vp_cell_eval *eval = replay->eval;
  vp_pos start = path->steps.items[0].pos;
  if (path->steps.count < 2 || vp_eval_place(eval, start, VP_WITHOUT_EDIT) != VP_NO ||
      vp_eval_place(eval, start, vp_edit_bit(VP_EDIT_OPEN)) == VP_NO) {
    return;
  }

  vp_swept body = vp_eval_body(eval, start);
  vp_eval_list_removals(eval, VP_EDIT_OPEN, start, &body, 1, &path->edits);
  apply_edits(replay, (edit_range){0, path->edits.count});
}

/* False if the step overdraws the reserve. */
static bool take_step(replay_state *replay, vp_path *path, uint32_t index, const step_choice *choice) {
  const vp_waypoint *previous = &path->steps.items[index - 1];
  vp_waypoint *step = &path->steps.items[index];
  step->cost = vp_capped((uint64_t)previous->cost + vp_avoiding_cost(path->avoidance, step->pos, choice->result.cost));
  step->action = choice->action;
  step->is_link = !choice->move;
  vp_waypoint_set_stance(step, replay->eval);

  if (!step->is_link) {
    uint32_t first_edit = path->edits.count;
    int32_t dy = step->pos.y - previous->pos.y;
    vp_eval_list_edits(replay->eval, choice->move, previous->pos, dy, &choice->result, index, &path->edits);
    apply_edits(replay, (edit_range){first_edit, path->edits.count});
  }
  bool has_reserve = spend(replay, step->pos, choice->result.cost);
  step->drains = replay->drains;
  return has_reserve;
}

static void derive_start(replay_state *replay, vp_path *path) {
  vp_waypoint *start = &path->steps.items[0];
  path->edits.count = 0;
  open_doors_at_start(replay, path);
  vp_waypoint_set_stance(start, replay->eval);
  start->drains = vp_eval_drains(replay->eval, start->pos);
}

/* Applies those of the path's edits that the steps from `first` to `last` might read. */
static void apply_edits_near(replay_state *replay, uint32_t first, uint32_t last) {
  const vp_path *path = replay->path;
  vp_box cells = vp_no_box();
  for (uint32_t i = first; i <= last; i++) {
    cells = vp_box_union(cells, vp_box_shift(replay->eval->rules->end_reach, path->steps.items[i].pos));
  }
  apply_edits_within(replay, (edit_range){0, path->edits.count}, vp_box_chunks(cells));
}

void vp_path_drop_edits_from(vp_path *path, uint32_t step) {
  while (path->edits.count > 0 && path->edits.items[path->edits.count - 1].step >= step) {
    path->edits.count--;
  }
}

bool vp_path_replay_some(vp_cell_eval *eval, vp_path *path, uint32_t *next, uint32_t count) {
  VP_ASSERT(*next < path->steps.count);
  replay_state replay;
  begin_replay(&replay, eval, path, DERIVE_EDITS);
  if (*next <= 1) {
    derive_start(&replay, path);
    *next = 1;
  } else {
    vp_path_drop_edits_from(path, *next);
  }

  uint32_t end = count < path->steps.count - *next ? *next + count : path->steps.count;
  if (*next > 1) {
    apply_edits_near(&replay, *next - 1, end - 1);
  }
  start_spending(&replay, *next - 1);
  path->overdraws = false;
  for (; *next < end; (*next)++) {
    step_choice choice = choose_move(&replay, *next);
    if (choice.result.answer == VP_NO) {
      break;
    }
    if (!take_step(&replay, path, *next, &choice)) {
      path->overdraws = true;
      break;
    }
  }
  end_replay(&replay);
  return *next == end;
}

void vp_path_replay(vp_cell_eval *eval, vp_path *path) {
  replay_state replay;
  begin_replay(&replay, eval, path, DERIVE_EDITS);
  vp_waypoint *steps = path->steps.items;
  derive_start(&replay, path);

  uint32_t old_total = 0;
  for (uint32_t i = 1; i < path->steps.count; i++) {
    uint32_t old_move_cost = steps[i].cost - old_total;
    old_total = steps[i].cost;

    step_choice choice = steps[i].escapes ? (step_choice){0} : choose_move(&replay, i);
    if (choice.result.answer != VP_NO) {
      take_step(&replay, path, i, &choice);
      continue;
    }
    steps[i].cost = vp_capped((uint64_t)steps[i - 1].cost + old_move_cost);
  }
  end_replay(&replay);
}

/* ---- Checking a path ---- */

vp_box vp_path_chunks_of_step(const vp_path *path, uint32_t index) {
  const vp_waypoint *step = &path->steps.items[index];
  vp_pos from = index == 0 || step->is_link ? step->pos : path->steps.items[index - 1].pos;
  return vp_box_chunks(vp_box_grow(vp_box_of(step->pos, from), path->agent->profile->rules.end_reach));
}

vp_box vp_path_chunks_of_steps(const vp_path *path, uint32_t first, uint32_t last) {
  VP_ASSERT(first <= last && last < path->steps.count);
  vp_box chunks = vp_path_chunks_of_step(path, first);
  for (uint32_t i = first + 1; i <= last; i++) {
    chunks = vp_box_union(chunks, vp_path_chunks_of_step(path, i));
  }
  return chunks;
}

/* The edits from the one numbered `first` on that belong to `step` or an earlier one. */
static edit_range edits_through(const vp_path *path, uint32_t first, uint32_t step) {
  edit_range range = {first, first};
  while (range.end < path->edits.count && path->edits.items[range.end].step <= step) {
    range.end++;
  }
  return range;
}

/* Whether the agent can be at the step `from`, given the edits made so far. At the path's start it may stand in a shut
 * door, so the first move's edits that open one are taken as made too. */
static bool can_start_at(replay_state *replay, uint32_t from, edit_range made) {
  vp_cell_eval *eval = replay->eval;
  const vp_path *path = replay->path;
  vp_pos start = path->steps.items[from].pos;
  if (path->steps.items[from].escapes || vp_eval_place(eval, start, VP_WITHOUT_EDIT) == VP_YES) {
    return true;
  }
  if (from > 0) {
    return is_in_opening(replay, from, from);
  }
  if (path->steps.count == 1) {
    return vp_eval_place(eval, start, vp_edit_bit(VP_EDIT_OPEN)) == VP_YES;
  }

  vp_box nearby = vp_box_shift(eval->rules->place_reach, start);
  edit_range of_first_move = edits_through(path, made.end, 1);
  for (uint32_t i = of_first_move.first; i < of_first_move.end; i++) {
    vp_edit edit = path->edits.items[i];
    if (edit.kind == VP_EDIT_OPEN && vp_box_has(nearby, edit.pos)) {
      apply_edit(replay, edit);
    }
  }
  return vp_eval_place(eval, start, VP_WITHOUT_EDIT) == VP_YES || is_in_opening(replay, 0, 1);
}

/* The first step from `from` to `last` that cannot be made, or the one after `last`. */
static uint32_t first_broken_step(replay_state *replay, uint32_t from, uint32_t last) {
  const vp_path *path = replay->path;
  edit_range made = edits_through(path, 0, from);
  if (made.end > 0) {
    apply_edits_within(replay, made, vp_path_chunks_of_steps(path, from, last));
  }
  if (!can_start_at(replay, from, made)) {
    return from;
  }

  start_spending(replay, from);
  for (uint32_t step = from + 1; step <= last; step++) {
    if (path->steps.items[step].escapes) {
      continue;
    }
    replay->step_edits = edits_through(path, made.end, step);
    step_choice choice = choose_move(replay, step);
    if (choice.result.answer == VP_NO) {
      return step;
    }
    apply_edits(replay, replay->step_edits);
    made.end = replay->step_edits.end;
    if (!spend(replay, path->steps.items[step].pos, choice.result.cost)) {
      return step;
    }
  }
  return last + 1;
}

vp_status vp_path_check_by_replay(const vp_path *path, uint32_t from, uint32_t last, uint32_t *broken) {
  vp_eval_session session;
  VP_TRY(vp_eval_session_open(&session, path->agent));
  vp_view_set_reader(&session.view, session.cell_eval.rules->can, path->assumption);

  replay_state replay;
  begin_replay(&replay, &session.cell_eval, path, CHECK_EDITS);
  *broken = first_broken_step(&replay, from, last);
  end_replay(&replay);
  return vp_eval_session_close(&session, *broken <= last ? VP_UNREACHABLE : VP_OK);
}

/* ---- The way back ---- */

/* In CHECK_EDITS with no edits for the step, only a move that edits nothing is chosen. */
static bool has_move_back(replay_state *replay, uint32_t index) {
  vp_pos from = replay->path->steps.items[index].pos;
  vp_pos to = replay->path->steps.items[index - 1].pos;
  step_choice best = {0};
  consider_moves(replay, from, to, 0, &best);
  if (!best.move) {
    consider_links(replay, from, to, &best);
  }
  return best.result.answer != VP_NO;
}

vp_status vp_stretch_reversible(vp_stretch stretch, uint32_t *last) {
  const vp_path *path = stretch.path;
  VP_ASSERT(stretch.first <= stretch.last && stretch.last < path->steps.count);
  vp_eval_session session;
  VP_TRY(vp_eval_session_open(&session, path->agent));

  replay_state replay;
  begin_replay(&replay, &session.cell_eval, path, CHECK_EDITS);
  uint32_t next_edit = edits_through(path, 0, stretch.first).end;
  uint32_t end = next_edit < path->edits.count ? path->edits.items[next_edit].step : path->steps.count;
  *last = stretch.first;
  while (*last < stretch.last && *last + 1 < end && has_move_back(&replay, *last + 1)) {
    (*last)++;
  }
  end_replay(&replay);
  return vp_eval_session_close(&session, VP_OK);
}

uint32_t vp_path_first_one_way_step(vp_cell_eval *eval, const vp_path *path) {
  replay_state replay;
  begin_replay(&replay, eval, path, CHECK_EDITS);
  apply_edits(&replay, (edit_range){0, path->edits.count});
  uint32_t step = 1;
  while (step < path->steps.count && has_move_back(&replay, step)) {
    step++;
  }
  end_replay(&replay);
  return step;
}
