/* Checks the numbers, names and positions that come from Lua, and pushes those that go back, with errors and statuses.
 * Positions are converted here between a game's own units and cells. */
#ifndef VPL_VALUES_H
#define VPL_VALUES_H

#include "binding/binding.h"

/* A game's own units: the centre of cell n is at origin + n * size. */
typedef struct {
  double size, origin[3];
  bool are_cells;
} vpl_units;

/* Raises at the line of the nearest caller outside the library. Takes the formats of lua_pushfstring. */
_Noreturn void vpl_raise(lua_State *L, const char *format, ...);

/* ---- Arguments. None of the checks allocates, unless it raises. `what` names the value in the error. ---- */

double vpl_check_number(lua_State *L, int index, const char *what, double min, double max);
int64_t vpl_check_integer(lua_State *L, int index, const char *what, double min, double max);
void vpl_check_table(lua_State *L, int index, const char *what);
/* The string lasts while the value stays on the stack. */
const char *vpl_check_name(lua_State *L, int index, const char *what);
/* A position in the game's units, as given. */
vp_point vpl_check_position(lua_State *L, int index, const char *what);
/* The same in cells, unrounded. */
vp_point vpl_check_point(lua_State *L, int index, const vpl_units *units, const char *what);
/* The cell that holds a position. */
vp_pos vpl_check_cell(lua_State *L, int index, const vpl_units *units, const char *what);
vp_pos vpl_cell_of(lua_State *L, vp_point position, const vpl_units *units, const char *what);
/* These two also give where in that cell the position is. */
vp_pos vpl_check_cell_and_offset(lua_State *L, int index, const vpl_units *units, const char *what, vp_point *offset);
vp_pos vpl_cell_and_offset_of(lua_State *L, vp_point position, const vpl_units *units, const char *what,
                              vp_point *offset);
/* Two positions, at `index` and after it. The corners come back in order. */
vp_box vpl_check_box(lua_State *L, int index, const vpl_units *units);
/* Three integers, at `index` and after it, in cells whatever the units. */
vp_pos vpl_check_xyz(lua_State *L, int index);
/* A distance in the game's units, as cells. */
double vpl_check_distance(lua_State *L, int index, const vpl_units *units, const char *what, double max);

/* ---- Results ---- */

/* These push x, y and z, and never allocate. */
int vpl_push_xyz(lua_State *L, vp_pos cell);
int vpl_push_cell(lua_State *L, vp_pos cell, const vpl_units *units);
int vpl_push_point(lua_State *L, vp_point point, const vpl_units *units);
/* Pushes {x=, y=, z=}. */
void vpl_push_position(lua_State *L, vp_pos cell, const vpl_units *units);
/* Pushes a string that the core owns, or nil for NULL. */
void vpl_push_name(lua_State *L, const char *name);
/* Pushes a list that the core owns. `fetch` finds it anew after each allocation. */
void vpl_push_names(lua_State *L, vp_names (*fetch)(lua_State *L));
/* Pushes nil and the reason; raises for VP_INVALID. */
int vpl_push_failure(lua_State *L, const vp_world *world, vp_status status);
/* Pushes true for VP_OK, and otherwise as vpl_push_failure. */
int vpl_push_status(lua_State *L, const vp_world *world, vp_status status);
/* The same, but bytes that are refused are no misuse: VP_INVALID gives nil, "damaged" and the cause. */
int vpl_push_damage(lua_State *L, const vp_world *world, vp_status status);
/* Pushes the limit's name, or nil for VP_LIMIT_NONE. */
void vpl_push_limit(lua_State *L, vp_limit limit);

extern const luaL_Reg vpl_value_functions[];

#endif
