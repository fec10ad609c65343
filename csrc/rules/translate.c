#include "rules/translate.h"

#include <string.h>

#include "base/map.h"

typedef struct {
  vp_pos pos;
  const vp_swept *swept;
  int turn;
  bool negated;
} question;

static uint32_t constant(bool value) {
  return value ? VP_ALWAYS : VP_NEVER;
}

static vp_predicate flag_predicate(uint32_t flag, bool negated) {
  return (vp_predicate){.kind = VP_PREDICATE_FLAG, .value = flag, .negated = negated};
}

/* A predicate at one cell, after the assumed edit. What the edit leaves is seen as the predicate sees air or a placed
 * block. */
static uint32_t literal(vp_translator *t, vp_predicate predicate, vp_pos cell) {
  vp_terms *terms = &t->terms;
  vp_pos offset = vp_sub(cell, t->assumed_at);
  bool placed = t->assumed == VP_EDIT_PLACE;
  if (!t->assumed || !(placed ? vp_same(offset, vp_at(0, -1, 0)) : vp_box_has(t->rules->body, offset))) {
    return vp_term_literal(terms, predicate, cell);
  }
  vp_predicate left = predicate;
  left.of = placed ? VP_OF_PLACED : VP_OF_AIR;
  uint32_t after = vp_term_literal(terms, left, vp_at(0, 0, 0));
  if (placed) {
    return after;
  }
  uint32_t tag = vp_edit_tag(t->assumed);
  uint32_t gone = vp_term_pair(terms, true, after, vp_term_literal(terms, flag_predicate(tag, false), cell));
  uint32_t stays = vp_term_literal(terms, flag_predicate(tag, true), cell);
  return vp_term_pair(terms, false, gone, vp_term_pair(terms, true, vp_term_literal(terms, predicate, cell), stays));
}

static uint32_t has_flag(vp_translator *t, uint32_t flag, bool negated, vp_pos cell) {
  return literal(t, flag_predicate(flag, negated), cell);
}

uint32_t vp_translate_allowed(vp_translator *t, uint32_t type, vp_pos cell) {
  return vp_term_literal(&t->terms, (vp_predicate){.kind = VP_PREDICATE_ZONE, .value = type, .negated = true}, cell);
}

static uint32_t editable(vp_translator *t, const vp_box_test *box_test, vp_pos cell) {
  uint32_t possible = vp_translate_allowed(t, box_test->rule, cell);
  if (box_test->edit == VP_EDIT_DIG) {
    possible = vp_term_pair(&t->terms, true, has_flag(t, VP_TAG_DIGGABLE, false, cell), possible);
  }
  return vp_term_pair(&t->terms, false, has_flag(t, vp_edit_tag(box_test->edit), true, cell), possible);
}

/* NOLINTBEGIN(misc-no-recursion): the depth of rules was bounded when they were read, and boxes are halved */
static uint32_t translate(vp_translator *t, const vp_rule *rule, question q);

static uint32_t translate_operands(vp_translator *t, const vp_rule *rule, question q, bool every) {
  vp_group group = vp_group_open(&t->terms, every != q.negated);
  for (uint32_t i = 0; i < rule->count && !group.settled; i++) {
    vp_group_add(&t->terms, &group, translate(t, &t->rules->rules.items[rule->first + i], q));
  }
  return vp_group_close(&t->terms, &group);
}

static uint32_t translate_cell(vp_translator *t, const vp_box_test *box_test, vp_pos cell) {
  if (box_test->kind == VP_HAS) {
    return has_flag(t, box_test->rule, box_test->negated, cell);
  }
  if (box_test->kind == VP_EDITABLE) {
    return editable(t, box_test, cell);
  }
  return translate_operands(t, &t->rules->rules.items[box_test->rule],
                            (question){cell, NULL, box_test->turn, box_test->negated}, false);
}

/* The last position of the lower part: the cut is at the roundest number, so that boxes that overlap share parts. */
static int32_t cut_after(int32_t low, int32_t high) {
  int32_t size = 512;
  while ((high & -size) <= low) {
    size /= 2;
  }
  return (high & -size) - 1;
}

static uint32_t translate_halves(vp_translator *t, vp_box_test box_test, vp_box cells) {
  vp_box lower = cells;
  vp_box upper = cells;
  if (cells.min.x < cells.max.x) {
    upper.min.x = (lower.max.x = cut_after(cells.min.x, cells.max.x)) + 1;
  } else if (cells.min.z < cells.max.z) {
    upper.min.z = (lower.max.z = cut_after(cells.min.z, cells.max.z)) + 1;
  } else {
    upper.min.y = (lower.max.y = cut_after(cells.min.y, cells.max.y)) + 1;
  }
  uint32_t first = vp_translate_cells(t, box_test, lower);
  return vp_term_pair(&t->terms, box_test.every, first, vp_translate_cells(t, box_test, upper));
}

static uint32_t pack(int32_t low, int32_t high) {
  return (uint32_t)(uint16_t)low << 16 | (uint16_t)high;
}

