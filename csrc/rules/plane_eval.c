#include "rules/plane_eval.h"

#include "rules/predicates.h"
#include "rules/shifted_planes.h"

/* The operands of a group that go through the kernel together. */
enum { BATCH = 16 };

/* A plane that turned out uniform is used again. */
static const vp_plane *keep(vp_plane_eval *plane_eval, vp_plane *out, const vp_plane *result) {
  if (result != out) {
    plane_eval->spare = out;
  }
  return result;
}

typedef const vp_plane *(*combiner)(vp_plane *, const vp_plane *, const vp_plane *);

static const vp_plane *combine(vp_plane_eval *plane_eval, combiner kernel, const vp_plane *a, const vp_plane *b) {
  vp_plane *out = vp_plane_eval_plane(plane_eval);
  return out ? keep(plane_eval, out, kernel(out, a, b)) : &vp_no_cells;
}

const vp_plane *vp_plane_eval_both(vp_plane_eval *plane_eval, const vp_plane *a, const vp_plane *b) {
  if (a == &vp_no_cells || b == &vp_all_cells || a == b) {
    return a;
  }
  return b == &vp_no_cells || a == &vp_all_cells ? b : combine(plane_eval, plane_eval->kernels->both, a, b);
}

const vp_plane *vp_plane_eval_either(vp_plane_eval *plane_eval, const vp_plane *a, const vp_plane *b) {
  if (a == &vp_all_cells || b == &vp_no_cells || a == b) {
    return a;
  }
  return b == &vp_all_cells || a == &vp_no_cells ? b : combine(plane_eval, plane_eval->kernels->either, a, b);
}

const vp_plane *vp_plane_eval_without(vp_plane_eval *plane_eval, const vp_plane *a, const vp_plane *b) {
  if (a == &vp_no_cells || b == &vp_no_cells) {
    return a;
  }
  return b == &vp_all_cells || a == b ? &vp_no_cells : combine(plane_eval, plane_eval->kernels->without, a, b);
}

static const vp_plane *plane_of(vp_slices slices) {
  return (const vp_plane *)(const void *)slices.rows;
}

/* A result that has every cell asked about is vp_all_cells, so that it drops out of an "and" and settles an "or". */
static vp_slices join(vp_plane_eval *plane_eval, bool every, const vp_slices *operands, uint32_t count) {
  vp_plane *out = vp_plane_eval_plane(plane_eval);
  if (!out) {
    return vp_slices_of(&vp_no_cells);
  }
  return vp_slices_of(keep(
      plane_eval, out,
      (every ? plane_eval->kernels->all_of : plane_eval->kernels->any_of)(out, operands, count, plane_eval->care)));
}

static vp_slices sift_literal(vp_plane_eval *plane_eval, const vp_term *term) {
  uint32_t predicate = plane_eval->traits->predicates->same_as[term->predicate];
  const vp_predicate *own = &plane_eval->program->predicates.items[term->predicate];
  if (own->of != VP_OF_CELLS) {
    return vp_slices_of(predicate == VP_ALWAYS ? &vp_all_cells : &vp_no_cells);
  }
  if (own->kind == VP_PREDICATE_ZONE && !plane_eval->view->has_zones) {
    return vp_slices_of(&vp_all_cells);
  }
  vp_slices cells = vp_shifted_planes_read(plane_eval, predicate, term->at);
  /* Every move asks about the cells of its start, and most of that is true of any place where the agent can be. */
  bool often_settled = plane_eval->care != &vp_all_cells && !term->at.x && !term->at.z;
  return often_settled && cells.rows != vp_no_cells.rows && cells.rows != vp_all_cells.rows
             ? join(plane_eval, true, &cells, 1)
             : cells;
}

