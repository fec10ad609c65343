#include "world/shape.h"

#include "base/geometry.h"
#include "base/tuning.h"
#include "base/units.h"

enum { MAX_HEIGHT = 2 * VP_SIXTEENTHS, NO_SIDE = VP_SIDES };

/* One of a material's boxes in sixteenths from the cell's lowest corner, rounded outwards and clipped. Unlike in other
 * boxes, `max` is one past the end. */
static vp_box box_in_sixteenths(const double *boxes, size_t index) {
  static const int32_t LIMITS[3] = {VP_SIXTEENTHS, MAX_HEIGHT, VP_SIXTEENTHS};
  const double *corner = boxes + VP_BOX_COORDINATES * index;
  const double *opposite = corner + 3;

  int32_t low[3];
  int32_t high[3];
  for (int axis = 0; axis < 3; axis++) {
    double start = fmin(corner[axis], opposite[axis]) + 0.5;
    double end = fmax(corner[axis], opposite[axis]) + 0.5;
    low[axis] = vp_clamp(vp_sixteenths_down(start), 0, LIMITS[axis]);
    high[axis] = vp_clamp(vp_sixteenths_up(end), 0, LIMITS[axis]);
  }
  return (vp_box){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

static bool has_volume(vp_box box) {
  return box.min.x < box.max.x && box.min.y < box.max.y && box.min.z < box.max.z;
}

/* How far from a side a box starts and ends. */
typedef struct {
  int32_t start, end;
} depth_range;

static depth_range depths_from(vp_box box, int side) {
  switch (side) {
  case VP_EAST:
    return (depth_range){VP_SIXTEENTHS - box.max.x, VP_SIXTEENTHS - box.min.x};
  case VP_NORTH:
    return (depth_range){VP_SIXTEENTHS - box.max.z, VP_SIXTEENTHS - box.min.z};
  case VP_WEST:
    return (depth_range){box.min.x, box.max.x};
  default:
    VP_ASSERT(side == VP_SOUTH);
    return (depth_range){box.min.z, box.max.z};
  }
}

/* The side that a box is a panel against, or NO_SIDE. A post in a corner goes to the side that it covers most. */
static int panel_side(vp_box box) {
  int best = NO_SIDE;
  int32_t least_depth = VP_PANEL_MAX_DEPTH + 1;
  for (int side = 0; side < VP_SIDES; side++) {
    depth_range depths = depths_from(box, side);
    bool upright = box.max.y - box.min.y > depths.end - depths.start;
    if (upright && depths.start <= VP_PANEL_MAX_GAP && depths.end < least_depth) {
      best = side;
      least_depth = depths.end;
    }
  }
  return best;
}

/* False if some box is no panel. */
static bool measure_panels(const double *boxes, uint32_t count, vp_shape *shape) {
  *shape = (vp_shape){0};
  for (size_t i = 0; i < count; i++) {
    vp_box box = box_in_sixteenths(boxes, i);
    if (!has_volume(box)) {
      continue;
    }
    int side = panel_side(box);
    if (side == NO_SIDE) {
      return false;
    }

    int32_t bottom = shape->panel_top[side] ? vp_min(shape->panel_bottom[side], box.min.y) : box.min.y;
    shape->panel_bottom[side] = (uint8_t)bottom;
    shape->panel_top[side] = (uint8_t)vp_max(shape->panel_top[side], box.max.y);
  }
  return true;
}

/* Finds a side's edge and riser, by walking in from it over the highest box at each depth. */
static void measure_side(const double *boxes, uint32_t count, int side, vp_shape *shape) {
  int32_t heights[VP_SIXTEENTHS] = {0};
  for (size_t i = 0; i < count; i++) {
    vp_box box = box_in_sixteenths(boxes, i);
    if (!has_volume(box)) {
      continue;
    }
    depth_range depths = depths_from(box, side);
    VP_ASSERT(depths.start >= 0 && depths.end <= VP_SIXTEENTHS);
    for (int32_t depth = depths.start; depth < depths.end; depth++) {
      heights[depth] = vp_max(heights[depth], box.max.y);
    }
  }

  int32_t height = 0;
  for (int depth = 0; depth < VP_SHAPE_EDGE_DEPTH; depth++) {
    height = vp_max(height, heights[depth]);
  }
  shape->edge[side] = (uint8_t)height;

  int32_t riser = 0;
  for (int depth = VP_SHAPE_EDGE_DEPTH; depth < VP_SIXTEENTHS; depth++) {
    riser = vp_max(riser, heights[depth] - height);
    height = vp_max(height, heights[depth]);
  }
  shape->riser[side] = (uint8_t)riser;
}

/* The shape with only `bottom` and `top` set. */
static vp_shape measure_extent(const double *boxes, uint32_t count) {
  vp_shape shape = {.bottom = MAX_HEIGHT};
  for (size_t i = 0; i < count; i++) {
    vp_box box = box_in_sixteenths(boxes, i);
    if (has_volume(box)) {
      shape.bottom = (uint8_t)vp_min(shape.bottom, box.min.y);
      shape.top = (uint8_t)vp_max(shape.top, box.max.y);
    }
  }
  return shape;
}

vp_shape vp_shape_of(const double *boxes, uint32_t count) {
  if (!count) {
    return (vp_shape){.top = VP_SIXTEENTHS};
  }
  vp_shape panels;
  if (measure_panels(boxes, count, &panels)) {
    return panels;
  }

  vp_shape extent = measure_extent(boxes, count);
  vp_shape shape = extent;
  int32_t lowest_edge = shape.top;
  for (int side = 0; side < VP_SIDES; side++) {
    measure_side(boxes, count, side, &shape);
    lowest_edge = vp_min(lowest_edge, shape.edge[side]);
    /* From a side that no box reaches, the block is climbed in one go. */
    if (!shape.edge[side]) {
      shape.edge[side] = shape.top;
      shape.riser[side] = 0;
    }
  }

  bool stair = shape.top == VP_SIXTEENTHS && lowest_edge > 0 && lowest_edge < VP_SIXTEENTHS;
  shape.low = shape.top < VP_SIXTEENTHS || stair;
  return shape.low ? shape : extent;
}

bool vp_shape_is_cube(const vp_shape *shape) {
  return shape->bottom == 0 && shape->top == VP_SIXTEENTHS && !shape->low;
}

vp_shape vp_shape_shut(vp_shape shape) {
  bool only_panels = !shape.top;
  int32_t bottom = only_panels ? MAX_HEIGHT : shape.bottom;
  int32_t top = shape.top;
  for (int side = 0; side < VP_SIDES; side++) {
    if (shape.panel_top[side]) {
      bottom = vp_min(bottom, shape.panel_bottom[side]);
      top = vp_max(top, shape.panel_top[side]);
    }
  }
  if (top - bottom < VP_FULL_DOOR_HEIGHT) {
    return shape;
  }

  /* A leaf that reaches into the cell above is no floor there: that cell holds the door's upper half. */
  int32_t shut_top = only_panels ? VP_SIXTEENTHS : vp_max(top, VP_SIXTEENTHS);
  return (vp_shape){.top = (uint8_t)shut_top};
}
