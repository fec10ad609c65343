#include "rules/shifted_planes.h"

#include "rules/predicates.h"

/* Lays out the cells that a plane eval's literals read. A shifted plane is one predicate, moved along x, over all that
 * is within reach in y and z: so a literal is a place in a shifted plane, and nothing is copied for it. A shifted plane
 * is filled a chunk at a time. */

enum { REMEMBERED = 4, ENTRIES_AT_ONCE = 64 };

/* What a part of a shifted plane holds. A part that bears on no cell asked about has neither ones nor zeros. */
enum { ONES = 1, ZEROS = 2, MIXED = ONES | ZEROS, UNWRITTEN = 4, UNSEEN = 8 };

/* The slices of a chunk that are within reach. */
typedef struct {
  uint32_t first, count;
} depth;

/* A chunk that is read. Predicates that differ elsewhere often have the same entries of its palette, or the others. */
typedef struct vp_input_chunk {
  vp_chunk_data data;
  uint32_t first_zone, zone_count, remembered;
  uint64_t entries[REMEMBERED];
  const vp_plane *planes[REMEMBERED];
} input_chunk;

/* A predicate has one for each x within reach. */
typedef struct vp_shifted_plane {
  uint16_t *rows;          /* [z][y] */
  uint8_t *parts;          /* [chunk z][chunk y] */
  const vp_plane **planes; /* of the predicate, for each chunk */
} shifted_plane;

static const input_chunk IRRELEVANT;

static void *take_zero(vp_plane_eval *plane_eval, size_t size) {
  void *taken = vp_plane_eval_take(plane_eval, size);
  return taken ? memset(taken, 0, size) : NULL;
}

static size_t chunk_count(const vp_plane_eval *plane_eval) {
  return (size_t)plane_eval->size.x * (size_t)plane_eval->size.y * (size_t)plane_eval->size.z;
}

void vp_shifted_planes_start(vp_plane_eval *plane_eval) {
  vp_box chunks = vp_box_chunks(vp_box_grow(vp_chunk_box(vp_at(0, 0, 0)), plane_eval->reach));
  plane_eval->first = chunks.min;
  plane_eval->size = vp_add(vp_sub(chunks.max, chunks.min), vp_at(1, 1, 1));
  plane_eval->sources = take_zero(plane_eval, chunk_count(plane_eval) * sizeof(input_chunk *));
  plane_eval->shifted_planes = take_zero(plane_eval, plane_eval->program->predicates.count * sizeof(shifted_plane *));
}

/* ---- The cells of one chunk ---- */

/* A bit for each of these entries of a palette that is of the predicate. */
static uint64_t entries_of(const vp_plane_eval *plane_eval, const vp_material *palette, uint32_t count,
                           uint32_t predicate) {
  uint64_t entries = 0;
  for (uint32_t i = count; i--;) {
    entries = entries << 1 | vp_predicate_holds(plane_eval->traits->predicates,
                                                vp_predicate_row(vp_known_material(plane_eval->traits, palette[i]),
                                                                 plane_eval->optimistic),
                                                predicate);
  }
  return entries;
}

static void match_entries(const vp_plane_eval *plane_eval, vp_plane *out, const vp_cells *cells, uint32_t first,
                          uint64_t entries, depth d) {
  for (; entries; entries &= entries - 1) {
    plane_eval->kernels->match(out, cells->planes, cells->bits, first + vp_lowest_bit(entries), d.first, d.count);
  }
}

static const vp_plane *select_among_many(vp_plane_eval *plane_eval, const vp_cells *cells, uint32_t predicate,
                                         depth d) {
  vp_plane *out = take_zero(plane_eval, sizeof *out);
  for (uint32_t first = 0; out && first < cells->count; first += ENTRIES_AT_ONCE) {
    uint32_t count = (uint32_t)vp_min(ENTRIES_AT_ONCE, (int32_t)(cells->count - first));
    match_entries(plane_eval, out, cells, first, entries_of(plane_eval, vp_palette(cells) + first, count, predicate),
                  d);
  }
  return out ? out : &vp_no_cells;
}

