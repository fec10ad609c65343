#include "world/view.h"

#include <string.h>

#include "world/chunks.h"
#include "world/features.h"

void vp_view_open(vp_view *view, vp_world *world, uint32_t round, bool asks) {
  view->world = world;
  view->round = round;
  view->asks = asks;
  view->failed = false;
  view->can = (vp_symbol_list){0};
  view->assumption = NULL;
  view->has_unknown = false;
  view->wanted.count = 0;
  view->chunks.stride = sizeof(vp_view_chunk);

  vp_lock(world);
  view->since = world->changes;
  view->has_zones = world->zones.count > 0;
  vp_unlock(world);
}

void vp_view_close(vp_view *view) {
  if (!view->world) {
    return;
  }

  vp_memory *memory = &view->world->memory;
  while (view->held.count) {
    view->held.count--;
    vp_chunk_data_release(memory, (vp_chunk_data){.cells = view->held.items[view->held.count]});
  }
  vp_map_clear(memory, &view->chunks);
  view->last = NULL;
  view->zones.count = 0;
  view->dense_size = vp_at(0, 0, 0);
}

void vp_view_free(vp_view *view) {
  if (!view->world) {
    return;
  }

  vp_memory *memory = &view->world->memory;
  vp_view_close(view);
  vp_map_free(memory, &view->chunks);
  VP_DISCARD(memory, view->held);
  VP_DISCARD(memory, view->zones);
  VP_DISCARD(memory, view->wanted);
  VP_DISCARD(memory, view->dense);
}

void vp_view_retry(vp_view *view) {
  for (uint32_t i = 0; i < view->wanted.count; i++) {
    vp_view_chunk *view_chunk = vp_map_find(&view->chunks, vp_chunk_of(view->wanted.items[i].chunk));
    if (view_chunk) {
      vp_map_remove(&view->chunks, view_chunk);
    }
  }
  view->wanted.count = 0;
  view->last = NULL;
}

static bool copy_zones(vp_view *view, vp_view_chunk *view_chunk) {
  vp_world *world = view->world;
  view_chunk->first_zone = view->zones.count;
  for (uint32_t i = 0; i < world->zones.count; i++) {
    const vp_feature *zone = &world->zones.items[i];
    if (!vp_boxes_overlap(zone->box, vp_chunk_box(view_chunk->entry.key)) || !vp_zone_applies(zone, view->can)) {
      continue;
    }

    vp_zone copy = {
        .box = zone->box, .cost = zone->cost, .forbid_all = zone->zone.forbid_all, .forbid = zone->capabilities};
    if (!VP_PUSH(&world->memory, view->zones, copy)) {
      return false;
    }
    view_chunk->zone_count++;
  }
  return true;
}

/* With the lock held: gives the entry this data, which is borrowed, under the assumption. False without memory. */
static bool hold_data(vp_view *view, vp_view_chunk *view_chunk, vp_chunk_data data) {
  vp_world *world = view->world;
  vp_chunk_data own = vp_chunk_data_retain(data);
  bool is_ready = !view->assumption || vp_assumption_apply(world, view->assumption, view_chunk->entry.key, &own);
  if (!is_ready || (own.cells && !VP_PUSH(&world->memory, view->held, own.cells))) {
    vp_chunk_data_release(&world->memory, own);
    return false;
  }
  view_chunk->data = own;
  return copy_zones(view, view_chunk);
}

