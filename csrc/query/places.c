/* Questions about places that need no path: those of a chunk, the moves from one, the nearest one and a random one.
 *
 * Each is one call on the host's thread, which keeps no state: after VP_NEEDS_CHUNKS it starts over. */
#include "base/status.h"
#include "base/tuning.h"
#include "search/carrier.h"
#include "search/goals.h"
#include "search/reach_set.h"
#include "search/snap.h"
#include "tile/agent.h"
#include "tile/cache.h"

static vp_status start_call(vp_agent *agent, vp_pos pos, vp_run_context *context) {
  *context = (vp_run_context){.build = vp_host_build_context(agent->profile)};
  VP_TRY(vp_check_pos(agent->world, pos));
  return vp_profile_sync(agent->profile);
}

vp_status vp_agent_places(vp_agent *agent, vp_pos pos, uint16_t rows[256]) {
  vp_run_context context;
  vp_tile *tile;
  VP_TRY(start_call(agent, pos, &context));
  VP_TRY(vp_tile_get(&context.build, vp_chunk_of(pos), false, &tile));
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    rows[row] = tile->rows ? (uint16_t)tile->rows[row] : 0;
  }
  vp_tile_release(&agent->world->memory, tile);
  return VP_OK;
}

vp_status vp_agent_nearest(vp_agent *agent, vp_pos pos, double radius, vp_pos *place) {
  vp_run_context context;
  VP_TRY(vp_check_radius(agent->world, radius));
  VP_TRY(start_call(agent, pos, &context));
  *place = pos;
  vp_status status = vp_nearest_place(&context, radius, NULL, place);
  return status == VP_UNLOADED ? VP_NOT_FOUND : status;
}

/* ---- Moves ---- */

/* The caller's array. `count` goes on past its capacity. */
typedef struct {
  const vp_world *world;
  vp_move *items;
  uint32_t count, capacity;
} move_list;

static void add_move(move_list *moves, vp_pos to, vp_symbol action, uint32_t cost) {
  if (moves->count < moves->capacity) {
    moves->items[moves->count] = (vp_move){to, vp_symbol_name(&moves->world->symbols, action), (double)cost / VP_ONE};
  }
  moves->count++;
}

/* A link counts only if the agent can stay at its far end. */
static vp_status add_link(vp_build_context *context, const vp_off_grid_link *link, move_list *moves) {
  vp_tile *far;
  VP_TRY(vp_tile_get(context, vp_chunk_of(link->far), false, &far));
  uint32_t node = vp_node_at(far, vp_index_of(link->far));
  if (node != VP_NO_NODE && vp_node_needs_no_edit(&context->profile->rules, far, node)) {
    add_move(moves, link->far, link->action, link->cost);
  }
  vp_tile_release(&context->profile->world->memory, far);
  return VP_OK;
}

static vp_status list_moves(vp_build_context *context, const vp_tile *tile, vp_pos pos, move_list *moves) {
  uint32_t node = vp_node_at(tile, vp_index_of(pos));
  if (node == VP_NO_NODE) {
    return VP_NOT_FOUND;
  }
  VP_EACH_ARC (number, tile, node) {
    const vp_arc *arc = &tile->arcs[*number];
    vp_symbol action = context->profile->rules.directed_moves.items[arc->directed_move].action;
    add_move(moves, vp_add(pos, vp_arc_offset(arc)), action, arc->cost);
  }
  for (uint32_t i = 0; i < tile->link_count; i++) {
    if (tile->links[i].node == node) {
      VP_TRY(add_link(context, &tile->links[i], moves));
    }
  }
  return VP_OK;
}

vp_status vp_agent_moves(vp_agent *agent, vp_pos pos, vp_move *moves, uint32_t capacity, uint32_t *count) {
  vp_run_context context;
  vp_tile *tile;
  *count = 0;
  VP_TRY(start_call(agent, pos, &context));
  VP_TRY(vp_tile_get(&context.build, vp_chunk_of(pos), false, &tile));
  move_list list = {.world = agent->world, .items = moves, .capacity = capacity};
  vp_status status = list_moves(&context.build, tile, pos, &list);
  vp_tile_release(&agent->world->memory, tile);
  *count = list.count;
  return status;
}

/* ---- A random place ---- */

/* The finaliser of SplitMix64. */
static uint64_t mix(uint64_t value) {
  value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9u;
  value = (value ^ value >> 27) * 0x94D049BB133111EBu;
  return value ^ value >> 31;
}

