/* One move: whether it is allowed, what it costs, and what it edits. */
#include "rules/judge.h"

void vp_judge_assume(vp_judge *judge, vp_edit_kind edit, vp_pos pos) {
  judge->assumed.edit = VP_EDIT_NONE;
  if (!edit) return;
  judge->assumed.pos = pos;
  judge->assumed.body = vp_judge_body(judge, pos);
  judge->assumed.edit = edit;
}

/* With `unedited`, passes over the types that have an edit. */
static vp_verdict among_types(vp_judge *judge, vp_type_list list, vp_pos pos, bool unedited) {
  const vp_rules *rules = judge->rules;
  vp_verdict verdict = VP_NO;
  for (uint32_t i = 0; i < list.count && verdict != VP_YES; i++) {
    uint32_t type = rules->type_lists.items[list.first + i];
    if (!unedited || !rules->types.items[type].edit) verdict = vp_either(verdict, vp_judge_type(judge, type, pos));
  }
  return verdict;
}

static bool lists_type(const vp_rules *rules, vp_type_list list, uint32_t type) {
  for (uint32_t i = 0; i < list.count; i++)
    if (rules->type_lists.items[list.first + i] == type) return true;
  return false;
}

/* The height of the feet at `pos` as they cross to or from the body whose footprint is `by` away. */
static int32_t threshold(vp_judge *judge, vp_pos pos, vp_pos by, int32_t feet) {
  if (!feet || !by.x == !by.z) return feet;
  int side = by.x > 0 ? VP_EAST : by.x < 0 ? VP_WEST : by.z > 0 ? VP_NORTH : VP_SOUTH;
  vp_box footprint = vp_box_shift(judge->rules->body, pos), other = vp_box_shift(footprint, by);
  int32_t height = 0;
  footprint.max.y = pos.y;
  VP_EACH(cell, footprint) {
    const vp_shape *here = &vp_judge_cell(judge, cell)->shape,
                   *below = &vp_judge_cell(judge, vp_raised(cell, -1))->shape;
    if (here->low) height = vp_max(height, vp_has_column(other, cell.x, cell.z) ? here->top : here->edge[side]);
    height = vp_max(height, below->top - VP_NOTCHES);
  }
  return height;
}

static void measure(vp_judge *judge, const vp_way *way, vp_pos start, int32_t dy, vp_ruling *ruling) {
  vp_pos by = vp_way_offset(way, dy), end = vp_add(start, by);
  int32_t start_feet = vp_judge_feet(judge, start);
  ruling->feet = vp_judge_feet(judge, end);
  vp_swept *swept = &ruling->swept;
  *swept = vp_swept_by(judge->rules, way, dy, start_feet, ruling->feet);
  int32_t leaving = threshold(judge, start, by, start_feet);
  int32_t entering = dy * VP_NOTCHES + threshold(judge, end, vp_sub(start, end), ruling->feet);
  ruling->rise = entering - leaving;
  if (way->sweeps_box || !(judge->traits->any_flags >> VP_TRAIT_SHAPED & 1)) return;
  swept->crossing = vp_max(leaving, entering);
  VP_EACH(column, swept->columns) {
    if (vp_has_column(swept->start, column.x, column.z) || vp_has_column(swept->end, column.x, column.z)) continue;
    const vp_shape *passed = &vp_judge_cell(judge, vp_add(start, vp_raised(column, vp_max(dy, 0))))->shape;
    if (passed->low) swept->crossing = vp_max(swept->crossing, vp_max(dy, 0) * VP_NOTCHES + passed->top);
  }
}

static bool forbidden(vp_judge *judge, const vp_way *way, vp_pos cell) {
  const vp_sight *sight = vp_view_chunk(judge->view, vp_chunk_of(cell));
  for (uint32_t i = 0; i < sight->zone_count; i++) {
    const vp_zone *zone = &judge->view->zones.items[sight->first_zone + i];
    if (vp_box_has(zone->box, cell) &&
        vp_zone_forbids(zone->forbid_all, zone->forbid, judge->rules->needs.items[way->owner]))
      return true;
  }
  return false;
}

