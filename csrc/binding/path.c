#include "binding/path.h"

#include "binding/handle.h"
#include "binding/values.h"
#include "path/check.h"
#include "path/level.h"
#include "path/place.h"
#include "path/replay.h"
#include "path/smooth.h"

vpl_handle *vpl_new_path(lua_State *L, int query) {
  vpl_check_table(L, query, "the query");
  vpl_handle *handle = vpl_new(L, VPL_PATH);
  lua_pushvalue(L, query);
  lua_setuservalue(L, -2);
  return handle;
}

void vpl_adopt_path(lua_State *L, vpl_handle *handle, const vpl_ref *parent, vp_path *path) {
  enum { PATH_BYTES = 256, STEP_BYTES = 32 };
  vpl_adopt(L, handle, parent, path, PATH_BYTES + (size_t)STEP_BYTES * vp_path_length(path));
}

static uint32_t check_step(lua_State *L, int index, const vpl_ref *path) {
  return (uint32_t)vpl_check_integer(L, index, "the step", 1, vp_path_length(path->object)) - 1;
}

/* Reads the first and the last step, which follow the path at `index`. */
static vp_stretch check_stretch(lua_State *L, int index, const vpl_ref *path) {
  vp_stretch stretch = {.path = path->object};
  stretch.first = check_step(L, index + 1, path);
  stretch.last = check_step(L, index + 2, path);
  if (stretch.first > stretch.last) {
    vpl_raise(L, "the steps of a stretch are out of order");
  }
  return stretch;
}

static int path_length(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)vp_path_length(vpl_check(L, 1, VPL_PATH).object));
  return 1;
}

static int path_step(lua_State *L) {
  vpl_ref path = vpl_check(L, 1, VPL_PATH);
  vp_step step = vp_path_step(path.object, check_step(L, 2, &path));
  vpl_push_cell(L, step.pos, &path.units);
  vpl_push_name(L, step.action);
  return 4;
}

static int path_position(lua_State *L) {
  vpl_ref path = vpl_check(L, 1, VPL_PATH);
  return vpl_push_point(L, vp_path_step(path.object, check_step(L, 2, &path)).feet, &path.units);
}

/* Its x, y and z in cells, whatever the units, and the cost from the start. */
static int path_cell(lua_State *L) {
  vpl_ref path = vpl_check(L, 1, VPL_PATH);
  vp_step step = vp_path_step(path.object, check_step(L, 2, &path));
  vpl_push_xyz(L, step.pos);
  lua_pushnumber(L, step.cost);
  return 4;
}

static int path_summary(lua_State *L) {
  const vp_path *path = vpl_check(L, 1, VPL_PATH).object;
  lua_pushnumber(L, vp_path_cost(path));
  lua_pushboolean(L, vp_path_partial(path));
  lua_pushinteger(L, (lua_Integer)vp_path_goal(path) + 1);
  return 3;
}

static int path_target(lua_State *L) {
  vpl_ref path = vpl_check(L, 1, VPL_PATH);
  vp_pos target;
  if (vp_path_target(path.object, &target)) {
    vpl_push_position(L, target, &path.units);
  } else {
    lua_pushnil(L);
  }
  return 1;
}

static int path_level(lua_State *L) {
  static const char *const names[] = {"cells", "boxes", "clusters", "superclusters"};
  lua_pushstring(L, names[vp_path_level(vpl_check(L, 1, VPL_PATH).object)]);
  return 1;
}

static int path_query(lua_State *L) {
  vpl_check(L, 1, VPL_PATH);
  lua_getuservalue(L, 1);
  return 1;
}

static int path_edits(lua_State *L) {
  static const char *const actions[] = {"none", "dig", "place", "open"};
  lua_settop(L, 1);
  lua_newtable(L);
  /* Each allocation may change the path, so its edits are fetched anew for each. */
  for (uint32_t i = 0;; i++) {
    uint32_t count = 0;
    vpl_ref path = vpl_check(L, 1, VPL_PATH);
    const vp_edit *edits = vp_path_edits(path.object, &count);
    if (i >= count) {
      return 1;
    }
    vp_edit edit = edits[i];
    vpl_push_position(L, edit.pos, &path.units);
    lua_pushinteger(L, (lua_Integer)edit.step + 1);
    lua_setfield(L, -2, "step");
    lua_pushstring(L, actions[edit.kind]);
    lua_setfield(L, -2, "action");
    lua_rawseti(L, -2, (int)i + 1);
  }
}

static int push_check(lua_State *L, const vpl_ref *path, vp_status status, uint32_t broken) {
  if (status != VP_UNREACHABLE) {
    return vpl_push_status(L, path->world, status);
  }
  lua_pushboolean(L, false);
  lua_pushinteger(L, (lua_Integer)broken + 1);
  return 2;
}

static int path_check(lua_State *L) {
  vpl_ref path = vpl_check(L, 1, VPL_PATH);
  uint32_t first = lua_isnoneornil(L, 2) ? 0 : check_step(L, 2, &path);
  uint32_t broken = 0;
  vp_status status = vp_path_check(path.object, first, &broken);
  return push_check(L, &path, status, broken);
}

static int stretch_check(lua_State *L) {
  vpl_ref path = vpl_check(L, 1, VPL_PATH);
  uint32_t broken = 0;
  vp_status status = vp_stretch_check(check_stretch(L, 1, &path), &broken);
  return push_check(L, &path, status, broken);
}

static int stretch_reversible(lua_State *L) {
  vpl_ref path = vpl_check(L, 1, VPL_PATH);
  uint32_t last = 0;
  vp_status status = vp_stretch_reversible(check_stretch(L, 1, &path), &last);
  if (status != VP_OK) {
    return vpl_push_failure(L, path.world, status);
  }
  lua_pushinteger(L, (lua_Integer)last + 1);
  return 1;
}