/* With the lock held: fills a new entry from the world. False without memory. */
static bool snapshot_chunk(vp_view *view, vp_view_chunk *view_chunk) {
  vp_world *world = view->world;
  vp_pos position = view_chunk->entry.key;
  vp_chunk *chunk = vp_map_find(&world->chunks, position);
  view_chunk->stored = vp_chunk_is(chunk, VP_CHUNK_STORED);
  view_chunk->absent = vp_chunk_is_absent(world, chunk);
  view_chunk->askable = vp_chunk_askable(world, position, chunk, view->round);
  view_chunk->data = vp_uniform(VP_UNKNOWN);
  if (view_chunk->absent) {
    view->has_unknown = true;
  }
  if (view_chunk->absent && view->assumption && view->assumption->no_load) {
    view_chunk->askable = false;
    return hold_data(view, view_chunk, view_chunk->data);
  }
  if (view_chunk->askable) {
    return true;
  }

  vp_load *load = vp_chunk_loading(world, position);
  if (load) {
    load->seen = true;
  }

  vp_chunk_data data = vp_uniform(world->background);
  if (chunk) {
    vp_chunk_note_use(world, chunk);
    data = vp_chunk_data_of(chunk);
  }

  /* Eviction is not announced, so a cached copy with obstacles may show cells that have since been dropped. */
  if (view_chunk->absent && vp_map_find(&world->obstacle_overlays, position)) {
    vp_map_remove_if(&world->obstacle_overlays, (vp_box){position, position}, vp_chunk_drop, world);
  }
  if (!view->ignores_obstacles && !vp_overlay_obstacles(world, position, &data)) {
    return false;
  }
  return hold_data(view, view_chunk, data);
}

/* NULL if there is no memory for the entry. */
static vp_view_chunk *add_chunk(vp_view *view, vp_pos position) {
  vp_view_chunk *view_chunk = vp_map_add(&view->world->memory, &view->chunks, position, VP_CHUNK_KNOWN);
  if (!view_chunk) {
    return NULL;
  }

  vp_lock(view->world);
  if (!snapshot_chunk(view, view_chunk)) {
    view->failed = true;
  }
  vp_unlock(view->world);
  return view_chunk;
}

vp_view_chunk *vp_view_fetch(vp_view *view, vp_pos chunk) {
  vp_view_chunk *view_chunk = vp_map_find(&view->chunks, chunk);
  if (!view_chunk) {
    view_chunk = add_chunk(view, chunk);
  }
  view->last = view_chunk;
  if (!view_chunk) {
    view->failed = true;
    view->placeholder = (vp_view_chunk){.data = vp_uniform(VP_VOID)};
    return &view->placeholder;
  }

  if (view->asks) {
    vp_view_want(view, view_chunk);
  }
  return view_chunk;
}

void vp_view_want(vp_view *view, vp_view_chunk *view_chunk) {
  if (!view_chunk->askable || view_chunk->wanted) {
    return;
  }

  view_chunk->wanted = true;
  vp_want want = {vp_corner_of(view_chunk->entry.key), view_chunk->stored};
  if (!VP_PUSH(&view->world->memory, view->wanted, want)) {
    view->failed = true;
  }
}

void vp_view_unpack(vp_view *view, vp_box box) {
  view->dense_size = vp_at(0, 0, 0);
  if (!VP_RESERVE(&view->world->memory, view->dense, (size_t)vp_box_volume(box))) {
    view->failed = true;
    return;
  }

  vp_box chunks = vp_box_chunks(box);
  VP_EACH (chunk, chunks) {
    vp_chunk_data_unpack_into(vp_view_chunk_at(view, chunk)->data, chunk, box, view->dense.items);
  }
  view->dense_box = box;
  view->dense_size = vp_add(vp_sub(box.max, box.min), vp_at(1, 1, 1));
}

bool vp_view_current(const vp_view *view) {
  const vp_world *world = view->world;
  if (world->changes == view->since) {
    return true;
  }

  const vp_map *chunks = &view->chunks;
  uint32_t cursor = 0;
  for (const vp_entry *entry = vp_map_next(chunks, &cursor); entry; entry = vp_map_next(chunks, &cursor)) {
    if (world->stamps[vp_stamp_of(entry->key)] > view->since) {
      return false;
    }
  }
  return world->stamp_of_all <= view->since;
}

vp_status vp_wants_copy(vp_memory *memory, vp_wants *to, const vp_wants *from) {
  VP_ASSERT(from->count > 0);
  if (!VP_RESERVE(memory, *to, from->count)) {
    return VP_NO_MEMORY;
  }
  memcpy(to->items, from->items, from->count * sizeof *from->items);
  to->count = from->count;
  return VP_NEEDS_CHUNKS;
}