/* Whether a rule's operands read no cell but the one that they are asked about. */
static bool reads_one_cell(vp_translator *t, const vp_rule *rule) {
  for (uint32_t i = 0; i < rule->count; i++) {
    const vp_rule *operand = &t->rules->rules.items[rule->first + i];
    bool joins = operand->kind == VP_IF_ALL || operand->kind == VP_IF_ANY || operand->kind == VP_IF_NONE;
    t->terms.effort++;
    if (!vp_same(operand->at, vp_at(0, 0, 0))) {
      return false;
    }
    if (operand->kind != VP_IF_CELL && !(joins && reads_one_cell(t, operand))) {
      return false;
    }
  }
  return true;
}

/* As much of the assumed edit as a box test can depend on, so that moves from different starts share their work. */
typedef struct {
  int32_t edit; /* negated when it covers all the cells, wherever it was made */
  vp_pos at;
} assumption;

static assumption assumed_for(vp_translator *t, const vp_box_test *box_test, vp_box cells) {
  assumption none = {0};
  assumption whole = {(int32_t)t->assumed, t->assumed_at};
  if (!t->assumed) {
    return none;
  }
  if (!vp_boxes_touch(cells, vp_box_grow(vp_box_around(t->assumed_at, t->farthest), t->rules->place_reach))) {
    return none;
  }
  if (box_test->kind == VP_PASSES && !reads_one_cell(t, &t->rules->rules.items[box_test->rule])) {
    return whole;
  }
  vp_pos under = vp_raised(t->assumed_at, -1);
  vp_box edited = t->assumed == VP_EDIT_PLACE ? (vp_box){under, under} : vp_box_shift(t->rules->body, t->assumed_at);
  if (vp_box_has(edited, cells.min) && vp_box_has(edited, cells.max)) {
    return (assumption){.edit = -whole.edit};
  }
  return vp_boxes_touch(cells, edited) ? whole : none;
}

uint32_t vp_translate_cells(vp_translator *t, vp_box_test box_test, vp_box cells) {
  if (vp_box_empty(cells) || vp_terms_failed(&t->terms)) {
    return constant(box_test.every);
  }
  assumption assumed = assumed_for(t, &box_test, cells);
  vp_translated entry = {{box_test.kind | box_test.edit << 4 | (uint32_t)box_test.turn << 8 |
                              (uint32_t)box_test.negated << 12 | (uint32_t)box_test.every << 13,
                          box_test.rule, pack(cells.min.x, cells.max.x), pack(cells.min.y, cells.max.y),
                          pack(cells.min.z, cells.max.z), pack(assumed.edit, assumed.at.y),
                          pack(assumed.at.x, assumed.at.z)},
                         0};
  uint32_t hash = (uint32_t)vp_hash_bytes(entry.key, sizeof entry.key, 0);
  VP_CANDIDATES (known, &t->known_index, hash) {
    if (!memcmp(t->known.items[known].key, entry.key, sizeof entry.key)) {
      return t->known.items[known].term;
    }
  }
  entry.term =
      vp_same(cells.min, cells.max) ? translate_cell(t, &box_test, cells.min) : translate_halves(t, box_test, cells);
  t->terms.effort += 16;
  t->terms.no_memory |= !VP_PUSH(t->terms.memory, t->known, entry) ||
                        !vp_index_add(t->terms.memory, &t->known_index, hash, t->known.count - 1);
  return entry.term;
}

/* Adds the parts of `cells` that lie outside `count` holes. */
static void add_except(vp_translator *t, vp_group *group, vp_box_test box_test, vp_box cells, const vp_box *holes,
                       int count) {
  if (vp_box_empty(cells)) {
    return;
  }
  if (!count) {
    vp_group_add(&t->terms, group, vp_translate_cells(t, box_test, cells));
    return;
  }
  vp_box hole = vp_box_meet(cells, holes[0]);
  vp_box a = cells;
  vp_box h = hole;
  vp_box parts[] = {{a.min, {h.min.x - 1, a.max.y, a.max.z}},
                    {{h.max.x + 1, a.min.y, a.min.z}, a.max},
                    {{h.min.x, a.min.y, a.min.z}, {h.max.x, a.max.y, h.min.z - 1}},
                    {{h.min.x, a.min.y, h.max.z + 1}, {h.max.x, a.max.y, a.max.z}},
                    {{h.min.x, a.min.y, h.min.z}, {h.max.x, h.min.y - 1, h.max.z}},
                    {{h.min.x, h.max.y + 1, h.min.z}, {h.max.x, a.max.y, h.max.z}}};
  for (int i = 0; i < (vp_box_empty(hole) ? 1 : 6); i++) {
    add_except(t, group, box_test, vp_box_empty(hole) ? cells : parts[i], holes + 1, count - 1);
  }
}

static vp_box layers(vp_box columns, int32_t low, int32_t high) {
  columns.min.y = vp_div16(low);
  columns.max.y = vp_div16(high - 1);
  return columns;
}

