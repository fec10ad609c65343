#include "search/exclusion.h"

typedef struct {
  vp_entry entry;
  vp_plane cells;
} chunk_cells;

static bool add_reached(vp_memory *memory, vp_map *map, const vp_reach_set *set) {
  map->stride = sizeof(chunk_cells);
  for (uint32_t i = 0; i < set->tile_set.list.count; i++) {
    const vp_search_tile *search_tile = set->tile_set.list.items[i];
    vp_pos chunk = vp_chunk_of(search_tile->corner);
    chunk_cells *known = vp_map_find(map, chunk);
    if (!known) {
      known = vp_map_add(memory, map, chunk, VP_CHUNK_KNOWN);
    }
    if (!known) {
      return false;
    }

    vp_plane reached = vp_reach_set_cells_met(search_tile);
    for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
      known->cells.rows[row] |= reached.rows[row];
    }
  }
  return true;
}

bool vp_exclude_reached(vp_memory *memory, vp_exclusion *exclusion, const vp_reach_set *set) {
  return add_reached(memory, &exclusion->listed, set);
}

bool vp_exclude_unreached(vp_memory *memory, vp_exclusion *exclusion, const vp_reach_set *set) {
  vp_map_free(memory, &exclusion->allowed);
  return add_reached(memory, &exclusion->allowed, set);
}

static bool has_cell(const vp_map *map, vp_pos pos) {
  const chunk_cells *known = vp_map_find(map, vp_chunk_of(pos));
  return known && vp_plane_has(&known->cells, vp_index_of(pos));
}

bool vp_exclusion_has(const vp_exclusion *exclusion, vp_pos pos) {
  return has_cell(&exclusion->listed, pos) || (exclusion->allowed.count > 0 && !has_cell(&exclusion->allowed, pos));
}

void vp_exclusion_free(vp_memory *memory, vp_exclusion *exclusion) {
  vp_map_free(memory, &exclusion->listed);
  vp_map_free(memory, &exclusion->allowed);
}
