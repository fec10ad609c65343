#include "world/shape.h"

#include "base/geometry.h"
#include "base/tuning.h"
#include "base/units.h"

enum { MAX_HEIGHT = 2 * VP_SIXTEENTHS };

/* ---- Boxes ---- */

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

/* Whether a box comes within `margin` of both ends of a side. */
static bool runs_along(vp_box box, int side, int32_t margin) {
  int beside = (side + 1) % VP_SIDES;
  return depths_from(box, beside).start <= margin && depths_from(box, vp_opposite_side(beside)).start <= margin;
}

/* Those of a material's boxes that have a volume. */
typedef struct {
  uint32_t count;
  vp_box items[VP_MAX_BOXES];
} box_list;

static void list_boxes(const double *boxes, uint32_t count, box_list *list) {
  VP_ASSERT(count <= VP_MAX_BOXES);
  list->count = 0;
  for (size_t i = 0; i < count; i++) {
    vp_box box = box_in_sixteenths(boxes, i);
    if (has_volume(box)) {
      list->items[list->count] = box;
      list->count++;
    }
  }
}

/* ---- Panels ---- */

/* The side that a box is a panel against, or VP_NO_SIDE: it is thin and upright, or leaves room for the body. A post in
 * a corner goes to the side that it covers most. */
static int panel_side(vp_box box, int32_t width) {
  int best = VP_NO_SIDE;
  int32_t least_depth = VP_SIXTEENTHS;
  for (int side = 0; side < VP_SIDES; side++) {
    depth_range depths = depths_from(box, side);
    bool is_thin = depths.end <= VP_PANEL_MAX_DEPTH && box.max.y - box.min.y > depths.end - depths.start;
    bool leaves_room = depths.end + width <= VP_SIXTEENTHS;
    if ((is_thin || leaves_room) && depths.start <= VP_PANEL_MAX_GAP && depths.end < least_depth) {
      best = side;
      least_depth = depths.end;
    }
  }
  return best;
}

static void add_to_panel(vp_panel *panel, vp_box box, int side) {
  bool is_floor = box.max.y >= VP_SIXTEENTHS && runs_along(box, side, VP_SHAPE_EDGE_DEPTH) &&
                  depths_from(box, side).end > VP_PANEL_MAX_GAP;
  if (box.max.y > panel->top) {
    panel->is_floor = is_floor;
  } else if (box.max.y == panel->top && is_floor) {
    panel->is_floor = true;
  }
  panel->bottom = (uint8_t)(panel->top ? vp_min(panel->bottom, box.min.y) : box.min.y);
  panel->top = (uint8_t)vp_max(panel->top, box.max.y);
  panel->depth = (uint8_t)vp_max(panel->depth, depths_from(box, side).end);
}

/* Gives the shape's panels, and leaves the other boxes in the list. */
static vp_shape take_panels(box_list *list, int32_t width) {
  vp_shape shape = {0};
  uint32_t kept = 0;
  for (uint32_t i = 0; i < list->count; i++) {
    vp_box box = list->items[i];
    int side = panel_side(box, width);
    if (side == VP_NO_SIDE) {
      list->items[kept] = box;
      kept++;
    } else {
      add_to_panel(&shape.panels[side], box, side);
    }
  }
  list->count = kept;
  return shape;
}

static bool leaves_room(const vp_shape *shape, int32_t width) {
  const vp_panel *panels = shape->panels;
  int32_t along_x = panels[VP_EAST].depth + panels[VP_WEST].depth;
  int32_t along_z = panels[VP_NORTH].depth + panels[VP_SOUTH].depth;
  return vp_max(along_x, along_z) + width <= VP_SIXTEENTHS;
}

/* ---- Blocks ---- */

