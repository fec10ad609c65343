#include "rules/sieve.h"

#include <string.h>

/* One sheet over one column of chunks. Rows run along y through all the layers, so that any 16 of them are one run. */
typedef struct vp_stack {
  uint16_t *rows; /* [z][y] */
  struct layer {
    const vp_plane *plane;
    bool copied;
  } layers[];
} stack;

void *vp_sieve_take(vp_sieve *sieve, size_t size) {
  void *taken = vp_arena_take(&sieve->view->world->memory, &sieve->scratch->arena, size);
  sieve->view->failed |= !taken;
  return taken;
}

static void *take_zero(vp_sieve *sieve, size_t size) {
  void *taken = vp_sieve_take(sieve, size);
  return taken ? memset(taken, 0, size) : NULL;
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
  return b == &vp_no_cells || a == &vp_all_cells ? b : combine(sieve, sieve->view->world->kernels->both, a, b);
}

const vp_plane *vp_sieve_either(vp_sieve *sieve, const vp_plane *a, const vp_plane *b) {
  if (a == &vp_all_cells || b == &vp_no_cells || a == b) return a;
  return b == &vp_all_cells || a == &vp_no_cells ? b : combine(sieve, sieve->view->world->kernels->either, a, b);
}

const vp_plane *vp_sieve_without(vp_sieve *sieve, const vp_plane *a, const vp_plane *b) {
  if (a == &vp_no_cells || b == &vp_no_cells) return a;
  return b == &vp_all_cells || a == b ? &vp_no_cells : combine(sieve, sieve->view->world->kernels->without, a, b);
}

static bool passes(vp_sieve *sieve, vp_sheet sheet, vp_material material) {
  const vp_trait *trait = vp_trait_of(sieve->traits, material);
  if (vp_trait_is(trait, VP_TAG_UNLOADED)) {
    sieve->saw_unknown = true;
    if (sheet.kind == VP_SHEET_FLAG && sheet.value > VP_TRAIT_STOPS) return false;
    if (sheet.kind == VP_SHEET_FLAG && sheet.value == VP_TRAIT_STOPS) return sheet.negated;
    return sieve->hopeful || (sheet.kind == VP_SHEET_FLAG && sheet.value == VP_TAG_UNLOADED && !sheet.negated);
  }
  return (sheet.kind == VP_SHEET_FLAG ? vp_trait_is(trait, sheet.value)
                                      : vp_trait_has(sieve->traits, trait, sheet.value)) != sheet.negated;
}

/* Matches the palette's entries that pass, or those that fail, whichever are fewer. */
static const vp_plane *select_cells(vp_sieve *sieve, vp_block block, vp_sheet sheet) {
  const vp_kernels *kernels = sieve->view->world->kernels;
  uint32_t count, passing = 0;
  const vp_material *palette = vp_block_palette(&block, &count);
  for (uint32_t i = 0; i < count; i++) passing += passes(sieve, sheet, palette[i]);
  if (!passing || passing == count) return passing ? &vp_all_cells : &vp_no_cells;
  vp_plane *out = vp_sieve_plane(sieve);
  if (!out) return &vp_no_cells;
  bool matched = 2 * passing <= count;
  memset(out, 0, sizeof *out);
  for (uint32_t i = 0; i < count; i++)
    if (passes(sieve, sheet, palette[i]) == matched) kernels->match(out, block.cells->planes, block.cells->bits, i);
  return keep(sieve, out, matched ? kernels->settle(out) : kernels->without(out, &vp_all_cells, out));
}

const vp_plane *vp_sieve_flagged(vp_sieve *sieve, vp_block block, uint32_t flag) {
  return select_cells(sieve, block, (vp_sheet){VP_SHEET_FLAG, VP_OF_CELLS, flag, false});
}

