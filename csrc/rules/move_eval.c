#include "rules/move_eval.h"

#include "base/tuning.h"
#include "rules/collision.h"

/* ---- Geometry ---- */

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

/* The top of the highest of a cell's panels that the body would cross, but for those above `limit`; or 0. */
static int32_t highest_hurdle(const vp_shape *shape, const vp_swept *swept, vp_pos offset, int32_t limit) {
  vp_span body = {swept->crossing, swept->crossing + swept->height};
  int32_t highest = 0;
  for (int side = 0; side < VP_SIDES; side++) {
    vp_span panel = vp_panel_span(&shape->panels[side], offset.y);
    vp_pos beyond = vp_add(offset, vp_towards_side(side));
    if (panel.high <= limit && vp_spans_overlap(body, panel) && vp_has_column(swept->columns, beyond.x, beyond.z)) {
      highest = vp_max(highest, panel.high);
    }
  }
  return highest;
}

/* Raises the crossing over the panels in the way, and gives how far they are above `leaving`. It goes no higher than
 * feet in `layer` could be, so that it reads no more cells than any other move. */
static int32_t clear_hurdles(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, int32_t leaving,
                             vp_swept *swept) {
  int32_t layer = vp_max(swept->by.y, 0);
  int32_t limit = vp_min(leaving + move->max_hurdle, (layer + 1) * VP_SIXTEENTHS);
  vp_box cells = swept->columns;
  cells.min.y = layer - 1;
  cells.max.y = layer;

  int32_t highest = 0;
  VP_EACH (offset, cells) {
    highest = vp_max(highest, highest_hurdle(vp_eval_shape(eval, vp_add(start, offset)), swept, offset, limit));
  }
  if (highest <= swept->crossing) {
    return 0;
  }
  swept->crossing = highest;
  return highest - leaving;
}

