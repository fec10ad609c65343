#include "world/assumption.h"

bool vp_assumption_add(vp_memory *memory, vp_assumption *assumption, vp_assumed_cell cell, vp_assumed_layer layer) {
  vp_assumed_chunk *chunk = vp_map_find(&assumption->chunks, vp_chunk_of(cell.pos));
  vp_box box = {cell.pos, cell.pos};
  if (!chunk) {
    chunk = vp_map_add(memory, &assumption->chunks, vp_chunk_of(cell.pos), VP_CHUNK_KNOWN);
    if (!chunk) {
      return false;
    }
    chunk->box = box;
  }

  chunk->box = vp_box_union(chunk->box, box);
  assumption->box = vp_box_union(assumption->box, box);
  return VP_PUSH(memory, chunk->cells, (vp_layered_cell){cell, layer});
}

static bool add_all(vp_memory *memory, vp_assumption *assumption, const vp_map *chunks) {
  uint32_t cursor = 0;
  for (const vp_assumed_chunk *chunk = vp_map_next(chunks, &cursor); chunk; chunk = vp_map_next(chunks, &cursor)) {
    for (uint32_t i = 0; i < chunk->cells.count; i++) {
      if (!vp_assumption_add(memory, assumption, chunk->cells.items[i].cell, chunk->cells.items[i].layer)) {
        return false;
      }
    }
  }
  return true;
}

vp_assumption *vp_assumption_create(vp_memory *memory, const vp_assumption *base) {
  vp_assumption *made = vp_alloc(memory, sizeof *made);
  if (!made) {
    return NULL;
  }
  *made = (vp_assumption){.chunks = VP_MAP_OF(vp_assumed_chunk), .box = vp_no_box(), .no_load = base && base->no_load};
  if (base && !add_all(memory, made, &base->chunks)) {
    vp_assumption_free(memory, made);
    return NULL;
  }
  return made;
}

void vp_assumption_free(vp_memory *memory, vp_assumption *assumption) {
  if (!assumption) {
    return;
  }
  vp_map *chunks = &assumption->chunks;
  uint32_t cursor = 0;
  for (vp_assumed_chunk *chunk = vp_map_next(chunks, &cursor); chunk; chunk = vp_map_next(chunks, &cursor)) {
    VP_DISCARD(memory, chunk->cells);
  }
  vp_map_free(memory, chunks);
  vp_free(memory, assumption);
}

static vp_plane cells_under_obstacles(const vp_world *world, vp_box box) {
  vp_plane covered = vp_no_cells;
  for (uint32_t i = 0; i < world->obstacles.count; i++) {
    vp_box part = vp_box_intersection(world->obstacles.items[i].box, box);
    VP_EACH (pos, part) {
      vp_plane_set(&covered, vp_index_of(pos));
    }
  }
  return covered;
}

bool vp_assumption_apply(vp_world *world, const vp_assumption *assumption, vp_pos chunk, vp_chunk_data *data) {
  const vp_assumed_chunk *assumed = vp_map_find(&assumption->chunks, chunk);
  if (!assumed) {
    return true;
  }

  vp_plane covered = cells_under_obstacles(world, assumed->box);
  for (uint32_t i = 0; i < assumed->cells.count; i++) {
    vp_assumed_cell cell = assumed->cells.items[i].cell;
    uint32_t index = vp_index_of(cell.pos);
    bool is_covered = assumed->cells.items[i].layer == VP_UNDER_OBSTACLES && vp_plane_has(&covered, index);
    bool shows = !is_covered && vp_chunk_data_get(*data, index) != cell.material;
    if (shows && !vp_chunk_data_set(&world->memory, data, index, cell.material)) {
      return false;
    }
  }
  return true;
}
