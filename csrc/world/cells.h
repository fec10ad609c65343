/* The cells of one chunk: a palette, and each cell's palette index spread over bit planes, so that "which cells have
 * this tag" is a few vector operations. Cells that have a second owner never change: an edit copies them first. */
#ifndef VP_WORLD_CELLS_H
#define VP_WORLD_CELLS_H

#include "base/memory.h"
#include "base/packing.h"

typedef struct {
  vp_refs refs;
  uint16_t bits, count; /* the palette has room for 2^bits, and may list materials that no cell has any more */
  vp_plane *planes;     /* they follow the palette, which is often all that is read */
  vp_material palette[];
} vp_cells;

/* A uniform chunk has no cells, only its material. */
typedef struct {
  vp_cells *cells;
  vp_material uniform;
} vp_chunk_data;

static inline vp_material *vp_palette(const vp_cells *cells) {
  return (vp_material *)cells->palette;
}
static inline vp_chunk_data vp_uniform(vp_material material) {
  return (vp_chunk_data){NULL, material};
}

static inline vp_material vp_chunk_data_get(vp_chunk_data data, uint32_t index) {
  if (!data.cells) {
    return data.uniform;
  }
  uint32_t entry = 0;
  for (uint32_t bit = 0; bit < data.cells->bits; bit++) {
    entry |= (uint32_t)vp_plane_has(&data.cells->planes[bit], index) << bit;
  }
  return vp_palette(data.cells)[entry];
}

/* The materials that a block may hold. */
static inline const vp_material *vp_chunk_data_palette(const vp_chunk_data *data, uint32_t *count) {
  *count = data->cells ? data->cells->count : 1;
  return data->cells ? vp_palette(data->cells) : &data->uniform;
}

static inline vp_chunk_data vp_chunk_data_retain(vp_chunk_data data) {
  if (data.cells) {
    vp_retain(&data.cells->refs);
  }
  return data;
}

/* The planes are left for the caller to fill. NULL without memory. */
vp_cells *vp_cells_create(vp_memory *memory, uint32_t bits, const vp_material *palette, uint32_t count);
void vp_chunk_data_release(vp_memory *memory, vp_chunk_data data);
/* These two return false without memory, and then change nothing. */
bool vp_chunk_data_pack(vp_memory *memory, const vp_material cells[VP_CHUNK_CELLS], vp_chunk_data *data);
bool vp_chunk_data_set(vp_memory *memory, vp_chunk_data *data, uint32_t index, vp_material material);
/* A chunk within a larger array of bytes. */
typedef struct {
  const uint8_t *bytes;
  size_t row_stride, slice_stride;
  const int32_t *materials; /* of each value of a byte */
} vp_byte_chunk;

/* As vp_chunk_data_pack(). */
bool vp_chunk_data_pack_bytes(vp_memory *memory, const vp_packing_kernels *kernels, vp_byte_chunk from,
                              vp_chunk_data *data);
void vp_chunk_data_unpack(vp_chunk_data data, vp_material cells[VP_CHUNK_CELLS]);
void vp_chunk_data_unpack_row(vp_chunk_data data, uint32_t row, vp_material cells[16]);

#endif
