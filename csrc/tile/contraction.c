/* On rough ground the number of arcs differs from node to node, and a loop over each node's would be mispredicted every
 * time. So the arcs of all nodes are laid out in one flat array, and the passes over it have no branches. */
#include "tile/contraction.h"

#include <string.h>

/* ---- Packed positions ----
 * One word holds a cell or an offset twice: as x, z and y, from bits 0, 8 and 16, and above those as a cell index. One
 * addition then moves a cell by an offset. The coordinates lie so far apart that the sum is in the chunk exactly if it
 * has none of the OUTSIDE_BITS. */

#define OUTSIDE_BITS 0xfff0f0f0u
enum { Z_FIELD = 1 << 8, Y_FIELD = 1 << 16, INDEX_SHIFT = 40 };

/* The difference between the indices of two cells that lie so far apart. */
#define INDEX_OFFSET(dx, dy, dz) ((dx) + VP_CHUNK * (dy) + VP_CHUNK * VP_CHUNK * (dz))

static uint64_t pack_pos(vp_pos pos) {
  uint32_t coordinates = (uint32_t)(pos.x + Z_FIELD * pos.z + Y_FIELD * pos.y);
  uint64_t index = (uint64_t)INDEX_OFFSET(pos.x, pos.y, pos.z);
  return index << INDEX_SHIFT | coordinates;
}

/* A position outside the chunk gives some cell within it, so the result is always safe as an index. */
static uint32_t cell_of_packed(uint64_t packed) {
  return (uint32_t)(packed >> INDEX_SHIFT) % VP_CHUNK_CELLS;
}

/* ---- Neighbours ----
 * The 3 x 3 x 3 cells around a cell are numbered in the order of a chunk's, so that 26 - n lies opposite n. Number 13
 * is the cell itself, and those below it are the earlier neighbours, whose indices are lower. */

enum { SELF = 13, LAST_NEIGHBOUR = 26 };

/* From a cell's index to those of its earlier neighbours, and to its own. */
static const int16_t TO_NEIGHBOUR[SELF + 1] = {
    INDEX_OFFSET(-1, -1, -1), INDEX_OFFSET(0, -1, -1), INDEX_OFFSET(1, -1, -1), INDEX_OFFSET(-1, 0, -1),
    INDEX_OFFSET(0, 0, -1),   INDEX_OFFSET(1, 0, -1),  INDEX_OFFSET(-1, 1, -1), INDEX_OFFSET(0, 1, -1),
    INDEX_OFFSET(1, 1, -1),   INDEX_OFFSET(-1, -1, 0), INDEX_OFFSET(0, -1, 0),  INDEX_OFFSET(1, -1, 0),
    INDEX_OFFSET(-1, 0, 0),   INDEX_OFFSET(0, 0, 0),
};

/* Sets of earlier neighbours, a bit for each. An octal digit is a row of three along x. */
enum {
  EARLIER = 017777,
  AT_LOWER_X = 011111,
  AT_HIGHER_X = 004444,
  AT_LOWER_Y = 007007,
  AT_HIGHER_Y = 000700,
  AT_LOWER_Z = 000777
};

/* The bit of the neighbour at this offset, or 0 if that is no neighbour. */
static uint32_t neighbour_bit(vp_pos offset) {
  bool is_neighbour = (vp_abs(offset.x) | vp_abs(offset.y) | vp_abs(offset.z)) == 1;
  if (!is_neighbour) {
    return 0;
  }
  return 1u << (SELF + offset.x + 3 * offset.y + 9 * offset.z);
}

/* Those of a cell's earlier neighbours that are in the chunk. Tables by coordinate save the branches. */
static uint32_t earlier_neighbours_in_chunk(uint32_t cell) {
  static const uint16_t outside_at_x[VP_CHUNK] = {[0] = AT_LOWER_X, [VP_CHUNK - 1] = AT_HIGHER_X};
  static const uint16_t outside_at_y[VP_CHUNK] = {[0] = AT_LOWER_Y, [VP_CHUNK - 1] = AT_HIGHER_Y};
  static const uint16_t outside_at_z[VP_CHUNK] = {[0] = AT_LOWER_Z};
  vp_pos pos = vp_local(cell);
  uint32_t outside = outside_at_x[pos.x] | outside_at_y[pos.y] | outside_at_z[pos.z];
  return EARLIER & ~outside;
}

