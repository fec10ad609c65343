/* Checks a host's tree of conditions, and flattens it into an agent's rules. The depth is bounded, which refuses cycles
 * too, and lets everything that reads rules recurse. */
#ifndef VP_RULES_CONDITIONS_H
#define VP_RULES_CONDITIONS_H

#include "rules/rules.h"

/* Only a move's `when` may hold "swept", "swept_top", "level" and "carried". */
typedef enum { VP_OF_POSITION, VP_OF_MOVE } vp_condition_subject;

/* Gives the standard tags their own numbers as atoms. It comes before the first condition. */
vp_status vp_rules_add_standard_atoms(vp_memory *memory, vp_rules *rules);

/* Copies a condition, and grows `reach` by the cells that it reads at any turn. Those are counted from the nearest
 * position in `span`, a box around the one that it is tested at, which turns with it. Sets *index to its rule, or to
 * VP_NO_RULE if it is NULL. */
vp_status vp_rules_add_condition(vp_world *world, vp_rules *rules, const vp_condition *condition,
                                 vp_condition_subject subject, vp_box span, vp_box *reach, uint32_t *index);

/* Whether a rule fails for certain when the body's cells are void or unloaded. False if its form does not show that. */
bool vp_rule_keeps_out_of_void(const vp_rules *rules, uint32_t index);

#endif
