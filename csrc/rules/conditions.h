#ifndef VP_RULES_CONDITIONS_H
#define VP_RULES_CONDITIONS_H

#include "rules/rules.h"

/* conditions.c: copies a condition, and grows `reach` by the cells that it reads. */
vp_status vp_rules_add_condition(vp_world *world, vp_rules *rules, const vp_condition *condition, bool of_move,
                                 vp_box *reach, uint32_t *index);

bool vp_rule_keeps_out_of_void(const vp_rules *rules, uint32_t index);

#endif