/* ---- The flat array ---- */

/* The passes take this by value, so that the compiler knows that their stores leave its pointers alone. */
typedef struct {
  const vp_tile *tile;

  /* For each arc of each node. */
  size_t count;
  uint32_t *numbers;
  uint16_t *from;
  uint32_t *prefix_bits; /* the exclusive or of the neighbour bits of all earlier ones; one more than `count` */

  /* For each cell, its node, coded by flip_node(). */
  uint16_t *flipped_nodes;

  /* For each node. The last two also have an entry for VP_NOWHERE. */
  uint64_t *packed_cells;
  uint32_t *neighbours_reached; /* those that it has an arc to */
  uint16_t *contracted_nodes;

  /* For each of the tile's distinct arcs. */
  uint64_t *packed_offsets;
  uint32_t *neighbour_bits;
} flat_arcs;

/* Turns a node into its code, and a code into its node. The code of VP_NOWHERE is 0, which a cleared array or a mask
 * gives cheaply. */
static uint32_t flip_node(uint32_t node) {
  return VP_NOWHERE - node;
}

/* All ones if the condition, which is 0 or 1, holds. It stands in for a branch that would be mispredicted. */
static uint32_t mask_if(uint32_t condition) {
  return -condition;
}

static void flatten_lists(flat_arcs arcs) {
  const vp_tile *tile = arcs.tile;
  uint32_t node_count = tile->node_count;
  size_t start = 0;
  for (uint32_t node = 0; node < node_count; node++) {
    uint32_t cell = tile->cells[node];
    arcs.flipped_nodes[cell] = (uint16_t)flip_node(node);
    arcs.packed_cells[node] = pack_pos(vp_local(cell));

    /* Whole vectors are copied, and usually just one. The next node overwrites the excess. */
    const uint32_t *list = vp_arcs_of(tile, node);
    size_t length = list[0];
    size_t copied = 0;
    do {
      memcpy(arcs.numbers + start + copied, list + 1 + copied, VP_LIST_SLACK * sizeof *list);
      for (size_t i = 0; i < VP_LIST_SLACK; i++) {
        arcs.from[start + copied + i] = (uint16_t)node;
      }
      copied += VP_LIST_SLACK;
    } while (copied < length);
    start += length;
  }
  VP_ASSERT(start == arcs.count);

  uint32_t prefix = 0;
  arcs.prefix_bits[0] = 0;
  for (size_t i = 0; i < arcs.count; i++) {
    prefix ^= arcs.neighbour_bits[arcs.numbers[i]];
    arcs.prefix_bits[i + 1] = prefix;
  }
}

/* A node joins the contracted node of the first earlier neighbour that it has an arc to, if that has an arc back and
 * the same type. Two arcs to one neighbour cancel in the exclusive or, which only makes for more contracted nodes.
 * Gives how many there are. */
static uint32_t assign_contracted_nodes(flat_arcs arcs) {
  const vp_tile *tile = arcs.tile;
  const uint32_t *prefix_bits = arcs.prefix_bits;
  uint32_t node_count = tile->node_count;
  uint32_t count = 0;
  for (uint32_t node = 0; node < node_count; node++) {
    uint32_t length = vp_arcs_of(tile, node)[0];
    uint32_t reached = prefix_bits[0] ^ prefix_bits[length];
    arcs.neighbours_reached[node] = reached;
    prefix_bits += length;

    /* A node that reaches no earlier neighbour picks itself, and no arc has the bit of SELF. */
    uint32_t cell = tile->cells[node];
    uint32_t candidates = reached & earlier_neighbours_in_chunk(cell);
    uint32_t neighbour = vp_lowest_bit(candidates | 1u << SELF);
    uint32_t other = flip_node(arcs.flipped_nodes[(int32_t)cell + TO_NEIGHBOUR[neighbour]]);
    uint32_t joins = arcs.neighbours_reached[other] >> (LAST_NEIGHBOUR - neighbour) & 1;
    if (tile->types) {
      joins = joins && tile->types[other] == tile->types[node];
    }

    /* Without a branch: the node takes the other's number if it joins, and otherwise uses up the next one. */
    uint32_t difference = count ^ arcs.contracted_nodes[other];
    arcs.contracted_nodes[node] = (uint16_t)(count ^ (difference & mask_if(joins)));
    count += 1 - joins;
  }
  return count;
}

