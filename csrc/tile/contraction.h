/* Graph contraction, ahead of Tarjan's algorithm. Neighbouring nodes of one type with arcs in both directions are
 * certainly in one region, so they are merged into a contracted node. Only the few cross arcs, which leave a contracted
 * node, have to be looked at again.
 *
 * Each contracted node lies within one region. They need not be as large as they could be. */
#ifndef VP_TILE_CONTRACTION_H
#define VP_TILE_CONTRACTION_H

#include "tile/build_context.h"

/* Stands for the target of an arc that ends in no node of its tile. Unlike VP_NO_NODE it is a valid index into arrays
 * by node that have room for it, which saves a branch. */
enum { VP_NOWHERE = VP_CHUNK_CELLS };

typedef struct {
  uint32_t arc;      /* its number in the tile */
  uint16_t from, to; /* nodes; `to` may be VP_NOWHERE */
} vp_cross_arc;

/* Its arrays are in the build scratch. */
typedef struct {
  /* The contracted node of each node, numbered in the order of their lowest nodes. At VP_NOWHERE it has UINT16_MAX. */
  uint16_t *of_node;
  vp_cross_arc *cross_arcs; /* in the order of the tile's nodes and their lists */
  uint32_t count, cross_arc_count;
} vp_contraction;

/* False without memory. */
bool vp_contract_nodes(vp_build_context *context, const vp_tile *tile, vp_contraction *contraction);

#endif
