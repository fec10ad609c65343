/* The rules, applied to one cell or one move at a time. This is the whole truth, shapes included; the bit planes
 * of sieve.h give the same answers faster where there are only cubes. */
#ifndef VP_RULES_JUDGE_H
#define VP_RULES_JUDGE_H

#include "rules/sweep.h"
#include "rules/traits.h"
#include "world/view.h"

/* "Maybe" means that it depends on unloaded cells. */
typedef enum { VP_NO, VP_MAYBE, VP_YES } vp_tribool;

static inline vp_tribool vp_both(vp_tribool a, vp_tribool b) { return a < b ? a : b; }
static inline vp_tribool vp_either(vp_tribool a, vp_tribool b) { return a > b ? a : b; }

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

/* ---- Cells and places: judge_place.c ---- */

const vp_trait *vp_cell_eval_cell(vp_cell_eval *cell_eval, vp_pos cell);
/* The height of the feet above the bottom of their cell: 0 to 16 sixteenths. */
int32_t vp_cell_eval_feet(vp_cell_eval *cell_eval, vp_pos pos);
/* The cell at `offset` from `origin` as a body sees it that fills `swept`: air for a shape that it misses, and NULL
 * if the cell lies outside. Layers go from one below vp_swept_column(), since a shape may reach into the cell above. */
const vp_trait *vp_cell_eval_seen(vp_cell_eval *cell_eval, vp_pos origin, const vp_swept *swept, vp_pos offset);
/* With no `swept`, the keys about a move hold, so that the result is "no" only where the rule cannot hold. */
vp_tribool vp_cell_eval_rule(vp_cell_eval *cell_eval, uint32_t rule, vp_pos pos, int turn, const vp_swept *swept);
vp_tribool vp_cell_eval_type(vp_cell_eval *cell_eval, uint32_t type, vp_pos pos);
/* Whether the position is of a type whose edit is among `edits`, a bit for each vp_edit_kind. */
vp_tribool vp_cell_eval_place(vp_cell_eval *cell_eval, vp_pos pos, uint32_t edits);
enum { VP_AS_IT_IS = 1 << VP_EDIT_NONE, VP_AFTER_ANY_EDIT = 15 };

/* The body standing at `pos`, as a sweep that goes nowhere. */
static inline vp_swept vp_cell_eval_body(vp_cell_eval *cell_eval, vp_pos pos) {
  int32_t feet = vp_cell_eval_feet(cell_eval, pos);
  return vp_swept_between(cell_eval->rules, vp_at(0, 0, 0), feet, feet);
}

/* ---- Moves: judge_move.c ---- */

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
vp_move_result vp_cell_eval_move(vp_cell_eval *cell_eval, const vp_directed_move *directed_move, vp_pos start,
                                 int32_t dy);
/* A quick test of one end alone: false if no move of the way can start at `pos` or, with `ending`, end there. */
bool vp_cell_eval_may_move(vp_cell_eval *cell_eval, const vp_directed_move *directed_move, vp_pos pos, bool ending);
/* Whether a cell stops the moves that look down. */
static inline bool vp_cell_eval_stops(vp_cell_eval *cell_eval, vp_pos cell) {
  return vp_trait_is(vp_cell_eval_cell(cell_eval, cell), VP_TRAIT_STOPS);
}
/* A move's own cost, multiplied by the ground, the zones and the hazards at its end. */
uint32_t vp_cell_eval_factored(vp_cell_eval *cell_eval, vp_pos end, int32_t feet, uint32_t own);
void vp_cell_eval_assume(vp_cell_eval *cell_eval, vp_edit_kind edit, vp_pos pos);

typedef VP_ARRAY(vp_edit) vp_edits;
/* Appends the edits of an allowed move, top down. False without memory. */
bool vp_cell_eval_edits(vp_cell_eval *cell_eval, const vp_directed_move *directed_move, vp_pos start, int32_t dy,
                        const vp_move_result *move_result, uint32_t step, vp_edits *edits);
/* Appends the cells within a sweep that an edit takes away, top down. */
bool vp_cell_eval_cleared(vp_cell_eval *cell_eval, vp_edit_kind edit, vp_pos start, const vp_swept *swept,
                          uint32_t step, vp_edits *edits);

/* ---- Links: links.c ---- */

/* A link in one direction, that this agent may take. */
typedef struct {
  vp_pos from, to;
  uint32_t cost;
  vp_symbol action;
} vp_directed_link;

typedef VP_ARRAY(vp_directed_link) vp_directed_links;
/* Takes the lock, and lists those that start in the box or, with `ending`, end in it. False without memory. */
bool vp_list_directed_links(vp_world *world, const vp_rules *rules, vp_box box, bool ending, vp_directed_links *list);

#endif
