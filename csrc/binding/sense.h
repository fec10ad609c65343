/* Ray casts, sweeps, spots and explanations. */
#ifndef VPL_SENSE_H
#define VPL_SENSE_H

#include "binding/binding.h"

extern const luaL_Reg vpl_sense_functions[];

#endif
