#include "binding/crowd.h"

#include <math.h>

#include "binding/handle.h"
#include "binding/record.h"
#include "binding/values.h"
#include "world/world.h"

enum { CROWD_BYTES = 16 << 10, MEMBER_BYTES = 4 << 10 };

static int crowd_create(lua_State *L) {
  lua_settop(L, 2);
  vpl_check_table(L, 2, "the crowd");
  vpl_arena arena;
  vpl_push_arena(L, &arena);
  vpl_handle *handle = vpl_new(L, VPL_CROWD);
  vp_crowd_def def = {.actions = vpl_field_names(&arena, 2, "actions")};
  def.floating = vpl_field_names(&arena, 2, "floating");
  vpl_ref world = vpl_check(L, 1, VPL_WORLD);
  vp_crowd *crowd = NULL;
  vp_status status = vp_crowd_create(world.world, &def, &crowd);
  if (status != VP_OK) {
    return vpl_push_failure(L, world.world, status);
  }
  vpl_adopt(L, handle, &world, crowd, CROWD_BYTES);
  return 1;
}

static int crowd_update(lua_State *L) {
  vpl_ref crowd = vpl_check(L, 1, VPL_CROWD);
  double dt = vpl_check_number(L, 2, "dt", 0, VP_MAX_CROWD_SECONDS);
  return vpl_push_status(L, crowd.world, vp_crowd_update(crowd.object, dt));
}

/* Takes a crowd, a record, and an agent or nil. */
static int member_create(lua_State *L) {
  lua_settop(L, 3);
  vpl_check_table(L, 2, "the member");
  vpl_handle *handle = vpl_new(L, VPL_MEMBER);
  vp_member_def def = {.width = vpl_field_number(L, 2, "width")};
  def.height = vpl_field_number(L, 2, "height");
  def.speed = vpl_field_number(L, 2, "speed");
  def.reach = vpl_field_number(L, 2, "reach");
  def.patience = vpl_field_number(L, 2, "patience");
  vpl_ref crowd = vpl_check(L, 1, VPL_CROWD);
  def.agent = lua_isnil(L, 3) ? NULL : vpl_check_beside(L, 3, VPL_AGENT, &crowd).object;
  vp_member *member = NULL;
  vp_status status = vp_member_create(crowd.object, &def, &member);
  if (status != VP_OK) {
    return vpl_push_failure(L, crowd.world, status);
  }
  vpl_adopt(L, handle, &crowd, member, MEMBER_BYTES);
  return 1;
}

static int member_follow(lua_State *L) {
  vpl_ref member = vpl_check(L, 1, VPL_MEMBER);
  vpl_ref path = vpl_check_beside(L, 2, VPL_PATH, &member);
  uint32_t step = (uint32_t)vpl_check_integer(L, 3, "the step", 1, vp_path_length(path.object)) - 1;
  return vpl_push_status(L, member.world, vp_member_follow(member.object, path.object, step));
}

/* The three numbers after the member, in cells. The core checks their range. */
static vp_point check_feet(lua_State *L, const vpl_units *units) {
  vp_point feet = {.x = vpl_check_number(L, 2, "x", -HUGE_VAL, HUGE_VAL)};
  feet.y = vpl_check_number(L, 3, "y", -HUGE_VAL, HUGE_VAL);
  feet.z = vpl_check_number(L, 4, "z", -HUGE_VAL, HUGE_VAL);
  if (units->are_cells) {
    return feet;
  }
  return (vp_point){(feet.x - units->origin[0]) / units->size, (feet.y - units->origin[1]) / units->size,
                    (feet.z - units->origin[2]) / units->size};
}

static int member_place(lua_State *L) {
  vpl_ref member = vpl_check(L, 1, VPL_MEMBER);
  return vpl_push_status(L, member.world, vp_member_place(member.object, check_feet(L, &member.units)));
}

/* Returns the state, the point, the action, the step and the world's count of changes. For a move of the crowd's it
 * also returns where that starts, and for one of the path's whether it is hindered. */
static int member_steer(lua_State *L) {
  enum { RESULTS = 7 };
  vpl_ref member = vpl_check(L, 1, VPL_MEMBER);
  vp_point feet = check_feet(L, &member.units);
  vp_steering steering;
  vp_status status = vp_member_steer(member.object, feet, vpl_check_number(L, 5, "dt", 0, HUGE_VAL), &steering);
  if (status != VP_OK) {
    return vpl_push_failure(L, member.world, status);
  }

  lua_Number changes = (lua_Number)member.world->changes;
  lua_pushinteger(L, steering.state);
  vpl_push_point(L, steering.to, &member.units);
  vpl_push_name(L, steering.action);
  lua_pushinteger(L, (lua_Integer)steering.step + 1);
  lua_pushnumber(L, changes);
  if (steering.state == VP_MEMBER_CROWDS_MOVE) {
    return RESULTS + vpl_push_point(L, steering.from, &member.units);
  }
  lua_pushboolean(L, steering.is_hindered);
  return RESULTS + 1;
}

static int member_end_move(lua_State *L) {
  lua_pushboolean(L, vp_member_end_move(vpl_check(L, 1, VPL_MEMBER).object, lua_toboolean(L, 2)) == VP_OK);
  return 1;
}

/* Takes a member, a position and a radius in cells. */
static int member_sees_others(lua_State *L) {
  vpl_ref member = vpl_check(L, 1, VPL_MEMBER);
  vp_point centre = vpl_check_point(L, 2, &member.units, "pos");
  double radius = vpl_check_number(L, 3, "radius", 0, VP_MAX_RADIUS);
  lua_pushboolean(L, vp_member_sees_others(member.object, centre, radius));
  return 1;
}

const luaL_Reg vpl_crowd_functions[] = {{"crowd", crowd_create},
                                        {"crowd_update", crowd_update},
                                        {"member", member_create},
                                        {"member_follow", member_follow},
                                        {"member_place", member_place},
                                        {"member_steer", member_steer},
                                        {"member_end_move", member_end_move},
                                        {"member_sees_others", member_sees_others},
                                        {NULL, NULL}};
