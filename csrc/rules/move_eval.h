#ifndef VP_RULES_MOVE_EVAL_H
#define VP_RULES_MOVE_EVAL_H

#include "rules/cell_eval.h"

/* In the order in which a move is checked. */
typedef enum {
  VP_REFUSED_FROM,
  VP_REFUSED_INTO,
  VP_REFUSED_RISE,
  VP_REFUSED_FINISH,
  VP_REFUSED_WHEN,
  VP_REFUSED_EDIT,
  VP_REFUSED_ZONE,
  VP_NOT_REFUSED
} vp_refusal;

typedef struct {
  vp_tribool answer;
  vp_refusal refusal;
  vp_edit_kind assumed; /* the edit at the start that the move rests on */
  uint32_t cost;
  int32_t rise, feet; /* the real rise, and the feet at the end; set once the move is past VP_REFUSED_INTO */
  vp_swept swept;     /* likewise */
} vp_move_result;

/* Cell evals `way` from `start` to the y that is `dy` higher, which must be within the way's range. */
vp_move_result vp_eval_move(vp_cell_eval *cell_eval, const vp_directed_move *directed_move, vp_pos start, int32_t dy);

/* A quick test of one end alone: false if no move of the way can start at `pos` or, with `ending`, end there. */
bool vp_eval_may_move(vp_cell_eval *cell_eval, const vp_directed_move *directed_move, vp_pos pos, bool ending);

/* Whether a cell stops the moves that look down. */
static inline bool vp_eval_stops(vp_cell_eval *cell_eval, vp_pos cell) {
  return vp_trait_is(vp_eval_cell(cell_eval, cell), VP_TRAIT_STOPS);
}

/* A move's own cost, multiplied by the ground, the zones and the hazards at its end. */
uint32_t vp_eval_factored_cost(vp_cell_eval *cell_eval, vp_pos end, int32_t feet, uint32_t own);

void vp_eval_assume(vp_cell_eval *cell_eval, vp_edit_kind edit, vp_pos pos);

typedef VP_ARRAY(vp_edit) vp_edits;

/* Appends the edits of an allowed move, top down. False without memory. */
bool vp_eval_edits(vp_cell_eval *cell_eval, const vp_directed_move *directed_move, vp_pos start, int32_t dy,
                   const vp_move_result *move_result, uint32_t step, vp_edits *edits);

/* Appends the cells within a sweep that an edit takes away, top down. */
bool vp_eval_cleared(vp_cell_eval *cell_eval, vp_edit_kind edit, vp_pos start, const vp_swept *swept, uint32_t step,
                     vp_edits *edits);

#endif
