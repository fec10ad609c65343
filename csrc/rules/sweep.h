/* The swept volume of a move: the space that the body passes through, as a span of heights in each column. The body
 * goes up, across and down, or through the whole box around its ends. The compiler uses this for cubes and the cell
 * evaluator for shapes, so that the two agree.
 *
 * Positions are relative to the move's start, and heights are sixteenths above the bottom of the start's cell. */
#ifndef VP_RULES_SWEEP_H
#define VP_RULES_SWEEP_H

#include "rules/rules.h"

typedef struct {
  int32_t low, high; /* `high` is one past the top */
} vp_span;

/* How far the middle of a narrow body is from that of its cell, in halves of a sixteenth. */
typedef struct {
  int8_t x, z;
} vp_shift;

static inline bool vp_is_shifted(vp_shift shift) {
  return (shift.x | shift.z) != 0;
}

typedef struct {
  vp_pos by;
  vp_box start, end, columns; /* the footprints at both ends, and the box around them; only x and z count */
  int32_t start_feet, end_feet;
  int32_t crossing; /* the height of the feet while they go across */
  int32_t height, width, lift;
  vp_shift start_shift, end_shift;
  bool whole_box; /* every column goes down to the lower end's feet */
} vp_swept;

static inline bool vp_has_column(vp_box box, int32_t x, int32_t z) {
  return x >= box.min.x && x <= box.max.x && z >= box.min.z && z <= box.max.z;
}

static inline bool vp_spans_overlap(vp_span a, vp_span b) {
  return vp_max(a.low, b.low) < vp_min(a.high, b.high);
}

/* The heights of the cells at `y`. */
static inline vp_span vp_layer_span(int32_t y) {
  return (vp_span){y * VP_SIXTEENTHS, (y + 1) * VP_SIXTEENTHS};
}

/* A sweep with no lift. `end_feet` is above the bottom of the end's own cell. */
static inline vp_swept vp_swept_between(const vp_rules *rules, vp_pos by, int32_t start_feet, int32_t end_feet) {
  vp_box footprint = {vp_at(rules->body.min.x, 0, rules->body.min.z), vp_at(rules->body.max.x, 0, rules->body.max.z)};
  vp_swept swept = {.by = by,
                    .start = footprint,
                    .end = vp_box_shift(footprint, vp_at(by.x, 0, by.z)),
                    .start_feet = start_feet,
                    .end_feet = by.y * VP_SIXTEENTHS + end_feet,
                    .height = rules->height,
                    .width = rules->width};
  swept.columns = vp_box_union(swept.start, swept.end);
  swept.crossing = vp_max(swept.start_feet, swept.end_feet);
  return swept;
}

/* The sweep of a move to `dy`. */
static inline vp_swept vp_swept_by(const vp_rules *rules, const vp_directed_move *move, int32_t dy, int32_t start_feet,
                                   int32_t end_feet) {
  vp_swept swept = vp_swept_between(rules, vp_directed_move_offset(move, dy), start_feet, end_feet);
  swept.lift = move->lift;
  /* Within one layer of cells, a box sweep must clear the low block under either end. */
  swept.whole_box = move->sweeps_box && dy != 0;
  return swept;
}

/* The heights that the body passes through in one of the sweep's columns. */
static inline vp_span vp_swept_column(const vp_swept *swept, int32_t x, int32_t z) {
  bool at_start = vp_has_column(swept->start, x, z);
  bool at_end = vp_has_column(swept->end, x, z);

  int32_t lowest_feet = swept->crossing;
  if (swept->whole_box || (at_start && at_end)) {
    lowest_feet = vp_min(swept->start_feet, swept->end_feet);
  } else if (at_start) {
    lowest_feet = swept->start_feet;
  } else if (at_end) {
    lowest_feet = swept->end_feet;
  }

  int32_t highest_feet = swept->crossing + swept->lift;
  if (at_start) {
    highest_feet = vp_max(highest_feet, swept->start_feet);
  }
  if (at_end) {
    highest_feet = vp_max(highest_feet, swept->end_feet);
  }
  return (vp_span){lowest_feet, highest_feet + swept->height};
}

/* Every cell that a sweep may touch. That takes in the layer below it, since a shape may reach into the cell above. */
static inline vp_box vp_swept_cells(const vp_swept *swept) {
  int32_t lowest_feet = vp_min(swept->start_feet, swept->end_feet);
  int32_t highest_feet = vp_max(swept->crossing + swept->lift, vp_max(swept->start_feet, swept->end_feet));
  vp_box cells = swept->columns;
  cells.min.y = vp_div16(lowest_feet) - 1;
  cells.max.y = vp_div16(highest_feet + swept->height - 1);
  return cells;
}

/* Whether the body at either end is in this cell. */
static inline bool vp_swept_at_ends(const vp_swept *swept, vp_pos cell) {
  vp_span layer = vp_layer_span(cell.y);
  vp_span at_start = {swept->start_feet, swept->start_feet + swept->height};
  vp_span at_end = {swept->end_feet, swept->end_feet + swept->height};
  return (vp_has_column(swept->start, cell.x, cell.z) && vp_spans_overlap(layer, at_start)) ||
         (vp_has_column(swept->end, cell.x, cell.z) && vp_spans_overlap(layer, at_end));
}

#endif
