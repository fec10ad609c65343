/* A program's sheets, worked out for each material. Most differ in words alone: where nothing is a hazard, "solid and
 * no hazard" has the cells of "solid". Sheets that no material tells apart go by the number of the first. */
#ifndef VP_RULES_SHEETS_H
#define VP_RULES_SHEETS_H

#include "rules/program.h"
#include "rules/traits.h"

typedef struct vp_sheet_table {
  uint32_t words;    /* in a row, which has a bit for each sheet */
  uint32_t *same_as; /* of each sheet */
  uint64_t rows[];   /* first that of unloaded cells in a hopeful run, then each material's */
} vp_sheet_table;

/* The row of a material that the traits know. */
static inline uint32_t vp_sheet_row(vp_material material, bool hopeful) {
  return hopeful && material == VP_UNKNOWN ? 0 : material + 1u;
}

static inline bool vp_sheet_holds(const vp_sheet_table *table, uint32_t row, uint32_t sheet) {
  return table->rows[(size_t)row * table->words + sheet / 64] >> sheet % 64 & 1;
}

/* Gives new traits their table. Takes over what it can from `old`, which may be NULL. False without memory. */
bool vp_sheets_tabulate(vp_memory *memory, const vp_program *program, vp_traits *traits, const vp_traits *old);

#endif
