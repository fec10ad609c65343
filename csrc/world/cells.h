/* The cells of one chunk, by palette compression with bit-sliced indices: a list of materials, and each cell's index in
 * it spread over bit planes. "Which cells have this tag?" is then a few vector operations.
 * - The palette lists no material twice, and every cell's index lies within it.
 * - Cells are copied on write: those that have a second owner never change. */
#ifndef VP_WORLD_CELLS_H
#define VP_WORLD_CELLS_H

#include "base/memory.h"
#include "base/packing.h"

typedef struct {
  vp_refs refs;
  uint16_t bits;    /* of an index, and so the number of planes; the palette has room for 2^bits */
  uint16_t count;   /* the palette's length; it may list materials that no cell has any more */
  vp_plane *planes; /* they follow the palette, which is often all that is read */
  vp_material palette[];
} vp_cells;

/* A chunk's contents. A uniform chunk has no cells, only its material. */
typedef struct {
  vp_cells *cells;
  vp_material uniform;
} vp_chunk_data;

static inline vp_material *vp_palette(const vp_cells *cells) {
  return (vp_material *)cells->palette;
}

/* The bits that an index into a palette of this length needs. */
static inline uint32_t vp_palette_bits(uint32_t count) {
  uint32_t bits = 0;
  while (1u << bits < count) {
    bits++;
  }
  return bits;
}

/* ---- Making and owning ---- */

static inline vp_chunk_data vp_uniform(vp_material material) {
  return (vp_chunk_data){NULL, material};
}

/* The caller owns the result, and must fill its planes. NULL without memory. */
vp_cells *vp_cells_create(vp_memory *memory, uint32_t bits, const vp_material *palette, uint32_t count);

/* Overwrites `data` with a new chunk that the caller owns. False without memory, and then nothing has changed. */
bool vp_chunk_data_pack(vp_memory *memory, const vp_material cells[VP_CHUNK_CELLS], vp_chunk_data *data);

/* A chunk within a larger array of bytes. */
typedef struct {
  const uint8_t *bytes;
  size_t row_stride, slice_stride;
  const int32_t *materials; /* for each value of a byte */
} vp_byte_chunk;

/* As vp_chunk_data_pack(). */
bool vp_chunk_data_pack_bytes(vp_memory *memory, const vp_packing_kernels *kernels, vp_byte_chunk from,
                              vp_chunk_data *data);

static inline vp_chunk_data vp_chunk_data_retain(vp_chunk_data data) {
  if (data.cells) {
    vp_retain(&data.cells->refs);
  }
  return data;
}

void vp_chunk_data_release(vp_memory *memory, vp_chunk_data data);

/* ---- Reading and editing ---- */

/* The material of the cell with this vp_index_of(). */
static inline vp_material vp_chunk_data_get(vp_chunk_data data, uint32_t index) {
  if (!data.cells) {
    return data.uniform;
  }

  uint32_t entry = 0;
  for (uint32_t bit = 0; bit < data.cells->bits; bit++) {
    entry |= (uint32_t)vp_plane_has(&data.cells->planes[bit], index) << bit;
  }
  VP_ASSERT(entry < data.cells->count);
  return vp_palette(data.cells)[entry];
}

/* The materials that the chunk may hold. The result may point into `data`. */
static inline const vp_material *vp_chunk_data_palette(const vp_chunk_data *data, uint32_t *count) {
  if (!data->cells) {
    *count = 1;
    return &data->uniform;
  }
  *count = data->cells->count;
  return vp_palette(data->cells);
}

void vp_chunk_data_unpack(vp_chunk_data data, vp_material cells[VP_CHUNK_CELLS]);
/* `row` is y + 16 * z. */
void vp_chunk_data_unpack_row(vp_chunk_data data, uint32_t row, vp_material cells[VP_CHUNK]);
/* `cells` has a value for each cell of `box`: x fastest, then y, then z. This fills those that lie in the chunk at
 * `position`, of which there must be some. */
void vp_chunk_data_unpack_into(vp_chunk_data data, vp_pos position, vp_box box, vp_material *cells);

/* Sets one cell of data that the caller owns, which may be replaced by a copy. False without memory, and then nothing
 * has changed. */
bool vp_chunk_data_set(vp_memory *memory, vp_chunk_data *data, uint32_t index, vp_material material);

#endif
