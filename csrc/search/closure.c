#include <string.h>

#include "search/proof.h"

/* Effort is counted in about the time of one step of the search for a path. */
enum { EFFORT_OF_REGION = 8, EFFORT_OF_BUILD = 512 };

void vp_closure_begin(vp_memory *memory, vp_closure *closure, bool backward, vp_box toward) {
  vp_shelf_empty(memory, &closure->shelf);
  closure->shelf.backward = backward;
  closure->reached.count = closure->queue.count = closure->current = 0;
  closure->toward = toward;
  closure->bounds = vp_box_around(vp_at(0, 0, 0), INT32_MAX);
  closure->in_doubt = false;
  closure->effort = 0;
}

void vp_closure_free(vp_memory *memory, vp_closure *closure) {
  vp_shelf_free(memory, &closure->shelf);
  VP_DISCARD(memory, closure->reached);
  VP_DISCARD(memory, closure->queue);
}

static vp_status add_cell(vp_closure *closure, vp_runner *runner, vp_slot *slot, uint32_t cell, bool must_stay) {
  vp_memory *memory = &runner->asker.kind->world->memory;
  uint32_t node = vp_node_at(slot->chart, cell);
  if (node == VP_NO_NODE) {
    closure->in_doubt |= slot->chart->doubts && vp_plane_has(slot->chart->doubts, cell);
    return VP_OK;
  }
  if (must_stay && !vp_node_stays(&runner->asker.kind->rules, slot->chart, node)) return VP_OK;
  VP_TRY(vp_slot_regions(runner, slot));
  if (!slot->marks) {
    slot->marks = vp_arena_take(memory, &closure->shelf.arena, slot->regions->count);
    if (!slot->marks) return VP_NO_MEMORY;
    memset(slot->marks, 0, slot->regions->count);
  }
  uint32_t region = slot->regions->of_node[node].region;
  if (slot->marks[region]) return VP_OK;
  slot->marks[region] = 1;
  closure->in_doubt |= slot->regions->list[region].in_doubt;
  vp_pos pos = vp_add(slot->corner, vp_local(cell));
  uint64_t distance = (uint64_t)sqrt((double)vp_distance2(vp_box_nearest(closure->toward, pos), pos));
  bool added = VP_PUSH(memory, closure->reached, (vp_reached){slot, region}) &&
               vp_heap_push(memory, &closure->queue, distance << 32 | closure->reached.count);
  return added ? VP_OK : VP_NO_MEMORY;
}

static vp_status add_far(vp_closure *closure, vp_runner *runner, vp_pos pos, bool must_stay) {
  vp_slot *slot;
  if (!vp_box_has(closure->bounds, vp_chunk_of(pos))) return VP_OK;
  VP_TRY(vp_shelf_fetch(&closure->shelf, runner, vp_chunk_of(pos), &slot));
  return add_cell(closure, runner, slot, vp_index_of(pos), must_stay);
}

vp_status vp_closure_add(vp_closure *closure, vp_runner *runner, vp_pos pos) {
  return add_far(closure, runner, pos, false);
}

vp_reached vp_closure_next(vp_closure *closure) {
  if (!closure->current) closure->current = (uint32_t)vp_heap_pop(&closure->queue);
  return closure->reached.items[closure->current - 1];
}

static vp_status follow_links(vp_closure *closure, vp_runner *runner, vp_reached from) {
  vp_slot *slot = from.slot, *beyond;
  const vp_chart *chart = slot->chart;
  const vp_links *links = &slot->regions->links;
  for (uint32_t i = links->first[from.region]; i < links->first[from.region + 1]; i++) {
    vp_pos to = vp_target_pos(links->targets[i]);
    if (!vp_box_has(closure->bounds, vp_chunk_of(vp_add(slot->corner, to)))) continue;
    VP_TRY(vp_shelf_near(&closure->shelf, runner, slot, to, &beyond));
    VP_TRY(add_cell(closure, runner, beyond, vp_index_of(to), false));
  }
  for (uint32_t i = 0; slot->regions->list[from.region].has_jumps && i < chart->jump_count; i++)
    if (slot->regions->of_node[chart->jumps[i].node].region == from.region)
      VP_TRY(add_far(closure, runner, chart->jumps[i].far, true));
  closure->effort += EFFORT_OF_REGION + (links->first[from.region + 1] - links->first[from.region]) / 4;
  return VP_OK;
}

vp_status vp_closure_spread(vp_closure *closure, vp_runner *runner) {
  uint32_t builds = runner->asker.builds;
  vp_status status = follow_links(closure, runner, vp_closure_next(closure));
  closure->effort += (uint64_t)EFFORT_OF_BUILD * (runner->asker.builds - builds);
  if (status == VP_OK) closure->current = 0;
  return status;
}
