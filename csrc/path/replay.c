/* Follows a path on the world as its own edits leave it: to work those edits out, or to check them. */
#include "path/replay.h"

#include "base/status.h"
#include "path/path.h"
#include "tile/agent.h"

typedef struct {
  vp_cell_eval *cell_eval;
  vp_memory *memory;
  vp_map edited;
  vp_edits trial;
  vp_directed_links directed_links;
  const vp_edit *allowed; /* when checking: the only edits that this step may need */
  uint32_t allowed_count;
  bool checking;
} follower;

typedef struct {
  const vp_directed_move *directed_move; /* NULL for a link */
  vp_move_result move_result;
  vp_symbol action;
} choice;

bool vp_apply_edit(vp_cell_eval *cell_eval, vp_map *edited, vp_edit edit) {
  const vp_trait *now = vp_eval_cell(cell_eval, edit.pos);
  if (!vp_trait_is(now, edit.kind == VP_EDIT_PLACE ? VP_TAG_OPEN : vp_edit_tag(edit.kind))) {
    return true;
  }
  return vp_map_put(&cell_eval->view->world->memory, edited, edit.pos,
                    (edit.kind == VP_EDIT_PLACE ? VP_PLACED : VP_AIR) + 1u);
}

static void apply(follower *f, const vp_edit *edits, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    f->cell_eval->view->failed |= !vp_apply_edit(f->cell_eval, &f->edited, edits[i]);
  }
}

static bool all_allowed(const follower *f, const vp_edits *needed) {
  for (uint32_t i = 0; i < needed->count; i++) {
    uint32_t k = 0;
    while (k < f->allowed_count &&
           !(vp_same(f->allowed[k].pos, needed->items[i].pos) && f->allowed[k].kind == needed->items[i].kind)) {
      k++;
    }
    if (k == f->allowed_count) {
      return false;
    }
  }
  return true;
}

static bool edits_fit(follower *f, const vp_directed_move *directed_move, vp_pos from, int32_t dy,
                      const vp_move_result *move_result) {
  if (!f->checking || !directed_move->edit) {
    return true;
  }
  f->trial.count = 0;
  f->cell_eval->view->failed |= !vp_eval_edits(f->cell_eval, directed_move, from, dy, move_result, 0, &f->trial);
  return all_allowed(f, &f->trial);
}

static void consider_links(follower *f, vp_pos from, vp_pos to, choice *best) {
  vp_cell_eval *cell_eval = f->cell_eval;
  cell_eval->view->failed |= !vp_list_directed_links(cell_eval->view->world, cell_eval->rules, (vp_box){from, from},
                                                     false, &f->directed_links);
  for (uint32_t i = 0; i < f->directed_links.count; i++) {
    const vp_directed_link *link = &f->directed_links.items[i];
    if (!vp_same(link->to, to) || (best->move_result.answer && best->move_result.cost <= link->cost) ||
        vp_eval_place(cell_eval, to, VP_AS_IT_IS) != VP_YES) {
      continue;
    }
    *best = (choice){NULL, {.answer = VP_YES, .cost = link->cost, .feet = vp_eval_feet(cell_eval, to)}, link->action};
  }
}

/* The cheapest move between two steps or, when checking, any. The start is a place as it is, its edits being made. */
static choice choose(follower *f, vp_pos from, const vp_waypoint *to) {
  const vp_rules *rules = f->cell_eval->rules;
  int64_t dx = (int64_t)to->pos.x - from.x;
  int64_t dy = (int64_t)to->pos.y - from.y;
  int64_t dz = (int64_t)to->pos.z - from.z;
  choice best = {0};
  for (const vp_directed_move *directed_move = rules->directed_moves.items;
       directed_move && directed_move < rules->directed_moves.items + rules->directed_moves.count &&
       !(f->checking && best.directed_move);
       directed_move++) {
    if (directed_move->by.x != dx || directed_move->by.z != dz || dy < directed_move->min_dy ||
        dy > directed_move->max_dy) {
      continue;
    }
    vp_move_result move_result = vp_eval_move(f->cell_eval, directed_move, from, (int32_t)dy);
    if (move_result.answer != VP_YES || move_result.assumed ||
        (best.directed_move && best.move_result.cost <= move_result.cost)) {
      continue;
    }
    if (edits_fit(f, directed_move, from, (int32_t)dy, &move_result)) {
      best = (choice){directed_move, move_result, directed_move->action};
    }
  }
  if (to->is_link || !best.directed_move) {
    consider_links(f, from, to->pos, &best);
  }
  return best;
}

