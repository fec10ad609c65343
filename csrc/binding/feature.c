#include "binding/feature.h"

#include "binding/handle.h"
#include "binding/record.h"
#include "binding/values.h"

enum { ARG_RECORD = 4 };

static int push_added(lua_State *L, const vp_world *world, vp_status status, vp_id id) {
  if (status != VP_OK) {
    return vpl_push_failure(L, world, status);
  }
  lua_pushnumber(L, id);
  return 1;
}

static vp_id check_id(lua_State *L) {
  return (vp_id)vpl_check_integer(L, 2, "id", 1, UINT32_MAX);
}

static uint32_t check_index(lua_State *L) {
  return (uint32_t)vpl_check_integer(L, 2, "index", 0, UINT32_MAX);
}

static int remove_with(lua_State *L, vp_status (*remove_one)(vp_world *, vp_id)) {
  vp_world *world = vpl_check(L, 1, VPL_WORLD).world;
  return vpl_push_status(L, world, remove_one(world, check_id(L)));
}

static int move_with(lua_State *L, vp_status (*move_one)(vp_world *, vp_id, vp_box)) {
  vpl_ref world = vpl_check(L, 1, VPL_WORLD);
  vp_box box = vpl_check_box(L, 3, &world.units);
  return vpl_push_status(L, world.world, move_one(world.world, check_id(L), box));
}

/* The name goes first, while it is still sure to be there. */
static void push_entry(lua_State *L, vp_id id, const char *name, vp_pos first, vp_pos second) {
  vpl_units units = vpl_check(L, 1, VPL_WORLD).units;
  lua_pushnumber(L, id);
  vpl_push_name(L, name);
  vpl_push_position(L, first, &units);
  vpl_push_position(L, second, &units);
}

/* ---- Zones ---- */

static int zone_add(lua_State *L) {
  lua_settop(L, ARG_RECORD);
  vpl_arena arena;
  vpl_push_arena(L, &arena);
  vp_zone_def def = {.name = vpl_field_name(&arena, ARG_RECORD, "name"),
                     .cost = vpl_field_number(L, ARG_RECORD, "cost"),
                     .forbid_all = vpl_field_flag(L, ARG_RECORD, "forbid_all"),
                     .forbid = vpl_field_names(&arena, ARG_RECORD, "forbid"),
                     .applies_to = vpl_field_names(&arena, ARG_RECORD, "applies_to")};
  vpl_ref world = vpl_check(L, 1, VPL_WORLD);
  def.box = vpl_check_box(L, 2, &world.units);
  vp_id id = 0;
  vp_status status = vp_zone_add(world.world, &def, &id);
  return push_added(L, world.world, status, id);
}

static int zone_move(lua_State *L) {
  return move_with(L, vp_zone_move);
}

static int zone_remove(lua_State *L) {
  return remove_with(L, vp_zone_remove);
}

static const vp_zone_def *fetch_zone(lua_State *L, vp_id *id) {
  return vp_zone_at(vpl_check(L, 1, VPL_WORLD).world, check_index(L), id);
}

static vp_names fetch_forbidden(lua_State *L) {
  const vp_zone_def *def = fetch_zone(L, &(vp_id){0});
  return def ? def->forbid : (vp_names){0};
}

static vp_names fetch_applies_to(lua_State *L) {
  const vp_zone_def *def = fetch_zone(L, &(vp_id){0});
  return def ? def->applies_to : (vp_names){0};
}

static int zone_at(lua_State *L) {
  vp_id id = 0;
  const vp_zone_def *found = fetch_zone(L, &id);
  if (!found) {
    return 0;
  }
  vp_zone_def def = *found;
  push_entry(L, id, def.name, def.box.min, def.box.max);
  lua_pushnumber(L, def.cost);
  lua_pushboolean(L, def.forbid_all);
  vpl_push_names(L, fetch_forbidden);
  vpl_push_names(L, fetch_applies_to);
  return 8;
}

/* ---- Links ---- */

