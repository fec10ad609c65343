/* The lists of the nodes near shapes or hazards. Their arcs come from the cell evaluator's memo, which is asked about a
 * batch of nodes at a time, and are put in the order that the move planes would give them. */
#ifndef VP_TILE_SHAPE_ARCS_H
#define VP_TILE_SHAPE_ARCS_H

#include "tile/arc_builder.h"

/* Comes first, if the tile has such nodes. Without memory the view fails. */
void vp_start_shape_arcs(vp_arc_builder *builder);

/* Comes first after a pause. False if the view has failed. */
bool vp_resume_shape_arcs(vp_arc_builder *builder);

/* Gives the position of the cell's list in the pool. It is called for each such node, in order. It may mark the
 * cell as unknown. */
uint32_t vp_list_shape_arcs(vp_arc_builder *builder, uint32_t cell);

#endif
