#include "binding/cells.h"

#include <string.h>

#include "binding/handle.h"
#include "binding/values.h"
#include "world/chunks.h"

enum { CHUNK_CELLS = VP_CHUNK * VP_CHUNK * VP_CHUNK, BYTE_VALUES = 256, NO_MATERIAL = -1 };
enum { ARG_DATA = 4, ARG_PALETTE };

static vp_material check_material(lua_State *L, int index, const vp_world *world) {
  return (vp_material)vpl_check_integer(L, index, "material", 0, vp_material_count(world) - 1);
}

static int cells_get(lua_State *L) {
  vpl_ref world = vpl_check(L, 1, VPL_WORLD);
  vp_material material = VP_AIR;
  vp_status status = vp_world_get(world.world, vpl_check_cell(L, 2, &world.units, "pos"), &material);
  if (status != VP_OK) {
    return vpl_push_failure(L, world.world, status);
  }
  lua_pushinteger(L, material);
  return 1;
}

static int cells_set(lua_State *L) {
  vpl_ref world = vpl_check(L, 1, VPL_WORLD);
  vp_pos pos = vpl_check_cell(L, 2, &world.units, "pos");
  return vpl_push_status(L, world.world, vp_world_set(world.world, pos, check_material(L, 3, world.world)));
}

static int cells_fill(lua_State *L) {
  vpl_ref world = vpl_check(L, 1, VPL_WORLD);
  vp_box box = vpl_check_box(L, 2, &world.units);
  return vpl_push_status(L, world.world, vp_world_fill(world.world, box, check_material(L, 4, world.world)));
}

static int cells_set_background(lua_State *L) {
  vp_world *world = vpl_check(L, 1, VPL_WORLD).world;
  return vpl_push_status(L, world, vp_world_set_background(world, check_material(L, 2, world)));
}

static int cells_background(lua_State *L) {
  lua_pushinteger(L, vp_world_background(vpl_check(L, 1, VPL_WORLD).world));
  return 1;
}

static int cells_bounds(lua_State *L) {
  vpl_ref world = vpl_check(L, 1, VPL_WORLD);
  vp_box box;
  vp_status status = vp_world_bounds(world.world, &box);
  if (status != VP_OK) {
    return vpl_push_failure(L, world.world, status);
  }
  vpl_push_position(L, box.min, &world.units);
  vpl_push_position(L, box.max, &world.units);
  return 2;
}

/* ---- Areas ---- */

static double volume_of(vp_box box) {
  return ((double)box.max.x - box.min.x + 1) * ((double)box.max.y - box.min.y + 1) *
         ((double)box.max.z - box.min.z + 1);
}

/* Room for the cells of a box. `small` spares a loader the garbage. */
static vp_material *area_buffer(lua_State *L, double volume, vp_material small[CHUNK_CELLS]) {
  if (volume > VPL_MAX_AREA_CELLS) {
    vpl_raise(L, "the box has %f cells, past the limit of %d for an array; work in pieces", volume, VPL_MAX_AREA_CELLS);
  }
  return volume <= CHUNK_CELLS ? small : lua_newuserdata(L, (size_t)volume * sizeof *small);
}

/* The material of a value in the data, or NO_MATERIAL. Only values that occur are looked up, so a game may pass its
 * whole palette with each chunk. */
static int32_t look_up(lua_State *L, const vp_world *world, int32_t value) {
  lua_rawgeti(L, ARG_PALETTE, value);
  size_t length = 0;
  const char *name = lua_type(L, -1) == LUA_TSTRING ? lua_tolstring(L, -1, &length) : NULL;
  vp_material material = VP_AIR;
  bool found = name && strlen(name) == length && vp_material_find(world, name, &material) == VP_OK;
  lua_pop(L, 1);
  return found ? material : NO_MATERIAL;
}

/* The Lua side words this error, since it can suggest a name. */
static int push_bad_value(lua_State *L, double value) {
  lua_pushnil(L);
  lua_pushliteral(L, "palette");
  lua_pushnumber(L, value);
  return 3;
}

