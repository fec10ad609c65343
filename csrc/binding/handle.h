/* Generational handles: the userdata through which Lua holds the core's objects.
 *
 * A handle names its world by a slot and a serial number, so closing a world ends all its handles without visiting any.
 * A userdata is recognised by a seal within it, which no script can write, and never by its metatable. The collector
 * cannot see the memory behind a handle, so this module counts it and makes the collector step accordingly. */
#ifndef VPL_HANDLE_H
#define VPL_HANDLE_H

#include "binding/values.h"

typedef enum {
  VPL_WORLD,
  VPL_AGENT,
  VPL_PATH,
  VPL_SEARCH,
  VPL_FIELD,
  VPL_JOURNEY,
  VPL_CROWD,
  VPL_MEMBER,
  VPL_KINDS
} vpl_kind;

/* A search is run either by its caller or, as a job, by its world, and never by both. */
typedef enum { VPL_SEARCH_NEW, VPL_SEARCH_STARTED, VPL_SEARCH_SUBMITTED } vpl_search_state;

typedef struct {
  uintptr_t seal;
  vpl_kind kind;
  uint32_t slot;
  uint64_t serial; /* with `slot`, names its world */
  void *object;    /* NULL while the handle is empty, and once it is freed */
  size_t bytes;    /* an estimate of what the object holds */
  vpl_search_state search_state;
} vpl_handle;

/* A checked handle. It is valid until the next Lua allocation. */
typedef struct {
  vpl_handle *handle;
  vp_world *world;
  void *object;
  vpl_units units;
} vpl_ref;

/* Pushes the Lua state's one set of worlds, whose finalizer closes them all. */
void vpl_push_world_set(lua_State *L);

/* Raises unless the value is a live handle of this kind. It never allocates, unless it raises. */
vpl_ref vpl_check(lua_State *L, int index, vpl_kind kind);
/* The same, for an object that must be of the world of `other`. */
vpl_ref vpl_check_beside(lua_State *L, int index, vpl_kind kind, const vpl_ref *other);

/* Pushes an empty handle. */
vpl_handle *vpl_new(lua_State *L, vpl_kind kind);
/* Gives an empty handle an object of the world of `parent`. `bytes` estimates what the object holds. */
void vpl_adopt(lua_State *L, vpl_handle *handle, const vpl_ref *parent, void *object, size_t bytes);
/* Makes a world for an empty handle. Returns NULL, or the reason why it could not. */
const char *vpl_open_world(lua_State *L, vpl_handle *handle, const vp_world_def *def, const vpl_units *units);

extern const luaL_Reg vpl_handle_functions[];

#endif