static bool meets_a_shape(vp_judge *judge, vp_pos start, const vp_swept *swept) {
  if (!(judge->traits->any_flags >> VP_TRAIT_SHAPED & 1)) return false;
  vp_box cells = vp_swept_cells(swept);
  VP_EACH(offset, cells) {
    const vp_trait *seen = vp_judge_seen(judge, start, swept, offset);
    if (seen && vp_trait_is(seen, VP_TRAIT_SHAPED)) return true;
  }
  return false;
}

static vp_verdict can_edit(vp_judge *judge, const vp_way *way, vp_pos start, vp_pos end, const vp_swept *swept,
                           bool *protected) {
  if (way->edit == VP_EDIT_PLACE) {
    const vp_trait *under = vp_judge_cell(judge, vp_raised(end, -1));
    *protected = forbidden(judge, way, vp_raised(end, -1));
    return vp_trait_is(under, VP_TAG_UNLOADED) ? VP_MAYBE : vp_trait_is(under, VP_TAG_OPEN) ? VP_YES : VP_NO;
  }
  vp_box cells = vp_swept_cells(swept);
  vp_verdict some = VP_NO, all = VP_YES;
  VP_EACH(offset, cells) {
    const vp_trait *seen = vp_judge_seen(judge, start, swept, offset);
    if (seen && vp_trait_is(seen, VP_TAG_UNLOADED)) some = vp_either(some, VP_MAYBE), all = VP_MAYBE;
    if (!seen || !vp_trait_is(seen, vp_edit_tag(way->edit))) continue;
    if (way->edit == VP_EDIT_DIG && !vp_trait_is(seen, VP_TAG_DIGGABLE)) return VP_NO;
    *protected |= forbidden(judge, way, vp_add(start, offset));
    some = VP_YES;
  }
  return vp_both(some, all);
}

/* An edit leaves air or a placed block, which an agent's overrides could make hazards too. */
static bool may_hold_hazard(vp_judge *judge, vp_pos chunk) {
  vp_block block = vp_view_chunk(judge->view, chunk)->block;
  uint32_t count;
  const vp_material *palette = vp_block_palette(&block, &count);
  bool may = vp_trait_is(vp_trait_of(judge->traits, VP_AIR), VP_TAG_HAZARD) ||
             vp_trait_is(vp_trait_of(judge->traits, VP_PLACED), VP_TAG_HAZARD);
  while (!may && count--) may = vp_trait_is(vp_trait_of(judge->traits, palette[count]), VP_TAG_HAZARD);
  return may;
}

static bool near_a_hazard(vp_judge *judge, vp_pos end) {
  int32_t margin = judge->rules->margin;
  vp_box near = vp_box_grow(vp_box_shift(judge->rules->body, end), vp_box_around(vp_at(0, 0, 0), margin));
  vp_box chunks = vp_box_chunks(near);
  VP_EACH(chunk, chunks) {
    vp_box part = may_hold_hazard(judge, chunk) ? vp_box_meet(near, vp_chunk_box(chunk)) : vp_no_box();
    VP_EACH(cell, part) if (vp_trait_is(vp_judge_cell(judge, cell), VP_TAG_HAZARD)) return true;
  }
  return false;
}

/* A solid that this agent digs or opens, and so is never in. */
static bool in_the_way(const vp_rules *rules, const vp_trait *trait) {
  return vp_trait_is(trait, VP_TAG_SOLID) &&
         ((rules->edits >> VP_EDIT_DIG & 1 && vp_trait_is(trait, VP_TAG_DIGGABLE)) ||
          (rules->edits >> VP_EDIT_OPEN & 1 && vp_trait_is(trait, VP_TAG_DOOR)));
}

