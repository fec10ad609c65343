#include "world/shape.h"

#include "base/geometry.h"
#include "base/units.h"

enum { PANEL_THICKNESS = VP_SIXTEENTHS / 4, PANEL_GAP = 1, EDGE_DEPTH = 2 };

/* In sixteenths from the cell's lowest corner, clipped, with `max` one past the box. */
static vp_box notched(const double box[6]) {
  int32_t low[3];
  int32_t high[3];
  for (int axis = 0; axis < 3; axis++) {
    int32_t most = axis == 1 ? 2 * VP_SIXTEENTHS : VP_SIXTEENTHS;
    low[axis] = vp_clamp(vp_sixteenths_down(fmin(box[axis], box[axis + 3]) + 0.5), 0, most);
    high[axis] = vp_clamp(vp_sixteenths_up(fmax(box[axis], box[axis + 3]) + 0.5), 0, most);
  }
  return (vp_box){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

static bool has_volume(vp_box box) {
  return box.min.x < box.max.x && box.min.y < box.max.y && box.min.z < box.max.z;
}

/* How far from a side a box starts and ends. */
static void depths(vp_box box, int side, int32_t *near, int32_t *far) {
  int32_t low = side % 2 ? box.min.z : box.min.x;
  int32_t high = side % 2 ? box.max.z : box.max.x;
  *near = side < VP_WEST ? VP_SIXTEENTHS - high : low;
  *far = *near + high - low;
}

/* The side that a box is a panel against, or VP_SIDES. A post in a corner goes to the side that it covers most. */
static int panel_side(vp_box box) {
  int best = VP_SIDES;
  int32_t thinnest = PANEL_THICKNESS + 1;
  for (int side = 0; side < VP_SIDES; side++) {
    int32_t near;
    int32_t far;
    depths(box, side, &near, &far);
    if (near <= PANEL_GAP && far < thinnest && box.max.y - box.min.y > far - near) {
      best = side, thinnest = far;
    }
  }
  return best;
}

static bool as_panels(const double *boxes, uint32_t count, vp_shape *shape) {
  *shape = (vp_shape){0};
  for (size_t i = 0; i < count; i++) {
    vp_box box = notched(boxes + 6 * i);
    if (!has_volume(box)) {
      continue;
    }
    int side = panel_side(box);
    if (side == VP_SIDES) {
      return false;
    }
    shape->panel_bottom[side] =
        (uint8_t)(shape->panel_top[side] ? vp_min(shape->panel_bottom[side], box.min.y) : box.min.y);
    shape->panel_top[side] = (uint8_t)vp_max(shape->panel_top[side], box.max.y);
  }
  return true;
}

/* Walks in from one side, over the highest box at each depth. */
static void measure_side(const double *boxes, uint32_t count, int side, vp_shape *shape) {
  int32_t profile[VP_SIXTEENTHS] = {0};
  int32_t height = 0;
  int32_t riser = 0;
  for (size_t i = 0; i < count; i++) {
    vp_box box = notched(boxes + 6 * i);
    int32_t near;
    int32_t far;
    depths(box, side, &near, &far);
    for (; has_volume(box) && near < far; near++) {
      profile[near] = vp_max(profile[near], box.max.y);
    }
  }
  for (int depth = 0; depth < EDGE_DEPTH; depth++) {
    height = vp_max(height, profile[depth]);
  }
  shape->edge[side] = (uint8_t)height;
  for (int depth = EDGE_DEPTH; depth < VP_SIXTEENTHS; depth++) {
    riser = vp_max(riser, profile[depth] - height);
    height = vp_max(height, profile[depth]);
  }
  shape->riser[side] = (uint8_t)riser;
}

vp_shape vp_shape_of(const double *boxes, uint32_t count) {
  vp_shape shape;
  if (!count) {
    return (vp_shape){.top = VP_SIXTEENTHS};
  }
  if (as_panels(boxes, count, &shape)) {
    return shape;
  }
  shape = (vp_shape){.bottom = 2 * VP_SIXTEENTHS};
  for (size_t i = 0; i < count; i++) {
    vp_box box = notched(boxes + 6 * i);
    if (!has_volume(box)) {
      continue;
    }
    shape.bottom = (uint8_t)vp_min(shape.bottom, box.min.y);
    shape.top = (uint8_t)vp_max(shape.top, box.max.y);
  }
  int32_t lowest_edge = shape.top;
  for (int side = 0; side < VP_SIDES; side++) {
    measure_side(boxes, count, side, &shape);
    lowest_edge = vp_min(lowest_edge, shape.edge[side]);
    if (!shape.edge[side]) {
      shape.edge[side] = shape.top, shape.riser[side] = 0;
    }
  }
  bool stair = shape.top == VP_SIXTEENTHS && lowest_edge > 0 && lowest_edge < VP_SIXTEENTHS;
  shape.low = shape.top < VP_SIXTEENTHS || stair;
  return shape.low ? shape : (vp_shape){.bottom = shape.bottom, .top = shape.top};
}

bool vp_shape_is_cube(const vp_shape *shape) {
  return shape->bottom == 0 && shape->top == VP_SIXTEENTHS && !shape->low;
}

vp_shape vp_shape_shut(vp_shape shape) {
  int32_t bottom = shape.top ? shape.bottom : 2 * VP_SIXTEENTHS;
  int32_t top = shape.top;
  bool panels = !shape.top;
  for (int side = 0; side < VP_SIDES; side++) {
    if (shape.panel_top[side]) {
      bottom = vp_min(bottom, shape.panel_bottom[side]), top = vp_max(top, shape.panel_top[side]);
    }
  }
  if (top - bottom < VP_SIXTEENTHS - VP_SIXTEENTHS / 4) {
    return shape;
  }
  /* A leaf that reaches into the cell above is no floor there: that cell holds the door's upper half. */
  return (vp_shape){.top = (uint8_t)(panels ? VP_SIXTEENTHS : vp_max(top, VP_SIXTEENTHS))};
}
