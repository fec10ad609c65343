#include "rules/plane_eval.h"

#include "base/tuning.h"
#include "rules/predicates.h"
#include "rules/shifted_planes.h"

/* No run has this epoch. */
enum { NO_EPOCH = 0 };

/* ---- Set operations ---- */

/* A kernel that finds its result uniform does not return `out`, which can then be used again. */
static void recycle_if_unused(vp_plane_eval *eval, vp_plane *out, const vp_plane *result) {
  if (result != out) {
    eval->spare = out;
  }
}

typedef const vp_plane *(*binary_kernel)(vp_plane *out, const vp_plane *a, const vp_plane *b);

static const vp_plane *apply_kernel(vp_plane_eval *eval, binary_kernel kernel, const vp_plane *a, const vp_plane *b) {
  vp_plane *out = vp_plane_eval_plane(eval);
  if (!out) {
    return &vp_no_cells;
  }
  const vp_plane *result = kernel(out, a, b);
  recycle_if_unused(eval, out, result);
  return result;
}

const vp_plane *vp_plane_eval_both(vp_plane_eval *eval, const vp_plane *a, const vp_plane *b) {
  if (a == &vp_no_cells || b == &vp_all_cells || a == b) {
    return a;
  }
  if (b == &vp_no_cells || a == &vp_all_cells) {
    return b;
  }
  return apply_kernel(eval, eval->kernels->both, a, b);
}

const vp_plane *vp_plane_eval_either(vp_plane_eval *eval, const vp_plane *a, const vp_plane *b) {
  if (a == &vp_all_cells || b == &vp_no_cells || a == b) {
    return a;
  }
  if (b == &vp_all_cells || a == &vp_no_cells) {
    return b;
  }
  return apply_kernel(eval, eval->kernels->either, a, b);
}

const vp_plane *vp_plane_eval_without(vp_plane_eval *eval, const vp_plane *a, const vp_plane *b) {
  if (a == &vp_no_cells || b == &vp_no_cells) {
    return a;
  }
  if (b == &vp_all_cells || a == b) {
    return &vp_no_cells;
  }
  return apply_kernel(eval, eval->kernels->without, a, b);
}

/* ---- Terms ---- */

/* The "and" or the "or" of some operands, within `care`. A result that has all of `care` is vp_all_cells, so that it
 * drops out of an "and" and decides an "or". */
static vp_slices reduce(vp_plane_eval *eval, vp_term_kind kind, const vp_slices *operands, uint32_t count) {
  VP_ASSERT(count > 0);
  vp_plane *out = vp_plane_eval_plane(eval);
  if (!out) {
    return vp_slices_of(&vp_no_cells);
  }

  const vp_plane *result = kind == VP_TERM_AND ? eval->kernels->all_of(out, operands, count, eval->care)
                                               : eval->kernels->any_of(out, operands, count, eval->care);
  recycle_if_unused(eval, out, result);
  return vp_slices_of(result);
}

static vp_slices evaluate_literal(vp_plane_eval *eval, const vp_term *term) {
  const vp_predicate *predicate = &eval->program->predicates.items[term->predicate];
  uint32_t representative = eval->traits->predicates->same_as[term->predicate];
  if (predicate->of != VP_OF_CELLS) {
    return vp_slices_of(representative == VP_ALWAYS ? &vp_all_cells : &vp_no_cells);
  }
  if (predicate->kind == VP_PREDICATE_ZONE && !eval->view->has_zones) {
    return vp_slices_of(&vp_all_cells);
  }

  /* Every move tests the cells of its start, and most of that is true wherever the agent can be. So a literal in the
   * origin's own column is worth a pass to see whether it is uniform within `care`. */
  vp_slices cells = vp_shifted_planes_read(eval, representative, term->at);
  bool often_uniform = eval->care != &vp_all_cells && term->at.x == 0 && term->at.z == 0;
  if (often_uniform && cells.rows != vp_no_cells.rows && cells.rows != vp_all_cells.rows) {
    return reduce(eval, VP_TERM_AND, &cells, 1);
  }
  return cells;
}

/* NOLINTBEGIN(misc-no-recursion): terms are as deep as the rules, plus the halving of a box */
static vp_slices evaluate_group(vp_plane_eval *eval, vp_term_kind kind, const uint32_t *operands, uint32_t count);

static vp_slices evaluate_term(vp_plane_eval *eval, const vp_term *term) {
  if (term->kind == VP_TERM_LITERAL) {
    return evaluate_literal(eval, term);
  }
  return evaluate_group(eval, term->kind, eval->program->operands.items + term->first, term->count);
}

