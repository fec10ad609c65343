#include "search/reach_set.h"

#include <string.h>

#include "base/status.h"

/* Effort is counted in about the time of one step of the search for a path. */
enum { EFFORT_OF_REGION = 8, EFFORT_OF_BUILD = 512 };

void vp_reach_set_begin(vp_memory *memory, vp_reach_set *reach_set, bool backward, vp_box toward) {
  vp_tile_set_empty(memory, &reach_set->tile_set);
  reach_set->tile_set.backward = backward;
  reach_set->reached.count = reach_set->queue.count = reach_set->current = 0;
  reach_set->toward = toward;
  reach_set->bounds = vp_box_around(vp_at(0, 0, 0), INT32_MAX);
  reach_set->unknown = false;
  reach_set->effort = 0;
}

void vp_reach_set_free(vp_memory *memory, vp_reach_set *reach_set) {
  vp_tile_set_free(memory, &reach_set->tile_set);
  VP_DISCARD(memory, reach_set->reached);
  VP_DISCARD(memory, reach_set->queue);
}

static vp_status add_cell(vp_reach_set *reach_set, vp_run_context *run_context, vp_search_tile *search_tile,
                          uint32_t cell, bool must_stay) {
  vp_memory *memory = &run_context->build.profile->world->memory;
  uint32_t node = vp_node_at(search_tile->tile, cell);
  if (node == VP_NO_NODE) {
    reach_set->unknown |= search_tile->tile->unknown_cells && vp_plane_has(search_tile->tile->unknown_cells, cell);
    return VP_OK;
  }
  if (must_stay && !vp_node_stays(&run_context->build.profile->rules, search_tile->tile, node)) {
    return VP_OK;
  }
  VP_TRY(vp_search_tile_regions(run_context, search_tile));
  if (!search_tile->reached) {
    search_tile->reached = vp_arena_take(memory, &reach_set->tile_set.arena, search_tile->regions->count);
    if (!search_tile->reached) {
      return VP_NO_MEMORY;
    }
    memset(search_tile->reached, 0, search_tile->regions->count);
  }
  uint32_t region = search_tile->regions->of_node[node].region;
  if (search_tile->reached[region]) {
    return VP_OK;
  }
  search_tile->reached[region] = 1;
  reach_set->unknown |= search_tile->regions->list[region].unknown;
  vp_pos pos = vp_add(search_tile->corner, vp_local(cell));
  uint64_t distance = (uint64_t)sqrt((double)vp_distance2(vp_box_nearest(reach_set->toward, pos), pos));
  bool added = VP_PUSH(memory, reach_set->reached, (vp_reached){search_tile, region}) &&
               vp_heap_push(memory, &reach_set->queue, distance << 32 | reach_set->reached.count);
  return added ? VP_OK : VP_NO_MEMORY;
}

static vp_status add_far(vp_reach_set *reach_set, vp_run_context *run_context, vp_pos pos, bool must_stay) {
  vp_search_tile *search_tile;
  if (!vp_box_has(reach_set->bounds, vp_chunk_of(pos))) {
    return VP_OK;
  }
  VP_TRY(vp_tile_set_fetch(&reach_set->tile_set, run_context, vp_chunk_of(pos), &search_tile));
  return add_cell(reach_set, run_context, search_tile, vp_index_of(pos), must_stay);
}

vp_status vp_reach_set_add(vp_reach_set *reach_set, vp_run_context *run_context, vp_pos pos) {
  return add_far(reach_set, run_context, pos, false);
}

vp_reached vp_reach_set_next(vp_reach_set *reach_set) {
  if (!reach_set->current) {
    reach_set->current = (uint32_t)vp_heap_pop(&reach_set->queue);
  }
  return reach_set->reached.items[reach_set->current - 1];
}

static vp_status follow_links(vp_reach_set *reach_set, vp_run_context *run_context, vp_reached from) {
  vp_search_tile *search_tile = from.search_tile;
  vp_search_tile *beyond;
  const vp_tile *tile = search_tile->tile;
  const vp_region_edges *edges = &search_tile->regions->edges;
  for (uint32_t i = edges->first[from.region]; i < edges->first[from.region + 1]; i++) {
    vp_pos to = vp_pos_of_short(edges->targets[i]);
    if (!vp_box_has(reach_set->bounds, vp_chunk_of(vp_add(search_tile->corner, to)))) {
      continue;
    }
    VP_TRY(vp_tile_set_near(&reach_set->tile_set, run_context, search_tile, to, &beyond));
    VP_TRY(add_cell(reach_set, run_context, beyond, vp_index_of(to), false));
  }
  for (uint32_t i = 0; search_tile->regions->list[from.region].has_links && i < tile->link_count; i++) {
    if (search_tile->regions->of_node[tile->links[i].node].region == from.region) {
      VP_TRY(add_far(reach_set, run_context, tile->links[i].far, true));
    }
  }
  reach_set->effort += EFFORT_OF_REGION + (edges->first[from.region + 1] - edges->first[from.region]) / 4;
  return VP_OK;
}

vp_status vp_reach_set_expand(vp_reach_set *reach_set, vp_run_context *run_context) {
  uint32_t builds = run_context->build.builds;
  vp_status status = follow_links(reach_set, run_context, vp_reach_set_next(reach_set));
  reach_set->effort += (uint64_t)EFFORT_OF_BUILD * (run_context->build.builds - builds);
  if (status == VP_OK) {
    reach_set->current = 0;
  }
  return status;
}
