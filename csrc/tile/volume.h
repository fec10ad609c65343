/* Whether a tile is a volume, which is searched by boxes, or is crossed by its clusters. The answer depends only on the
 * nodes and their arcs, so a patched tile and a whole one agree. */
#ifndef VP_TILE_VOLUME_H
#define VP_TILE_VOLUME_H

#include "tile/tile_builder.h"

/* The builder's arcs must be listed. */
bool vp_tile_builder_is_volume(const vp_tile_builder *builder);

#endif
