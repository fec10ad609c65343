/* Checks a tree of conditions and copies it into an agent's rules. The depth is bounded, so cycles are refused too. */
#include "rules/conditions.h"

#include "base/status.h"
#include "world/world.h"

typedef struct {
  vp_world *world;
  vp_rules *rules;
  vp_box *reach;
} reader;

/* Where in the tree a condition stands. */
typedef struct {
  vp_pos at;
  vp_box cells; /* the cells that the enclosing key puts its test to */
  int depth;
  bool in_test, of_move;
} setting;

static vp_status read_tag(const reader *r, const char *tag, uint32_t *atom) {
  vp_rules *rules = r->rules;
  if (!vp_name_valid(tag)) {
    return vp_refuse(r->world, "a tag must have 1 to %d bytes", VP_MAX_NAME);
  }
  vp_symbol symbol = vp_intern(&r->world->memory, &r->world->symbols, tag);
  if (symbol == VP_NO_SYMBOL) {
    return VP_NO_MEMORY;
  }
  if (symbol < VP_STANDARD_TAGS) {
    rules->standard_atoms_used |= 1u << symbol;
  }
  for (*atom = 0; *atom < rules->atoms.count; ++*atom) {
    if (rules->atoms.items[*atom] == symbol) {
      return VP_OK;
    }
  }
  if (*atom == VP_MAX_ATOMS) {
    return vp_refuse(r->world, "an agent's rules are past the limit of %d tags", VP_MAX_ATOMS);
  }
  return VP_PUSH(&r->world->memory, rules->atoms, symbol) ? VP_OK : VP_NO_MEMORY;
}

/* With a cell to spare above and below, since shapes raise the feet and reach into the cell above. */
static vp_box cells_tested(const vp_rules *rules, vp_condition_kind kind) {
  int32_t round = kind == VP_IF_TOUCH;
  return vp_box_grow(rules->body, (vp_box){{-round, -1, -round}, {round, 1 + round, round}});
}

static vp_status enter(const reader *r, const vp_condition *condition, setting *s) {
  vp_box allowed = vp_box_around(vp_at(0, 0, 0), VP_MAX_OFFSET);
  if ((uint32_t)condition->kind > VP_IF_LEVEL) {
    return vp_refuse(r->world, "a condition is of no known kind");
  }
  if (++s->depth > 2 * VP_MAX_NESTING + 2) {
    return vp_refuse(r->world, "conditions are past the nesting limit of %d", VP_MAX_NESTING);
  }
  if (!vp_box_has(allowed, condition->at) || !vp_box_has(allowed, s->at = vp_add(s->at, condition->at))) {
    return vp_refuse(r->world, "a condition's 'at' adds up to more than the limit of %d cells", VP_MAX_OFFSET);
  }
  if (!vp_same(condition->at, vp_at(0, 0, 0))) {
    s->of_move = false;
  }
  if (condition->kind <= VP_IF_NONE) {
    return VP_OK;
  }
  if (s->in_test) {
    return vp_refuse(r->world, "a test of one cell may hold only cell, all, any, none and at");
  }
  if (condition->kind >= VP_IF_SWEPT && !s->of_move) {
    return vp_refuse(r->world,
                     "swept, swept_top and level stand only in a move's 'when', with no 'at' on or above them");
  }
  s->in_test = true;
  s->cells = cells_tested(r->rules, condition->kind);
  return VP_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion): enter() bounds the depth */
static vp_status read_into(const reader *r, const vp_condition *condition, setting s, uint32_t index) {
  vp_rules *rules = r->rules;
  vp_rule rule = {.kind = condition->kind, .at = condition->at};
  VP_TRY(enter(r, condition, &s));
  if (rule.kind == VP_IF_CELL) {
    VP_TRY(read_tag(r, condition->tag, &rule.value));
    for (int turn = 0; turn < 4; turn++) {
      *r->reach = vp_box_join(*r->reach, vp_box_shift(s.cells, vp_turned(s.at, turn)));
    }
  } else if (rule.kind == VP_IF_LEVEL) {
    if (!vp_between(condition->level, 0, VP_MAX_RISE)) {
      return vp_refuse(r->world, "level must be from 0 to %d", VP_MAX_RISE);
    }
    rule.value = (uint32_t)vp_sixteenths_down(condition->level);
  } else {
    rule.first = rules->rules.count;
    rule.count = condition->operand_count;
    if (rule.count > VP_MAX_CONDITIONS - rule.first || (rule.count && !condition->operands)) {
      return vp_refuse(r->world, "an agent's rules are past the limit of %d conditions", VP_MAX_CONDITIONS);
    }
    if (!VP_RESERVE(&r->world->memory, rules->rules, rule.first + rule.count)) {
      return VP_NO_MEMORY;
    }
    rules->rules.count += rule.count;
  }
  rules->rules.items[index] = rule;
  for (uint32_t i = 0; i < rule.count; i++) {
    VP_TRY(read_into(r, &condition->operands[i], s, rule.first + i));
  }
  return VP_OK;
}

vp_status vp_rules_add_condition(vp_world *world, vp_rules *rules, const vp_condition *condition, bool of_move,
                                 vp_box *reach, uint32_t *index) {
  *index = condition ? rules->rules.count : VP_NO_RULE;
  if (!condition) {
    return VP_OK;
  }
  if (*index >= VP_MAX_CONDITIONS) {
    return vp_refuse(world, "an agent's rules are past the limit of %d conditions", VP_MAX_CONDITIONS);
  }
  if (!VP_PUSH(&world->memory, rules->rules, (vp_rule){0})) {
    return VP_NO_MEMORY;
  }
  return read_into(&(reader){world, rules, reach}, condition, (setting){.of_move = of_move}, *index);
}

/* Whether a rule fails for certain when the body's cells are void or unloaded. False when in doubt.
 * NOLINTNEXTLINE(misc-no-recursion): the depth was bounded when it was read */
static bool fails_in_void(const vp_rules *rules, uint32_t index, bool in_body) {
  const vp_rule *rule = &rules->rules.items[index];
  if (!vp_same(rule->at, vp_at(0, 0, 0))) {
    return false;
  }
  if (rule->kind == VP_IF_CELL) {
    return in_body && rule->value != VP_TAG_VOID && rule->value != VP_TAG_UNLOADED;
  }
  if (rule->kind != VP_IF_ALL && rule->kind != VP_IF_ANY && rule->kind != VP_IF_BODY) {
    return false;
  }
  uint32_t failing = 0;
  for (uint32_t i = 0; i < rule->count; i++) {
    failing += fails_in_void(rules, rule->first + i, in_body || rule->kind == VP_IF_BODY);
  }
  return rule->kind == VP_IF_ALL ? failing > 0 : failing == rule->count;
}

bool vp_rule_keeps_out_of_void(const vp_rules *rules, uint32_t index) {
  return fails_in_void(rules, index, false);
}
