/* A tile whose build has run into a deadline, and that its search keeps until its next turn.
 *
 * The contents of the thread's scratch go with it, and with them the cells that it has read. So it can be finished on
 * any thread, and however the world is edited meanwhile. */
#ifndef VP_TILE_PAUSED_BUILD_H
#define VP_TILE_PAUSED_BUILD_H

#include "tile/patch.h"

/* One tile on its way into the cache. It holds its traits, and the tiles of its patch. */
typedef struct {
  vp_profile *profile;
  vp_traits *traits;
  vp_pos chunk;
  bool backward;
  vp_patch patch; /* all zero if the tile is built whole */
} vp_tile_order;

/* All zero is empty. */
typedef struct vp_paused_build {
  vp_tile_builder *builder; /* or NULL */
  vp_tile_order order;
  vp_build_scratch scratch; /* without a builder, spare buffers; never any memos */
  bool has_buffers;
  uint32_t tries; /* builds in a row that were broken off before they could be paused */
} vp_paused_build;

void vp_tile_order_drop_patch(vp_memory *memory, vp_tile_order *order);
void vp_tile_order_release(vp_memory *memory, vp_tile_order *order);

/* Exchanges all but the memos, which stay with their thread. */
void vp_paused_build_swap(vp_paused_build *paused, vp_build_scratch *scratch);

/* Leaves it empty. */
void vp_paused_build_free(vp_memory *memory, vp_paused_build *paused);

#endif
