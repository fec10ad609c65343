/* The second stage of a tile's build: adjacency lists. It turns the move planes into a list of arcs for each node, and
 * prices the arcs by the ground, the zones and what they dig.
 *
 * Most nodes have the same list as their predecessor, so a list is worked out only at the start of each run of such
 * nodes. Nodes with equal arcs share one list, and lists stand in the pool in the order of their first nodes. */
#ifndef VP_TILE_ARCS_H
#define VP_TILE_ARCS_H

#include "tile/tile_builder.h"

/* Fills the builder's `lists`, and the scratch's `arcs` and `pool`. The builder must have nodes. The status of the
 * scratch's view says whether it has succeeded. It is paused if the builder still has its `arc_builder` afterwards. */
void vp_list_arcs(vp_tile_builder *tile);

/* Goes on where either function was paused, with the same contents in the builder's scratch. */
void vp_resume_arcs(vp_tile_builder *tile);

#endif
