#include "tile/cell_classes.h"

#include "rules/move_eval.h"

/* ---- Numbering ---- */

static bool same_effect(const vp_zone *a, const vp_zone *b) {
  return a->cost == b->cost && a->forbid_all == b->forbid_all && a->forbid.items == b->forbid.items &&
         a->forbid.count == b->forbid.count;
}

static bool same_definition(const vp_traits *traits, const vp_class_definition *a, const vp_class_definition *b) {
  if (a->outside_zone != b->outside_zone) {
    return false;
  }
  return a->outside_zone ? same_effect(&a->zone, &b->zone) : vp_traits_alike(traits, a->material, b->material);
}

static uint8_t intern_class(vp_class_grid *grid, uint8_t aspects, const vp_class_definition *definition) {
  for (uint32_t number = 1; number <= VP_CLASS_NUMBER_MASK; number++) {
    vp_class_definition *known = &grid->classes->definitions[aspects | number];
    if (!known->defined) {
      *known = *definition;
    }
    if (same_definition(grid->eval->traits, known, definition)) {
      return (uint8_t)(aspects | number);
    }
  }
  grid->classes->exhausted = true;
  return aspects;
}

static uint8_t class_of_material(vp_class_grid *grid, vp_material any_material) {
  const vp_traits *traits = grid->eval->traits;
  vp_material material = vp_known_material(traits, any_material);
  VP_ASSERT(material < grid->classes->of_material.count);
  uint8_t *known = &grid->classes->of_material.items[material];
  if (*known == 0) {
    vp_class_definition definition = {.defined = true, .material = material};
    *known = intern_class(grid, vp_aspects_of(traits, &traits->items[material]), &definition);
  }
  return *known;
}

static uint8_t class_in_zone(vp_class_grid *grid, uint8_t outside, const vp_zone *zone) {
  if (vp_is_unclassed(outside)) {
    return outside;
  }
  vp_class_definition definition = {.defined = true, .outside_zone = outside, .zone = *zone};
  return intern_class(grid, (uint8_t)(outside & ~VP_CLASS_NUMBER_MASK), &definition);
}

/* Makes room for the materials that are new since the last build. False without memory. */
static bool admit_materials(vp_class_grid *grid) {
  vp_cell_classes *classes = grid->classes;
  uint32_t count = grid->eval->traits->count;
  if (count <= classes->of_material.count) {
    return true;
  }
  if (!VP_RESERVE(&grid->eval->view->world->memory, classes->of_material, count)) {
    return false;
  }
  memset(classes->of_material.items + classes->of_material.count, 0, count - classes->of_material.count);
  classes->of_material.count = count;
  return true;
}

/* ---- Unpacking ----
 * A "part" is what the box to be filled has of one chunk. It is whole runs, which start at multiples of their length.
 */

enum { BYTE_BITS = 8, BYTE_VALUES = 256 };

#define LOW_BIT_OF_BYTES UINT64_C(0x0101010101010101)

static void fill_uniform(vp_class_grid *grid, vp_box part, uint8_t cell_class) {
  for (int32_t z = part.min.z; z <= part.max.z; z++) {
    for (int32_t x = part.min.x; x <= part.max.x; x++) {
      for (int32_t y = part.min.y; y <= part.max.y; y += VP_RUN_CELLS) {
        memset(grid->cells + vp_grid_index(vp_at(x, y, z)), cell_class, VP_RUN_CELLS);
      }
    }
  }
}

/* The low bytes of a word's four 16-bit lanes. */
static uint64_t low_bytes(uint64_t lanes) {
  uint64_t bytes = lanes & 0x00ff00ff00ff00ffu;
  uint64_t pairs = (bytes | bytes >> 8) & 0x0000ffff0000ffffu;
  return (pairs | pairs >> 16) & 0xffffffffu;
}

/* Fills the runs from `first` to `last_x`, which lie in the same half of a row. Eight half rows of a plane make a word,
 * in which one shift and one mask find that plane's bit for every cell of a run. */
static void fill_runs(vp_class_grid *grid, const vp_cells *cells, const uint8_t *of_entry, vp_pos first,
                      int32_t last_x) {
  uint32_t index = vp_index_of(first);
  uint32_t half = index & BYTE_BITS;
  uint32_t bits = cells->bits;
  uint64_t half_rows[BYTE_BITS];
  for (uint32_t bit = 0; bit < bits; bit++) {
    uint64_t lower = vp_plane_word(&cells->planes[bit], index / 64) >> half;
    uint64_t upper = vp_plane_word(&cells->planes[bit], index / 64 + 1) >> half;
    half_rows[bit] = low_bytes(lower) | low_bytes(upper) << 32;
  }

  uint8_t *run = grid->cells + vp_grid_index(first);
  uint64_t previous = 0;
  for (int32_t x = first.x; x <= last_x; x++) {
    uint64_t entries = 0;
    for (uint32_t bit = bits; bit > 0; bit--) {
      entries = entries << 1 | (half_rows[bit - 1] >> (x & (BYTE_BITS - 1)) & LOW_BIT_OF_BYTES);
    }
    if (x > first.x && entries == previous) {
      memcpy(run, run - VP_GRID_HEIGHT, VP_RUN_CELLS);
    } else {
      for (uint32_t y = 0; y < VP_RUN_CELLS; y++) {
        run[y] = of_entry[entries >> (BYTE_BITS * y) & UINT8_MAX];
      }
    }
    previous = entries;
    run += VP_GRID_HEIGHT;
  }
}

