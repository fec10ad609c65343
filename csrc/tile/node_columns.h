/* The columns of a chunk in which the agent can be. That takes only the first step of building a tile, and nothing is
 * cached. */
#ifndef VP_TILE_NODE_COLUMNS_H
#define VP_TILE_NODE_COLUMNS_H

#include "base/columns.h"
#include "tile/build_context.h"

/* VP_UNLOADED if there might be more of them if more were loaded. It is never paused. */
vp_status vp_find_node_columns(const vp_build_context *context, const vp_traits *traits, vp_pos chunk,
                               vp_columns *columns);

#endif
