/* Conditions at one position. Negation is carried down to the tags, so that an unloaded cell is a doubt either way. */
#include "rules/cell_eval.h"

enum { TYPES_RECALLED = 16 };

static const vp_pos STEP[VP_SIDES] = {{1, 0, 0}, {0, 0, 1}, {-1, 0, 0}, {0, 0, -1}};

static bool any_shapes(const vp_cell_eval *cell_eval) {
  return cell_eval->traits->any_flags >> VP_TRAIT_SHAPED & 1;
}

/* Whether a body that fills `swept` touches a shape at `offset`. A panel is touched only by a body on both its sides.
 */
static bool touches_shape(const vp_shape *shape, const vp_swept *swept, vp_pos offset) {
  int32_t base = offset.y * VP_SIXTEENTHS;
  vp_span column = vp_swept_column(swept, offset.x, offset.z);
  if (shape->top) {
    return vp_spans_meet(column, (vp_span){base + shape->bottom, base + shape->top});
  }
  for (int side = 0; side < VP_SIDES; side++) {
    vp_pos beyond = vp_add(offset, STEP[side]);
    if (!shape->panel_top[side] || !vp_has_column(swept->columns, beyond.x, beyond.z)) {
      continue;
    }
    vp_span other = vp_swept_column(swept, beyond.x, beyond.z);
    vp_span face = {vp_max(column.low, other.low), vp_min(column.high, other.high)};
    if (vp_spans_meet(face, (vp_span){base + shape->panel_bottom[side], base + shape->panel_top[side]})) {
      return true;
    }
  }
  return false;
}

static bool in_layers(const vp_swept *swept, vp_pos offset) {
  return vp_spans_meet(vp_swept_column(swept, offset.x, offset.z),
                       (vp_span){offset.y * VP_SIXTEENTHS, (offset.y + 1) * VP_SIXTEENTHS});
}

static const vp_trait *after_assumed_edit(const vp_cell_eval *cell_eval, vp_pos cell, const vp_trait *trait) {
  vp_pos offset = vp_sub(cell, cell_eval->assumed.pos);
  const vp_swept *body = &cell_eval->assumed.body;
  if (cell_eval->assumed.edit == VP_EDIT_PLACE) {
    return vp_same(offset, vp_at(0, -1, 0)) ? &cell_eval->traits->items[VP_PLACED] : trait;
  }
  if (!vp_trait_is(trait, vp_edit_tag(cell_eval->assumed.edit)) || !vp_has_column(body->columns, offset.x, offset.z)) {
    return trait;
  }
  bool gone =
      vp_trait_is(trait, VP_TRAIT_SHAPED) ? touches_shape(&trait->shape, body, offset) : in_layers(body, offset);
  return gone ? &cell_eval->traits->items[VP_AIR] : trait;
}

const vp_trait *vp_eval_cell(vp_cell_eval *cell_eval, vp_pos cell) {
  uint32_t edited = cell_eval->edited ? vp_map_value(cell_eval->edited, cell) : 0;
  const vp_trait *trait =
      vp_trait_of(cell_eval->traits, edited ? (vp_material)(edited - 1) : vp_view_material(cell_eval->view, cell));
  return cell_eval->assumed.edit ? after_assumed_edit(cell_eval, cell, trait) : trait;
}

const vp_trait *vp_eval_seen(vp_cell_eval *cell_eval, vp_pos origin, const vp_swept *swept, vp_pos offset) {
  bool inside = in_layers(swept, offset);
  if (!inside && !any_shapes(cell_eval)) {
    return NULL;
  }
  const vp_trait *trait = vp_eval_cell(cell_eval, vp_add(origin, offset));
  if (vp_trait_is(trait, VP_TRAIT_SHAPED)) {
    if (touches_shape(&trait->shape, swept, offset)) {
      return trait;
    }
    trait = &cell_eval->traits->items[VP_AIR];
  }
  return inside ? trait : NULL;
}

