#include "query/splice.h"

#include "path/replay.h"
#include "query/build_path.h"
#include "query/target.h"

/* Takes the old path's steps and edits up to where the short cut leaves it, and leaves the rest to be replayed. False
 * without memory. */
static bool splice(vp_search *search, const vp_implicit_astar *astar, uint32_t first, uint32_t rejoins, vp_path *path) {
  vp_memory *memory = &search->world->memory;
  const vp_path *old = search->fallback_path;
  vp_waypoints *way = &search->workspace->astar.step_buffer;
  way->count = 0;
  if (!vp_implicit_astar_steps(astar, vp_implicit_astar_label_at(astar, old->steps.items[rejoins].pos), way)) {
    return false;
  }
  uint32_t leaves = first;
  while (!vp_same(old->steps.items[leaves].pos, way->items[0].pos)) {
    leaves++;
    VP_ASSERT(leaves < rejoins);
  }

  uint32_t end_of_way = leaves + way->count;
  uint32_t rest = old->steps.count - rejoins - 1;
  if (!VP_RESERVE(memory, path->steps, (size_t)end_of_way + rest) ||
      !VP_RESERVE(memory, path->edits, old->edits.count)) {
    return false;
  }
  vp_waypoint *steps = path->steps.items;
  memcpy(steps, old->steps.items, (leaves + 1) * sizeof *steps);
  memcpy(steps + leaves + 1, way->items + 1, (way->count - 1) * sizeof *steps);
  memcpy(steps + end_of_way, old->steps.items + rejoins + 1, rest * sizeof *steps);
  path->steps.count = end_of_way + rest;
  for (uint32_t i = 0; i < old->edits.count && old->edits.items[i].step <= leaves; i++) {
    path->edits.items[i] = old->edits.items[i];
    path->edits.count++;
  }
  path->level = old->level;
  search->progress.replayed = leaves + 1;
  search->workspace->detours.splice = (vp_splice){.leaves = leaves, .rejoins = rejoins, .rejoins_as = end_of_way - 1};
  return true;
}

vp_status vp_splice_short_cut(vp_search *search, vp_run_context *context, const vp_implicit_astar *astar,
                              uint32_t first, uint32_t rejoins) {
  vp_path *path = vp_search_new_path(search);
  if (!path) {
    return VP_NO_MEMORY;
  }
  vp_status status =
      splice(search, astar, first, rejoins, path) ? vp_end_at_first_goal(search, context, path) : VP_NO_MEMORY;
  return vp_search_take_unchecked_path(search, path, status);
}

/* ---- Replaying ---- */

/* The number in the old path of a step of the spliced one, from where it rejoins that on. */
static uint32_t step_in_old_path(vp_splice splice, uint32_t step) {
  VP_ASSERT(step >= splice.rejoins_as);
  return step - splice.rejoins_as + splice.rejoins;
}

/* The box around the edits of the steps after `after`, up to and including `last`. */
static vp_box edited_between(const vp_path *path, uint32_t after, uint32_t last) {
  vp_box cells = vp_no_box();
  for (uint32_t i = 0; i < path->edits.count; i++) {
    vp_edit edit = path->edits.items[i];
    if (edit.step > after && edit.step <= last) {
      cells = vp_box_union(cells, (vp_box){edit.pos, edit.pos});
    }
  }
  return cells;
}

/* How far the replay must go, as far as its edits so far tell: through the short cut, and through every later step that
 * reads a cell which either path has edited since they parted. A reserve depends on all the steps before. */
static uint32_t end_of_replay(const vp_search *search) {
  const vp_rules *rules = &search->profile->rules;
  const vp_path *path = search->unchecked_path;
  vp_splice splice = search->workspace->detours.splice;
  uint32_t next = search->progress.replayed;
  if (vp_rules_drain(rules) || splice.rejoins_as >= path->steps.count) {
    return path->steps.count;
  }
  if (next <= splice.rejoins_as) {
    return splice.rejoins_as + 1;
  }

  vp_box edited =
      vp_box_union(edited_between(path, splice.leaves, next - 1),
                   edited_between(search->fallback_path, splice.leaves, step_in_old_path(splice, next - 1)));
  const vp_waypoint *steps = path->steps.items;
  uint32_t end = path->steps.count;
  while (end > next &&
         !vp_boxes_overlap(edited, vp_box_grow(vp_box_of(steps[end - 2].pos, steps[end - 1].pos), rules->end_reach))) {
    end--;
  }
  return end;
}

/* The steps that have not been replayed are still the old path's. Gives them their new costs, and takes over their
 * edits. */
static vp_status keep_rest(vp_search *search) {
  vp_path *path = search->unchecked_path;
  const vp_path *old = search->fallback_path;
  uint32_t first = search->progress.replayed;
  uint32_t first_in_old = step_in_old_path(search->workspace->detours.splice, first);
  if (!VP_RESERVE(&search->world->memory, path->edits, (size_t)path->edits.count + old->edits.count)) {
    return VP_NO_MEMORY;
  }

  uint64_t cost_before = path->steps.items[first - 1].cost;
  for (uint32_t i = first; i < path->steps.count; i++) {
    uint32_t since = old->steps.items[first_in_old + i - first].cost - old->steps.items[first_in_old - 1].cost;
    path->steps.items[i].cost = vp_capped(cost_before + since);
  }
  for (uint32_t i = 0; i < old->edits.count; i++) {
    vp_edit edit = old->edits.items[i];
    if (edit.step >= first_in_old && edit.step - first_in_old < path->steps.count - first) {
      edit.step = edit.step - first_in_old + first;
      path->edits.items[path->edits.count] = edit;
      path->edits.count++;
    }
  }
  search->progress.replayed = path->steps.count;
  return VP_OK;
}

vp_status vp_replay_short_cut(vp_search *search, vp_run_context *context) {
  vp_path *path = search->unchecked_path;
  while (search->progress.replayed < path->steps.count) {
    /* A replay that had to wait for a chunk has left edits that are not certain. */
    vp_path_drop_edits_from(path, search->progress.replayed);
    uint32_t end = end_of_replay(search);
    if (end == search->progress.replayed) {
      return keep_rest(search);
    }
    VP_TRY(vp_replay_on(search, context, path, end));
    if (search->progress.replayed < end) {
      break;
    }
  }
  return VP_OK;
}
