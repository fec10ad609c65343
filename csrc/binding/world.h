/* A world as a whole: making it, its units, its figures and its jobs. */
#ifndef VPL_WORLD_H
#define VPL_WORLD_H

#include "binding/binding.h"

extern const luaL_Reg vpl_world_functions[];

#endif
