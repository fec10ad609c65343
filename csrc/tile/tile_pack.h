/* The last stage of a tile's build: it copies the builder into one allocation, and decides whether the tile is a
 * volume.
 *
 * A tile without nodes, or one that is a single box, says nothing about its own chunk. The profile keeps one copy of
 * each such tile (a flyweight), so empty space and solid rock cost a cache entry for each chunk and no more. */
#ifndef VP_TILE_TILE_PACK_H
#define VP_TILE_TILE_PACK_H

#include "tile/tile_builder.h"

/* Gives a tile that the caller releases, or NULL without memory. It may take the world's lock. */
vp_tile *vp_tile_pack(const vp_tile_builder *builder);

#endif
