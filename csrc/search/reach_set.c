#include "search/reach_set.h"

#include <string.h>

#include "base/status.h"
#include "base/tuning.h"
#include "tile/cache.h"

void vp_reach_set_begin(vp_memory *memory, vp_reach_set *set, bool backward, vp_box toward) {
  vp_tile_set_clear(memory, &set->tile_set);
  set->tile_set.backward = backward;
  set->reached.count = 0;
  set->queue.count = 0;
  set->toward = toward;
  set->bounds = vp_box_around(vp_at(0, 0, 0), INT32_MAX);
  set->current = VP_NO_REACHED;
  set->lets_go = false;
  set->unknown = false;
  set->effort = 0;
}

void vp_reach_set_free(vp_memory *memory, vp_reach_set *set) {
  vp_tile_set_free(memory, &set->tile_set);
  VP_DISCARD(memory, set->reached);
  VP_DISCARD(memory, set->queue);
}

/* Gives the search tile a flag for each of its regions, if it has none yet. */
static vp_status ready_flags(vp_reach_set *set, vp_memory *memory, vp_search_tile *search_tile) {
  if (search_tile->reached) {
    return VP_OK;
  }
  search_tile->reached = vp_arena_take(memory, &set->tile_set.arena, search_tile->regions->count);
  if (!search_tile->reached) {
    return VP_NO_MEMORY;
  }
  memset(search_tile->reached, 0, search_tile->regions->count);
  search_tile->unexpanded = search_tile->regions->count;
  return VP_OK;
}

/* `pos` is the cell by which the region was reached. */
static vp_status enqueue(vp_reach_set *set, vp_memory *memory, vp_reached_region region, vp_pos pos) {
  if (!VP_PUSH(memory, set->reached, region)) {
    return VP_NO_MEMORY;
  }
  uint32_t number = set->reached.count;
  uint64_t distance = (uint64_t)sqrt((double)vp_distance2(vp_box_nearest(set->toward, pos), pos));
  return vp_heap_push(memory, &set->queue, distance << 32 | number) ? VP_OK : VP_NO_MEMORY;
}

static void note_unknown(vp_reach_set *set, vp_search_tile *search_tile) {
  set->unknown = true;
  search_tile->met_unknown = true;
}

/* An edit may yet make it a node. */
static vp_status note_missed(vp_reach_set *set, vp_memory *memory, vp_search_tile *search_tile, uint32_t cell) {
  if (!search_tile->missed) {
    search_tile->missed = vp_arena_take(memory, &set->tile_set.arena, sizeof(vp_plane));
    if (!search_tile->missed) {
      return VP_NO_MEMORY;
    }
    *search_tile->missed = vp_no_cells;
  }
  vp_plane_set(search_tile->missed, cell);
  return VP_OK;
}

/* With `must_stay`, a cell counts only if the agent can be there without an edit, as the end of a link must. */
static vp_status add_cell(vp_reach_set *set, vp_run_context *run_context, vp_search_tile *search_tile, uint32_t cell,
                          bool must_stay) {
  vp_profile *profile = run_context->build.profile;
  const vp_tile *tile = search_tile->tile;
  if (!tile) {
    return VP_OK; /* all of it has been reached */
  }
  uint32_t node = vp_node_at(tile, cell);
  if (node == VP_NO_NODE && tile->unknown_cells && vp_plane_has(tile->unknown_cells, cell)) {
    note_unknown(set, search_tile);
  }
  if (node == VP_NO_NODE || (must_stay && !vp_node_needs_no_edit(&profile->rules, tile, node))) {
    return note_missed(set, &profile->world->memory, search_tile, cell);
  }

  VP_TRY(vp_search_tile_regions(run_context, search_tile));
  VP_TRY(ready_flags(set, &profile->world->memory, search_tile));
  uint32_t region = search_tile->regions->of_node[node].region;
  VP_ASSERT(region < search_tile->regions->count);
  if (search_tile->reached[region]) {
    return VP_OK;
  }

  search_tile->reached[region] = true;
  if (search_tile->regions->list[region].unknown) {
    note_unknown(set, search_tile);
  }
  vp_pos pos = vp_add(search_tile->corner, vp_local(cell));
  return enqueue(set, &profile->world->memory, (vp_reached_region){search_tile, region}, pos);
}

static vp_status add_pos(vp_reach_set *set, vp_run_context *run_context, vp_pos pos, bool must_stay) {
  if (!vp_box_has(set->bounds, vp_chunk_of(pos))) {
    return VP_OK;
  }
  vp_search_tile *search_tile;
  VP_TRY(vp_tile_set_fetch(&set->tile_set, run_context, vp_chunk_of(pos), &search_tile));
  return add_cell(set, run_context, search_tile, vp_index_of(pos), must_stay);
}

vp_status vp_reach_set_add(vp_reach_set *set, vp_run_context *run_context, vp_pos pos) {
  return add_pos(set, run_context, pos, false);
}

vp_reached_region vp_reach_set_next(vp_reach_set *set) {
  VP_ASSERT(!vp_reach_set_exhausted(set));
  if (set->current == VP_NO_REACHED) {
    set->current = (uint32_t)vp_heap_pop(&set->queue);
  }
  VP_ASSERT(set->current >= 1 && set->current <= set->reached.count);
  return set->reached.items[set->current - 1];
}

static vp_status follow_links(vp_reach_set *set, vp_run_context *run_context, vp_reached_region from) {
  const vp_tile *tile = from.search_tile->tile;
  const vp_regions *regions = from.search_tile->regions;
  for (uint32_t i = 0; i < tile->link_count; i++) {
    if (regions->of_node[tile->links[i].node].region == from.region) {
      VP_TRY(add_pos(set, run_context, tile->links[i].far, true));
    }
  }
  return VP_OK;
}

