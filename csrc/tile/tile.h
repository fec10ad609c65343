/* A tile is the navigation graph of one chunk for one profile: the cells where the agent can be (nodes), and the moves
 * from each (arcs), as adjacency lists that nodes with equal arcs share.
 *
 * - A tile is a function of the cells around its chunk alone. It names targets by cell, so rebuilding one tile leaves
 *   nothing dangling in another.
 * - It is one allocation, counted by reference, and never changes. Only its regions are added later, once, atomically.
 *   The profiles of one family may share it.
 * - A backward tile has the same nodes and regions as the forward one, and each arc leads to where a move starts.
 * - A "cell" here is an index within the chunk, as vp_index_of() gives it. Nodes are numbered in the order of their
 *   cells. */
#ifndef VP_TILE_TILE_H
#define VP_TILE_TILE_H

#include "base/plane.h"
#include "rules/rules.h"
#include "tile/dirty_cells.h"

#define VP_NO_NODE UINT32_MAX

/* This many numbers past the end of any list may be read, so that it can be copied in whole vectors. */
enum { VP_LIST_SLACK = 8 };

/* An entry of `rows` has a bit for each of the row's cells that is a node. Above those is the count of earlier nodes.
 */
enum { VP_ROW_RANK_SHIFT = VP_CHUNK };

/* A volume has one box mask for each block of 2 x 2 x 2 cells. */
enum { VP_BOX_MASKS = VP_CHUNK_CELLS / 8 };

/* A move, relative to the node that has it. It has no padding, so arcs are compared as bytes. */
typedef struct {
  uint32_t cost;
  int16_t dy;
  int8_t dx, dz;
  uint16_t directed_move; /* an index into the rules' directed moves */
  uint8_t feet : 7;       /* their height at the end of the move, in sixteenths */
  uint8_t off_center : 1; /* the body ends off the middle of its cell */
  uint8_t edit;           /* a vp_edit_kind */
} vp_arc;

/* A link of the world that starts at a node or, in a backward tile, ends there. */
typedef struct {
  vp_pos far; /* its other end, in the world */
  uint32_t node, cost;
  vp_symbol action;
} vp_off_grid_link;

typedef struct vp_tile {
  vp_refs refs;
  uint32_t serial; /* tells it from every other tile and supercluster of the world */
  uint32_t node_count, arc_count, pool_count, link_count, unknown_chunk_count;
  _Atomic(struct vp_regions *) regions; /* NULL until they are first needed */

  const uint16_t *box_masks; /* of a volume, or NULL: for each block, the mask of the boxes that its cells lie in */
  const uint32_t *rows;      /* for each row of cells along x; NULL without nodes */
  const uint16_t *cells;     /* of each node, ascending */
  const uint32_t *lists;     /* of each node: where its list starts in `pool` */
  const uint32_t *pool;      /* a list is its length, and then that many indices into `arcs` */
  const vp_arc *arcs;
  const uint8_t *types; /* of each node, or NULL if all are of `type` */
  const vp_off_grid_link *links;

  const vp_plane *unknown_cells; /* or NULL: cells that might have more arcs, or be nodes, if more were loaded */
  const vp_pos *unknown_chunks;  /* the chunks that would tell */

  uint32_t entry_refs;            /* under the world's lock: how many of `refs` are those of caches' entries */
  uint32_t patched_from;          /* the serial of a tile that differs from it only in `patched_cells`, or 0 */
  uint32_t pool_count_when_whole; /* at the last build that was no patch */
  vp_dirty_cells patched_cells;
  uint8_t type;

  bool shared; /* it serves every chunk that has no nodes, or that is one box with these same arcs */
} vp_tile;

/* ---- Nodes ---- */

/* The count of nodes in earlier cells, which is the cell's own node if it has one. The tile must have nodes. */
static inline uint32_t vp_nodes_before(const vp_tile *tile, uint32_t cell) {
  VP_ASSERT(tile->rows && cell < VP_CHUNK_CELLS);
  uint32_t row = tile->rows[cell / VP_CHUNK];
  uint32_t earlier_cells = (1u << (cell % VP_CHUNK)) - 1;
  return (row >> VP_ROW_RANK_SHIFT) + vp_bits_in_row(row & earlier_cells);
}

/* vp_node_at(), for a loop that already holds a tile's rows. */
static inline uint32_t vp_node_in_rows(const uint32_t *rows, uint32_t cell) {
  VP_ASSERT(cell < VP_CHUNK_CELLS);
  uint32_t row = rows[cell / VP_CHUNK];
  uint32_t x = cell % VP_CHUNK;
  if (!(row >> x & 1)) {
    return VP_NO_NODE;
  }
  uint32_t earlier_cells = (1u << x) - 1;
  return (row >> VP_ROW_RANK_SHIFT) + vp_bits_in_row(row & earlier_cells);
}