static vp_eval_memo *eval_memo_at(const vp_cell_eval *cell_eval, vp_pos pos) {
  const vp_view *view = cell_eval->view;
  if (!cell_eval->eval_memo || cell_eval->assumed.edit || !vp_box_has(view->dense_box, pos)) {
    return NULL;
  }
  pos = vp_sub(pos, view->dense_box.min);
  return &cell_eval->eval_memo[pos.x + view->dense_size.x * (pos.y + view->dense_size.y * pos.z)];
}

int32_t vp_eval_feet(vp_cell_eval *cell_eval, vp_pos pos) {
  if (!any_shapes(cell_eval)) {
    return 0;
  }
  vp_eval_memo *eval_memo = eval_memo_at(cell_eval, pos);
  if (eval_memo && eval_memo->feet) {
    return eval_memo->feet - 1;
  }
  vp_box footprint = vp_box_shift(cell_eval->rules->body, pos);
  footprint.max.y = pos.y;
  int32_t feet = 0;
  VP_EACH (cell, footprint) {
    const vp_shape *here = &vp_eval_cell(cell_eval, cell)->shape;
    const vp_shape *below = &vp_eval_cell(cell_eval, vp_raised(cell, -1))->shape;
    feet = vp_max(feet, vp_max(here->low ? here->top : 0, below->top - VP_SIXTEENTHS));
  }
  if (eval_memo) {
    eval_memo->feet = (uint8_t)(feet + 1);
  }
  return feet;
}

/* One question about a rule: where, which way round, and whether the opposite is asked. */
typedef struct {
  vp_cell_eval *cell_eval;
  vp_pos pos;
  const vp_trait *seen; /* stands for the cell at `pos`, or NULL to look */
  const vp_swept *swept;
  int turn;
  bool negated;
} question;

/* Folds verdicts with "and" or with "or". */
typedef struct {
  vp_tribool value;
  bool every;
} tally;

static tally start_tally(bool every) {
  return (tally){every ? VP_YES : VP_NO, every};
}

/* True once no further verdict can change the result. */
static bool count(tally *t, vp_tribool answer) {
  t->value = t->every ? vp_both(t->value, answer) : vp_either(t->value, answer);
  return t->value == (t->every ? VP_NO : VP_YES);
}

static vp_tribool has_atom(const vp_cell_eval *cell_eval, const vp_trait *trait, uint32_t atom, bool negated) {
  if (vp_trait_is(trait, VP_TAG_UNLOADED)) {
    return atom == VP_TAG_UNLOADED && !negated ? VP_YES : VP_MAYBE;
  }
  return vp_trait_has(cell_eval->traits, trait, atom) != negated ? VP_YES : VP_NO;
}

/* NOLINTBEGIN(misc-no-recursion): the depth of rules was bounded when they were read */
static vp_tribool ask(question q, const vp_rule *rule);

static vp_tribool ask_operands(const question *q, const vp_rule *rule, bool every) {
  const vp_rule *operand = q->cell_eval->rules->rules.items + rule->first;
  tally t = start_tally(every != q->negated);
  for (uint32_t i = 0; i < rule->count; i++, operand++) {
    bool plain_tag = q->seen && operand->kind == VP_IF_CELL && vp_same(operand->at, vp_at(0, 0, 0));
    if (count(&t, plain_tag ? has_atom(q->cell_eval, q->seen, operand->value, q->negated) : ask(*q, operand))) {
      break;
    }
  }
  return t.value;
}

/* Puts a key's test to one cell, unless `seen` is NULL. True once the tally is settled. */
static bool test_cell(const question *q, const vp_rule *rule, vp_pos offset, const vp_trait *seen, tally *t) {
  if (!seen) {
    return false;
  }
  question inner = *q;
  inner.pos = vp_add(q->pos, offset);
  inner.seen = seen;
  return count(t, ask_operands(&inner, rule, false));
}

