/* Making an agent from its flattened rules. */
#ifndef VPL_RULES_H
#define VPL_RULES_H

#include "binding/record.h"

/* A condition as voxelpath._internal.condition compiles it, or NULL. */
const vp_condition *vpl_field_condition(vpl_arena *arena, int table, const char *key);

extern const luaL_Reg vpl_rule_functions[];

#endif
