/* What a cached tile was made from, which tells what changes can reach it. It belongs to the cache's entry and not to
 * the tile, since one tile may serve many chunks, and may outlast many patches. */
#ifndef VP_TILE_TILE_INPUTS_H
#define VP_TILE_TILE_INPUTS_H

#include "rules/height_cuts.h"

typedef struct {
  uint64_t absent_chunks;     /* the vp_chunk_bit() of each within its reach that was not loaded */
  vp_box reach;               /* the cells, relative to a cell of the chunk, that decide its type and its arcs */
  vp_height_cuts height_cuts; /* of the shapes that were read */
} vp_tile_inputs;

/* Chunks share a bit only if they are this far apart, or further, on some axis. */
enum { VP_CHUNK_BIT_PERIOD = 4 };

static inline uint64_t vp_chunk_bit(vp_pos chunk) {
  uint32_t x = (uint32_t)chunk.x % VP_CHUNK_BIT_PERIOD;
  uint32_t y = (uint32_t)chunk.y % VP_CHUNK_BIT_PERIOD;
  uint32_t z = (uint32_t)chunk.z % VP_CHUNK_BIT_PERIOD;
  return (uint64_t)1 << (x + VP_CHUNK_BIT_PERIOD * (y + VP_CHUNK_BIT_PERIOD * z));
}

static inline uint64_t vp_chunk_bits(vp_box chunks) {
  uint64_t bits = 0;
  VP_EACH (chunk, chunks) {
    bits |= vp_chunk_bit(chunk);
  }
  return bits;
}

/* Whether no two of the chunks share a bit. */
static inline bool vp_chunk_bits_differ(vp_box chunks) {
  vp_pos span = vp_sub(chunks.max, chunks.min);
  return span.x < VP_CHUNK_BIT_PERIOD && span.y < VP_CHUNK_BIT_PERIOD && span.z < VP_CHUNK_BIT_PERIOD;
}

static inline vp_tile_inputs vp_tile_inputs_union(vp_tile_inputs a, vp_tile_inputs b) {
  return (vp_tile_inputs){a.absent_chunks | b.absent_chunks, vp_box_union(a.reach, b.reach),
                          a.height_cuts | b.height_cuts};
}

#endif
