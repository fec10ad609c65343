/* The state of the scalar evaluator, and how it reads cells: through the view, under a path's edits and under the edit
 * that is assumed at a move's start. The view's status says whether the answers can be used.
 *
 * Tiles memoize the evaluator's answers by what it reads, so a rule may learn of the world only through the functions
 * here, which log each read, and may not depend on where in the world it is. */
#ifndef VP_RULES_CELL_READ_H
#define VP_RULES_CELL_READ_H

#include "rules/read_log.h"
#include "rules/sweep.h"
#include "world/view.h"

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
} vp_position_memos;

/* An assumed edit changes the answers, so those under the latest are kept apart. */
typedef struct {
  vp_position_memos as_is, under_edit;
  vp_edit_kind edit; /* or VP_EDIT_NONE, if `under_edit` is for none yet */
  vp_pos edit_pos;
  vp_swept edit_body;
} vp_eval_memo;

static inline void vp_eval_memo_empty(vp_eval_memo *memo) {
  memo->as_is.epoch++;
  memo->edit = VP_EDIT_NONE;
}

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

/* As vp_eval_cell(), for a caller that looks only at one atom. */
const vp_trait *vp_eval_cell_for_atom(vp_cell_eval *eval, vp_pos cell, uint32_t atom);

/* The cell at `offset` from `origin` as it is to a body that fills `swept`: air or a liquid for a shape that the body
 * misses, and NULL if the cell lies outside. Callers start one layer below vp_swept_column(), since a shape may reach
 * into the cell above. */
const vp_trait *vp_eval_swept_cell(vp_cell_eval *eval, vp_pos origin, const vp_swept *swept, vp_pos offset);

/* Adds an edit to a map of vp_entry for `edited`, unless the cell is not one that the edit applies to. Without memory
 * the view fails. */
void vp_eval_record_edit(vp_cell_eval *eval, vp_map *edited, vp_edit edit);

/* Whether a block may be placed in a cell, by a move that is `wet` or not. */
static inline bool vp_takes_block(const vp_trait *trait, bool wet) {
  return vp_trait_is(trait, VP_TAG_OPEN) ||
         (wet && vp_trait_is(trait, VP_TAG_LIQUID) && !vp_trait_is(trait, VP_TAG_SOLID));
}

/* ---- The memo ---- */

enum { VP_NOT_MEMOIZED = 0 };

/* Claims the position's entry, until the next call for another position or assumption. */
static inline vp_position_memo *vp_eval_memo_at(const vp_cell_eval *eval, vp_pos pos) {
  if (!eval->eval_memo) {
    return NULL;
  }
  vp_position_memos *all = eval->assumed.edit == VP_EDIT_NONE ? &eval->eval_memo->as_is : &eval->eval_memo->under_edit;
  vp_position_memo *column = all->positions[pos.z & (VP_EVAL_MEMO_WIDTH - 1)][pos.x & (VP_EVAL_MEMO_WIDTH - 1)];
  vp_position_memo *memo = &column[pos.y & (VP_EVAL_MEMO_HEIGHT - 1)];
  if (memo->epoch != all->epoch || !vp_same(memo->pos, pos)) {
    *memo = (vp_position_memo){.pos = pos, .epoch = all->epoch};
  }
  return memo;
}

#endif
