/* The tiles of a query that has an assumption. A cached tile serves wherever the assumption cannot have changed it.
 * Elsewhere the query gets a private tile: a patch of the cached one, or one that is built whole.
 *
 * - A private tile has a serial of its own and never enters the cache. Portal targets and superclusters go by serials,
 *   so nothing that is worked out from it can serve another query.
 * - Tiles outlast their cells. Under `no_load`, one that was made from cells which have since left memory does not
 *   serve, or the answer would depend on what is cached. */
#ifndef VP_TILE_PRIVATE_TILE_H
#define VP_TILE_PRIVATE_TILE_H

#include "tile/build_context.h"

/* As vp_cached_tile(). It sets the context's `private_since`: to 0 if the cache will tell whether the tile is current,
 * and else to one more than the world's `changes` before any cell was read. */
vp_status vp_assumed_tile(vp_build_context *context, vp_pos chunk, bool backward, vp_tile **tile);

/* The cells that a chunk's tile may read, whatever the materials. */
vp_box vp_cells_near_tile(const vp_rules *rules, vp_pos chunk, bool backward);

/* With the lock held, or on the host's thread: whether a cell of the box may have changed since the world's `changes`
 * had this value. */
bool vp_cells_changed_since(const vp_world *world, vp_box cells, uint64_t changes);

#endif
