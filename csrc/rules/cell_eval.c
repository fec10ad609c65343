#include "rules/cell_eval.h"

/* ---- Conditions ---- */

/* Where a rule is evaluated, at which turn, and whether its opposite is wanted. */
typedef struct {
  vp_cell_eval *eval;
  vp_pos pos;
  const vp_trait *trait; /* stands for the cell at `pos`, or NULL to read it */
  const vp_swept *swept;
  int turn;
  bool negated;
} rule_context;

/* An "and" (with `every`) or an "or" of the answers so far. */
typedef struct {
  vp_tribool value;
  bool every;
} answer_fold;

static answer_fold fold_start(bool every) {
  return (answer_fold){vp_yes_if(every), every};
}

static void fold_add(answer_fold *fold, vp_tribool answer) {
  fold->value = fold->every ? vp_both(fold->value, answer) : vp_either(fold->value, answer);
}

/* Whether no further answer can change the result. Loops stop there, so that they ask for no more chunks. */
static bool fold_decided(const answer_fold *fold) {
  return fold->value == vp_yes_if(!fold->every);
}

static vp_tribool has_atom(const vp_cell_eval *eval, const vp_trait *trait, uint32_t atom, bool negated) {
  if (vp_trait_is(trait, VP_TAG_UNLOADED)) {
    return atom == VP_TAG_UNLOADED && !negated ? VP_YES : VP_MAYBE;
  }
  return vp_yes_if(vp_trait_has(eval->traits, trait, atom) != negated);
}

/* NOLINTBEGIN(misc-no-recursion): the depth of rules was bounded when they were read */
static vp_tribool evaluate(rule_context context, const vp_rule *rule);

static vp_tribool evaluate_operands(const rule_context *context, const vp_rule *rule, bool every) {
  const vp_rule *operands = context->eval->rules->rules.items + rule->first;
  answer_fold fold = fold_start(every != context->negated);
  for (uint32_t i = 0; i < rule->count; i++) {
    const vp_rule *operand = &operands[i];
    /* Most operands are a tag of the cell at hand, which needs no recursion. */
    if (context->trait && operand->kind == VP_IF_CELL && !vp_rule_is_shifted(operand)) {
      fold_add(&fold, has_atom(context->eval, context->trait, operand->value, context->negated));
    } else {
      fold_add(&fold, evaluate(*context, operand));
    }
    if (fold_decided(&fold)) {
      break;
    }
  }
  return fold.value;
}

/* Puts a quantifier's operands to one cell, which counts as `trait`. */
static vp_tribool test_cell(const rule_context *context, const vp_rule *rule, vp_pos offset, const vp_trait *trait) {
  rule_context inner = *context;
  inner.pos = vp_add(context->pos, offset);
  inner.trait = trait;
  return evaluate_operands(&inner, rule, false);
}

/* Tests a quantifier's cells in one column of a sweep, from the top down. */
static void test_column(const rule_context *context, const vp_rule *rule, const vp_swept *swept, vp_pos column,
                        answer_fold *fold) {
  vp_cell_eval *eval = context->eval;
  vp_span span = vp_swept_column(swept, column.x, column.z);
  int32_t lowest = vp_div16(span.low) - 1;
  int32_t highest = vp_div16(span.high - 1);
  if (rule->kind == VP_IF_FEET || rule->kind == VP_IF_FOOTPRINT) {
    lowest = 0;
    highest = 0;
  } else if (rule->kind == VP_IF_SWEPT_TOP) {
    lowest = highest;
  }

  for (int32_t y = highest; y >= lowest && !fold_decided(fold); y--) {
    vp_pos offset = vp_at(column.x, y, column.z);

    /* "Swept" leaves the cells of the body at either end to the types, but for a shape that the move hits there. */
    bool at_ends = rule->kind == VP_IF_SWEPT && vp_swept_at_ends(swept, offset);
    if (at_ends && !vp_traits_have_shapes(eval->traits)) {
      continue;
    }
    const vp_trait *trait = vp_eval_swept_cell(eval, context->pos, swept, offset);
    VP_ASSERT(trait || !at_ends);
    if (at_ends && !vp_trait_is(trait, VP_TRAIT_SHAPED)) {
      continue;
    }

    if (trait) {
      fold_add(fold, test_cell(context, rule, offset, trait));
    } else if (lowest == highest) {
      /* Feet on a stair are above their cell. */
      fold_add(fold, test_cell(context, rule, offset, &eval->traits->items[VP_AIR]));
    }
  }
}

