/* What the files of the Lua binding share. The module is a security boundary, so these hold everywhere:
 *
 * - Tables are read raw and Lua is never called. The only script that can run inside a function is a finalizer.
 * - Any Lua allocation can run one, and it can close a world or change a table. So a vpl_ref, and whatever the core
 *   returned a pointer to, is good only until the next allocation: read arguments, then check, call, copy and push.
 * - Any Lua allocation can raise. So a userdata exists, empty, before it owns anything.
 * - C never points into a userdata, so one that lost its finalizer only keeps its object until the world closes.
 * - Functions that can fail as expected return nil and a reason; misuse raises. */
#ifndef VPL_BINDING_H
#define VPL_BINDING_H

#include "../voxelpath.h"
#include "compat.h"

#define VPL_MAX_STATE_THREADS 64      /* of all worlds in one Lua state */
#define VPL_MAX_AREA_CELLS (1 << 27)  /* in one Lua array */
#define VPL_MAX_SAVE_BYTES 2000000000 /* which the strings of every Lua can hold */
#define VPL_MAX_SPOTS 65536
#define VPL_MAX_WORK 1e15

/* Every function of the module has these upvalues. */
enum { VPL_UP_HOST = 1, VPL_UP_METATABLES, VPL_UP_X, VPL_UP_Y, VPL_UP_Z, VPL_UPVALUES = VPL_UP_Z };

typedef enum { VPL_WORLD, VPL_AGENT, VPL_PATH, VPL_SEARCH, VPL_FIELD, VPL_JOURNEY, VPL_KINDS } vpl_kind;

/* A game's own units: the centre of cell n is at origin + n * size. */
typedef struct {
  double size, origin[3];
  bool plain; /* they are cells */
} vpl_units;

typedef struct {
  uintptr_t seal;
  vpl_kind kind;
  uint32_t slot;
  uint64_t serial; /* with `slot`, names its world */
  void *object;
  size_t weight;
  bool started, submitted; /* of a search */
} vpl_handle;

typedef struct {
  vpl_handle *handle;
  vp_world *world;
  void *object;
  vpl_units units;
} vpl_ref;

/* Pushes the state's one record of its worlds, whose finalizer closes them all. */
void vpl_push_host(lua_State *L);
/* Never allocates, unless it raises. */
vpl_ref vpl_check(lua_State *L, int index, vpl_kind kind);
/* The same, for an object that must be of the world of `other`. */
vpl_ref vpl_check_beside(lua_State *L, int index, vpl_kind kind, const vpl_ref *other);
/* Pushes an empty handle. */
vpl_handle *vpl_new(lua_State *L, vpl_kind kind);
/* Gives it an object of the world of `parent`, which holds about `weight` bytes. */
void vpl_adopt(lua_State *L, vpl_handle *handle, const vpl_ref *parent, void *object, size_t weight);
/* Makes a world for an empty handle. Returns NULL, or the reason why it could not. */
const char *vpl_open_world(lua_State *L, vpl_handle *handle, const vp_world_def *def, const vpl_units *units);

/* Raises at the line of the nearest caller outside the library. Takes the formats of lua_pushfstring. */
_Noreturn void vpl_raise(lua_State *L, const char *format, ...);

/* None of the checks allocates, unless it raises. */
double vpl_check_number(lua_State *L, int index, const char *what, double least, double most);
int64_t vpl_check_integer(lua_State *L, int index, const char *what, double least, double most);
void vpl_check_table(lua_State *L, int index, const char *what);
/* The string lasts while the value stays on the stack. */
const char *vpl_check_name(lua_State *L, int index, const char *what);
/* A position in the game's units, as given; the same in cells, unrounded; and the cell that holds it. */
vp_point vpl_check_position(lua_State *L, int index, const char *what);
vp_point vpl_check_point(lua_State *L, int index, const vpl_units *units, const char *what);
vp_pos vpl_check_cell(lua_State *L, int index, const vpl_units *units, const char *what);
vp_pos vpl_cell_of(lua_State *L, vp_point position, const vpl_units *units, const char *what);
/* Two positions, at `index` and after it. The corners come back in order. */
vp_box vpl_check_box(lua_State *L, int index, const vpl_units *units);
/* Three integers, at `index` and after it, in cells whatever the units. */
vp_pos vpl_check_xyz(lua_State *L, int index);
/* A distance in the game's units, as cells. */
double vpl_check_distance(lua_State *L, int index, const vpl_units *units, const char *what, double most);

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
void vpl_push_limit(lua_State *L, vp_limit limit);

/* Memory that lasts while the table that vpl_push_arena() pushed stays on the stack. */
typedef struct {
  lua_State *L;
  int anchor, blocks;
  char *next;
  size_t left, total;
} vpl_arena;

vpl_arena vpl_push_arena(lua_State *L);
void *vpl_allocate(vpl_arena *arena, size_t count, size_t size); /* zeroed */

/* These read one field of the table at an absolute index. An absent one is 0, false, NULL or empty. */
bool vpl_push_field(lua_State *L, int table, const char *key); /* pushes nothing if it is absent */
bool vpl_field_flag(lua_State *L, int table, const char *key);
double vpl_field_number(lua_State *L, int table, const char *key);
uint32_t vpl_field_count(lua_State *L, int table, const char *key, uint32_t most);
int vpl_field_choice(lua_State *L, int table, const char *key, const char *const *choices);
const char *vpl_field_name(vpl_arena *arena, int table, const char *key);
vp_names vpl_field_names(vpl_arena *arena, int table, const char *key);
/* A list, each item of which `read` is given at an absolute index, with its place in the array. */
typedef void (*vpl_reader)(vpl_arena *arena, int item, void *into, void *context);
typedef struct {
  const char *key;
  uint32_t most;
  size_t size;
  vpl_reader read;
} vpl_list;
void *vpl_field_list(vpl_arena *arena, int table, const vpl_list *list, void *context, uint32_t *count);

/* A condition as voxelpath.condition compiles it, or NULL. */
const vp_condition *vpl_field_condition(vpl_arena *arena, int table, const char *key);

/* All but the start; `owner` is the index of a handle of its world. The journey is good until the next allocation. */
vp_query vpl_read_query(vpl_arena *arena, int table, int owner, vpl_kind owner_kind);

/* Pushes an empty path, which keeps the table at `origin` alive. */
vpl_handle *vpl_new_path(lua_State *L, int origin);
void vpl_adopt_path(lua_State *L, vpl_handle *handle, const vpl_ref *parent, vp_path *path);

/* ---- The functions of each file, which module.c gathers ---- */

extern const luaL_Reg vpl_handle_functions[], vpl_value_functions[], vpl_world_functions[], vpl_cell_functions[],
    vpl_material_functions[], vpl_feature_functions[], vpl_chunk_functions[], vpl_rule_functions[],
    vpl_agent_functions[], vpl_survey_functions[], vpl_search_functions[], vpl_field_functions[], vpl_path_functions[],
    vpl_save_functions[], vpl_sense_functions[];

#endif
