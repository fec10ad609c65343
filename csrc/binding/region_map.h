/* A chunk's regions and the moves that leave them, for the viewer. A flyer has a hundred thousand moves in one chunk,
 * too many to pass through Lua. */
#ifndef VPL_REGION_MAP_H
#define VPL_REGION_MAP_H

#include "binding/binding.h"

extern const luaL_Reg vpl_region_map_functions[];

#endif
