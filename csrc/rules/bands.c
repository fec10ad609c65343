/* Lays out the cells that a sieve's literals read. A band is one sheet, moved along x, over all that is within reach in
 * y and z: so a literal is a place in a band, and nothing is copied for it. A band is filled a chunk at a time. */
#include <string.h>

#include "rules/sieve.h"

enum { REMEMBERED = 4, ENTRIES_AT_ONCE = 64 };

/* What a part of a band holds. A part that bears on no cell asked about has neither ones nor zeros. */
enum { ONES = 1, ZEROS = 2, MIXED = ONES | ZEROS, UNWRITTEN = 4, UNSEEN = 8 };

/* The slices of a chunk that are within reach. */
typedef struct {
  uint32_t first, count;
} depth;

/* A chunk that is read. Sheets that differ elsewhere often have the same entries of its palette, or the others. */
typedef struct vp_source {
  vp_block block;
  uint32_t first_zone, zone_count, remembered;
  uint64_t entries[REMEMBERED];
  const vp_plane *planes[REMEMBERED];
} source;

/* A sheet has one for each x within reach. */
typedef struct vp_band {
  uint16_t *rows;          /* [z][y] */
  uint8_t *parts;          /* [chunk z][chunk y] */
  const vp_plane **planes; /* of the sheet, for each chunk */
} band;

static const source IRRELEVANT;

static void *take_zero(vp_sieve *sieve, size_t size) {
  void *taken = vp_sieve_take(sieve, size);
  return taken ? memset(taken, 0, size) : NULL;
}

static size_t chunk_count(const vp_sieve *sieve) {
  return (size_t)sieve->size.x * (size_t)sieve->size.y * (size_t)sieve->size.z;
}

void vp_bands_start(vp_sieve *sieve) {
  vp_box chunks = vp_box_chunks(vp_box_grow(vp_chunk_box(vp_at(0, 0, 0)), sieve->reach));
  sieve->first = chunks.min;
  sieve->size = vp_add(vp_sub(chunks.max, chunks.min), vp_at(1, 1, 1));
  sieve->sources = take_zero(sieve, chunk_count(sieve) * sizeof(source *));
  sieve->bands = take_zero(sieve, sieve->program->sheets.count * sizeof(band *));
}

/* ---- The cells of one chunk ---- */

/* A bit for each of these entries of a palette that is of the sheet. */
static uint64_t entries_of(const vp_sieve *sieve, const vp_material *palette, uint32_t count, uint32_t sheet) {
  uint64_t entries = 0;
  for (uint32_t i = count; i--;)
    entries = entries << 1 | vp_sheet_holds(sieve->traits->sheets,
                                            vp_sheet_row(vp_known_material(sieve->traits, palette[i]), sieve->hopeful),
                                            sheet);
  return entries;
}

static void match_entries(const vp_sieve *sieve, vp_plane *out, const vp_cells *cells, uint32_t first, uint64_t entries,
                          depth d) {
  for (; entries; entries &= entries - 1)
    sieve->kernels->match(out, cells->planes, cells->bits, first + vp_lowest_bit(entries), d.first, d.count);
}

static const vp_plane *select_among_many(vp_sieve *sieve, const vp_cells *cells, uint32_t sheet, depth d) {
  vp_plane *out = take_zero(sieve, sizeof *out);
  for (uint32_t first = 0; out && first < cells->count; first += ENTRIES_AT_ONCE) {
    uint32_t count = (uint32_t)vp_min(ENTRIES_AT_ONCE, (int32_t)(cells->count - first));
    match_entries(sieve, out, cells, first, entries_of(sieve, vp_palette(cells) + first, count, sheet), d);
  }
  return out ? out : &vp_no_cells;
}

static bool has_fewer_bits(uint64_t a, uint64_t b) {
  while (a && b) a &= a - 1, b &= b - 1;
  return b;
}

/* Only the slices of `d` are written. Matches the entries that pass, or those that fail, whichever are fewer. */
static const vp_plane *select_cells(vp_sieve *sieve, source *from, uint32_t sheet, depth d) {
  uint32_t count;
  const vp_material *palette = vp_block_palette(&from->block, &count);
  if (count > ENTRIES_AT_ONCE) return select_among_many(sieve, from->block.cells, sheet, d);
  uint64_t entries = entries_of(sieve, palette, count, sheet), others = ~entries & UINT64_MAX >> (64 - count);
  if (!entries || !others) return entries ? &vp_all_cells : &vp_no_cells;
  const vp_plane *opposite = NULL;
  for (uint32_t i = 0; i < from->remembered; i++) {
    if (from->entries[i] == entries) return from->planes[i];
    if (from->entries[i] == others) opposite = from->planes[i];
  }
  vp_plane *out = vp_sieve_plane(sieve);
  if (!out) return &vp_no_cells;
  if (!opposite) {
    bool by_others = has_fewer_bits(others, entries);
    sieve->kernels->fill(out->rows + (size_t)16 * d.first, 16, d.count, 0);
    match_entries(sieve, out, from->block.cells, 0, by_others ? others : entries, d);
    if (by_others) opposite = out;
  }
  if (opposite) sieve->kernels->invert(out, opposite, d.first, d.count);
  if (from->remembered < REMEMBERED) from->entries[from->remembered] = entries, from->planes[from->remembered++] = out;
  return out;
}

