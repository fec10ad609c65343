/* The tile cache. A profile's tiles are built lazily, on first use, and invalidated when a change to the world reaches
 * the cells that they were made from (invalidation.h).
 *
 * - A valid entry describes the world as it is, so no answer depends on what is cached.
 * - The world's lock guards the tables, and a tile is built without it. Of two threads that build the same tile, the
 *   second takes the first one's.
 * - A rebuilt tile that equals one of the chunk's last two is dropped for that one, which keeps its serial number and
 *   all that was built on it. So is one that equals a sibling's, and where a sibling's is sure to, none is built.
 * - The profile's `invalidations` grows whenever a tile goes stale, and whenever one is served without being cached,
 *   since nothing would tell its holder of a later change. */
#ifndef VP_TILE_CACHE_H
#define VP_TILE_CACHE_H

#include "base/platform.h"
#include "tile/private_tile.h"

/* Finds or builds a tile. On VP_OK the caller releases it. With a deadline it may give VP_PENDING. */
vp_status vp_cached_tile(vp_build_context *context, vp_pos chunk, bool backward, vp_tile **tile);

/* The same, under the context's assumption if it has one. */
static inline vp_status vp_tile_get(vp_build_context *context, vp_pos chunk, bool backward, vp_tile **tile) {
  if (context->assumption) {
    return vp_assumed_tile(context, chunk, backward, tile);
  }
  return vp_cached_tile(context, chunk, backward, tile);
}

/* The valid cached tile, which the caller releases, or NULL. Its unknown chunks are not asked for. */
vp_tile *vp_tile_peek(vp_profile *profile, vp_pos chunk, bool backward);

/* With the lock held: the valid cached tile, or NULL. It is not retained. */
static inline const vp_tile *vp_tile_if_valid(const vp_profile *profile, vp_pos chunk, bool backward) {
  const vp_tile_entry *cached = vp_map_find(&profile->tiles[backward], chunk);
  return cached && cached->entry.value == VP_CACHED_VALID ? cached->tile : NULL;
}

/* With the lock held: whether the chunk's forward tile is valid, and has this serial. */
static inline bool vp_tile_is_current(const vp_profile *profile, vp_pos chunk, uint32_t serial) {
  const vp_tile_entry *cached = vp_map_find(&profile->tiles[false], chunk);
  return cached && cached->entry.value == VP_CACHED_VALID && cached->serial == serial;
}

/* Prefetches the entry of a forward tile. It does nothing in a world with threads, where the table may not be touched
 * without the lock. */
static inline void vp_tile_prefetch(const vp_profile *profile, vp_pos chunk) {
  const vp_map *tiles = &profile->tiles[0];
  if (!profile->world->monitor && tiles->count > 0) {
    uint32_t first_probe = vp_hash_pos(chunk) & (tiles->capacity - 1);
    VP_PREFETCH(vp_map_slot(tiles, first_probe));
  }
}

/* What a tile that vp_tile_get() has just given was made from, or more. It takes the lock. */
vp_tile_inputs vp_inputs_of_tile(vp_profile *profile, vp_pos chunk, bool backward, const vp_tile *tile);

/* With the lock held: whether the chunk has the tile with this serial, or would if an edit were undone. */
bool vp_tile_may_return(const vp_profile *profile, vp_pos chunk, uint32_t serial);

/* Each of these takes the lock. They note, and tell, that a chunk with a cached backward tile has held a goal that was
 * enclosed. It is only a hint as to what to try first. */
void vp_note_enclosed_goal(vp_profile *profile, vp_pos chunk);
bool vp_had_enclosed_goal(vp_profile *profile, vp_pos chunk);

/* The profile's present traits, which the caller releases. Any thread may call it. */
vp_traits *vp_profile_traits(vp_profile *profile);

#endif
