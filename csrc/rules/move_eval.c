/* One move: whether it is allowed, what it costs, and what it edits. */
#include "rules/move_eval.h"

void vp_eval_assume(vp_cell_eval *cell_eval, vp_edit_kind edit, vp_pos pos) {
  cell_eval->assumed.edit = VP_EDIT_NONE;
  if (!edit) {
    return;
  }
  cell_eval->assumed.pos = pos;
  cell_eval->assumed.body = vp_eval_body(cell_eval, pos);
  cell_eval->assumed.edit = edit;
}

/* With `unedited`, passes over the types that have an edit. */
static vp_tribool among_types(vp_cell_eval *cell_eval, vp_type_list list, vp_pos pos, bool unedited) {
  const vp_rules *rules = cell_eval->rules;
  vp_tribool answer = VP_NO;
  for (uint32_t i = 0; i < list.count && answer != VP_YES; i++) {
    uint32_t type = rules->type_lists.items[list.first + i];
    if (!unedited || !rules->types.items[type].edit) {
      answer = vp_either(answer, vp_eval_type(cell_eval, type, pos));
    }
  }
  return answer;
}

static bool lists_type(const vp_rules *rules, vp_type_list list, uint32_t type) {
  for (uint32_t i = 0; i < list.count; i++) {
    if (rules->type_lists.items[list.first + i] == type) {
      return true;
    }
  }
  return false;
}

/* The height of the feet at `pos` as they cross to or from the body whose footprint is `by` away. */
static int32_t threshold(vp_cell_eval *cell_eval, vp_pos pos, vp_pos by, int32_t feet) {
  if (!feet || !by.x == !by.z) {
    return feet;
  }
  int side = by.x > 0 ? VP_EAST : by.x < 0 ? VP_WEST : by.z > 0 ? VP_NORTH : VP_SOUTH;
  vp_box footprint = vp_box_shift(cell_eval->rules->body, pos);
  vp_box other = vp_box_shift(footprint, by);
  int32_t height = 0;
  footprint.max.y = pos.y;
  VP_EACH (cell, footprint) {
    const vp_shape *here = &vp_eval_cell(cell_eval, cell)->shape;
    const vp_shape *below = &vp_eval_cell(cell_eval, vp_raised(cell, -1))->shape;
    if (here->low) {
      height = vp_max(height, vp_has_column(other, cell.x, cell.z) ? here->top : here->edge[side]);
    }
    height = vp_max(height, below->top - VP_SIXTEENTHS);
  }
  return height;
}

static void measure(vp_cell_eval *cell_eval, const vp_directed_move *directed_move, vp_pos start, int32_t dy,
                    vp_move_result *move_result) {
  vp_pos by = vp_directed_move_offset(directed_move, dy);
  vp_pos end = vp_add(start, by);
  int32_t start_feet = vp_eval_feet(cell_eval, start);
  move_result->feet = vp_eval_feet(cell_eval, end);
  vp_swept *swept = &move_result->swept;
  *swept = vp_swept_by(cell_eval->rules, directed_move, dy, start_feet, move_result->feet);
  int32_t leaving = threshold(cell_eval, start, by, start_feet);
  int32_t entering = dy * VP_SIXTEENTHS + threshold(cell_eval, end, vp_sub(start, end), move_result->feet);
  move_result->rise = entering - leaving;
  if (directed_move->sweeps_box || !(cell_eval->traits->any_flags >> VP_TRAIT_SHAPED & 1)) {
    return;
  }
  swept->crossing = vp_max(leaving, entering);
  VP_EACH (column, swept->columns) {
    if (vp_has_column(swept->start, column.x, column.z) || vp_has_column(swept->end, column.x, column.z)) {
      continue;
    }
    const vp_shape *passed = &vp_eval_cell(cell_eval, vp_add(start, vp_raised(column, vp_max(dy, 0))))->shape;
    if (passed->low) {
      swept->crossing = vp_max(swept->crossing, vp_max(dy, 0) * VP_SIXTEENTHS + passed->top);
    }
  }
}

static bool forbidden(vp_cell_eval *cell_eval, const vp_directed_move *directed_move, vp_pos cell) {
  const vp_view_chunk *view_chunk = vp_view_chunk_at(cell_eval->view, vp_chunk_of(cell));
  for (uint32_t i = 0; i < view_chunk->zone_count; i++) {
    const vp_zone *zone = &cell_eval->view->zones.items[view_chunk->first_zone + i];
    if (vp_box_has(zone->box, cell) &&
        vp_zone_forbids(zone->forbid_all, zone->forbid, cell_eval->rules->needs.items[directed_move->owner])) {
      return true;
    }
  }
  return false;
}

