/* The list of a node near a shape or a hazard. Its arcs come from the cell evaluator's memo, which also notes the
 * numbers and the positions that they are given here, so that each is interned once for a tile. */
#ifndef VP_TILE_SHAPE_ARCS_H
#define VP_TILE_SHAPE_ARCS_H

#include "tile/arc_builder.h"

/* Gives the position of the cell's list in the pool. The cell must have been prepared for queries. It may mark the
 * cell as unknown. */
uint32_t vp_list_shape_arcs(vp_arc_builder *builder, uint32_t cell);

#endif
