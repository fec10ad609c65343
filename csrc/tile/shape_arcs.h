/* The list of a node near a shape or a hazard. Its arcs come from the cell evaluator's memo, and are put in the order
 * that the move planes would give them: by directed move, and within one from the highest end down. */
#ifndef VP_TILE_SHAPE_ARCS_H
#define VP_TILE_SHAPE_ARCS_H

#include "tile/arc_builder.h"

/* Gives the position of the cell's list in the pool. The cell must have been prepared for queries. It may mark the
 * cell as unknown. */
uint32_t vp_list_shape_arcs(vp_arc_builder *builder, uint32_t cell);

#endif
