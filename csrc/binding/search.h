/* Searches: asked and answered in one call, or held while chunks load or as a job. An answer is a path or true; a
 * partial path, the reason and its detail; or nil (false if it is proven), the reason and its detail. */
#ifndef VPL_SEARCH_H
#define VPL_SEARCH_H

#include "binding/binding.h"

extern const luaL_Reg vpl_search_functions[];

#endif
