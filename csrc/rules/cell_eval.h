/* The rules, applied to one cell or one move at a time. This is the whole truth, shapes included; the bit planes
 * of sieve.h give the same answers faster where there are only cubes. */
#ifndef VP_RULES_CELL_EVAL_H
#define VP_RULES_CELL_EVAL_H

#include "rules/sweep.h"
#include "rules/traits.h"
#include "world/view.h"

/* "Maybe" means that it depends on unloaded cells. */
typedef enum { VP_NO, VP_MAYBE, VP_YES } vp_tribool;

static inline vp_tribool vp_both(vp_tribool a, vp_tribool b) {
  return a < b ? a : b;
}
static inline vp_tribool vp_either(vp_tribool a, vp_tribool b) {
  return a > b ? a : b;
}

/* What is known of a position in the view's dense box. All zero is nothing. */
typedef struct {
  uint32_t answers; /* two bits for each of the first types: the verdict + 1 */
  uint8_t feet;     /* + 1 */
} vp_eval_memo;

typedef struct {
  const vp_rules *rules;
  const vp_traits *traits;
  vp_view *view;
  const vp_map *edited;    /* or NULL: cell -> material + 1, laid over the view */
  vp_eval_memo *eval_memo; /* or NULL: one for each cell of the view's dense box */
  struct {                 /* the edit that is taken as made at the start of the move being judged */
    vp_edit_kind edit;
    vp_pos pos;
    vp_swept body;
  } assumed;
} vp_cell_eval;

const vp_trait *vp_eval_cell(vp_cell_eval *cell_eval, vp_pos cell);
/* The height of the feet above the bottom of their cell: 0 to 16 sixteenths. */
int32_t vp_eval_feet(vp_cell_eval *cell_eval, vp_pos pos);
/* The cell at `offset` from `origin` as a body sees it that fills `swept`: air for a shape that it misses, and NULL
 * if the cell lies outside. Layers go from one below vp_swept_column(), since a shape may reach into the cell above. */
const vp_trait *vp_eval_seen(vp_cell_eval *cell_eval, vp_pos origin, const vp_swept *swept, vp_pos offset);
/* With no `swept`, the keys about a move hold, so that the result is "no" only where the rule cannot hold. */
vp_tribool vp_eval_rule(vp_cell_eval *cell_eval, uint32_t rule, vp_pos pos, int turn, const vp_swept *swept);
vp_tribool vp_eval_type(vp_cell_eval *cell_eval, uint32_t type, vp_pos pos);
/* Whether the position is of a type whose edit is among `edits`, a bit for each vp_edit_kind. */
vp_tribool vp_eval_place(vp_cell_eval *cell_eval, vp_pos pos, uint32_t edits);
enum { VP_AS_IT_IS = 1 << VP_EDIT_NONE, VP_AFTER_ANY_EDIT = 15 };

/* The body standing at `pos`, as a sweep that goes nowhere. */
static inline vp_swept vp_eval_body(vp_cell_eval *cell_eval, vp_pos pos) {
  int32_t feet = vp_eval_feet(cell_eval, pos);
  return vp_swept_between(cell_eval->rules, vp_at(0, 0, 0), feet, feet);
}

#endif
