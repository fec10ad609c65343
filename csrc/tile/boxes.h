#ifndef VP_TILE_BOXES_H
#define VP_TILE_BOXES_H

#include "tile/tile.h"

/* boxes.c: merges cells whose list is the same into boxes. */
void vp_find_boxes(const vp_tile *tile, uint16_t box_masks[VP_BOX_MASKS]);

#endif