static void test_floor(const rule_context *context, const vp_rule *rule, int32_t feet, answer_fold *fold) {
  vp_box under = context->eval->rules->body;
  under.min.y = -1;
  under.max.y = feet ? 0 : -1;
  VP_EACH (offset, under) {
    if (vp_eval_rests_on(context->eval, context->pos, feet, offset)) {
      const vp_trait *trait = vp_eval_cell(context->eval, vp_add(context->pos, offset));
      fold_add(fold, test_cell(context, rule, offset, trait));
    }
    if (fold_decided(fold)) {
      return;
    }
  }
}

/* Tests the floor, and then the cells that share a face with the body: those outside it on exactly one axis. */
static void test_touch(const rule_context *context, const vp_rule *rule, const vp_swept *body, answer_fold *fold) {
  test_floor(context, rule, body->start_feet, fold);

  int32_t top = vp_div16(body->start_feet + body->height - 1);
  vp_box around = vp_box_grow(body->columns, (vp_box){{-1, 0, -1}, {1, top + 1, 1}});
  VP_EACH (offset, around) {
    if (fold_decided(fold)) {
      return;
    }
    int outside_x = !vp_has_column(body->columns, offset.x, 0);
    int outside_y = offset.y > top;
    int outside_z = !vp_has_column(body->columns, 0, offset.z);
    if (outside_x + outside_y + outside_z == 1) {
      const vp_trait *trait = vp_eval_cell(context->eval, vp_add(context->pos, offset));
      fold_add(fold, test_cell(context, rule, offset, trait));
    }
  }
}

static vp_tribool evaluate_quantifier(const rule_context *context, const vp_rule *rule) {
  /* Negation swaps "some" and "every". */
  answer_fold fold = fold_start(vp_condition_is_existential(rule->kind) == context->negated);
  if (rule->kind == VP_IF_FLOOR) {
    test_floor(context, rule, vp_eval_feet(context->eval, context->pos), &fold);
    return fold.value;
  }

  vp_swept swept = vp_condition_needs_move(rule->kind) ? *context->swept : vp_eval_body(context->eval, context->pos);
  if (rule->kind == VP_IF_TOUCH) {
    test_touch(context, rule, &swept, &fold);
    return fold.value;
  }

  VP_EACH (column, swept.columns) {
    test_column(context, rule, &swept, column, &fold);
    if (fold_decided(&fold)) {
      break;
    }
  }
  return fold.value;
}

/* Whether the feet's heights differ by at most `tolerance` over the rectangle of positions that the move spans. */
static bool is_level(const rule_context *context, int32_t tolerance) {
  vp_pos across = vp_at(context->swept->by.x, 0, context->swept->by.z);
  vp_box rectangle = vp_box_of(context->pos, vp_add(context->pos, across));
  int32_t lowest = VP_SIXTEENTHS;
  int32_t highest = 0;
  VP_EACH (pos, rectangle) {
    int32_t feet = vp_eval_feet(context->eval, pos);
    lowest = vp_min(lowest, feet);
    highest = vp_max(highest, feet);
  }
  return highest - lowest <= tolerance;
}

