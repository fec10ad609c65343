#include "world/view.h"

#include <string.h>

#include "world/chunks.h"
#include "world/features.h"

void vp_view_open(vp_view *view, vp_world *world, uint32_t round, bool asks) {
  view->world = world;
  view->round = round;
  view->asks = asks;
  view->failed = view->has_unknown = false;
  view->wanted.count = 0;
  view->view_chunks.stride = sizeof(vp_view_chunk);
  vp_lock(world);
  view->since = world->changes;
  view->has_zones = world->zones.count;
  vp_unlock(world);
}

void vp_view_close(vp_view *view) {
  if (!view->world) {
    return;
  }
  while (view->held.count) {
    vp_chunk_data_release(&view->world->memory, (vp_chunk_data){.cells = view->held.items[--view->held.count]});
  }
  vp_map_clear(&view->world->memory, &view->view_chunks);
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
  vp_map_free(memory, &view->view_chunks);
  VP_DISCARD(memory, view->held);
  VP_DISCARD(memory, view->zones);
  VP_DISCARD(memory, view->wanted);
  VP_DISCARD(memory, view->dense);
}

void vp_view_retry(vp_view *view) {
  for (uint32_t i = 0; i < view->wanted.count; i++) {
    vp_view_chunk *view_chunk = vp_map_find(&view->view_chunks, vp_chunk_of(view->wanted.items[i].chunk));
    if (view_chunk) {
      vp_map_remove(&view->view_chunks, view_chunk);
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
    if (!vp_boxes_touch(zone->box, vp_chunk_box(view_chunk->entry.key))) {
      continue;
    }
    if (!VP_PUSH(&world->memory, view->zones,
                 (vp_zone){zone->box, zone->cost, zone->zone.forbid_all, zone->capabilities})) {
      return false;
    }
    view_chunk->zone_count++;
  }
  return true;
}

static bool look(vp_view *view, vp_view_chunk *view_chunk) {
  vp_world *world = view->world;
  vp_pos position = view_chunk->entry.key;
  vp_chunk *chunk = vp_map_find(&world->chunks, position);
  view_chunk->stored = chunk && chunk->entry.value & VP_CHUNK_STORED;
  view_chunk->absent = chunk ? vp_chunk_is(chunk, VP_CHUNK_STORED | VP_CHUNK_AWAITED) : world->loads;
  view->has_unknown |= view_chunk->absent;
  view_chunk->askable = vp_chunk_askable(world, position, chunk, view->round);
  view_chunk->data = vp_uniform(VP_UNKNOWN);
  if (view_chunk->askable) {
    return true;
  }
  if (chunk) {
    chunk->last_use = ++world->use_clock;
  }
  vp_chunk_data data = chunk ? vp_chunk_data_of(chunk) : vp_uniform(world->background);
  bool dropped_under_cover = view_chunk->absent && vp_map_find(&world->covered, position);
  if (dropped_under_cover) {
    vp_map_sweep(&world->covered, (vp_box){position, position}, vp_chunk_drop, world);
  }
  if (!vp_overlay_obstacles(world, position, &data) ||
      (data.cells && !VP_PUSH(&world->memory, view->held, data.cells))) {
    return false;
  }
  view_chunk->data = vp_chunk_data_retain(data);
  return copy_zones(view, view_chunk);
}

vp_view_chunk *vp_view_fetch(vp_view *view, vp_pos chunk) {
  vp_view_chunk *view_chunk = vp_map_find(&view->view_chunks, chunk);
  if (view_chunk && view->asks) {
    vp_view_want(view, view_chunk);
  }
  if (view_chunk) {
    return view->last = view_chunk;
  }
  view->last = view_chunk = vp_map_add(&view->world->memory, &view->view_chunks, chunk, 1);
  if (!view_chunk) {
    view->failed = true;
    view->blank = (vp_view_chunk){.data = vp_uniform(VP_VOID)};
    return &view->blank;
  }
  vp_lock(view->world);
  view->failed |= !look(view, view_chunk);
  vp_unlock(view->world);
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
  view->failed |=
      !VP_PUSH(&view->world->memory, view->wanted, (vp_want){vp_corner_of(view_chunk->entry.key), view_chunk->stored});
}

void vp_view_unpack(vp_view *view, vp_box box) {
  vp_pos size = vp_add(vp_sub(box.max, box.min), vp_at(1, 1, 1));
  view->dense_size = vp_at(0, 0, 0);
  if (!VP_RESERVE(&view->world->memory, view->dense, (size_t)vp_box_volume(box))) {
    view->failed = true;
    return;
  }
  vp_box chunks = vp_box_chunks(box);
  VP_EACH (chunk, chunks) {
    vp_chunk_data data = vp_view_chunk_at(view, chunk)->data;
    vp_box part = vp_box_meet(box, vp_chunk_box(chunk));
    for (vp_pos start = part.min; start.z <= part.max.z; start.z++) {
      for (start.y = part.min.y; start.y <= part.max.y; start.y++) {
        vp_pos within = vp_sub(start, box.min);
        vp_material row[16];
        vp_material *out = view->dense.items + within.x + (ptrdiff_t)size.x * (within.y + size.y * within.z);
        vp_chunk_data_unpack_row(data, vp_index_of(start) >> 4, row);
        memcpy(out, row + (start.x & 15), ((size_t)(part.max.x - part.min.x) + 1) * sizeof *row);
      }
    }
  }
  view->dense_box = box;
  view->dense_size = size;
}

bool vp_view_current(const vp_view *view) {
  const vp_world *world = view->world;
  if (world->changes == view->since) {
    return true;
  }
  uint32_t cursor = 0;
  for (const vp_view_chunk *view_chunk; (view_chunk = vp_map_next(&view->view_chunks, &cursor));) {
    if (world->stamps[vp_stamp_of(view_chunk->entry.key)] > view->since) {
      return false;
    }
  }
  return world->stamp_of_all <= view->since;
}

vp_status vp_wants_copy(vp_memory *memory, vp_wants *to, const vp_wants *from) {
  if (!VP_RESERVE(memory, *to, from->count)) {
    return VP_NO_MEMORY;
  }
  memcpy(to->items, from->items, from->count * sizeof *from->items);
  to->count = from->count;
  return VP_NEEDS_CHUNKS;
}
