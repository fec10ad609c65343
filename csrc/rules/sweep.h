/* The space that a body passes through in one move, column by column. Positions are about the move's start, and
 * heights are sixteenths above the bottom of its cell. The compiler uses this for cubes, and the cell eval for shapes.
 */
#ifndef VP_RULES_SWEEP_H
#define VP_RULES_SWEEP_H

#include "rules/rules.h"

typedef struct {
  int32_t low, high; /* `high` is one past the top */
} vp_span;

typedef struct {
  vp_box start, end, columns; /* only x and z count */
  int32_t start_feet, end_feet;
  int32_t crossing; /* the height of the feet while they go across */
  int32_t height, lift;
  bool whole_box;
} vp_swept;

static inline bool vp_has_column(vp_box box, int32_t x, int32_t z) {
  return x >= box.min.x && x <= box.max.x && z >= box.min.z && z <= box.max.z;
}
static inline bool vp_spans_meet(vp_span a, vp_span b) {
  return vp_max(a.low, b.low) < vp_min(a.high, b.high);
}

/* `end_feet` is above the end's own cell. */
static inline vp_swept vp_swept_between(const vp_rules *rules, vp_pos by, int32_t start_feet, int32_t end_feet) {
  vp_box flat = {vp_at(rules->body.min.x, 0, rules->body.min.z), vp_at(rules->body.max.x, 0, rules->body.max.z)};
  vp_swept swept = {.start = flat,
                    .end = vp_box_shift(flat, vp_at(by.x, 0, by.z)),
                    .start_feet = start_feet,
                    .height = rules->height};
  swept.columns = vp_box_join(swept.start, swept.end);
  swept.end_feet = by.y * VP_SIXTEENTHS + end_feet;
  swept.crossing = vp_max(swept.start_feet, swept.end_feet);
  return swept;
}

static inline vp_swept vp_swept_by(const vp_rules *rules, const vp_directed_move *directed_move, int32_t dy,
                                   int32_t start_feet, int32_t end_feet) {
  vp_swept swept = vp_swept_between(rules, vp_directed_move_offset(directed_move, dy), start_feet, end_feet);
  swept.lift = directed_move->lift;
  /* Within one layer of cells, a box sweep must clear the low block under either end. */
  swept.whole_box = directed_move->sweeps_box && dy;
  return swept;
}

static inline vp_span vp_swept_column(const vp_swept *swept, int32_t x, int32_t z) {
  bool at_start = vp_has_column(swept->start, x, z), at_end = vp_has_column(swept->end, x, z);
  int32_t low = swept->crossing;
  int32_t top = swept->crossing + swept->lift;
  if (swept->whole_box || (at_start && at_end)) {
    low = vp_min(swept->start_feet, swept->end_feet);
  } else if (at_start || at_end) {
    low = at_start ? swept->start_feet : swept->end_feet;
  }
  if (at_start) {
    top = vp_max(top, swept->start_feet);
  }
  if (at_end) {
    top = vp_max(top, swept->end_feet);
  }
  return (vp_span){low, top + swept->height};
}

/* Every cell that a sweep may touch, about its start. */
static inline vp_box vp_swept_cells(const vp_swept *swept) {
  int32_t top = vp_max(swept->crossing + swept->lift, vp_max(swept->start_feet, swept->end_feet)) + swept->height - 1;
  vp_box cells = swept->columns;
  cells.min.y = vp_div16(vp_min(swept->start_feet, swept->end_feet)) - 1;
  cells.max.y = vp_div16(top);
  return cells;
}

/* Whether the body at either end is in this cell. */
static inline bool vp_swept_at_ends(const vp_swept *swept, vp_pos cell) {
  vp_span own = {cell.y * VP_SIXTEENTHS, (cell.y + 1) * VP_SIXTEENTHS};
  return (vp_has_column(swept->start, cell.x, cell.z) &&
          vp_spans_meet(own, (vp_span){swept->start_feet, swept->start_feet + swept->height})) ||
         (vp_has_column(swept->end, cell.x, cell.z) &&
          vp_spans_meet(own, (vp_span){swept->end_feet, swept->end_feet + swept->height}));
}

#endif
