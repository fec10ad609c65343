/* What the files that give a tile builder's nodes their lists of arcs share. */
#ifndef VP_TILE_ARC_BUILDER_H
#define VP_TILE_ARC_BUILDER_H

#include <string.h>

#include "tile/dig_classes.h"

/* What the arcs of one move plane have in common. */
typedef struct {
  vp_arc arc;
  uint32_t number; /* of the arc at its own cost */
  vp_pos end;      /* of the move, about the node */
  vp_pos *dug;     /* the cells that it may dig, about the node */
  uint32_t dug_count;
  struct {
    uint32_t cost, number;
  } recent[8];     /* arcs of other costs, by hash */
  uint64_t dig_class_mask; /* the bits of those cells in a node's dig classes */
} vp_arc_template;

/* What was made of some dig classes: a arc template's arc, or the list of some moves. */
typedef struct {
  uint64_t dig_classes, moves;
  uint32_t made; /* + 1 */
} vp_arc_memo;

typedef struct {
  vp_tile_builder *builder;
  vp_build_scratch *scratch;
  vp_memory *memory;
  vp_arc_template *arc_templates;
  struct known_mask {
    const uint64_t *mask;
    uint32_t list;
  } * known; /* by hash, where a list follows from its mask alone; else NULL */
  uint32_t known_count;
  bool factored, digs; /* whether costs vary with the ground or with zones; with what is dug */
  bool failed;
  vp_dig_classes classes;
  vp_arc_memo *arc_memos; /* of arcs, then of lists; NULL unless dig classes alone decide the prices */
} vp_arc_builder;

static inline uint32_t vp_intern_arc(vp_arc_builder *arc_builder, vp_arc arc) {
  uint32_t hash = (uint32_t)vp_hash_pos(vp_at((int32_t)arc.cost, arc.directed_move << 8 | arc.feet, arc.dy));
  VP_CANDIDATES (known, &arc_builder->scratch->arc_index, hash) {
    if (!memcmp(&arc_builder->scratch->arcs.items[known], &arc, sizeof arc)) {
      return known;
    }
  }
  arc_builder->failed |=
      !VP_PUSH(arc_builder->memory, arc_builder->scratch->arcs, arc) ||
      !vp_index_add(arc_builder->memory, &arc_builder->scratch->arc_index, hash, arc_builder->scratch->arcs.count - 1);
  return arc_builder->scratch->arcs.count - 1;
}

/* Room for a list at the end of the pool. It is kept only by vp_intern_arc_list(). */
static inline uint32_t *vp_open_list(vp_arc_builder *arc_builder, uint32_t most) {
  arc_builder->failed |=
      !VP_RESERVE(arc_builder->memory, arc_builder->scratch->pool, (size_t)arc_builder->scratch->pool.count + most + 1);
  if (arc_builder->failed) {
    return NULL;
  }
  arc_builder->scratch->pool.items[arc_builder->scratch->pool.count] = 0;
  return arc_builder->scratch->pool.items + arc_builder->scratch->pool.count;
}

static inline uint32_t vp_intern_arc_list(vp_arc_builder *arc_builder, const uint32_t *list) {
  uint32_t hash = 0;
  uint32_t length = list[0] + 1;
  uint32_t place = arc_builder->scratch->pool.count;
  for (uint32_t i = 0; i < length; i++) {
    hash = hash * 33 + list[i];
  }
  hash = (uint32_t)(hash * 0x9E3779B97F4A7C15u >> 32);
  VP_CANDIDATES (known, &arc_builder->scratch->list_index, hash) {
    const uint32_t *other = arc_builder->scratch->pool.items + known;
    uint32_t same = 0;
    while (same < length && other[same] == list[same]) {
      same++;
    }
    if (same == length) {
      return known;
    }
  }
  arc_builder->failed |= !vp_index_add(arc_builder->memory, &arc_builder->scratch->list_index, hash, place);
  arc_builder->scratch->pool.count += length;
  return place;
}

#endif