static bool has_fewer_bits(uint64_t a, uint64_t b) {
  while (a && b) {
    a &= a - 1, b &= b - 1;
  }
  return b;
}

/* Only the slices of `d` are written. Matches the entries that pass, or those that fail, whichever are fewer. */
static const vp_plane *select_cells(vp_plane_eval *plane_eval, input_chunk *from, uint32_t predicate, depth d) {
  uint32_t count;
  const vp_material *palette = vp_chunk_data_palette(&from->data, &count);
  if (count > ENTRIES_AT_ONCE) {
    return select_among_many(plane_eval, from->data.cells, predicate, d);
  }
  uint64_t entries = entries_of(plane_eval, palette, count, predicate);
  uint64_t others = ~entries & UINT64_MAX >> (64 - count);
  if (!entries || !others) {
    return entries ? &vp_all_cells : &vp_no_cells;
  }
  const vp_plane *opposite = NULL;
  for (uint32_t i = 0; i < from->remembered; i++) {
    if (from->entries[i] == entries) {
      return from->planes[i];
    }
    if (from->entries[i] == others) {
      opposite = from->planes[i];
    }
  }
  vp_plane *out = vp_plane_eval_plane(plane_eval);
  if (!out) {
    return &vp_no_cells;
  }
  if (!opposite) {
    bool by_others = has_fewer_bits(others, entries);
    plane_eval->kernels->fill(out->rows + (size_t)16 * d.first, 16, d.count, 0);
    match_entries(plane_eval, out, from->data.cells, 0, by_others ? others : entries, d);
    if (by_others) {
      opposite = out;
    }
  }
  if (opposite) {
    plane_eval->kernels->invert(out, opposite, d.first, d.count);
  }
  if (from->remembered < REMEMBERED) {
    from->entries[from->remembered] = entries, from->planes[from->remembered++] = out;
  }
  return out;
}

static const vp_plane *allowed_cells(vp_plane_eval *plane_eval, const input_chunk *from, vp_pos near, uint32_t type) {
  vp_plane *out = from->zone_count ? take_zero(plane_eval, sizeof *out) : NULL;
  if (!out) {
    return &vp_all_cells;
  }
  vp_box chunk = vp_chunk_box(vp_add(plane_eval->chunk, near));
  for (uint32_t i = 0; i < from->zone_count; i++) {
    const vp_zone *zone = &plane_eval->view->zones.items[from->first_zone + i];
    vp_box part = vp_box_meet(zone->box, chunk);
    if (vp_zone_forbids(zone->forbid_all, zone->forbid, plane_eval->rules->needs.items[type])) {
      vp_plane_paint(out, (vp_box){vp_sub(part.min, chunk.min), vp_sub(part.max, chunk.min)});
    }
  }
  return plane_eval->kernels->without(out, &vp_all_cells, out);
}

static input_chunk *open_source(vp_plane_eval *plane_eval, vp_pos near) {
  vp_box readers = vp_box_grow(vp_chunk_box(near), vp_box_mirror(plane_eval->reach));
  if (plane_eval->care != &vp_all_cells &&
      !plane_eval->kernels->touches(plane_eval->care, vp_box_meet(readers, vp_chunk_box(vp_at(0, 0, 0))))) {
    return (input_chunk *)&IRRELEVANT;
  }
  input_chunk *opened = vp_plane_eval_take(plane_eval, sizeof *opened);
  if (!opened) {
    return (input_chunk *)&IRRELEVANT;
  }
  const vp_view_chunk *view_chunk = vp_view_chunk_at(plane_eval->view, vp_add(plane_eval->chunk, near));
  opened->data = view_chunk->data;
  opened->first_zone = view_chunk->first_zone, opened->zone_count = view_chunk->zone_count;
  opened->remembered = 0;
  uint32_t count;
  const vp_material *palette = vp_chunk_data_palette(&opened->data, &count);
  bool unknown = false;
  for (uint32_t i = 0; i < count; i++) {
    unknown |= vp_known_material(plane_eval->traits, palette[i]) == VP_UNKNOWN;
  }
  plane_eval->saw_unknown |= unknown;
  return opened;
}

