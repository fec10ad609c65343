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
} vp_block;

static inline vp_material *vp_palette(const vp_cells *cells) { return (vp_material *)cells->palette; }
static inline vp_block vp_uniform(vp_material material) { return (vp_block){NULL, material}; }

static inline vp_material vp_block_get(vp_block block, uint32_t index) {
  if (!block.cells) return block.uniform;
  uint32_t entry = 0;
  for (uint32_t bit = 0; bit < block.cells->bits; bit++)
    entry |= (uint32_t)vp_plane_has(&block.cells->planes[bit], index) << bit;
  return vp_palette(block.cells)[entry];
}

/* The materials that a block may hold. */
static inline const vp_material *vp_block_palette(const vp_block *block, uint32_t *count) {
  *count = block->cells ? block->cells->count : 1;
  return block->cells ? vp_palette(block->cells) : &block->uniform;
}

static inline vp_block vp_block_retain(vp_block block) {
  if (block.cells) vp_retain(&block.cells->refs);
  return block;
}

/* The planes are left for the caller to fill. NULL without memory. */
vp_cells *vp_cells_create(vp_memory *memory, uint32_t bits, const vp_material *palette, uint32_t count);
void vp_block_release(vp_memory *memory, vp_block block);
/* These two return false without memory, and then change nothing. */
bool vp_block_pack(vp_memory *memory, const vp_material cells[VP_CHUNK_CELLS], vp_block *block);
bool vp_block_set(vp_memory *memory, vp_block *block, uint32_t index, vp_material material);
/* A chunk within a larger array of bytes. */
typedef struct {
  const uint8_t *bytes;
  size_t row_stride, slice_stride;
  const int32_t *materials; /* of each value of a byte */
} vp_byte_chunk;

/* As vp_block_pack(). */
bool vp_block_pack_bytes(vp_memory *memory, const vp_packing_kernels *kernels, vp_byte_chunk from, vp_block *block);
void vp_block_unpack(vp_block block, vp_material cells[VP_CHUNK_CELLS]);
void vp_block_unpack_row(vp_block block, uint32_t row, vp_material cells[16]);

#endif
