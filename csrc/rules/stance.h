/* How a body stands at a position among shapes: how high its feet are, what carries them, and where in its cell a
 * narrow body has room. This is a function of the shapes in the body's own columns, so a position has one stance.
 *
 * The feet rest on a low block in their own cell, on a block that reaches up from the cell below, or on the top edge of
 * a panel there. A narrow body moves over such an edge, and away from the panels beside it. */
#ifndef VP_RULES_STANCE_H
#define VP_RULES_STANCE_H

#include "rules/cell_read.h"

/* The height of the feet above the bottom of their cell: 0 to 16 sixteenths. */
int32_t vp_eval_feet(vp_cell_eval *eval, vp_pos pos);

/* The same, if there were no low blocks in their layer. */
int32_t vp_eval_feet_from_below(vp_cell_eval *eval, vp_pos pos);

/* The slow part of vp_eval_shift(). */
vp_shift vp_eval_shift_among_panels(vp_cell_eval *eval, vp_pos pos, int32_t feet);

/* Whether any position can be off the middle of its cell. */
static inline bool vp_eval_may_shift(const vp_cell_eval *eval) {
  return eval->rules->width < VP_SIXTEENTHS && vp_traits_have_panels(eval->traits);
}

/* Where the body stands in its cell. If it has no room there, it strikes the panels on both sides. */
static inline vp_shift vp_eval_shift(vp_cell_eval *eval, vp_pos pos, int32_t feet) {
  return vp_eval_may_shift(eval) ? vp_eval_shift_among_panels(eval, pos, feet) : (vp_shift){0, 0};
}

/* The body standing at `pos`, as a sweep that goes nowhere. */
static inline vp_swept vp_eval_body(vp_cell_eval *eval, vp_pos pos) {
  int32_t feet = vp_eval_feet(eval, pos);
  vp_swept body = vp_swept_between(eval->rules, vp_at(0, 0, 0), feet, feet);
  body.start_shift = vp_eval_shift(eval, pos, feet);
  body.end_shift = body.start_shift;
  return body;
}

/* Whether the feet rest on the cell at `offset` from their position, which is in their own layer or the one below. */
bool vp_eval_rests_on(vp_cell_eval *eval, vp_pos pos, int32_t feet, vp_pos offset);

/* The height of the feet at `pos` as they cross to or from the body whose footprint is `by` away. That is lower than
 * `feet` at the low edge of a stair, or on a carpet that a fence pokes through. */
int32_t vp_eval_feet_at_edge(vp_cell_eval *eval, vp_pos pos, vp_pos by, int32_t feet);

/* Whether the floors at the ends of a sweep from `start` lie so close that the body cannot fall between them. */
bool vp_eval_is_carried(vp_cell_eval *eval, vp_pos start, const vp_swept *swept);

/* Takes an edit as made for the body at `pos`, until the next call. VP_EDIT_NONE ends that. */
void vp_eval_assume(vp_cell_eval *eval, vp_edit_kind edit, vp_pos pos);

#endif