static vp_tribool evaluate(rule_context context, const vp_rule *rule) {
  if (vp_rule_is_shifted(rule)) {
    context.pos = vp_add(context.pos, vp_turned(rule->at, context.turn));
    context.trait = NULL;
  }
  if (vp_condition_needs_move(rule->kind) && !context.swept) {
    return VP_YES;
  }

  switch (rule->kind) {
  case VP_IF_CELL: {
    const vp_trait *trait =
        context.trait ? context.trait : vp_eval_cell_for_atom(context.eval, context.pos, rule->value);
    return has_atom(context.eval, trait, rule->value, context.negated);
  }
  case VP_IF_ALL:
    return evaluate_operands(&context, rule, true);
  case VP_IF_ANY:
    return evaluate_operands(&context, rule, false);
  case VP_IF_NONE:
    context.negated = !context.negated;
    return evaluate_operands(&context, rule, false);
  case VP_IF_LEVEL:
    return vp_yes_if(is_level(&context, (int32_t)rule->value) != context.negated);
  case VP_IF_CARRIED:
    return vp_yes_if(vp_eval_is_carried(context.eval, context.pos, context.swept) != context.negated);
  default:
    return evaluate_quantifier(&context, rule);
  }
}
/* NOLINTEND(misc-no-recursion) */

vp_tribool vp_eval_rule(vp_cell_eval *eval, uint32_t rule, vp_pos pos, int turn, const vp_swept *swept) {
  if (rule == VP_NO_RULE) {
    return VP_YES;
  }
  VP_ASSERT(rule < eval->rules->rules.count);
  rule_context context = {.eval = eval, .pos = pos, .swept = swept, .turn = turn};
  return evaluate(context, &eval->rules->rules.items[rule]);
}

/* ---- Region types ---- */

enum { ANSWER_BITS = 2, ANSWER_MASK = (1 << ANSWER_BITS) - 1, MEMOIZED_TYPES = 32 / ANSWER_BITS };

static vp_tribool is_out_of_void(vp_cell_eval *eval, vp_pos pos) {
  vp_box body = vp_box_shift(eval->rules->body, pos);
  body.max.y = pos.y + vp_div16(vp_eval_feet(eval, pos) + eval->rules->height - 1);

  vp_tribool answer = VP_YES;
  VP_EACH (cell, body) {
    answer = vp_both(answer, has_atom(eval, vp_eval_cell_for_atom(eval, cell, VP_TAG_VOID), VP_TAG_VOID, true));
  }
  return answer;
}

vp_tribool vp_eval_type(vp_cell_eval *eval, uint32_t type, vp_pos pos) {
  VP_ASSERT(type < eval->rules->types.count);
  const vp_type *definition = &eval->rules->types.items[type];
  if (definition->where == VP_NO_RULE) {
    return VP_NO;
  }

  vp_position_memo *memo = type < MEMOIZED_TYPES ? vp_eval_memo_at(eval, pos) : NULL;
  uint32_t shift = ANSWER_BITS * type;
  uint32_t memoized = memo ? (memo->answers >> shift) & ANSWER_MASK : VP_NOT_MEMOIZED;
  if (memoized != VP_NOT_MEMOIZED) {
    return (vp_tribool)(memoized - 1);
  }

  vp_tribool answer = vp_eval_rule(eval, definition->where, pos, 0, NULL);
  if (answer != VP_NO && !definition->keeps_out_of_void) {
    answer = vp_both(answer, is_out_of_void(eval, pos));
  }
  if (memo) {
    memo = vp_eval_memo_at(eval, pos); /* The rule may have given the entry to another position. */
    memo->answers |= ((uint32_t)answer + 1) << shift;
  }
  return answer;
}

vp_tribool vp_eval_place(vp_cell_eval *eval, vp_pos pos, uint32_t edits) {
  const vp_rules *rules = eval->rules;
  vp_tribool answer = VP_NO;
  for (uint32_t type = 0; type < rules->types.count && answer != VP_YES; type++) {
    if (edits & vp_edit_bit(rules->types.items[type].edit)) {
      answer = vp_either(answer, vp_eval_type(eval, type, pos));
    }
  }
  return answer;
}

bool vp_eval_drains(vp_cell_eval *eval, vp_pos pos) {
  for (uint32_t i = 0; i < eval->rules->drains.count; i++) {
    if (vp_eval_rule(eval, eval->rules->drains.items[i], pos, 0, NULL) != VP_NO) {
      return true;
    }
  }
  return false;
}
