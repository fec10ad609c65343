#include "world/cells.h"

#include <string.h>

enum { ROW_BYTES = 16 * sizeof(vp_material), RECENT = 256 };

void vp_chunk_data_release(vp_memory *memory, vp_chunk_data data) {
  if (data.cells && vp_release(&data.cells->refs)) {
    vp_free(memory, data.cells);
  }
}

vp_cells *vp_cells_create(vp_memory *memory, uint32_t bits, const vp_material *palette, uint32_t count) {
  size_t head = (sizeof(vp_cells) + (sizeof(vp_material) << bits) + 15) & ~(size_t)15;
  vp_cells *cells = vp_alloc(memory, head + bits * sizeof(vp_plane));
  if (!cells) {
    return NULL;
  }
  cells->planes = (vp_plane *)(void *)((char *)cells + head);
  atomic_init(&cells->refs, 1);
  cells->bits = (uint16_t)bits;
  cells->count = (uint16_t)count;
  memcpy(vp_palette(cells), palette, count * sizeof *palette);
  return cells;
}

static uint32_t bits_for(uint32_t count) {
  uint32_t bits = 0;
  while (1u << bits < count) {
    bits++;
  }
  return bits;
}

static uint32_t find_entry(const vp_material *palette, uint32_t count, vp_material material) {
  uint32_t entry = 0;
  while (entry < count && palette[entry] != material) {
    entry++;
  }
  return entry;
}

typedef struct {
  vp_material palette[VP_CHUNK_CELLS];
  uint16_t entries[VP_CHUNK_CELLS], recent[RECENT];
  bool repeats[VP_CHUNK_ROWS]; /* the row is the same as the one before, and its entries are not written */
  uint32_t count;
} census;

static void take_census(census *c, const vp_material cells[VP_CHUNK_CELLS]) {
  memset(c->recent, 0, sizeof c->recent);
  c->palette[0] = cells[0];
  c->count = 1;
  for (size_t row = 0; row < VP_CHUNK_ROWS; row++) {
    c->repeats[row] = row && !memcmp(cells + 16 * row, cells + 16 * row - 16, ROW_BYTES);
    if (c->repeats[row]) {
      continue;
    }
    for (size_t i = 16 * row; i < 16 * row + 16; i++) {
      uint16_t *recent = &c->recent[cells[i] % RECENT];
      if (c->palette[*recent] != cells[i]) {
        *recent = (uint16_t)find_entry(c->palette, c->count, cells[i]);
        if (*recent == c->count) {
          c->palette[c->count++] = cells[i];
        }
      }
      c->entries[i] = *recent;
    }
  }
}

/* Gathers one bit of each of four 16-bit lanes with a multiplication. */
static uint16_t slice_row(const uint64_t quads[4], uint32_t bit) {
  uint64_t lanes = 0;
  for (uint32_t quad = 0; quad < 4; quad++) {
    lanes |= (quads[quad] >> bit & 0x0001000100010001u) << 4 * quad;
  }
  return (uint16_t)(lanes * 0x0001000200040008u >> 48);
}

bool vp_chunk_data_pack(vp_memory *memory, const vp_material cells[VP_CHUNK_CELLS], vp_chunk_data *data) {
  census c;
  take_census(&c, cells);
  uint32_t bits = bits_for(c.count);
  vp_cells *packed = bits ? vp_cells_create(memory, bits, c.palette, c.count) : NULL;
  if (bits && !packed) {
    return false;
  }
  for (size_t row = 0; packed && row < VP_CHUNK_ROWS; row++) {
    if (c.repeats[row]) {
      for (uint32_t bit = 0; bit < bits; bit++) {
        packed->planes[bit].rows[row] = packed->planes[bit].rows[row - 1];
      }
      continue;
    }
    uint64_t quads[4];
    for (size_t quad = 0; quad < 4; quad++) {
      const uint16_t *e = c.entries + 16 * row + 4 * quad;
      quads[quad] = e[0] | (uint64_t)e[1] << 16 | (uint64_t)e[2] << 32 | (uint64_t)e[3] << 48;
    }
    for (uint32_t bit = 0; bit < bits; bit++) {
      packed->planes[bit].rows[row] = slice_row(quads, bit);
    }
  }
  *data = (vp_chunk_data){packed, cells[0]};
  return true;
}

