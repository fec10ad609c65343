/* Conditions at one position. Negation is carried down to the tags, so that an unloaded cell is a doubt either way. */
#include "rules/judge.h"

enum { TYPES_RECALLED = 16 };

static const vp_pos STEP[VP_SIDES] = {{1, 0, 0}, {0, 0, 1}, {-1, 0, 0}, {0, 0, -1}};

static bool any_shapes(const vp_judge *judge) { return judge->traits->any_flags >> VP_TRAIT_SHAPED & 1; }

/* Whether a body that fills `swept` touches a shape at `offset`. A panel is touched only by a body on both its sides.
 */
static bool touches_shape(const vp_shape *shape, const vp_swept *swept, vp_pos offset) {
  int32_t base = offset.y * VP_NOTCHES;
  vp_span column = vp_swept_column(swept, offset.x, offset.z);
  if (shape->top) return vp_spans_meet(column, (vp_span){base + shape->bottom, base + shape->top});
  for (int side = 0; side < VP_SIDES; side++) {
    vp_pos beyond = vp_add(offset, STEP[side]);
    if (!shape->panel_top[side] || !vp_has_column(swept->columns, beyond.x, beyond.z)) continue;
    vp_span other = vp_swept_column(swept, beyond.x, beyond.z),
            face = {vp_max(column.low, other.low), vp_min(column.high, other.high)};
    if (vp_spans_meet(face, (vp_span){base + shape->panel_bottom[side], base + shape->panel_top[side]})) return true;
  }
  return false;
}

static bool in_layers(const vp_swept *swept, vp_pos offset) {
  return vp_spans_meet(vp_swept_column(swept, offset.x, offset.z),
                       (vp_span){offset.y * VP_NOTCHES, (offset.y + 1) * VP_NOTCHES});
}

static const vp_trait *after_assumed_edit(const vp_judge *judge, vp_pos cell, const vp_trait *trait) {
  vp_pos offset = vp_sub(cell, judge->assumed.pos);
  const vp_swept *body = &judge->assumed.body;
  if (judge->assumed.edit == VP_EDIT_PLACE)
    return vp_same(offset, vp_at(0, -1, 0)) ? &judge->traits->items[VP_PLACED] : trait;
  if (!vp_trait_is(trait, vp_edit_tag(judge->assumed.edit)) || !vp_has_column(body->columns, offset.x, offset.z))
    return trait;
  bool gone =
      vp_trait_is(trait, VP_TRAIT_SHAPED) ? touches_shape(&trait->shape, body, offset) : in_layers(body, offset);
  return gone ? &judge->traits->items[VP_AIR] : trait;
}

const vp_trait *vp_judge_cell(vp_judge *judge, vp_pos cell) {
  uint32_t edited = judge->edited ? vp_map_value(judge->edited, cell) : 0;
  const vp_trait *trait =
      vp_trait_of(judge->traits, edited ? (vp_material)(edited - 1) : vp_view_material(judge->view, cell));
  return judge->assumed.edit ? after_assumed_edit(judge, cell, trait) : trait;
}

const vp_trait *vp_judge_seen(vp_judge *judge, vp_pos origin, const vp_swept *swept, vp_pos offset) {
  bool inside = in_layers(swept, offset);
  if (!inside && !any_shapes(judge)) return NULL;
  const vp_trait *trait = vp_judge_cell(judge, vp_add(origin, offset));
  if (vp_trait_is(trait, VP_TRAIT_SHAPED)) {
    if (touches_shape(&trait->shape, swept, offset)) return trait;
    trait = &judge->traits->items[VP_AIR];
  }
  return inside ? trait : NULL;
}

static vp_recall *recall_at(const vp_judge *judge, vp_pos pos) {
  const vp_view *view = judge->view;
  if (!judge->recall || judge->assumed.edit || !vp_box_has(view->dense_box, pos)) return NULL;
  pos = vp_sub(pos, view->dense_box.min);
  return &judge->recall[pos.x + view->dense_size.x * (pos.y + view->dense_size.y * pos.z)];
}

int32_t vp_judge_feet(vp_judge *judge, vp_pos pos) {
  if (!any_shapes(judge)) return 0;
  vp_recall *recall = recall_at(judge, pos);
  if (recall && recall->feet) return recall->feet - 1;
  vp_box footprint = vp_box_shift(judge->rules->body, pos);
  footprint.max.y = pos.y;
  int32_t feet = 0;
  VP_EACH(cell, footprint) {
    const vp_shape *here = &vp_judge_cell(judge, cell)->shape,
                   *below = &vp_judge_cell(judge, vp_raised(cell, -1))->shape;
    feet = vp_max(feet, vp_max(here->low ? here->top : 0, below->top - VP_NOTCHES));
  }
  if (recall) recall->feet = (uint8_t)(feet + 1);
  return feet;
}

