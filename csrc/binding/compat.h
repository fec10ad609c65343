/* The few calls that differ between LuaJIT and Lua 5.1, 5.3 and 5.4. */
#ifndef VPL_COMPAT_H
#define VPL_COMPAT_H

#include <lauxlib.h>
#include <lua.h>

#if LUA_VERSION_NUM == 501
#define lua_rawlen lua_objlen
#define lua_getuservalue lua_getfenv
#define lua_setuservalue lua_setfenv
#endif

#if defined(_WIN32)
#define VPL_EXPORT __declspec(dllexport)
#else
#define VPL_EXPORT __attribute__((visibility("default")))
#endif

#endif
