/* Run-length encoding of a tile's lists. Most nodes of a volume or a plain have the same arcs as their predecessor: the
 * cell before in x or, at x = 0, the one before in y or, at x = y = 0, the one before in z. This finds the others, the
 * run starts, where a plane or a price changes.
 *
 * It may mark a node needlessly, but every node that it leaves out has a predecessor that is a node with the same list.
 */
#ifndef VP_TILE_RUN_STARTS_H
#define VP_TILE_RUN_STARTS_H

#include "tile/arc_builder.h"

/* The builder must have its templates and its method. Only nodes are marked, and every node near a shape is. */
void vp_find_run_starts(const vp_arc_builder *builder, vp_plane *run_starts);

#endif
