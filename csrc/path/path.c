#include "path/path.h"

#include <string.h>

#include "base/status.h"
#include "path/replay.h"
#include "tile/agent.h"

/* ---- Lifetime ---- */

vp_path *vp_path_create(vp_world *world, const vp_profile *profile) {
  vp_path *path = vp_alloc_zero(&world->memory, sizeof *path);
  if (path) {
    path->even_width = profile->rules.body.max.x != -profile->rules.body.min.x;
  }
  return path;
}

void vp_path_free(vp_memory *memory, vp_path *path) {
  if (!path) {
    return;
  }
  vp_avoidance_release(memory, path->avoidance);
  VP_DISCARD(memory, path->steps);
  VP_DISCARD(memory, path->edits);
  VP_DISCARD(memory, path->stamps);
  VP_DISCARD(memory, path->checked_at);
  vp_free(memory, path);
}

void vp_path_destroy(vp_path *path) {
  if (!path) {
    return;
  }
  vp_agent *agent = path->agent;
  vp_world_disown(&path->owned);
  vp_path_free(&agent->world->memory, path);
  vp_agent_destroy(agent);
}

static void destroy_owned(vp_owned *owned) {
  vp_path_destroy((vp_path *)owned);
}

void vp_path_hand_over(vp_path *path, vp_agent *agent) {
  VP_ASSERT(path->steps.count > 0);
  /* What held under an assumption is yet to be checked against the world as it is. */
  if (path->assumption) {
    path->assumption = NULL;
    path->valid_for = 0;
    path->checked_for = 0;
  }
  path->agent = agent;
  agent->users++;
  vp_world_own(agent->world, &path->owned, destroy_owned);
}

void vp_path_swap(vp_path *a, vp_path *b) {
  vp_path old_a = *a;
  vp_path old_b = *b;
  *a = old_b;
  *b = old_a;

  /* Each keeps its own place in the world's list. */
  a->owned = old_a.owned;
  b->owned = old_b.owned;
}

void vp_path_add_avoidance(vp_path *path) {
  vp_waypoint *steps = path->steps.items;
  uint32_t plain_total = 0;
  for (uint32_t i = 1; path->avoidance && i < path->steps.count; i++) {
    uint32_t move_cost = vp_avoiding_cost(path->avoidance, steps[i].pos, steps[i].cost - plain_total);
    plain_total = steps[i].cost;
    steps[i].cost = vp_capped((uint64_t)steps[i - 1].cost + move_cost);
  }
}

/* ---- Reading ---- */

uint32_t vp_path_length(const vp_path *path) {
  return path->steps.count;
}

double vp_path_cost(const vp_path *path) {
  VP_ASSERT(path->steps.count > 0);
  return (double)path->steps.items[path->steps.count - 1].cost / VP_ONE;
}

bool vp_path_partial(const vp_path *path) {
  return path->partial;
}

uint32_t vp_path_goal(const vp_path *path) {
  return path->goal;
}

bool vp_path_target(const vp_path *path, vp_pos *target) {
  *target = path->target;
  return path->has_target && !path->partial;
}

vp_step vp_path_step(const vp_path *path, uint32_t index) {
  VP_ASSERT(index < path->steps.count);
  const vp_waypoint *step = &path->steps.items[index];
  double off_center = path->even_width ? 0.5 : 0;
  double x = step->pos.x + off_center + step->shift.x / (2.0 * VP_SIXTEENTHS);
  double z = step->pos.z + off_center + step->shift.z / (2.0 * VP_SIXTEENTHS);
  double height = step->pos.y - 0.5 + (double)step->feet / VP_SIXTEENTHS;
  return (vp_step){.pos = step->pos,
                   .action = vp_symbol_name(&path->agent->world->symbols, step->action),
                   .cost = (double)step->cost / VP_ONE,
                   .feet = {x, height, z}};
}

const vp_edit *vp_path_edits(const vp_path *path, uint32_t *count) {
  *count = path->edits.count;
  return path->edits.items;
}

bool vp_path_prepend(vp_memory *memory, vp_path *path, const vp_waypoints *escape) {
  vp_waypoints *steps = &path->steps;
  uint32_t added = escape->count - 1;
  VP_ASSERT(vp_same(escape->items[added].pos, steps->items[0].pos));
  if (!VP_RESERVE(memory, *steps, (size_t)steps->count + added)) {
    return false;
  }

  for (uint32_t i = steps->count - 1; i > 0; i--) {
    steps->items[i + added] = steps->items[i];
    steps->items[i + added].cost = vp_capped((uint64_t)steps->items[i].cost + escape->items[added].cost);
  }
  memcpy(steps->items, escape->items, escape->count * sizeof *steps->items);
  steps->count += added;
  for (uint32_t i = 0; i < path->edits.count; i++) {
    path->edits.items[i].step += added;
  }
  path->stamps.count = 0;
  path->checked_for = 0;
  return true;
}

/* ---- Splicing ---- */

static void copy_ending(vp_path *path, const vp_path *ending) {
  path->goal = ending->goal;
  path->partial = ending->partial;
  path->target = ending->target;
  path->has_target = ending->has_target;
}

/* Appends the steps of `source` from `first` to before `end`, each with the cost of its own move. The first step of an
 * empty list becomes the start. */
