/* What the files of the Lua binding share. The module is a security boundary, so these hold everywhere:
 *
 * - Tables are read raw and Lua is never called. The only script that can run inside a function is a finalizer.
 * - Any Lua allocation can run one, and it can close a world or change a table. So a vpl_ref, and whatever the core
 *   returned a pointer to, is valid only until the next allocation: read arguments, then check, call, copy and push.
 * - Any Lua allocation can raise. So a userdata exists, empty, before it owns anything.
 * - C never points into a userdata, so one that lost its finalizer only keeps its object until the world closes.
 * - Functions that can fail as expected return nil and a reason; misuse raises. */
#ifndef VPL_BINDING_H
#define VPL_BINDING_H

#include "binding/compat.h"
#include "voxelpath.h"

#define VPL_MAX_STATE_THREADS 64      /* of all worlds in one Lua state */
#define VPL_MAX_AREA_CELLS (1 << 27)  /* in one Lua array */
#define VPL_MAX_SAVE_BYTES 2000000000 /* which the strings of every Lua can hold */
#define VPL_MAX_SPOTS 65536
#define VPL_MAX_WORK 1e15 /* a whole number that every Lua holds exactly */

#define VPL_ALL_MATERIAL_FLAGS (2 * VP_DIGGABLE - 1)

/* Every function of the module has these upvalues: the state's set of worlds, the list of metatables, and the strings
 * "x", "y" and "z", which are kept so that reading a position allocates nothing. */
enum { VPL_UP_WORLDS = 1, VPL_UP_METATABLES, VPL_UP_X, VPL_UP_Y, VPL_UP_Z, VPL_UPVALUES = VPL_UP_Z };

/* Indices in the list of metatables. Paths have their own, because the Lua side gives them methods. */
enum { VPL_PLAIN_METATABLE = 1, VPL_PATH_METATABLE };

#endif
