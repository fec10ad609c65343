#include "rules/move_eval.h"

#include "base/tuning.h"

/* ---- Geometry ---- */

/* The side that an offset along x or z alone points to. */
static int side_towards(vp_pos by) {
  if (by.x != 0) {
    return by.x > 0 ? VP_EAST : VP_WEST;
  }
  return by.z > 0 ? VP_NORTH : VP_SOUTH;
}

/* The height of the feet at `pos` as they cross to or from the body whose footprint is `by` away. That is lower than
 * `feet` at the low edge of a stair, which only a move along one axis can use. */
static int32_t feet_at_edge(vp_cell_eval *eval, vp_pos pos, vp_pos by, int32_t feet) {
  bool along_one_axis = (by.x != 0) != (by.z != 0);
  if (feet == 0 || !along_one_axis) {
    return feet;
  }

  int side = side_towards(by);
  vp_box footprint = vp_box_shift(eval->rules->body, pos);
  footprint.max.y = pos.y;
  vp_box other = vp_box_shift(footprint, by);
  int32_t height = 0;
  VP_EACH (cell, footprint) {
    const vp_shape *here = vp_eval_shape(eval, cell);
    const vp_shape *below = vp_eval_shape(eval, vp_raised(cell, -1));
    if (here->low) {
      height = vp_max(height, vp_has_column(other, cell.x, cell.z) ? here->top : here->edge[side]);
    }
    height = vp_max(height, below->top - VP_SIXTEENTHS);
  }
  return height;
}

/* Raises the crossing over the low blocks in `layer` that lie under neither end. */
static void clear_low_blocks(vp_cell_eval *eval, vp_pos start, int32_t layer, vp_swept *swept) {
  VP_EACH (column, swept->columns) {
    if (vp_has_column(swept->start, column.x, column.z) || vp_has_column(swept->end, column.x, column.z)) {
      continue;
    }
    const vp_shape *passed = vp_eval_shape(eval, vp_add(start, vp_raised(column, layer)));
    if (passed->low) {
      swept->crossing = vp_max(swept->crossing, layer * VP_SIXTEENTHS + passed->top);
    }
  }
}

/* Sets the result's `feet`, `rise` and `swept`. */
static void measure(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, int32_t dy,
                    vp_move_result *result) {
  vp_pos by = vp_directed_move_offset(move, dy);
  vp_pos end = vp_add(start, by);
  int32_t start_feet = vp_eval_feet(eval, start);
  result->feet = vp_eval_feet(eval, end);
  result->swept = vp_swept_by(eval->rules, move, dy, start_feet, result->feet);

  int32_t leaving = feet_at_edge(eval, start, by, start_feet);
  int32_t entering = dy * VP_SIXTEENTHS + feet_at_edge(eval, end, vp_sub(start, end), result->feet);
  result->rise = entering - leaving;

  if (!move->sweeps_box && vp_traits_have_shapes(eval->traits)) {
    result->swept.crossing = vp_max(leaving, entering);
    clear_low_blocks(eval, start, vp_max(dy, 0), &result->swept);
  }
}

/* ---- Costs ---- */

static bool holds_hazard(vp_cell_eval *eval, vp_box cells) {
  VP_EACH (cell, cells) {
    if (vp_trait_is(vp_eval_cell(eval, cell), VP_TAG_HAZARD)) {
      return true;
    }
  }
  return false;
}

/* An edit leaves air or a placed block, which an agent's overrides could make hazards too. */
static bool edits_leave_hazards(const vp_traits *traits) {
  return vp_trait_is(vp_trait_of(traits, VP_AIR), VP_TAG_HAZARD) ||
         vp_trait_is(vp_trait_of(traits, VP_PLACED), VP_TAG_HAZARD);
}

