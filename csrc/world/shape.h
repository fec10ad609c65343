/* A material's collision boxes, reduced to the few numbers that movement needs, so that no rule handles boxes.
 *
 * A shape has a block, which is one vertical extent that fills the cell's whole width, and panels against its sides,
 * such as a door's leaf. It has both only if the block is low, as in a vat. What counts as a panel depends on how wide
 * the body is. Heights are sixteenths above the cell's bottom, and at most two cells. */
#ifndef VP_WORLD_SHAPE_H
#define VP_WORLD_SHAPE_H

#include "voxelpath.h"

/* A cell's sides, in the order of vp_turned(). */
enum { VP_EAST /* +x */, VP_NORTH /* +z */, VP_WEST, VP_SOUTH, VP_SIDES, VP_NO_SIDE = VP_SIDES };

static inline int vp_opposite_side(int side) {
  return side ^ 2;
}

static inline vp_pos vp_towards_side(int side) {
  static const vp_pos TOWARDS[VP_SIDES] = {{1, 0, 0}, {0, 0, 1}, {-1, 0, 0}, {0, 0, -1}};
  return TOWARDS[side];
}

/* The side that an offset along x or z alone points to, or VP_NO_SIDE for any other. */
static inline int vp_side_towards(vp_pos by) {
  if ((by.x != 0) == (by.z != 0)) {
    return VP_NO_SIDE;
  }
  if (by.x != 0) {
    return by.x > 0 ? VP_EAST : VP_WEST;
  }
  return by.z > 0 ? VP_NORTH : VP_SOUTH;
}

/* The numbers in one box of a vp_material_def: x, y and z of one corner, and of the opposite one. */
enum { VP_BOX_COORDINATES = 6 };

typedef struct {
  uint8_t bottom, top; /* `top` is 0 for no panel */
  uint8_t depth;       /* how far it reaches in from its side */
  bool is_floor;       /* its top edge runs along the whole side, and is at the cell's top or above */
} vp_panel;

typedef struct {
  uint8_t bottom, top;     /* of the block; `top` is 0 for none */
  bool low;                /* the feet rest on it within this cell, as on a slab or a stair */
  uint8_t edge[VP_SIDES];  /* of a low block: its height at each side */
  uint8_t riser[VP_SIDES]; /* of a low block: the highest single rise on the way in from each side */
  uint8_t inset[VP_SIDES]; /* how far in from each side the block's top begins, for a body that keeps to the middle */
  uint8_t corner_inset;    /* the same from the corner where that is farthest */
  vp_panel panels[VP_SIDES];
} vp_shape;

/* For a body that is at least a cell wide. With no boxes, it is a cube. */
vp_shape vp_shape_of(const double *boxes, uint32_t count);

/* The same boxes, whose shape that is, for a body that is fewer than 16 sixteenths wide. */
vp_shape vp_shape_narrowed(vp_shape shape, const double *boxes, uint32_t count, int32_t width);

/* Whether any width makes another shape of these boxes, or a difference to how a body meets them. */
bool vp_shape_depends_on_width(const vp_shape *shape, const double *boxes, uint32_t count);

bool vp_shape_is_cube(const vp_shape *shape);

static inline bool vp_shape_has_panels(const vp_shape *shape) {
  return (shape->panels[0].top | shape->panels[1].top | shape->panels[2].top | shape->panels[3].top) != 0;
}

/* Whether its sides differ. One with panels is taken to, since the first of equal panels carries a body. */
static inline bool vp_shape_has_direction(const vp_shape *shape) {
  bool differs = vp_shape_has_panels(shape);
  for (int side = 1; side < VP_SIDES; side++) {
    differs = differs || shape->edge[side] != shape->edge[0] || shape->inset[side] != shape->inset[0];
  }
  return differs;
}

/* The shape as a shut door: one that is nearly as high as a cell fills it. */
vp_shape vp_shape_shut(vp_shape shape);

#endif