static uint64_t hash_place(uint64_t seed, vp_pos pos) {
  enum { AXIS_BITS = 20, AXIS_MASK = (1 << AXIS_BITS) - 1 };
  uint64_t x = (uint64_t)(pos.x & AXIS_MASK);
  uint64_t y = (uint64_t)(pos.y & AXIS_MASK);
  uint64_t z = (uint64_t)(pos.z & AXIS_MASK);
  return mix(mix(seed + 1) ^ (x | y << AXIS_BITS | z << 2 * AXIS_BITS));
}

/* Takes the place with the least hash, so that the order in which the regions were reached does not matter. */
static vp_status choose_place(const vp_reach_set *set, const vp_rules *rules, vp_pos centre, double radius,
                              uint64_t seed, vp_pos *place) {
  vp_status status = VP_NOT_FOUND;
  uint64_t least = 0;
  for (uint32_t i = 0; i < set->reached.count; i++) {
    const vp_search_tile *held = set->reached.items[i].search_tile;
    const vp_region_record *region = &held->regions->list[set->reached.items[i].region];
    for (uint32_t rank = 0; rank < region->size; rank++) {
      uint32_t node = held->regions->members[region->first + rank];
      vp_pos pos = vp_add(held->corner, vp_local(held->tile->cells[node]));
      if (vp_distance2(pos, centre) > vp_within2(radius) || !vp_node_needs_no_edit(rules, held->tile, node)) {
        continue;
      }
      uint64_t hash = hash_place(seed, pos);
      if (status == VP_NOT_FOUND || hash < least) {
        least = hash;
        *place = pos;
        status = VP_OK;
      }
    }
  }
  return status;
}

/* A region that needs chunks is passed over, so that one call asks for all of them. */
static vp_status fill_reach_set(vp_reach_set *set, vp_run_context *context, vp_pos start) {
  VP_TRY(vp_reach_set_add(set, context, start));
  vp_wants deferred = {0};
  vp_status status = VP_OK;
  while (status == VP_OK && !vp_reach_set_exhausted(set) && set->tile_set.list.count < VP_MOST_RANDOM_CHUNKS) {
    status = vp_defer_wants(&context->build, vp_reach_set_expand(set, context), &deferred);
    set->current = VP_NO_REACHED;
  }
  return vp_ask_deferred(&context->build, status, &deferred);
}

static vp_status snap_start(vp_agent *agent, vp_run_context *context, vp_pos *pos) {
  vp_eval_session session;
  VP_TRY(vp_eval_session_open(&session, agent));
  vp_status status = vp_snap_end(&session.cell_eval, context, (vp_snap_options){.snap = VP_SNAP_SINK}, pos);
  status = vp_eval_session_close(&session, status);
  return status == VP_NOT_FOUND || status == VP_UNLOADED ? VP_BAD_START : status;
}

vp_status vp_agent_carrier(vp_agent *agent, vp_pos pos, vp_point offset, vp_pos *place) {
  VP_TRY(vp_check_pos(agent->world, pos));
  VP_TRY(vp_check_offset(agent->world, offset));
  *place = pos;
  if (!vp_is_fractional(offset)) {
    return VP_OK;
  }

  vp_eval_session session;
  VP_TRY(vp_eval_session_open(&session, agent));
  vp_real_body body = {pos, offset, agent->profile->rules.width};
  vp_carrier carrier;
  if (vp_find_carrier(&session.cell_eval, body, VP_WITHOUT_EDIT | vp_edit_bit(VP_EDIT_OPEN), &carrier)) {
    *place = carrier.pos;
  }
  return vp_eval_session_close(&session, VP_OK);
}

vp_status vp_agent_random(vp_agent *agent, vp_pos from, double radius, uint64_t seed, vp_pos *place) {
  vp_run_context context;
  vp_pos start = from;
  VP_TRY(vp_check_radius(agent->world, radius));
  VP_TRY(start_call(agent, from, &context));
  VP_TRY(snap_start(agent, &context, &start));

  vp_box at_start = {start, start};
  vp_reach_set set = {0};
  vp_reach_set_begin(&agent->world->memory, &set, false, at_start);
  set.bounds = vp_box_chunks(vp_box_union(vp_box_around(from, (int32_t)radius), at_start));
  vp_status status = fill_reach_set(&set, &context, start);
  if (status == VP_OK) {
    status = choose_place(&set, &agent->profile->rules, from, radius, seed, place);
  }
  vp_reach_set_free(&agent->world->memory, &set);
  return status;
}
