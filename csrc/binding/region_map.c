#include "binding/region_map.h"

#include <string.h>

#include "base/assert.h"
#include "binding/handle.h"
#include "binding/values.h"

enum {
  LAST = VP_CHUNK - 1,
  CELLS = VP_CHUNK * VP_CHUNK * VP_CHUNK,
  SIDE = VP_CHUNK + 2, /* of the chunk with the cells around it */
  MAX_REGIONS = 8192,
  USUAL_CROSSINGS = 1024,
  NO_CROSSING = 0 /* crossings are numbered from 1, so that a zeroed list is empty */
};

typedef enum { NOT_ASKED, NO_REGION, HAS_REGION } lookup_state;

/* A memo of vp_agent_region_at(). */
typedef struct {
  lookup_state state;
  vp_region region;
} region_lookup;

/* Of all the moves from one region into another, the one nearest to halfway between their centres. */
typedef struct {
  vp_pos from;
  vp_move move;
  vp_pos target_chunk;
  uint32_t target_index;
  uint32_t next; /* out of the same region */
  double off_centre;
} crossing;

typedef struct {
  vp_agent *agent;
  vp_pos origin;
  vp_status status;         /* other than VP_OK once the map cannot be finished */
  uint32_t count, capacity; /* of crossings */
  uint16_t rows[VP_CHUNK * VP_CHUNK];
  uint32_t first_crossing[MAX_REGIONS];
  region_lookup lookups[SIDE * SIDE * SIDE];
  region_lookup far_lookup; /* the latest one beyond those */

  /* What follows is not zeroed. */
  vp_move moves[VP_MAX_MOVES];
  crossing crossings[];
} region_map;

