/* A tile is one chunk as one kind of agent sees it: the cells where it can be (nodes) and their moves (arcs).
 *
 * It is a function of the cells around the chunk alone, and names targets by cell, so that rebuilding one chunk
 * leaves nothing dangling in another. It never changes, but for parts that are added once, atomically, when first
 * needed. A backward tile has the same nodes and regions, and each arc leads to where a move starts. */
#ifndef VP_TILE_TILE_H
#define VP_TILE_TILE_H

#include "base/plane.h"
#include "rules/rules.h"

#define VP_NO_NODE UINT32_MAX
/* So many numbers past the end of any list may be read, to copy it in whole vectors. */
enum { VP_LIST_SLACK = 8 };

typedef struct {
  uint32_t cost;
  int16_t dy;
  int8_t dx, dz;
  uint16_t directed_move;
  uint8_t feet; /* at the end of the move */
  uint8_t edit;
} vp_arc;

static inline vp_pos vp_arc_offset(const vp_arc *arc) {
  return vp_at(arc->dx, arc->dy, arc->dz);
}

/* A link that starts at a node. */
typedef struct {
  vp_pos far;
  uint32_t node, cost;
  vp_symbol action;
} vp_off_grid_link;

typedef struct vp_tile {
  vp_refs refs;
  uint32_t serial;
  uint32_t node_count, arc_count, pool_count, link_count, unknown_chunk_count;
  _Atomic(struct vp_regions *) regions;
  const uint16_t *box_masks; /* of a volume, for each 2x2x2 cells: the span of the boxes that they lie in */
  const uint32_t *rows;      /* for each row of cells: the nodes before it << 16 | its bits; NULL without nodes */
  const uint16_t *cells;     /* of each node, ascending */
  const uint32_t *lists;     /* of each node: where its list is in `pool`. Nodes with equal arcs share a list. */
  const uint32_t *pool;      /* a list is its length, then its arcs' numbers */
  const vp_arc *arcs;
  const uint8_t *types; /* of each node, or NULL if all are of `type` */
  const vp_off_grid_link *links;
  const vp_plane *unknown_cells; /* or NULL: cells that might have more arcs, or be nodes, if more were loaded */
  const vp_pos *unknown_chunks;  /* the chunks that would tell */
  vp_box reach;                  /* the cells, about the chunk, that it was made from */
  uint8_t type;
  bool saw_absent; /* some chunk within its reach was not held */
  bool shared;     /* between all the chunks that are one uniform box of the same arcs */
} vp_tile;

/* The cell's node, if it is one. The tile must have nodes. */
static inline uint32_t vp_nodes_before(const vp_tile *tile, uint32_t cell) {
  uint32_t row = tile->rows[cell >> 4];
  return (row >> 16) + vp_bits_in_row(row & ((1u << (cell & 15)) - 1));
}

static inline uint32_t vp_node_in_rows(const uint32_t *rows, uint32_t cell) {
  uint32_t row = rows[cell >> 4];
  return row >> (cell & 15) & 1 ? (row >> 16) + vp_bits_in_row(row & ((1u << (cell & 15)) - 1)) : VP_NO_NODE;
}

static inline uint32_t vp_node_at(const vp_tile *tile, uint32_t cell) {
  return tile->rows ? vp_node_in_rows(tile->rows, cell) : VP_NO_NODE;
}

static inline const uint32_t *vp_arcs_of(const vp_tile *tile, uint32_t node) {
  return tile->pool + tile->lists[node];
}
/* NOLINTBEGIN(bugprone-macro-parentheses): `number` is a name that the macro declares, not an expression. */
#define VP_EACH_ARC(number, tile, node)                                                                                \
  for (const uint32_t *number = vp_arcs_of(tile, node) + 1, *number##_end = number + number[-1];                       \
       number < number##_end; number++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The first of its types that needs no edit, or else the first. */
static inline uint32_t vp_node_type(const vp_tile *tile, uint32_t node) {
  return tile->types ? tile->types[node] : tile->type;
}
static inline bool vp_node_stays(const vp_rules *rules, const vp_tile *tile, uint32_t node) {
  return !rules->types.items[vp_node_type(tile, node)].edit;
}

static inline uint32_t vp_box_mask_index(uint32_t cell) {
  return (cell >> 1 & 7) | (cell >> 5 & 7) << 3 | (cell >> 9) << 6;
}
enum { VP_BOX_MASKS = 512 };
/* A box's span is the bits in which the indices of its cells differ: 0 for a single cell. */
static inline vp_box vp_box_around_cell(uint32_t cell, uint32_t box_mask) {
  return (vp_box){vp_local(cell & ~box_mask), vp_local(cell | box_mask)};
}

/* False may only mean that they are not simple to compare. */
bool vp_tiles_equal(const vp_tile *a, const vp_tile *b);
void vp_tile_release(vp_memory *memory, vp_tile *tile);
size_t vp_tile_size(const vp_tile *tile);

#endif