/* Skips the chunks whose palettes have no hazard, which no log would show. */
static bool chunks_hold_hazard(vp_cell_eval *eval, vp_box cells) {
  VP_ASSERT(!eval->log);
  vp_box chunks = vp_box_chunks(cells);
  VP_EACH (chunk, chunks) {
    bool listed = vp_palette_has(eval->traits, vp_view_chunk_at(eval->view, chunk)->data, VP_TAG_HAZARD);
    if (listed && holds_hazard(eval, vp_box_intersection(cells, vp_chunk_box(chunk)))) {
      return true;
    }
  }
  return false;
}

bool vp_eval_near_hazard(vp_cell_eval *eval, vp_pos pos) {
  vp_box cells = vp_hazard_box(eval->rules, pos);
  if (edits_leave_hazards(eval->traits)) {
    return holds_hazard(eval, cells);
  }
  if (!eval->log) {
    return chunks_hold_hazard(eval, cells);
  }

  /* A probe sees the cells as they are. An assumed edit can only take a hazard away. */
  vp_log_probe(eval->log, pos);
  vp_cell_eval unedited = {.rules = eval->rules, .traits = eval->traits, .view = eval->view};
  return chunks_hold_hazard(&unedited, cells) && (eval->assumed.edit == VP_EDIT_NONE || holds_hazard(eval, cells));
}

/* Whether it is a solid that this agent digs or opens, and so is never in. */
static bool is_removed_on_entry(const vp_rules *rules, const vp_trait *trait) {
  if (!vp_trait_is(trait, VP_TAG_SOLID)) {
    return false;
  }
  return (vp_rules_make_edit(rules, VP_EDIT_DIG) && vp_trait_is(trait, VP_TAG_DIGGABLE)) ||
         (vp_rules_make_edit(rules, VP_EDIT_OPEN) && vp_trait_is(trait, VP_TAG_DOOR));
}

/* Applies the factors of the cell that the feet are in, and of the one below if they rest on it. */
static uint32_t scale_by_ground(vp_cell_eval *eval, vp_pos end, int32_t feet, uint32_t cost) {
  const vp_trait *here = vp_eval_cell(eval, end);
  const vp_trait *below = vp_eval_cell(eval, vp_raised(end, -1));
  if (here->shape.low) {
    return vp_scaled(cost, here->cost);
  }

  if (!is_removed_on_entry(eval->rules, here)) {
    cost = vp_scaled(cost, here->cost);
  }
  bool rests_on_below = !below->shape.low && below->shape.top == VP_SIXTEENTHS + feet;
  return rests_on_below ? vp_scaled(cost, below->cost) : cost;
}

uint32_t vp_eval_factored_cost(vp_cell_eval *eval, vp_pos end, int32_t feet, uint32_t base_cost) {
  uint32_t cost = scale_by_ground(eval, end, feet, base_cost);

  uint32_t zone_count;
  const vp_zone *zones = vp_eval_zones(eval, end, &zone_count);
  for (uint32_t i = 0; i < zone_count; i++) {
    const vp_zone *zone = &zones[i];
    if (vp_box_has(zone->box, end)) {
      cost = vp_scaled(cost, zone->cost);
    }
  }

  if (eval->rules->margin && vp_eval_near_hazard(eval, end)) {
    cost = vp_scaled(cost, eval->rules->margin_cost);
  }
  return cost;
}

static uint64_t dig_time(vp_cell_eval *eval, vp_pos start, const vp_swept *swept) {
  uint64_t total = 0;
  VP_EACH (column, swept->columns) {
    vp_span span = vp_swept_column(swept, column.x, column.z);
    for (int32_t y = vp_div16(span.low) - 1; y * VP_SIXTEENTHS < span.high; y++) {
      const vp_trait *trait = vp_eval_swept_cell(eval, start, swept, vp_raised(column, y));
      if (trait) {
        total += trait->dig;
      }
    }
  }
  return total;
}

static uint32_t total_cost(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, vp_pos end,
                           const vp_move_result *result) {
  uint64_t cost = vp_eval_factored_cost(eval, end, result->feet, vp_directed_move_cost(move, result->rise));
  if (move->edit == VP_EDIT_DIG) {
    cost += dig_time(eval, start, &result->swept);
  }
  return vp_capped(cost);
}

