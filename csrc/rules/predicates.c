#include "rules/predicates.h"

#include <string.h>

#include "base/map.h"
#include "base/tuning.h"

/* An unloaded cell fails a test of a tag and its opposite alike or, in an optimistic run, passes both. In either run it
 * stops no drop scan, and has none of the later flags. */
static bool holds_when_unloaded(vp_predicate predicate, bool optimistic) {
  if (predicate.kind != VP_PREDICATE_FLAG) {
    return optimistic;
  }
  if (predicate.value > VP_TRAIT_STOPS) {
    return false;
  }
  if (predicate.value == VP_TRAIT_STOPS) {
    return predicate.negated;
  }
  return optimistic || (predicate.value == VP_TAG_UNLOADED && !predicate.negated);
}

static vp_material material_tested(vp_predicate predicate, uint32_t row) {
  switch (predicate.of) {
  case VP_OF_AIR:
    return VP_AIR;
  case VP_OF_PLACED:
    return VP_PLACED;
  default:
    return row == VP_OPTIMISTIC_ROW ? VP_UNKNOWN : (vp_material)(row - VP_FIRST_MATERIAL_ROW);
  }
}

static bool tag_or_flag_holds(const vp_traits *traits, vp_predicate predicate, uint32_t row) {
  const vp_trait *trait = vp_trait_of(traits, material_tested(predicate, row));
  if (vp_trait_is(trait, VP_TAG_UNLOADED)) {
    return holds_when_unloaded(predicate, row == VP_OPTIMISTIC_ROW);
  }
  bool has = predicate.kind == VP_PREDICATE_FLAG ? vp_trait_is(trait, predicate.value)
                                                 : vp_trait_has(traits, trait, predicate.value);
  return has != predicate.negated;
}

/* The parts of a joined predicate come before it, and are in the row already. */
static bool evaluate_predicate(const vp_traits *traits, vp_predicate predicate, uint32_t row) {
  const vp_predicate_table *table = traits->predicates;
  switch (predicate.kind) {
  case VP_PREDICATE_CONSTANT:
    return predicate.negated;
  case VP_PREDICATE_ZONE:
    return false;
  case VP_PREDICATE_BOTH:
    return vp_predicate_holds(table, row, predicate.value) && vp_predicate_holds(table, row, predicate.other);
  case VP_PREDICATE_EITHER:
    return vp_predicate_holds(table, row, predicate.value) || vp_predicate_holds(table, row, predicate.other);
  default:
    return tag_or_flag_holds(traits, predicate, row);
  }
}

static bool is_row_of_unloaded(uint32_t row) {
  return row == VP_OPTIMISTIC_ROW || row == vp_predicate_row(VP_UNKNOWN, false);
}

static void fill_row(const vp_program *program, vp_traits *traits, uint32_t row) {
  vp_predicate_table *table = traits->predicates;
  uint64_t *bits = table->rows + (size_t)row * table->words;
  for (uint32_t i = 0; i < program->predicates.count; i++) {
    if (evaluate_predicate(traits, program->predicates.items[i], row)) {
      bits[i / 64] |= (uint64_t)1 << (i % 64);
      table->ingredients[row] |= program->predicates.items[i].needs;
    }
  }
  if (is_row_of_unloaded(row)) {
    table->ingredients[row] |= VP_INGREDIENT_UNLOADED;
  }
}

/* Splits the classes that this row tells apart. Going down leaves the lower predicates in their old classes, to be
 * compared with. */
static void refine_classes(vp_predicate_table *table, uint32_t count, uint32_t row) {
  for (uint32_t remaining = count; remaining > 0; remaining--) {
    uint32_t predicate = remaining - 1;
    uint32_t old_class = table->same_as[predicate];
    bool holds = vp_predicate_holds(table, row, predicate);

    uint32_t first = old_class;
    while (table->same_as[first] != old_class || vp_predicate_holds(table, row, first) != holds) {
      VP_ASSERT(first < predicate); /* The predicate itself ends the search, at the latest. */
      first++;
    }
    table->same_as[predicate] = first;
  }
}

