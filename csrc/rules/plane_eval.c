#include "rules/plane_eval.h"

#include "base/tuning.h"
#include "rules/inventory.h"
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

static const vp_plane *uniform_plane(bool full) {
  return full ? &vp_all_cells : &vp_no_cells;
}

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
    return vp_slices_of(uniform_plane(representative == VP_ALWAYS));
  }
  if (predicate->kind == VP_PREDICATE_ZONE && !eval->view->has_zones) {
    return vp_slices_of(&vp_all_cells);
  }

  /* Every move tests the cells of its start, and most of that is true wherever the agent can be. So a literal in the
   * origin's own column is worth a pass to see whether it is uniform within `care`. */
  vp_pos at = term->is_far ? vp_raised(term->at, eval->far_y) : term->at;
  vp_slices cells = vp_shifted_planes_read(eval, representative, at);
  bool often_uniform = eval->care != &vp_all_cells && term->at.x == 0 && term->at.z == 0;
  if (often_uniform && cells.rows != vp_no_cells.rows && cells.rows != vp_all_cells.rows) {
    return reduce(eval, VP_TERM_AND, &cells, 1);
  }
  return cells;
}

/* A tile is often built after an edit, with the program long gone from the cache. Its misses should overlap. */
static VP_ALWAYS_INLINE void prefetch_terms(const vp_plane_eval *eval, const uint32_t *terms, uint32_t count) {
  for (uint32_t i = 0; i < count && i < VP_PLANE_EVAL_BATCH; i++) {
    VP_PREFETCH(&eval->program->terms.items[terms[i]].summary);
    VP_PREFETCH(&eval->scratch->terms.items[terms[i]].epoch);
  }
}

static VP_ALWAYS_INLINE bool is_memoized(const vp_plane_eval *eval, const vp_term *term, const vp_term_plane *memo,
                                         uint32_t epoch) {
  return memo->epoch == epoch && (!term->is_far || memo->far_y == eval->far_y);
}

/* NOLINTBEGIN(misc-no-recursion): terms are as deep as the rules, plus the halving of a box */
static vp_slices evaluate_group(vp_plane_eval *eval, vp_term_kind kind, const uint32_t *operands, uint32_t count);
static vp_slices evaluate_range(vp_plane_eval *eval, const vp_term *range, const vp_term_plane *memo);

/* Fills the term's memo. */
static VP_ALWAYS_INLINE void evaluate_term(vp_plane_eval *eval, const vp_term *term, vp_term_plane *memo) {
  if (term->kind == VP_TERM_LITERAL) {
    memo->cells = evaluate_literal(eval, term);
  } else if (term->kind <= VP_TERM_OR) {
    memo->cells = evaluate_group(eval, term->kind, eval->program->operands.items + term->first, term->count);
  } else {
    memo->cells = evaluate_range(eval, term, memo);
  }
  memo->epoch = eval->scratch->epoch;
  memo->far_y = eval->far_y;
}

/* The operand of a range, with the far end at `y`. */
static vp_slices evaluate_layer(vp_plane_eval *eval, const vp_term *range, int32_t y) {
  uint32_t operand = eval->program->operands.items[range->first];
  const vp_term *layer = &eval->program->terms.items[operand];
  vp_term_plane *memo = &eval->scratch->terms.items[operand];
  int32_t far_y = eval->far_y;
  eval->far_y = y;
  if (!is_memoized(eval, layer, memo, eval->scratch->epoch)) {
    evaluate_term(eval, layer, memo);
  }
  eval->far_y = far_y;
  return memo->cells;
}

/* The depths of a move come in order, so a range goes on from the shorter one in its memo, and reads each layer once.
 */