/* Operands are gathered into batches, so that one pass of a kernel takes many. */
static vp_slices evaluate_group(vp_plane_eval *eval, vp_term_kind kind, const uint32_t *operands, uint32_t count) {
  const vp_plane *neutral = kind == VP_TERM_AND ? &vp_all_cells : &vp_no_cells;
  const vp_plane *absorbing = kind == VP_TERM_AND ? &vp_no_cells : &vp_all_cells;
  vp_term_plane *memo = eval->scratch->terms.items;
  uint32_t epoch = eval->scratch->epoch;
  vp_slices batch[VP_PLANE_EVAL_BATCH];
  uint32_t batched = 0;

  for (uint32_t i = 0; i < count; i++) {
    const vp_term *term = &eval->program->terms.items[operands[i]];
    vp_term_plane *operand = &memo[operands[i]];
    bool is_new = operand->epoch != epoch;

    /* The batch is also reduced before a new group, since what has come so far may spare all that work. */
    if (batched == VP_PLANE_EVAL_BATCH || (is_new && term->kind != VP_TERM_LITERAL && batched > 1)) {
      batch[0] = reduce(eval, kind, batch, batched);
      if (batch[0].rows == absorbing->rows) {
        return batch[0];
      }
      batched = batch[0].rows == neutral->rows ? 0 : 1;
    }

    if (is_new) {
      operand->cells = evaluate_term(eval, term);
      operand->epoch = epoch;
    }
    if (operand->cells.rows == absorbing->rows) {
      return operand->cells;
    }

    /* A neutral operand is written and then not counted, since a branch on it would be hard to predict. */
    uint32_t counted = operand->cells.rows == neutral->rows ? 0 : 1;
    batch[batched] = operand->cells;
    batched += counted;
  }
  return batched ? reduce(eval, kind, batch, batched) : vp_slices_of(neutral);
}
/* NOLINTEND(misc-no-recursion) */

/* The result of a group is a whole plane, unlike a literal's, which may be a window on a shifted plane. */
static const vp_plane *plane_of_group(vp_slices slices) {
  VP_ASSERT(slices.stride == VP_CHUNK);
  return (const vp_plane *)(const void *)slices.rows;
}

const vp_plane *vp_plane_eval_term(vp_plane_eval *eval, uint32_t term) {
  if (eval->view->failed) {
    return &vp_no_cells;
  }
  VP_ASSERT(term < eval->program->terms.count && term < eval->scratch->terms.count);

  const vp_term *definition = &eval->program->terms.items[term];
  const vp_plane *cells;
  if (definition->kind == VP_TERM_LITERAL) {
    cells = plane_of_group(evaluate_group(eval, VP_TERM_AND, &term, 1));
  } else {
    vp_term_plane *memo = &eval->scratch->terms.items[term];
    if (memo->epoch != eval->scratch->epoch) {
      memo->cells = evaluate_term(eval, definition);
      memo->epoch = eval->scratch->epoch;
    }
    cells = plane_of_group(memo->cells);
  }
  return cells == &vp_all_cells ? eval->care : cells;
}

const vp_plane *vp_plane_eval_select(vp_plane_eval *eval, vp_chunk_data data, uint32_t predicate) {
  return vp_select_cells(eval, data, predicate);
}

/* ---- Runs ---- */

/* A new epoch empties the memo without touching it, unless the count has wrapped. */
static void forget_terms(vp_plane_scratch *scratch) {
  scratch->epoch++;
  if (scratch->epoch != NO_EPOCH) {
    return;
  }
  for (uint32_t i = 0; i < scratch->terms.count; i++) {
    scratch->terms.items[i].epoch = NO_EPOCH;
  }
  scratch->epoch++;
}

void vp_plane_eval_start(vp_plane_eval *eval) {
  vp_plane_scratch *scratch = eval->scratch;
  eval->spare = NULL;
  eval->saw_unknown = false;
  eval->care = &vp_all_cells;
  forget_terms(scratch);

  uint32_t count = eval->program->terms.count;
  if (!VP_RESERVE(&eval->view->world->memory, scratch->terms, count)) {
    eval->view->failed = true;
  }
  if (eval->view->failed) {
    return;
  }
  while (scratch->terms.count < count) {
    scratch->terms.items[scratch->terms.count++].epoch = NO_EPOCH;
  }
  vp_shifted_planes_start(eval);
}

void vp_plane_eval_narrow(vp_plane_eval *eval, const vp_plane *care) {
  VP_ASSERT(eval->care == &vp_all_cells);
  eval->care = care;
  if (care != &vp_all_cells) {
    forget_terms(eval->scratch);
  }
}

void vp_plane_scratch_free(vp_memory *memory, vp_plane_scratch *scratch) {
  VP_DISCARD(memory, scratch->terms);
  vp_arena_free(memory, &scratch->arena);
}
