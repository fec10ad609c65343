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

static uint8_t meet_material(vp_class_grid *grid, vp_material material) {
  const vp_traits *traits = grid->eval->traits;
  vp_class_definition definition = {
      .defined = true, .has_direction = vp_shape_has_direction(&traits->items[material].shape), .material = material};
  uint8_t cell_class = intern_class(grid, vp_aspects_of(traits, &traits->items[material]), &definition);
  grid->classes->of_material.items[material] = cell_class;
  return cell_class;
}

static inline uint8_t class_of_material(vp_class_grid *grid, vp_material any_material) {
  vp_material material = vp_known_material(grid->eval->traits, any_material);
  VP_ASSERT(material < grid->classes->of_material.count);
  uint8_t known = grid->classes->of_material.items[material];
  return known ? known : meet_material(grid, material);
}

static uint8_t class_in_zone(vp_class_grid *grid, uint8_t outside, const vp_zone *zone) {
  if (vp_is_unclassed(outside)) {
    return outside;
  }
  vp_class_definition definition = {.defined = true,
                                    .has_direction = grid->classes->definitions[outside].has_direction,
                                    .outside_zone = outside,
                                    .zone = *zone};
  return intern_class(grid, (uint8_t)(outside & ~VP_CLASS_NUMBER_MASK), &definition);
}

bool vp_cell_classes_admit(vp_memory *memory, vp_cell_classes *classes, const vp_traits *traits) {
  uint32_t count = traits->count;
  if (count <= classes->of_material.count) {
    return true;
  }
  if (!VP_RESERVE(memory, classes->of_material, count)) {
    return false;
  }
  memset(classes->of_material.items + classes->of_material.count, 0, count - classes->of_material.count);
  classes->of_material.count = count;
  return true;
}

/* ---- Unpacking ----
 * A "part" is what the box to be filled has of one chunk. It is whole runs, which start at multiples of their length.
 */

enum { HALF_ROW = VP_CHUNK / 2 };

#define LOW_BIT_OF_BYTES UINT64_C(0x0101010101010101)

static void fill_uniform(vp_class_grid *grid, vp_box part, uint8_t cell_class) {
  for (int32_t z = part.min.z; z <= part.max.z; z++) {
    for (int32_t y = part.min.y; y <= part.max.y; y += VP_RUN_CELLS) {
      uint8_t *run = grid->cells + vp_grid_index(vp_at(part.min.x, y, z));
      for (int32_t x = part.min.x; x <= part.max.x; x++) {
        memset(run, cell_class, VP_RUN_CELLS);
        run += VP_GRID_HEIGHT;
      }
    }
  }
}

/* Flips bits in the runs from `first` to `last_x`, which lie in the same half of a row, at the cells of a plane. Eight
 * half rows make a word, in which one shift and one mask find the plane's bit for every cell of a run. */
static void flip_runs(vp_class_grid *grid, const vp_plane *plane, uint8_t bits, vp_pos first, int32_t last_x) {
  uint32_t index = vp_index_of(first);
  const uint16_t *rows = plane->rows + index / VP_CHUNK;
  uint8_t half_rows[VP_RUN_CELLS];
  VP_ROLLED
  for (size_t y = 0; y < VP_RUN_CELLS; y++) {
    half_rows[y] = (uint8_t)(rows[y] >> (index & HALF_ROW));
  }
  uint64_t word;
  memcpy(&word, half_rows, sizeof word);
  if (word == 0) {
    return;
  }

  word >>= index % HALF_ROW;
  uint8_t *cells = grid->cells + vp_grid_index(first);
  for (int32_t x = first.x; x <= last_x; x++) {
    uint64_t run;
    memcpy(&run, cells, sizeof run);
    run ^= (word & LOW_BIT_OF_BYTES) * bits;
    memcpy(cells, &run, sizeof run);
    word >>= 1;
    cells += VP_GRID_HEIGHT;
  }
}

static void flip_part(vp_class_grid *grid, vp_box part, const vp_plane *plane, uint8_t bits) {
  for (int32_t z = part.min.z; z <= part.max.z; z++) {
    for (int32_t y = part.min.y; y <= part.max.y; y += VP_RUN_CELLS) {
      for (int32_t x = part.min.x; x <= part.max.x; x = (x | (HALF_ROW - 1)) + 1) {
        flip_runs(grid, plane, bits, vp_at(x, y, z), vp_min(part.max.x, x | (HALF_ROW - 1)));
      }
    }
  }
}

/* The cells that have the class of a palette entry, which is the first of its class. Only the part's slices are set. */
static void select_class(vp_class_grid *grid, vp_box part, const vp_cells *cells, uint32_t first, vp_plane *plane) {
  uint32_t z = (uint32_t)part.min.z % VP_CHUNK;
  uint32_t slices = (uint32_t)(part.max.z - part.min.z) + 1;
  memset(plane->rows + (size_t)VP_CHUNK * z, 0, (size_t)slices * VP_CHUNK * sizeof *plane->rows);
  uint8_t wanted = class_of_material(grid, cells->palette[first]);
  for (uint32_t entry = first; entry < cells->count; entry++) {
    if (class_of_material(grid, cells->palette[entry]) == wanted) {
      grid->eval->view->world->kernels->match(plane, cells->planes, cells->bits, entry, z, slices);
    }
  }
}

/* Fills the part with the class that has the most palette entries, and then corrects it for each other class. */
static void fill_materials(vp_class_grid *grid, vp_box part, vp_chunk_data data) {
  uint32_t count;
  const vp_material *palette = vp_chunk_data_palette(&data, &count);
  uint16_t entries[VP_CLASS_BYTES] = {0};
  uint8_t commonest = 0;
  for (uint32_t i = 0; i < count; i++) {
    uint8_t cell_class = class_of_material(grid, palette[i]);
    entries[cell_class]++;
    if (entries[cell_class] > entries[commonest]) {
      commonest = cell_class;
    }
  }
  fill_uniform(grid, part, commonest);
  entries[commonest] = 0;

  for (uint32_t i = 0; data.cells && i < count; i++) {
    uint8_t cell_class = class_of_material(grid, palette[i]);
    if (entries[cell_class] > 0) {
      _Alignas(32) vp_plane plane;
      select_class(grid, part, data.cells, i, &plane);
      flip_part(grid, part, &plane, cell_class ^ commonest);
      entries[cell_class] = 0;
    }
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

/* A view that asks would load each chunk that is looked at, so there only those that it has seen can tell. */
static bool is_hazard_free(const vp_class_grid *grid) {
  const vp_cell_eval *eval = grid->eval;
  vp_view *view = eval->view;
  vp_box chunks = vp_box_chunks(vp_box_grow(grid->filled, vp_hazard_box(eval->rules, grid->corner)));
  VP_EACH (chunk, chunks) {
    const vp_view_chunk *seen = view->asks ? vp_map_find(&view->chunks, chunk) : vp_view_chunk_at(view, chunk);
    if (!seen || vp_palette_has(eval->traits, seen->data, VP_TAG_HAZARD)) {
      return false;
    }
  }
  return true;
}

void vp_class_grid_fill(vp_class_grid *grid, vp_box local) {
  vp_view *view = grid->eval->view;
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
