/* The scalar evaluator: a tree-walking interpreter of an agent's conditions, one position at a time. It defines what
 * the rules mean, shapes included. The plane evaluator gives the same answers faster where there are only cubes.
 *
 * Its logic has three values (Kleene's). Negation is carried down to the tags, so that a test of an unloaded cell is
 * unknown either way. Every cell is read through the view, whose status says whether the answers can be used.
 *
 * Tiles memoize its answers by what it reads, so a rule may learn of the world only through vp_eval_cell(),
 * vp_eval_shape() and vp_eval_zones(), which log each read, and may not depend on where in the world it is. */
#ifndef VP_RULES_CELL_EVAL_H
#define VP_RULES_CELL_EVAL_H

#include "rules/read_log.h"
#include "rules/sweep.h"
#include "world/view.h"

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

/* What has been worked out for one position. Each value is stored plus one, so that 0 is none. */
typedef struct {
  vp_pos pos;
  uint32_t epoch;
  uint32_t answers; /* two bits for each of the first types */
  uint8_t feet;
} vp_position_memo;

/* A direct-mapped cache for the positions in a box of this size, wherever it lies. */
enum { VP_EVAL_MEMO_WIDTH = 4, VP_EVAL_MEMO_HEIGHT = 8 };

/* All zero is empty. Raising the epoch empties it again. */
typedef struct {
  uint32_t epoch;
  vp_position_memo positions[VP_EVAL_MEMO_WIDTH][VP_EVAL_MEMO_WIDTH][VP_EVAL_MEMO_HEIGHT];
} vp_eval_memo;

typedef struct {
  const vp_rules *rules;
  const vp_traits *traits;
  vp_view *view;
  const vp_map *edited;    /* or NULL: cells that are laid over the view, by vp_eval_record_edit() */
  vp_eval_memo *eval_memo; /* or NULL; it hides reads, so it must be emptied whenever a log starts */
  vp_read_log *log;        /* or NULL */
  struct {                 /* the edit that is taken as made at the start of the move being evaluated */
    vp_edit_kind edit;
    vp_pos pos;
    vp_swept body;
  } assumed;
} vp_cell_eval;

/* ---- Cells ---- */

/* A cell's trait, after the recorded edits and the assumed one. */
const vp_trait *vp_eval_cell(vp_cell_eval *eval, vp_pos cell);

/* The cell's shape if it is a partial block, or else an empty one. It reads less of the cell than vp_eval_cell(). */
const vp_shape *vp_eval_shape(vp_cell_eval *eval, vp_pos cell);

/* The zones that may hold a cell. They last until another chunk is looked at. */
const vp_zone *vp_eval_zones(vp_cell_eval *eval, vp_pos cell, uint32_t *count);

/* The cell at `offset` from `origin` as it is to a body that fills `swept`: air for a shape that the body misses, and
 * NULL if the cell lies outside. Callers start one layer below vp_swept_column(), since a shape may reach into the cell
 * above. */
const vp_trait *vp_eval_swept_cell(vp_cell_eval *eval, vp_pos origin, const vp_swept *swept, vp_pos offset);

/* Adds an edit to a map of vp_entry for `edited`, unless the cell is not one that the edit applies to. Without memory
 * the view fails. */
void vp_eval_record_edit(vp_cell_eval *eval, vp_map *edited, vp_edit edit);

/* Takes an edit as made for the body at `pos`, until the next call. VP_EDIT_NONE ends that. */
void vp_eval_assume(vp_cell_eval *eval, vp_edit_kind edit, vp_pos pos);

/* ---- Positions ---- */

/* The height of the feet above the bottom of their cell: 0 to 16 sixteenths. */
int32_t vp_eval_feet(vp_cell_eval *eval, vp_pos pos);

/* The body standing at `pos`, as a sweep that goes nowhere. */
static inline vp_swept vp_eval_body(vp_cell_eval *eval, vp_pos pos) {
  int32_t feet = vp_eval_feet(eval, pos);
  return vp_swept_between(eval->rules, vp_at(0, 0, 0), feet, feet);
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

#endif
