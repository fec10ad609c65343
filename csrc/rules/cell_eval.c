#include "rules/cell_eval.h"

/* ---- Cells ---- */

/* A map reserves the value 0, so `edited` holds each material plus one. */
enum { NOT_EDITED = 0 };

static uint32_t pack_edited(vp_material material) {
  return material + 1u;
}

static vp_material unpack_edited(uint32_t value) {
  return (vp_material)(value - 1);
}

/* Whether a body that fills `swept` touches a shape at `offset`. Only a body on both sides of a panel touches it. */
static bool touches_shape(const vp_shape *shape, const vp_swept *swept, vp_pos offset) {
  static const vp_pos TOWARDS[VP_SIDES] = {{1, 0, 0}, {0, 0, 1}, {-1, 0, 0}, {0, 0, -1}};

  int32_t base = offset.y * VP_SIXTEENTHS;
  vp_span column = vp_swept_column(swept, offset.x, offset.z);
  if (shape->top) {
    return vp_spans_overlap(column, (vp_span){base + shape->bottom, base + shape->top});
  }

  for (int side = 0; side < VP_SIDES; side++) {
    vp_pos beyond = vp_add(offset, TOWARDS[side]);
    if (!shape->panel_top[side] || !vp_has_column(swept->columns, beyond.x, beyond.z)) {
      continue;
    }
    vp_span other = vp_swept_column(swept, beyond.x, beyond.z);
    vp_span face = {vp_max(column.low, other.low), vp_min(column.high, other.high)};
    if (vp_spans_overlap(face, (vp_span){base + shape->panel_bottom[side], base + shape->panel_top[side]})) {
      return true;
    }
  }
  return false;
}

static bool touches_cube(const vp_swept *swept, vp_pos offset) {
  return vp_spans_overlap(vp_swept_column(swept, offset.x, offset.z), vp_layer_span(offset.y));
}

static const vp_trait *after_assumed_edit(const vp_cell_eval *eval, vp_pos cell, const vp_trait *trait) {
  vp_pos offset = vp_sub(cell, eval->assumed.pos);
  if (eval->assumed.edit == VP_EDIT_PLACE) {
    return vp_same(offset, vp_at(0, -1, 0)) ? &eval->traits->items[VP_PLACED] : trait;
  }

  const vp_swept *body = &eval->assumed.body;
  if (!vp_trait_is(trait, vp_edit_tag(eval->assumed.edit)) || !vp_has_column(body->columns, offset.x, offset.z)) {
    return trait;
  }
  bool shaped = vp_trait_is(trait, VP_TRAIT_SHAPED);
  bool removed = shaped ? touches_shape(&trait->shape, body, offset) : touches_cube(body, offset);
  return removed ? &eval->traits->items[VP_AIR] : trait;
}

static const vp_trait *read_unlogged(vp_cell_eval *eval, vp_pos cell) {
  uint32_t edited = eval->edited ? vp_map_value(eval->edited, cell) : NOT_EDITED;
  vp_material material = edited == NOT_EDITED ? vp_view_material(eval->view, cell) : unpack_edited(edited);
  const vp_trait *trait = vp_trait_of(eval->traits, material);
  return eval->assumed.edit == VP_EDIT_NONE ? trait : after_assumed_edit(eval, cell, trait);
}

const vp_trait *vp_eval_cell(vp_cell_eval *eval, vp_pos cell) {
  if (eval->log) {
    vp_log_read(eval->log, cell, VP_WHOLE_CELL);
  }
  return read_unlogged(eval, cell);
}

/* vp_eval_cell(), for a caller that treats alike all cells which lack an aspect. */
static const vp_trait *read_aspect(vp_cell_eval *eval, vp_pos cell, uint8_t aspect) {
  if (!eval->log) {
    return read_unlogged(eval, cell);
  }

  /* An assumed edit leaves air or a placed block. If those lack the aspect too, it makes no difference. */
  const vp_traits *traits = eval->traits;
  const vp_trait *trait = vp_trait_of(traits, vp_view_material(eval->view, cell));
  uint8_t aspects = vp_aspects_of(traits, trait);
  VP_ASSERT(!eval->edited);
  if (eval->assumed.edit != VP_EDIT_NONE) {
    aspects |= vp_aspects_of(traits, &traits->items[eval->assumed.edit == VP_EDIT_PLACE ? VP_PLACED : VP_AIR]);
    trait = after_assumed_edit(eval, cell, trait);
  }
  vp_log_read(eval->log, cell, (aspects & aspect) ? VP_WHOLE_CELL : aspect);
  return trait;
}

