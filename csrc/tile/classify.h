#ifndef VP_TILE_CLASSIFY_H
#define VP_TILE_CLASSIFY_H

#include "tile/tile_builder.h"

/* Whether either has succeeded is for the build scratch's view to say. */
void vp_classify(vp_tile_builder *builder);

#endif
