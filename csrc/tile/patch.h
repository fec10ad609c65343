/* Incremental update of a tile. After an edit the builder evaluates only the dirty cells, and the other nodes keep the
 * types and arcs that they have in the stale tile.
 *
 * A patched tile has the nodes of one that is built whole, and each node the same arcs in the same order. Only the
 * numbers of the arcs may differ, and it may have arcs and lists that no node uses any more. No path depends on those.
 */
#ifndef VP_TILE_PATCH_H
#define VP_TILE_PATCH_H

#include "tile/tile_builder.h"

/* The caller holds both tiles. */
typedef struct {
  vp_tile *stale;    /* right for every cell that is not dirty, and with nothing unknown */
  vp_tile *previous; /* or NULL: the chunk's tile before that one */
  vp_dirty_cells dirty;
} vp_patch;

/* A tile is built whole if much of it is dirty, or once its patches may have left as much behind as is in use. */
static inline bool vp_is_worth_patching(const vp_tile *stale, vp_dirty_cells dirty) {
  return stale->unknown_chunk_count == 0 && vp_dirty_count(dirty) <= VP_MOST_PATCHED_CELLS &&
         stale->pool_count <= 2 * stale->pool_count_when_whole + VP_PATCHED_POOL_SLACK;
}

/* These two take a builder that has evaluated the dirty cells, and found nothing unknown. */

/* The one of the patch's tiles that patching would give again, or NULL. It is not retained. */
vp_tile *vp_patch_known_result(const vp_patch *patch, const vp_tile_builder *builder);

/* Adds the stale tile's other nodes to the builder. Without memory its view fails. */
void vp_patch_merge(const vp_patch *patch, vp_tile_builder *builder);

#endif
