/* The arcs of a node near a shape or a hazard. Bit planes know only cubes, so here the cell evaluator tries every
 * directed move at every height, one at a time. This is the slow path of a tile's build. */
#ifndef VP_TILE_SHAPE_ARCS_H
#define VP_TILE_SHAPE_ARCS_H

#include "tile/arc_builder.h"

/* Gives the position of the cell's list in the pool. It may widen the tile's reach, and mark the cell as unknown. */
uint32_t vp_list_shape_arcs(vp_arc_builder *builder, uint32_t cell);

#endif
