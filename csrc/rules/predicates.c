#include "rules/predicates.h"

#include <string.h>

static bool has_property(const vp_traits *traits, vp_predicate predicate, vp_material material, bool optimistic) {
  const vp_trait *trait = vp_trait_of(traits, material);
  if (vp_trait_is(trait, VP_TAG_UNLOADED)) {
    if (predicate.kind == VP_PREDICATE_FLAG && predicate.value > VP_TRAIT_STOPS) {
      return false;
    }
    if (predicate.kind == VP_PREDICATE_FLAG && predicate.value == VP_TRAIT_STOPS) {
      return predicate.negated;
    }
    return optimistic ||
           (predicate.kind == VP_PREDICATE_FLAG && predicate.value == VP_TAG_UNLOADED && !predicate.negated);
  }
  return (predicate.kind == VP_PREDICATE_FLAG ? vp_trait_is(trait, predicate.value)
                                              : vp_trait_has(traits, trait, predicate.value)) != predicate.negated;
}

/* The parts of a predicate come before it, and are in the row already. */
static bool holds(const vp_traits *traits, vp_predicate predicate, uint32_t row) {
  const vp_predicate_table *table = traits->predicates;
  vp_material own = row ? (vp_material)(row - 1) : VP_UNKNOWN;
  switch (predicate.kind) {
  case VP_PREDICATE_BLANK:
    return predicate.negated;
  case VP_PREDICATE_ZONE:
    return false;
  case VP_PREDICATE_BOTH:
    return vp_predicate_holds(table, row, predicate.value) && vp_predicate_holds(table, row, predicate.other);
  case VP_PREDICATE_EITHER:
    return vp_predicate_holds(table, row, predicate.value) || vp_predicate_holds(table, row, predicate.other);
  default:
    return has_property(traits, predicate,
                        predicate.of == VP_OF_CELLS ? own
                        : predicate.of == VP_OF_AIR ? VP_AIR
                                                    : VP_PLACED,
                        !row);
  }
}

/* Parts the predicates that this row tells apart. Going down leaves the lower ones as they were, to be compared with.
 */
static void tell_apart(vp_predicate_table *table, uint32_t count, uint32_t row) {
  for (uint32_t predicate = count; predicate--;) {
    uint32_t was = table->same_as[predicate];
    uint32_t first = was;
    while (table->same_as[first] != was ||
           vp_predicate_holds(table, row, first) != vp_predicate_holds(table, row, predicate)) {
      first++;
    }
    table->same_as[predicate] = first;
  }
}

bool vp_predicates_tabulate(vp_memory *memory, const vp_program *program, vp_traits *traits, const vp_traits *old) {
  uint32_t count = program->predicates.count;
  uint32_t words = (count + 63) / 64;
  uint32_t rows = traits->count + 1;
  uint32_t kept = old && old->redefinitions == traits->redefinitions ? old->count + 1 : 0;
  vp_predicate_table *table = traits->predicates =
      vp_alloc_zero(memory, sizeof *table + (size_t)rows * words * sizeof(uint64_t) + count * sizeof(uint32_t));
  if (!table) {
    return false;
  }
  table->words = words;
  table->same_as = (uint32_t *)(table->rows + (size_t)rows * words);
  if (kept) {
    memcpy(table->rows, old->predicates->rows, (size_t)kept * words * sizeof(uint64_t));
  }
  for (uint32_t i = 0; i < count; i++) {
    table->same_as[i] = kept                                                     ? old->predicates->same_as[i]
                        : program->predicates.items[i].kind == VP_PREDICATE_ZONE ? i
                                                                                 : 0;
  }
  for (uint32_t row = kept; row < rows; row++) {
    for (uint32_t i = 0; i < count; i++) {
      table->rows[(size_t)row * words + i / 64] |= (uint64_t)holds(traits, program->predicates.items[i], row) << i % 64;
    }
    tell_apart(table, count, row);
  }
  return true;
}
