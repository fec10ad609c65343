#include "binding/world.h"

#include "binding/handle.h"
#include "binding/record.h"
#include "binding/values.h"

static vpl_units read_units(lua_State *L, int table) {
  vpl_units units = {.size = 1};
  if (vpl_push_field(L, table, "cell_size")) {
    units.size = vpl_check_number(L, -1, "cell_size", 1e-9, 1e9);
  }
  vp_point origin = {0, 0, 0};
  if (vpl_push_field(L, table, "origin")) {
    origin = vpl_check_position(L, -1, "origin");
  }

  units.origin[0] = origin.x;
  units.origin[1] = origin.y;
  units.origin[2] = origin.z;
  units.are_cells = units.size == 1 && origin.x == 0 && origin.y == 0 && origin.z == 0;
  return units;
}

static int world_create(lua_State *L) {
  vp_world_def def = {.loads = vpl_field_flag(L, 1, "load"),
                      .portable = vpl_field_flag(L, 1, "portable"),
                      .threads = vpl_field_count(L, 1, "threads", VP_MAX_THREADS)};
  double memory = vpl_field_number(L, 1, "memory");
  if (memory > 0) {
    def.memory = memory < (double)(SIZE_MAX / 2) ? (size_t)memory : SIZE_MAX / 2;
  }
  vpl_units units = read_units(L, 1);

  vpl_handle *handle = vpl_new(L, VPL_WORLD);
  const char *failure = vpl_open_world(L, handle, &def, &units);
  if (!failure) {
    return 1;
  }
  lua_pushnil(L);
  lua_pushstring(L, failure);
  return 2;
}

static void set_count(lua_State *L, const char *key, uint64_t count) {
  if (count <= INT32_MAX) {
    lua_pushinteger(L, (lua_Integer)count);
  } else {
    lua_pushnumber(L, (lua_Number)count);
  }
  lua_setfield(L, -2, key);
}

static int world_stats(lua_State *L) {
  vp_stats stats = vp_world_stats(vpl_check(L, 1, VPL_WORLD).world);
  lua_createtable(L, 0, 8);
  set_count(L, "memory", stats.memory);
  set_count(L, "chunks", stats.chunks);
  set_count(L, "stored_chunks", stats.stored_chunks);
  set_count(L, "regions", stats.regions);
  set_count(L, "chunk_builds", stats.chunk_builds);
  set_count(L, "changes", stats.changes);
  set_count(L, "jobs", stats.jobs);
  return 1;
}

static int world_activity(lua_State *L) {
  vp_stats stats = vp_world_stats(vpl_check(L, 1, VPL_WORLD).world);
  lua_pushnumber(L, (lua_Number)stats.changes);
  lua_pushinteger(L, (lua_Integer)stats.jobs);
  return 2;
}

static int world_cell(lua_State *L) {
  vpl_ref world = vpl_check(L, 1, VPL_WORLD);
  return vpl_push_xyz(L, vpl_check_cell(L, 2, &world.units, "pos"));
}

static int world_cell_box(lua_State *L) {
  vpl_ref world = vpl_check(L, 1, VPL_WORLD);
  vp_box box = vpl_check_box(L, 2, &world.units);
  vpl_push_xyz(L, box.min);
  vpl_push_xyz(L, box.max);
  return 6;
}

static int world_center(lua_State *L) {
  vpl_ref world = vpl_check(L, 1, VPL_WORLD);
  return vpl_push_cell(L, vpl_check_xyz(L, 2), &world.units);
}

static int world_update(lua_State *L) {
  vp_world *world = vpl_check(L, 1, VPL_WORLD).world;
  double deadline = vpl_check_number(L, 2, "deadline", 0, vp_clock() + 1e6);
  return vpl_push_status(L, world, vp_world_update(world, deadline));
}

static int world_next_delivered(lua_State *L) {
  uint64_t ticket = 0;
  if (!vp_world_next_delivered(vpl_check(L, 1, VPL_WORLD).world, &ticket)) {
    return 0;
  }
  lua_pushnumber(L, (lua_Number)ticket);
  return 1;
}

const luaL_Reg vpl_world_functions[] = {{"world", world_create},
                                        {"stats", world_stats},
                                        {"activity", world_activity},
                                        {"cell", world_cell},
                                        {"cell_box", world_cell_box},
                                        {"center", world_center},
                                        {"update", world_update},
                                        {"next_delivered", world_next_delivered},
                                        {NULL, NULL}};