uint32_t vp_translate_swept(vp_translator *t, vp_box_test box_test, vp_pos start, const vp_swept *swept,
                            bool with_ends) {
  int32_t top = swept->crossing + swept->lift + swept->height;
  int32_t lowest = vp_min(swept->start_feet, swept->end_feet);
  vp_box ends[] = {vp_box_shift(layers(swept->start, swept->start_feet, swept->start_feet + swept->height), start),
                   vp_box_shift(layers(swept->end, swept->end_feet, swept->end_feet + swept->height), start)};
  vp_box below = swept->whole_box ? swept->columns : swept->start_feet == lowest ? swept->start : swept->end;
  vp_group group = vp_group_open(&t->terms, box_test.every);
  add_except(t, &group, box_test, vp_box_shift(layers(swept->columns, swept->crossing, top), start), ends,
             with_ends ? 0 : 2);
  add_except(t, &group, box_test, vp_box_shift(layers(below, lowest, swept->crossing), start), ends, with_ends ? 0 : 2);
  return vp_group_close(&t->terms, &group);
}

static uint32_t translate_touch(vp_translator *t, vp_box_test box_test, vp_box body) {
  vp_group group = vp_group_open(&t->terms, box_test.every);
  for (int axis = 0; axis < 3; axis++) {
    vp_pos step = vp_at(axis == 0, axis == 1, axis == 2);
    add_except(t, &group, box_test, (vp_box){vp_sub(body.min, step), vp_add(body.max, step)}, &body, 1);
  }
  return vp_group_close(&t->terms, &group);
}

static uint32_t translate_key(vp_translator *t, const vp_rule *rule, question q) {
  bool some =
      rule->kind == VP_IF_PART || rule->kind == VP_IF_FLOOR || rule->kind == VP_IF_FEET || rule->kind == VP_IF_TOUCH;
  vp_box_test box_test = {VP_PASSES,        (uint32_t)(rule - t->rules->rules.items), VP_EDIT_NONE, q.turn, q.negated,
                          some == q.negated};
  vp_box cells = vp_box_shift(t->rules->body, q.pos);
  if (rule->kind >= VP_IF_SWEPT && !q.swept) {
    return VP_ALWAYS;
  }
  switch (rule->kind) {
  case VP_IF_TOUCH:
    return translate_touch(t, box_test, cells);
  case VP_IF_SWEPT:
    return vp_translate_swept(t, box_test, q.pos, q.swept, false);
  case VP_IF_SWEPT_TOP:
    cells = vp_box_shift(layers(q.swept->columns, 0, q.swept->crossing + q.swept->lift + q.swept->height), q.pos);
    cells.min.y = cells.max.y;
    break;
  case VP_IF_FLOOR:
    cells.max.y = --cells.min.y;
    break;
  case VP_IF_FEET:
  case VP_IF_FOOTPRINT:
    cells.max.y = cells.min.y;
    break;
  default:
    break;
  }
  return vp_translate_cells(t, box_test, cells);
}

static uint32_t translate(vp_translator *t, const vp_rule *rule, question q) {
  q.pos = vp_add(q.pos, vp_turned(rule->at, q.turn));
  switch (rule->kind) {
  case VP_IF_CELL:
    return literal(t,
                   (vp_predicate){.kind = rule->value < VP_STANDARD_TAGS ? VP_PREDICATE_FLAG : VP_PREDICATE_TAG,
                                  .value = rule->value,
                                  .negated = q.negated},
                   q.pos);
  case VP_IF_ALL:
    return translate_operands(t, rule, q, true);
  case VP_IF_ANY:
    return translate_operands(t, rule, q, false);
  case VP_IF_NONE:
    q.negated = !q.negated;
    return translate_operands(t, rule, q, false);
  case VP_IF_LEVEL:
    return constant(!q.negated);
  default:
    return translate_key(t, rule, q);
  }
}
/* NOLINTEND(misc-no-recursion) */

uint32_t vp_translate_rule(vp_translator *t, uint32_t rule, vp_pos pos, int turn, const vp_swept *swept) {
  return rule == VP_NO_RULE ? VP_ALWAYS
                            : translate(t, &t->rules->rules.items[rule], (question){pos, swept, turn, false});
}

uint32_t vp_translate_type(vp_translator *t, uint32_t type, vp_pos pos) {
  const vp_type *own = &t->rules->types.items[type];
  if (own->where == VP_NO_RULE) {
    return VP_NEVER;
  }
  uint32_t where = vp_translate_rule(t, own->where, pos, 0, NULL);
  if (own->keeps_out_of_void) {
    return where;
  }
  vp_box_test not_void = {.kind = VP_HAS, .rule = VP_TAG_VOID, .negated = true, .every = true};
  return vp_term_pair(&t->terms, true, where, vp_translate_cells(t, not_void, vp_box_shift(t->rules->body, pos)));
}

uint32_t vp_translate_no_stay(vp_translator *t, vp_pos pos) {
  vp_group group = vp_group_open(&t->terms, true);
  for (uint32_t type = 0; type < t->rules->types.count; type++) {
    const vp_type *own = &t->rules->types.items[type];
    if (own->edit || own->where == VP_NO_RULE) {
      continue;
    }
    vp_group_add(&t->terms, &group, translate(t, &t->rules->rules.items[own->where], (question){pos, NULL, 0, true}));
  }
  return vp_group_close(&t->terms, &group);
}
