/* The scalar evaluator for one move: whether it is allowed, what it costs, and what it edits. Tiles use it near shapes
 * and hazards, and every path is replayed and checked with it. compile.c must give the same answers for cubes.
 *
 * A move may start in a cell that an earlier move has edited. The graph does not know the path, so that edit is
 * assumed from the start's type. */
#ifndef VP_RULES_MOVE_EVAL_H
#define VP_RULES_MOVE_EVAL_H

#include "rules/cell_eval.h"

/* In the order in which a move is checked, so that a later one came nearer to being allowed. */
typedef enum {
  VP_REFUSED_FROM,
  VP_REFUSED_INTO,
  VP_REFUSED_RISE,
  VP_REFUSED_HURDLE,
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
  uint32_t cost;        /* set unless it is refused */
  int32_t rise, feet;   /* the real rise, and the feet at the end; set once the move is past VP_REFUSED_INTO */
  int32_t hurdle;       /* likewise: how far above its start the panels are that it goes over, or 0 */
  vp_swept swept;       /* likewise */
} vp_move_result;

typedef VP_ARRAY(vp_edit) vp_edits;

/* Evaluates the move from `start` to the y that is `dy` higher, which must be within the move's range. */
vp_move_result vp_eval_move(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, int32_t dy);

/* Checks that are taken as passed: the types of either end, and that there is something to edit. */
enum { VP_WAIVE_FROM = 1, VP_WAIVE_INTO = 2, VP_WAIVE_EDIT = 4 };

/* The same with some checks waived, and no edit assumed. */
vp_move_result vp_eval_move_waiving(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, int32_t dy,
                                    uint32_t waived);

/* Whether the move is allowed for certain on the cells as they are, with no edit assumed at its start. */
static inline bool vp_move_allowed_as_is(const vp_move_result *result) {
  return result->answer == VP_YES && result->assumed == VP_EDIT_NONE;
}

/* A quick test of one end alone: false if the move cannot start at `pos` or, with `ending`, end there, for any dy. */
bool vp_eval_may_move(vp_cell_eval *eval, const vp_directed_move *move, vp_pos pos, bool ending);

/* The same for the end alone, on the cells as they are. That holds for a move that is deep, whatever it assumes. */
bool vp_eval_may_end(vp_cell_eval *eval, const vp_directed_move *move, vp_pos end);

/* Whether a cell stops the moves that scan down. */
static inline bool vp_eval_stops(vp_cell_eval *eval, vp_pos cell) {
  return vp_trait_is(vp_eval_cell(eval, cell), VP_TRAIT_STOPS);
}

/* The cells in which a hazard makes it dearer to be at `pos`. */
static inline vp_box vp_hazard_box(const vp_rules *rules, vp_pos pos) {
  return vp_box_grow(vp_box_shift(rules->body, pos), vp_box_around(vp_at(0, 0, 0), rules->margin));
}

/* Whether any of them is a hazard. */
bool vp_eval_near_hazard(vp_cell_eval *eval, vp_pos pos);

/* A move's base cost, multiplied by the factors of the ground, the zones and the hazards at its end. */
uint32_t vp_eval_factored_cost(vp_cell_eval *eval, vp_pos end, int32_t feet, uint32_t base_cost);

/* Appends the edits of an allowed move, what it takes away first and from the top down, as those of a path's `step`.
 * Without memory the view fails. */
void vp_eval_list_edits(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, int32_t dy,
                        const vp_move_result *result, uint32_t step, vp_edits *edits);

/* Likewise appends the cells within a sweep that digging or opening takes away. */
void vp_eval_list_removals(vp_cell_eval *eval, vp_edit_kind edit, vp_pos start, const vp_swept *swept, uint32_t step,
                           vp_edits *edits);

#endif
