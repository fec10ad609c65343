#include "rules/sieve.h"

/* The operands of a group that go through the kernel together. */
enum { BATCH = 16 };

void *vp_sieve_take(vp_sieve *sieve, size_t size) {
  void *taken = vp_arena_take(&sieve->view->world->memory, &sieve->scratch->arena, size);
  sieve->view->failed |= !taken;
  return taken;
}

vp_plane *vp_sieve_plane(vp_sieve *sieve) {
  vp_plane *plane = sieve->spare;
  sieve->spare = NULL;
  return plane ? plane : vp_sieve_take(sieve, sizeof *plane);
}

/* A plane that turned out uniform is used again. */
static const vp_plane *keep(vp_sieve *sieve, vp_plane *out, const vp_plane *result) {
  if (result != out) sieve->spare = out;
  return result;
}

typedef const vp_plane *(*combiner)(vp_plane *, const vp_plane *, const vp_plane *);

static const vp_plane *combine(vp_sieve *sieve, combiner kernel, const vp_plane *a, const vp_plane *b) {
  vp_plane *out = vp_sieve_plane(sieve);
  return out ? keep(sieve, out, kernel(out, a, b)) : &vp_no_cells;
}

const vp_plane *vp_sieve_both(vp_sieve *sieve, const vp_plane *a, const vp_plane *b) {
  if (a == &vp_no_cells || b == &vp_all_cells || a == b) return a;
  return b == &vp_no_cells || a == &vp_all_cells ? b : combine(sieve, sieve->kernels->both, a, b);
}

const vp_plane *vp_sieve_either(vp_sieve *sieve, const vp_plane *a, const vp_plane *b) {
  if (a == &vp_all_cells || b == &vp_no_cells || a == b) return a;
  return b == &vp_all_cells || a == &vp_no_cells ? b : combine(sieve, sieve->kernels->either, a, b);
}

const vp_plane *vp_sieve_without(vp_sieve *sieve, const vp_plane *a, const vp_plane *b) {
  if (a == &vp_no_cells || b == &vp_no_cells) return a;
  return b == &vp_all_cells || a == b ? &vp_no_cells : combine(sieve, sieve->kernels->without, a, b);
}

static const vp_plane *plane_of(vp_slices slices) { return (const vp_plane *)(const void *)slices.rows; }

/* A result that has every cell asked about is vp_all_cells, so that it drops out of an "and" and settles an "or". */
static vp_slices join(vp_sieve *sieve, bool every, const vp_slices *operands, uint32_t count) {
  vp_plane *out = vp_sieve_plane(sieve);
  if (!out) return vp_slices_of(&vp_no_cells);
  return vp_slices_of(
      keep(sieve, out, (every ? sieve->kernels->all_of : sieve->kernels->any_of)(out, operands, count, sieve->care)));
}

static vp_slices sift_literal(vp_sieve *sieve, const vp_term *term) {
  uint32_t sheet = sieve->traits->sheets->same_as[term->sheet];
  const vp_sheet *own = &sieve->program->sheets.items[term->sheet];
  if (own->of != VP_OF_CELLS) return vp_slices_of(sheet == VP_ALWAYS ? &vp_all_cells : &vp_no_cells);
  if (own->kind == VP_SHEET_ZONE && !sieve->view->has_zones) return vp_slices_of(&vp_all_cells);
  vp_slices cells = vp_bands_read(sieve, sheet, term->at);
  /* Every move asks about the cells of its start, and most of that is true of any place where the agent can be. */
  bool often_settled = sieve->care != &vp_all_cells && !term->at.x && !term->at.z;
  return often_settled && cells.rows != vp_no_cells.rows && cells.rows != vp_all_cells.rows
             ? join(sieve, true, &cells, 1)
             : cells;
}

/* NOLINTBEGIN(misc-no-recursion): terms are as deep as the rules, plus the halving of a box */
static vp_slices sift_group(vp_sieve *sieve, const uint32_t *operands, uint32_t count, bool every) {
  const vp_plane *neutral = every ? &vp_all_cells : &vp_no_cells, *settled = every ? &vp_no_cells : &vp_all_cells;
  vp_sifted *known = sieve->scratch->terms.items;
  uint32_t epoch = sieve->scratch->epoch, waiting = 0;
  vp_slices batch[BATCH];
  for (uint32_t i = 0; i < count; i++) {
    vp_sifted *operand = &known[operands[i]];
    const vp_term *term = &sieve->program->terms.items[operands[i]];
    /* What has come so far may spare the work of a whole group. */
    if (waiting == BATCH || (operand->epoch != epoch && term->kind != VP_TERM_LITERAL && waiting > 1)) {
      batch[0] = join(sieve, every, batch, waiting);
      if (batch[0].rows == settled->rows) return batch[0];
      waiting = batch[0].rows != neutral->rows;
    }
    if (operand->epoch != epoch)
      *operand =
          (vp_sifted){term->kind == VP_TERM_LITERAL ? sift_literal(sieve, term)
                                                    : sift_group(sieve, sieve->program->operands.items + term->first,
                                                                 term->count, term->kind == VP_TERM_AND),
                      epoch};
    if (operand->cells.rows == settled->rows) return operand->cells;
    batch[waiting] = operand->cells;
    waiting += operand->cells.rows != neutral->rows;
  }
  return waiting ? join(sieve, every, batch, waiting) : vp_slices_of(neutral);
}
/* NOLINTEND(misc-no-recursion) */

const vp_plane *vp_sift(vp_sieve *sieve, uint32_t term) {
  if (sieve->view->failed) return &vp_no_cells;
  const vp_term *own = &sieve->program->terms.items[term];
  vp_sifted *sifted = &sieve->scratch->terms.items[term];
  if (own->kind != VP_TERM_LITERAL && sifted->epoch != sieve->scratch->epoch)
    *sifted = (vp_sifted){
        sift_group(sieve, sieve->program->operands.items + own->first, own->count, own->kind == VP_TERM_AND),
        sieve->scratch->epoch};
  const vp_plane *cells = plane_of(own->kind == VP_TERM_LITERAL ? sift_group(sieve, &term, 1, true) : sifted->cells);
  return cells == &vp_all_cells ? sieve->care : cells;
}

static void forget_terms(vp_sieve_scratch *scratch) {
  if (++scratch->epoch) return;
  for (uint32_t i = 0; i < scratch->terms.count; i++) scratch->terms.items[i].epoch = 0;
  scratch->epoch = 1;
}

void vp_sieve_start(vp_sieve *sieve) {
  vp_sieve_scratch *scratch = sieve->scratch;
  uint32_t count = sieve->program->terms.count;
  sieve->spare = NULL;
  sieve->saw_unknown = false;
  sieve->care = &vp_all_cells;
  forget_terms(scratch);
  sieve->view->failed |= !VP_RESERVE(&sieve->view->world->memory, scratch->terms, count);
  if (sieve->view->failed) return;
  for (; scratch->terms.count < count; scratch->terms.count++) scratch->terms.items[scratch->terms.count].epoch = 0;
  vp_bands_start(sieve);
}

void vp_sieve_narrow(vp_sieve *sieve, const vp_plane *care) {
  sieve->care = care;
  if (care != &vp_all_cells) forget_terms(sieve->scratch);
}

void vp_sieve_scratch_free(vp_memory *memory, vp_sieve_scratch *scratch) {
  VP_DISCARD(memory, scratch->terms);
  vp_arena_free(memory, &scratch->arena);
}
