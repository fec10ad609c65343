#include "rules/collision.h"

static int32_t shift_towards(vp_shift shift, int side) {
  vp_pos towards = vp_towards_side(side);
  return shift.x * towards.x + shift.z * towards.z;
}

/* Whether a narrow body that stands with this shift reaches into the depth of a side's panel. */
static bool reaches_panel(const vp_swept *swept, vp_shift shift, const vp_panel *panel, int side) {
  return shift_towards(shift, side) + swept->width > VP_SIXTEENTHS - 2 * panel->depth;
}

/* A body that goes along a panel can move aside for it, unless the other end of the move has no room for that. */
static bool is_pressed_against(const vp_swept *swept, vp_shift other_end, const vp_panel *panel, int side, int32_t y) {
  vp_pos towards = vp_towards_side(side);
  bool goes_along = swept->by.x * towards.x + swept->by.z * towards.z == 0;
  vp_span crossing = {swept->crossing, swept->crossing + swept->height};
  return goes_along && shift_towards(other_end, side) > 0 && reaches_panel(swept, other_end, panel, side) &&
         vp_spans_overlap(crossing, vp_panel_span(panel, y));
}

/* The panel must be at a height that the body passes in its column. */
static bool strikes_depth(const vp_swept *swept, const vp_panel *panel, int side, vp_pos offset) {
  bool at_start = vp_has_column(swept->start, offset.x, offset.z);
  bool at_end = vp_has_column(swept->end, offset.x, offset.z);
  if (at_start && at_end) {
    return reaches_panel(swept, swept->start_shift, panel, side) && reaches_panel(swept, swept->end_shift, panel, side);
  }
  if (!at_start && !at_end) {
    return reaches_panel(swept, (vp_shift){0, 0}, panel, side);
  }
  vp_shift own_end = at_start ? swept->start_shift : swept->end_shift;
  vp_shift other_end = at_start ? swept->end_shift : swept->start_shift;
  return reaches_panel(swept, own_end, panel, side) || is_pressed_against(swept, other_end, panel, side, offset.y);
}

static bool covers_both(vp_box footprint, vp_pos one, vp_pos other) {
  return vp_has_column(footprint, one.x, one.z) && vp_has_column(footprint, other.x, other.z);
}

/* A body crosses at a stair's edge, which is lower than it stands there. */
static vp_span heights_passed(const vp_swept *swept, vp_pos offset) {
  vp_span column = vp_swept_column(swept, offset.x, offset.z);
  column.low = vp_min(column.low, swept->crossing);
  return column;
}

static bool strikes_panel(const vp_swept *swept, const vp_panel *panel, int side, vp_pos offset) {
  vp_span column = heights_passed(swept, offset);
  vp_span heights = vp_panel_span(panel, offset.y);
  if (!vp_spans_overlap(column, heights)) {
    return false;
  }
  if (swept->width < VP_SIXTEENTHS && strikes_depth(swept, panel, side, offset)) {
    return true;
  }

  vp_pos beyond = vp_add(offset, vp_towards_side(side));
  if (!vp_has_column(swept->columns, beyond.x, beyond.z)) {
    return false;
  }
  vp_span other = heights_passed(swept, beyond);
  vp_span face = {vp_max(column.low, other.low), vp_min(column.high, other.high)};
  /* A side that the body spans at neither end is passed only as it crosses, which may be above a hurdle. */
  if (!swept->whole_box && !covers_both(swept->start, offset, beyond) && !covers_both(swept->end, offset, beyond)) {
    face.low = vp_max(face.low, swept->crossing);
  }
  return vp_spans_overlap(face, heights);
}

bool vp_strikes_shape(const vp_shape *shape, const vp_swept *swept, vp_pos offset) {
  int32_t base = offset.y * VP_SIXTEENTHS;
  vp_span block = {base + shape->bottom, base + shape->top};
  if (vp_spans_overlap(vp_swept_column(swept, offset.x, offset.z), block)) {
    return true;
  }
  for (int side = 0; side < VP_SIDES; side++) {
    if (shape->panels[side].top && strikes_panel(swept, &shape->panels[side], side, offset)) {
      return true;
    }
  }
  return false;
}
