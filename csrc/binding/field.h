/* Fields: one search that many NPCs read. */
#ifndef VPL_FIELD_H
#define VPL_FIELD_H

#include "binding/binding.h"

extern const luaL_Reg vpl_field_functions[];

#endif
