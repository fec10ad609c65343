/* The memoized cell evaluator: the type of one cell, and its arcs in one heading. It is right for any cell.
 *
 * Each question is first put to the thread's memo (cell_memo.h). Only one that is new there is evaluated: every
 * directed move of the heading, at every height, while a log notes what is read. The view's status says whether the
 * answers can be used. */
#ifndef VP_TILE_MEMO_EVAL_H
#define VP_TILE_MEMO_EVAL_H

#include "tile/profile.h"

/* Told of each move from a cell of the grid's chunk that depends on unloaded cells. */
typedef void (*vp_unknown_move_hook)(void *context, uint32_t cell, const vp_directed_move *move, int32_t dy);

typedef struct {
  vp_cell_memo *memo;
  vp_build_scratch *scratch;
  vp_class_grid *grid; /* for the caller to set; it must hold the near runs of each cell that is asked about */
  vp_unknown_move_hook on_unknown_move; /* or NULL; for the caller to set, with `context` */
  void *context;
  uint32_t evaluations; /* counts the questions that were new */
  uint32_t learnt;      /* and those of them that the memo has taken in */

  vp_read_log log;
  vp_eval_memo eval_memo;
} vp_memo_eval;

/* Takes up the thread's memo, which lasts until the thread opens another or builds a tile. False without memory. */
bool vp_memo_eval_open(vp_memo_eval *eval, vp_profile *profile, vp_build_scratch *scratch, const vp_traits *traits,
                       bool backward);

/* The cells, relative to one that is asked about, that its grid must hold. */
static inline vp_box vp_memo_eval_near(const vp_memo_eval *eval) {
  return eval->memo->of_types.near;
}

/* A cell's type, or one of these. */
enum { VP_NOT_A_NODE = VP_MAX_TYPES, VP_UNKNOWN_TYPE };
uint32_t vp_memo_eval_type(vp_memo_eval *eval, uint32_t cell);

/* A cell's arcs in one of the memo's headings, as an index into the memo's lists. A list that is unknown in part lasts
 * only until the next call. VP_NO_ANSWER without memory. */
uint32_t vp_memo_eval_arcs(vp_memo_eval *eval, uint32_t heading_index, uint32_t cell);

#endif
