/* The scalar evaluator: a tree-walking interpreter of an agent's conditions, one position at a time. It defines what
 * the rules mean, shapes included. The plane evaluator gives the same answers faster where there are only cubes.
 *
 * Its logic has three values (Kleene's). Negation is carried down to the tags, so that a test of an unloaded cell is
 * unknown either way. It learns of the world only through cell_read.h. */
#ifndef VP_RULES_CELL_EVAL_H
#define VP_RULES_CELL_EVAL_H

#include "rules/stance.h"

/* "Maybe" means that it depends on unloaded cells. In this order, "and" is the minimum and "or" the maximum. */
typedef enum { VP_NO, VP_MAYBE, VP_YES } vp_tribool;

static inline vp_tribool vp_both(vp_tribool a, vp_tribool b) {
  return a < b ? a : b;
}

static inline vp_tribool vp_either(vp_tribool a, vp_tribool b) {
  return a > b ? a : b;
}

static inline vp_tribool vp_opposite_answer(vp_tribool answer) {
  return (vp_tribool)(VP_YES - answer);
}

static inline vp_tribool vp_yes_if(bool condition) {
  return condition ? VP_YES : VP_NO;
}

/* VP_NO_RULE holds. With no `swept`, so do the conditions that describe a move, and the result is "no" only where the
 * rule holds for no move. */
vp_tribool vp_eval_rule(vp_cell_eval *eval, uint32_t rule, vp_pos pos, int turn, const vp_swept *swept);

/* Whether the type's `where` holds, with no part of the body in void. */
vp_tribool vp_eval_type(vp_cell_eval *eval, uint32_t type, vp_pos pos);

/* Sets of edits. */
enum {
  VP_WITHOUT_EDIT = 1 << VP_EDIT_NONE,
  VP_ONLY_AFTER_EDIT = (1 << VP_EDIT_DIG) | (1 << VP_EDIT_PLACE) | (1 << VP_EDIT_OPEN),
  VP_AFTER_ANY_EDIT = VP_WITHOUT_EDIT | VP_ONLY_AFTER_EDIT
};

/* Whether the agent can be at the position: it is of a type whose edit is in the set `edits`. */
vp_tribool vp_eval_place(vp_cell_eval *eval, vp_pos pos, uint32_t edits);

/* Whether moves to and from the position draw on the agent's reserve, or might. */
bool vp_eval_drains(vp_cell_eval *eval, vp_pos pos);

#endif
