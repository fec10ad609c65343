#include "rules/shifted_planes.h"

#include <string.h>

#include "base/tuning.h"
#include "rules/predicates.h"

/* The last coordinate within a chunk, which is also the mask that gives a coordinate within one. */
enum { LAST_CELL = VP_CHUNK - 1 };

/* A set of palette entries is a 64-bit mask. */
enum { ENTRIES_PER_MASK = 64 };

/* The state of a part of a shifted plane, as bits, so that the states of several parts can be joined by "or". A part
 * that bears on no cell of `care` has neither ones nor zeros. */
enum { HAS_ONES = 1, HAS_ZEROS = 2, MIXED = HAS_ONES | HAS_ZEROS, UNWRITTEN = 4, UNREAD = 8 };

/* Some of a chunk's slices, of which there is one for each z. */
typedef struct {
  uint32_t first, count;
} slice_range;

/* A chunk that is read, with the first few planes that were selected from it, and their sets of palette entries. */
typedef struct vp_input_chunk {
  vp_chunk_data data;
  uint32_t first_zone, zone_count;
  uint32_t cached;
  uint64_t cached_entries[VP_PLANE_EVAL_CACHED_SELECTIONS];
  const vp_plane *cached_planes[VP_PLANE_EVAL_CACHED_SELECTIONS];
  bool has_unknown;
  uint32_t entry_count;
  uint32_t rows[]; /* for each palette entry, where its row starts in the table of predicates */
} input_chunk;

/* A predicate has one for each dx within reach. */
typedef struct vp_shifted_plane {
  uint16_t *rows;             /* [z][y]; NULL until a part is written */
  uint8_t *parts;             /* their states: [grid z][grid y] */
  const vp_plane **unshifted; /* the predicate's plane in each chunk of the grid, or NULL; shared by every dx */
} shifted_plane;

/* Stands, by its address, for a chunk that bears on no cell of `care`. */
static const input_chunk IRRELEVANT;

static void *take_zeroed(vp_plane_eval *eval, size_t size) {
  void *taken = vp_plane_eval_take(eval, size);
  if (taken) {
    memset(taken, 0, size);
  }
  return taken;
}

static size_t grid_volume(const vp_plane_eval *eval) {
  return (size_t)eval->grid_size.x * (size_t)eval->grid_size.y * (size_t)eval->grid_size.z;
}

void vp_shifted_planes_start(vp_plane_eval *eval) {
  vp_box grid = vp_box_chunks(vp_box_grow(vp_chunk_box(vp_at(0, 0, 0)), eval->reach));
  eval->min_z = eval->care_bounds.min.z + eval->reach.min.z;
  eval->max_z = eval->care_bounds.max.z + eval->reach.max.z;
  eval->grid_min = grid.min;
  eval->grid_size = vp_add(vp_sub(grid.max, grid.min), vp_at(1, 1, 1));
  eval->inputs = take_zeroed(eval, grid_volume(eval) * sizeof(input_chunk *));
  eval->shifted_planes = take_zeroed(eval, eval->program->predicates.count * sizeof(shifted_plane *));
}

/* ---- A predicate's cells in one chunk ---- */

/* NULL without memory. */
static input_chunk *create_input(vp_plane_eval *eval, vp_chunk_data data) {
  uint32_t count;
  const vp_material *palette = vp_chunk_data_palette(&data, &count);
  input_chunk *input = vp_plane_eval_take(eval, sizeof *input + count * sizeof *input->rows);
  if (!input) {
    return NULL;
  }

  uint32_t words = eval->traits->predicates->words;
  bool has_unknown = false;
  for (uint32_t i = 0; i < count; i++) {
    vp_material material = vp_known_material(eval->traits, palette[i]);
    input->rows[i] = vp_predicate_row(material, eval->optimistic) * words;
    has_unknown |= material == VP_UNKNOWN;
  }
  input->data = data;
  input->cached = 0;
  input->has_unknown = has_unknown;
  input->entry_count = count;
  return input;
}

