/* Whether a body strikes a shape in the course of a sweep.
 *
 * A block fills its cell's whole width, so only heights count. A panel is struck by a body that spans its side. A body
 * that is narrower than a cell must also clear the panel's real depth, from where it stands at the sweep's ends. */
#ifndef VP_RULES_COLLISION_H
#define VP_RULES_COLLISION_H

#include "rules/sweep.h"
#include "world/shape.h"

/* `offset` is that of the shape's cell, and lies in one of the sweep's columns. */
bool vp_strikes_shape(const vp_shape *shape, const vp_swept *swept, vp_pos offset);

static inline bool vp_strikes_cube(const vp_swept *swept, vp_pos offset) {
  return vp_spans_overlap(vp_swept_column(swept, offset.x, offset.z), vp_layer_span(offset.y));
}

/* The heights that a panel of the cells at `y` fills, which are none if there is no panel. */
static inline vp_span vp_panel_span(const vp_panel *panel, int32_t y) {
  return (vp_span){y * VP_SIXTEENTHS + panel->bottom, y * VP_SIXTEENTHS + panel->top};
}

#endif
