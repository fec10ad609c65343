#include "rules/rule_facts.h"

#include "base/index.h"
#include "base/map.h"

typedef struct {
  vp_memory *memory;
  const vp_rules *rules;
  vp_rule_facts *facts;
  vp_index by_operands, by_whole;
} fact_finder;

/* ---- Equal rules ---- */

static bool operands_equal(const fact_finder *finder, const vp_rule *a, const vp_rule *b) {
  if (a->count != b->count) {
    return false;
  }
  for (uint32_t i = 0; i < a->count; i++) {
    if (finder->facts[a->first + i].same_as != finder->facts[b->first + i].same_as) {
      return false;
    }
  }
  return true;
}

/* False without memory. */
static bool find_same_operands(fact_finder *finder, uint32_t index) {
  const vp_rule *rules = finder->rules->rules.items;
  const vp_rule *rule = &rules[index];
  uint64_t mixed = 0;
  for (uint32_t i = 0; i < rule->count; i++) {
    uint64_t operand = finder->facts[rule->first + i].same_as;
    mixed = vp_hash_bytes(&operand, sizeof operand, mixed);
  }

  uint32_t hash = (uint32_t)mixed;
  VP_CANDIDATES (known, &finder->by_operands, hash) {
    if (operands_equal(finder, &rules[known], rule)) {
      finder->facts[index].same_operands = known;
      return true;
    }
  }
  finder->facts[index].same_operands = index;
  return vp_index_add(finder->memory, &finder->by_operands, hash, index);
}

/* False without memory. */
static bool find_same_rule(fact_finder *finder, uint32_t index) {
  const vp_rule *rule = &finder->rules->rules.items[index];
  uint32_t operands = finder->facts[index].same_operands;
  uint32_t fields[] = {rule->kind, rule->value, operands, vp_hash_pos(rule->at)};
  uint32_t hash = (uint32_t)vp_hash_bytes(fields, sizeof fields, 0);
  VP_CANDIDATES (known, &finder->by_whole, hash) {
    const vp_rule *other = &finder->rules->rules.items[known];
    if (other->kind == rule->kind && other->value == rule->value && vp_same(other->at, rule->at) &&
        finder->facts[known].same_operands == operands) {
      finder->facts[index].same_as = known;
      return true;
    }
  }
  finder->facts[index].same_as = index;
  return vp_index_add(finder->memory, &finder->by_whole, hash, index);
}

/* ---- What a rule reads ---- */

static vp_box cells_of_quantifier(const vp_rules *rules, vp_condition_kind kind) {
  vp_box cells = rules->body;
  if (kind == VP_IF_TOUCH) {
    return vp_box_grow(cells, vp_box_around(vp_at(0, 0, 0), 1));
  }
  if (kind == VP_IF_FLOOR) {
    cells.min.y--;
  }
  if (kind == VP_IF_FLOOR || kind == VP_IF_FEET || kind == VP_IF_FOOTPRINT) {
    cells.max.y = cells.min.y;
  }
  return cells;
}

static void find_reads(fact_finder *finder, uint32_t index) {
  const vp_rule *rule = &finder->rules->rules.items[index];
  vp_rule_facts *facts = &finder->facts[index];
  facts->needs_move = vp_condition_needs_move(rule->kind);
  for (uint32_t i = 0; i < rule->count; i++) {
    const vp_rule_facts *operand = &finder->facts[rule->first + i];
    facts->needs_move |= operand->needs_move;
    facts->operand_offsets = vp_box_union(facts->operand_offsets, operand->reads.offsets);
    facts->reads.spread = vp_box_union(facts->reads.spread, operand->reads.spread);
  }

  facts->reads.offsets = vp_box_shift(facts->operand_offsets, rule->at);
  if (rule->kind != VP_IF_CELL && !vp_condition_is_connective(rule->kind)) {
    facts->reads.spread = cells_of_quantifier(finder->rules, rule->kind);
  }
}

/* A rule's operands come after it. False without memory. */
static bool find_facts(fact_finder *finder) {
  for (uint32_t remaining = finder->rules->rules.count; remaining > 0; remaining--) {
    uint32_t index = remaining - 1;
    VP_ASSERT(finder->rules->rules.items[index].count == 0 || finder->rules->rules.items[index].first > index);
    if (!find_same_operands(finder, index) || !find_same_rule(finder, index)) {
      return false;
    }
    find_reads(finder, index);
  }
  return true;
}

vp_rule_facts *vp_rule_facts_find(vp_memory *memory, const vp_rules *rules) {
  /* There is one to spare, so that an agent without rules is not taken for a lack of memory. */
  vp_rule_facts *facts = vp_alloc_zero(memory, (rules->rules.count + 1) * sizeof *facts);
  if (!facts) {
    return NULL;
  }

  fact_finder finder = {.memory = memory, .rules = rules, .facts = facts};
  bool found = find_facts(&finder);
  vp_index_free(memory, &finder.by_operands);
  vp_index_free(memory, &finder.by_whole);
  if (!found) {
    vp_free(memory, facts);
    return NULL;
  }
  return facts;
}
