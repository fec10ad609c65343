/* Builds one chunk's tile, in three stages that share a vp_tile_builder:
 *
 * 1. vp_classify() evaluates the rules, and finds the nodes and each move's cells as bit planes.
 * 2. vp_list_arcs() turns those planes into a list of arcs for each node. Their ends tell which further chunks a
 *    hazard margin needs (hazard_margin.h).
 * 3. vp_tile_pack() copies the result into one allocation.
 *
 * Nothing here reads or changes the cache of tiles by chunk. */
#ifndef VP_TILE_TILE_BUILD_H
#define VP_TILE_TILE_BUILD_H

#include "tile/build_context.h"
#include "tile/patch.h"

/* A builder with nothing worked out, in the context's scratch, whose view it opens. That is all that queries about
 * single cells need (cell_queries.h). NULL without memory. */
vp_tile_builder *vp_tile_builder_begin(vp_build_context *context, const vp_traits *traits, vp_pos chunk, bool backward);

typedef struct {
  vp_tile *tile;           /* which the caller releases */
  vp_box reach;            /* the cells, relative to one that was evaluated, that decided its type and its arcs */
  vp_tile_builder *paused; /* after VP_PENDING: what can be resumed, or NULL */
} vp_built_tile;

/* Whatever the result, the scratch's view is left open: it tells which chunks were read or are wanted, and the caller
 * closes it. VP_PENDING if time is up. */
vp_status vp_tile_build(vp_build_context *context, const vp_traits *traits, vp_pos chunk, bool backward,
                        vp_built_tile *built);

/* The same, with the stages run on the dirty cells alone. The tile may be one of the patch's own. It gives VP_UNLOADED
 * if any of those cells is unknown, and then the tile must be built whole. */
vp_status vp_tile_patch(vp_build_context *context, const vp_traits *traits, vp_pos chunk, bool backward,
                        const vp_patch *patch, vp_built_tile *built);

/* Goes on with either, once the contents of its scratch are in the context's. `patch` is NULL for a whole build. */
vp_status vp_tile_resume(vp_build_context *context, const vp_patch *patch, vp_built_tile *built);

#endif