/* Takes two stretches, and returns the step of each at which they meet, or nothing. */
static int stretch_meet(lua_State *L) {
  vpl_ref a = vpl_check(L, 1, VPL_PATH);
  vpl_ref b = vpl_check_beside(L, 4, VPL_PATH, &a);
  uint32_t step_of_a = 0;
  uint32_t step_of_b = 0;
  if (!vp_path_meet(check_stretch(L, 1, &a), check_stretch(L, 4, &b), &step_of_a, &step_of_b)) {
    return 0;
  }
  lua_pushinteger(L, (lua_Integer)step_of_a + 1);
  lua_pushinteger(L, (lua_Integer)step_of_b + 1);
  return 2;
}

/* Takes two stretches, and the query of the new path. */
static int stretch_join(lua_State *L) {
  enum { ARG_TAIL = 4, ARG_QUERY = 7 };
  lua_settop(L, ARG_QUERY);
  vpl_handle *handle = vpl_new_path(L, ARG_QUERY);
  vpl_ref head = vpl_check(L, 1, VPL_PATH);
  vpl_ref tail = vpl_check_beside(L, ARG_TAIL, VPL_PATH, &head);
  vp_path *joined = NULL;
  vp_status status = vp_path_join(check_stretch(L, 1, &head), check_stretch(L, ARG_TAIL, &tail), &joined);
  if (status != VP_OK) {
    return vpl_push_failure(L, head.world, status);
  }
  vpl_adopt_path(L, handle, &head, joined);
  return 1;
}

/* Takes an agent and a position. Returns the middle of the feet's cell at the height of the feet, and the type. */
static int place_at(lua_State *L) {
  vpl_ref agent = vpl_check(L, 1, VPL_AGENT);
  vp_pos pos = vpl_check_cell(L, 2, &agent.units, "pos");
  const char *type = NULL;
  double height = 0;
  vp_status status = vp_place_at(agent.object, pos, &type, &height);
  if (status != VP_OK) {
    return vpl_push_failure(L, agent.world, status);
  }
  vpl_push_point(L, (vp_point){pos.x, height, pos.z}, &agent.units);
  vpl_push_name(L, type);
  return 4;
}

/* Takes a path, a patch and the steps keep_from, first and last. The new path has the query of the old. */
static int path_splice(lua_State *L) {
  lua_settop(L, 5);
  path_query(L);
  vpl_handle *handle = vpl_new_path(L, lua_gettop(L));
  vpl_ref path = vpl_check(L, 1, VPL_PATH);
  vpl_ref patch = vpl_check_beside(L, 2, VPL_PATH, &path);
  uint32_t keep_from = check_step(L, 3, &path);
  uint32_t first = check_step(L, 4, &path);
  uint32_t last = check_step(L, 5, &path);
  if (keep_from > first || first > last) {
    vpl_raise(L, "the steps of a splice are out of order");
  }

  vp_path *spliced = NULL;
  vp_status status = vp_path_splice(path.object, keep_from, first, last, patch.object, &spliced);
  if (status != VP_OK) {
    return vpl_push_failure(L, path.world, status);
  }
  vpl_adopt_path(L, handle, &path, spliced);
  return 1;
}

/* Gives the first path the contents of the second, and the query that they answer. */
static int path_swap(lua_State *L) {
  vpl_ref path = vpl_check(L, 1, VPL_PATH);
  vpl_ref other = vpl_check_beside(L, 2, VPL_PATH, &path);
  vpl_check_table(L, 3, "the query");
  if (path.object != other.object) {
    vp_path_swap(path.object, other.object);
  }
  lua_settop(L, 3);
  lua_setuservalue(L, 1);
  return 0;
}

/* The steps of a stretch that smoothing keeps. */
static int stretch_smooth(lua_State *L) {
  lua_settop(L, 3);
  uint32_t room = vp_path_length(vpl_check(L, 1, VPL_PATH).object);
  uint32_t count = 0;
  uint32_t *steps = lua_newuserdata(L, room * sizeof *steps);
  vpl_ref path = vpl_check(L, 1, VPL_PATH);
  if (vp_path_length(path.object) > room) {
    vpl_raise(L, "the path changed while it was being smoothed");
  }

  vp_status status = vp_stretch_smooth(check_stretch(L, 1, &path), steps, &count);
  if (status != VP_OK) {
    return vpl_push_failure(L, path.world, status);
  }
  lua_createtable(L, (int)count, 0);
  for (uint32_t i = 0; i < count; i++) {
    lua_pushinteger(L, (lua_Integer)steps[i] + 1);
    lua_rawseti(L, -2, (int)i + 1);
  }
  return 1;
}

const luaL_Reg vpl_path_functions[] = {{"path_length", path_length},
                                       {"path_step", path_step},
                                       {"path_position", path_position},
                                       {"path_cell", path_cell},
                                       {"path_summary", path_summary},
                                       {"path_query", path_query},
                                       {"path_edits", path_edits},
                                       {"path_check", path_check},
                                       {"path_splice", path_splice},
                                       {"path_swap", path_swap},
                                       {"stretch_check", stretch_check},
                                       {"stretch_reversible", stretch_reversible},
                                       {"stretch_meet", stretch_meet},
                                       {"stretch_join", stretch_join},
                                       {"stretch_smooth", stretch_smooth},
                                       {"place_at", place_at},
                                       {"path_level", path_level},
                                       {"path_target", path_target},
                                       {NULL, NULL}};