static int link_add(lua_State *L) {
  lua_settop(L, ARG_RECORD);
  vpl_arena arena;
  vpl_push_arena(L, &arena);
  vp_link_def def = {.name = vpl_field_name(&arena, ARG_RECORD, "name"),
                     .action = vpl_field_name(&arena, ARG_RECORD, "action"),
                     .cost = vpl_field_number(L, ARG_RECORD, "cost"),
                     .both_ways = vpl_field_flag(L, ARG_RECORD, "both_ways"),
                     .needs = vpl_field_names(&arena, ARG_RECORD, "requires")};
  vpl_ref world = vpl_check(L, 1, VPL_WORLD);
  def.from = vpl_check_cell(L, 2, &world.units, "from");
  def.to = vpl_check_cell(L, 3, &world.units, "to");
  vp_id id = 0;
  vp_status status = vp_link_add(world.world, &def, &id);
  return push_added(L, world.world, status, id);
}

static int link_remove(lua_State *L) {
  return remove_with(L, vp_link_remove);
}

static const vp_link_def *fetch_link(lua_State *L, vp_id *id) {
  return vp_link_at(vpl_check(L, 1, VPL_WORLD).world, check_index(L), id);
}

static vp_names fetch_needs(lua_State *L) {
  const vp_link_def *def = fetch_link(L, &(vp_id){0});
  return def ? def->needs : (vp_names){0};
}

static int link_at(lua_State *L) {
  vp_id id = 0;
  const vp_link_def *found = fetch_link(L, &id);
  if (!found) {
    return 0;
  }
  vp_link_def def = *found;
  push_entry(L, id, def.name, def.from, def.to);
  lua_pushnumber(L, def.cost);
  lua_pushboolean(L, def.both_ways);
  vpl_push_names(L, fetch_needs);
  found = fetch_link(L, &id);
  vpl_push_name(L, found ? found->action : NULL);
  return 8;
}

/* ---- Obstacles ---- */

static int obstacle_add(lua_State *L) {
  lua_settop(L, ARG_RECORD);
  vpl_arena arena;
  vpl_push_arena(L, &arena);
  vp_obstacle_def def = {.name = vpl_field_name(&arena, ARG_RECORD, "name"),
                         .material = (vp_material)vpl_field_count(L, ARG_RECORD, "material", VP_MAX_MATERIALS)};
  vpl_ref world = vpl_check(L, 1, VPL_WORLD);
  def.box = vpl_check_box(L, 2, &world.units);
  vp_id id = 0;
  vp_status status = vp_obstacle_add(world.world, &def, &id);
  return push_added(L, world.world, status, id);
}

static int obstacle_move(lua_State *L) {
  return move_with(L, vp_obstacle_move);
}

static int obstacle_remove(lua_State *L) {
  return remove_with(L, vp_obstacle_remove);
}

static int obstacle_at(lua_State *L) {
  vp_id id = 0;
  const vp_obstacle_def *found = vp_obstacle_at(vpl_check(L, 1, VPL_WORLD).world, check_index(L), &id);
  if (!found) {
    return 0;
  }
  vp_obstacle_def def = *found;
  push_entry(L, id, def.name, def.box.min, def.box.max);
  lua_pushinteger(L, def.material);
  return 5;
}

/* ---- Pins ---- */

static int pin_add(lua_State *L) {
  vpl_ref world = vpl_check(L, 1, VPL_WORLD);
  vp_id id = 0;
  vp_status status = vp_pin_add(world.world, vpl_check_box(L, 2, &world.units), &id);
  return push_added(L, world.world, status, id);
}

static int pin_move(lua_State *L) {
  return move_with(L, vp_pin_move);
}

static int pin_remove(lua_State *L) {
  return remove_with(L, vp_pin_remove);
}

const luaL_Reg vpl_feature_functions[] = {{"zone_add", zone_add},
                                          {"zone_move", zone_move},
                                          {"zone_remove", zone_remove},
                                          {"zone_at", zone_at},
                                          {"link_add", link_add},
                                          {"link_remove", link_remove},
                                          {"link_at", link_at},
                                          {"obstacle_add", obstacle_add},
                                          {"obstacle_move", obstacle_move},
                                          {"obstacle_remove", obstacle_remove},
                                          {"obstacle_at", obstacle_at},
                                          {"pin_add", pin_add},
                                          {"pin_move", pin_move},
                                          {"pin_remove", pin_remove},
                                          {NULL, NULL}};
