#ifndef VP_TILE_ARCS_H
#define VP_TILE_ARCS_H

#include "tile/tile_builder.h"

void vp_list_arcs(vp_tile_builder *builder);

#endif
