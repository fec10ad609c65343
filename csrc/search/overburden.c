#include "search/overburden.h"

/* One column alone could be a shaft that the agent has come down, or a tree. */
static const vp_pos COLUMNS[] = {{0, 0, 0}, {1, 0, 1}, {1, 0, -1}, {-1, 0, 1}, {-1, 0, -1}};
enum { COLUMN_COUNT = sizeof COLUMNS / sizeof *COLUMNS };

/* The mean time to dig a cell of this layer, or 0 unless most of it is rock. */
static uint64_t dig_time_of_layer(vp_cell_eval *eval, vp_pos pos) {
  uint64_t total = 0;
  uint32_t count = 0;
  for (uint32_t i = 0; i < COLUMN_COUNT; i++) {
    const vp_trait *trait = vp_eval_cell(eval, vp_add(pos, COLUMNS[i]));
    if (vp_trait_is(trait, VP_TAG_SOLID) && vp_trait_is(trait, VP_TAG_DIGGABLE)) {
      total += trait->dig;
      count++;
    }
  }
  return 2 * count > COLUMN_COUNT ? total / count : 0;
}

vp_overburden vp_measure_overburden(vp_cell_eval *eval, vp_pos pos, int32_t highest, bool rising) {
  const vp_rules *rules = eval->rules;
  int32_t height = (int32_t)fmin((double)highest - pos.y, VP_THICKEST_OVERBURDEN);
  if (!vp_rules_make_edit(rules, VP_EDIT_DIG)) {
    return (vp_overburden){0};
  }

  uint64_t total = 0;
  int32_t thickness = 0;
  for (int32_t y = 0; y < height; y++) {
    uint64_t dig_time = dig_time_of_layer(eval, vp_raised(pos, y));
    total += dig_time;
    thickness = dig_time > 0 ? y + 1 : thickness;
  }
  if (thickness == 0) {
    return (vp_overburden){0};
  }

  /* With no blocks to stand on, the way up is a stair, which takes the body's height out of each layer. */
  bool by_stairs = rising && !vp_rules_make_edit(rules, VP_EDIT_PLACE);
  uint64_t cells_a_layer = by_stairs ? (uint64_t)rules->body.max.y + 1 : 1;
  uint64_t cell_cost = total * cells_a_layer * VP_OVERBURDEN_PERCENT / 100 / (uint32_t)thickness;
  return (vp_overburden){pos.y + thickness, vp_capped(cell_cost)};
}
