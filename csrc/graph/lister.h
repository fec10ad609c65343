/* What the files that give a draft's nodes their lists of arcs share. */
#ifndef VP_GRAPH_LISTER_H
#define VP_GRAPH_LISTER_H

#include <string.h>

#include "graph/grades.h"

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
  uint64_t graded; /* the bits of those cells in a node's grades */
} vp_pattern;

/* What was made of some grades: a pattern's arc, or the list of some moves. */
typedef struct {
  uint64_t grades, moves;
  uint32_t made; /* + 1 */
} vp_precedent;

typedef struct {
  vp_draft *draft;
  vp_workshop *shop;
  vp_memory *memory;
  vp_pattern *patterns;
  struct known_mask {
    const uint64_t *mask;
    uint32_t list;
  } * known; /* by hash, where a list follows from its mask alone; else NULL */
  uint32_t known_count;
  bool factored, digs; /* whether costs vary with the ground or with zones; with what is dug */
  bool failed;
  vp_grading grading;
  vp_precedent *precedents; /* of arcs, then of lists; NULL unless grades alone decide the prices */
} vp_lister;

static inline uint32_t vp_keep_arc(vp_lister *l, vp_arc arc) {
  uint32_t hash = (uint32_t)vp_hash_pos(vp_at((int32_t)arc.cost, arc.way << 8 | arc.feet, arc.dy));
  VP_CANDIDATES(known, &l->shop->arc_index, hash)
  if (!memcmp(&l->shop->arcs.items[known], &arc, sizeof arc)) return known;
  l->failed |= !VP_PUSH(l->memory, l->shop->arcs, arc) ||
               !vp_index_add(l->memory, &l->shop->arc_index, hash, l->shop->arcs.count - 1);
  return l->shop->arcs.count - 1;
}

/* Room for a list at the end of the pool. It is kept only by vp_keep_list(). */
static inline uint32_t *vp_open_list(vp_lister *l, uint32_t most) {
  l->failed |= !VP_RESERVE(l->memory, l->shop->pool, (size_t)l->shop->pool.count + most + 1);
  if (l->failed) return NULL;
  l->shop->pool.items[l->shop->pool.count] = 0;
  return l->shop->pool.items + l->shop->pool.count;
}

static inline uint32_t vp_keep_list(vp_lister *l, const uint32_t *list) {
  uint32_t hash = 0, length = list[0] + 1, place = l->shop->pool.count;
  for (uint32_t i = 0; i < length; i++) hash = hash * 33 + list[i];
  hash = (uint32_t)(hash * 0x9E3779B97F4A7C15u >> 32);
  VP_CANDIDATES(known, &l->shop->list_index, hash) {
    const uint32_t *other = l->shop->pool.items + known;
    uint32_t same = 0;
    while (same < length && other[same] == list[same]) same++;
    if (same == length) return known;
  }
  l->failed |= !vp_index_add(l->memory, &l->shop->list_index, hash, place);
  l->shop->pool.count += length;
  return place;
}

/* varied.c */
void vp_find_varied(const vp_lister *l, vp_plane *varied);
/* judged_arcs.c */
uint32_t vp_list_from_judge(vp_lister *l, uint32_t cell);

#endif