static bool meets_a_shape(vp_cell_eval *cell_eval, vp_pos start, const vp_swept *swept) {
  if (!(cell_eval->traits->any_flags >> VP_TRAIT_SHAPED & 1)) {
    return false;
  }
  vp_box cells = vp_swept_cells(swept);
  VP_EACH (offset, cells) {
    const vp_trait *seen = vp_eval_seen(cell_eval, start, swept, offset);
    if (seen && vp_trait_is(seen, VP_TRAIT_SHAPED)) {
      return true;
    }
  }
  return false;
}

static vp_tribool can_edit(vp_cell_eval *cell_eval, const vp_directed_move *directed_move, vp_pos start, vp_pos end,
                           const vp_swept *swept, bool *protected) {
  if (directed_move->edit == VP_EDIT_PLACE) {
    const vp_trait *under = vp_eval_cell(cell_eval, vp_raised(end, -1));
    *protected = forbidden(cell_eval, directed_move, vp_raised(end, -1));
    return vp_trait_is(under, VP_TAG_UNLOADED) ? VP_MAYBE : vp_trait_is(under, VP_TAG_OPEN) ? VP_YES : VP_NO;
  }
  vp_box cells = vp_swept_cells(swept);
  vp_tribool some = VP_NO;
  vp_tribool all = VP_YES;
  VP_EACH (offset, cells) {
    const vp_trait *seen = vp_eval_seen(cell_eval, start, swept, offset);
    if (seen && vp_trait_is(seen, VP_TAG_UNLOADED)) {
      some = vp_either(some, VP_MAYBE), all = VP_MAYBE;
    }
    if (!seen || !vp_trait_is(seen, vp_edit_tag(directed_move->edit))) {
      continue;
    }
    if (directed_move->edit == VP_EDIT_DIG && !vp_trait_is(seen, VP_TAG_DIGGABLE)) {
      return VP_NO;
    }
    *protected |= forbidden(cell_eval, directed_move, vp_add(start, offset));
    some = VP_YES;
  }
  return vp_both(some, all);
}

/* An edit leaves air or a placed block, which an agent's overrides could make hazards too. */
static bool may_hold_hazard(vp_cell_eval *cell_eval, vp_pos chunk) {
  vp_chunk_data data = vp_view_chunk_at(cell_eval->view, chunk)->data;
  uint32_t count;
  const vp_material *palette = vp_chunk_data_palette(&data, &count);
  bool may = vp_trait_is(vp_trait_of(cell_eval->traits, VP_AIR), VP_TAG_HAZARD) ||
             vp_trait_is(vp_trait_of(cell_eval->traits, VP_PLACED), VP_TAG_HAZARD);
  while (!may && count--) {
    may = vp_trait_is(vp_trait_of(cell_eval->traits, palette[count]), VP_TAG_HAZARD);
  }
  return may;
}

static bool near_a_hazard(vp_cell_eval *cell_eval, vp_pos end) {
  int32_t margin = cell_eval->rules->margin;
  vp_box near = vp_box_grow(vp_box_shift(cell_eval->rules->body, end), vp_box_around(vp_at(0, 0, 0), margin));
  vp_box chunks = vp_box_chunks(near);
  VP_EACH (chunk, chunks) {
    vp_box part = may_hold_hazard(cell_eval, chunk) ? vp_box_meet(near, vp_chunk_box(chunk)) : vp_no_box();
    VP_EACH (cell, part) {
      if (vp_trait_is(vp_eval_cell(cell_eval, cell), VP_TAG_HAZARD)) {
        return true;
      }
    }
  }
  return false;
}

/* A solid that this agent digs or opens, and so is never in. */
static bool in_the_directed_move(const vp_rules *rules, const vp_trait *trait) {
  return vp_trait_is(trait, VP_TAG_SOLID) &&
         ((rules->edits >> VP_EDIT_DIG & 1 && vp_trait_is(trait, VP_TAG_DIGGABLE)) ||
          (rules->edits >> VP_EDIT_OPEN & 1 && vp_trait_is(trait, VP_TAG_DOOR)));
}