const vp_shape *vp_eval_shape(vp_cell_eval *eval, vp_pos cell) {
  static const vp_shape NO_SHAPE = {0};
  const vp_trait *trait = read_aspect(eval, cell, VP_ASPECT_SHAPED);
  return vp_trait_is(trait, VP_TRAIT_SHAPED) ? &trait->shape : &NO_SHAPE;
}

const vp_zone *vp_eval_zones(vp_cell_eval *eval, vp_pos cell, uint32_t *count) {
  if (eval->log) {
    vp_log_read(eval->log, cell, VP_WHOLE_CELL);
  }
  const vp_view_chunk *chunk = vp_view_chunk_at(eval->view, vp_chunk_of(cell));
  *count = chunk->zone_count;
  return chunk->zone_count ? &eval->view->zones.items[chunk->first_zone] : NULL;
}

const vp_trait *vp_eval_swept_cell(vp_cell_eval *eval, vp_pos origin, const vp_swept *swept, vp_pos offset) {
  bool inside = touches_cube(swept, offset);
  if (!inside && !vp_traits_have_shapes(eval->traits)) {
    return NULL;
  }

  vp_pos cell = vp_add(origin, offset);
  const vp_trait *trait = inside ? vp_eval_cell(eval, cell) : read_aspect(eval, cell, VP_ASPECT_SHAPED);
  if (vp_trait_is(trait, VP_TRAIT_SHAPED)) {
    if (touches_shape(&trait->shape, swept, offset)) {
      return trait;
    }
    trait = &eval->traits->items[VP_AIR];
  }
  return inside ? trait : NULL;
}

void vp_eval_record_edit(vp_cell_eval *eval, vp_map *edited, vp_edit edit) {
  VP_ASSERT(edit.kind != VP_EDIT_NONE);
  bool places = edit.kind == VP_EDIT_PLACE;
  uint32_t needed = places ? VP_TAG_OPEN : vp_edit_tag(edit.kind);
  if (!vp_trait_is(vp_eval_cell(eval, edit.pos), needed)) {
    return;
  }

  vp_material result = places ? VP_PLACED : VP_AIR;
  if (!vp_map_put(&eval->view->world->memory, edited, edit.pos, pack_edited(result))) {
    eval->view->failed = true;
  }
}

void vp_eval_assume(vp_cell_eval *eval, vp_edit_kind edit, vp_pos pos) {
  /* The body is measured on the cells as they are, with no edit assumed. */
  eval->assumed.edit = VP_EDIT_NONE;
  if (edit == VP_EDIT_NONE) {
    return;
  }
  eval->assumed.pos = pos;
  eval->assumed.body = vp_eval_body(eval, pos);
  eval->assumed.edit = edit;
}

/* ---- The memo ---- */

enum { NOT_MEMOIZED = 0, ANSWER_BITS = 2, ANSWER_MASK = (1 << ANSWER_BITS) - 1, MEMOIZED_TYPES = 32 / ANSWER_BITS };

static uint32_t pack_memoized(uint32_t value) {
  return value + 1;
}

static uint32_t unpack_memoized(uint32_t packed) {
  return packed - 1;
}

/* Claims the position's entry, until the next call for another position. An assumed edit changes the answers, so there
 * is none under one. */
static vp_position_memo *memo_at(const vp_cell_eval *eval, vp_pos pos) {
  vp_eval_memo *all = eval->eval_memo;
  if (!all || eval->assumed.edit != VP_EDIT_NONE) {
    return NULL;
  }
  vp_position_memo *column = all->positions[pos.z & (VP_EVAL_MEMO_WIDTH - 1)][pos.x & (VP_EVAL_MEMO_WIDTH - 1)];
  vp_position_memo *memo = &column[pos.y & (VP_EVAL_MEMO_HEIGHT - 1)];
  if (memo->epoch != all->epoch || !vp_same(memo->pos, pos)) {
    *memo = (vp_position_memo){.pos = pos, .epoch = all->epoch};
  }
  return memo;
}