static vp_slices evaluate_range(vp_plane_eval *eval, const vp_term *range, const vp_term_plane *memo) {
  vp_term_kind kind = range->kind == VP_TERM_EVERY_LAYER ? VP_TERM_AND : VP_TERM_OR;
  const vp_plane *neutral = uniform_plane(kind == VP_TERM_AND);
  const vp_plane *absorbing = uniform_plane(kind == VP_TERM_OR);
  int32_t step = eval->far_y < 0 ? -1 : 1;
  int32_t end = eval->far_y + step;
  int32_t y = range->at.y;
  VP_ASSERT((end - y) * step > 0);

  vp_slices cells = vp_slices_of(neutral);
  if (memo->epoch == eval->scratch->epoch && vp_abs(memo->far_y) < vp_abs(eval->far_y)) {
    VP_ASSERT(memo->far_y * step > 0);
    cells = memo->cells;
    y = memo->far_y + step;
  }

  while (y != end && cells.rows != absorbing->rows) {
    vp_slices batch[VP_PLANE_EVAL_BATCH];
    batch[0] = cells;
    uint32_t batched = 1;
    for (; y != end && batched < VP_PLANE_EVAL_BATCH; y += step) {
      vp_slices layer = evaluate_layer(eval, range, y);
      if (layer.rows == absorbing->rows) {
        return layer;
      }
      if (layer.rows != neutral->rows) {
        batch[batched] = layer;
        batched++;
      }
    }
    if (batched > 1) {
      cells = reduce(eval, kind, batch, batched);
    }
  }
  return cells;
}

/* Operands are gathered into batches, so that one pass of a kernel takes many. */
static vp_slices evaluate_group(vp_plane_eval *eval, vp_term_kind kind, const uint32_t *operands, uint32_t count) {
  const vp_plane *neutral = uniform_plane(kind == VP_TERM_AND);
  const vp_plane *absorbing = uniform_plane(kind == VP_TERM_OR);
  vp_term_plane *memo = eval->scratch->terms.items;
  uint32_t epoch = eval->scratch->epoch;
  vp_slices batch[VP_PLANE_EVAL_BATCH];
  uint32_t batched = 0;
  bool reduced = false; /* the last in the batch is the result of a group */

  prefetch_terms(eval, operands, count);
  for (uint32_t i = 0; i < count; i++) {
    const vp_term *term = &eval->program->terms.items[operands[i]];

    /* This is never so in an "and", which needs all that its operands do. */
    if (term->summary.needs & eval->lacking) {
      continue;
    }
    vp_term_plane *operand = &memo[operands[i]];
    bool is_new = !is_memoized(eval, term, operand, epoch);

    /* The batch is also reduced before a new group, since what has come so far may spare all that work. */
    if (batched == VP_PLANE_EVAL_BATCH || (is_new && batched > 1 && term->kind != VP_TERM_LITERAL)) {
      batch[0] = reduce(eval, kind, batch, batched);
      if (batch[0].rows == absorbing->rows) {
        return batch[0];
      }
      batched = batch[0].rows != neutral->rows;
      reduced = true;
    }

    if (is_new) {
      evaluate_term(eval, term, operand);
    }
    if (operand->cells.rows == absorbing->rows) {
      return operand->cells;
    }
    if (operand->cells.rows != neutral->rows) {
      batch[batched] = operand->cells;
      batched++;
      reduced = term->kind != VP_TERM_LITERAL;
    }
  }

  if (batched == 1 && reduced) {
    return batch[0];
  }
  return batched ? reduce(eval, kind, batch, batched) : vp_slices_of(neutral);
}
/* NOLINTEND(misc-no-recursion) */

/* The result of a group is a whole plane, unlike a literal's, which may be a window on a shifted plane. */
static const vp_plane *plane_of_group(vp_slices slices) {
  VP_ASSERT(slices.stride == VP_CHUNK);
  return (const vp_plane *)(const void *)slices.rows;
}

/* Whether the palettes that a term may read have all that it needs. What they lack is noted for its operands, which
 * read no more than it does. */
static VP_ALWAYS_INLINE bool has_ingredients(vp_plane_eval *eval, vp_term_summary term) {
  if (!eval->inventory) {
    return true;
  }
  vp_ingredients found = vp_inventory_around(eval, term);
  eval->lacking = ~found;
  if (found & VP_INGREDIENT_UNLOADED) {
    eval->saw_unknown = true;
  }
  return !(term.needs & eval->lacking);
}

