/* Loading, unloading and evicting chunks. A chunk is named by the x, y and z of its lowest cell. */
#ifndef VPL_CHUNK_H
#define VPL_CHUNK_H

#include "binding/binding.h"

extern const luaL_Reg vpl_chunk_functions[];

#endif
