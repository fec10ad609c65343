#include "world/cells.h"

#include <string.h>

#include "base/tuning.h"

enum { ROW_BYTES = VP_CHUNK * sizeof(vp_material), PLANE_ALIGNMENT = 16, BYTE_VALUES = 256 };

/* A row's palette indices are converted in "quads": words that hold four of them, in 16 bits each. */
enum { ROW_QUADS = 4 };
#define QUAD_LOW_BITS 0x0001000100010001u
/* A product with the first has a quad's four low bits side by side from bit 48 on. The second undoes that, for four
 * bits from bit 0 on. */
#define QUAD_GATHER 0x0001000200040008u
#define QUAD_SCATTER 0x0000200040008001u

vp_cells *vp_cells_create(vp_memory *memory, uint32_t bits, const vp_material *palette, uint32_t count) {
  VP_ASSERT(bits > 0 && count <= 1u << bits && count <= VP_CHUNK_CELLS);
  size_t palette_end = sizeof(vp_cells) + (sizeof(vp_material) << bits);
  size_t planes_start = (palette_end + PLANE_ALIGNMENT - 1) / PLANE_ALIGNMENT * PLANE_ALIGNMENT;
  vp_cells *cells = vp_alloc(memory, planes_start + bits * sizeof(vp_plane));
  if (!cells) {
    return NULL;
  }

  atomic_init(&cells->refs, 1);
  cells->bits = (uint16_t)bits;
  cells->count = (uint16_t)count;
  cells->planes = (vp_plane *)(void *)((char *)cells + planes_start);
  memcpy(vp_palette(cells), palette, count * sizeof *palette);
  return cells;
}

void vp_chunk_data_release(vp_memory *memory, vp_chunk_data data) {
  if (data.cells && vp_release(&data.cells->refs)) {
    vp_free(memory, data.cells);
  }
}

/* The material's index in the palette, or `count`. */
static uint32_t find_entry(const vp_material *palette, uint32_t count, vp_material material) {
  uint32_t entry = 0;
  while (entry < count && palette[entry] != material) {
    entry++;
  }
  return entry;
}

/* As find_entry(), but appends a material that is not there. */
static uint32_t find_or_add_entry(vp_material *palette, uint32_t *count, vp_material material) {
  uint32_t entry = find_entry(palette, *count, material);
  if (entry == *count) {
    palette[entry] = material;
    *count += 1;
  }
  return entry;
}

/* ---- Packing materials ---- */

/* A chunk as a palette and plain indices. */
typedef struct {
  vp_material palette[VP_CHUNK_CELLS];
  uint16_t entries[VP_CHUNK_CELLS];
  bool repeats[VP_CHUNK_ROWS]; /* the row is the same as the one before, and its entries are not written */
  uint32_t count;
} indexed_chunk;

static void index_cells(indexed_chunk *indexed, const vp_material cells[VP_CHUNK_CELLS]) {
  /* A direct-mapped cache of palette indices. Each is checked against the palette, so it may start as all 0. */
  uint16_t cache[VP_PALETTE_CACHE_SIZE] = {0};
  indexed->palette[0] = cells[0];
  indexed->count = 1;

  for (size_t row = 0; row < VP_CHUNK_ROWS; row++) {
    size_t first = VP_CHUNK * row;
    indexed->repeats[row] = row > 0 && memcmp(cells + first, cells + first - VP_CHUNK, ROW_BYTES) == 0;
    if (indexed->repeats[row]) {
      continue;
    }

    for (size_t i = first; i < first + VP_CHUNK; i++) {
      uint16_t *cached = &cache[cells[i] % VP_PALETTE_CACHE_SIZE];
      if (indexed->palette[*cached] != cells[i]) {
        *cached = (uint16_t)find_or_add_entry(indexed->palette, &indexed->count, cells[i]);
      }
      indexed->entries[i] = *cached;
    }
  }
}

/* One bit of each of a row's sixteen indices. */
static uint16_t gather_bit(const uint64_t quads[ROW_QUADS], uint32_t bit) {
  uint64_t interleaved = 0;
  for (uint32_t quad = 0; quad < ROW_QUADS; quad++) {
    uint64_t low_bits = (quads[quad] >> bit) & QUAD_LOW_BITS;
    interleaved |= low_bits << (4 * quad);
  }
  return (uint16_t)((interleaved * QUAD_GATHER) >> 48);
}

