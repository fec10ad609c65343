/* Questions about places that need no path: preparing, regions, single moves, the nearest place and a random one. */

#include "base/status.h"
#include "hierarchy/cluster_build.h"
#include "hierarchy/portal_target.h"
#include "hierarchy/reach_index.h"
#include "search/reach_set.h"
#include "search/snap.h"
#include "tile/agent.h"
#include "tile/cache.h"

/* Most tiny regions are never visited, and a cluster for one takes under a microsecond when it is. */
enum { TINY_REGION = 8 };
/* A random place is drawn from no more chunks than this, the nearest first. */
enum { RANDOM_CHUNKS = 2048 };

static vp_status start_asking(vp_agent *agent, vp_pos pos, vp_run_context *run_context) {
  *run_context = (vp_run_context){.build = vp_host_build_context(agent->profile)};
  VP_TRY(vp_check_pos(agent->world, pos));
  return vp_profile_sync(agent->profile);
}

static bool prepare_parts(vp_build_context *context, vp_tile *tile) {
  vp_regions *regions = vp_regions_of(context, tile);
  for (uint32_t region = 0; regions && !tile->box_masks && region < regions->count; region++) {
    if (regions->list[region].size >= TINY_REGION && !vp_cluster_of(context, tile, regions, region)) {
      return false;
    }
  }
  return regions != NULL;
}

static vp_status prepare_chunk(vp_build_context *context, vp_profile *profile, vp_pos chunk) {
  vp_tile *tile;
  context->profile = profile;
  VP_TRY(vp_tile_get(context, chunk, false, &tile));
  bool prepared = prepare_parts(context, tile);
  vp_tile_release(&profile->world->memory, tile);
  return prepared ? VP_OK : VP_NO_MEMORY;
}

vp_status vp_agent_prepare(vp_agent *agent, vp_box box, uint64_t *progress) {
  vp_world *world = agent->world;
  vp_run_context run_context;
  VP_TRY(vp_check_box(world, &box, VP_MAX_BOX_CHUNKS));
  VP_TRY(start_asking(agent, box.min, &run_context));
  vp_box chunks = vp_box_chunks(box);
  for (; (double)*progress < vp_box_volume(chunks); ++*progress) {
    /* What would be evicted at once is not worth building. */
    if (world->budget && vp_memory_used(&world->memory) > world->budget + world->budget / 8 && !world->loads) {
      return VP_OK;
    }
    VP_TRY(prepare_chunk(&run_context.build, agent->profile, vp_box_nth(chunks, *progress)));
    if (agent->profile->walk_only) {
      VP_TRY(prepare_chunk(&run_context.build, agent->profile->walk_only, vp_box_nth(chunks, *progress)));
    }
  }
  /* A kind that digs or builds has no clusters, but its plain kind has. */
  VP_EACH (chunk, chunks) {
    vp_prepare_portal_targets(agent->profile->walk_only ? agent->profile->walk_only : agent->profile, chunk);
  }
  /* Many small boxes in a row pay for the reach index together. */
  if (run_context.build.builds || !agent->profile->reach_index) {
    vp_reach_index_add_credit(agent->profile, (uint64_t)(64 * vp_box_volume(chunks)));
  }
  return VP_OK;
}

vp_status vp_agent_places(vp_agent *agent, vp_pos pos, uint16_t rows[256]) {
  vp_run_context run_context;
  vp_tile *tile;
  VP_TRY(start_asking(agent, pos, &run_context));
  VP_TRY(vp_tile_get(&run_context.build, vp_chunk_of(pos), false, &tile));
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    rows[row] = tile->rows ? (uint16_t)tile->rows[row] : 0;
  }
  vp_tile_release(&agent->world->memory, tile);
  return VP_OK;
}

static void list_move(const vp_world *world, vp_pos to, vp_symbol action, uint32_t cost, vp_move *moves,
                      uint32_t capacity, uint32_t *count) {
  if (*count < capacity) {
    moves[*count] = (vp_move){to, vp_symbol_name(&world->symbols, action), (double)cost / VP_ONE};
  }
  ++*count;
}

static vp_status list_moves(vp_run_context *run_context, const vp_tile *tile, vp_pos pos, vp_move *moves,
                            uint32_t capacity, uint32_t *count) {
  vp_profile *profile = run_context->build.profile;
  uint32_t node = vp_node_at(tile, vp_index_of(pos));
  if (node == VP_NO_NODE) {
    return VP_NOT_FOUND;
  }
  VP_EACH_ARC (number, tile, node) {
    const vp_arc *arc = &tile->arcs[*number];
    list_move(profile->world, vp_add(pos, vp_arc_offset(arc)),
              profile->rules.directed_moves.items[arc->directed_move].action, arc->cost, moves, capacity, count);
  }
  for (const vp_off_grid_link *link = tile->links; link < tile->links + tile->link_count; link++) {
    if (link->node != node) {
      continue;
    }
    vp_tile *far;
    VP_TRY(vp_tile_get(&run_context->build, vp_chunk_of(link->far), false, &far));
    uint32_t target = vp_node_at(far, vp_index_of(link->far));
    if (target != VP_NO_NODE && vp_node_stays(&profile->rules, far, target)) {
      list_move(profile->world, link->far, link->action, link->cost, moves, capacity, count);
    }
    vp_tile_release(&profile->world->memory, far);
  }
  return VP_OK;
}