/* The set of those of some palette entries, given by their rows, for which the predicate holds. */
static uint64_t passing_entries(const vp_plane_eval *eval, const uint32_t *rows, uint32_t count, uint32_t predicate) {
  VP_ASSERT(count > 0 && count <= ENTRIES_PER_MASK);
  const vp_predicate_table *table = eval->traits->predicates;
  const uint64_t *column = table->rows + predicate / 64;
  uint64_t bit = (uint64_t)1 << (predicate % 64);
  uint64_t entries = 0;
  for (size_t i = count; i > 0; i--) {
    entries = 2 * entries + ((column[rows[i - 1]] & bit) != 0);
  }
  return entries;
}

static uint64_t without_lowest_bit(uint64_t bits) {
  return bits & (bits - 1);
}

/* Adds to `out` the cells of a set of palette entries, which are numbered from `first_entry`. */
static void match_entries(const vp_plane_eval *eval, vp_plane *out, const vp_cells *cells, uint32_t first_entry,
                          uint64_t entries, slice_range slices) {
  while (entries) {
    uint32_t entry = first_entry + vp_lowest_bit(entries);
    eval->kernels->match(out, cells->planes, cells->bits, entry, slices.first, slices.count);
    entries = without_lowest_bit(entries);
  }
}

static const vp_plane *select_from_large_palette(vp_plane_eval *eval, const input_chunk *input, uint32_t predicate,
                                                 slice_range slices) {
  const vp_cells *cells = input->data.cells;
  vp_plane *out = take_zeroed(eval, sizeof *out);
  if (!out) {
    return &vp_no_cells;
  }
  for (uint32_t first = 0; first < cells->count; first += ENTRIES_PER_MASK) {
    uint32_t count = (uint32_t)vp_min(ENTRIES_PER_MASK, (int32_t)(cells->count - first));
    uint64_t entries = passing_entries(eval, input->rows + first, count, predicate);
    match_entries(eval, out, cells, first, entries, slices);
  }
  return out;
}

static bool has_fewer_bits(uint64_t a, uint64_t b) {
  while (a && b) {
    a = without_lowest_bit(a);
    b = without_lowest_bit(b);
  }
  return b != 0;
}

/* Each entry takes a pass over the cells, so this matches those that pass or those that fail, whichever are fewer. */
static void match_fewer(const vp_plane_eval *eval, vp_plane *out, const vp_cells *cells, uint64_t passing,
                        uint64_t failing, slice_range slices) {
  eval->kernels->fill(out->rows + (size_t)VP_CHUNK * slices.first, VP_CHUNK, slices.count, 0);
  if (has_fewer_bits(failing, passing)) {
    match_entries(eval, out, cells, 0, failing, slices);
    eval->kernels->invert(out, out, slices.first, slices.count);
  } else {
    match_entries(eval, out, cells, 0, passing, slices);
  }
}

/* Only the given slices are written. They are the same for every call on one input, as its cache needs. */
static const vp_plane *select_cells(vp_plane_eval *eval, input_chunk *input, uint32_t predicate, slice_range slices) {
  uint32_t count = input->entry_count;
  if (count > ENTRIES_PER_MASK) {
    return select_from_large_palette(eval, input, predicate, slices);
  }

  uint64_t passing = passing_entries(eval, input->rows, count, predicate);
  uint64_t failing = ~passing & (UINT64_MAX >> (ENTRIES_PER_MASK - count));
  if (!passing) {
    return &vp_no_cells;
  }
  if (!failing) {
    return &vp_all_cells;
  }

  const vp_plane *opposite = NULL;
  for (uint32_t i = 0; i < input->cached; i++) {
    if (input->cached_entries[i] == passing) {
      return input->cached_planes[i];
    }
    if (input->cached_entries[i] == failing) {
      opposite = input->cached_planes[i];
    }
  }

  vp_plane *out = vp_plane_eval_plane(eval);
  if (!out) {
    return &vp_no_cells;
  }
  if (opposite) {
    eval->kernels->invert(out, opposite, slices.first, slices.count);
  } else {
    match_fewer(eval, out, input->data.cells, passing, failing, slices);
  }

  if (input->cached < VP_PLANE_EVAL_CACHED_SELECTIONS) {
    input->cached_entries[input->cached] = passing;
    input->cached_planes[input->cached] = out;
    input->cached++;
  }
  return out;
}

