/* Crowds and their members. */
#ifndef VPL_CROWD_H
#define VPL_CROWD_H

#include "binding/binding.h"

extern const luaL_Reg vpl_crowd_functions[];

#endif
