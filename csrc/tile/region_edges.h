#ifndef VP_TILE_REGION_EDGES_H
#define VP_TILE_REGION_EDGES_H

#include "tile/contraction.h"
#include "tile/regions.h"

/* links.c: the links of `count` regions, in the build scratch's scratch. False without memory. */
bool vp_find_region_edges(vp_build_context *context, const vp_tile *tile, vp_contraction *contraction,
                          const uint16_t *region_of, uint32_t count, vp_region_edges *edges);

#endif
