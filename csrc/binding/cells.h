/* Reading and writing cells. Materials go in and out by number, except in palettes. */
#ifndef VPL_CELLS_H
#define VPL_CELLS_H

#include "binding/binding.h"

extern const luaL_Reg vpl_cell_functions[];

#endif
