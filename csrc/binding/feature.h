/* Zones, links and obstacles. Adding takes two positions and a record, and gives an id. Listing takes an index from
 * 0, and gives an id, the name, the two positions and then the other fields, or nothing past the end. */
#ifndef VPL_FEATURE_H
#define VPL_FEATURE_H

#include "binding/binding.h"

extern const luaL_Reg vpl_feature_functions[];

#endif
