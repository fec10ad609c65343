/* Edge relaxation from cell to cell, in the form that is fastest when most cells of a tile are visited. The batches of
 * an exact A* and the flood of a flow field share it.
 *
 * A dense tile is a search tile with a cost ready for every node, its arcs packed, and pointers to its neighbours.
 * Relaxing has two halves. vp_follow_packed_arcs() lists the candidates that beat their cell's cost, and changes no
 * cost. The caller accepts them later, and checks the cost again as it does. So it does not matter when candidates are
 * accepted, only in what order. */
#ifndef VP_SEARCH_DENSE_TILE_H
#define VP_SEARCH_DENSE_TILE_H

#include "base/platform.h"
#include "search/tile_set.h"

/* ---- Packed nodes and arcs ---- */

/* A packed node is a cost and a cell in one word, and adding a packed arc to it follows that arc:
 *
 *   bits 63-32  31-20  17-12  11-6  5-0
 *        cost   tag    z      x     y
 *
 * The cell is in the home chunk or in one of the 26 around it, and counts from the corner of the lowest of them. So the
 * low four bits of a coordinate are the cell within its chunk, and the high two are that chunk: 1 for the home chunk.
 * The tag is the caller's. It has room for a node, and following an arc leaves it as it is. */
typedef uint64_t vp_packed_node;
typedef uint64_t vp_packed_arc;

enum {
  VP_PACKED_X_SHIFT = 6,
  VP_PACKED_Z_SHIFT = 12,
  VP_PACKED_TAG_SHIFT = 20,
  VP_PACKED_COST_SHIFT = 32,
  VP_PACKED_COORDINATE_MASK = 63,
  VP_PACKED_LOCAL_MASK = VP_CHUNK - 1, /* of one coordinate */

  VP_PACKED_EACH_AXIS = 1 | 1 << VP_PACKED_X_SHIFT | 1 << VP_PACKED_Z_SHIFT,
  VP_PACKED_HOME = VP_CHUNK * VP_PACKED_EACH_AXIS, /* the corner of the home chunk */
  VP_PACKED_CELL_MASK = VP_PACKED_LOCAL_MASK * VP_PACKED_EACH_AXIS,
  VP_PACKED_CHUNK_MASK = 3 * VP_PACKED_HOME,
  VP_PACKED_ROW_MASK = VP_PACKED_LOCAL_MASK | VP_PACKED_LOCAL_MASK << VP_PACKED_Z_SHIFT
};

/* The chunks around the home chunk are numbered x + 3 z + 9 y. An arc that is too long for them is packed as a move of
 * two chunks up, which gives one of the numbers from VP_NEAR_NEIGHBOURS on. Those never have a dense tile, so the inner
 * loop needs no test for long arcs. */
enum { VP_HOME_NEIGHBOUR = 13, VP_NEAR_NEIGHBOURS = 27, VP_PACKED_NEIGHBOURS = 36 };

/* A cell of the home chunk, by its index. */
static inline vp_packed_node vp_pack_node(uint32_t cell, uint32_t cost, uint32_t tag) {
  vp_pos local = vp_local(cell);
  uint32_t place = (uint32_t)(local.y | local.x << VP_PACKED_X_SHIFT | local.z << VP_PACKED_Z_SHIFT);
  return (uint64_t)cost << VP_PACKED_COST_SHIFT | tag << VP_PACKED_TAG_SHIFT | VP_PACKED_HOME | place;
}

static inline vp_packed_arc vp_pack_arc(const vp_arc *arc) {
  bool is_near = vp_abs(arc->dx) <= VP_CHUNK && vp_abs(arc->dy) <= VP_CHUNK && vp_abs(arc->dz) <= VP_CHUNK;
  int64_t offset = arc->dy + arc->dx * (1 << VP_PACKED_X_SHIFT) + arc->dz * (1 << VP_PACKED_Z_SHIFT);
  return ((uint64_t)arc->cost << VP_PACKED_COST_SHIFT) + (uint64_t)(is_near ? offset : 2 * VP_CHUNK);
}

