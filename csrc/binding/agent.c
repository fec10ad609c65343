#include "binding/agent.h"

#include <string.h>

#include "binding/handle.h"
#include "binding/values.h"

#define MAX_EXACT_INTEGER 9007199254740992.0

/* After "needs_chunks" it also returns the progress to carry on from. */
static int agent_prepare(lua_State *L) {
  vpl_ref agent = vpl_check(L, 1, VPL_AGENT);
  vp_box box = vpl_check_box(L, 2, &agent.units);
  uint64_t progress = (uint64_t)vpl_check_integer(L, 4, "progress", 0, MAX_EXACT_INTEGER);
  vp_status status = vp_agent_prepare(agent.object, box, &progress);
  int results = vpl_push_status(L, agent.world, status);
  lua_pushnumber(L, (lua_Number)progress);
  return results + 1;
}

static int agent_region_at(lua_State *L) {
  vpl_ref agent = vpl_check(L, 1, VPL_AGENT);
  vp_region region;
  vp_status status = vp_agent_region_at(agent.object, vpl_check_cell(L, 2, &agent.units, "pos"), &region);
  if (status != VP_OK) {
    return vpl_push_failure(L, agent.world, status);
  }

  vpl_push_name(L, region.type);
  lua_createtable(L, 0, 4);
  lua_insert(L, -2);
  lua_setfield(L, -2, "type");
  lua_pushfstring(L, "%d,%d,%d:%d", (int)region.chunk.x, (int)region.chunk.y, (int)region.chunk.z, (int)region.index);
  lua_setfield(L, -2, "id");
  vpl_push_position(L, region.center, &agent.units);
  lua_setfield(L, -2, "center");
  lua_pushinteger(L, (lua_Integer)region.size);
  lua_setfield(L, -2, "size");
  return 1;
}

static void push_moves(lua_State *L, const vp_move *moves, uint32_t count) {
  lua_createtable(L, (int)count, 0);
  for (uint32_t i = 0; i < count; i++) {
    vpl_units units = vpl_check(L, 1, VPL_AGENT).units;
    vpl_push_position(L, moves[i].to, &units);
    vpl_check(L, 1, VPL_AGENT); /* the action lasts as long as the world */
    vpl_push_name(L, moves[i].action);
    lua_setfield(L, -2, "action");
    lua_pushnumber(L, moves[i].cost);
    lua_setfield(L, -2, "cost");
    lua_rawseti(L, -2, (int)i + 1);
  }
}

static int agent_moves(lua_State *L) {
  enum { USUAL_MOVES = 64 };
  vp_move usual[USUAL_MOVES];
  vp_move *moves = usual;
  uint32_t capacity = USUAL_MOVES;
  uint32_t count = 0;
  for (;;) {
    vpl_ref agent = vpl_check(L, 1, VPL_AGENT);
    vp_status status = vp_agent_moves(agent.object, vpl_check_cell(L, 2, &agent.units, "pos"), moves, capacity, &count);
    if (status != VP_OK) {
      return vpl_push_failure(L, agent.world, status);
    }
    if (count <= capacity) {
      break;
    }
    capacity = count;
    lua_settop(L, 2);
    moves = lua_newuserdata(L, capacity * sizeof *moves);
  }
  push_moves(L, moves, count);
  return 1;
}

/* Appends to a list the places of a box that lie in the chunk of its lowest corner. */
static int agent_places(lua_State *L) {
  enum { ARG_LIST = 4, LAST = VP_CHUNK - 1 };
  vpl_ref agent = vpl_check(L, 1, VPL_AGENT);
  vp_box box = vpl_check_box(L, 2, &agent.units);
  vpl_check_table(L, ARG_LIST, "the list");
  size_t length = lua_rawlen(L, ARG_LIST);
  if (length > VPL_MAX_AREA_CELLS) {
    vpl_raise(L, "the list is past the limit of %d places", VPL_MAX_AREA_CELLS);
  }

  uint16_t rows[VP_CHUNK * VP_CHUNK];
  vp_status status = vp_agent_places(agent.object, box.min, rows);
  if (status != VP_OK) {
    return vpl_push_failure(L, agent.world, status);
  }

  for (int32_t z = box.min.z; z <= box.max.z && z <= (box.min.z | LAST); z++) {
    for (int32_t y = box.min.y; y <= box.max.y && y <= (box.min.y | LAST); y++) {
      for (int32_t x = box.min.x; x <= box.max.x && x <= (box.min.x | LAST); x++) {
        uint16_t row = rows[(y & LAST) + VP_CHUNK * (z & LAST)];
        bool is_place = (row >> (x & LAST)) & 1;
        if (!is_place) {
          continue;
        }
        vpl_push_position(L, (vp_pos){x, y, z}, &agent.units);
        length++;
        lua_rawseti(L, ARG_LIST, (int)length);
      }
    }
  }
  lua_pushboolean(L, true);
  return 1;
}

static int push_place(lua_State *L, const vpl_ref *agent, vp_status status, vp_pos place) {
  if (status != VP_OK) {
    return vpl_push_failure(L, agent->world, status);
  }
  vpl_push_position(L, place, &agent->units);
  return 1;
}

static int agent_nearest(lua_State *L) {
  vpl_ref agent = vpl_check(L, 1, VPL_AGENT);
  vp_pos pos = vpl_check_cell(L, 2, &agent.units, "pos");
  vp_pos place = pos;
  double radius = vpl_check_distance(L, 3, &agent.units, "radius", VP_MAX_RADIUS);
  vp_status status = vp_agent_nearest(agent.object, pos, radius, &place);
  return push_place(L, &agent, status, place);
}

static int agent_random(lua_State *L) {
  vpl_ref agent = vpl_check(L, 1, VPL_AGENT);
  vp_point offset;
  vp_pos from = vpl_check_cell_and_offset(L, 2, &agent.units, "from", &offset);
  vp_pos place = from;
  double radius = vpl_check_distance(L, 3, &agent.units, "radius", VP_MAX_RADIUS);
  double number = vpl_check_number(L, 4, "seed", -1e300, 1e300);
  /* A whole number is the seed that C would pass; any other stands for its bits. */
  uint64_t seed = 0;
  if (number >= 0 && number <= MAX_EXACT_INTEGER && (double)(uint64_t)number == number) {
    seed = (uint64_t)number;
  } else {
    memcpy(&seed, &number, sizeof seed);
  }
  vp_status status = vp_agent_carrier(agent.object, from, offset, &from);
  if (status == VP_OK) {
    status = vp_agent_random(agent.object, from, radius, seed, &place);
  }
  return push_place(L, &agent, status, place);
}

static int agent_journey(lua_State *L) {
  enum { JOURNEY_BYTES = 4 << 10 };
  lua_settop(L, 1);
  vpl_handle *handle = vpl_new(L, VPL_JOURNEY);
  vpl_ref agent = vpl_check(L, 1, VPL_AGENT);
  vp_journey *journey = NULL;
  vp_status status = vp_journey_create(agent.world, &journey);
  if (status != VP_OK) {
    return vpl_push_failure(L, agent.world, status);
  }
  vpl_adopt(L, handle, &agent, journey, JOURNEY_BYTES);
  return 1;
}

const luaL_Reg vpl_agent_functions[] = {
    {"prepare", agent_prepare}, {"region_at", agent_region_at}, {"moves", agent_moves},     {"places", agent_places},
    {"nearest", agent_nearest}, {"random", agent_random},       {"journey", agent_journey}, {NULL, NULL}};
