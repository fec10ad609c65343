/* The truth table of a program's predicates, with a row for each material, so that the plane evaluator tests a palette
 * entry with one look-up.
 *
 * Most predicates differ only in form: where nothing is a hazard, "solid and no hazard" has the cells of "solid". So
 * the table also sorts them into equivalence classes, by partition refinement, and a class shares its planes. */
#ifndef VP_RULES_PREDICATES_H
#define VP_RULES_PREDICATES_H

#include "rules/program.h"
#include "rules/traits.h"

typedef struct vp_predicate_table {
  uint32_t words;              /* in a row, which has a bit for each predicate */
  uint32_t *same_as;           /* for each predicate, the first that no material tells apart from it */
  vp_ingredients *ingredients; /* for each row, those that its material has */
  uint64_t rows[];
} vp_predicate_table;

/* The first row is that of unloaded cells in an optimistic run. The materials' rows follow. */
enum { VP_OPTIMISTIC_ROW, VP_FIRST_MATERIAL_ROW };

/* The row of a material that the traits know. */
static inline uint32_t vp_predicate_row(vp_material material, bool optimistic) {
  return optimistic && material == VP_UNKNOWN ? VP_OPTIMISTIC_ROW : VP_FIRST_MATERIAL_ROW + (uint32_t)material;
}

static inline bool vp_predicate_holds(const vp_predicate_table *table, uint32_t row, uint32_t predicate) {
  return (table->rows[(size_t)row * table->words + predicate / 64] >> (predicate % 64)) & 1;
}

/* Gives new traits their table. It copies what it can from `old`, which may be NULL. False without memory. */
bool vp_predicates_tabulate(vp_memory *memory, const vp_program *program, vp_traits *traits, const vp_traits *old);

#endif
