/* Questions about places that need no path: preparing, regions, single moves, the nearest place and a random one. */

#include "graph/atlas.h"
#include "search/landing.h"
#include "search/search.h"

/* Most tiny regions are never visited, and a patch for one takes under a microsecond when it is. */
enum { TINY_REGION = 8 };
/* A random place is drawn from no more chunks than this, the nearest first. */
enum { RANDOM_CHUNKS = 2048 };

static vp_status start_asking(vp_agent *agent, vp_pos pos, vp_runner *runner) {
  *runner = (vp_runner){.asker = vp_host_asker(agent->kind)};
  VP_TRY(vp_check_pos(agent->world, pos));
  return vp_kind_sync(agent->kind);
}

static bool prepare_parts(vp_asker *asker, vp_chart *chart) {
  vp_regions *regions = vp_regions_of(asker, chart);
  for (uint32_t region = 0; regions && !chart->levels && region < regions->count; region++)
    if (regions->list[region].size >= TINY_REGION && !vp_patch_of(asker, chart, regions, region)) return false;
  return regions != NULL;
}

static vp_status prepare_chunk(vp_asker *asker, vp_kind *kind, vp_pos chunk) {
  vp_chart *chart;
  asker->kind = kind;
  VP_TRY(vp_chart_get(asker, chunk, false, &chart));
  bool prepared = prepare_parts(asker, chart);
  vp_chart_release(&kind->world->memory, chart);
  return prepared ? VP_OK : VP_NO_MEMORY;
}

vp_status vp_agent_prepare(vp_agent *agent, vp_box box, uint64_t *progress) {
  vp_world *world = agent->world;
  vp_runner runner;
  VP_TRY(vp_check_box(world, &box, VP_MAX_BOX_CHUNKS));
  VP_TRY(start_asking(agent, box.min, &runner));
  vp_box chunks = vp_box_chunks(box);
  for (; (double)*progress < vp_box_volume(chunks); ++*progress) {
    /* What would be evicted at once is not worth building. */
    if (world->budget && vp_memory_used(&world->memory) > world->budget + world->budget / 8 && !world->loads)
      return VP_OK;
    VP_TRY(prepare_chunk(&runner.asker, agent->kind, vp_box_nth(chunks, *progress)));
    if (agent->kind->plain) VP_TRY(prepare_chunk(&runner.asker, agent->kind->plain, vp_box_nth(chunks, *progress)));
  }
  /* A kind that digs or builds has no patches, but its plain kind has. */
  VP_EACH(chunk, chunks) vp_prepare_landings(agent->kind->plain ? agent->kind->plain : agent->kind, chunk);
  /* Many small boxes in a row pay for the atlas together. */
  if (runner.asker.builds || !agent->kind->atlas) vp_atlas_charge(agent->kind, (uint64_t)(64 * vp_box_volume(chunks)));
  return VP_OK;
}

vp_status vp_agent_places(vp_agent *agent, vp_pos pos, uint16_t rows[256]) {
  vp_runner runner;
  vp_chart *chart;
  VP_TRY(start_asking(agent, pos, &runner));
  VP_TRY(vp_chart_get(&runner.asker, vp_chunk_of(pos), false, &chart));
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) rows[row] = chart->rows ? (uint16_t)chart->rows[row] : 0;
  vp_chart_release(&agent->world->memory, chart);
  return VP_OK;
}

static void list_move(const vp_world *world, vp_pos to, vp_symbol action, uint32_t cost, vp_move *moves,
                      uint32_t capacity, uint32_t *count) {
  if (*count < capacity) moves[*count] = (vp_move){to, vp_symbol_name(&world->symbols, action), (double)cost / VP_ONE};
  ++*count;
}

static vp_status list_moves(vp_runner *runner, const vp_chart *chart, vp_pos pos, vp_move *moves, uint32_t capacity,
                            uint32_t *count) {
  vp_kind *kind = runner->asker.kind;
  uint32_t node = vp_node_at(chart, vp_index_of(pos));
  if (node == VP_NO_NODE) return VP_NOT_FOUND;
  VP_EACH_ARC(number, chart, node) {
    const vp_arc *arc = &chart->arcs[*number];
    list_move(kind->world, vp_add(pos, vp_arc_offset(arc)), kind->rules.ways.items[arc->way].action, arc->cost, moves,
              capacity, count);
  }
  for (const vp_jump *jump = chart->jumps; jump < chart->jumps + chart->jump_count; jump++) {
    if (jump->node != node) continue;
    vp_chart *far;
    VP_TRY(vp_chart_get(&runner->asker, vp_chunk_of(jump->far), false, &far));
    uint32_t target = vp_node_at(far, vp_index_of(jump->far));
    if (target != VP_NO_NODE && vp_node_stays(&kind->rules, far, target))
      list_move(kind->world, jump->far, jump->action, jump->cost, moves, capacity, count);
    vp_chart_release(&kind->world->memory, far);
  }
  return VP_OK;
}