static vp_status expand_region(vp_reach_set *set, vp_run_context *run_context, vp_reached_region from) {
  vp_search_tile *home = from.search_tile;
  const vp_region_edges *edges = &home->regions->edges;
  uint32_t first = edges->first[from.region];
  uint32_t end = edges->first[from.region + 1];
  for (uint32_t i = first; i < end; i++) {
    vp_pos offset = vp_pos_of_short(edges->targets[i]);
    if (vp_box_has(set->bounds, vp_chunk_of(vp_add(home->corner, offset)))) {
      vp_search_tile *target;
      VP_TRY(vp_tile_set_fetch_near(&set->tile_set, run_context, home, offset, &target));
      VP_TRY(add_cell(set, run_context, target, vp_index_of(offset), false));
    }
  }
  if (home->regions->list[from.region].has_links) {
    VP_TRY(follow_links(set, run_context, from));
  }

  set->effort += VP_REACH_EFFORT_OF_REGION + (end - first) / VP_REACH_EDGES_PER_EFFORT;
  return VP_OK;
}

static bool is_done_with(const vp_search_tile *search_tile) {
  const vp_tile *tile = search_tile->tile;
  return search_tile->unexpanded == 0 && vp_tile_is_volume(tile) && !tile->shared && tile->unknown_chunk_count == 0 &&
         search_tile->goal_count == 0;
}

vp_status vp_reach_set_expand(vp_reach_set *set, vp_run_context *run_context) {
  uint32_t builds_before = run_context->build.builds;
  vp_reached_region next = vp_reach_set_next(set);
  vp_status status = expand_region(set, run_context, next);
  set->effort += (uint64_t)VP_REACH_EFFORT_OF_BUILD * (run_context->build.builds - builds_before);
  VP_TRY(status);

  set->current = VP_NO_REACHED;
  VP_ASSERT(next.search_tile->unexpanded > 0);
  next.search_tile->unexpanded--;
  if (set->lets_go && is_done_with(next.search_tile)) {
    vp_tile_set_let_go(&set->tile_set, run_context->build.profile->world, next.search_tile);
  }
  return VP_OK;
}

/* ---- Refreshing ---- */

void vp_reach_set_begin_refresh(vp_reach_set *set) {
  VP_ASSERT(vp_reach_set_exhausted(set));
  set->reached.count = 0;
  set->unknown = false;
  set->effort = 0;
}

vp_plane vp_reach_set_cells_met(const vp_search_tile *search_tile) {
  const vp_tile *tile = search_tile->tile;
  if (!tile) {
    return vp_all_cells;
  }
  vp_plane cells = search_tile->missed ? *search_tile->missed : vp_no_cells;
  for (uint32_t node = 0; search_tile->reached && node < tile->node_count; node++) {
    if (search_tile->reached[search_tile->regions->of_node[node].region]) {
      vp_plane_set(&cells, tile->cells[node]);
    }
  }
  return cells;
}

/* Takes over the reference to the tile. With its regions at hand, nothing interrupts this halfway. */
static vp_status replace_tile(vp_reach_set *set, vp_run_context *run_context, vp_search_tile *search_tile,
                              vp_tile *tile) {
  vp_world *world = run_context->build.profile->world;
  if (tile->node_count > 0 && !vp_regions_of(&run_context->build, tile)) {
    vp_tile_release(&world->memory, tile);
    return VP_NO_MEMORY;
  }

  vp_plane cells = vp_reach_set_cells_met(search_tile);
  vp_tile_set_replace(&set->tile_set, world, search_tile, tile);
  search_tile->reached = NULL;
  search_tile->met_unknown = false;
  if (search_tile->missed) {
    *search_tile->missed = vp_no_cells;
  }
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    for (uint32_t left = cells.rows[row]; left; left &= left - 1) {
      VP_TRY(add_cell(set, run_context, search_tile, VP_CHUNK * row + vp_lowest_bit(left), false));
    }
  }
  return VP_OK;
}

vp_status vp_reach_set_refresh(vp_reach_set *set, vp_run_context *run_context, vp_search_tile *search_tile) {
  vp_profile *profile = run_context->build.profile;
  vp_pos chunk = vp_chunk_of(search_tile->corner);
  vp_lock(profile->world);
  bool is_current = vp_search_tile_is_current(&set->tile_set, profile, search_tile);
  vp_unlock(profile->world);

  if (!is_current || (!search_tile->tile && search_tile->goal_count > 0)) {
    vp_tile *tile;
    VP_TRY(vp_tile_get(&run_context->build, chunk, set->tile_set.backward, &tile));
    search_tile->private_since = run_context->build.assumption ? run_context->build.private_since : 0;
    if (tile != search_tile->tile) {
      return replace_tile(set, run_context, search_tile, tile);
    }
    vp_tile_release(&profile->world->memory, tile);
  }
  if (search_tile->met_unknown) {
    set->unknown = true;
  }
  return VP_OK;
}

vp_status vp_reach_set_requeue(vp_reach_set *set, vp_memory *memory, vp_search_tile *search_tile) {
  search_tile->unexpanded = UINT32_MAX; /* it is not let go, since some of its regions may be queued twice */
  for (uint32_t region = 0; search_tile->reached && region < search_tile->regions->count; region++) {
    if (search_tile->reached[region]) {
      VP_TRY(enqueue(set, memory, (vp_reached_region){search_tile, region}, search_tile->corner));
    }
  }
  return VP_OK;
}