/* The same cell and cost with a new tag, and with the cell's own chunk as the home chunk. */
static inline vp_packed_node vp_packed_rebase(vp_packed_node packed, uint32_t tag) {
  uint64_t kept = (uint64_t)UINT32_MAX << VP_PACKED_COST_SHIFT | VP_PACKED_CELL_MASK;
  return (packed & kept) | (VP_PACKED_HOME | tag << VP_PACKED_TAG_SHIFT);
}

static inline uint32_t vp_packed_cost(vp_packed_node packed) {
  return (uint32_t)(packed >> VP_PACKED_COST_SHIFT);
}

static inline uint32_t vp_packed_tag(vp_packed_node packed) {
  return (uint32_t)packed >> VP_PACKED_TAG_SHIFT;
}

/* The cell's x within its own chunk. */
static inline uint32_t vp_packed_x(vp_packed_node packed) {
  return (uint32_t)packed >> VP_PACKED_X_SHIFT & VP_PACKED_LOCAL_MASK;
}

/* The cell's row within its own chunk, y + 16 z. One multiplication gathers both in the top eight bits. */
static inline uint32_t vp_packed_row(vp_packed_node packed) {
  const uint32_t gather = 1u << 24 | 1u << (28 - VP_PACKED_Z_SHIFT);
  return ((uint32_t)packed & VP_PACKED_ROW_MASK) * gather >> 24;
}

/* The cell's index within its own chunk. */
static inline uint32_t vp_packed_cell(vp_packed_node packed) {
  return vp_packed_row(packed) * VP_CHUNK | vp_packed_x(packed);
}

/* The number of the cell's chunk. One multiplication weighs and adds the three parts in the top six bits. */
static inline uint32_t vp_packed_neighbour(vp_packed_node packed) {
  const uint32_t gather = 9u << 22 | 1u << (22 - VP_PACKED_X_SHIFT) | 3u << (22 - VP_PACKED_Z_SHIFT);
  return ((uint32_t)packed & VP_PACKED_CHUNK_MASK) * gather >> 26;
}

/* The cell, relative to the corner of the home chunk. */
static inline vp_pos vp_packed_offset(vp_packed_node packed) {
  int32_t x = (int32_t)(packed >> VP_PACKED_X_SHIFT & VP_PACKED_COORDINATE_MASK);
  int32_t y = (int32_t)(packed & VP_PACKED_COORDINATE_MASK);
  int32_t z = (int32_t)(packed >> VP_PACKED_Z_SHIFT & VP_PACKED_COORDINATE_MASK);
  return vp_at(x - VP_CHUNK, y - VP_CHUNK, z - VP_CHUNK);
}

/* ---- Dense tiles ---- */

/* A* and the flood both keep two 32-bit words for each node, of which the first is its best cost so far. */
enum { VP_WORDS_PER_NODE = 2 };

typedef struct vp_dense_tile {
  struct vp_dense_tile *neighbours[VP_PACKED_NEIGHBOURS]; /* NULL until an arc has led there */
  const uint32_t *rows, *lists, *pool;                    /* the tile's; `rows` is never NULL */
  const vp_packed_arc *packed_arcs;                       /* one for each of the tile's arcs */
  union {
    struct vp_node_state *states;      /* in A* */
    struct vp_field_cell *field_cells; /* in a flood */
    const uint32_t *node_words;        /* either, as the shared loop reads them */
  };
  vp_search_tile *search_tile;
  vp_pos corner;
  uint32_t check_limits_from; /* a cell that costs less than this is within all of the query's limits */
  bool needs_full_expansion;  /* following arcs is not enough: it has links, or goals of an A* */

  /* Only a flood uses these. */
  uint32_t number;       /* in the flood's list */
  const uint32_t *moves; /* the flood's move for each of the tile's arcs, and then for each of its links */
} vp_dense_tile;

/* Fills in all that follows from the tile. `packed_arcs` has room for each of its arcs. */
static inline void vp_dense_tile_init(vp_dense_tile *dense_tile, vp_search_tile *search_tile,
                                      vp_packed_arc *packed_arcs) {
  static const uint32_t NO_ROWS[VP_CHUNK_ROWS];
  const vp_tile *tile = search_tile->tile;
  for (uint32_t i = 0; i < tile->arc_count; i++) {
    packed_arcs[i] = vp_pack_arc(&tile->arcs[i]);
  }

  *dense_tile = (vp_dense_tile){.neighbours[VP_HOME_NEIGHBOUR] = dense_tile,
                                .rows = tile->rows ? tile->rows : NO_ROWS,
                                .lists = tile->lists,
                                .pool = tile->pool,
                                .packed_arcs = packed_arcs,
                                .search_tile = search_tile,
                                .corner = search_tile->corner,
                                .needs_full_expansion = tile->link_count > 0};
}