static uint32_t with_ground(vp_cell_eval *cell_eval, vp_pos end, int32_t feet, uint32_t cost) {
  const vp_trait *here = vp_eval_cell(cell_eval, end);
  const vp_trait *below = vp_eval_cell(cell_eval, vp_raised(end, -1));
  if (here->shape.low) {
    return vp_scaled(cost, here->cost);
  }
  if (!in_the_directed_move(cell_eval->rules, here)) {
    cost = vp_scaled(cost, here->cost);
  }
  return !below->shape.low && below->shape.top == VP_SIXTEENTHS + feet ? vp_scaled(cost, below->cost) : cost;
}

uint32_t vp_eval_factored_cost(vp_cell_eval *cell_eval, vp_pos end, int32_t feet, uint32_t own) {
  uint32_t cost = with_ground(cell_eval, end, feet, own);
  const vp_view_chunk *view_chunk = vp_view_chunk_at(cell_eval->view, vp_chunk_of(end));
  for (uint32_t i = 0; i < view_chunk->zone_count; i++) {
    const vp_zone *zone = &cell_eval->view->zones.items[view_chunk->first_zone + i];
    if (vp_box_has(zone->box, end)) {
      cost = vp_scaled(cost, zone->cost);
    }
  }
  return cell_eval->rules->margin && near_a_hazard(cell_eval, end) ? vp_scaled(cost, cell_eval->rules->margin_cost)
                                                                   : cost;
}

static uint64_t dig_time(vp_cell_eval *cell_eval, vp_pos start, const vp_swept *swept) {
  uint64_t total = 0;
  VP_EACH (offset, swept->columns) {
    vp_span span = vp_swept_column(swept, offset.x, offset.z);
    for (vp_pos cell = vp_raised(offset, vp_div16(span.low) - 1); cell.y * VP_SIXTEENTHS < span.high; cell.y++) {
      const vp_trait *seen = vp_eval_seen(cell_eval, start, swept, cell);
      total += seen ? seen->dig : 0;
    }
  }
  return total;
}

/* Folds one more check into a move result. False once the move is refused. */
static bool passes(vp_move_result *move_result, vp_refusal check, vp_tribool answer) {
  move_result->answer = vp_both(move_result->answer, answer);
  if (!move_result->answer) {
    move_result->refusal = check;
  }
  return move_result->answer != VP_NO;
}

static vp_tribool yes_if(bool condition) {
  return condition ? VP_YES : VP_NO;
}

static bool drop_scan_stopped(vp_cell_eval *cell_eval, vp_pos end, int32_t dy) {
  for (int32_t above = 0; above < -dy; above++) {
    if (vp_eval_stops(cell_eval, vp_raised(end, above))) {
      return true;
    }
  }
  return false;
}

static vp_move_result cell_eval_from(vp_cell_eval *cell_eval, const vp_directed_move *directed_move, vp_pos start,
                                     int32_t dy, vp_tribool from) {
  vp_move_result r = {.answer = VP_YES, .refusal = VP_NOT_REFUSED, .assumed = cell_eval->assumed.edit};
  vp_pos end = vp_add(start, vp_directed_move_offset(directed_move, dy));
  bool protected = false;
  if (!passes(&r, VP_REFUSED_FROM, from) ||
      !passes(&r, VP_REFUSED_INTO, among_types(cell_eval, directed_move->into, end, false))) {
    return r;
  }
  measure(cell_eval, directed_move, start, dy, &r);
  if (passes(
          &r, VP_REFUSED_RISE,
          yes_if(!directed_move->rises || (r.rise >= directed_move->min_rise && r.rise <= directed_move->max_rise))) &&
      passes(&r, VP_REFUSED_FINISH, vp_eval_rule(cell_eval, directed_move->finish, end, directed_move->turn, NULL)) &&
      passes(&r, VP_REFUSED_WHEN,
             directed_move->when == VP_NO_RULE
                 ? yes_if(!meets_a_shape(cell_eval, start, &r.swept))
                 : vp_eval_rule(cell_eval, directed_move->when, start, directed_move->turn, &r.swept)) &&
      passes(&r, VP_REFUSED_WHEN,
             yes_if(!vp_directed_move_scans_down(directed_move, dy) || !drop_scan_stopped(cell_eval, end, dy))) &&
      passes(&r, VP_REFUSED_EDIT,
             directed_move->edit ? can_edit(cell_eval, directed_move, start, end, &r.swept, &protected) : VP_YES) &&
      passes(&r, VP_REFUSED_ZONE, yes_if(!protected && !forbidden(cell_eval, directed_move, end)))) {
    r.cost = vp_capped(vp_eval_factored_cost(cell_eval, end, r.feet, vp_directed_move_cost(directed_move, r.rise)) +
                       (directed_move->edit == VP_EDIT_DIG ? dig_time(cell_eval, start, &r.swept) : 0));
  }
  return r;
}