/* Finds a side's edge and riser, by walking in from it over the highest box at each depth. */
static void measure_side(const box_list *list, int side, vp_shape *shape) {
  int32_t heights[VP_SIXTEENTHS] = {0};
  for (uint32_t i = 0; i < list->count; i++) {
    depth_range depths = depths_from(list->items[i], side);
    VP_ASSERT(depths.start >= 0 && depths.end <= VP_SIXTEENTHS);
    for (int32_t depth = depths.start; depth < depths.end; depth++) {
      heights[depth] = vp_max(heights[depth], list->items[i].max.y);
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

/* Whether a body that comes in by the middle of a side would pass over the box. */
static bool is_in_lane(vp_box box, int side, int32_t width) {
  depth_range across = depths_from(box, (side + 1) % VP_SIDES);
  return 2 * across.start < VP_SIXTEENTHS + width && 2 * across.end > VP_SIXTEENTHS - width;
}

/* An inset that is too small to count is 0. */
static uint8_t rounded_inset(int32_t inset) {
  return (uint8_t)(inset < VP_SHAPE_EDGE_DEPTH ? 0 : inset);
}

/* Only the boxes at the top count, but on a low block any box does: it is walked up from its edge. */
static void measure_insets(const box_list *list, int32_t width, vp_shape *shape) {
  int32_t farthest_corner = 0;
  for (int side = 0; side < VP_SIDES; side++) {
    int32_t inset = VP_SIXTEENTHS;
    int32_t from_corner = VP_SIXTEENTHS;
    for (uint32_t i = 0; i < list->count; i++) {
      vp_box box = list->items[i];
      if (!shape->low && box.max.y < shape->top) {
        continue;
      }
      int32_t start = depths_from(box, side).start;
      inset = is_in_lane(box, side, width) ? vp_min(inset, start) : inset;
      from_corner = vp_min(from_corner, vp_max(start, depths_from(box, (side + 1) % VP_SIDES).start));
    }
    shape->inset[side] = rounded_inset(inset);
    farthest_corner = vp_max(farthest_corner, from_corner);
  }
  shape->corner_inset = rounded_inset(farthest_corner);
}

/* Gives a shape the block that these boxes make. There must be some. */
static vp_shape with_block(vp_shape panels, const box_list *list) {
  vp_shape extent = panels;
  extent.bottom = MAX_HEIGHT;
  for (uint32_t i = 0; i < list->count; i++) {
    extent.bottom = (uint8_t)vp_min(extent.bottom, list->items[i].min.y);
    extent.top = (uint8_t)vp_max(extent.top, list->items[i].max.y);
  }

  vp_shape shape = extent;
  int32_t lowest_edge = shape.top;
  for (int side = 0; side < VP_SIDES; side++) {
    measure_side(list, side, &shape);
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

/* ---- Whole shapes ---- */

vp_shape vp_shape_of(const double *boxes, uint32_t count) {
  if (!count) {
    return (vp_shape){.top = VP_SIXTEENTHS};
  }
  box_list list;
  list_boxes(boxes, count, &list);
  vp_shape shape = take_panels(&list, VP_SIXTEENTHS);
  if (list.count == 0) {
    return shape;
  }

  list_boxes(boxes, count, &list);
  shape = with_block((vp_shape){0}, &list);
  /* Such a body spans the gaps between blocks. The insets of a tall one tell where a low one on it has a ledge. */
  if (shape.top > VP_SIXTEENTHS) {
    measure_insets(&list, VP_SIXTEENTHS, &shape);
  }
  return shape;
}

vp_shape vp_shape_narrowed(vp_shape shape, const double *boxes, uint32_t count, int32_t width) {
  VP_ASSERT(width > 0 && width < VP_SIXTEENTHS);
  bool is_stair = shape.low && shape.top == VP_SIXTEENTHS;
  if (!count || !shape.top || is_stair) {
    return shape;
  }

  box_list list;
  list_boxes(boxes, count, &list);
  vp_shape split = take_panels(&list, width);
  if (list.count > 0) {
    split = with_block(split, &list);
  }
  if (split.top < VP_SIXTEENTHS && leaves_room(&split, width)) {
    shape = split;
  } else {
    list_boxes(boxes, count, &list);
  }
  if (shape.top) {
    measure_insets(&list, width, &shape);
  }
  return shape;
}

bool vp_shape_depends_on_width(const vp_shape *shape, const double *boxes, uint32_t count) {
  if (shape->low && shape->top == VP_SIXTEENTHS) {
    return false;
  }
  for (size_t i = 0; i < count; i++) {
    vp_box box = box_in_sixteenths(boxes, i);
    if (has_volume(box) && !(runs_along(box, VP_EAST, 0) && runs_along(box, VP_NORTH, 0))) {
      return true;
    }
  }
  return false;
}

bool vp_shape_is_cube(const vp_shape *shape) {
  uint32_t insets = shape->corner_inset | shape->inset[0] | shape->inset[1] | shape->inset[2] | shape->inset[3];
  return shape->bottom == 0 && shape->top == VP_SIXTEENTHS && !shape->low && insets == 0;
}

vp_shape vp_shape_shut(vp_shape shape) {
  bool only_panels = !shape.top;
  int32_t bottom = only_panels ? MAX_HEIGHT : shape.bottom;
  int32_t top = shape.top;
  for (int side = 0; side < VP_SIDES; side++) {
    if (shape.panels[side].top) {
      bottom = vp_min(bottom, shape.panels[side].bottom);
      top = vp_max(top, shape.panels[side].top);
    }
  }
  if (top - bottom < VP_FULL_DOOR_HEIGHT) {
    return shape;
  }

  /* A leaf that reaches into the cell above is no floor there: that cell holds the door's upper half. */
  int32_t shut_top = only_panels ? VP_SIXTEENTHS : vp_max(top, VP_SIXTEENTHS);
  return (vp_shape){.top = (uint8_t)shut_top};
}
