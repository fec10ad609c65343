/* The last step of compiling: it drops the terms that no type or move uses, and renumbers the others for the cache.
 *
 * Most terms of an agent with many capabilities are about what few chunks hold, and compiling leaves those that every
 * tile needs scattered among them. A term's context is the set of ingredients that are there whenever it is looked at.
 * One pass from the roots down finds the contexts, and a counting sort puts the terms of each together. */
#ifndef VP_RULES_ARRANGE_H
#define VP_RULES_ARRANGE_H

#include "rules/program.h"

/* Each term's operands must have lower numbers than it has; afterwards they need not. False without memory, and then
 * nothing has changed. */
bool vp_program_arrange(vp_memory *memory, vp_program *program);

#endif