static const vp_plane *allowed_cells(vp_sieve *sieve, const vp_sight *sight, uint32_t type) {
  vp_plane *out = sight->zone_count ? vp_sieve_plane(sieve) : NULL;
  if (!out) return &vp_all_cells;
  vp_box chunk = vp_chunk_box(sight->entry.key);
  memset(out, 0, sizeof *out);
  for (uint32_t i = 0; i < sight->zone_count; i++) {
    const vp_zone *zone = &sieve->view->zones.items[sight->first_zone + i];
    vp_box part = vp_box_meet(zone->box, chunk);
    if (vp_zone_forbids(zone->forbid_all, zone->forbid, sieve->rules->needs.items[type]))
      vp_plane_paint(out, (vp_box){vp_sub(part.min, chunk.min), vp_sub(part.max, chunk.min)});
  }
  return keep(sieve, out, sieve->view->world->kernels->without(out, &vp_all_cells, out));
}

static size_t layer_count(const vp_sieve *sieve) { return (size_t)(sieve->chunks.max.y - sieve->chunks.min.y) + 1; }

static stack *stack_at(vp_sieve *sieve, uint32_t sheet, int32_t x, int32_t z) {
  vp_pos size = vp_add(vp_sub(sieve->chunks.max, sieve->chunks.min), vp_at(1, 1, 1));
  stack **slot = &sieve->stacks[((int32_t)sheet * size.z + z - sieve->chunks.min.z) * size.x + x - sieve->chunks.min.x];
  if (!*slot) *slot = take_zero(sieve, sizeof(stack) + layer_count(sieve) * sizeof(struct layer));
  return *slot;
}

static const vp_plane *layer_plane(vp_sieve *sieve, stack *s, uint32_t sheet_index, vp_pos near) {
  struct layer *layer = &s->layers[near.y - sieve->chunks.min.y];
  if (layer->plane) return layer->plane;
  vp_sheet sheet = sieve->program->sheets.items[sheet_index];
  const vp_sight *sight = vp_view_chunk(sieve->view, vp_add(sieve->chunk, near));
  return layer->plane = sheet.kind == VP_SHEET_ZONE ? allowed_cells(sieve, sight, sheet.value)
                                                    : select_cells(sieve, sight->block, sheet);
}

/* The rows of a stack from `y` up, for the slices from `z` on. */
static vp_slices slices_of(vp_sieve *sieve, stack *s, int32_t y, int32_t z) {
  size_t stride = 16 * layer_count(sieve), first = (size_t)(y - 16 * sieve->chunks.min.y);
  if (!(y & 15)) return (vp_slices){s->layers[first / 16].plane->rows + (ptrdiff_t)16 * z, 16};
  if (!s->rows) s->rows = vp_sieve_take(sieve, 16 * stride * sizeof *s->rows);
  if (!s->rows) return (vp_slices){vp_no_cells.rows, 0};
  for (size_t index = first / 16; index <= first / 16 + 1; index++) {
    struct layer *layer = &s->layers[index];
    for (size_t slice = 0; !layer->copied && slice < 16; slice++)
      memcpy(s->rows + slice * stride + 16 * index, layer->plane->rows + 16 * slice, 16 * sizeof *s->rows);
    layer->copied = true;
  }
  return (vp_slices){s->rows + (size_t)z * stride + first, stride};
}

