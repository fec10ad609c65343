/* For lua_allocations.lua: starve(n, f) calls f as pcall does, with Lua denied all memory from its nth request on. It
 * also gives whether it came to that. */
#include <lauxlib.h>

static lua_Alloc plain;
static lua_Integer left;

static void *allocate(void *context, void *block, size_t old_size, size_t new_size) {
  size_t held = block ? old_size : 0;
  if (new_size > held) {
    left--;
    if (left <= 0) {
      return NULL;
    }
  }
  return plain(context, block, old_size, new_size);
}

int starve(lua_State *L) {
  void *context;
  left = luaL_checkinteger(L, 1);
  plain = lua_getallocf(L, &context);
  lua_settop(L, 2);
  lua_setallocf(L, allocate, context);
  int failure = lua_pcall(L, 0, 1, 0);
  lua_setallocf(L, plain, context);
  lua_pushboolean(L, !failure);
  lua_insert(L, -2);
  lua_pushboolean(L, left <= 0);
  return 3;
}