static uint32_t with_ground(vp_judge *judge, vp_pos end, int32_t feet, uint32_t cost) {
  const vp_trait *here = vp_judge_cell(judge, end), *below = vp_judge_cell(judge, vp_raised(end, -1));
  if (here->shape.low) return vp_scaled(cost, here->cost);
  if (!in_the_way(judge->rules, here)) cost = vp_scaled(cost, here->cost);
  return !below->shape.low && below->shape.top == VP_NOTCHES + feet ? vp_scaled(cost, below->cost) : cost;
}

uint32_t vp_judge_factored(vp_judge *judge, vp_pos end, int32_t feet, uint32_t own) {
  uint32_t cost = with_ground(judge, end, feet, own);
  const vp_sight *sight = vp_view_chunk(judge->view, vp_chunk_of(end));
  for (uint32_t i = 0; i < sight->zone_count; i++) {
    const vp_zone *zone = &judge->view->zones.items[sight->first_zone + i];
    if (vp_box_has(zone->box, end)) cost = vp_scaled(cost, zone->cost);
  }
  return judge->rules->margin && near_a_hazard(judge, end) ? vp_scaled(cost, judge->rules->margin_cost) : cost;
}

static uint64_t dig_time(vp_judge *judge, vp_pos start, const vp_swept *swept) {
  uint64_t total = 0;
  VP_EACH(offset, swept->columns) {
    vp_span span = vp_swept_column(swept, offset.x, offset.z);
    for (vp_pos cell = vp_raised(offset, vp_div16(span.low) - 1); cell.y * VP_NOTCHES < span.high; cell.y++) {
      const vp_trait *seen = vp_judge_seen(judge, start, swept, cell);
      total += seen ? seen->dig : 0;
    }
  }
  return total;
}

/* Folds one more check into a ruling. False once the move is refused. */
static bool passes(vp_ruling *ruling, vp_refusal check, vp_verdict verdict) {
  ruling->verdict = vp_both(ruling->verdict, verdict);
  if (!ruling->verdict) ruling->refusal = check;
  return ruling->verdict != VP_NO;
}

static vp_verdict yes_if(bool condition) { return condition ? VP_YES : VP_NO; }

static bool sounding_stopped(vp_judge *judge, vp_pos end, int32_t dy) {
  for (int32_t above = 0; above < -dy; above++)
    if (vp_judge_stops(judge, vp_raised(end, above))) return true;
  return false;
}

static vp_ruling judge_from(vp_judge *judge, const vp_way *way, vp_pos start, int32_t dy, vp_verdict from) {
  vp_ruling r = {.verdict = VP_YES, .refusal = VP_NOT_REFUSED, .assumed = judge->assumed.edit};
  vp_pos end = vp_add(start, vp_way_offset(way, dy));
  bool protected = false;
  if (!passes(&r, VP_REFUSED_FROM, from) || !passes(&r, VP_REFUSED_INTO, among_types(judge, way->into, end, false)))
    return r;
  measure(judge, way, start, dy, &r);
  if (passes(&r, VP_REFUSED_RISE, yes_if(!way->rises || (r.rise >= way->min_rise && r.rise <= way->max_rise))) &&
      passes(&r, VP_REFUSED_FINISH, vp_judge_rule(judge, way->finish, end, way->turn, NULL)) &&
      passes(&r, VP_REFUSED_WHEN,
             way->when == VP_NO_RULE ? yes_if(!meets_a_shape(judge, start, &r.swept))
                                     : vp_judge_rule(judge, way->when, start, way->turn, &r.swept)) &&
      passes(&r, VP_REFUSED_WHEN, yes_if(!vp_way_sounds(way, dy) || !sounding_stopped(judge, end, dy))) &&
      passes(&r, VP_REFUSED_EDIT, way->edit ? can_edit(judge, way, start, end, &r.swept, &protected) : VP_YES) &&
      passes(&r, VP_REFUSED_ZONE, yes_if(!protected && !forbidden(judge, way, end))))
    r.cost = vp_capped(vp_judge_factored(judge, end, r.feet, vp_way_cost(way, r.rise)) +
                       (way->edit == VP_EDIT_DIG ? dig_time(judge, start, &r.swept) : 0));
  return r;
}