/* ---- The checks ---- */

/* Whether the position is of a listed type whose edit is in the set `edits`. */
static vp_tribool is_of_types(vp_cell_eval *eval, vp_type_list list, vp_pos pos, uint32_t edits) {
  const vp_rules *rules = eval->rules;
  vp_tribool answer = VP_NO;
  for (uint32_t i = 0; i < list.count && answer != VP_YES; i++) {
    uint32_t type = vp_type_list_at(rules, list, i);
    if (edits & vp_edit_bit(rules->types.items[type].edit)) {
      answer = vp_either(answer, vp_eval_type(eval, type, pos));
    }
  }
  return answer;
}

static bool is_forbidden(vp_cell_eval *eval, const vp_directed_move *move, vp_pos cell) {
  uint32_t zone_count;
  const vp_zone *zones = vp_eval_zones(eval, cell, &zone_count);
  for (uint32_t i = 0; i < zone_count; i++) {
    const vp_zone *zone = &zones[i];
    if (vp_box_has(zone->box, cell) &&
        vp_zone_forbids(zone->forbid_all, zone->forbid, eval->rules->needs.items[move->owner])) {
      return true;
    }
  }
  return false;
}

static bool hits_shape(vp_cell_eval *eval, vp_pos start, const vp_swept *swept) {
  if (!vp_traits_have_shapes(eval->traits)) {
    return false;
  }
  vp_box cells = vp_swept_cells(swept);
  VP_EACH (offset, cells) {
    const vp_trait *trait = vp_eval_swept_cell(eval, start, swept, offset);
    if (trait && vp_trait_is(trait, VP_TRAIT_SHAPED)) {
      return true;
    }
  }
  return false;
}

/* Whether a full cell lies between the end's own cell and the layer below the start, both included. */
static bool drop_is_blocked(vp_cell_eval *eval, vp_pos end, int32_t dy) {
  for (int32_t above = 0; above < -dy; above++) {
    if (vp_eval_stops(eval, vp_raised(end, above))) {
      return true;
    }
  }
  return false;
}

/* The move's `when` and its drop scan. A move with no `when` must still not pass through a shape. */
static vp_tribool sweep_is_clear(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, vp_pos end,
                                 const vp_swept *swept) {
  vp_tribool answer = move->when == VP_NO_RULE ? vp_yes_if(!hits_shape(eval, start, swept))
                                               : vp_eval_rule(eval, move->when, start, move->turn, swept);
  int32_t dy = end.y - start.y;
  if (answer != VP_NO && vp_directed_move_scans_down(move, dy) && drop_is_blocked(eval, end, dy)) {
    return VP_NO;
  }
  return answer;
}

/* The cells allow an edit or not; a zone may forbid it besides, which is a later refusal. */
typedef struct {
  vp_tribool possible;
  bool forbidden;
} edit_check;

static edit_check check_placing(vp_cell_eval *eval, const vp_directed_move *move, vp_pos end) {
  vp_pos cell = vp_raised(end, -1);
  const vp_trait *under = vp_eval_cell(eval, cell);
  vp_tribool open = vp_trait_is(under, VP_TAG_UNLOADED) ? VP_MAYBE : vp_yes_if(vp_trait_is(under, VP_TAG_OPEN));
  return (edit_check){open, is_forbidden(eval, move, cell)};
}

/* Digging or opening needs some cell to remove, and every such cell to be removable. */
static edit_check check_removing(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start,
                                 const vp_swept *swept) {
  vp_box cells = vp_swept_cells(swept);
  vp_tribool some = VP_NO;
  vp_tribool all = VP_YES;
  bool forbidden = false;
  VP_EACH (offset, cells) {
    const vp_trait *trait = vp_eval_swept_cell(eval, start, swept, offset);
    if (!trait) {
      continue;
    }
    if (vp_trait_is(trait, VP_TAG_UNLOADED)) {
      some = vp_either(some, VP_MAYBE);
      all = VP_MAYBE;
    }
    if (!vp_trait_is(trait, vp_edit_tag(move->edit))) {
      continue;
    }

    if (move->edit == VP_EDIT_DIG && !vp_trait_is(trait, VP_TAG_DIGGABLE)) {
      return (edit_check){VP_NO, forbidden};
    }
    if (is_forbidden(eval, move, vp_add(start, offset))) {
      forbidden = true;
    }
    some = VP_YES;
  }
  return (edit_check){vp_both(some, all), forbidden};
}

