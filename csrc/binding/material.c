#include "binding/material.h"

#include "binding/handle.h"
#include "binding/record.h"
#include "binding/values.h"

enum { BOX_NUMBERS = 6 };

static void read_number(vpl_arena *arena, int item, void *into, void *context) {
  (void)context;
  *(double *)into = vpl_check_number(arena->L, item, "boxes", -2, 2);
}

static int material_define(lua_State *L) {
  static const vpl_list boxes = {
      .key = "boxes", .max = VP_MAX_BOXES * BOX_NUMBERS, .size = sizeof(double), .read = read_number};
  lua_settop(L, 3);
  vpl_arena arena;
  vpl_push_arena(L, &arena);
  vp_material_def def = {.name = vpl_check_name(L, 2, "name"),
                         .flags = vpl_field_count(L, 3, "flags", VPL_ALL_MATERIAL_FLAGS),
                         .dig = vpl_field_number(L, 3, "dig"),
                         .cost = vpl_field_number(L, 3, "cost"),
                         .tags = vpl_field_names(&arena, 3, "tags")};
  def.boxes = vpl_field_list(&arena, 3, &boxes, NULL, &def.box_count);
  def.box_count /= BOX_NUMBERS;

  vp_world *world = vpl_check(L, 1, VPL_WORLD).world;
  vp_material material = VP_AIR;
  vp_status status = vp_material_define(world, &def, &material);
  if (status != VP_OK) {
    return vpl_push_failure(L, world, status);
  }
  lua_pushinteger(L, material);
  return 1;
}

static int material_count(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)vp_material_count(vpl_check(L, 1, VPL_WORLD).world));
  return 1;
}

static const vp_material_def *fetch_material(lua_State *L) {
  vp_world *world = vpl_check(L, 1, VPL_WORLD).world;
  uint32_t number = (uint32_t)vpl_check_integer(L, 2, "material", 0, vp_material_count(world) - 1);
  const vp_material_def *def = vp_material_get(world, number);
  if (!def) {
    vpl_raise(L, "there is no material %d", (int)number);
  }
  return def;
}

static vp_names fetch_tags(lua_State *L) {
  return fetch_material(L)->tags;
}

/* Returns its name, flags, dig time, cost, tags and the numbers of its boxes. */
static int material_get(lua_State *L) {
  vp_world *world = vpl_check(L, 1, VPL_WORLD).world;
  uint32_t number = (uint32_t)vpl_check_integer(L, 2, "material", 0, VP_MAX_MATERIALS);
  if (!vp_material_get(world, number)) {
    return 0; /* reserved */
  }

  vp_material_def def = *fetch_material(L);
  vpl_push_name(L, def.name);
  lua_pushinteger(L, (lua_Integer)def.flags);
  lua_pushnumber(L, def.dig);
  lua_pushnumber(L, def.cost);
  vpl_push_names(L, fetch_tags);
  lua_newtable(L);
  for (uint32_t i = 0; i < fetch_material(L)->box_count * BOX_NUMBERS; i++) {
    lua_pushnumber(L, fetch_material(L)->boxes[i]);
    lua_rawseti(L, -2, (int)i + 1);
  }
  return 6;
}

const luaL_Reg vpl_material_functions[] = {{"material_define", material_define},
                                           {"material_count", material_count},
                                           {"material_get", material_get},
                                           {NULL, NULL}};
