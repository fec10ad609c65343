/* What an agent can tell of places, without a search. */
#ifndef VPL_AGENT_H
#define VPL_AGENT_H

#include "binding/binding.h"

extern const luaL_Reg vpl_agent_functions[];

#endif
