/* Invalidation of the tile cache: which tiles a change to the world makes stale.
 *
 * - It reaches only the tiles that depend on it, in the profiles that it concerns.
 * - A stale entry keeps its tile, unless the chunks themselves have gone. */
#ifndef VP_TILE_INVALIDATION_H
#define VP_TILE_INVALIDATION_H

#include "tile/profile.h"

/* The world's observer, called with the lock held: invalidates the tiles that the change reaches, in every profile. */
void vp_graph_observe(vp_world *world, const vp_change *change);

/* A shared tile stands for chunks that no absent chunk could change, unless that may bring shapes or prices. */
bool vp_loads_reach_shared_tiles(const vp_profile *profile);

/* With the lock held: empties the profile's cache. */
void vp_profile_forget_tiles(vp_profile *profile);

#endif
