/* Invalidation of the tile cache: which tiles a change to the world makes stale.
 *
 * - It reaches only the tiles that depend on it, in the profiles that it concerns.
 * - A stale entry keeps its tile, unless the chunks themselves have gone. */
#ifndef VP_TILE_INVALIDATION_H
#define VP_TILE_INVALIDATION_H

#include "tile/profile.h"

/* The world's observer, called with the lock held: invalidates the tiles that the change reaches, in every profile. */
void vp_graph_observe(vp_world *world, const vp_change *change);

/* Whether loading these chunks may change a tile that lacked some. A shared tile stands for chunks that no absent one
 * could change, unless that may bring shapes or prices. */
bool vp_load_reaches_tile(const vp_profile *profile, const vp_tile_inputs *inputs, bool is_shared, vp_box chunks);

/* The cells, relative to a tile's own, that can matter to any tile of the profile. */
vp_box vp_widest_reach(const vp_profile *profile, bool backward);

/* With the lock held: empties the profile's cache. */
void vp_profile_forget_tiles(vp_profile *profile);

#endif
