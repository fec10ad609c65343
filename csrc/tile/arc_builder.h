/* The state of vp_list_arcs(), and the interning (hash consing) of arcs and of their lists.
 *
 * Arcs and lists are appended to the build scratch, and an equal one is used again: boxes rely on equal lists having
 * equal positions. Once `failed` is set, the numbers that these functions give mean nothing, and are only stored. */
#ifndef VP_TILE_ARC_BUILDER_H
#define VP_TILE_ARC_BUILDER_H

#include <string.h>

#include "base/tuning.h"
#include "tile/dig_classes.h"

/* 2^64 divided by the golden ratio, for Fibonacci hashing. The high bits of a product are the good ones. */
#define VP_ARC_HASH_FACTOR UINT64_C(0x9E3779B97F4A7C15)

/* What the arcs of one move plane have in common. They differ only in cost. */
typedef struct {
  vp_arc arc;      /* at the move's own cost */
  uint32_t number; /* of that arc */
  vp_pos end;      /* of the move, relative to the node */
  vp_pos *dug;     /* the cells that it may dig, relative to the node */
  uint32_t dug_count;
  uint64_t dig_class_mask; /* the bits of those cells in a node's dig key */
  struct vp_recent_arc {
    uint32_t cost, number;           /* no arc costs 0, so all zero is free */
  } recent[1 << VP_RECENT_ARC_BITS]; /* a direct-mapped cache of its arcs of other costs */
} vp_arc_template;

/* What decides the list of a node that is not near a shape. */
typedef enum {
  VP_LISTS_BY_MASK,    /* its move mask alone: the tile has no prices and no shapes */
  VP_LISTS_BY_DIG_KEY, /* its move mask and its dig key */
  VP_LISTS_BY_CELL     /* anything: each arc is priced at the node */
} vp_list_method;

/* How far the assigning of lists has come. */
typedef struct {
  uint32_t row, node, run; /* the next of each */
  uint32_t done;           /* a bit for each node of that row that has its list, if it was paused in the middle */
  uint32_t row_list;       /* of the last node at x = 0 */
  uint32_t slice_list;     /* of the last node at x = 0 and y = 0 */
} vp_list_cursor;

typedef struct vp_arc_builder {
  vp_tile_builder *tile;
  vp_build_scratch *scratch;
  vp_memory *memory;
  bool failed; /* memory ran out */

  vp_arc_template *templates; /* one for each move plane */
  bool has_cost_factors;      /* costs vary with the ground or with zones */
  bool digs;                  /* costs vary with what is dug */
  vp_list_method method;

  const uint64_t *masks; /* the move mask of each run */
  uint32_t mask_words;
  const vp_plane *run_starts;
  vp_list_cursor next;

  struct vp_shape_nodes *shape_nodes; /* for the nodes near shapes */

  /* For VP_LISTS_BY_MASK: the list of each run that was the first with its mask. */
  uint32_t *list_of_run;

  /* For VP_LISTS_BY_DIG_KEY. */
  vp_dig_classes dig_classes;
  struct vp_arc_memo *arc_memos, *list_memos;
} vp_arc_builder;

/* Gives the arc's number. */
static inline uint32_t vp_intern_arc(vp_arc_builder *builder, vp_arc arc) {
  vp_build_scratch *scratch = builder->scratch;
  uint32_t hash = vp_hash_pos(vp_at((int32_t)arc.cost, arc.directed_move << 8 | arc.feet, arc.dy));
  VP_CANDIDATES (known, &scratch->arc_index, hash) {
    if (memcmp(&scratch->arcs.items[known], &arc, sizeof arc) == 0) {
      return known;
    }
  }

  uint32_t number = scratch->arcs.count;
  if (!VP_PUSH(builder->memory, scratch->arcs, arc)) {
    builder->failed = true;
    return 0;
  }
  if (!vp_index_add(builder->memory, &scratch->arc_index, hash, number)) {
    builder->failed = true;
  }
  return number;
}

/* Makes room at the end of the pool for a list of up to `most` arcs. The caller fills it, and it becomes part of the
 * pool only by vp_append_list() or vp_intern_arc_list(). NULL if the builder has failed. */
static inline uint32_t *vp_open_list(vp_arc_builder *builder, uint32_t most) {
  vp_build_scratch *scratch = builder->scratch;
  size_t needed = (size_t)scratch->pool.count + 1 + most;
  if (!VP_RESERVE(builder->memory, scratch->pool, needed)) {
    builder->failed = true;
  }
  return builder->failed ? NULL : scratch->pool.items + scratch->pool.count;
}

/* Adds the open list, which must differ from all others, to the pool. Gives its position. */
static inline uint32_t vp_append_list(vp_arc_builder *builder, const uint32_t *list) {
  vp_build_scratch *scratch = builder->scratch;
  uint32_t position = scratch->pool.count;
  VP_ASSERT(list == scratch->pool.items + position);
  VP_ASSERT(list[0] < scratch->pool.capacity - position);
  scratch->pool.count += 1 + list[0];
  return position;
}

/* Lists are short, so a loop beats a call of memcmp(). Their lengths come first, so it reads past the end of neither.
 */
static inline bool vp_same_arc_list(const uint32_t *a, const uint32_t *b) {
  for (uint32_t i = 0; i <= a[0]; i++) {
    if (a[i] != b[i]) {
      return false;
    }
  }
  return true;
}

/* Gives the position of a list that equals the open one, which is added if there is none. */
static inline uint32_t vp_intern_arc_list(vp_arc_builder *builder, const uint32_t *list) {
  VP_ASSERT(builder->method != VP_LISTS_BY_MASK);
  vp_build_scratch *scratch = builder->scratch;
  uint32_t sum = 0;
  for (uint32_t i = 0; i <= list[0]; i++) {
    sum = sum * 33 + list[i];
  }
  uint32_t hash = (uint32_t)(sum * VP_ARC_HASH_FACTOR >> 32);

  VP_CANDIDATES (known, &scratch->list_index, hash) {
    if (vp_same_arc_list(list, scratch->pool.items + known)) {
      return known;
    }
  }

  uint32_t position = vp_append_list(builder, list);
  if (!vp_index_add(builder->memory, &scratch->list_index, hash, position)) {
    builder->failed = true;
  }
  return position;
}

#endif
