/* The few calls that differ between LuaJIT and Lua 5.1 to 5.5. */
#ifndef VPL_COMPAT_H
#define VPL_COMPAT_H

#include <stdbool.h>

#include <lauxlib.h>
#include <lua.h>

#if LUA_VERSION_NUM == 501
#define lua_rawlen lua_objlen
#define lua_getuservalue lua_getfenv
#define lua_setuservalue lua_setfenv
#endif

/* Runs the collector as if so much had been allocated. True if that ends a cycle. */
static inline bool vpl_step_collector(lua_State *L, int kilobytes) {
#if LUA_VERSION_NUM >= 505
  return lua_gc(L, LUA_GCSTEP, (size_t)kilobytes * 1024) == 1;
#else
  return lua_gc(L, LUA_GCSTEP, kilobytes) == 1;
#endif
}

#if defined(_WIN32)
#define VPL_EXPORT __declspec(dllexport)
#else
#define VPL_EXPORT __attribute__((visibility("default")))
#endif

#endif
