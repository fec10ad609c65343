#ifndef VP_RULES_COMPILE_H
#define VP_RULES_COMPILE_H

#include "rules/program.h"
#include "rules/rules.h"

/* Fills a zeroed program, which must be freed whatever the result. */
vp_status vp_program_compile(vp_world *world, const vp_rules *rules, vp_program *program);

void vp_program_free(vp_memory *memory, vp_program *program);

#endif