static void fill_planes(vp_plane *planes, uint32_t bits, const indexed_chunk *indexed) {
  for (size_t row = 0; row < VP_CHUNK_ROWS; row++) {
    if (indexed->repeats[row]) {
      for (uint32_t bit = 0; bit < bits; bit++) {
        planes[bit].rows[row] = planes[bit].rows[row - 1];
      }
      continue;
    }

    uint64_t quads[ROW_QUADS];
    for (size_t quad = 0; quad < ROW_QUADS; quad++) {
      const uint16_t *four = indexed->entries + VP_CHUNK * row + 4 * quad;
      quads[quad] = four[0] | (uint64_t)four[1] << 16 | (uint64_t)four[2] << 32 | (uint64_t)four[3] << 48;
    }
    for (uint32_t bit = 0; bit < bits; bit++) {
      planes[bit].rows[row] = gather_bit(quads, bit);
    }
  }
}

bool vp_chunk_data_pack(vp_memory *memory, const vp_material cells[VP_CHUNK_CELLS], vp_chunk_data *data) {
  indexed_chunk indexed;
  index_cells(&indexed, cells);
  uint32_t bits = vp_palette_bits(indexed.count);
  if (!bits) {
    *data = vp_uniform(cells[0]);
    return true;
  }

  vp_cells *packed = vp_cells_create(memory, bits, indexed.palette, indexed.count);
  if (!packed) {
    return false;
  }
  fill_planes(packed->planes, bits, &indexed);
  *data = (vp_chunk_data){packed, cells[0]};
  return true;
}

/* ---- Packing bytes ---- */

/* Gives the cells their palette indices, one value of a byte at a time, and returns the palette's length.
 * VP_UNASSIGNED_INDEX can be a real index only for the last possible value, after which no cell is looked for. */
static uint32_t index_bytes(const vp_packing_kernels *kernels, const uint8_t *bytes,
                            const int32_t materials[BYTE_VALUES], uint8_t *indices, vp_material palette[BYTE_VALUES]) {
  memset(indices, VP_UNASSIGNED_INDEX, VP_CHUNK_CELLS);

  uint32_t count = 0;
  const uint8_t *unassigned = indices;
  while (unassigned && count < BYTE_VALUES) {
    uint32_t first = (uint32_t)(unassigned - indices);
    uint8_t byte = bytes[first];
    uint32_t entry = find_or_add_entry(palette, &count, (vp_material)materials[byte]);
    kernels->assign(indices, bytes, first, byte, (uint8_t)entry);
    unassigned = memchr(unassigned, VP_UNASSIGNED_INDEX, VP_CHUNK_CELLS - first);
  }
  return count;
}

bool vp_chunk_data_pack_bytes(vp_memory *memory, const vp_packing_kernels *kernels, vp_byte_chunk from,
                              vp_chunk_data *data) {
  _Alignas(32) uint8_t bytes[VP_CHUNK_CELLS];
  _Alignas(32) uint8_t indices[VP_CHUNK_CELLS];
  vp_material palette[BYTE_VALUES];
  bool uniform = kernels->gather(bytes, from.bytes, from.row_stride, from.slice_stride);
  uint32_t count = uniform ? 1 : index_bytes(kernels, bytes, from.materials, indices, palette);

  vp_material first = (vp_material)from.materials[bytes[0]];
  uint32_t bits = vp_palette_bits(count);
  if (!bits) {
    *data = vp_uniform(first);
    return true;
  }

  vp_cells *packed = vp_cells_create(memory, bits, palette, count);
  if (!packed) {
    return false;
  }
  for (uint32_t bit = 0; bit < bits; bit++) {
    kernels->extract(&packed->planes[bit], indices, bit);
  }
  *data = (vp_chunk_data){packed, first};
  return true;
}

/* ---- Unpacking ---- */