/* Gives how many there are. Without a branch: every arc is written, and the next overwrites it unless it crosses. */
static uint32_t list_cross_arcs(flat_arcs arcs, vp_cross_arc *restrict cross_arcs) {
  vp_cross_arc *next = cross_arcs;
  for (size_t i = 0; i < arcs.count; i++) {
    uint32_t number = arcs.numbers[i];
    uint16_t from = arcs.from[i];
    uint64_t end = arcs.packed_cells[from] + arcs.packed_offsets[number];
    uint32_t in_chunk = (end & OUTSIDE_BITS) == 0;
    uint32_t to = flip_node(arcs.flipped_nodes[cell_of_packed(end)] & mask_if(in_chunk));

    *next = (vp_cross_arc){number, from, (uint16_t)to};
    size_t crosses = arcs.contracted_nodes[from] != arcs.contracted_nodes[to];
    next += crosses;
  }
  return (uint32_t)(next - cross_arcs);
}

static void lay_out(flat_arcs *arcs, vp_layout *layout) {
  const vp_tile *tile = arcs->tile;
  arcs->flipped_nodes = vp_layout_add(layout, VP_CHUNK_CELLS * sizeof *arcs->flipped_nodes);
  arcs->contracted_nodes = vp_layout_add(layout, (VP_NOWHERE + 1) * sizeof *arcs->contracted_nodes);
  arcs->neighbours_reached = vp_layout_add(layout, (VP_NOWHERE + 1) * sizeof *arcs->neighbours_reached);
  arcs->packed_cells = vp_layout_add(layout, tile->node_count * sizeof *arcs->packed_cells);
  arcs->packed_offsets = vp_layout_add(layout, tile->arc_count * sizeof *arcs->packed_offsets);
  arcs->neighbour_bits = vp_layout_add(layout, tile->arc_count * sizeof *arcs->neighbour_bits);
  arcs->numbers = vp_layout_add(layout, (arcs->count + VP_LIST_SLACK) * sizeof *arcs->numbers);
  arcs->from = vp_layout_add(layout, (arcs->count + VP_LIST_SLACK) * sizeof *arcs->from);

  /* The cross arcs take the place of these, once they have served. */
  arcs->prefix_bits = vp_layout_add(layout, (arcs->count + 1) * sizeof(vp_cross_arc));
}

bool vp_contract_nodes(vp_build_context *context, const vp_tile *tile, vp_contraction *contraction) {
  flat_arcs arcs = {.tile = tile};
  for (uint32_t node = 0; node < tile->node_count; node++) {
    arcs.count += vp_arcs_of(tile, node)[0];
  }

  vp_layout measured = {0};
  lay_out(&arcs, &measured);
  vp_layout layout = {.base = vp_scratch_take(context, measured.size)};
  if (!layout.base) {
    return false;
  }
  lay_out(&arcs, &layout);

  memset(arcs.flipped_nodes, 0, VP_CHUNK_CELLS * sizeof *arcs.flipped_nodes);
  memset(arcs.contracted_nodes, 0, tile->node_count * sizeof *arcs.contracted_nodes);
  arcs.contracted_nodes[VP_NOWHERE] = UINT16_MAX;
  arcs.neighbours_reached[VP_NOWHERE] = 0;
  for (uint32_t i = 0; i < tile->arc_count; i++) {
    vp_pos offset = vp_arc_offset(&tile->arcs[i]);
    arcs.packed_offsets[i] = pack_pos(offset);
    arcs.neighbour_bits[i] = neighbour_bit(offset);
  }

  flatten_lists(arcs);
  contraction->count = assign_contracted_nodes(arcs);
  contraction->of_node = arcs.contracted_nodes;
  contraction->cross_arcs = (vp_cross_arc *)(void *)arcs.prefix_bits;
  contraction->cross_arc_count = list_cross_arcs(arcs, contraction->cross_arcs);
  return true;
}
