/* Paths. Steps are numbered from 1 here, and from 0 in the core. */
#ifndef VPL_PATH_H
#define VPL_PATH_H

#include "binding/handle.h"

/* Pushes an empty path, which keeps the table at `query` alive. */
vpl_handle *vpl_new_path(lua_State *L, int query);
void vpl_adopt_path(lua_State *L, vpl_handle *handle, const vpl_ref *parent, vp_path *path);

extern const luaL_Reg vpl_path_functions[];

#endif