const vp_plane *vp_sieve_select(vp_sieve *sieve, vp_block block, uint32_t sheet) {
  return select_cells(sieve, &(source){.block = block}, sheet, (depth){0, 16});
}

static const vp_plane *allowed_cells(vp_sieve *sieve, const source *from, vp_pos near, uint32_t type) {
  vp_plane *out = from->zone_count ? take_zero(sieve, sizeof *out) : NULL;
  if (!out) return &vp_all_cells;
  vp_box chunk = vp_chunk_box(vp_add(sieve->chunk, near));
  for (uint32_t i = 0; i < from->zone_count; i++) {
    const vp_zone *zone = &sieve->view->zones.items[from->first_zone + i];
    vp_box part = vp_box_meet(zone->box, chunk);
    if (vp_zone_forbids(zone->forbid_all, zone->forbid, sieve->rules->needs.items[type]))
      vp_plane_paint(out, (vp_box){vp_sub(part.min, chunk.min), vp_sub(part.max, chunk.min)});
  }
  return sieve->kernels->without(out, &vp_all_cells, out);
}

static source *open_source(vp_sieve *sieve, vp_pos near) {
  vp_box readers = vp_box_grow(vp_chunk_box(near), vp_box_mirror(sieve->reach));
  if (sieve->care != &vp_all_cells &&
      !sieve->kernels->touches(sieve->care, vp_box_meet(readers, vp_chunk_box(vp_at(0, 0, 0)))))
    return (source *)&IRRELEVANT;
  source *opened = vp_sieve_take(sieve, sizeof *opened);
  if (!opened) return (source *)&IRRELEVANT;
  const vp_sight *sight = vp_view_chunk(sieve->view, vp_add(sieve->chunk, near));
  opened->block = sight->block;
  opened->first_zone = sight->first_zone, opened->zone_count = sight->zone_count;
  opened->remembered = 0;
  uint32_t count;
  const vp_material *palette = vp_block_palette(&opened->block, &count);
  bool unknown = false;
  for (uint32_t i = 0; i < count; i++) unknown |= vp_known_material(sieve->traits, palette[i]) == VP_UNKNOWN;
  sieve->saw_unknown |= unknown;
  return opened;
}

static depth depth_at(const vp_sieve *sieve, int32_t z) {
  int32_t first = vp_max(0, sieve->reach.min.z - 16 * z), last = vp_min(15, 15 + sieve->reach.max.z - 16 * z);
  return (depth){(uint32_t)first, (uint32_t)(last - first + 1)};
}

/* A sheet's cells in the chunk at `place` among those within reach, or NULL if they do not matter. */
static const vp_plane *plane_at(vp_sieve *sieve, const band *b, uint32_t sheet, vp_pos place) {
  size_t index = (size_t)place.x + (size_t)sieve->size.x * (size_t)(place.y + sieve->size.y * place.z);
  if (b->planes[index]) return b->planes[index];
  vp_pos near = vp_add(sieve->first, place);
  if (!sieve->sources[index]) sieve->sources[index] = open_source(sieve, near);
  if (sieve->sources[index] == &IRRELEVANT) return NULL;
  const vp_sheet *own = &sieve->program->sheets.items[sheet];
  return b->planes[index] = own->kind == VP_SHEET_ZONE
                                ? allowed_cells(sieve, sieve->sources[index], near, own->value)
                                : select_cells(sieve, sieve->sources[index], sheet, depth_at(sieve, near.z));
}

/* ---- Bands ---- */

static band *open_bands(vp_sieve *sieve) {
  size_t count = (size_t)(sieve->reach.max.x - sieve->reach.min.x) + 1,
         parts = (size_t)sieve->size.y * (size_t)sieve->size.z;
  size_t planes_size = chunk_count(sieve) * sizeof(vp_plane *);
  band *bands = vp_sieve_take(sieve, count * (sizeof *bands + parts) + planes_size);
  if (!bands) return NULL;
  const vp_plane **planes = memset(bands + count, 0, planes_size);
  uint8_t *states = memset(planes + chunk_count(sieve), UNSEEN | UNWRITTEN, count * parts);
  for (size_t i = 0; i < count; i++) bands[i] = (band){NULL, states + i * parts, planes};
  return bands;
}

