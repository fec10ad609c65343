/* A program's predicates, worked out for each material. Most differ in words alone: where nothing is a hazard, "solid
 * and no hazard" has the cells of "solid". Predicates that no material tells apart go by the number of the first. */
#ifndef VP_RULES_PREDICATES_H
#define VP_RULES_PREDICATES_H

#include "rules/program.h"
#include "rules/traits.h"

typedef struct vp_predicate_table {
  uint32_t words;    /* in a row, which has a bit for each predicate */
  uint32_t *same_as; /* of each predicate */
  uint64_t rows[];   /* first that of unloaded cells in a optimistic run, then each material's */
} vp_predicate_table;

/* The row of a material that the traits know. */
static inline uint32_t vp_predicate_row(vp_material material, bool optimistic) {
  return optimistic && material == VP_UNKNOWN ? 0 : material + 1u;
}

static inline bool vp_predicate_holds(const vp_predicate_table *table, uint32_t row, uint32_t predicate) {
  return table->rows[(size_t)row * table->words + predicate / 64] >> predicate % 64 & 1;
}

/* Gives new traits their table. Takes over what it can from `old`, which may be NULL. False without memory. */
bool vp_predicates_tabulate(vp_memory *memory, const vp_program *program, vp_traits *traits, const vp_traits *old);

#endif
