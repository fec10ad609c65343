/* Box decomposition of a volume, bottom up as in an octree, but along one axis at a time. A search crosses a box in one
 * stride for each move, instead of expanding its cells.
 *
 * - All cells of a box have the same list, and so the same arcs at the same costs, or none of them is a node.
 * - Each edge is a power of two by itself, and the box is aligned to it. So the cells along a flat wall or floor form
 *   slabs, and those along a corner form rods.
 * - The cells of one block of 2 x 2 x 2 lie in boxes of the same size, which lets a tile store one mask for each block.
 * - A node that has a link is a box by itself, since a link is taken only from its own cell. */
#ifndef VP_TILE_BOXES_H
#define VP_TILE_BOXES_H

#include "tile/tile.h"

/* The tile must have its nodes, lists and links. */
void vp_find_boxes(const vp_tile *tile, uint16_t box_masks[VP_BOX_MASKS]);

#endif
