#include "binding/sense.h"

#include "binding/handle.h"
#include "binding/record.h"
#include "binding/rules.h"
#include "binding/values.h"

/* Replaces the x, y and z on top by a table of them. */
static void push_xyz_table(lua_State *L, int key_count) {
  lua_createtable(L, 0, key_count);
  lua_insert(L, -4);
  lua_setfield(L, -4, "z");
  lua_setfield(L, -3, "y");
  lua_setfield(L, -2, "x");
}

/* The material is left as its number. */
static int push_hit(lua_State *L, const vpl_ref *owner, vp_status status, const vp_hit *hit) {
  if (status != VP_OK) {
    return vpl_push_failure(L, owner->world, status);
  }
  vpl_push_cell(L, hit->cell, &owner->units);
  push_xyz_table(L, 7);
  vpl_push_point(L, hit->point, &owner->units);
  push_xyz_table(L, 3);
  lua_setfield(L, -2, "point");
  vpl_push_xyz(L, hit->normal);
  push_xyz_table(L, 3);
  lua_setfield(L, -2, "normal");
  lua_pushnumber(L, hit->distance * owner->units.size);
  lua_setfield(L, -2, "distance");
  lua_pushinteger(L, hit->material);
  lua_setfield(L, -2, "material");
  return 1;
}

/* Takes a world, two positions and nil or a record with `tags`. */
static int sense_raycast(lua_State *L) {
  vp_names tags = {0};
  lua_settop(L, 4);
  vpl_arena arena;
  vpl_push_arena(L, &arena);
  if (!lua_isnil(L, 4)) {
    tags = vpl_field_names(&arena, 4, "tags");
  }
  vpl_ref world = vpl_check(L, 1, VPL_WORLD);
  vp_point from = vpl_check_point(L, 2, &world.units, "from");
  vp_point to = vpl_check_point(L, 3, &world.units, "to");
  vp_hit hit;
  vp_status status = vp_world_raycast(world.world, from, to, tags, &hit);
  return push_hit(L, &world, status, &hit);
}

/* Takes an agent, two positions and a record with the body's `width` and `height`. */
static int sense_sweep(lua_State *L) {
  double width = vpl_field_number(L, 4, "width");
  double height = vpl_field_number(L, 4, "height");
  vpl_ref agent = vpl_check(L, 1, VPL_AGENT);
  vp_point from = vpl_check_point(L, 2, &agent.units, "from");
  vp_point to = vpl_check_point(L, 3, &agent.units, "to");
  vp_hit hit;
  vp_status status = vp_agent_sweep(agent.object, from, to, width, height, &hit);
  return push_hit(L, &agent, status, &hit);
}

/* Takes an agent, a position, a radius and a record with `where`, `count`, `hidden_from` and `reachable`. */
static int sense_spots(lua_State *L) {
  lua_settop(L, 4);
  vpl_arena arena;
  vpl_push_arena(L, &arena);
  vp_spot_query query = {.where = vpl_field_condition(&arena, 4, "where"),
                         .reachable = vpl_field_flag(L, 4, "reachable")};
  uint32_t capacity = vpl_field_count(L, 4, "count", VPL_MAX_SPOTS);
  uint32_t count = 0;
  vp_pos *spots = lua_newuserdata(L, capacity * sizeof *spots);
  query.hidden = vpl_push_field(L, 4, "hidden_from");

  vpl_ref agent = vpl_check(L, 1, VPL_AGENT);
  if (query.hidden) {
    query.watcher = vpl_check_point(L, -1, &agent.units, "hidden_from");
  }
  vp_point offset;
  query.center = vpl_check_cell_and_offset(L, 2, &agent.units, "pos", &offset);
  query.radius = vpl_check_distance(L, 3, &agent.units, "radius", VP_MAX_SPOT_RADIUS);
  vp_status status = query.reachable ? vp_agent_carrier(agent.object, query.center, offset, &query.center) : VP_OK;
  if (status == VP_OK) {
    status = vp_agent_spots(agent.object, &query, spots, capacity, &count);
  }
  if (status != VP_OK) {
    return vpl_push_failure(L, agent.world, status);
  }

  lua_createtable(L, (int)count, 0);
  for (uint32_t i = 0; i < count; i++) {
    vpl_push_position(L, spots[i], &agent.units);
    lua_rawseti(L, -2, (int)i + 1);
  }
  return 1;
}

static int sense_explain(lua_State *L) {
  vpl_ref agent = vpl_check(L, 1, VPL_AGENT);
  bool of_move = !lua_isnoneornil(L, 3);
  vp_pos from = vpl_check_cell(L, 2, &agent.units, "from");
  vp_pos to = of_move ? vpl_check_cell(L, 3, &agent.units, "to") : from;

  bool allowed = false;
  char text[VP_MAX_EXPLANATION];
  vp_status status = vp_agent_explain(agent.object, from, of_move ? &to : NULL, &allowed, text);
  if (status != VP_OK) {
    return vpl_push_failure(L, agent.world, status);
  }
  lua_pushboolean(L, allowed);
  lua_pushstring(L, text);
  return 2;
}

const luaL_Reg vpl_sense_functions[] = {{"raycast", sense_raycast},
                                        {"sweep", sense_sweep},
                                        {"spots", sense_spots},
                                        {"explain", sense_explain},
                                        {NULL, NULL}};
