#include "binding/save.h"

#include "binding/handle.h"
#include "binding/values.h"

/* They last while the string stays on the stack. */
static vp_bytes check_bytes(lua_State *L, int index) {
  if (lua_type(L, index) != LUA_TSTRING) {
    vpl_raise(L, "the bytes must be a string, got %s", luaL_typename(L, index));
  }
  vp_bytes bytes = {0};
  bytes.data = (const uint8_t *)lua_tolstring(L, index, &bytes.size);
  return bytes;
}

/* Takes a world, the host's section, and the bytes of stored chunks end to end. */
static int save_serialize(lua_State *L) {
  vp_bytes host = check_bytes(L, 2);
  vp_bytes stored = check_bytes(L, 3);
  uint8_t *bytes = NULL;
  size_t capacity = 0;
  /* The first turn learns the size. Allocating may run a finalizer that changes the world, and with it the size. */
  for (;;) {
    size_t size = 0;
    vp_world *world = vpl_check(L, 1, VPL_WORLD).world;
    vp_status status = vp_serialize(world, host, stored, bytes, capacity, &size);
    if (status == VP_OK) {
      lua_pushlstring(L, (const char *)bytes, size);
      return 1;
    }
    if (status != VP_LIMIT || size > VPL_MAX_SAVE_BYTES) {
      return vpl_push_damage(L, world, status);
    }
    lua_settop(L, 3);
    bytes = lua_newuserdata(L, size);
    capacity = size;
  }
}

/* The host's section, or nil and what is wrong. */
static int save_inspect(lua_State *L) {
  vp_bytes host;
  const char *problem = vp_save_inspect(check_bytes(L, 1), &host);
  if (problem) {
    lua_pushnil(L);
    lua_pushstring(L, problem);
    return 2;
  }
  lua_pushlstring(L, (const char *)host.data, host.size);
  return 1;
}

/* After "pending" it also returns the progress to carry on from. */
static int save_deserialize(lua_State *L) {
  vp_world *world = vpl_check(L, 1, VPL_WORLD).world;
  vp_bytes save = check_bytes(L, 2);
  size_t progress = (size_t)vpl_check_integer(L, 3, "progress", 0, (double)save.size);
  vp_status status = vp_deserialize(world, save, &progress);
  int results = vpl_push_damage(L, world, status);
  if (status != VP_PENDING) {
    return results;
  }
  lua_pushnumber(L, (lua_Number)progress);
  return results + 1;
}

const luaL_Reg vpl_save_functions[] = {
    {"serialize", save_serialize}, {"inspect", save_inspect}, {"deserialize", save_deserialize}, {NULL, NULL}};