static bool test_column(const question *q, const vp_rule *rule, const vp_swept *swept, vp_pos offset, tally *t) {
  vp_span span = vp_swept_column(swept, offset.x, offset.z);
  int32_t lowest = vp_div16(span.low) - 1;
  int32_t highest = vp_div16(span.high - 1);
  if (rule->kind == VP_IF_FEET || rule->kind == VP_IF_FOOTPRINT) {
    lowest = highest = 0;
  }
  if (rule->kind == VP_IF_SWEPT_TOP) {
    lowest = highest;
  }
  for (offset.y = highest; offset.y >= lowest; offset.y--) {
    bool at_ends = rule->kind == VP_IF_SWEPT && vp_swept_at_ends(swept, offset);
    if (at_ends && !any_shapes(q->cell_eval)) {
      continue;
    }
    const vp_trait *seen = vp_eval_seen(q->cell_eval, q->pos, swept, offset);
    if (at_ends && !vp_trait_is(seen, VP_TRAIT_SHAPED)) {
      continue;
    }
    if (!seen && lowest == highest) {
      seen = &q->cell_eval->traits->items[VP_AIR]; /* feet on a stair are above their cell */
    }
    if (test_cell(q, rule, offset, seen, t)) {
      return true;
    }
  }
  return false;
}

static const vp_trait *carrier(vp_cell_eval *cell_eval, vp_pos cell, int32_t layer, int32_t feet) {
  const vp_trait *trait = vp_eval_cell(cell_eval, cell);
  if (!vp_trait_is(trait, VP_TRAIT_SHAPED)) {
    return layer < 0 && !feet ? trait : NULL;
  }
  return trait->shape.top && trait->shape.low == (layer == 0) && trait->shape.top + layer * VP_SIXTEENTHS == feet
             ? trait
             : NULL;
}

static bool test_floor(const question *q, const vp_rule *rule, int32_t feet, tally *t) {
  vp_box under = q->cell_eval->rules->body;
  under.min.y = -1;
  under.max.y = feet ? 0 : -1;
  VP_EACH (offset, under) {
    if (test_cell(q, rule, offset, carrier(q->cell_eval, vp_add(q->pos, offset), offset.y, feet), t)) {
      return true;
    }
  }
  return false;
}

static void test_touch(const question *q, const vp_rule *rule, const vp_swept *body, tally *t) {
  if (test_floor(q, rule, body->start_feet, t)) {
    return;
  }
  int32_t top = vp_div16(body->start_feet + body->height - 1);
  vp_box round = vp_box_grow(body->columns, (vp_box){{-1, 0, -1}, {1, top + 1, 1}});
  VP_EACH (offset, round) {
    int outside =
        (offset.y > top) + !vp_has_column(body->columns, offset.x, 0) + !vp_has_column(body->columns, 0, offset.z);
    if (outside == 1 && test_cell(q, rule, offset, vp_eval_cell(q->cell_eval, vp_add(q->pos, offset)), t)) {
      return;
    }
  }
}

static vp_tribool ask_cells(const question *q, const vp_rule *rule) {
  bool some =
      rule->kind == VP_IF_PART || rule->kind == VP_IF_FLOOR || rule->kind == VP_IF_FEET || rule->kind == VP_IF_TOUCH;
  tally t = start_tally(some == q->negated);
  if (rule->kind == VP_IF_FLOOR) {
    test_floor(q, rule, vp_eval_feet(q->cell_eval, q->pos), &t);
    return t.value;
  }
  vp_swept swept = rule->kind >= VP_IF_SWEPT ? *q->swept : vp_eval_body(q->cell_eval, q->pos);
  if (rule->kind == VP_IF_TOUCH) {
    test_touch(q, rule, &swept, &t);
  } else {
    VP_EACH (offset, swept.columns) {
      if (test_column(q, rule, &swept, offset, &t)) {
        break;
      }
    }
  }
  return t.value;
}