static depth depth_at(const vp_plane_eval *plane_eval, int32_t z) {
  int32_t first = vp_max(0, plane_eval->reach.min.z - 16 * z);
  int32_t last = vp_min(15, 15 + plane_eval->reach.max.z - 16 * z);
  return (depth){(uint32_t)first, (uint32_t)(last - first + 1)};
}

/* A predicate's cells in the chunk at `place` among those within reach, or NULL if they do not matter. */
static const vp_plane *plane_at(vp_plane_eval *plane_eval, const shifted_plane *b, uint32_t predicate, vp_pos place) {
  size_t index = (size_t)place.x + (size_t)plane_eval->size.x * (size_t)(place.y + plane_eval->size.y * place.z);
  if (b->planes[index]) {
    return b->planes[index];
  }
  vp_pos near = vp_add(plane_eval->first, place);
  if (!plane_eval->sources[index]) {
    plane_eval->sources[index] = open_source(plane_eval, near);
  }
  if (plane_eval->sources[index] == &IRRELEVANT) {
    return NULL;
  }
  const vp_predicate *own = &plane_eval->program->predicates.items[predicate];
  return b->planes[index] =
             own->kind == VP_PREDICATE_ZONE
                 ? allowed_cells(plane_eval, plane_eval->sources[index], near, own->value)
                 : select_cells(plane_eval, plane_eval->sources[index], predicate, depth_at(plane_eval, near.z));
}

/* ---- Shifted planes ---- */

static shifted_plane *open_shifted_planes(vp_plane_eval *plane_eval) {
  size_t count = (size_t)(plane_eval->reach.max.x - plane_eval->reach.min.x) + 1;
  size_t parts = (size_t)plane_eval->size.y * (size_t)plane_eval->size.z;
  size_t planes_size = chunk_count(plane_eval) * sizeof(vp_plane *);
  shifted_plane *shifted_planes =
      vp_plane_eval_take(plane_eval, count * (sizeof *shifted_planes + parts) + planes_size);
  if (!shifted_planes) {
    return NULL;
  }
  const vp_plane **planes = memset(shifted_planes + count, 0, planes_size);
  uint8_t *states = memset(planes + chunk_count(plane_eval), UNSEEN | UNWRITTEN, count * parts);
  for (size_t i = 0; i < count; i++) {
    shifted_planes[i] = (shifted_plane){NULL, states + i * parts, planes};
  }
  return shifted_planes;
}

static uint32_t stride_of(const vp_plane_eval *plane_eval) {
  return 16 * (uint32_t)plane_eval->size.y;
}

/* Where a part's first slice lies in its shifted plane, which gets its rows now if it has none. NULL without memory. */
static uint16_t *rows_of_part(vp_plane_eval *plane_eval, shifted_plane *b, int32_t y, int32_t z, depth d) {
  size_t slices = (size_t)(plane_eval->reach.max.z - plane_eval->reach.min.z) + 16;
  if (!b->rows) {
    b->rows = vp_plane_eval_take(plane_eval, slices * stride_of(plane_eval) * sizeof *b->rows);
  }
  size_t slice = (uint32_t)(16 * (plane_eval->first.z + z) + (int32_t)d.first - plane_eval->reach.min.z);
  return b->rows ? b->rows + slice * stride_of(plane_eval) + (size_t)16 * (size_t)y : NULL;
}

static uint32_t contents_of(const vp_plane *plane) {
  return !plane ? 0 : plane == &vp_no_cells ? ZEROS : plane == &vp_all_cells ? ONES : MIXED;
}