const vp_plane *vp_select_cells(vp_plane_eval *eval, vp_chunk_data data, uint32_t predicate) {
  VP_ASSERT(predicate < eval->program->predicates.count);
  input_chunk *input = create_input(eval, data);
  return input ? select_cells(eval, input, predicate, (slice_range){0, VP_CHUNK}) : &vp_no_cells;
}

/* ---- The chunks within reach. An `offset` counts chunks from the run's own. ---- */

/* The cells that no zone forbids to a type's moves. */
static const vp_plane *unforbidden_cells(vp_plane_eval *eval, const input_chunk *input, vp_pos offset, uint32_t type) {
  if (input->zone_count == 0) {
    return &vp_all_cells;
  }
  vp_plane *forbidden = take_zeroed(eval, sizeof *forbidden);
  if (!forbidden) {
    return &vp_all_cells;
  }

  vp_box chunk = vp_chunk_box(vp_add(eval->chunk, offset));
  for (uint32_t i = 0; i < input->zone_count; i++) {
    const vp_zone *zone = &eval->view->zones.items[input->first_zone + i];
    if (vp_zone_forbids(zone->forbid_all, zone->forbid, eval->rules->needs.items[type])) {
      vp_box inside = vp_box_intersection(zone->box, chunk);
      vp_plane_paint(forbidden, (vp_box){vp_sub(inside.min, chunk.min), vp_sub(inside.max, chunk.min)});
    }
  }
  return eval->kernels->without(forbidden, &vp_all_cells, forbidden);
}

static bool bears_on_care(const vp_plane_eval *eval, vp_pos offset) {
  if (eval->care == &vp_all_cells) {
    return true;
  }
  vp_box readers = vp_box_grow(vp_chunk_box(offset), vp_box_mirror(eval->reach));
  return eval->kernels->touches(eval->care, vp_box_intersection(readers, vp_chunk_box(vp_at(0, 0, 0))));
}

/* Gives IRRELEVANT without memory too. */
static input_chunk *open_input(vp_plane_eval *eval, vp_pos offset) {
  if (!bears_on_care(eval, offset)) {
    return (input_chunk *)&IRRELEVANT;
  }
  const vp_view_chunk *chunk = vp_view_chunk_at(eval->view, vp_add(eval->chunk, offset));
  input_chunk *input = create_input(eval, chunk->data);
  if (!input) {
    return (input_chunk *)&IRRELEVANT;
  }
  input->first_zone = chunk->first_zone;
  input->zone_count = chunk->zone_count;

  /* An inventory knows better whether the unloaded cells are near enough to matter. */
  if (input->has_unknown && !eval->inventory) {
    eval->saw_unknown = true;
  }
  return input;
}

static slice_range slices_within_reach(const vp_plane_eval *eval, int32_t offset_z) {
  int32_t first = vp_max(0, eval->min_z - VP_CHUNK * offset_z);
  int32_t last = vp_min(LAST_CELL, eval->max_z - VP_CHUNK * offset_z);
  VP_ASSERT(first <= last);
  return (slice_range){(uint32_t)first, (uint32_t)(last - first + 1)};
}

/* A predicate's cells in one chunk of the grid, or NULL if they do not matter. */
static const vp_plane *unshifted_plane(vp_plane_eval *eval, const shifted_plane *plane, uint32_t predicate,
                                       vp_pos in_grid) {
  size_t index = (size_t)in_grid.x + (size_t)eval->grid_size.x * (size_t)(in_grid.y + eval->grid_size.y * in_grid.z);
  VP_ASSERT(index < grid_volume(eval));
  if (plane->unshifted[index]) {
    return plane->unshifted[index];
  }

  vp_pos offset = vp_add(eval->grid_min, in_grid);
  if (!eval->inputs[index]) {
    eval->inputs[index] = open_input(eval, offset);
  }
  input_chunk *input = eval->inputs[index];
  if (input == &IRRELEVANT) {
    return NULL;
  }

  const vp_predicate *definition = &eval->program->predicates.items[predicate];
  if (definition->kind == VP_PREDICATE_ZONE) {
    plane->unshifted[index] = unforbidden_cells(eval, input, offset, definition->value);
  } else {
    plane->unshifted[index] = select_cells(eval, input, predicate, slices_within_reach(eval, offset.z));
  }
  return plane->unshifted[index];
}

