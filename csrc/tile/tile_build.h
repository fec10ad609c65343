#ifndef VP_TILE_TILE_BUILD_H
#define VP_TILE_TILE_BUILD_H

#include "tile/build_context.h"

/* Builds a tile, and leaves the build scratch's view open on what it read. */
vp_status vp_tile_build(vp_build_context *context, const vp_traits *traits, vp_pos chunk, bool backward,
                        vp_tile **tile);

#endif
