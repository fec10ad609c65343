/* The first stage of a tile's build: rule evaluation. It finds the chunk's nodes, their types, and the nodes that have
 * each move, as bit planes.
 *
 * - The plane evaluator decides all 4,096 cells together, but knows only cubes. Cells within reach of a shape or a
 *   hazard go through the cell evaluator instead, and their arcs are left to the next stage, for which they are
 *   prepared (cell_queries.h).
 * - Whatever depends on an unloaded cell is unknown, and is not allowed. A second, optimistic run, in which unloaded
 *   cells pass every test, finds it: it is what only that run allows. That run tries moves only near unloaded cells. */
#ifndef VP_TILE_CLASSIFY_H
#define VP_TILE_CLASSIFY_H

#include "tile/tile_builder.h"

/* The status of the scratch's view says whether it has succeeded. */
void vp_classify(vp_tile_builder *builder);

/* The same, but it only sets `nodes` and `unknown_cells`. */
void vp_classify_nodes(vp_tile_builder *builder);

#endif