/* Sets the result's `feet`, `rise`, `hurdle` and `swept`. */
static void measure(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, int32_t dy,
                    vp_move_result *result) {
  vp_pos by = vp_directed_move_offset(move, dy);
  vp_pos end = vp_add(start, by);
  int32_t start_feet = vp_eval_feet(eval, start);
  result->feet = vp_eval_feet(eval, end);
  result->swept = vp_swept_by(eval->rules, move, dy, start_feet, result->feet);

  result->swept.start_shift = vp_eval_shift(eval, start, start_feet);
  result->swept.end_shift = vp_eval_shift(eval, end, result->feet);

  int32_t leaving = vp_eval_feet_at_edge(eval, start, by, start_feet);
  int32_t entering = dy * VP_SIXTEENTHS + vp_eval_feet_at_edge(eval, end, vp_sub(start, end), result->feet);
  result->rise = entering - leaving;

  if (!move->sweeps_box && vp_traits_have_shapes(eval->traits)) {
    result->swept.crossing = vp_max(leaving, entering);
    /* A body on a ledge is still over what pokes through that, when it reaches into the next column. */
    if (result->swept.crossing < result->swept.start_feet) {
      result->swept.crossing = vp_max(result->swept.crossing, vp_eval_feet_from_below(eval, start));
    }
    if (result->swept.crossing < result->swept.end_feet) {
      result->swept.crossing = vp_max(result->swept.crossing, dy * VP_SIXTEENTHS + vp_eval_feet_from_below(eval, end));
    }
    clear_low_blocks(eval, start, vp_max(dy, 0), &result->swept);
  }
  if (move->max_hurdle > 0 && !move->sweeps_box && vp_traits_have_panels(eval->traits)) {
    result->hurdle = clear_hurdles(eval, move, start, leaving, &result->swept);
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

/* The factor of one of the body's cells. A low block in the lowest layer is a floor, and is not dug. */
static uint32_t factor_of_cell(vp_cell_eval *eval, vp_pos end, vp_pos offset) {
  const vp_trait *trait = vp_eval_cell(eval, vp_add(end, offset));
  bool is_floor = offset.y == 0 && trait->shape.low;
  return is_floor || !is_removed_on_entry(eval->rules, trait) ? trait->cost : VP_ONE;
}

/* The factor of the solid under one cell of the body's lowest layer, if the feet rest on it. */
static uint32_t factor_of_floor(vp_cell_eval *eval, vp_pos end, int32_t feet, vp_pos offset) {
  vp_pos under = vp_raised(offset, -1);
  const vp_trait *below = vp_eval_cell(eval, vp_add(end, under));
  if (below->cost == VP_ONE || !vp_trait_is(below, VP_TAG_SOLID) ||
      vp_eval_cell(eval, vp_add(end, offset))->shape.low) {
    return VP_ONE;
  }
  return vp_eval_rests_on(eval, end, feet, under) ? below->cost : VP_ONE;
}

/* What slows any part of the body slows all of it, but only the position's own column can speed it up. */
static uint32_t slower_of(uint32_t own, uint32_t other) {
  return other > VP_ONE && other > own ? other : own;
}

/* Applies one factor for the cells that the body is in, and one for those that it rests on. */
static uint32_t scale_by_ground(vp_cell_eval *eval, vp_pos end, int32_t feet, uint32_t cost) {
  uint32_t of_cells = factor_of_cell(eval, end, vp_at(0, 0, 0));
  uint32_t of_floor = factor_of_floor(eval, end, feet, vp_at(0, 0, 0));
  if (eval->traits->any_flags >> VP_TRAIT_COSTLY & 1) {
    vp_box body = eval->rules->body;
    body.max.y = vp_div16(feet + eval->rules->height - 1);
    VP_EACH (offset, body) {
      of_cells = slower_of(of_cells, factor_of_cell(eval, end, offset));
      if (offset.y == 0) {
        of_floor = slower_of(of_floor, factor_of_floor(eval, end, feet, offset));
      }
    }
  }
  return vp_scaled(vp_scaled(cost, of_cells), of_floor);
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
  if (move->digs) {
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
  vp_tribool open = vp_trait_is(under, VP_TAG_UNLOADED) ? VP_MAYBE : vp_yes_if(vp_takes_block(under, move->wet));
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

    if (move->digs && !vp_trait_is(trait, VP_TAG_DIGGABLE)) {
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
  edit_check check = {VP_YES, false};
  if (move->edit == VP_EDIT_PLACE) {
    check = check_placing(eval, move, end);
  }
  if (check.possible != VP_NO && vp_directed_move_removal(move) != VP_EDIT_NONE) {
    edit_check removing = check_removing(eval, move, start, swept);
    check = (edit_check){vp_both(check.possible, removing.possible), check.forbidden || removing.forbidden};
  }
  return check;
}

/* Runs the checks in order, and gives the first that fails. Each narrows the result's answer. */
static vp_refusal run_checks(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, vp_pos end,
                             uint32_t waived, vp_move_result *result) {
  if (result->answer == VP_NO) {
    return VP_REFUSED_FROM;
  }
  if (!(waived & VP_WAIVE_INTO)) {
    result->answer = vp_both(result->answer, is_of_types(eval, move->into, end, VP_AFTER_ANY_EDIT));
  }
  if (result->answer == VP_NO) {
    return VP_REFUSED_INTO;
  }

  measure(eval, move, start, end.y - start.y, result);
  if (move->rises && (result->rise < move->min_rise || result->rise > move->max_rise)) {
    return VP_REFUSED_RISE;
  }
  if (result->hurdle < move->min_hurdle) {
    return VP_REFUSED_HURDLE;
  }
  result->answer = vp_both(result->answer, vp_eval_rule(eval, move->finish, end, move->turn, NULL));
  if (result->answer == VP_NO) {
    return VP_REFUSED_FINISH;
  }
  result->answer = vp_both(result->answer, sweep_is_clear(eval, move, start, end, &result->swept));
  if (result->answer == VP_NO) {
    return VP_REFUSED_WHEN;
  }

  edit_check edit = {VP_YES, false};
  if (!(waived & VP_WAIVE_EDIT)) {
    edit = check_edit(eval, move, start, end, &result->swept);
  }
  result->answer = vp_both(result->answer, edit.possible);
  if (result->answer == VP_NO) {
    return VP_REFUSED_EDIT;
  }
  if (edit.forbidden || (!move->escapes && is_forbidden(eval, move, end))) {
    return VP_REFUSED_ZONE;
  }
  return VP_NOT_REFUSED;
}

/* ---- Whole moves ---- */

/* `may_start` is whether the start is of a type that the move leaves. */
static vp_move_result evaluate_from(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, int32_t dy,
                                    vp_tribool may_start, uint32_t waived) {
  vp_pos end = vp_add(start, vp_directed_move_offset(move, dy));
  vp_move_result result = {.answer = may_start, .assumed = eval->assumed.edit};
  result.refusal = run_checks(eval, move, start, end, waived, &result);
  if (result.refusal == VP_NOT_REFUSED) {
    result.cost = total_cost(eval, move, start, end, &result);
  } else {
    result.answer = VP_NO;
  }
  return result;
}

vp_move_result vp_eval_move_waiving(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, int32_t dy,
                                    uint32_t waived) {
  VP_ASSERT(vp_directed_move_allows_dy(move, dy));
  vp_tribool may_start = vp_yes_if(dy != 0 || move->by.x != 0 || move->by.z != 0);
  if (!(waived & VP_WAIVE_FROM)) {
    may_start = vp_both(may_start, is_of_types(eval, move->from, start, VP_WITHOUT_EDIT));
  }
  return evaluate_from(eval, move, start, dy, may_start, waived);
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
  vp_move_result result = evaluate_from(eval, move, start, dy, may_start, 0);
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
  vp_move_result best = vp_eval_move_waiving(eval, move, start, dy, 0);
  if (!rules->edits || (dy == 0 && move->by.x == 0 && move->by.z == 0)) {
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

static bool may_set_out(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, bool is_listed) {
  if (!is_listed && is_of_types(eval, move->from, start, VP_WITHOUT_EDIT) == VP_NO) {
    return false;
  }
  return vp_eval_rule(eval, move->when, start, move->turn, NULL) != VP_NO;
}

static bool may_set_out_after_edit(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start) {
  const vp_rules *rules = eval->rules;
  bool may = false;
  for (uint32_t type = 0; type < rules->types.count && !may; type++) {
    vp_edit_kind edit = rules->types.items[type].edit;
    if (edit != VP_EDIT_NONE && vp_eval_type(eval, type, start) != VP_NO) {
      vp_eval_assume(eval, edit, start);
      may = may_set_out(eval, move, start, vp_type_list_has(rules, move->from, type));
      vp_eval_assume(eval, VP_EDIT_NONE, start);
    }
  }
  return may;
}

bool vp_eval_may_end(vp_cell_eval *eval, const vp_directed_move *move, vp_pos end) {
  return is_of_types(eval, move->into, end, VP_AFTER_ANY_EDIT) != VP_NO &&
         vp_eval_rule(eval, move->finish, end, move->turn, NULL) != VP_NO;
}

bool vp_eval_may_move(vp_cell_eval *eval, const vp_directed_move *move, vp_pos pos, bool ending) {
  if (move->min_hurdle > 0 && !vp_traits_have_panels(eval->traits)) {
    return false;
  }

  /* An edit that is assumed at the start could change the types of the end. */
  bool edits = eval->rules->edits != 0;
  if (ending) {
    return edits || vp_eval_may_end(eval, move, pos);
  }
  if (edits) {
    return may_set_out(eval, move, pos, false) || may_set_out_after_edit(eval, move, pos);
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
  vp_edit_kind removal = vp_directed_move_removal(move);
  if (removal != VP_EDIT_NONE) {
    vp_eval_assume(eval, result->assumed, start);
    vp_eval_list_removals(eval, removal, start, &result->swept, step, edits);
    vp_eval_assume(eval, VP_EDIT_NONE, start);
  }
  if (move->edit != VP_EDIT_PLACE) {
    return;
  }
  vp_pos under_end = vp_add(start, vp_directed_move_offset(move, dy - 1));
  if (!VP_PUSH(&eval->view->world->memory, *edits, (vp_edit){step, VP_EDIT_PLACE, under_end})) {
    eval->view->failed = true;
  }
}