static bool same_cell(vp_pos a, vp_pos b) {
  return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* A cell that is no place, or is not loaded, is only left off the map. Any other failure ends the work. */
static void note_failure(region_map *map, vp_status status) {
  if (status != VP_NOT_FOUND && status != VP_UNLOADED) {
    map->status = status;
  }
}

static void look_up(region_map *map, vp_pos pos, region_lookup *lookup) {
  lookup->state = NO_REGION;
  if (map->status != VP_OK) {
    return;
  }
  vp_status status = vp_agent_region_at(map->agent, pos, &lookup->region);
  if (status == VP_OK) {
    lookup->state = HAS_REGION;
  } else {
    note_failure(map, status);
  }
}

/* NULL where there is none. */
static const vp_region *region_at(region_map *map, vp_pos pos) {
  uint32_t x = (uint32_t)pos.x - (uint32_t)map->origin.x + 1;
  uint32_t y = (uint32_t)pos.y - (uint32_t)map->origin.y + 1;
  uint32_t z = (uint32_t)pos.z - (uint32_t)map->origin.z + 1;
  bool is_near = x < SIDE && y < SIDE && z < SIDE;

  region_lookup *lookup = is_near ? &map->lookups[x + SIDE * (y + SIDE * z)] : &map->far_lookup;
  if (!is_near || lookup->state == NOT_ASKED) {
    look_up(map, pos, lookup);
  }
  return lookup->state == HAS_REGION ? &lookup->region : NULL;
}

static bool is_place(const region_map *map, vp_pos pos) {
  uint16_t row = map->rows[(pos.y & LAST) + VP_CHUNK * (pos.z & LAST)];
  return (row >> (pos.x & LAST)) & 1;
}

/* Grows with the distance between the midpoint of a move and that of two centres. */
static double off_centre(vp_pos from, vp_pos to, vp_pos centre, vp_pos other_centre) {
  double x = (double)from.x + to.x - centre.x - other_centre.x;
  double y = (double)from.y + to.y - centre.y - other_centre.y;
  double z = (double)from.z + to.z - centre.z - other_centre.z;
  return x * x + y * y + z * z;
}

static crossing *crossing_at(region_map *map, uint32_t number) {
  VP_ASSERT(number != NO_CROSSING && number <= map->capacity);
  return &map->crossings[number - 1];
}

/* Past the capacity it only counts. */
static void add_crossing(region_map *map, vp_pos from, vp_move move, const vp_region *here, const vp_region *there) {
  VP_ASSERT(here->index < MAX_REGIONS);
  uint32_t *first = &map->first_crossing[here->index];
  crossing added = {.from = from,
                    .move = move,
                    .target_chunk = there->chunk,
                    .target_index = there->index,
                    .off_centre = off_centre(from, move.to, here->center, there->center)};

  for (uint32_t number = *first; number != NO_CROSSING; number = crossing_at(map, number)->next) {
    crossing *old = crossing_at(map, number);
    if (old->target_index != there->index || !same_cell(old->target_chunk, there->chunk)) {
      continue;
    }
    if (added.off_centre < old->off_centre) {
      added.next = old->next;
      *old = added;
    }
    return;
  }

  map->count++;
  if (map->count > map->capacity) {
    return;
  }
  added.next = *first;
  *crossing_at(map, map->count) = added;
  *first = map->count;
}

static void map_place(region_map *map, vp_pos pos) {
  const vp_region *here = region_at(map, pos);
  if (!here) {
    return;
  }
  uint32_t count = 0;
  vp_status status = vp_agent_moves(map->agent, pos, map->moves, VP_MAX_MOVES, &count);
  if (status != VP_OK) {
    note_failure(map, status);
    return;
  }

  for (uint32_t i = 0; i < count && i < VP_MAX_MOVES; i++) {
    const vp_region *there = region_at(map, map->moves[i].to);
    if (there && (there->index != here->index || !same_cell(there->chunk, here->chunk))) {
      add_crossing(map, pos, map->moves[i], here, there);
    }
  }
}

static void map_chunk(region_map *map) {
  vp_status status = vp_agent_places(map->agent, map->origin, map->rows);
  if (status != VP_OK) {
    note_failure(map, status);
    return;
  }

  for (int32_t cell = 0; cell < CELLS && map->status == VP_OK; cell++) {
    vp_pos pos = {map->origin.x + cell % VP_CHUNK, map->origin.y + cell / VP_CHUNK % VP_CHUNK,
                  map->origin.z + cell / (VP_CHUNK * VP_CHUNK)};
    if (is_place(map, pos)) {
      map_place(map, pos);
    }
  }
}

/* Every place has been looked up, so this does not call the core. */
static void push_cells(lua_State *L, region_map *map, vp_box box) {
  lua_createtable(L, CELLS, 0);
  int length = 0;
  for (int32_t z = box.min.z; z <= box.max.z && z <= map->origin.z + LAST; z++) {
    for (int32_t y = box.min.y; y <= box.max.y && y <= map->origin.y + LAST; y++) {
      for (int32_t x = box.min.x; x <= box.max.x && x <= map->origin.x + LAST; x++) {
        vp_pos pos = {x, y, z};
        const vp_region *region = is_place(map, pos) ? region_at(map, pos) : NULL;
        lua_pushinteger(L, region ? (lua_Integer)region->index + 1 : 0);
        length++;
        lua_rawseti(L, -2, length);
      }
    }
  }
}

static void push_crossings(lua_State *L, const region_map *map, const vpl_units *units) {
  lua_createtable(L, (int)map->count, 0);
  for (uint32_t i = 0; i < map->count; i++) {
    vpl_push_position(L, map->crossings[i].move.to, units);
    vpl_push_position(L, map->crossings[i].from, units);
    lua_setfield(L, -2, "from");
    vpl_check(L, 1, VPL_AGENT); /* the action lasts as long as the world */
    vpl_push_name(L, map->crossings[i].move.action);
    lua_setfield(L, -2, "action");
    lua_rawseti(L, -2, (int)i + 1);
  }
}

/* Maps the chunk of a box's lowest corner. It returns a number for the region of each of the box's cells, 0 for none;
 * and one move, with its `from`, for each edge between regions that starts anywhere in the chunk. */
static int agent_region_map(lua_State *L) {
  uint32_t capacity = USUAL_CROSSINGS;
  for (;;) {
    lua_settop(L, 3);
    region_map *map = lua_newuserdata(L, sizeof *map + capacity * sizeof(crossing));
    vpl_ref agent = vpl_check(L, 1, VPL_AGENT);
    vp_box box = vpl_check_box(L, 2, &agent.units);

    memset(map, 0, offsetof(region_map, moves));
    map->agent = agent.object;
    map->origin = (vp_pos){box.min.x & ~LAST, box.min.y & ~LAST, box.min.z & ~LAST};
    map->capacity = capacity;
    map_chunk(map);

    if (map->status != VP_OK) {
      return vpl_push_failure(L, agent.world, map->status);
    }
    if (map->count <= capacity) {
      push_cells(L, map, box);
      push_crossings(L, map, &agent.units);
      return 2;
    }
    capacity = map->count;
  }
}

/* Mods that were installed earlier call it by this name. */
const luaL_Reg vpl_region_map_functions[] = {{"survey", agent_region_map}, {NULL, NULL}};