vp_status vp_agent_moves(vp_agent *agent, vp_pos pos, vp_move *moves, uint32_t capacity, uint32_t *count) {
  vp_run_context run_context;
  vp_tile *tile;
  *count = 0;
  VP_TRY(start_asking(agent, pos, &run_context));
  VP_TRY(vp_tile_get(&run_context.build, vp_chunk_of(pos), false, &tile));
  vp_status status = list_moves(&run_context, tile, pos, moves, capacity, count);
  vp_tile_release(&agent->world->memory, tile);
  return status;
}

vp_status vp_agent_nearest(vp_agent *agent, vp_pos pos, double radius, vp_pos *place) {
  vp_run_context run_context;
  VP_TRY(vp_check_radius(agent->world, radius));
  VP_TRY(start_asking(agent, pos, &run_context));
  *place = pos;
  vp_status status = vp_nearest_place(&run_context, radius, NULL, place);
  return status == VP_UNLOADED ? VP_NOT_FOUND : status;
}

static uint64_t scramble(uint64_t value) {
  value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9u;
  value = (value ^ value >> 27) * 0x94D049BB133111EBu;
  return value ^ value >> 31;
}

/* Each candidate draws a lot from the seed and its own position, so the order in which they were found is no matter. */
static vp_status draw_place(const vp_reach_set *reach_set, const vp_rules *rules, vp_pos centre, double radius,
                            uint64_t seed, vp_pos *place) {
  uint64_t lowest = 0;
  bool found = false;
  for (const vp_reached *at = reach_set->reached.items; at && at < reach_set->reached.items + reach_set->reached.count;
       at++) {
    const vp_search_tile *search_tile = at->search_tile;
    const vp_region_record *region = &search_tile->regions->list[at->region];
    for (const uint16_t *node = search_tile->regions->members + region->first, *end = node + region->size; node < end;
         node++) {
      vp_pos pos = vp_add(search_tile->corner, vp_local(search_tile->tile->cells[*node]));
      if (vp_distance2(pos, centre) > vp_within2(radius) || !vp_node_stays(rules, search_tile->tile, *node)) {
        continue;
      }
      uint64_t lot = scramble(scramble(seed + 1) ^ ((uint64_t)(pos.x & 0xfffff) | (uint64_t)(pos.y & 0xfffff) << 20 |
                                                    (uint64_t)(pos.z & 0xfffff) << 40));
      if (!found || lot < lowest) {
        lowest = lot, *place = pos, found = true;
      }
    }
  }
  return found ? VP_OK : VP_NOT_FOUND;
}

static vp_status spread_round(vp_reach_set *reach_set, vp_run_context *run_context, vp_pos start) {
  VP_TRY(vp_reach_set_add(reach_set, run_context, start));
  vp_wants lacking = {0};
  vp_status status = VP_OK;
  while (status == VP_OK && !vp_reach_set_exhausted(reach_set) && reach_set->tile_set.list.count < RANDOM_CHUNKS) {
    status = vp_defer_wants(&run_context->build, vp_reach_set_expand(reach_set, run_context), &lacking);
    reach_set->current = 0;
  }
  return vp_ask_deferred(&run_context->build, status, &lacking);
}

vp_status vp_agent_random(vp_agent *agent, vp_pos from, double radius, uint64_t seed, vp_pos *place) {
  vp_run_context run_context;
  vp_eval_session eval_session;
  vp_pos start = from;
  VP_TRY(vp_check_radius(agent->world, radius));
  VP_TRY(start_asking(agent, from, &run_context));
  VP_TRY(vp_eval_session_open(&eval_session, agent));
  vp_status status = vp_eval_session_close(
      &eval_session, vp_snap_end(&eval_session.cell_eval, &run_context, (vp_snapping){0}, &start));
  VP_TRY(status == VP_NOT_FOUND || status == VP_UNLOADED ? VP_BAD_START : status);
  vp_reach_set reach_set = {0};
  vp_reach_set_begin(&agent->world->memory, &reach_set, false, (vp_box){start, start});
  reach_set.bounds = vp_box_chunks(vp_box_join(vp_box_around(from, (int32_t)radius), (vp_box){start, start}));
  status = spread_round(&reach_set, &run_context, start);
  if (status == VP_OK) {
    status = draw_place(&reach_set, &agent->profile->rules, from, radius, seed, place);
  }
  vp_reach_set_free(&agent->world->memory, &reach_set);
  return status;
}
