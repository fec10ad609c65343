/* The first steps towards a tile's regions and links. Nodes that two-way arcs join are put together in contracted
 * nodes, each of which lies within one region. Only the few arcs that leave a contracted node, its spans, need be
 * looked at again. */
#ifndef VP_TILE_CONTRACTION_H
#define VP_TILE_CONTRACTION_H

#include "tile/build_context.h"

enum { VP_NOWHERE = VP_CHUNK_CELLS };

typedef struct {
  uint32_t arc;
  uint16_t from, to; /* nodes; `to` is VP_NOWHERE if the arc ends in no node of this tile */
} vp_cross_arc;

/* All in the build scratch's scratch. */
typedef struct {
  uint16_t *of_node;        /* numbered in the order of their lowest nodes */
  vp_cross_arc *cross_arcs; /* in the order of the tile's nodes and arcs */
  uint32_t count, cross_arc_count;
} vp_contraction;

/* clumps.c. False without memory. */
bool vp_contract_nodes(vp_build_context *context, const vp_tile *tile, vp_contraction *contraction);

#endif
