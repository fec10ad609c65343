/* The adjacency lists of a tile's regions, over which proofs and the reach index spread. An edge names its target by
 * cell, so the same kind of edge leads to another region of the tile and across the chunk's border.
 *
 * A region has one edge to each other region of its tile that an arc leads to, and one to each such cell outside the
 * chunk. Cells that are more than VP_REGION_EDGE_MARGIN outside may be listed more than once. */
#ifndef VP_TILE_REGION_EDGES_H
#define VP_TILE_REGION_EDGES_H

#include "tile/contraction.h"
#include "tile/regions.h"

/* `region_of` has the region of each node, and no region's number at VP_NOWHERE. The contraction's cross arcs are
 * overwritten, and the edges are in the build scratch. False without memory. */
bool vp_find_region_edges(vp_build_context *context, const vp_tile *tile, vp_contraction *contraction,
                          const uint16_t *region_of, uint32_t region_count, vp_region_edges *edges);

#endif
