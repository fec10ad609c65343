#include "binding/values.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/assert.h"

/* ---- Errors ---- */

/* The registry's key for how the sources of the library's own Lua files begin. */
static const char library_key = 0;

/* Pushes the file and line of the nearest Lua function that is not the library's. */
static void push_caller(lua_State *L) {
  lua_pushlightuserdata(L, (void *)&library_key);
  lua_rawget(L, LUA_REGISTRYINDEX);
  const char *library = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : NULL;

  lua_Debug frame;
  int level = 1;
  while (lua_getstack(L, level, &frame) && lua_getinfo(L, "Sl", &frame)) {
    bool in_library = library && strncmp(frame.source, library, strlen(library)) == 0;
    if (frame.currentline > 0 && !in_library) {
      break;
    }
    level++;
  }
  lua_pop(L, 1);
  luaL_where(L, level);
}

_Noreturn void vpl_raise(lua_State *L, const char *format, ...) {
  luaL_checkstack(L, 8, NULL);
  push_caller(L);
  va_list arguments;
  va_start(arguments, format);
  lua_pushvfstring(L, format, arguments);
  va_end(arguments);
  lua_concat(L, 2);
  lua_error(L);
  abort(); /* lua_error never returns, but is not declared so */
}

static int raise_at_caller(lua_State *L) {
  vpl_raise(L, "%s", luaL_checkstring(L, 1));
}

/* Marks the folder of the calling file as the library's. */
static int mark_library(lua_State *L) {
  lua_Debug frame;
  if (!lua_getstack(L, 1, &frame) || !lua_getinfo(L, "S", &frame)) {
    return 0;
  }
  size_t length = strlen(frame.source);
  size_t folder = length;
  while (folder > 0 && frame.source[folder - 1] != '/' && frame.source[folder - 1] != '\\') {
    folder--;
  }
  lua_pushlightuserdata(L, (void *)&library_key);
  lua_pushlstring(L, frame.source, folder ? folder : length);
  lua_rawset(L, LUA_REGISTRYINDEX);
  return 0;
}

/* ---- Arguments ---- */

double vpl_check_number(lua_State *L, int index, const char *what, double min, double max) {
  if (lua_type(L, index) != LUA_TNUMBER) {
    vpl_raise(L, "%s must be a number, got %s", what, luaL_typename(L, index));
  }
  double value = lua_tonumber(L, index);
  if (isnan(value)) {
    vpl_raise(L, "%s must be a number, got NaN", what);
  }
  if (value < min || value > max) {
    vpl_raise(L, "%s must be from %f to %f, got %f", what, min, max, value);
  }
  return value;
}

int64_t vpl_check_integer(lua_State *L, int index, const char *what, double min, double max) {
  double value = vpl_check_number(L, index, what, min, max);
  int64_t whole = (int64_t)value;
  if ((double)whole != value) {
    vpl_raise(L, "%s must be a whole number, got %f", what, value);
  }
  return whole;
}

void vpl_check_table(lua_State *L, int index, const char *what) {
  if (!lua_istable(L, index)) {
    vpl_raise(L, "%s must be a table, got %s", what, luaL_typename(L, index));
  }
}

const char *vpl_check_name(lua_State *L, int index, const char *what) {
  if (lua_type(L, index) != LUA_TSTRING) {
    vpl_raise(L, "%s must be a string, got %s", what, luaL_typename(L, index));
  }
  size_t length = 0;
  const char *name = lua_tolstring(L, index, &length);
  if (length == 0 || length > VP_MAX_NAME || strlen(name) != length) {
    vpl_raise(L, "%s must be 1 to %d bytes long, and none of them zero", what, VP_MAX_NAME);
  }
  return name;
}

static inline double coordinate_at(lua_State *L, int index, int type, const char *what, char axis) {
  if (type != LUA_TNUMBER) {
    vpl_raise(L, "%s must be a position, {x, y, z} or {x=, y=, z=}, but its %c is %s", what, axis,
              lua_typename(L, type));
  }
  double value = lua_tonumber(L, index);
  if (!isfinite(value)) {
    vpl_raise(L, "the %c of %s must be finite, got %s", axis, what, isnan(value) ? "NaN" : "inf");
  }
  return value;
}