/* A uniform part is not written until a literal reads it together with one that differs. */
static uint32_t see_part(vp_plane_eval *plane_eval, shifted_plane *b, uint32_t predicate, int32_t dx, int32_t y,
                         int32_t z) {
  vp_pos place = vp_at(vp_div16(dx) - plane_eval->first.x, y, z);
  const vp_plane *low = plane_at(plane_eval, b, predicate, place);
  const vp_plane *high = dx & 15 ? plane_at(plane_eval, b, predicate, vp_add(place, vp_at(1, 0, 0))) : NULL;
  uint32_t contents = contents_of(low) | contents_of(high);
  if (contents != MIXED) {
    return contents | UNWRITTEN;
  }
  depth d = depth_at(plane_eval, plane_eval->first.z + z);
  uint16_t *rows = rows_of_part(plane_eval, b, y, z, d);
  size_t skipped = (size_t)16 * d.first;
  if (rows) {
    plane_eval->kernels->shift(rows, stride_of(plane_eval), d.count, (low ? low : &vp_no_cells)->rows + skipped,
                               (high ? high : &vp_no_cells)->rows + skipped, (uint32_t)dx & 15);
  }
  return MIXED;
}

static void write_uniform_part(vp_plane_eval *plane_eval, shifted_plane *b, int32_t y, int32_t z, uint8_t *part) {
  depth d = depth_at(plane_eval, plane_eval->first.z + z);
  uint16_t *rows = rows_of_part(plane_eval, b, y, z, d);
  if (rows) {
    plane_eval->kernels->fill(rows, stride_of(plane_eval), d.count, *part & ONES ? 0xffff : 0);
  }
  *part &= MIXED;
}

/* Makes ready the parts that a literal reads, and says what they hold. */
static uint32_t ready_parts(vp_plane_eval *plane_eval, shifted_plane *b, uint32_t predicate, vp_pos at) {
  int32_t low_y = vp_div16(at.y) - plane_eval->first.y;
  int32_t high_y = vp_div16(at.y + 15) - plane_eval->first.y;
  int32_t low_z = vp_div16(at.z) - plane_eval->first.z;
  int32_t high_z = vp_div16(at.z + 15) - plane_eval->first.z;
  uint32_t contents = 0;
  for (int32_t z = low_z; z <= high_z; z++) {
    for (int32_t y = low_y; y <= high_y; y++) {
      uint8_t *part = &b->parts[y + plane_eval->size.y * z];
      if (*part & UNSEEN) {
        *part = (uint8_t)see_part(plane_eval, b, predicate, at.x, y, z);
      }
      contents |= *part;
    }
  }
  for (int32_t z = low_z; contents == (MIXED | UNWRITTEN) && z <= high_z; z++) {
    for (int32_t y = low_y; y <= high_y; y++) {
      uint8_t *part = &b->parts[y + plane_eval->size.y * z];
      if (*part & UNWRITTEN) {
        write_uniform_part(plane_eval, b, y, z, part);
      }
    }
  }
  return contents;
}

vp_slices vp_shifted_planes_read(vp_plane_eval *plane_eval, uint32_t predicate, vp_pos at) {
  if (!plane_eval->shifted_planes[predicate] &&
      !(plane_eval->shifted_planes[predicate] = open_shifted_planes(plane_eval))) {
    return vp_slices_of(&vp_no_cells);
  }
  shifted_plane *b = plane_eval->shifted_planes[predicate] + (at.x - plane_eval->reach.min.x);
  int32_t y = at.y - 16 * plane_eval->first.y;
  int32_t z = at.z - 16 * plane_eval->first.z;
  const uint8_t *near = b->parts + plane_eval->size.y * vp_div16(z);
  const uint8_t *far = b->parts + plane_eval->size.y * vp_div16(z + 15);
  uint32_t contents = near[vp_div16(y)] | near[vp_div16(y + 15)] | far[vp_div16(y)] | far[vp_div16(y + 15)];
  if (contents >= (MIXED | UNWRITTEN)) {
    contents = ready_parts(plane_eval, b, predicate, at);
  }
  if ((contents & MIXED) != MIXED || !b->rows) {
    return vp_slices_of(contents & ONES ? &vp_all_cells : &vp_no_cells);
  }
  return (vp_slices){b->rows + (size_t)(at.z - plane_eval->reach.min.z) * stride_of(plane_eval) + y,
                     stride_of(plane_eval)};
}

const vp_plane *vp_select_cells(vp_plane_eval *plane_eval, vp_chunk_data data, uint32_t predicate) {
  return select_cells(plane_eval, &(input_chunk){.data = data}, predicate, (depth){0, 16});
}