static vp_status append_steps(vp_memory *memory, vp_waypoints *steps, const vp_path *source, uint32_t first,
                              uint32_t end) {
  for (uint32_t i = first; i < end; i++) {
    vp_waypoint step = source->steps.items[i];
    if (steps->count == 0) {
      step.cost = 0;
      step.action = VP_WORD_START;
      step.is_link = false;
    } else {
      VP_ASSERT(i > 0);
      uint64_t so_far = steps->items[steps->count - 1].cost;
      step.cost = vp_capped(so_far + step.cost - source->steps.items[i - 1].cost);
    }
    if (!VP_PUSH(memory, *steps, step)) {
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}

static bool patch_fits(const vp_path *path, uint32_t first, uint32_t last, const vp_path *patch) {
  uint32_t length = path->steps.count;
  if (first > last || first >= length || last > length) {
    return false;
  }
  if (!vp_same(patch->steps.items[0].pos, path->steps.items[first].pos)) {
    return false;
  }
  return last == length || vp_same(patch->steps.items[patch->steps.count - 1].pos, path->steps.items[last].pos);
}

/* Fills `joined` with the steps, and works out their costs and edits anew. */
static vp_status join_steps(const vp_path *path, uint32_t keep_from, uint32_t first, uint32_t last,
                            const vp_path *patch, vp_path *joined) {
  vp_memory *memory = &path->agent->world->memory;
  VP_TRY(append_steps(memory, &joined->steps, path, keep_from, first + 1));
  VP_TRY(append_steps(memory, &joined->steps, patch, 1, patch->steps.count));
  VP_TRY(append_steps(memory, &joined->steps, path, last + 1, path->steps.count));

  vp_eval_session session;
  VP_TRY(vp_eval_session_open(&session, path->agent));
  vp_path_replay(&session.cell_eval, joined);
  return vp_eval_session_close(&session, VP_OK);
}

vp_status vp_path_splice(const vp_path *path, uint32_t keep_from, uint32_t first, uint32_t last, const vp_path *patch,
                         vp_path **spliced) {
  vp_world *world = path->agent->world;
  if (keep_from > first || !patch_fits(path, first, last, patch)) {
    return vp_refuse(world, "the patch does not fit between those steps");
  }

  vp_path *joined = vp_path_create(world, path->agent->profile);
  if (!joined) {
    return VP_NO_MEMORY;
  }
  joined->avoidance = vp_avoidance_retain(path->avoidance);
  vp_status status = join_steps(path, keep_from, first, last, patch, joined);
  if (status != VP_OK) {
    vp_path_free(&world->memory, joined);
    return status;
  }

  copy_ending(joined, last < path->steps.count ? path : patch);
  vp_path_hand_over(joined, path->agent);
  *spliced = joined;
  return VP_OK;
}

/* ---- Joining ---- */

static bool has_edit(const vp_edits *edits, vp_edit edit) {
  for (uint32_t i = 0; i < edits->count; i++) {
    if (vp_same(edits->items[i].pos, edit.pos) && edits->items[i].kind == edit.kind) {
      return true;
    }
  }
  return false;
}

/* Appends a stretch's moves and their edits to a path that is empty, or ends where the stretch begins. */
static vp_status append_stretch(vp_memory *memory, vp_path *joined, vp_stretch stretch) {
  VP_ASSERT(stretch.first <= stretch.last && stretch.last < stretch.path->steps.count);
  if (joined->steps.count == 0) {
    VP_TRY(append_steps(memory, &joined->steps, stretch.path, stretch.first, stretch.first + 1));
  }
  uint32_t junction = joined->steps.count - 1;
  VP_TRY(append_steps(memory, &joined->steps, stretch.path, stretch.first + 1, stretch.last + 1));

  for (uint32_t i = 0; i < stretch.path->edits.count; i++) {
    vp_edit edit = stretch.path->edits.items[i];
    if (edit.step <= stretch.first || edit.step > stretch.last) {
      continue;
    }
    /* A path that starts in a shut door opens it, and so has the one that led there. */
    if (edit.step == 1 && edit.kind == VP_EDIT_OPEN && has_edit(&joined->edits, edit)) {
      continue;
    }
    edit.step = edit.step - stretch.first + junction;
    if (!VP_PUSH(memory, joined->edits, edit)) {
      return VP_NO_MEMORY;
    }
  }
  copy_ending(joined, stretch.path);
  return VP_OK;
}

vp_status vp_path_join(vp_stretch head, vp_stretch tail, vp_path **result) {
  vp_agent *agent = head.path->agent;
  vp_memory *memory = &agent->world->memory;
  if (!vp_same(head.path->steps.items[head.last].pos, tail.path->steps.items[tail.first].pos)) {
    return vp_refuse(agent->world, "the second stretch does not begin where the first ends");
  }

  vp_path *joined = vp_path_create(agent->world, agent->profile);
  if (!joined) {
    return VP_NO_MEMORY;
  }
  joined->avoidance = vp_avoidance_retain(tail.path->avoidance);
  vp_status status = append_stretch(memory, joined, head);
  if (status == VP_OK) {
    status = append_stretch(memory, joined, tail);
  }
  if (status != VP_OK) {
    vp_path_free(memory, joined);
    return status;
  }
  vp_path_hand_over(joined, agent);
  *result = joined;
  return VP_OK;
}

bool vp_path_meet(vp_stretch a, vp_stretch b, uint32_t *step_of_a, uint32_t *step_of_b) {
  VP_ASSERT(a.last < a.path->steps.count && b.last < b.path->steps.count);
  for (uint32_t i = a.first; i <= a.last; i++) {
    for (uint32_t j = b.first; j <= b.last; j++) {
      if (vp_same(a.path->steps.items[i].pos, b.path->steps.items[j].pos)) {
        *step_of_a = i;
        *step_of_b = j;
        return true;
      }
    }
  }
  return false;
}
