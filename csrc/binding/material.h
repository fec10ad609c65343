/* Defining materials and reading them back. */
#ifndef VPL_MATERIAL_H
#define VPL_MATERIAL_H

#include "binding/binding.h"

extern const luaL_Reg vpl_material_functions[];

#endif
