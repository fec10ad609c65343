#ifndef VP_TILE_SHAPE_ARCS_H
#define VP_TILE_SHAPE_ARCS_H

#include "tile/arc_builder.h"

/* judged_arcs.c */
uint32_t vp_list_shape_arcs(vp_arc_builder *arc_builder, uint32_t cell);

#endif
