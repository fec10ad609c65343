#include "binding/field.h"

#include "binding/handle.h"
#include "binding/path.h"
#include "binding/query.h"
#include "binding/record.h"
#include "binding/values.h"
#include "query/field_upkeep.h"

enum { FIELD_BYTES = 256 << 10 };

static int field_create(lua_State *L) {
  lua_settop(L, 2);
  vpl_arena arena;
  vpl_push_arena(L, &arena);
  vpl_handle *handle = vpl_new(L, VPL_FIELD);
  vp_query query = vpl_read_query(&arena, 2, 1, VPL_AGENT);
  query.jobs = vpl_field_flag(L, 2, "jobs");
  vpl_ref agent = vpl_check(L, 1, VPL_AGENT);
  vp_field *field = NULL;
  vp_status status = vp_field_create(agent.object, &query, &field);
  if (status != VP_OK) {
    return vpl_push_failure(L, agent.world, status);
  }
  vpl_adopt(L, handle, &agent, field, FIELD_BYTES);
  return 1;
}

static int field_move(lua_State *L) {
  lua_settop(L, 3);
  vpl_arena arena;
  vpl_push_arena(L, &arena);
  vp_query query = vpl_read_query(&arena, 2, 1, VPL_FIELD);
  vpl_ref field = vpl_check(L, 1, VPL_FIELD);
  vp_status status = vp_field_move(field.object, query.goals, query.goal_count, lua_toboolean(L, 3));
  return vpl_push_status(L, field.world, status);
}

/* The same for one position, with nothing left for the collector. */
static int field_move_to(lua_State *L) {
  vpl_ref field = vpl_check(L, 1, VPL_FIELD);
  vp_goal goal = {.kind = VP_GOAL_CELL};
  goal.pos = vpl_check_cell_and_offset(L, 2, &field.units, "goal", &goal.offset);
  return vpl_push_status(L, field.world, vp_field_move(field.object, &goal, 1, lua_toboolean(L, 3)));
}

static int push_no_move(lua_State *L, const vpl_ref *field, vp_status status) {
  vp_limit limit = vp_field_limit(field->object);
  vpl_push_failure(L, field->world, status);
  if (status != VP_LIMIT) {
    return 2;
  }
  vpl_push_limit(L, limit);
  return 3;
}

static vp_status read_field(lua_State *L, const vpl_ref *field, vp_move *move, double *remaining) {
  vp_point offset;
  vp_pos pos = vpl_check_cell_and_offset(L, 2, &field->units, "pos", &offset);
  return vp_field_next_from(field->object, pos, offset, move, remaining);
}

static int field_next(lua_State *L) {
  vpl_ref field = vpl_check(L, 1, VPL_FIELD);
  vp_move move;
  vp_status status = read_field(L, &field, &move, &(double){0});
  if (status != VP_OK) {
    return push_no_move(L, &field, status);
  }
  vpl_push_cell(L, move.to, &field.units);
  vpl_push_name(L, move.action);
  return 4;
}

static int field_cost(lua_State *L) {
  vpl_ref field = vpl_check(L, 1, VPL_FIELD);
  vp_move move;
  double remaining = 0;
  vp_status status = read_field(L, &field, &move, &remaining);
  if (status != VP_OK && status != VP_ARRIVED) {
    return push_no_move(L, &field, status);
  }
  lua_pushnumber(L, status == VP_OK ? remaining : 0);
  return 1;
}

static vp_status read_way(lua_State *L, const vpl_ref *field, vp_path **path) {
  vp_point offset;
  vp_pos pos = vpl_check_cell_and_offset(L, 2, &field->units, "pos", &offset);
  uint32_t most_moves = (uint32_t)vpl_check_integer(L, 3, "the number of moves", 0, INT32_MAX);
  return vp_field_path(field->object, pos, offset, most_moves, path);
}

/* Takes a field, a position, the most moves or 0, and the query of the new path. */
static int field_path(lua_State *L) {
  lua_settop(L, 4);
  vpl_handle *handle = vpl_new_path(L, 4);
  vpl_ref field = vpl_check(L, 1, VPL_FIELD);
  vp_path *path = NULL;
  vp_status status = read_way(L, &field, &path);
  if (status != VP_OK) {
    return push_no_move(L, &field, status);
  }
  vpl_adopt_path(L, handle, &field, path);
  return 1;
}

/* The same into a path that is given in place of the query, which leaves nothing for the collector. Returns the count
 * of its edits. */
static int field_refill(lua_State *L) {
  vpl_ref field = vpl_check(L, 1, VPL_FIELD);
  vpl_ref held = vpl_check_beside(L, 4, VPL_PATH, &field);
  vp_path *path = NULL;
  vp_status status = read_way(L, &field, &path);
  if (status != VP_OK) {
    return push_no_move(L, &field, status);
  }
  vp_path_swap(held.object, path);
  vp_path_destroy(path);

  uint32_t edit_count = 0;
  vp_path_edits(held.object, &edit_count);
  lua_pushinteger(L, (lua_Integer)edit_count);
  return 1;
}

static int field_pending(lua_State *L) {
  lua_pushboolean(L, vp_field_pending(vpl_check(L, 1, VPL_FIELD).object));
  return 1;
}

static int field_work(lua_State *L) {
  const vp_field *field = vpl_check(L, 1, VPL_FIELD).object;
  lua_pushnumber(L, (lua_Number)field->work);
  return 1;
}

const luaL_Reg vpl_field_functions[] = {{"field", field_create},          {"field_move", field_move},
                                        {"field_move_to", field_move_to}, {"field_next", field_next},
                                        {"field_cost", field_cost},       {"field_pending", field_pending},
                                        {"field_work", field_work},       {"field_path", field_path},
                                        {"field_refill", field_refill},   {NULL, NULL}};
