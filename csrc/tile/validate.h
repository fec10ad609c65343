/* Validators for tiles and their regions. Each checks that the parts of a finished structure agree with each other, and
 * stops at the first broken invariant.
 *
 * They are called under `if (VP_CHECKED)` after each build, so every spec runs them. They therefore take time in
 * proportion to the tile's size, allocate nothing, and read no cells of the world. */
#ifndef VP_TILE_VALIDATE_H
#define VP_TILE_VALIDATE_H

#include "tile/regions.h"

/* Checks the rows, cells, types, lists, arcs, links and box masks of a tile that was built for these rules. */
void vp_validate_tile(const vp_rules *rules, const vp_tile *tile, bool backward);

/* Checks that the regions are a partition of the tile's nodes, with right ranks and flags, that each has one type, and
 * that their edges are in range. They need not have been published. */
void vp_validate_regions(const vp_tile *tile, const vp_regions *regions);

/* Checks that two tiles of one chunk have the same nodes, and the same arcs in the same order at each. */
void vp_validate_same_graph(const vp_tile *a, const vp_tile *b);

#endif