static const uint64_t *own_tags_of(const vp_traits *traits, uint32_t material) {
  return traits->own_tags + (size_t)material * traits->words;
}

/* Predicates see nothing of a material but its flags and its tags. */
static bool same_flags_and_tags(const vp_traits *traits, uint32_t a, uint32_t b) {
  return traits->items[a].flags == traits->items[b].flags &&
         memcmp(own_tags_of(traits, a), own_tags_of(traits, b), traits->words * sizeof(uint64_t)) == 0;
}

/* Gives a material's row the contents of an equal one's, if `remembered` has that. If not, it takes this row. */
static bool try_copy_row(vp_traits *traits, uint32_t row, uint32_t remembered[VP_COMPILE_REMEMBERED_ROWS]) {
  uint32_t material = row - VP_FIRST_MATERIAL_ROW;
  uint64_t flags = traits->items[material].flags;
  uint64_t hash = vp_hash_bytes(own_tags_of(traits, material), traits->words * sizeof(uint64_t), 0);
  hash = vp_hash_bytes(&flags, sizeof flags, hash);
  uint32_t *known = &remembered[hash % VP_COMPILE_REMEMBERED_ROWS];
  if (*known == VP_OPTIMISTIC_ROW || !same_flags_and_tags(traits, *known - VP_FIRST_MATERIAL_ROW, material)) {
    *known = row;
    return false;
  }

  vp_predicate_table *table = traits->predicates;
  size_t words = table->words;
  memcpy(table->rows + row * words, table->rows + *known * words, words * sizeof(uint64_t));
  table->ingredients[row] = table->ingredients[*known];
  return true;
}

/* A row that is copied splits no class. Those of unloaded cells have an ingredient of their own, and are never copies.
 */
static void fill_rows(const vp_program *program, vp_traits *traits, uint32_t first) {
  uint32_t remembered[VP_COMPILE_REMEMBERED_ROWS] = {VP_OPTIMISTIC_ROW};
  for (uint32_t row = first; row < VP_FIRST_MATERIAL_ROW + traits->count; row++) {
    if (is_row_of_unloaded(row) || !try_copy_row(traits, row, remembered)) {
      fill_row(program, traits, row);
      refine_classes(traits->predicates, program->predicates.count, row);
    }
  }
}

bool vp_predicates_tabulate(vp_memory *memory, const vp_program *program, vp_traits *traits, const vp_traits *old) {
  VP_ASSERT(!traits->predicates);
  uint32_t count = program->predicates.count;
  uint32_t words = (count + 63) / 64;
  uint32_t rows = VP_FIRST_MATERIAL_ROW + traits->count;
  size_t row_size = words * sizeof(uint64_t);
  size_t size = rows * (row_size + sizeof(vp_ingredients)) + count * sizeof(uint32_t);
  vp_predicate_table *table = vp_alloc_zero(memory, sizeof *table + size);
  if (!table) {
    return false;
  }
  table->words = words;
  table->same_as = (uint32_t *)(table->rows + (size_t)rows * words);
  table->ingredients = table->same_as + count;
  traits->predicates = table;

  uint32_t kept = 0;
  if (old && old->redefinitions == traits->redefinitions) {
    VP_ASSERT(old->count <= traits->count && old->predicates->words == words);
    kept = VP_FIRST_MATERIAL_ROW + old->count;
    memcpy(table->rows, old->predicates->rows, kept * row_size);
    memcpy(table->same_as, old->predicates->same_as, count * sizeof(uint32_t));
    memcpy(table->ingredients, old->predicates->ingredients, kept * sizeof(vp_ingredients));
  } else {
    /* All start in one class, but for those of zones, which do not depend on the material. */
    for (uint32_t i = 0; i < count; i++) {
      table->same_as[i] = program->predicates.items[i].kind == VP_PREDICATE_ZONE ? i : VP_NEVER;
    }
  }

  fill_rows(program, traits, kept);
  return true;
}