/* NOLINTBEGIN(misc-no-recursion): terms are as deep as the rules, plus the halving of a box */
static vp_slices sift_group(vp_plane_eval *plane_eval, const uint32_t *operands, uint32_t count, bool every) {
  const vp_plane *neutral = every ? &vp_all_cells : &vp_no_cells;
  const vp_plane *settled = every ? &vp_no_cells : &vp_all_cells;
  vp_term_plane *known = plane_eval->scratch->terms.items;
  uint32_t epoch = plane_eval->scratch->epoch;
  uint32_t waiting = 0;
  vp_slices batch[BATCH];
  for (uint32_t i = 0; i < count; i++) {
    vp_term_plane *operand = &known[operands[i]];
    const vp_term *term = &plane_eval->program->terms.items[operands[i]];
    /* What has come so far may spare the work of a whole group. */
    if (waiting == BATCH || (operand->epoch != epoch && term->kind != VP_TERM_LITERAL && waiting > 1)) {
      batch[0] = join(plane_eval, every, batch, waiting);
      if (batch[0].rows == settled->rows) {
        return batch[0];
      }
      waiting = batch[0].rows != neutral->rows;
    }
    if (operand->epoch != epoch) {
      *operand = (vp_term_plane){term->kind == VP_TERM_LITERAL
                                     ? sift_literal(plane_eval, term)
                                     : sift_group(plane_eval, plane_eval->program->operands.items + term->first,
                                                  term->count, term->kind == VP_TERM_AND),
                                 epoch};
    }
    if (operand->cells.rows == settled->rows) {
      return operand->cells;
    }
    batch[waiting] = operand->cells;
    waiting += operand->cells.rows != neutral->rows;
  }
  return waiting ? join(plane_eval, every, batch, waiting) : vp_slices_of(neutral);
}
/* NOLINTEND(misc-no-recursion) */

const vp_plane *vp_plane_eval_term(vp_plane_eval *plane_eval, uint32_t term) {
  if (plane_eval->view->failed) {
    return &vp_no_cells;
  }
  const vp_term *own = &plane_eval->program->terms.items[term];
  vp_term_plane *sifted = &plane_eval->scratch->terms.items[term];
  if (own->kind != VP_TERM_LITERAL && sifted->epoch != plane_eval->scratch->epoch) {
    *sifted = (vp_term_plane){
        sift_group(plane_eval, plane_eval->program->operands.items + own->first, own->count, own->kind == VP_TERM_AND),
        plane_eval->scratch->epoch};
  }
  const vp_plane *cells =
      plane_of(own->kind == VP_TERM_LITERAL ? sift_group(plane_eval, &term, 1, true) : sifted->cells);
  return cells == &vp_all_cells ? plane_eval->care : cells;
}

static void forget_terms(vp_plane_scratch *scratch) {
  if (++scratch->epoch) {
    return;
  }
  for (uint32_t i = 0; i < scratch->terms.count; i++) {
    scratch->terms.items[i].epoch = 0;
  }
  scratch->epoch = 1;
}

void vp_plane_eval_start(vp_plane_eval *plane_eval) {
  vp_plane_scratch *scratch = plane_eval->scratch;
  uint32_t count = plane_eval->program->terms.count;
  plane_eval->spare = NULL;
  plane_eval->saw_unknown = false;
  plane_eval->care = &vp_all_cells;
  forget_terms(scratch);
  plane_eval->view->failed |= !VP_RESERVE(&plane_eval->view->world->memory, scratch->terms, count);
  if (plane_eval->view->failed) {
    return;
  }
  for (; scratch->terms.count < count; scratch->terms.count++) {
    scratch->terms.items[scratch->terms.count].epoch = 0;
  }
  vp_shifted_planes_start(plane_eval);
}

void vp_plane_eval_narrow(vp_plane_eval *plane_eval, const vp_plane *care) {
  plane_eval->care = care;
  if (care != &vp_all_cells) {
    forget_terms(plane_eval->scratch);
  }
}

void vp_plane_scratch_free(vp_memory *memory, vp_plane_scratch *scratch) {
  VP_DISCARD(memory, scratch->terms);
  vp_arena_free(memory, &scratch->arena);
}

const vp_plane *vp_plane_eval_select(vp_plane_eval *plane_eval, vp_chunk_data data, uint32_t predicate) {
  return vp_select_cells(plane_eval, data, predicate);
}