/* Every call into Lua counts here, since nearly every function reads a position. */
static inline vp_point position_at(lua_State *L, int index, const char *what) {
  if (!lua_istable(L, index)) {
    vpl_raise(L, "%s must be a position, {x, y, z} or {x=, y=, z=}, got %s", what, luaL_typename(L, index));
  }
  if (index < 0) {
    index += lua_gettop(L) + 1;
  }

  lua_rawgeti(L, index, 1);
  int x_type = lua_type(L, -1);
  bool is_array = x_type != LUA_TNIL;
  if (is_array) {
    lua_rawgeti(L, index, 2);
    lua_rawgeti(L, index, 3);
  } else {
    for (int axis = 0; axis < 3; axis++) {
      lua_pushvalue(L, lua_upvalueindex(VPL_UP_X + axis));
      lua_rawget(L, index);
    }
    x_type = lua_type(L, -3);
  }

  double x = coordinate_at(L, -3, x_type, what, 'x');
  double y = coordinate_at(L, -2, lua_type(L, -2), what, 'y');
  double z = coordinate_at(L, -1, lua_type(L, -1), what, 'z');
  lua_pop(L, is_array ? 3 : 4);
  return (vp_point){x, y, z};
}

vp_point vpl_check_position(lua_State *L, int index, const char *what) {
  return position_at(L, index, what);
}

static double in_cells(lua_State *L, double value, int axis, const vpl_units *units, const char *what) {
  double cells = units->are_cells ? value : (value - units->origin[axis]) / units->size;
  if (!(cells >= -VP_MAX_COORDINATE - 0.5 && cells < VP_MAX_COORDINATE + 0.5)) {
    vpl_raise(L, "the %c of %s is %f, past the limit of %d cells each way for a coordinate", "xyz"[axis], what, value,
              VP_MAX_COORDINATE);
  }
  return cells;
}

static vp_point point_of(lua_State *L, vp_point at, const vpl_units *units, const char *what) {
  return (vp_point){in_cells(L, at.x, 0, units, what), in_cells(L, at.y, 1, units, what),
                    in_cells(L, at.z, 2, units, what)};
}

/* Rounds halves up. Adding a half first would round 0.49999999999999994 up too. It has no branch, because the
 * fraction of a position cannot be predicted. */
static int32_t nearest_cell(double value) {
  int32_t whole = (int32_t)value;
  double fraction = value - whole;
  int32_t up = fraction >= 0.5 ? 1 : 0;
  int32_t down = fraction < -0.5 ? 1 : 0;
  return whole + up - down;
}

vp_pos vpl_cell_of(lua_State *L, vp_point position, const vpl_units *units, const char *what) {
  vp_point offset;
  return vpl_cell_and_offset_of(L, position, units, what, &offset);
}

vp_pos vpl_cell_and_offset_of(lua_State *L, vp_point position, const vpl_units *units, const char *what,
                              vp_point *offset) {
  vp_point point = point_of(L, position, units, what);
  vp_pos cell = {nearest_cell(point.x), nearest_cell(point.y), nearest_cell(point.z)};
  *offset = (vp_point){point.x - cell.x, point.y - cell.y, point.z - cell.z};
  return cell;
}

vp_point vpl_check_point(lua_State *L, int index, const vpl_units *units, const char *what) {
  return point_of(L, vpl_check_position(L, index, what), units, what);
}

vp_pos vpl_check_cell(lua_State *L, int index, const vpl_units *units, const char *what) {
  return vpl_cell_of(L, position_at(L, index, what), units, what);
}

vp_pos vpl_check_cell_and_offset(lua_State *L, int index, const vpl_units *units, const char *what, vp_point *offset) {
  return vpl_cell_and_offset_of(L, position_at(L, index, what), units, what, offset);
}

static void order(int32_t *low, int32_t *high) {
  if (*low <= *high) {
    return;
  }
  int32_t was_low = *low;
  *low = *high;
  *high = was_low;
}

vp_box vpl_check_box(lua_State *L, int index, const vpl_units *units) {
  vp_box box;
  box.min = vpl_check_cell(L, index, units, "min");
  box.max = vpl_check_cell(L, index + 1, units, "max");
  order(&box.min.x, &box.max.x);
  order(&box.min.y, &box.max.y);
  order(&box.min.z, &box.max.z);
  return box;
}

vp_pos vpl_check_xyz(lua_State *L, int index) {
  static const char *const axes[] = {"x", "y", "z"};
  int32_t value[3];
  for (int axis = 0; axis < 3; axis++) {
    value[axis] = (int32_t)vpl_check_integer(L, index + axis, axes[axis], -VP_MAX_COORDINATE, VP_MAX_COORDINATE);
  }
  return (vp_pos){value[0], value[1], value[2]};
}

double vpl_check_distance(lua_State *L, int index, const vpl_units *units, const char *what, double max) {
  double cells = vpl_check_number(L, index, what, 0, max * units->size) / units->size;
  /* Distances are inclusive, and 0.3 / 0.1 falls short of 3. */
  if (!units->are_cells) {
    cells *= 1 + 4 * DBL_EPSILON;
  }
  return cells < max ? cells : max;
}

/* ---- Results ---- */