static void fill_mixed(vp_class_grid *grid, vp_box part, const vp_cells *cells, const uint8_t *of_entry) {
  for (int32_t z = part.min.z; z <= part.max.z; z++) {
    for (int32_t y = part.min.y; y <= part.max.y; y += VP_RUN_CELLS) {
      for (int32_t x = part.min.x; x <= part.max.x; x = (x | (BYTE_BITS - 1)) + 1) {
        fill_runs(grid, cells, of_entry, vp_at(x, y, z), vp_min(part.max.x, x | (BYTE_BITS - 1)));
      }
    }
  }
}

static void fill_materials(vp_class_grid *grid, vp_box part, vp_chunk_data data) {
  uint32_t count;
  const vp_material *palette = vp_chunk_data_palette(&data, &count);
  if (data.cells && data.cells->bits > BYTE_BITS) {
    VP_EACH (local, part) {
      grid->cells[vp_grid_index(local)] = class_of_material(grid, vp_chunk_data_get(data, vp_index_of(local)));
    }
    return;
  }

  uint8_t of_entry[BYTE_VALUES];
  uint8_t first = class_of_material(grid, palette[0]);
  uint8_t differences = 0;
  for (uint32_t i = 0; i < count; i++) {
    of_entry[i] = class_of_material(grid, palette[i]);
    differences |= of_entry[i] ^ first;
  }
  if (data.cells && differences) {
    fill_mixed(grid, part, data.cells, of_entry);
  } else {
    fill_uniform(grid, part, first);
  }
}

static void apply_zone(vp_class_grid *grid, vp_box part, const vp_zone *zone) {
  vp_box in_world = vp_box_intersection(vp_box_shift(part, grid->corner), zone->box);
  if (vp_box_empty(in_world)) {
    return;
  }
  uint8_t inside[VP_CLASS_BYTES] = {0};
  VP_EACH (pos, in_world) {
    uint8_t *cell = &grid->cells[vp_grid_index(vp_sub(pos, grid->corner))];
    if (inside[*cell] == 0) {
      inside[*cell] = class_in_zone(grid, *cell, zone);
    }
    *cell = inside[*cell];
  }
}

static bool is_hazard_free(const vp_class_grid *grid) {
  const vp_cell_eval *eval = grid->eval;
  vp_box chunks = vp_box_chunks(vp_box_grow(grid->filled, vp_hazard_box(eval->rules, grid->corner)));
  VP_EACH (chunk, chunks) {
    const vp_view_chunk *seen = vp_map_find(&eval->view->chunks, chunk);
    if (!seen || vp_palette_has(eval->traits, seen->data, VP_TAG_HAZARD)) {
      return false;
    }
  }
  return true;
}

void vp_class_grid_fill(vp_class_grid *grid, vp_box local) {
  vp_view *view = grid->eval->view;
  if (!admit_materials(grid)) {
    view->failed = true;
    return;
  }
  local.min.y &= ~(VP_RUN_CELLS - 1);
  local.max.y |= VP_RUN_CELLS - 1;
  VP_ASSERT(vp_grid_index(local.min) >= 0 && vp_grid_index(local.max) < VP_GRID_CELLS);

  vp_box chunks = vp_box_chunks(local);
  VP_EACH (chunk, chunks) {
    const vp_view_chunk *seen = vp_view_chunk_at(view, vp_add(vp_chunk_of(grid->corner), chunk));
    vp_box part = vp_box_intersection(local, vp_chunk_box(chunk));
    fill_materials(grid, part, seen->data);
    for (uint32_t i = 0; i < seen->zone_count; i++) {
      apply_zone(grid, part, &view->zones.items[seen->first_zone + i]);
    }
  }
  grid->filled = local;
  grid->hazard_free = grid->eval->rules->margin && is_hazard_free(grid);
}

bool vp_class_grid_peek(vp_class_grid *grid, vp_pos local, uint8_t *cell_class) {
  if (vp_box_has(grid->filled, local)) {
    *cell_class = grid->cells[vp_grid_index(local)];
    return true;
  }

  const vp_view *view = grid->eval->view;
  vp_pos pos = vp_add(grid->corner, local);
  const vp_view_chunk *seen = vp_map_find(&view->chunks, vp_chunk_of(pos));
  if (!seen) {
    return false;
  }
  *cell_class = class_of_material(grid, vp_chunk_data_get(seen->data, vp_index_of(pos)));
  for (uint32_t i = 0; i < seen->zone_count; i++) {
    const vp_zone *zone = &view->zones.items[seen->first_zone + i];
    if (vp_box_has(zone->box, pos)) {
      *cell_class = class_in_zone(grid, *cell_class, zone);
    }
  }
  return true;
}
