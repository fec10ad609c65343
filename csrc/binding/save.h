/* Saves as strings. */
#ifndef VPL_SAVE_H
#define VPL_SAVE_H

#include "binding/binding.h"

extern const luaL_Reg vpl_save_functions[];

#endif