static follower start_following(vp_cell_eval *cell_eval, bool checking) {
  return (follower){.cell_eval = cell_eval,
                    .memory = &cell_eval->view->world->memory,
                    .edited = VP_MAP_OF(vp_entry),
                    .checking = checking};
}

static void stop_following(follower *f) {
  f->cell_eval->edited = NULL;
  vp_map_free(f->memory, &f->edited);
  VP_DISCARD(f->memory, f->trial);
  VP_DISCARD(f->memory, f->directed_links);
}

/* A body that starts in a shut door opens it before its first move. */
static void open_doors_at_start(follower *f, vp_path *path) {
  vp_pos start = path->steps.items[0].pos;
  if (path->steps.count < 2 || vp_eval_place(f->cell_eval, start, VP_AS_IT_IS) ||
      !vp_eval_place(f->cell_eval, start, 1 << VP_EDIT_OPEN)) {
    return;
  }
  vp_swept body = vp_eval_body(f->cell_eval, start);
  f->cell_eval->view->failed |= !vp_eval_cleared(f->cell_eval, VP_EDIT_OPEN, start, &body, 1, &path->edits);
  apply(f, path->edits.items, path->edits.count);
}

static bool replay_step(follower *f, vp_path *path, uint32_t index) {
  vp_waypoint *step = &path->steps.items[index];
  choice move = choose(f, step[-1].pos, step);
  if (!move.move_result.answer) {
    return false;
  }
  *step = (vp_waypoint){step->pos, vp_capped((uint64_t)step[-1].cost + move.move_result.cost), move.action,
                        (uint8_t)move.move_result.feet, !move.directed_move};
  uint32_t first = path->edits.count;
  if (move.directed_move) {
    f->cell_eval->view->failed |= !vp_eval_edits(f->cell_eval, move.directed_move, step[-1].pos,
                                                 step->pos.y - step[-1].pos.y, &move.move_result, index, &path->edits);
  }
  if (path->edits.count > first) {
    apply(f, path->edits.items + first, path->edits.count - first);
  }
  return true;
}

uint32_t vp_path_replay(vp_cell_eval *cell_eval, vp_path *path) {
  follower f = start_following(cell_eval, false);
  vp_waypoint *steps = path->steps.items;
  uint32_t broken = path->steps.count;
  uint32_t cost_before = 0;
  cell_eval->edited = &f.edited;
  path->edits.count = 0;
  open_doors_at_start(&f, path);
  steps[0].feet = (uint8_t)vp_eval_feet(cell_eval, steps[0].pos);
  for (uint32_t i = 1; i < path->steps.count; i++) {
    uint32_t own = steps[i].cost - cost_before;
    cost_before = steps[i].cost;
    if (replay_step(&f, path, i)) {
      continue;
    }
    steps[i].cost = vp_capped((uint64_t)steps[i - 1].cost + own);
    if (i < broken) {
      broken = i;
    }
  }
  stop_following(&f);
  return broken;
}

