#include "rules/symmetry.h"

#include "base/tuning.h"

/* NOLINTBEGIN(misc-no-recursion): the depth of rules was bounded when they were read */

/* Whether a quarter turn makes the one condition the other. Their operands may be in any order. */
static bool turns_into(const vp_rule *all, const vp_rule *from, const vp_rule *to) {
  uint64_t unmatched = UINT64_MAX;
  if (from->kind != to->kind || from->value != to->value || !vp_same(vp_turned(from->at, 1), to->at) ||
      from->count != to->count || from->count > 8 * sizeof unmatched) {
    return false;
  }

  for (uint32_t i = 0; i < from->count; i++) {
    uint32_t match = 0;
    while (match < to->count &&
           !((unmatched >> match & 1) && turns_into(all, &all[from->first + i], &all[to->first + match]))) {
      match++;
    }
    if (match == to->count) {
      return false;
    }
    unmatched &= ~((uint64_t)1 << match);
  }
  return true;
}

/* NOLINTEND(misc-no-recursion) */

static bool types_are_symmetric(const vp_rules *rules) {
  const vp_rule *all = rules->rules.items;
  for (uint32_t i = 0; i < rules->types.count; i++) {
    uint32_t where = rules->types.items[i].where;
    if (where != VP_NO_RULE && !turns_into(all, &all[where], &all[where])) {
      return false;
    }
  }
  return true;
}

/* A move's own conditions turn with it. The four turns of one stand together. */
static bool moves_are_symmetric(const vp_rules *rules) {
  const vp_directed_move *moves = rules->directed_moves.items;
  uint32_t count = rules->directed_moves.count;
  for (uint32_t i = 0; i < count; i++) {
    bool leaves_column = moves[i].by.x != 0 || moves[i].by.z != 0;
    bool has_turns = moves[i].turn > 0 || (i + 1 < count && moves[i + 1].turn > 0);
    if (leaves_column && !has_turns) {
      return false;
    }
  }
  return true;
}

bool vp_rules_are_symmetric(const vp_rules *rules) {
  bool is_centred = rules->body.min.x == -rules->body.max.x;
  return is_centred && rules->rules.count <= VP_MOST_RULES_FOR_SYMMETRY && moves_are_symmetric(rules) &&
         types_are_symmetric(rules);
}
