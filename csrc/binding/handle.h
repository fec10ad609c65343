/* Handles name their world by a slot and a serial number, so closing a world ends them all without visiting any.
 * A userdata is known by a seal within it, which no script can write, and never by its metatable. */
#ifndef VPL_HANDLE_H
#define VPL_HANDLE_H

#include "binding/values.h"

typedef enum { VPL_WORLD, VPL_AGENT, VPL_PATH, VPL_SEARCH, VPL_FIELD, VPL_JOURNEY, VPL_KINDS } vpl_kind;

typedef struct {
  uintptr_t seal;
  vpl_kind kind;
  uint32_t slot;
  uint64_t serial; /* with `slot`, names its world */
  void *object;
  size_t weight;
  bool started, submitted; /* of a search */
} vpl_handle;

typedef struct {
  vpl_handle *handle;
  vp_world *world;
  void *object;
  vpl_units units;
} vpl_ref;

/* Pushes the state's one record of its worlds, whose finalizer closes them all. */
void vpl_push_host(lua_State *L);
/* Never allocates, unless it raises. */
vpl_ref vpl_check(lua_State *L, int index, vpl_kind kind);
/* The same, for an object that must be of the world of `other`. */
vpl_ref vpl_check_beside(lua_State *L, int index, vpl_kind kind, const vpl_ref *other);
/* Pushes an empty handle. */
vpl_handle *vpl_new(lua_State *L, vpl_kind kind);
/* Gives it an object of the world of `parent`, which holds about `weight` bytes. */
void vpl_adopt(lua_State *L, vpl_handle *handle, const vpl_ref *parent, void *object, size_t weight);
/* Makes a world for an empty handle. Returns NULL, or the reason why it could not. */
const char *vpl_open_world(lua_State *L, vpl_handle *handle, const vp_world_def *def, const vpl_units *units);

extern const luaL_Reg vpl_handle_functions[];

#endif
