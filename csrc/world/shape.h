/* A material's collision boxes, reduced to what movement needs. Heights are sixteenths above the cell's bottom. */
#ifndef VP_WORLD_SHAPE_H
#define VP_WORLD_SHAPE_H

#include "voxelpath.h"

/* In the order of vp_turned(); the opposite of a side is side ^ 2. */
enum { VP_EAST /* +x */, VP_NORTH /* +z */, VP_WEST, VP_SOUTH, VP_SIDES };

typedef struct {
  uint8_t bottom, top; /* what fills the cell; top is 0 for nothing, and at most two cells */
  bool low;            /* the feet rest on it within this cell */
  uint8_t edge[VP_SIDES],
      riser[VP_SIDES]; /* of a low block: its height at each side, and the highest step from there */
  uint8_t panel_bottom[VP_SIDES], panel_top[VP_SIDES];
} vp_shape;

vp_shape vp_shape_of(const double *boxes, uint32_t count);
bool vp_shape_is_cube(const vp_shape *shape);
/* The shape as a shut door: one that is as high as a cell fills it. */
vp_shape vp_shape_shut(vp_shape shape);

#endif