void vp_chunk_data_unpack_row(vp_chunk_data data, uint32_t row, vp_material cells[VP_CHUNK]) {
  VP_ASSERT(row < VP_CHUNK_ROWS);
  if (!data.cells) {
    for (int x = 0; x < VP_CHUNK; x++) {
      cells[x] = data.uniform;
    }
    return;
  }

  uint64_t quads[ROW_QUADS] = {0};
  for (uint32_t bit = 0; bit < data.cells->bits; bit++) {
    uint64_t row_bits = data.cells->planes[bit].rows[row];
    for (uint32_t quad = 0; quad < ROW_QUADS; quad++) {
      uint64_t four_bits = (row_bits >> (4 * quad)) & 15;
      uint64_t low_bits = (four_bits * QUAD_SCATTER) & QUAD_LOW_BITS;
      quads[quad] |= low_bits << bit;
    }
  }

  const vp_material *palette = vp_palette(data.cells);
  for (int x = 0; x < VP_CHUNK; x++) {
    uint16_t entry = (uint16_t)(quads[x / 4] >> (16 * (x % 4)));
    cells[x] = palette[entry];
  }
}

void vp_chunk_data_unpack(vp_chunk_data data, vp_material cells[VP_CHUNK_CELLS]) {
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    vp_chunk_data_unpack_row(data, row, cells + (size_t)VP_CHUNK * row);
  }
}

void vp_chunk_data_unpack_into(vp_chunk_data data, vp_pos position, vp_box box, vp_material *cells) {
  vp_box part = vp_box_intersection(box, vp_chunk_box(position));
  VP_ASSERT(!vp_box_empty(part));
  size_t width = (size_t)(part.max.x - part.min.x) + 1;

  for (int32_t z = part.min.z; z <= part.max.z; z++) {
    for (int32_t y = part.min.y; y <= part.max.y; y++) {
      vp_pos start = vp_at(part.min.x, y, z);
      uint32_t index = vp_index_of(start);
      vp_material row[VP_CHUNK];
      vp_chunk_data_unpack_row(data, index / VP_CHUNK, row);
      memcpy(cells + vp_box_offset(box, start), row + index % VP_CHUNK, width * sizeof *row);
    }
  }
}

/* ---- Editing ---- */

/* Packing anew also forgets the palette's unused entries. */
static bool repack_with(vp_memory *memory, vp_chunk_data *data, uint32_t index, vp_material material) {
  vp_chunk_data old = *data;
  vp_material cells[VP_CHUNK_CELLS];
  vp_chunk_data_unpack(old, cells);
  cells[index] = material;

  if (!vp_chunk_data_pack(memory, cells, data)) {
    return false;
  }
  vp_chunk_data_release(memory, old);
  return true;
}

static bool copy_if_shared(vp_memory *memory, vp_chunk_data *data) {
  vp_cells *old = data->cells;
  if (!vp_shared(&old->refs)) {
    return true;
  }

  vp_cells *copy = vp_cells_create(memory, old->bits, vp_palette(old), old->count);
  if (!copy) {
    return false;
  }
  memcpy(copy->planes, old->planes, old->bits * sizeof(vp_plane));
  vp_chunk_data_release(memory, *data);
  data->cells = copy;
  return true;
}

bool vp_chunk_data_set(vp_memory *memory, vp_chunk_data *data, uint32_t index, vp_material material) {
  VP_ASSERT(index < VP_CHUNK_CELLS);
  if (!data->cells) {
    return repack_with(memory, data, index, material);
  }

  uint32_t entry = find_entry(vp_palette(data->cells), data->cells->count, material);
  bool palette_overflows = entry == 1u << data->cells->bits;
  if (palette_overflows) {
    return repack_with(memory, data, index, material);
  }
  if (!copy_if_shared(memory, data)) {
    return false;
  }

  vp_cells *cells = data->cells;
  if (entry == cells->count) {
    vp_palette(cells)[entry] = material;
    cells->count++;
  }
  for (uint32_t bit = 0; bit < cells->bits; bit++) {
    if (entry >> bit & 1) {
      vp_plane_set(&cells->planes[bit], index);
    } else {
      vp_plane_clear(&cells->planes[bit], index);
    }
  }
  return true;
}