/* The cells of `care` where a term holds. Unless it is a memoized group, its ingredients must just have been found. */
static VP_ALWAYS_INLINE const vp_plane *cells_of_root(vp_plane_eval *eval, uint32_t term) {
  VP_ASSERT(term < eval->program->terms.count && term < eval->scratch->terms.count);
  const vp_term *definition = &eval->program->terms.items[term];
  vp_term_plane *memo = &eval->scratch->terms.items[term];
  bool is_literal = definition->kind == VP_TERM_LITERAL;
  if (!is_literal && !is_memoized(eval, definition, memo, eval->scratch->epoch)) {
    evaluate_term(eval, definition, memo);
  }
  const vp_plane *cells = plane_of_group(is_literal ? evaluate_group(eval, VP_TERM_AND, &term, 1) : memo->cells);
  return cells == &vp_all_cells ? eval->care : cells;
}

static const vp_plane *cells_of_term(vp_plane_eval *eval, uint32_t term, int32_t far_y) {
  if (eval->view->failed) {
    return &vp_no_cells;
  }
  eval->far_y = far_y;
  const vp_term *definition = &eval->program->terms.items[term];
  bool is_known = definition->kind != VP_TERM_LITERAL &&
                  is_memoized(eval, definition, &eval->scratch->terms.items[term], eval->scratch->epoch);
  if (!is_known && !has_ingredients(eval, vp_term_summary_at(definition, far_y))) {
    return &vp_no_cells;
  }
  return cells_of_root(eval, term);
}

const vp_plane *vp_plane_eval_term(vp_plane_eval *eval, uint32_t term) {
  VP_ASSERT(term < eval->program->terms.count && !eval->program->terms.items[term].is_far);
  return cells_of_term(eval, term, 0);
}

const vp_plane *vp_plane_eval_guard(vp_plane_eval *eval, const vp_compiled_move *move) {
  return cells_of_term(eval, move->guard, move->guard_far_y);
}

const vp_plane *vp_plane_eval_move(vp_plane_eval *eval, const vp_compiled_move *move) {
  if (eval->view->failed || !has_ingredients(eval, move->summary)) {
    return &vp_no_cells;
  }
  if (eval->view->failed || (eval->optimistic && (eval->lacking & VP_INGREDIENT_UNLOADED))) {
    return &vp_no_cells;
  }
  eval->far_y = move->far_y;
  return cells_of_root(eval, move->term);
}

const vp_plane *vp_plane_eval_doubtful(vp_plane_eval *eval) {
  return eval->inventory ? vp_inventory_near_unloaded(eval) : &vp_no_cells;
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

void vp_plane_eval_start(vp_plane_eval *eval, const vp_plane *care) {
  vp_plane_scratch *scratch = eval->scratch;
  eval->spare = NULL;
  eval->saw_unknown = false;
  eval->care = care;
  eval->care_bounds = vp_chunk_box(vp_at(0, 0, 0));
  if (care != &vp_all_cells) {
    eval->care_bounds = eval->kernels->bounds(care, eval->care_bounds);
  }
  VP_ASSERT(!vp_box_empty(eval->care_bounds));
  eval->lacking = 0;
  eval->inventory = NULL;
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
  VP_ASSERT(!eval->inventory);
  eval->care = care;
  if (care != &vp_all_cells) {
    forget_terms(eval->scratch);
  }
  if (eval->view->failed) {
    return;
  }

  vp_box bounds = eval->kernels->bounds(care, eval->care_bounds);
  if (!vp_box_empty(bounds)) {
    eval->care_bounds = bounds;
  }
  eval->inventory = vp_inventory_start(eval);
}

void vp_plane_scratch_free(vp_memory *memory, vp_plane_scratch *scratch) {
  VP_DISCARD(memory, scratch->terms);
  vp_arena_free(memory, &scratch->arena);
}
