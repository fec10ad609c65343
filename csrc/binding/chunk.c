#include "binding/chunk.h"

#include <string.h>

#include "binding/handle.h"
#include "binding/values.h"
#include "world/chunks.h"

enum { TRIM_BATCH = 16, FEW_WANTS = 32, ARG_BYTES = 5 };

/* Appends x, y and z to the array on top. */
static void append_chunk(lua_State *L, vp_pos chunk, int *length) {
  vpl_push_xyz(L, chunk);
  for (int axis = 3; axis >= 1; axis--) {
    lua_rawseti(L, -1 - axis, *length + axis);
  }
  *length += 3;
}

static vp_pos check_chunk(lua_State *L) {
  vp_pos chunk = vpl_check_xyz(L, 2);
  if (chunk.x % VP_CHUNK != 0 || chunk.y % VP_CHUNK != 0 || chunk.z % VP_CHUNK != 0) {
    vpl_raise(L, "a chunk starts at multiples of %d", VP_CHUNK);
  }
  return chunk;
}

/* One flat array: x, y, z and whether it is stored, for each chunk. */
static int chunk_wanted(lua_State *L) {
  uint32_t room = 0;
  uint32_t count = 0;
  vp_world_wanted(vpl_check(L, 1, VPL_WORLD).world, &room);
  vp_want few[FEW_WANTS];
  vp_want *wants = room <= FEW_WANTS ? few : lua_newuserdata(L, room * sizeof *wants);
  const vp_want *wanted = vp_world_wanted(vpl_check(L, 1, VPL_WORLD).world, &count);
  if (count > room) {
    count = room;
  }
  if (count > 0) {
    memcpy(wants, wanted, count * sizeof *wants);
  }

  lua_createtable(L, 4 * (int)count, 0);
  int length = 0;
  for (uint32_t i = 0; i < count; i++) {
    append_chunk(L, wants[i].chunk, &length);
    lua_pushboolean(L, wants[i].stored);
    length++;
    lua_rawseti(L, -2, length);
  }
  return 1;
}

/* Returns whether any chunk is still declined. If none is, there is no need for another round before the next load. */
static int chunk_next_round(lua_State *L) {
  vp_world *world = vpl_check(L, 1, VPL_WORLD).world;
  vp_world_next_round(world);
  lua_pushboolean(L, vp_has_declined_chunks(world));
  return 1;
}

static int chunk_begin_load(lua_State *L) {
  vp_world *world = vpl_check(L, 1, VPL_WORLD).world;
  return vpl_push_status(L, world, vp_chunk_begin_load(world, check_chunk(L)));
}

static int chunk_end_load(lua_State *L) {
  vp_world *world = vpl_check(L, 1, VPL_WORLD).world;
  return vpl_push_status(L, world, vp_chunk_end_load(world, check_chunk(L), lua_toboolean(L, 5)));
}

static int chunk_unload(lua_State *L) {
  vpl_ref world = vpl_check(L, 1, VPL_WORLD);
  return vpl_push_status(L, world.world, vp_world_unload(world.world, vpl_check_box(L, 2, &world.units)));
}

static int chunk_known(lua_State *L) {
  vpl_ref world = vpl_check(L, 1, VPL_WORLD);
  lua_pushboolean(L, vp_chunk_known(world.world, vpl_check_cell(L, 2, &world.units, "pos")));
  return 1;
}

/* Nothing, or a flat array of the chunks that only a store can take. */
static int chunk_trim(lua_State *L) {
  vp_pos chunks[TRIM_BATCH];
  vp_world *world = vpl_check(L, 1, VPL_WORLD).world;
  double deadline = lua_isnoneornil(L, 2) ? 0 : vpl_check_number(L, 2, "deadline", 0, HUGE_VAL);
  uint32_t count = vp_world_trim_until(world, deadline, chunks, TRIM_BATCH);
  if (count == 0) {
    return 0;
  }
  lua_createtable(L, 3 * (int)count, 0);
  int length = 0;
  for (uint32_t i = 0; i < count; i++) {
    append_chunk(L, chunks[i], &length);
  }
  return 1;
}

static int chunk_export(lua_State *L) {
  vp_world *world = vpl_check(L, 1, VPL_WORLD).world;
  uint8_t bytes[VP_MAX_CHUNK_BYTES];
  size_t size = 0;
  vp_status status = vp_chunk_export(world, check_chunk(L), bytes, &size);
  if (status != VP_OK) {
    return vpl_push_failure(L, world, status);
  }
  lua_pushlstring(L, (const char *)bytes, size);
  return 1;
}

static int with_bytes(lua_State *L, vp_status (*use)(vp_world *, vp_pos, const uint8_t *, size_t)) {
  vp_world *world = vpl_check(L, 1, VPL_WORLD).world;
  if (lua_type(L, ARG_BYTES) != LUA_TSTRING) {
    vpl_raise(L, "the bytes of a chunk must be a string");
  }
  size_t size = 0;
  const char *bytes = lua_tolstring(L, ARG_BYTES, &size);
  return vpl_push_damage(L, world, use(world, check_chunk(L), (const uint8_t *)bytes, size));
}

static int chunk_release(lua_State *L) {
  return with_bytes(L, vp_chunk_release);
}

static int chunk_restore(lua_State *L) {
  return with_bytes(L, vp_chunk_restore);
}

const luaL_Reg vpl_chunk_functions[] = {{"wanted", chunk_wanted},
                                        {"next_round", chunk_next_round},
                                        {"begin_load", chunk_begin_load},
                                        {"end_load", chunk_end_load},
                                        {"unload", chunk_unload},
                                        {"known", chunk_known},
                                        {"trim", chunk_trim},
                                        {"export", chunk_export},
                                        {"release", chunk_release},
                                        {"restore", chunk_restore},
                                        {NULL, NULL}};