/* ---- Shifted planes. A part is named by its y and z in the grid. ---- */

/* One predicate's shifted planes, in one allocation with their `unshifted` and their `parts`. NULL without memory. */
static shifted_plane *create_shifted_planes(vp_plane_eval *eval) {
  size_t count = (size_t)(eval->reach.max.x - eval->reach.min.x) + 1;
  size_t parts_each = (size_t)eval->grid_size.y * (size_t)eval->grid_size.z;
  size_t unshifted_size = grid_volume(eval) * sizeof(vp_plane *);
  shifted_plane *planes = vp_plane_eval_take(eval, count * (sizeof *planes + parts_each) + unshifted_size);
  if (!planes) {
    return NULL;
  }

  const vp_plane **unshifted = (const vp_plane **)(void *)(planes + count);
  uint8_t *parts = (uint8_t *)(unshifted + grid_volume(eval));
  memset(unshifted, 0, unshifted_size);
  memset(parts, UNREAD | UNWRITTEN, count * parts_each);
  for (size_t i = 0; i < count; i++) {
    planes[i] = (shifted_plane){.parts = parts + i * parts_each, .unshifted = unshifted};
  }
  return planes;
}

/* The rows from one slice of a shifted plane to the next. */
static uint32_t stride_of(const vp_plane_eval *eval) {
  return VP_CHUNK * (uint32_t)eval->grid_size.y;
}

/* Where a part's first slice lies in its shifted plane, which gets its rows now if it has none. NULL without memory. */
static uint16_t *rows_of_part(vp_plane_eval *eval, shifted_plane *plane, int32_t y, int32_t z, slice_range slices) {
  size_t slice_count = (size_t)(eval->reach.max.z - eval->reach.min.z) + VP_CHUNK;
  if (!plane->rows) {
    plane->rows = vp_plane_eval_take(eval, slice_count * stride_of(eval) * sizeof *plane->rows);
  }
  if (!plane->rows) {
    return NULL;
  }

  int32_t first_z = VP_CHUNK * (eval->grid_min.z + z) + (int32_t)slices.first;
  size_t first_slice = (uint32_t)(first_z - eval->reach.min.z);
  VP_ASSERT(first_slice + slices.count <= slice_count);
  return plane->rows + first_slice * stride_of(eval) + (size_t)VP_CHUNK * (size_t)y;
}

static uint32_t contents_of(const vp_plane *plane) {
  if (!plane) {
    return 0;
  }
  if (plane == &vp_no_cells) {
    return HAS_ZEROS;
  }
  return plane == &vp_all_cells ? HAS_ONES : MIXED;
}

/* Reads the one or two chunks that a part comes from, writes the part if it is mixed, and gives its state. */
static uint32_t read_part(vp_plane_eval *eval, shifted_plane *plane, uint32_t predicate, int32_t dx, int32_t y,
                          int32_t z) {
  uint32_t shift = (uint32_t)dx & LAST_CELL;
  int32_t x = vp_div16(dx) - eval->grid_min.x;
  const vp_plane *low = unshifted_plane(eval, plane, predicate, vp_at(x, y, z));
  const vp_plane *high = shift ? unshifted_plane(eval, plane, predicate, vp_at(x + 1, y, z)) : NULL;
  uint32_t contents = contents_of(low) | contents_of(high);
  if (contents != MIXED) {
    return contents | UNWRITTEN;
  }

  slice_range slices = slices_within_reach(eval, eval->grid_min.z + z);
  uint16_t *rows = rows_of_part(eval, plane, y, z, slices);
  if (rows) {
    size_t skipped = (size_t)VP_CHUNK * slices.first;
    const uint16_t *low_rows = low ? low->rows : vp_no_cells.rows;
    const uint16_t *high_rows = high ? high->rows : vp_no_cells.rows;
    eval->kernels->shift(rows, stride_of(eval), slices.count, low_rows + skipped, high_rows + skipped, shift);
  }
  return MIXED;
}