static vp_move_result cell_eval_from_edited(vp_cell_eval *cell_eval, const vp_directed_move *directed_move,
                                            vp_pos start, int32_t dy, uint32_t type, vp_tribool from) {
  /* Where the agent can be as it is, it may have come without the edit. */
  from = vp_both(from, (vp_tribool)(VP_YES - vp_eval_place(cell_eval, start, VP_AS_IT_IS)));
  vp_eval_assume(cell_eval, cell_eval->rules->types.items[type].edit, start);
  if (!lists_type(cell_eval->rules, directed_move->from, type)) {
    from = vp_both(from, among_types(cell_eval, directed_move->from, start, true));
  }
  vp_move_result move_result = cell_eval_from(cell_eval, directed_move, start, dy, from);
  vp_eval_assume(cell_eval, VP_EDIT_NONE, start);
  if (move_result.answer) {
    passes(&move_result, VP_REFUSED_INTO,
           vp_eval_place(cell_eval, vp_add(start, vp_directed_move_offset(directed_move, dy)),
                         vp_directed_move_may_end_after(directed_move)));
  }
  return move_result;
}

vp_move_result vp_eval_move(vp_cell_eval *cell_eval, const vp_directed_move *directed_move, vp_pos start, int32_t dy) {
  const vp_rules *rules = cell_eval->rules;
  bool goes_nowhere = !dy && !directed_move->by.x && !directed_move->by.z;
  vp_move_result best = cell_eval_from(cell_eval, directed_move, start, dy,
                                       goes_nowhere ? VP_NO : among_types(cell_eval, directed_move->from, start, true));
  for (uint32_t type = 0; rules->edits && !goes_nowhere && best.answer != VP_YES && type < rules->types.count; type++) {
    vp_tribool from = rules->types.items[type].edit ? vp_eval_type(cell_eval, type, start) : VP_NO;
    if (!from) {
      continue;
    }
    vp_move_result other = cell_eval_from_edited(cell_eval, directed_move, start, dy, type, from);
    if (other.answer > best.answer || (!best.answer && other.refusal > best.refusal)) {
      best = other;
    }
  }
  return best;
}

bool vp_eval_cleared(vp_cell_eval *cell_eval, vp_edit_kind edit, vp_pos start, const vp_swept *swept, uint32_t step,
                     vp_edits *edits) {
  vp_box cells = vp_swept_cells(swept);
  for (int32_t y = cells.max.y; y >= cells.min.y; y--) {
    VP_EACH (column, swept->columns) {
      const vp_trait *seen = vp_eval_seen(cell_eval, start, swept, vp_raised(column, y));
      if (!seen || !vp_trait_is(seen, vp_edit_tag(edit))) {
        continue;
      }
      if (!VP_PUSH(&cell_eval->view->world->memory, *edits,
                   (vp_edit){step, edit, vp_add(start, vp_raised(column, y))})) {
        return false;
      }
    }
  }
  return true;
}

bool vp_eval_edits(vp_cell_eval *cell_eval, const vp_directed_move *directed_move, vp_pos start, int32_t dy,
                   const vp_move_result *move_result, uint32_t step, vp_edits *edits) {
  if (!directed_move->edit) {
    return true;
  }
  vp_pos under_end = vp_add(start, vp_directed_move_offset(directed_move, dy - 1));
  if (directed_move->edit == VP_EDIT_PLACE) {
    return VP_PUSH(&cell_eval->view->world->memory, *edits, (vp_edit){step, VP_EDIT_PLACE, under_end});
  }
  vp_eval_assume(cell_eval, move_result->assumed, start);
  bool listed = vp_eval_cleared(cell_eval, directed_move->edit, start, &move_result->swept, step, edits);
  vp_eval_assume(cell_eval, VP_EDIT_NONE, start);
  return listed;
}

bool vp_eval_may_move(vp_cell_eval *cell_eval, const vp_directed_move *directed_move, vp_pos pos, bool ending) {
  if (cell_eval->rules->edits && (ending || vp_eval_place(cell_eval, pos, VP_AFTER_ANY_EDIT & ~VP_AS_IT_IS))) {
    return true;
  }
  if (!among_types(cell_eval, ending ? directed_move->into : directed_move->from, pos, !ending)) {
    return false;
  }
  return ending || directed_move->min_dy > -8 ||
         vp_eval_rule(cell_eval, directed_move->when, pos, directed_move->turn, NULL);
}