/* The edits of the first step that is still to be made are taken as made only if they open the door it stands in. */
static bool holds_at_start(follower *f, const vp_path *path, uint32_t from, const vp_edit *next, uint32_t left) {
  vp_pos start = path->steps.items[from].pos;
  if (vp_eval_place(f->cell_eval, start, VP_AS_IT_IS) == VP_YES) {
    return true;
  }
  if (!from && path->steps.count == 1) {
    return vp_eval_place(f->cell_eval, start, 1 << VP_EDIT_OPEN) == VP_YES;
  }
  for (uint32_t i = 0; !from && i < left && next[i].step == 1; i++) {
    if (next[i].kind == VP_EDIT_OPEN &&
        vp_box_has(vp_box_shift(f->cell_eval->rules->place_reach, start), next[i].pos)) {
      apply(f, next + i, 1);
    }
  }
  return vp_eval_place(f->cell_eval, start, VP_AS_IT_IS) == VP_YES;
}

static uint32_t first_broken(vp_cell_eval *cell_eval, const vp_path *path, uint32_t from) {
  static const vp_edit NONE = {0};
  follower f = start_following(cell_eval, true);
  const vp_edit *next = path->edits.count ? path->edits.items : &NONE;
  const vp_edit *end = next + path->edits.count;
  uint32_t step = from;
  cell_eval->edited = &f.edited;
  for (; next < end && next->step <= from; next++) {
    apply(&f, next, 1);
  }
  if (holds_at_start(&f, path, from, next, (uint32_t)(end - next))) {
    for (step++; step < path->steps.count; step++) {
      for (f.allowed = next; next < end && next->step == step;) {
        next++;
      }
      f.allowed_count = (uint32_t)(next - f.allowed);
      if (!choose(&f, path->steps.items[step - 1].pos, &path->steps.items[step]).move_result.answer) {
        break;
      }
      apply(&f, f.allowed, f.allowed_count);
    }
  }
  stop_following(&f);
  return step;
}

static bool list_stamps(vp_path *path) {
  const vp_waypoint *steps = path->steps.items;
  bool listed[VP_STAMPS] = {false};
  vp_box last = vp_no_box();
  for (uint32_t i = 0; i < path->steps.count; i++) {
    vp_box ends = vp_box_of(steps[i].pos, steps[i && !steps[i].is_link ? i - 1 : i].pos);
    vp_box chunks = vp_box_chunks(vp_box_grow(ends, path->agent->profile->rules.end_reach));
    if (vp_box_holds(last, chunks)) {
      continue;
    }
    last = chunks;
    VP_EACH (chunk, chunks) {
      uint32_t stamp = vp_stamp_of(chunk);
      if (!listed[stamp] && !VP_PUSH(&path->agent->world->memory, path->stamps, (uint16_t)stamp)) {
        return path->stamps.count = 0, false;
      }
      listed[stamp] = true;
    }
  }
  return true;
}

static bool untouched(vp_path *path) {
  const vp_world *world = path->agent->world;
  if (path->valid_for != path->agent->profile->id) {
    return path->stamps.count = 0, false;
  }
  if (world->changes == path->valid_at) {
    return true;
  }
  if (world->stamp_of_all > path->valid_at || (!path->stamps.count && !list_stamps(path))) {
    return false;
  }
  for (uint32_t i = 0; i < path->stamps.count; i++) {
    if (world->stamps[path->stamps.items[i]] > path->valid_at) {
      return false;
    }
  }
  return true;
}

vp_status vp_path_check(vp_path *path, uint32_t from, uint32_t *broken) {
  vp_world *world = path->agent->world;
  if (from >= path->steps.count) {
    return vp_refuse(world, "the path has no such step");
  }
  if (from < path->valid_from || !untouched(path)) {
    vp_eval_session eval_session;
    VP_TRY(vp_eval_session_open(&eval_session, path->agent));
    *broken = first_broken(&eval_session.cell_eval, path, from);
    VP_TRY(vp_eval_session_close(&eval_session, *broken < path->steps.count ? VP_UNREACHABLE : VP_OK));
    if (path->valid_for != path->agent->profile->id) {
      path->stamps.count = 0;
    }
    path->valid_from = from;
    path->valid_for = path->agent->profile->id;
  }
  path->valid_at = world->changes;
  return VP_OK;
}
