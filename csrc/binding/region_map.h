/* A map of one chunk for the viewer: the region of each cell, and one move for each edge between two regions. It is
 * made in C, since a flyer has a hundred thousand moves in one chunk, too many to pass through Lua. */
#ifndef VPL_REGION_MAP_H
#define VPL_REGION_MAP_H

#include "binding/binding.h"

extern const luaL_Reg vpl_region_map_functions[];

#endif