static bool is_level(const question *q, int32_t within) {
  vp_box rectangle = vp_box_of(q->pos, vp_add(q->pos, vp_sub(q->swept->end.min, q->swept->start.min)));
  int32_t lowest = VP_SIXTEENTHS;
  int32_t highest = 0;
  VP_EACH (pos, rectangle) {
    int32_t feet = vp_eval_feet(q->cell_eval, pos);
    lowest = vp_min(lowest, feet);
    highest = vp_max(highest, feet);
  }
  return highest - lowest <= within;
}

static vp_tribool ask(question q, const vp_rule *rule) {
  if (!vp_same(rule->at, vp_at(0, 0, 0))) {
    q.pos = vp_add(q.pos, vp_turned(rule->at, q.turn));
    q.seen = NULL;
  }
  if (rule->kind >= VP_IF_SWEPT && !q.swept) {
    return VP_YES;
  }
  switch (rule->kind) {
  case VP_IF_CELL:
    return has_atom(q.cell_eval, q.seen ? q.seen : vp_eval_cell(q.cell_eval, q.pos), rule->value, q.negated);
  case VP_IF_ALL:
    return ask_operands(&q, rule, true);
  case VP_IF_ANY:
    return ask_operands(&q, rule, false);
  case VP_IF_NONE:
    q.negated = !q.negated;
    return ask_operands(&q, rule, false);
  case VP_IF_LEVEL:
    return is_level(&q, (int32_t)rule->value) != q.negated ? VP_YES : VP_NO;
  default:
    return ask_cells(&q, rule);
  }
}
/* NOLINTEND(misc-no-recursion) */

vp_tribool vp_eval_rule(vp_cell_eval *cell_eval, uint32_t rule, vp_pos pos, int turn, const vp_swept *swept) {
  if (rule == VP_NO_RULE) {
    return VP_YES;
  }
  return ask((question){.cell_eval = cell_eval, .pos = pos, .swept = swept, .turn = turn},
             &cell_eval->rules->rules.items[rule]);
}

static vp_tribool out_of_void(vp_cell_eval *cell_eval, vp_pos pos) {
  vp_box body = vp_box_shift(cell_eval->rules->body, pos);
  vp_tribool answer = VP_YES;
  body.max.y = pos.y + vp_div16(vp_eval_feet(cell_eval, pos) + cell_eval->rules->height - 1);
  VP_EACH (cell, body) {
    answer = vp_both(answer, has_atom(cell_eval, vp_eval_cell(cell_eval, cell), VP_TAG_VOID, true));
  }
  return answer;
}

vp_tribool vp_eval_type(vp_cell_eval *cell_eval, uint32_t type, vp_pos pos) {
  const vp_type *t = &cell_eval->rules->types.items[type];
  if (t->where == VP_NO_RULE) {
    return VP_NO;
  }
  vp_eval_memo *eval_memo = type < TYPES_RECALLED ? eval_memo_at(cell_eval, pos) : NULL;
  if (eval_memo && eval_memo->answers >> 2 * type & 3) {
    return (vp_tribool)((eval_memo->answers >> 2 * type & 3) - 1);
  }
  vp_tribool answer = vp_eval_rule(cell_eval, t->where, pos, 0, NULL);
  if (answer && !t->keeps_out_of_void) {
    answer = vp_both(answer, out_of_void(cell_eval, pos));
  }
  if (eval_memo) {
    eval_memo->answers |= ((uint32_t)answer + 1) << 2 * type;
  }
  return answer;
}

vp_tribool vp_eval_place(vp_cell_eval *cell_eval, vp_pos pos, uint32_t edits) {
  vp_tribool answer = VP_NO;
  for (uint32_t type = 0; type < cell_eval->rules->types.count && answer != VP_YES; type++) {
    if (edits >> cell_eval->rules->types.items[type].edit & 1) {
      answer = vp_either(answer, vp_eval_type(cell_eval, type, pos));
    }
  }
  return answer;
}
