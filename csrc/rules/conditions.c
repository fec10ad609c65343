#include "rules/conditions.h"

#include "base/status.h"
#include "world/world.h"

/* A level of nesting in a definition may take two nodes here, and a quantifier and its tag take two more. */
enum { MAX_DEPTH = 2 * VP_MAX_NESTING + 2 };

typedef struct {
  vp_world *world;
  vp_rules *rules;
  vp_box span;
  vp_box *reach;
} condition_reader;

/* What a condition inherits from those above it. */
typedef struct {
  vp_pos at;
  vp_pos position; /* the part of `at` that stands above the enclosing quantifier, or all of it */
  vp_box cells;    /* those that the enclosing quantifier tests */
  int depth;
  bool in_quantifier;
  vp_condition_subject subject;
} condition_scope;

vp_status vp_rules_add_standard_atoms(vp_memory *memory, vp_rules *rules) {
  VP_ASSERT(rules->atoms.count == 0);
  for (vp_symbol tag = 0; tag < VP_STANDARD_TAGS; tag++) {
    if (!VP_PUSH(memory, rules->atoms, tag)) {
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}

static vp_status read_tag(const condition_reader *reader, const char *tag, uint32_t *atom) {
  vp_world *world = reader->world;
  vp_rules *rules = reader->rules;
  if (!vp_name_valid(tag)) {
    return vp_refuse(world, "a tag must have 1 to %d bytes", VP_MAX_NAME);
  }
  vp_symbol symbol = vp_intern(&world->memory, &world->symbols, tag);
  if (symbol == VP_NO_SYMBOL) {
    return VP_NO_MEMORY;
  }

  if (symbol < VP_STANDARD_TAGS) {
    rules->standard_atoms_used |= 1u << symbol;
  }
  for (uint32_t known = 0; known < rules->atoms.count; known++) {
    if (rules->atoms.items[known] == symbol) {
      *atom = known;
      return VP_OK;
    }
  }

  if (rules->atoms.count == VP_MAX_ATOMS) {
    return vp_refuse(world, "an agent's rules are past the limit of %d tags", VP_MAX_ATOMS);
  }
  *atom = rules->atoms.count;
  return VP_PUSH(&world->memory, rules->atoms, symbol) ? VP_OK : VP_NO_MEMORY;
}

/* There is a cell to spare above and below, since shapes raise the feet and reach into the cell above. */
static vp_box cells_tested(const vp_rules *rules, vp_condition_kind kind) {
  int32_t around = kind == VP_IF_TOUCH ? 1 : 0;
  return vp_box_grow(rules->body, (vp_box){{-around, -1, -around}, {around, 1 + around, around}});
}

/* Checks that a condition may stand where it does, and makes `scope` that of its operands. */
static vp_status enter_scope(const condition_reader *reader, const vp_condition *condition, condition_scope *scope) {
  vp_world *world = reader->world;
  if ((uint32_t)condition->kind > VP_IF_CARRIED) {
    return vp_refuse(world, "a condition is of no known kind");
  }
  scope->depth++;
  if (scope->depth > MAX_DEPTH) {
    return vp_refuse(world, "conditions are past the nesting limit of %d", VP_MAX_NESTING);
  }

  /* The first test keeps the sum from overflowing. */
  vp_box allowed = vp_box_around(vp_at(0, 0, 0), VP_MAX_OFFSET);
  if (!vp_box_has(allowed, condition->at) || !vp_box_has(allowed, vp_add(scope->at, condition->at))) {
    return vp_refuse(world, "a condition's 'at' adds up to more than the limit of %d cells", VP_MAX_OFFSET);
  }
  scope->at = vp_add(scope->at, condition->at);
  if (!scope->in_quantifier) {
    scope->position = scope->at;
  }
  if (!vp_same(condition->at, vp_at(0, 0, 0))) {
    scope->subject = VP_OF_POSITION;
  }

  if (condition->kind == VP_IF_CELL || vp_condition_is_connective(condition->kind)) {
    return VP_OK;
  }
  if (scope->in_quantifier) {
    return vp_refuse(world, "a test of one cell may hold only cell, all, any, none and at");
  }
  if (vp_condition_needs_move(condition->kind) && scope->subject != VP_OF_MOVE) {
    return vp_refuse(
        world, "swept, swept_top, level and carried stand only in a move's 'when', with no 'at' on or above them");
  }
  scope->in_quantifier = true;
  scope->cells = cells_tested(reader->rules, condition->kind);
  return VP_OK;
}

static vp_status reserve_operands(const condition_reader *reader, const vp_condition *condition, vp_rule *rule) {
  vp_rules *rules = reader->rules;
  rule->first = rules->rules.count;
  rule->count = condition->operand_count;
  if (rule->count > VP_MAX_CONDITIONS - rule->first || (rule->count && !condition->operands)) {
    return vp_refuse(reader->world, "an agent's rules are past the limit of %d conditions", VP_MAX_CONDITIONS);
  }
  if (!VP_RESERVE(&reader->world->memory, rules->rules, rule->first + rule->count)) {
    return VP_NO_MEMORY;
  }
  rules->rules.count += rule->count;
  return VP_OK;
}

/* Takes in the cells that a test of a tag reads. It also takes in how far they lie from those of its quantifier, which
 * the translator relies on. */
static void grow_reach(const condition_reader *reader, const condition_scope *scope) {
  vp_pos beyond_span = vp_sub(scope->at, vp_box_nearest(reader->span, scope->position));
  vp_pos within_quantifier = vp_sub(scope->at, scope->position);
  for (int turn = 0; turn < VP_QUARTER_TURNS; turn++) {
    vp_box offsets = vp_box_of(vp_turned(beyond_span, turn), vp_turned(within_quantifier, turn));
    *reader->reach = vp_box_union(*reader->reach, vp_box_grow(scope->cells, offsets));
  }
}

/* Fills the rule at `index`, for which there is room already.
 * NOLINTNEXTLINE(misc-no-recursion): enter_scope() bounds the depth */
static vp_status read_rule(const condition_reader *reader, const vp_condition *condition, condition_scope scope,
                           uint32_t index) {
  VP_ASSERT(index < reader->rules->rules.count);
  VP_TRY(enter_scope(reader, condition, &scope));

  vp_rule rule = {.kind = condition->kind, .at = condition->at};
  if (rule.kind == VP_IF_CELL) {
    VP_TRY(read_tag(reader, condition->tag, &rule.value));
    grow_reach(reader, &scope);
  } else if (rule.kind == VP_IF_LEVEL) {
    if (!vp_between(condition->level, 0, VP_MAX_RISE)) {
      return vp_refuse(reader->world, "level must be from 0 to %d", VP_MAX_RISE);
    }
    rule.value = (uint32_t)vp_sixteenths_down(condition->level);
  } else if (rule.kind != VP_IF_CARRIED) {
    VP_TRY(reserve_operands(reader, condition, &rule));
  }
  reader->rules->rules.items[index] = rule;

  for (uint32_t i = 0; i < rule.count; i++) {
    VP_TRY(read_rule(reader, &condition->operands[i], scope, rule.first + i));
  }
  return VP_OK;
}

vp_status vp_rules_add_condition(vp_world *world, vp_rules *rules, const vp_condition *condition,
                                 vp_condition_subject subject, vp_box span, vp_box *reach, uint32_t *index) {
  VP_ASSERT(rules->atoms.count >= VP_STANDARD_TAGS);
  if (!condition) {
    *index = VP_NO_RULE;
    return VP_OK;
  }

  *index = rules->rules.count;
  if (*index >= VP_MAX_CONDITIONS) {
    return vp_refuse(world, "an agent's rules are past the limit of %d conditions", VP_MAX_CONDITIONS);
  }
  if (!VP_PUSH(&world->memory, rules->rules, (vp_rule){0})) {
    return VP_NO_MEMORY;
  }

  condition_reader reader = {world, rules, span, reach};
  return read_rule(&reader, condition, (condition_scope){.subject = subject}, *index);
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth was bounded when the rule was read */
static bool fails_in_void(const vp_rules *rules, uint32_t index, bool in_body) {
  const vp_rule *rule = &rules->rules.items[index];
  if (vp_rule_is_shifted(rule)) {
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
    if (fails_in_void(rules, rule->first + i, in_body || rule->kind == VP_IF_BODY)) {
      failing++;
    }
  }
  return rule->kind == VP_IF_ALL ? failing > 0 : failing == rule->count;
}

bool vp_rule_keeps_out_of_void(const vp_rules *rules, uint32_t index) {
  VP_ASSERT(index < rules->rules.count);
  return fails_in_void(rules, index, false);
}
