#ifndef VP_TILE_CACHE_H
#define VP_TILE_CACHE_H

#include "base/platform.h"
#include "tile/build_context.h"

/* Gives a tile that the caller releases. */
vp_status vp_tile_get(vp_build_context *context, vp_pos chunk, bool backward, vp_tile **tile);

/* Gives it only if it is cached, or NULL. Whether it lacks chunks is not checked. */
vp_tile *vp_tile_peek(vp_profile *profile, vp_pos chunk, bool backward);

/* With the lock held: the tile that is cached and sound, or NULL. It is not retained. */
static inline const vp_tile *vp_tile_if_valid(const vp_profile *profile, vp_pos chunk, bool backward) {
  const vp_cached *cached = vp_map_find(&profile->tiles[backward], chunk);
  return cached && cached->entry.value == VP_CACHED_VALID ? cached->tile : NULL;
}

/* With threads the table may not be touched without the lock. */
static inline void vp_tile_prefetch(const vp_profile *profile, vp_pos chunk) {
  const vp_map *tiles = &profile->tiles[0];
  if (!profile->world->monitor && tiles->count) {
    VP_PREFETCH(vp_map_slot(tiles, vp_hash_pos(chunk) & (tiles->capacity - 1)));
  }
}

vp_traits *vp_profile_traits(vp_profile *profile);

/* With the lock held. */
void vp_profile_forget_tiles(vp_profile *profile);

void vp_graph_observe(vp_world *world, const vp_change *change);

#endif