static vp_ruling judge_from_edited(vp_judge *judge, const vp_way *way, vp_pos start, int32_t dy, uint32_t type,
                                   vp_verdict from) {
  /* Where the agent can be as it is, it may have come without the edit. */
  from = vp_both(from, (vp_verdict)(VP_YES - vp_judge_place(judge, start, VP_AS_IT_IS)));
  vp_judge_assume(judge, judge->rules->types.items[type].edit, start);
  if (!lists_type(judge->rules, way->from, type)) from = vp_both(from, among_types(judge, way->from, start, true));
  vp_ruling ruling = judge_from(judge, way, start, dy, from);
  vp_judge_assume(judge, VP_EDIT_NONE, start);
  if (ruling.verdict)
    passes(&ruling, VP_REFUSED_INTO,
           vp_judge_place(judge, vp_add(start, vp_way_offset(way, dy)), vp_way_may_end_after(way)));
  return ruling;
}

vp_ruling vp_judge_move(vp_judge *judge, const vp_way *way, vp_pos start, int32_t dy) {
  const vp_rules *rules = judge->rules;
  bool goes_nowhere = !dy && !way->by.x && !way->by.z;
  vp_ruling best = judge_from(judge, way, start, dy, goes_nowhere ? VP_NO : among_types(judge, way->from, start, true));
  for (uint32_t type = 0; rules->edits && !goes_nowhere && best.verdict != VP_YES && type < rules->types.count;
       type++) {
    vp_verdict from = rules->types.items[type].edit ? vp_judge_type(judge, type, start) : VP_NO;
    if (!from) continue;
    vp_ruling other = judge_from_edited(judge, way, start, dy, type, from);
    if (other.verdict > best.verdict || (!best.verdict && other.refusal > best.refusal)) best = other;
  }
  return best;
}

bool vp_judge_cleared(vp_judge *judge, vp_edit_kind edit, vp_pos start, const vp_swept *swept, uint32_t step,
                      vp_edits *edits) {
  vp_box cells = vp_swept_cells(swept);
  for (int32_t y = cells.max.y; y >= cells.min.y; y--) VP_EACH(column, swept->columns) {
      const vp_trait *seen = vp_judge_seen(judge, start, swept, vp_raised(column, y));
      if (!seen || !vp_trait_is(seen, vp_edit_tag(edit))) continue;
      if (!VP_PUSH(&judge->view->world->memory, *edits, (vp_edit){step, edit, vp_add(start, vp_raised(column, y))}))
        return false;
    }
  return true;
}

bool vp_judge_edits(vp_judge *judge, const vp_way *way, vp_pos start, int32_t dy, const vp_ruling *ruling,
                    uint32_t step, vp_edits *edits) {
  if (!way->edit) return true;
  vp_pos under_end = vp_add(start, vp_way_offset(way, dy - 1));
  if (way->edit == VP_EDIT_PLACE)
    return VP_PUSH(&judge->view->world->memory, *edits, (vp_edit){step, VP_EDIT_PLACE, under_end});
  vp_judge_assume(judge, ruling->assumed, start);
  bool listed = vp_judge_cleared(judge, way->edit, start, &ruling->swept, step, edits);
  vp_judge_assume(judge, VP_EDIT_NONE, start);
  return listed;
}

bool vp_judge_may_move(vp_judge *judge, const vp_way *way, vp_pos pos, bool ending) {
  if (judge->rules->edits && (ending || vp_judge_place(judge, pos, VP_AFTER_ANY_EDIT & ~VP_AS_IT_IS))) return true;
  if (!among_types(judge, ending ? way->into : way->from, pos, !ending)) return false;
  return ending || way->min_dy > -8 || vp_judge_rule(judge, way->when, pos, way->turn, NULL);
}
