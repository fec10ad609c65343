/* Whether rules are the same in all four directions. Then a move, and the cells around it, can be turned by a quarter
 * without changing whether it is allowed or what it costs, as long as no shape among those cells has a direction. */
#ifndef VP_RULES_SYMMETRY_H
#define VP_RULES_SYMMETRY_H

#include "rules/rules.h"

/* It goes by the form of the conditions, so it may be false for rules that are. */
bool vp_rules_are_symmetric(const vp_rules *rules);

/* In such rules: a directed move that leaves its column, a quarter turn further. */
static inline uint32_t vp_next_turn_of(const vp_rules *rules, uint32_t directed_move) {
  bool is_last = rules->directed_moves.items[directed_move].turn == VP_QUARTER_TURNS - 1;
  return is_last ? directed_move - (VP_QUARTER_TURNS - 1) : directed_move + 1;
}

#endif