/* One question about a rule: where, which way round, and whether the opposite is asked. */
typedef struct {
  vp_judge *judge;
  vp_pos pos;
  const vp_trait *seen; /* stands for the cell at `pos`, or NULL to look */
  const vp_swept *swept;
  int turn;
  bool negated;
} question;

/* Folds verdicts with "and" or with "or". */
typedef struct {
  vp_verdict value;
  bool every;
} tally;

static tally start_tally(bool every) { return (tally){every ? VP_YES : VP_NO, every}; }

/* True once no further verdict can change the result. */
static bool count(tally *t, vp_verdict verdict) {
  t->value = t->every ? vp_both(t->value, verdict) : vp_either(t->value, verdict);
  return t->value == (t->every ? VP_NO : VP_YES);
}

static vp_verdict has_atom(const vp_judge *judge, const vp_trait *trait, uint32_t atom, bool negated) {
  if (vp_trait_is(trait, VP_TAG_UNLOADED)) return atom == VP_TAG_UNLOADED && !negated ? VP_YES : VP_MAYBE;
  return vp_trait_has(judge->traits, trait, atom) != negated ? VP_YES : VP_NO;
}

/* NOLINTBEGIN(misc-no-recursion): the depth of rules was bounded when they were read */
static vp_verdict ask(question q, const vp_rule *rule);

static vp_verdict ask_operands(const question *q, const vp_rule *rule, bool every) {
  const vp_rule *operand = q->judge->rules->rules.items + rule->first;
  tally t = start_tally(every != q->negated);
  for (uint32_t i = 0; i < rule->count; i++, operand++) {
    bool plain_tag = q->seen && operand->kind == VP_IF_CELL && vp_same(operand->at, vp_at(0, 0, 0));
    if (count(&t, plain_tag ? has_atom(q->judge, q->seen, operand->value, q->negated) : ask(*q, operand))) break;
  }
  return t.value;
}

/* Puts a key's test to one cell, unless `seen` is NULL. True once the tally is settled. */
static bool test_cell(const question *q, const vp_rule *rule, vp_pos offset, const vp_trait *seen, tally *t) {
  if (!seen) return false;
  question inner = *q;
  inner.pos = vp_add(q->pos, offset);
  inner.seen = seen;
  return count(t, ask_operands(&inner, rule, false));
}

static bool test_column(const question *q, const vp_rule *rule, const vp_swept *swept, vp_pos offset, tally *t) {
  vp_span span = vp_swept_column(swept, offset.x, offset.z);
  int32_t lowest = vp_div16(span.low) - 1, highest = vp_div16(span.high - 1);
  if (rule->kind == VP_IF_FEET || rule->kind == VP_IF_FOOTPRINT) lowest = highest = 0;
  if (rule->kind == VP_IF_SWEPT_TOP) lowest = highest;
  for (offset.y = highest; offset.y >= lowest; offset.y--) {
    bool at_ends = rule->kind == VP_IF_SWEPT && vp_swept_at_ends(swept, offset);
    if (at_ends && !any_shapes(q->judge)) continue;
    const vp_trait *seen = vp_judge_seen(q->judge, q->pos, swept, offset);
    if (at_ends && !vp_trait_is(seen, VP_TRAIT_SHAPED)) continue;
    if (!seen && lowest == highest) seen = &q->judge->traits->items[VP_AIR]; /* feet on a stair are above their cell */
    if (test_cell(q, rule, offset, seen, t)) return true;
  }
  return false;
}

static const vp_trait *carrier(vp_judge *judge, vp_pos cell, int32_t layer, int32_t feet) {
  const vp_trait *trait = vp_judge_cell(judge, cell);
  if (!vp_trait_is(trait, VP_TRAIT_SHAPED)) return layer < 0 && !feet ? trait : NULL;
  return trait->shape.top && trait->shape.low == (layer == 0) && trait->shape.top + layer * VP_NOTCHES == feet ? trait
                                                                                                               : NULL;
}

static bool test_floor(const question *q, const vp_rule *rule, int32_t feet, tally *t) {
  vp_box under = q->judge->rules->body;
  under.min.y = -1;
  under.max.y = feet ? 0 : -1;
  VP_EACH(offset, under)
  if (test_cell(q, rule, offset, carrier(q->judge, vp_add(q->pos, offset), offset.y, feet), t)) return true;
  return false;
}