int vpl_push_xyz(lua_State *L, vp_pos cell) {
  lua_pushinteger(L, cell.x);
  lua_pushinteger(L, cell.y);
  lua_pushinteger(L, cell.z);
  return 3;
}

int vpl_push_point(lua_State *L, vp_point point, const vpl_units *units) {
  lua_pushnumber(L, units->origin[0] + point.x * units->size);
  lua_pushnumber(L, units->origin[1] + point.y * units->size);
  lua_pushnumber(L, units->origin[2] + point.z * units->size);
  return 3;
}

int vpl_push_cell(lua_State *L, vp_pos cell, const vpl_units *units) {
  return units->are_cells ? vpl_push_xyz(L, cell) : vpl_push_point(L, (vp_point){cell.x, cell.y, cell.z}, units);
}

void vpl_push_position(lua_State *L, vp_pos cell, const vpl_units *units) {
  lua_createtable(L, 0, 3);
  vpl_push_cell(L, cell, units);
  lua_setfield(L, -4, "z");
  lua_setfield(L, -3, "y");
  lua_setfield(L, -2, "x");
}

/* The core's strings are copied before they are pushed, since the push may run a finalizer that frees them. */
static size_t copy_text(char *into, size_t capacity, const char *text) {
  size_t length = 0;
  for (; length + 1 < capacity && text[length]; length++) {
    into[length] = text[length];
  }
  into[length] = 0;
  return length;
}

void vpl_push_name(lua_State *L, const char *name) {
  char copy[VP_MAX_NAME + 1];
  if (!name) {
    lua_pushnil(L);
    return;
  }
  size_t length = copy_text(copy, sizeof copy, name);
  lua_pushlstring(L, copy, length);
}

void vpl_push_names(lua_State *L, vp_names (*fetch)(lua_State *L)) {
  lua_newtable(L);
  for (uint32_t i = 0; i < fetch(L).count; i++) {
    vpl_push_name(L, fetch(L).names[i]);
    lua_rawseti(L, -2, (int)i + 1);
  }
}

int vpl_push_failure(lua_State *L, const vp_world *world, vp_status status) {
  static const char *const reasons[] = {
      [VP_OK] = "ok",
      [VP_PENDING] = "pending",
      [VP_NEEDS_CHUNKS] = "needs_chunks",
      [VP_UNREACHABLE] = "unreachable",
      [VP_UNLOADED] = "unloaded",
      [VP_LIMIT] = "limit",
      [VP_BAD_START] = "bad_start",
      [VP_BAD_GOAL] = "bad_goal",
      [VP_ARRIVED] = "arrived",
      [VP_NOT_FOUND] = "not_found",
      [VP_NO_MEMORY] = "no_memory",
  };
  if (status == VP_INVALID) {
    char message[1024];
    copy_text(message, sizeof message, vp_world_error(world));
    vpl_raise(L, "%s", message);
  }
  VP_ASSERT((size_t)status < sizeof reasons / sizeof *reasons);
  lua_pushnil(L);
  lua_pushstring(L, reasons[status]);
  return 2;
}

int vpl_push_status(lua_State *L, const vp_world *world, vp_status status) {
  if (status != VP_OK) {
    return vpl_push_failure(L, world, status);
  }
  lua_pushboolean(L, true);
  return 1;
}

int vpl_push_damage(lua_State *L, const vp_world *world, vp_status status) {
  if (status != VP_INVALID) {
    return vpl_push_status(L, world, status);
  }
  lua_pushnil(L);
  vpl_push_name(L, vp_world_error(world));
  lua_pushliteral(L, "damaged");
  lua_insert(L, -2);
  return 3;
}

void vpl_push_limit(lua_State *L, vp_limit limit) {
  static const char *const names[] = {
      [VP_LIMIT_NONE] = NULL,        [VP_LIMIT_MAX_COST] = "max_cost", [VP_LIMIT_WITHIN] = "within",
      [VP_LIMIT_BLOCKS] = "blocks",  [VP_LIMIT_MAX_WORK] = "max_work", [VP_LIMIT_OWN_EDITS] = "own_edits",
      [VP_LIMIT_RESERVE] = "breath",
  };
  VP_ASSERT((size_t)limit < sizeof names / sizeof *names);
  vpl_push_name(L, names[limit]);
}

/* A position's three numbers, as given. */
static int read_position(lua_State *L) {
  vp_point point = vpl_check_position(L, 1, luaL_checkstring(L, 2));
  return vpl_push_point(L, point, &(vpl_units){.size = 1});
}

static int read_clock(lua_State *L) {
  lua_pushnumber(L, vp_clock());
  return 1;
}

const luaL_Reg vpl_value_functions[] = {{"raise", raise_at_caller},
                                        {"mark_library", mark_library},
                                        {"position", read_position},
                                        {"clock", read_clock},
                                        {NULL, NULL}};
