/* The rule compiler: turns an agent's types and moves into a program, once for each profile. Each move becomes one
 * term for each height that it can reach among cubes, both relative to its start and, for searches that run backward,
 * relative to its end. Its deep heights share one. It mirrors move_eval.c, which the specs hold to the same answers. */
#ifndef VP_RULES_COMPILE_H
#define VP_RULES_COMPILE_H

#include "rules/program.h"
#include "rules/rules.h"

/* Fills a zeroed program, which must be freed whatever the result. VP_INVALID if it would be too large. */
vp_status vp_program_compile(vp_world *world, const vp_rules *rules, vp_program *program);
void vp_program_free(vp_memory *memory, vp_program *program);

#endif
