/* Arcs in the form that the searches from cell to cell follow fastest.
 *
 * A packed node is a cost in the upper half of a word, and in the lower a cell of one chunk or of those round it: six
 * bits each of y, x and z, from the corner of the lowest of them. A packed arc is an arc that one addition takes a
 * packed node along. */
#ifndef VP_SEARCH_DENSE_TILE_H
#define VP_SEARCH_DENSE_TILE_H

#include "base/platform.h"
#include "tile/tile.h"
#include "world/world.h"

typedef uint64_t vp_packed_node, vp_packed_arc;

enum {
  VP_PACKED_CELL = 15 | 15 << 6 | 15 << 12,
  VP_PACKED_HOME = 16 | 16 << 6 | 16 << 12,
  VP_PACKED_NODE_SHIFT = 20, /* the bits from here up to the cost are spare, and have room for a node */
  VP_OWN_SIDE = 13,
  VP_NEAR_SIDES = 27, /* a packed arc too long for the chunks round its own ends on one of the sides from here on */
  VP_PACKED_SIDES = 36
};

static inline vp_packed_node vp_packed_node_at(uint32_t cell, uint32_t cost) {
  return (uint64_t)cost << 32 | VP_PACKED_HOME | (cell >> 4 & 15) | (cell & 15) << 6 | (cell >> 8) << 12;
}

static inline vp_packed_arc vp_packed_arc_of(const vp_arc *arc) {
  bool is_near = vp_abs(arc->dx) <= VP_CHUNK && vp_abs(arc->dy) <= VP_CHUNK && vp_abs(arc->dz) <= VP_CHUNK;
  return ((uint64_t)arc->cost << 32) + (uint64_t)(int64_t)(is_near ? arc->dy + arc->dx * 64 + arc->dz * 4096 : 32);
}

static inline uint32_t vp_packed_node_cost(vp_packed_node packed_node) {
  return (uint32_t)(packed_node >> 32);
}
static inline uint32_t vp_packed_node_x(vp_packed_node packed_node) {
  return (uint32_t)packed_node >> 6 & 15;
}
/* The multiplications gather fields at the top of the word: y + 16 z, and of the chunks x + 3 z + 9 y. */
static inline uint32_t vp_packed_node_row(vp_packed_node packed_node) {
  return ((uint32_t)packed_node & 0xf00f) * 0x01010000u >> 24;
}
static inline uint32_t vp_packed_node_side(vp_packed_node packed_node) {
  return ((uint32_t)packed_node & 3 * VP_PACKED_HOME) * (9u << 22 | 1u << 16 | 3u << 10) >> 26;
}
/* About the corner of its own chunk. */
static inline vp_pos vp_packed_node_pos(vp_packed_node packed_node) {
  return vp_at((int32_t)(packed_node >> 6 & 63) - 16, (int32_t)(packed_node & 63) - 16,
               (int32_t)(packed_node >> 12 & 63) - 16);
}
static inline uint32_t vp_packed_node_cell(vp_packed_node packed_node) {
  return vp_packed_node_row(packed_node) << 4 | vp_packed_node_x(packed_node);
}

/* The nodes before `x` in a tile's row. With `counts_bits`, which is a constant, by the processor's instruction. */
static VP_ALWAYS_INLINE uint32_t vp_row_node(uint32_t row, uint32_t x, const bool counts_bits) {
  uint32_t before = row & ((1u << x) - 1);
#ifdef VP_HAS_AVX2
  if (counts_bits) {
    return (row >> 16) + (uint32_t)__builtin_popcount(before);
  }
#endif
  (void)counts_bits;
  return (row >> 16) + vp_bits_in_row(before);
}

/* A loop is compiled twice, once with this for the processors that vp_counts_bits() is true of. */
#ifdef VP_HAS_AVX2
#define VP_COUNTING_BITS __attribute__((target("popcnt,bmi,bmi2")))
static inline bool vp_counts_bits(const vp_world *world) {
  return !world->portable && __builtin_cpu_supports("popcnt") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2");
}
#else
#define VP_COUNTING_BITS
static inline bool vp_counts_bits(const vp_world *world) {
  return (void)world, false;
}
#endif

#endif