static int set_from_string(lua_State *L, vp_world *world, vp_box box) {
  size_t count = 0;
  const uint8_t *bytes = (const uint8_t *)lua_tolstring(L, ARG_DATA, &count);
  vp_byte_values values;
  vp_list_byte_values(world, bytes, count, &values);

  int32_t palette[BYTE_VALUES];
  for (uint32_t i = 0; i < values.count; i++) {
    uint8_t value = values.items[i];
    palette[value] = look_up(L, world, value);
    if (palette[value] == NO_MATERIAL) {
      return push_bad_value(L, value);
    }
  }
  return vpl_push_status(L, world, vp_world_set_listed_bytes(world, box, bytes, &values, palette));
}

/* Pops the array's item `index`, which must be a whole number. */
static int32_t pop_value(lua_State *L, int index) {
  if (lua_type(L, -1) != LUA_TNUMBER) {
    vpl_raise(L, "data[%d] must be an integer, got %s", index, luaL_typename(L, -1));
  }
  double value = lua_tonumber(L, -1);
  if (!(value >= INT32_MIN && value <= INT32_MAX) || (int32_t)value != value) {
    vpl_raise(L, "data[%d] must be an integer of 32 bits, got %f", index, value);
  }
  lua_pop(L, 1);
  return (int32_t)value;
}

static int set_from_array(lua_State *L, vp_box box, double volume) {
  vp_material small[CHUNK_CELLS];
  vp_material *cells = area_buffer(L, volume, small);
  vp_world *world = vpl_check(L, 1, VPL_WORLD).world;

  /* A direct-mapped cache of the palette. */
  struct {
    int32_t value;
    vp_material material;
    bool known;
  } cache[BYTE_VALUES] = {0};
  for (int i = 0; i < (int)volume; i++) {
    lua_rawgeti(L, ARG_DATA, i + 1);
    int32_t value = pop_value(L, i + 1);
    uint8_t line = (uint8_t)value;
    if (!cache[line].known || cache[line].value != value) {
      int32_t material = look_up(L, world, value);
      if (material == NO_MATERIAL) {
        return push_bad_value(L, value);
      }
      cache[line].value = value;
      cache[line].material = (vp_material)material;
      cache[line].known = true;
    }
    cells[i] = cache[line].material;
  }
  return vpl_push_status(L, world, vp_world_set_area(world, box, cells));
}

static int cells_set_area(lua_State *L) {
  vpl_ref world = vpl_check(L, 1, VPL_WORLD);
  vp_box box = vpl_check_box(L, 2, &world.units);
  int type = lua_type(L, ARG_DATA);
  if (type != LUA_TSTRING && type != LUA_TTABLE) {
    vpl_raise(L, "data must be a string or an array of integers, got %s", lua_typename(L, type));
  }
  vpl_check_table(L, ARG_PALETTE, "palette");
  double volume = volume_of(box);
  double length = (double)lua_rawlen(L, ARG_DATA);
  if (length != volume) {
    vpl_raise(L, "data has %f values, but the box has %f cells", length, volume);
  }
  return type == LUA_TSTRING ? set_from_string(L, world.world, box) : set_from_array(L, box, volume);
}

/* Returns the array, and the set of the numbers in it. */
static int cells_get_area(lua_State *L) {
  vpl_units units = vpl_check(L, 1, VPL_WORLD).units;
  vp_box box = vpl_check_box(L, 2, &units);
  double volume = volume_of(box);
  vp_material small[CHUNK_CELLS];
  vp_material *cells = area_buffer(L, volume, small);
  vp_world *world = vpl_check(L, 1, VPL_WORLD).world;
  vp_status status = vp_world_get_area(world, box, cells);
  if (status != VP_OK) {
    return vpl_push_failure(L, world, status);
  }

  lua_createtable(L, (int)volume, 0);
  lua_newtable(L);
  for (int i = 0; i < (int)volume; i++) {
    lua_pushinteger(L, cells[i]);
    lua_rawseti(L, -3, i + 1);
    if (i > 0 && cells[i] == cells[i - 1]) {
      continue;
    }
    lua_pushboolean(L, true);
    lua_rawseti(L, -2, cells[i]);
  }
  return 2;
}

const luaL_Reg vpl_cell_functions[] = {{"get", cells_get},
                                       {"set", cells_set},
                                       {"fill", cells_fill},
                                       {"set_area", cells_set_area},
                                       {"get_area", cells_get_area},
                                       {"set_background", cells_set_background},
                                       {"background", cells_background},
                                       {"bounds", cells_bounds},
                                       {NULL, NULL}};