vp_status vp_agent_moves(vp_agent *agent, vp_pos pos, vp_move *moves, uint32_t capacity, uint32_t *count) {
  vp_runner runner;
  vp_chart *chart;
  *count = 0;
  VP_TRY(start_asking(agent, pos, &runner));
  VP_TRY(vp_chart_get(&runner.asker, vp_chunk_of(pos), false, &chart));
  vp_status status = list_moves(&runner, chart, pos, moves, capacity, count);
  vp_chart_release(&agent->world->memory, chart);
  return status;
}

vp_status vp_agent_nearest(vp_agent *agent, vp_pos pos, double radius, vp_pos *place) {
  vp_runner runner;
  VP_TRY(vp_check_radius(agent->world, radius));
  VP_TRY(start_asking(agent, pos, &runner));
  *place = pos;
  vp_status status = vp_nearest_place(&runner, radius, NULL, place);
  return status == VP_UNLOADED ? VP_NOT_FOUND : status;
}

static uint64_t scramble(uint64_t value) {
  value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9u;
  value = (value ^ value >> 27) * 0x94D049BB133111EBu;
  return value ^ value >> 31;
}

/* Each candidate draws a lot from the seed and its own position, so the order in which they were found is no matter. */
static vp_status draw_place(const vp_closure *closure, const vp_rules *rules, vp_pos centre, double radius,
                            uint64_t seed, vp_pos *place) {
  uint64_t lowest = 0;
  bool found = false;
  for (const vp_reached *at = closure->reached.items; at && at < closure->reached.items + closure->reached.count;
       at++) {
    const vp_slot *slot = at->slot;
    const vp_region_record *region = &slot->regions->list[at->region];
    for (const uint16_t *node = slot->regions->members + region->first, *end = node + region->size; node < end;
         node++) {
      vp_pos pos = vp_add(slot->corner, vp_local(slot->chart->cells[*node]));
      if (vp_distance2(pos, centre) > vp_within2(radius) || !vp_node_stays(rules, slot->chart, *node)) continue;
      uint64_t lot = scramble(scramble(seed + 1) ^ ((uint64_t)(pos.x & 0xfffff) | (uint64_t)(pos.y & 0xfffff) << 20 |
                                                    (uint64_t)(pos.z & 0xfffff) << 40));
      if (!found || lot < lowest) lowest = lot, *place = pos, found = true;
    }
  }
  return found ? VP_OK : VP_NOT_FOUND;
}

static vp_status spread_round(vp_closure *closure, vp_runner *runner, vp_pos start) {
  VP_TRY(vp_closure_add(closure, runner, start));
  vp_wants lacking = {0};
  vp_status status = VP_OK;
  while (status == VP_OK && !vp_closure_spent(closure) && closure->shelf.list.count < RANDOM_CHUNKS) {
    status = vp_defer_wants(&runner->asker, vp_closure_spread(closure, runner), &lacking);
    closure->current = 0;
  }
  return vp_ask_deferred(&runner->asker, status, &lacking);
}

vp_status vp_agent_random(vp_agent *agent, vp_pos from, double radius, uint64_t seed, vp_pos *place) {
  vp_runner runner;
  vp_hearing hearing;
  vp_pos start = from;
  VP_TRY(vp_check_radius(agent->world, radius));
  VP_TRY(start_asking(agent, from, &runner));
  VP_TRY(vp_hearing_open(&hearing, agent));
  vp_status status = vp_hearing_close(&hearing, vp_snap_end(&hearing.judge, &runner, (vp_snapping){0}, &start));
  VP_TRY(status == VP_NOT_FOUND || status == VP_UNLOADED ? VP_BAD_START : status);
  vp_closure closure = {0};
  vp_closure_begin(&agent->world->memory, &closure, false, (vp_box){start, start});
  closure.bounds = vp_box_chunks(vp_box_join(vp_box_around(from, (int32_t)radius), (vp_box){start, start}));
  status = spread_round(&closure, &runner, start);
  if (status == VP_OK) status = draw_place(&closure, &agent->kind->rules, from, radius, seed, place);
  vp_closure_free(&agent->world->memory, &closure);
  return status;
}