static uint32_t stride_of(const vp_sieve *sieve) { return 16 * (uint32_t)sieve->size.y; }

/* Where a part's first slice lies in its band, which gets its rows now if it has none. NULL without memory. */
static uint16_t *rows_of_part(vp_sieve *sieve, band *b, int32_t y, int32_t z, depth d) {
  size_t slices = (size_t)(sieve->reach.max.z - sieve->reach.min.z) + 16;
  if (!b->rows) b->rows = vp_sieve_take(sieve, slices * stride_of(sieve) * sizeof *b->rows);
  size_t slice = (uint32_t)(16 * (sieve->first.z + z) + (int32_t)d.first - sieve->reach.min.z);
  return b->rows ? b->rows + slice * stride_of(sieve) + (size_t)16 * (size_t)y : NULL;
}

static uint32_t contents_of(const vp_plane *plane) {
  return !plane ? 0 : plane == &vp_no_cells ? ZEROS : plane == &vp_all_cells ? ONES : MIXED;
}

/* A uniform part is not written until a literal reads it together with one that differs. */
static uint32_t see_part(vp_sieve *sieve, band *b, uint32_t sheet, int32_t dx, int32_t y, int32_t z) {
  vp_pos place = vp_at(vp_div16(dx) - sieve->first.x, y, z);
  const vp_plane *low = plane_at(sieve, b, sheet, place),
                 *high = dx & 15 ? plane_at(sieve, b, sheet, vp_add(place, vp_at(1, 0, 0))) : NULL;
  uint32_t contents = contents_of(low) | contents_of(high);
  if (contents != MIXED) return contents | UNWRITTEN;
  depth d = depth_at(sieve, sieve->first.z + z);
  uint16_t *rows = rows_of_part(sieve, b, y, z, d);
  size_t skipped = (size_t)16 * d.first;
  if (rows)
    sieve->kernels->shift(rows, stride_of(sieve), d.count, (low ? low : &vp_no_cells)->rows + skipped,
                          (high ? high : &vp_no_cells)->rows + skipped, (uint32_t)dx & 15);
  return MIXED;
}

static void write_uniform_part(vp_sieve *sieve, band *b, int32_t y, int32_t z, uint8_t *part) {
  depth d = depth_at(sieve, sieve->first.z + z);
  uint16_t *rows = rows_of_part(sieve, b, y, z, d);
  if (rows) sieve->kernels->fill(rows, stride_of(sieve), d.count, *part & ONES ? 0xffff : 0);
  *part &= MIXED;
}

/* Makes ready the parts that a literal reads, and says what they hold. */
static uint32_t ready_parts(vp_sieve *sieve, band *b, uint32_t sheet, vp_pos at) {
  int32_t low_y = vp_div16(at.y) - sieve->first.y, high_y = vp_div16(at.y + 15) - sieve->first.y;
  int32_t low_z = vp_div16(at.z) - sieve->first.z, high_z = vp_div16(at.z + 15) - sieve->first.z;
  uint32_t contents = 0;
  for (int32_t z = low_z; z <= high_z; z++)
    for (int32_t y = low_y; y <= high_y; y++) {
      uint8_t *part = &b->parts[y + sieve->size.y * z];
      if (*part & UNSEEN) *part = (uint8_t)see_part(sieve, b, sheet, at.x, y, z);
      contents |= *part;
    }
  for (int32_t z = low_z; contents == (MIXED | UNWRITTEN) && z <= high_z; z++)
    for (int32_t y = low_y; y <= high_y; y++) {
      uint8_t *part = &b->parts[y + sieve->size.y * z];
      if (*part & UNWRITTEN) write_uniform_part(sieve, b, y, z, part);
    }
  return contents;
}

vp_slices vp_bands_read(vp_sieve *sieve, uint32_t sheet, vp_pos at) {
  if (!sieve->bands[sheet] && !(sieve->bands[sheet] = open_bands(sieve))) return vp_slices_of(&vp_no_cells);
  band *b = sieve->bands[sheet] + (at.x - sieve->reach.min.x);
  int32_t y = at.y - 16 * sieve->first.y, z = at.z - 16 * sieve->first.z;
  const uint8_t *near = b->parts + sieve->size.y * vp_div16(z), *far = b->parts + sieve->size.y * vp_div16(z + 15);
  uint32_t contents = near[vp_div16(y)] | near[vp_div16(y + 15)] | far[vp_div16(y)] | far[vp_div16(y + 15)];
  if (contents >= (MIXED | UNWRITTEN)) contents = ready_parts(sieve, b, sheet, at);
  if ((contents & MIXED) != MIXED || !b->rows) return vp_slices_of(contents & ONES ? &vp_all_cells : &vp_no_cells);
  return (vp_slices){b->rows + (size_t)(at.z - sieve->reach.min.z) * stride_of(sieve) + y, stride_of(sieve)};
}