static edit_check check_edit(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, vp_pos end,
                             const vp_swept *swept) {
  switch (move->edit) {
  case VP_EDIT_NONE:
    return (edit_check){VP_YES, false};
  case VP_EDIT_PLACE:
    return check_placing(eval, move, end);
  default:
    return check_removing(eval, move, start, swept);
  }
}

/* Runs the checks in order, and gives the first that fails. Each narrows the result's answer. */
static vp_refusal run_checks(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, vp_pos end,
                             vp_move_result *result) {
  if (result->answer == VP_NO) {
    return VP_REFUSED_FROM;
  }
  result->answer = vp_both(result->answer, is_of_types(eval, move->into, end, VP_AFTER_ANY_EDIT));
  if (result->answer == VP_NO) {
    return VP_REFUSED_INTO;
  }

  measure(eval, move, start, end.y - start.y, result);
  if (move->rises && (result->rise < move->min_rise || result->rise > move->max_rise)) {
    return VP_REFUSED_RISE;
  }
  result->answer = vp_both(result->answer, vp_eval_rule(eval, move->finish, end, move->turn, NULL));
  if (result->answer == VP_NO) {
    return VP_REFUSED_FINISH;
  }
  result->answer = vp_both(result->answer, sweep_is_clear(eval, move, start, end, &result->swept));
  if (result->answer == VP_NO) {
    return VP_REFUSED_WHEN;
  }

  edit_check edit = check_edit(eval, move, start, end, &result->swept);
  result->answer = vp_both(result->answer, edit.possible);
  if (result->answer == VP_NO) {
    return VP_REFUSED_EDIT;
  }
  if (edit.forbidden || is_forbidden(eval, move, end)) {
    return VP_REFUSED_ZONE;
  }
  return VP_NOT_REFUSED;
}

/* ---- Whole moves ---- */

/* `may_start` is whether the start is of a type that the move leaves. */
static vp_move_result evaluate_from(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, int32_t dy,
                                    vp_tribool may_start) {
  vp_pos end = vp_add(start, vp_directed_move_offset(move, dy));
  vp_move_result result = {.answer = may_start, .assumed = eval->assumed.edit};
  result.refusal = run_checks(eval, move, start, end, &result);
  if (result.refusal == VP_NOT_REFUSED) {
    result.cost = total_cost(eval, move, start, end, &result);
  } else {
    result.answer = VP_NO;
  }
  return result;
}

/* The move from a cell of a type that has an edit, with that edit taken as made. */
static vp_move_result evaluate_from_edited(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, int32_t dy,
                                           uint32_t type, vp_tribool is_of_type) {
  /* Where the agent can be without the edit, it may have come without it. */
  vp_tribool may_start = vp_both(is_of_type, vp_opposite_answer(vp_eval_place(eval, start, VP_WITHOUT_EDIT)));

  vp_eval_assume(eval, eval->rules->types.items[type].edit, start);
  if (!vp_type_list_has(eval->rules, move->from, type)) {
    may_start = vp_both(may_start, is_of_types(eval, move->from, start, VP_WITHOUT_EDIT));
  }
  vp_move_result result = evaluate_from(eval, move, start, dy, may_start);
  vp_eval_assume(eval, VP_EDIT_NONE, start);
  if (result.answer == VP_NO) {
    return result;
  }

  /* The end must be a node of the graph, which is built on the cells as they are. */
  vp_pos end = vp_add(start, vp_directed_move_offset(move, dy));
  result.answer = vp_both(result.answer, vp_eval_place(eval, end, vp_directed_move_may_end_after(move)));
  if (result.answer == VP_NO) {
    result.refusal = VP_REFUSED_INTO;
  }
  return result;
}

