#ifndef VP_TILE_TILE_PACK_H
#define VP_TILE_TILE_PACK_H

#include "tile/tile_builder.h"

/* The finished tile, which may be one that the kind shares among chunks, or NULL for want of memory. */
vp_tile *vp_tile_pack(vp_profile *profile, const vp_tile_builder *builder, bool saw_absent);

#endif