static void write_uniform_part(vp_plane_eval *eval, shifted_plane *plane, int32_t y, int32_t z, bool ones) {
  slice_range slices = slices_within_reach(eval, eval->grid_min.z + z);
  uint16_t *rows = rows_of_part(eval, plane, y, z, slices);
  if (rows) {
    eval->kernels->fill(rows, stride_of(eval), slices.count, ones ? UINT16_MAX : 0);
  }
}

/* Reads the parts that a literal's window covers, and writes them unless they are all alike. Gives their joint
 * contents. */
static uint32_t prepare_window(vp_plane_eval *eval, shifted_plane *plane, uint32_t predicate, vp_pos at) {
  vp_box window = vp_box_shift(eval->care_bounds, at);
  int32_t low_y = vp_div16(window.min.y) - eval->grid_min.y;
  int32_t high_y = vp_div16(window.max.y) - eval->grid_min.y;
  int32_t low_z = vp_div16(window.min.z) - eval->grid_min.z;
  int32_t high_z = vp_div16(window.max.z) - eval->grid_min.z;

  uint32_t state = 0;
  for (int32_t z = low_z; z <= high_z; z++) {
    for (int32_t y = low_y; y <= high_y; y++) {
      uint8_t *part = &plane->parts[y + eval->grid_size.y * z];
      if (*part & UNREAD) {
        *part = (uint8_t)read_part(eval, plane, predicate, at.x, y, z);
      }
      state |= *part;
    }
  }
  if (state != (MIXED | UNWRITTEN)) {
    return state & MIXED;
  }

  for (int32_t z = low_z; z <= high_z; z++) {
    for (int32_t y = low_y; y <= high_y; y++) {
      uint8_t *part = &plane->parts[y + eval->grid_size.y * z];
      if (*part & UNWRITTEN) {
        write_uniform_part(eval, plane, y, z, (*part & HAS_ONES) != 0);
        *part &= MIXED;
      }
    }
  }
  return MIXED;
}

vp_slices vp_shifted_planes_read(vp_plane_eval *eval, uint32_t predicate, vp_pos at) {
  VP_ASSERT(predicate < eval->program->predicates.count && vp_box_has(eval->reach, at));
  if (!eval->shifted_planes[predicate]) {
    eval->shifted_planes[predicate] = create_shifted_planes(eval);
    if (!eval->shifted_planes[predicate]) {
      return vp_slices_of(&vp_no_cells);
    }
  }
  shifted_plane *plane = &eval->shifted_planes[predicate][at.x - eval->reach.min.x];

  /* Most windows are ready. So the states at its four corners, some of which may be one part, are joined without a
   * loop, and one comparison finds both an unread part and a mixed window with an unwritten one. */
  int32_t y = at.y - VP_CHUNK * eval->grid_min.y;
  int32_t z = at.z - VP_CHUNK * eval->grid_min.z;
  const vp_box *care = &eval->care_bounds;
  int32_t low_y = vp_div16(y + care->min.y);
  int32_t high_y = vp_div16(y + care->max.y);
  const uint8_t *front = plane->parts + eval->grid_size.y * vp_div16(z + care->min.z);
  const uint8_t *back = plane->parts + eval->grid_size.y * vp_div16(z + care->max.z);
  uint32_t state = front[low_y] | front[high_y] | back[low_y] | back[high_y];
  if (state >= (MIXED | UNWRITTEN)) {
    state = prepare_window(eval, plane, predicate, at);
  }

  if ((state & MIXED) != MIXED || !plane->rows) {
    return vp_slices_of((state & HAS_ONES) ? &vp_all_cells : &vp_no_cells);
  }
  size_t first_slice = (size_t)(at.z - eval->reach.min.z);
  return (vp_slices){plane->rows + first_slice * stride_of(eval) + y, stride_of(eval)};
}