static const vp_plane *sift_literal(vp_sieve *sieve, const vp_term *term) {
  vp_sheet sheet = sieve->program->sheets.items[term->sheet];
  if (sheet.of != VP_OF_CELLS)
    return passes(sieve, sheet, sheet.of == VP_OF_AIR ? VP_AIR : VP_PLACED) ? &vp_all_cells : &vp_no_cells;
  vp_box near = vp_box_chunks(vp_box_shift(vp_chunk_box(vp_at(0, 0, 0)), term->at));
  stack *stacks[2][2];
  const vp_plane *common = NULL;
  bool uniform = true;
  for (vp_pos at = near.min; at.z <= near.max.z; at.z++)
    for (at.x = near.min.x; at.x <= near.max.x; at.x++) {
      stack *s = stacks[at.z - near.min.z][at.x - near.min.x] = stack_at(sieve, term->sheet, at.x, at.z);
      if (!s) return &vp_no_cells;
      for (at.y = near.min.y; at.y <= near.max.y; at.y++) {
        const vp_plane *plane = layer_plane(sieve, s, term->sheet, at);
        uniform &= !common || (plane == common && (plane == &vp_no_cells || plane == &vp_all_cells));
        common = plane;
      }
    }
  vp_plane *out = uniform ? NULL : vp_sieve_plane(sieve);
  if (!out) return uniform ? common : &vp_no_cells;
  int32_t z = term->at.z & 15, wide = near.max.x - near.min.x;
  for (int32_t part = 0; part <= near.max.z - near.min.z; part++) {
    /* NOLINTBEGIN(clang-analyzer-core.CallAndMessage): the loop above has set a stack for each column of `near`. */
    vp_slices low = slices_of(sieve, stacks[part][0], term->at.y, part ? 0 : z),
              high = wide ? slices_of(sieve, stacks[part][1], term->at.y, part ? 0 : z) : low;
    /* NOLINTEND(clang-analyzer-core.CallAndMessage) */
    sieve->view->world->kernels->shift(out, (uint32_t)(part ? 16 - z : 0), (uint32_t)(part ? z : 16 - z), low, high,
                                       (uint32_t)term->at.x & 15);
  }
  return out;
}

/* NOLINTBEGIN(misc-no-recursion): terms are as deep as the rules, plus the halving of a box */
static const vp_plane *sift_group(vp_sieve *sieve, const vp_term *term) {
  const vp_kernels *kernels = sieve->view->world->kernels;
  bool every = term->kind == VP_TERM_AND;
  const vp_plane *neutral = every ? &vp_all_cells : &vp_no_cells, *settled = every ? &vp_no_cells : &vp_all_cells,
                 *result = neutral;
  vp_plane *out = NULL;
  for (uint32_t i = 0; i < term->count && result != settled; i++) {
    const vp_plane *operand = vp_sift(sieve, sieve->program->operands.items[term->first + i]);
    if (operand == neutral) continue;
    if (result == neutral || operand == settled) {
      result = operand;
      continue;
    }
    if (!out) out = vp_sieve_plane(sieve);
    if (!out) return &vp_no_cells;
    result = (every ? kernels->both : kernels->either)(out, result, operand);
  }
  return out ? keep(sieve, out, result) : result;
}

const vp_plane *vp_sift(vp_sieve *sieve, uint32_t term) {
  if (!sieve->stacks) return &vp_no_cells;
  vp_sifted *sifted = &sieve->scratch->terms.items[term];
  if (sifted->epoch == sieve->scratch->epoch) return sifted->plane;
  const vp_term *own = &sieve->program->terms.items[term];
  *sifted = (vp_sifted){own->kind == VP_TERM_LITERAL ? sift_literal(sieve, own) : sift_group(sieve, own),
                        sieve->scratch->epoch};
  return sifted->plane;
}
/* NOLINTEND(misc-no-recursion) */

void vp_sieve_start(vp_sieve *sieve) {
  vp_sieve_scratch *scratch = sieve->scratch;
  uint32_t count = sieve->program->terms.count;
  sieve->stacks = NULL;
  sieve->spare = NULL;
  sieve->saw_unknown = false;
  if (!++scratch->epoch) scratch->terms.count = 0, scratch->epoch = 1;
  sieve->view->failed |= !VP_RESERVE(&sieve->view->world->memory, scratch->terms, count);
  if (sieve->view->failed) return;
  for (; scratch->terms.count < count; scratch->terms.count++) scratch->terms.items[scratch->terms.count].epoch = 0;
  sieve->chunks = vp_box_chunks(vp_box_grow(vp_chunk_box(vp_at(0, 0, 0)), sieve->program->reach));
  size_t columns = (size_t)vp_box_volume(sieve->chunks) / layer_count(sieve);
  sieve->stacks = take_zero(sieve, sieve->program->sheets.count * columns * sizeof(stack *));
}

void vp_sieve_scratch_free(vp_memory *memory, vp_sieve_scratch *scratch) {
  VP_DISCARD(memory, scratch->terms);
  vp_arena_free(memory, &scratch->arena);
}
