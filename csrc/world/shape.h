/* A material's collision boxes, reduced to the few heights that movement needs, so that no rule handles boxes.
 * A shape is either one vertical extent that fills the cell's whole width, or thin panels against its sides, such as a
 * door's leaf. Heights are sixteenths above the cell's bottom, and at most two cells. */
#ifndef VP_WORLD_SHAPE_H
#define VP_WORLD_SHAPE_H

#include "voxelpath.h"

/* A cell's sides, in the order of vp_turned(). The opposite of a side is side ^ 2. */
enum { VP_EAST /* +x */, VP_NORTH /* +z */, VP_WEST, VP_SOUTH, VP_SIDES };

/* The numbers in one box of a vp_material_def: x, y and z of one corner, and of the opposite one. */
enum { VP_BOX_COORDINATES = 6 };

typedef struct {
  uint8_t bottom, top;     /* what fills the cell; `top` is 0 for nothing */
  bool low;                /* the feet rest on it within this cell, as on a slab or a stair */
  uint8_t edge[VP_SIDES];  /* of a low block: its height at each side */
  uint8_t riser[VP_SIDES]; /* of a low block: the highest single rise on the way in from each side */
  uint8_t panel_bottom[VP_SIDES], panel_top[VP_SIDES]; /* `panel_top` is 0 for no panel */
} vp_shape;

/* With no boxes, it is a cube. */
vp_shape vp_shape_of(const double *boxes, uint32_t count);
bool vp_shape_is_cube(const vp_shape *shape);
/* The shape as a shut door: one that is nearly as high as a cell fills it. */
vp_shape vp_shape_shut(vp_shape shape);

#endif