vp_move_result vp_eval_move(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, int32_t dy) {
  VP_ASSERT(vp_directed_move_allows_dy(move, dy));
  VP_ASSERT(eval->assumed.edit == VP_EDIT_NONE);
  const vp_rules *rules = eval->rules;
  if (dy == 0 && move->by.x == 0 && move->by.z == 0) {
    return (vp_move_result){.answer = VP_NO, .refusal = VP_REFUSED_FROM};
  }

  vp_move_result best = evaluate_from(eval, move, start, dy, is_of_types(eval, move->from, start, VP_WITHOUT_EDIT));
  if (!rules->edits) {
    return best;
  }

  for (uint32_t type = 0; type < rules->types.count && best.answer != VP_YES; type++) {
    if (rules->types.items[type].edit == VP_EDIT_NONE) {
      continue;
    }
    vp_tribool is_of_type = vp_eval_type(eval, type, start);
    if (is_of_type == VP_NO) {
      continue;
    }
    vp_move_result other = evaluate_from_edited(eval, move, start, dy, type, is_of_type);
    if (other.answer > best.answer || (best.answer == VP_NO && other.refusal > best.refusal)) {
      best = other;
    }
  }
  return best;
}

bool vp_eval_may_move(vp_cell_eval *eval, const vp_directed_move *move, vp_pos pos, bool ending) {
  /* An assumed edit could change what the tests below read, so it rules nothing out. */
  bool edits = eval->rules->edits != 0;
  if (ending) {
    return edits || is_of_types(eval, move->into, pos, VP_AFTER_ANY_EDIT) != VP_NO;
  }
  if (edits && vp_eval_place(eval, pos, VP_ONLY_AFTER_EDIT) != VP_NO) {
    return true;
  }

  if (is_of_types(eval, move->from, pos, VP_WITHOUT_EDIT) == VP_NO) {
    return false;
  }
  return move->min_dy > -VP_LONG_DROP || vp_eval_rule(eval, move->when, pos, move->turn, NULL) != VP_NO;
}

/* ---- Edits ---- */

void vp_eval_list_removals(vp_cell_eval *eval, vp_edit_kind edit, vp_pos start, const vp_swept *swept, uint32_t step,
                           vp_edits *edits) {
  VP_ASSERT(edit == VP_EDIT_DIG || edit == VP_EDIT_OPEN);
  vp_box cells = vp_swept_cells(swept);
  for (int32_t y = cells.max.y; y >= cells.min.y; y--) {
    VP_EACH (column, swept->columns) {
      vp_pos offset = vp_raised(column, y);
      const vp_trait *trait = vp_eval_swept_cell(eval, start, swept, offset);
      if (!trait || !vp_trait_is(trait, vp_edit_tag(edit))) {
        continue;
      }
      if (!VP_PUSH(&eval->view->world->memory, *edits, (vp_edit){step, edit, vp_add(start, offset)})) {
        eval->view->failed = true;
        return;
      }
    }
  }
}

void vp_eval_list_edits(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, int32_t dy,
                        const vp_move_result *result, uint32_t step, vp_edits *edits) {
  VP_ASSERT(result->answer != VP_NO);
  if (move->edit == VP_EDIT_NONE) {
    return;
  }
  if (move->edit == VP_EDIT_PLACE) {
    vp_pos under_end = vp_add(start, vp_directed_move_offset(move, dy - 1));
    if (!VP_PUSH(&eval->view->world->memory, *edits, (vp_edit){step, VP_EDIT_PLACE, under_end})) {
      eval->view->failed = true;
    }
    return;
  }

  vp_eval_assume(eval, result->assumed, start);
  vp_eval_list_removals(eval, move->edit, start, &result->swept, step, edits);
  vp_eval_assume(eval, VP_EDIT_NONE, start);
}