static void test_touch(const question *q, const vp_rule *rule, const vp_swept *body, tally *t) {
  if (test_floor(q, rule, body->start_feet, t)) return;
  int32_t top = vp_div16(body->start_feet + body->height - 1);
  vp_box round = vp_box_grow(body->columns, (vp_box){{-1, 0, -1}, {1, top + 1, 1}});
  VP_EACH(offset, round) {
    int outside =
        (offset.y > top) + !vp_has_column(body->columns, offset.x, 0) + !vp_has_column(body->columns, 0, offset.z);
    if (outside == 1 && test_cell(q, rule, offset, vp_judge_cell(q->judge, vp_add(q->pos, offset)), t)) return;
  }
}

static vp_verdict ask_cells(const question *q, const vp_rule *rule) {
  bool some =
      rule->kind == VP_IF_PART || rule->kind == VP_IF_FLOOR || rule->kind == VP_IF_FEET || rule->kind == VP_IF_TOUCH;
  tally t = start_tally(some == q->negated);
  if (rule->kind == VP_IF_FLOOR) {
    test_floor(q, rule, vp_judge_feet(q->judge, q->pos), &t);
    return t.value;
  }
  vp_swept swept = rule->kind >= VP_IF_SWEPT ? *q->swept : vp_judge_body(q->judge, q->pos);
  if (rule->kind == VP_IF_TOUCH)
    test_touch(q, rule, &swept, &t);
  else
    VP_EACH(offset, swept.columns) if (test_column(q, rule, &swept, offset, &t)) break;
  return t.value;
}

static bool is_level(const question *q, int32_t within) {
  vp_box rectangle = vp_box_of(q->pos, vp_add(q->pos, vp_sub(q->swept->end.min, q->swept->start.min)));
  int32_t lowest = VP_NOTCHES, highest = 0;
  VP_EACH(pos, rectangle) {
    int32_t feet = vp_judge_feet(q->judge, pos);
    lowest = vp_min(lowest, feet);
    highest = vp_max(highest, feet);
  }
  return highest - lowest <= within;
}

static vp_verdict ask(question q, const vp_rule *rule) {
  if (!vp_same(rule->at, vp_at(0, 0, 0))) {
    q.pos = vp_add(q.pos, vp_turned(rule->at, q.turn));
    q.seen = NULL;
  }
  if (rule->kind >= VP_IF_SWEPT && !q.swept) return VP_YES;
  switch (rule->kind) {
  case VP_IF_CELL: return has_atom(q.judge, q.seen ? q.seen : vp_judge_cell(q.judge, q.pos), rule->value, q.negated);
  case VP_IF_ALL: return ask_operands(&q, rule, true);
  case VP_IF_ANY: return ask_operands(&q, rule, false);
  case VP_IF_NONE: q.negated = !q.negated; return ask_operands(&q, rule, false);
  case VP_IF_LEVEL: return is_level(&q, (int32_t)rule->value) != q.negated ? VP_YES : VP_NO;
  default: return ask_cells(&q, rule);
  }
}
/* NOLINTEND(misc-no-recursion) */

vp_verdict vp_judge_rule(vp_judge *judge, uint32_t rule, vp_pos pos, int turn, const vp_swept *swept) {
  if (rule == VP_NO_RULE) return VP_YES;
  return ask((question){.judge = judge, .pos = pos, .swept = swept, .turn = turn}, &judge->rules->rules.items[rule]);
}

static vp_verdict out_of_void(vp_judge *judge, vp_pos pos) {
  vp_box body = vp_box_shift(judge->rules->body, pos);
  vp_verdict verdict = VP_YES;
  body.max.y = pos.y + vp_div16(vp_judge_feet(judge, pos) + judge->rules->height - 1);
  VP_EACH(cell, body) verdict = vp_both(verdict, has_atom(judge, vp_judge_cell(judge, cell), VP_TAG_VOID, true));
  return verdict;
}

vp_verdict vp_judge_type(vp_judge *judge, uint32_t type, vp_pos pos) {
  const vp_type *t = &judge->rules->types.items[type];
  if (t->where == VP_NO_RULE) return VP_NO;
  vp_recall *recall = type < TYPES_RECALLED ? recall_at(judge, pos) : NULL;
  if (recall && recall->verdicts >> 2 * type & 3) return (vp_verdict)((recall->verdicts >> 2 * type & 3) - 1);
  vp_verdict verdict = vp_judge_rule(judge, t->where, pos, 0, NULL);
  if (verdict && !t->keeps_out_of_void) verdict = vp_both(verdict, out_of_void(judge, pos));
  if (recall) recall->verdicts |= ((uint32_t)verdict + 1) << 2 * type;
  return verdict;
}

vp_verdict vp_judge_place(vp_judge *judge, vp_pos pos, uint32_t edits) {
  vp_verdict verdict = VP_NO;
  for (uint32_t type = 0; type < judge->rules->types.count && verdict != VP_YES; type++)
    if (edits >> judge->rules->types.items[type].edit & 1)
      verdict = vp_either(verdict, vp_judge_type(judge, type, pos));
  return verdict;
}