/* ---- The height of the feet ---- */

int32_t vp_eval_feet(vp_cell_eval *eval, vp_pos pos) {
  if (!vp_traits_have_shapes(eval->traits)) {
    return 0;
  }
  vp_position_memo *memo = memo_at(eval, pos);
  if (memo && memo->feet != NOT_MEMOIZED) {
    return (int32_t)unpack_memoized(memo->feet);
  }

  /* The feet rest on a low block in their own cell, or on a tall one that reaches up from the cell below. */
  vp_box footprint = vp_box_shift(eval->rules->body, pos);
  footprint.max.y = pos.y;
  int32_t feet = 0;
  VP_EACH (cell, footprint) {
    const vp_shape *here = vp_eval_shape(eval, cell);
    const vp_shape *below = vp_eval_shape(eval, vp_raised(cell, -1));
    feet = vp_max(feet, here->low ? here->top : 0);
    feet = vp_max(feet, below->top - VP_SIXTEENTHS);
  }
  VP_ASSERT(feet <= VP_SIXTEENTHS);

  if (memo) {
    memo->feet = (uint8_t)pack_memoized((uint32_t)feet);
  }
  return feet;
}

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

static const vp_trait *read_for_atom(vp_cell_eval *eval, vp_pos cell, uint32_t atom) {
  return vp_atom_is_rare(atom) ? read_aspect(eval, cell, VP_ASPECT_RARE) : vp_eval_cell(eval, cell);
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

/* Whether the feet rest on a cell in their own layer (0) or the one below (-1). */
static bool supports_feet(const vp_trait *trait, int32_t layer, int32_t feet) {
  if (!vp_trait_is(trait, VP_TRAIT_SHAPED)) {
    return layer < 0 && feet == 0;
  }
  const vp_shape *shape = &trait->shape;
  return shape->top && shape->low == (layer == 0) && shape->top + layer * VP_SIXTEENTHS == feet;
}

static void test_floor(const rule_context *context, const vp_rule *rule, int32_t feet, answer_fold *fold) {
  vp_box under = context->eval->rules->body;
  under.min.y = -1;
  under.max.y = feet ? 0 : -1;
  VP_EACH (offset, under) {
    const vp_trait *trait = vp_eval_cell(context->eval, vp_add(context->pos, offset));
    if (supports_feet(trait, offset.y, feet)) {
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
  vp_pos across = vp_sub(context->swept->end.min, context->swept->start.min);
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
    const vp_trait *trait = context.trait ? context.trait : read_for_atom(context.eval, context.pos, rule->value);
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

static vp_tribool is_out_of_void(vp_cell_eval *eval, vp_pos pos) {
  vp_box body = vp_box_shift(eval->rules->body, pos);
  body.max.y = pos.y + vp_div16(vp_eval_feet(eval, pos) + eval->rules->height - 1);

  vp_tribool answer = VP_YES;
  VP_EACH (cell, body) {
    answer = vp_both(answer, has_atom(eval, read_for_atom(eval, cell, VP_TAG_VOID), VP_TAG_VOID, true));
  }
  return answer;
}

vp_tribool vp_eval_type(vp_cell_eval *eval, uint32_t type, vp_pos pos) {
  VP_ASSERT(type < eval->rules->types.count);
  const vp_type *definition = &eval->rules->types.items[type];
  if (definition->where == VP_NO_RULE) {
    return VP_NO;
  }

  vp_position_memo *memo = type < MEMOIZED_TYPES ? memo_at(eval, pos) : NULL;
  uint32_t shift = ANSWER_BITS * type;
  uint32_t memoized = memo ? (memo->answers >> shift) & ANSWER_MASK : NOT_MEMOIZED;
  if (memoized != NOT_MEMOIZED) {
    return (vp_tribool)unpack_memoized(memoized);
  }

  vp_tribool answer = vp_eval_rule(eval, definition->where, pos, 0, NULL);
  if (answer != VP_NO && !definition->keeps_out_of_void) {
    answer = vp_both(answer, is_out_of_void(eval, pos));
  }
  if (memo) {
    memo = memo_at(eval, pos); /* The rule may have given the entry to another position. */
    memo->answers |= pack_memoized(answer) << shift;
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
