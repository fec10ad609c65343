#include "rules/sheets.h"

#include <string.h>

static bool has_property(const vp_traits *traits, vp_sheet sheet, vp_material material, bool hopeful) {
  const vp_trait *trait = vp_trait_of(traits, material);
  if (vp_trait_is(trait, VP_TAG_UNLOADED)) {
    if (sheet.kind == VP_SHEET_FLAG && sheet.value > VP_TRAIT_STOPS) return false;
    if (sheet.kind == VP_SHEET_FLAG && sheet.value == VP_TRAIT_STOPS) return sheet.negated;
    return hopeful || (sheet.kind == VP_SHEET_FLAG && sheet.value == VP_TAG_UNLOADED && !sheet.negated);
  }
  return (sheet.kind == VP_SHEET_FLAG ? vp_trait_is(trait, sheet.value) : vp_trait_has(traits, trait, sheet.value)) !=
         sheet.negated;
}

/* The parts of a sheet come before it, and are in the row already. */
static bool holds(const vp_traits *traits, vp_sheet sheet, uint32_t row) {
  const vp_sheet_table *table = traits->sheets;
  vp_material own = row ? (vp_material)(row - 1) : VP_UNKNOWN;
  switch (sheet.kind) {
  case VP_SHEET_BLANK: return sheet.negated;
  case VP_SHEET_ZONE: return false;
  case VP_SHEET_BOTH: return vp_sheet_holds(table, row, sheet.value) && vp_sheet_holds(table, row, sheet.other);
  case VP_SHEET_EITHER: return vp_sheet_holds(table, row, sheet.value) || vp_sheet_holds(table, row, sheet.other);
  default:
    return has_property(traits, sheet,
                        sheet.of == VP_OF_CELLS ? own
                        : sheet.of == VP_OF_AIR ? VP_AIR
                                                : VP_PLACED,
                        !row);
  }
}

/* Parts the sheets that this row tells apart. Going down leaves the lower ones as they were, to be compared with. */
static void tell_apart(vp_sheet_table *table, uint32_t count, uint32_t row) {
  for (uint32_t sheet = count; sheet--;) {
    uint32_t was = table->same_as[sheet], first = was;
    while (table->same_as[first] != was || vp_sheet_holds(table, row, first) != vp_sheet_holds(table, row, sheet))
      first++;
    table->same_as[sheet] = first;
  }
}

bool vp_sheets_tabulate(vp_memory *memory, const vp_program *program, vp_traits *traits, const vp_traits *old) {
  uint32_t count = program->sheets.count, words = (count + 63) / 64, rows = traits->count + 1;
  uint32_t kept = old && old->redefinitions == traits->redefinitions ? old->count + 1 : 0;
  vp_sheet_table *table = traits->sheets =
      vp_alloc_zero(memory, sizeof *table + (size_t)rows * words * sizeof(uint64_t) + count * sizeof(uint32_t));
  if (!table) return false;
  table->words = words;
  table->same_as = (uint32_t *)(table->rows + (size_t)rows * words);
  if (kept) memcpy(table->rows, old->sheets->rows, (size_t)kept * words * sizeof(uint64_t));
  for (uint32_t i = 0; i < count; i++)
    table->same_as[i] = kept ? old->sheets->same_as[i] : program->sheets.items[i].kind == VP_SHEET_ZONE ? i : 0;
  for (uint32_t row = kept; row < rows; row++) {
    for (uint32_t i = 0; i < count; i++)
      table->rows[(size_t)row * words + i / 64] |= (uint64_t)holds(traits, program->sheets.items[i], row) << i % 64;
    tell_apart(table, count, row);
  }
  return true;
}