/* Labels the cells with their palette entries, one value of a byte at a time, and returns the palette's length. A label
 * of 255 stands for none yet: that can only be the entry of the last value, after which no cell is looked for. */
static uint32_t label_bytes(const vp_packing_kernels *kernels, const uint8_t *bytes, const int32_t materials[256],
                            uint8_t *labels, vp_material palette[256]) {
  uint32_t count = 0;
  memset(labels, 255, VP_CHUNK_CELLS);
  for (const uint8_t *next = labels; next && count < 256;) {
    uint32_t first = (uint32_t)(next - labels);
    vp_material material = (vp_material)materials[bytes[first]];
    uint32_t entry = find_entry(palette, count, material);
    if (entry == count) {
      palette[count++] = material;
    }
    kernels->label(labels, bytes, first, bytes[first], (uint8_t)entry);
    next = memchr(next, 255, VP_CHUNK_CELLS - first);
  }
  return count;
}

bool vp_chunk_data_pack_bytes(vp_memory *memory, const vp_packing_kernels *kernels, vp_byte_chunk from,
                              vp_chunk_data *data) {
  _Alignas(32) uint8_t bytes[VP_CHUNK_CELLS];
  _Alignas(32) uint8_t labels[VP_CHUNK_CELLS];
  vp_material palette[256];
  bool uniform = kernels->gather(bytes, from.bytes, from.row_stride, from.slice_stride);
  uint32_t count = uniform ? 1 : label_bytes(kernels, bytes, from.materials, labels, palette);
  uint32_t bits = bits_for(count);
  vp_cells *packed = bits ? vp_cells_create(memory, bits, palette, count) : NULL;
  if (bits && !packed) {
    return false;
  }
  for (uint32_t bit = 0; bit < bits; bit++) {
    kernels->slice(&packed->planes[bit], labels, bit);
  }
  *data = (vp_chunk_data){packed, (vp_material)from.materials[bytes[0]]};
  return true;
}

void vp_chunk_data_unpack_row(vp_chunk_data data, uint32_t row, vp_material cells[16]) {
  if (!data.cells) {
    for (int x = 0; x < 16; x++) {
      cells[x] = data.uniform;
    }
    return;
  }
  uint64_t quads[4] = {0};
  for (uint32_t bit = 0; bit < data.cells->bits; bit++) {
    uint64_t bits = data.cells->planes[bit].rows[row];
    for (uint32_t quad = 0; quad < 4; quad++) {
      quads[quad] |= ((bits >> 4 * quad & 15) * 0x0000200040008001u & 0x0001000100010001u) << bit;
    }
  }
  const vp_material *palette = vp_palette(data.cells);
  for (int x = 0; x < 16; x++) {
    cells[x] = palette[quads[x / 4] >> 16 * (x % 4) & 0xffff];
  }
}

void vp_chunk_data_unpack(vp_chunk_data data, vp_material cells[VP_CHUNK_CELLS]) {
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    vp_chunk_data_unpack_row(data, row, cells + (size_t)16 * row);
  }
}

/* Packing anew also forgets the palette's unused entries. */
static bool repack_with(vp_memory *memory, vp_chunk_data *data, uint32_t index, vp_material material) {
  vp_material cells[VP_CHUNK_CELLS];
  vp_chunk_data old = *data;
  vp_chunk_data_unpack(old, cells);
  cells[index] = material;
  if (!vp_chunk_data_pack(memory, cells, data)) {
    return false;
  }
  vp_chunk_data_release(memory, old);
  return true;
}

static bool make_private(vp_memory *memory, vp_chunk_data *data) {
  const vp_cells *old = data->cells;
  if (!vp_shared(&data->cells->refs)) {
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
  if (!data->cells) {
    return repack_with(memory, data, index, material);
  }
  uint32_t entry = find_entry(vp_palette(data->cells), data->cells->count, material);
  if (entry == 1u << data->cells->bits) {
    return repack_with(memory, data, index, material);
  }
  if (!make_private(memory, data)) {
    return false;
  }
  vp_cells *cells = data->cells;
  if (entry == cells->count) {
    vp_palette(cells)[cells->count++] = material;
  }
  for (uint32_t bit = 0; bit < cells->bits; bit++) {
    (entry >> bit & 1 ? vp_plane_set : vp_plane_clear)(&cells->planes[bit], index);
  }
  return true;
}