/* The cell's node, or VP_NO_NODE. */
static inline uint32_t vp_node_at(const vp_tile *tile, uint32_t cell) {
  return tile->rows ? vp_node_in_rows(tile->rows, cell) : VP_NO_NODE;
}

/* The first of the node's region types that needs no edit, or else its first. */
static inline uint32_t vp_node_type(const vp_tile *tile, uint32_t node) {
  VP_ASSERT(node < tile->node_count);
  return tile->types ? tile->types[node] : tile->type;
}

/* A cell takes the first type that it has, in two passes over the types: those that need no edit come first. */
enum { VP_TYPES_WITHOUT_EDITS, VP_TYPES_WITH_EDITS, VP_TYPE_PASSES };

static inline int vp_pass_of_type(const vp_rules *rules, uint32_t type) {
  return rules->types.items[type].edit == VP_EDIT_NONE ? VP_TYPES_WITHOUT_EDITS : VP_TYPES_WITH_EDITS;
}

/* Whether the agent can be at the node without editing the world. */
static inline bool vp_node_needs_no_edit(const vp_rules *rules, const vp_tile *tile, uint32_t node) {
  return rules->types.items[vp_node_type(tile, node)].edit == VP_EDIT_NONE;
}

/* The least such set that holds the nodes in a box, which is relative to the chunk's corner and may reach outside. */
vp_dirty_cells vp_tile_nodes_in(const vp_tile *tile, vp_box cells);

/* ---- Arcs ---- */

static inline vp_pos vp_arc_offset(const vp_arc *arc) {
  return vp_at(arc->dx, arc->dy, arc->dz);
}

/* From a node to the other end of its move. */
static inline vp_pos vp_move_offset(const vp_directed_move *move, int32_t dy, bool backward) {
  vp_pos forward = vp_directed_move_offset(move, dy);
  return backward ? vp_sub(vp_at(0, 0, 0), forward) : forward;
}

/* Without its cost and its stance. */
static inline vp_arc vp_arc_of_move(const vp_rules *rules, uint32_t directed_move, int32_t dy, bool backward) {
  const vp_directed_move *move = &rules->directed_moves.items[directed_move];
  vp_pos offset = vp_move_offset(move, dy, backward);
  return (vp_arc){.dy = (int16_t)offset.y,
                  .dx = (int8_t)offset.x,
                  .dz = (int8_t)offset.z,
                  .directed_move = (uint16_t)directed_move,
                  .edit = (uint8_t)move->edit};
}

/* One of several moves between the same two cells, with its cost before materials, zones and hazards. */
typedef struct {
  const vp_directed_move *move;
  uint32_t cost;
} vp_rival_move;

/* Whether `a` makes `b` needless: it makes no edit and costs less, or as much and comes first. A move that places a
 * floor is never needless. Both evaluators go by this, so a node has the same arcs whichever lists them. */
static inline bool vp_move_dominates(vp_rival_move a, vp_rival_move b) {
  if (a.move->edit != VP_EDIT_NONE || b.move->edit == VP_EDIT_PLACE) {
    return false;
  }
  return a.cost < b.cost || (a.cost == b.cost && a.move < b.move);
}

/* The node's list: its length, and then the numbers of its arcs. */
static inline const uint32_t *vp_arcs_of(const vp_tile *tile, uint32_t node) {
  VP_ASSERT(node < tile->node_count);
  return tile->pool + tile->lists[node];
}

/* Loops over a node's arcs, each of which is tile->arcs[*number]. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `number` is a name that the macro declares, not an expression. */
#define VP_EACH_ARC(number, tile, node)                                                                                \
  for (const uint32_t *number = vp_arcs_of(tile, node) + 1, *number##_end = number + number[-1];                       \
       number < number##_end; number++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* ---- Boxes ----
 * A box's mask has the bits in which the indices of its cells differ. It is 0 for a single cell. */

/* A volume is searched by boxes, and any other tile by clusters. */
static inline bool vp_tile_is_volume(const vp_tile *tile) {
  return tile->box_masks != NULL;
}

/* The index in `box_masks` of the cell's block: three bits each for x, y and z. */
static inline uint32_t vp_box_mask_index(uint32_t cell) {
  uint32_t block_x = cell >> 1 & 7;
  uint32_t block_y = cell >> 5 & 7;
  uint32_t block_z = cell >> 9;
  return block_x | block_y << 3 | block_z << 6;
}

/* Relative to the chunk's corner. */
static inline vp_box vp_box_around_cell(uint32_t cell, uint32_t box_mask) {
  return (vp_box){vp_local(cell & ~box_mask), vp_local(cell | box_mask)};
}

/* ---- Whole tiles ---- */

/* Whether `old` can serve in place of `rebuilt`. Both must be of one chunk, one direction and one family. */
bool vp_tiles_equal(const vp_tile *old, const vp_tile *rebuilt);

/* Takes NULL too. The last owner frees the tile with its regions and clusters. */
void vp_tile_release(vp_memory *memory, vp_tile *tile);

#endif
