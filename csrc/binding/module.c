/* The module `voxelpath.core`: one flat table of functions, private to the Lua side of the library. */
#include "binding/agent.h"
#include "binding/cells.h"
#include "binding/chunk.h"
#include "binding/crowd.h"
#include "binding/feature.h"
#include "binding/field.h"
#include "binding/handle.h"
#include "binding/material.h"
#include "binding/path.h"
#include "binding/region_map.h"
#include "binding/rules.h"
#include "binding/save.h"
#include "binding/search.h"
#include "binding/sense.h"
#include "binding/values.h"
#include "binding/world.h"

static const luaL_Reg *const function_lists[] = {
    vpl_handle_functions,
    vpl_value_functions,
    vpl_world_functions,
    vpl_cell_functions,
    vpl_material_functions,
    vpl_feature_functions,
    vpl_chunk_functions,
    vpl_rule_functions,
    vpl_agent_functions,
    vpl_region_map_functions,
    vpl_search_functions,
    vpl_field_functions,
    vpl_path_functions,
    vpl_save_functions,
    vpl_sense_functions,
    vpl_crowd_functions,
    NULL,
};

static const struct {
  const char *name;
  int64_t value;
} limits[] = {
    {"coordinate", VP_MAX_COORDINATE},
    {"box_chunks", VP_MAX_BOX_CHUNKS},
    {"area_cells", VPL_MAX_AREA_CELLS},
    {"obstacle_chunks", VP_MAX_OBSTACLE_CHUNKS},
    {"pin_chunks", VP_MAX_PIN_CHUNKS},
    {"materials", VP_MAX_MATERIALS},
    {"name", VP_MAX_NAME},
    {"tags", VP_MAX_TAGS},
    {"boxes", VP_MAX_BOXES},
    {"body", VP_MAX_BODY},
    {"offset", VP_MAX_OFFSET},
    {"rise", VP_MAX_RISE},
    {"margin", VP_MAX_MARGIN},
    {"types", VP_MAX_TYPES},
    {"moves", VP_MAX_MOVES},
    {"nesting", VP_MAX_NESTING},
    {"conditions", VP_MAX_CONDITIONS},
    {"cost", VP_MAX_COST},
    {"path_cost", VP_MAX_PATH_COST},
    {"radius", VP_MAX_RADIUS},
    {"goals", VP_MAX_GOALS},
    {"listed_cells", VP_MAX_LISTED_CELLS},
    {"avoided", VP_MAX_AVOIDED},
    {"features", VP_MAX_FEATURES},
    {"cast", VP_MAX_CAST},
    {"spot_radius", VP_MAX_SPOT_RADIUS},
    {"spots", VPL_MAX_SPOTS},
    {"members", VP_MAX_MEMBERS},
    {"save_bytes", VPL_MAX_SAVE_BYTES},
    {"threads", VP_MAX_THREADS},
    {"state_threads", VPL_MAX_STATE_THREADS},
};

/* While the module is made, the upvalues lie at the bottom of the stack, with its table above them. */
enum { MODULE = VPL_UPVALUES + 1 };

static void add_functions(lua_State *L, const luaL_Reg *functions) {
  for (; functions->name; functions++) {
    for (int upvalue = 1; upvalue <= VPL_UPVALUES; upvalue++) {
      lua_pushvalue(L, upvalue);
    }
    lua_pushcclosure(L, functions->func, VPL_UPVALUES);
    lua_setfield(L, MODULE, functions->name);
  }
}

/* Leaves the metatable on the stack. */
static void add_metatable(lua_State *L, int number) {
  lua_newtable(L);
  lua_getfield(L, MODULE, "free");
  lua_setfield(L, -2, "__gc");
  lua_pushvalue(L, -1);
  lua_rawseti(L, VPL_UP_METATABLES, number);
}

static void add_limits(lua_State *L) {
  lua_newtable(L);
  for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
    lua_pushinteger(L, (lua_Integer)limits[i].value);
    lua_setfield(L, -2, limits[i].name);
  }
  lua_setfield(L, MODULE, "limits");
}

VPL_EXPORT int luaopen_voxelpath_core(lua_State *L);

int luaopen_voxelpath_core(lua_State *L) {
  lua_settop(L, 0);
#if LUA_VERSION_NUM == 501
  /* Functions and userdata would inherit the loader's environment, which a sandbox may be hiding. */
  lua_newtable(L);
  lua_replace(L, LUA_ENVIRONINDEX);
#endif

  vpl_push_world_set(L);
  lua_newtable(L);
  lua_pushliteral(L, "x");
  lua_pushliteral(L, "y");
  lua_pushliteral(L, "z");

  lua_newtable(L);
  for (size_t i = 0; function_lists[i]; i++) {
    add_functions(L, function_lists[i]);
  }

  add_metatable(L, VPL_PLAIN_METATABLE);
  lua_pop(L, 1);
  add_metatable(L, VPL_PATH_METATABLE);
  lua_setfield(L, MODULE, "path_metatable");

  add_limits(L);
  lua_pushliteral(L, VP_VERSION);
  lua_setfield(L, MODULE, "version");
  return 1;
}
