#include "binding/region_map.h"

#include <string.h>

#include "binding/handle.h"
#include "binding/values.h"

enum {
  LAST = VP_CHUNK - 1,
  CELLS = VP_CHUNK * VP_CHUNK * VP_CHUNK,
  SIDE = VP_CHUNK + 2, /* of the chunk with the cells round it */
  MOST_REGIONS = 8192,
  USUAL_CROSSINGS = 1024
};

typedef struct {
  bool asked, found;
  vp_region region;
} place;

/* Of all the moves from one region into another, the one nearest to halfway between their centres. */
typedef struct {
  vp_pos from, chunk;
  uint32_t index, next; /* `chunk` and `index` name the other region; `next` counts from 1 */
  double remoteness;
  vp_move move;
} crossing;

typedef struct {
  vp_agent *agent;
  vp_pos origin;
  vp_status status;
  uint32_t count, capacity;
  uint16_t rows[VP_CHUNK * VP_CHUNK];
  uint32_t first[MOST_REGIONS]; /* each region's crossings, counted from 1 */
  place places[SIDE * SIDE * SIDE], far;
  vp_move moves[VP_MAX_MOVES];
  crossing crossings[];
} survey;

static bool same_cell(vp_pos a, vp_pos b) {
  return a.x == b.x && a.y == b.y && a.z == b.z;
}

static bool succeeded(survey *s, vp_status status) {
  if (status != VP_OK && status != VP_NOT_FOUND && status != VP_UNLOADED) {
    s->status = status;
  }
  return status == VP_OK;
}

/* NULL where there is none. */
static const vp_region *region_at(survey *s, vp_pos pos) {
  uint32_t x = (uint32_t)pos.x - (uint32_t)s->origin.x + 1;
  uint32_t y = (uint32_t)pos.y - (uint32_t)s->origin.y + 1;
  uint32_t z = (uint32_t)pos.z - (uint32_t)s->origin.z + 1;
  place *known = x < SIDE && y < SIDE && z < SIDE ? &s->places[x + SIDE * (y + SIDE * z)] : &s->far;
  if (!known->asked || known == &s->far) {
    known->found = s->status == VP_OK && succeeded(s, vp_agent_region_at(s->agent, pos, &known->region));
  }
  known->asked = true;
  return known->found ? &known->region : NULL;
}

static bool is_place(const survey *s, vp_pos pos) {
  return s->rows[(pos.y & LAST) + VP_CHUNK * (pos.z & LAST)] >> (pos.x & LAST) & 1;
}

static double remoteness(vp_pos from, vp_pos to, vp_pos a, vp_pos b) {
  double x = (double)from.x + to.x - a.x - b.x;
  double y = (double)from.y + to.y - a.y - b.y;
  double z = (double)from.z + to.z - a.z - b.z;
  return x * x + y * y + z * z;
}

/* Past the capacity it only counts. */
static void add_crossing(survey *s, vp_pos from, vp_move move, const vp_region *here, const vp_region *there) {
  crossing fresh = {from, there->chunk, there->index, 0, remoteness(from, move.to, here->center, there->center), move};
  for (uint32_t at = s->first[here->index]; at; at = s->crossings[at - 1].next) {
    crossing *old = &s->crossings[at - 1];
    if (old->index != there->index || !same_cell(old->chunk, there->chunk)) {
      continue;
    }
    fresh.next = old->next;
    if (fresh.remoteness < old->remoteness) {
      *old = fresh;
    }
    return;
  }
  if (++s->count > s->capacity) {
    return;
  }
  fresh.next = s->first[here->index];
  s->crossings[s->count - 1] = fresh;
  s->first[here->index] = s->count;
}

static void survey_place(survey *s, vp_pos pos) {
  const vp_region *here = region_at(s, pos);
  uint32_t count = 0;
  if (!here || !succeeded(s, vp_agent_moves(s->agent, pos, s->moves, VP_MAX_MOVES, &count))) {
    return;
  }
  for (uint32_t i = 0; i < count && i < VP_MAX_MOVES; i++) {
    const vp_region *there = region_at(s, s->moves[i].to);
    if (there && (there->index != here->index || !same_cell(there->chunk, here->chunk))) {
      add_crossing(s, pos, s->moves[i], here, there);
    }
  }
}

static void survey_chunk(survey *s) {
  if (!succeeded(s, vp_agent_places(s->agent, s->origin, s->rows))) {
    return;
  }
  for (int32_t cell = 0; cell < CELLS && s->status == VP_OK; cell++) {
    vp_pos pos = {s->origin.x + cell % VP_CHUNK, s->origin.y + cell / VP_CHUNK % VP_CHUNK,
                  s->origin.z + cell / (VP_CHUNK * VP_CHUNK)};
    if (is_place(s, pos)) {
      survey_place(s, pos);
    }
  }
}

/* Every place has been asked about, so this does not call the core. */
static void push_cells(lua_State *L, survey *s, vp_box box) {
  lua_createtable(L, CELLS, 0);
  int length = 0;
  for (int32_t z = box.min.z; z <= box.max.z && z <= s->origin.z + LAST; z++) {
    for (int32_t y = box.min.y; y <= box.max.y && y <= s->origin.y + LAST; y++) {
      for (int32_t x = box.min.x; x <= box.max.x && x <= s->origin.x + LAST; x++) {
        const vp_region *region = is_place(s, (vp_pos){x, y, z}) ? region_at(s, (vp_pos){x, y, z}) : NULL;
        lua_pushinteger(L, region ? (lua_Integer)region->index + 1 : 0);
        lua_rawseti(L, -2, ++length);
      }
    }
  }
}

static void push_crossings(lua_State *L, const survey *s, const vpl_units *units) {
  lua_createtable(L, (int)s->count, 0);
  for (uint32_t i = 0; i < s->count; i++) {
    vpl_push_position(L, s->crossings[i].move.to, units);
    vpl_push_position(L, s->crossings[i].from, units);
    lua_setfield(L, -2, "from");
    vpl_check(L, 1, VPL_AGENT); /* the action lasts as long as the world */
    vpl_push_name(L, s->crossings[i].move.action);
    lua_setfield(L, -2, "action");
    lua_rawseti(L, -2, (int)i + 1);
  }
}

/* For the chunk of a box's lowest corner: a number for the region of each of the box's cells, 0 for none; and one move,
 * with its `from`, for each link that starts anywhere in the chunk. */
static int agent_survey(lua_State *L) {
  for (uint32_t capacity = USUAL_CROSSINGS;;) {
    lua_settop(L, 3);
    survey *s = lua_newuserdata(L, sizeof *s + capacity * sizeof(crossing));
    vpl_ref agent = vpl_check(L, 1, VPL_AGENT);
    vp_box box = vpl_check_box(L, 2, &agent.units);
    memset(s, 0, offsetof(survey, moves));
    s->agent = agent.object;
    s->origin = (vp_pos){box.min.x & ~LAST, box.min.y & ~LAST, box.min.z & ~LAST};
    s->capacity = capacity;
    survey_chunk(s);
    if (s->status != VP_OK) {
      return vpl_push_failure(L, agent.world, s->status);
    }
    if (s->count <= capacity) {
      push_cells(L, s, box);
      push_crossings(L, s, &agent.units);
      return 2;
    }
    capacity = s->count;
  }
}

const luaL_Reg vpl_region_map_functions[] = {{"survey", agent_survey}, {NULL, NULL}};