/* Where a packed node is, given the dense tile that it lies in. */
static inline vp_pos vp_dense_pos(const vp_dense_tile *dense_tile, vp_packed_node packed) {
  return vp_add(dense_tile->corner, vp_local(vp_packed_cell(packed)));
}

/* The node at `x` in a row, or VP_NO_NODE. `has_avx2` is a constant, and true only within a VP_WITH_AVX2 function,
 * where the processor counts bits in one instruction. */
static VP_ALWAYS_INLINE uint32_t vp_dense_node(const vp_dense_tile *dense_tile, uint32_t row, uint32_t x,
                                               const bool has_avx2) {
#ifdef VP_HAS_AVX2
  if (has_avx2) {
    uint32_t bits = dense_tile->rows[row];
    if (!(bits >> x & 1)) {
      return VP_NO_NODE;
    }
    uint32_t in_earlier_rows = bits >> VP_CHUNK;
    return in_earlier_rows + VP_POPCOUNT(bits & ((1u << x) - 1));
  }
#endif
  (void)has_avx2;
  return vp_node_in_rows(&dense_tile->rows[row], x);
}

/* Prefetches the rows on either side in z, which a cell's arcs lead to. Those above and below are next to its own. */
static inline void vp_prefetch_rows_beside(const uint32_t *rows, uint32_t row) {
  VP_PREFETCH(rows + (row + VP_CHUNK) % VP_CHUNK_ROWS);
  VP_PREFETCH(rows + (row - VP_CHUNK) % VP_CHUNK_ROWS);
}

/* ---- Following arcs ---- */

/* A pending relaxation: a way to a cell that was cheaper than the cell's cost when it was found. */
typedef struct {
  vp_packed_node packed;     /* it has the tag of the cell that it comes from */
  vp_dense_tile *dense_tile; /* that it lies in */
  uint32_t node;
  uint32_t via; /* the arc's number in A*, the move's in a flood */
} vp_candidate;

/* The numbers of the arcs that are still to be followed from one cell. */
typedef struct {
  const uint32_t *next, *end;
} vp_arc_cursor;

/* `list` is in a tile's pool. */
static inline vp_arc_cursor vp_arc_cursor_of(const uint32_t *list) {
  return (vp_arc_cursor){list + 1, list + 1 + list[0]};
}

/* Follows arcs from a cell of `home`, writes the candidates from `out` on, and returns their end. There must be room
 * for one for each arc. It stops at an arc whose chunk is not among `home->neighbours`, and leaves `arcs->next` there.
 * A candidate's `via` is the arc's entry in `moves`, or its number if that is NULL. */
static VP_ALWAYS_INLINE vp_candidate *vp_follow_packed_arcs(const vp_dense_tile *home, vp_packed_node from,
                                                            vp_arc_cursor *arcs, const uint32_t *moves,
                                                            vp_candidate *out, const bool has_avx2) {
  const vp_packed_arc *packed_arcs = home->packed_arcs;
  for (; arcs->next < arcs->end; arcs->next++) {
    uint32_t arc = *arcs->next;
    vp_packed_node to = from + packed_arcs[arc];
    vp_dense_tile *dense_tile = home->neighbours[vp_packed_neighbour(to)];
    if (!dense_tile) {
      break;
    }
    uint32_t node = vp_dense_node(dense_tile, vp_packed_row(to), vp_packed_x(to), has_avx2);
    if (node == VP_NO_NODE) {
      continue;
    }

    /* A branch on the cost could not be predicted. So every candidate is written, and a useless one is overwritten. */
    *out = (vp_candidate){.packed = to, .dense_tile = dense_tile, .node = node, .via = moves ? moves[arc] : arc};
    bool is_cheaper = vp_packed_cost(to) < dense_tile->node_words[(size_t)node * VP_WORDS_PER_NODE];
    out += is_cheaper;
  }
  return out;
}

#endif
