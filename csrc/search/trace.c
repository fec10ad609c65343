/* Turns the stops on the way that was found into steps. A patch is crossed by following its signposts. */
#include "search/quest.h"

/* The steps are written to the quest's own buffer, since how many they are is only known afterwards. */
typedef struct {
  const vp_way *ways;
  vp_waypoint *next;
  vp_pos pos;
  uint64_t cost;
  uint32_t edits;
} tracer;

static inline void add_step(tracer *t, const vp_arc *arc) {
  t->pos = vp_add(t->pos, vp_arc_offset(arc));
  t->cost += arc->cost;
  t->edits |= arc->edit;
  *t->next++ = (vp_waypoint){t->pos, (uint32_t)t->cost, t->ways[arc->way].action, arc->feet, false};
}

static inline bool is_at(const tracer *t, vp_pos end) {
  return !((t->pos.x ^ end.x) | (t->pos.y ^ end.y) | (t->pos.z ^ end.z));
}

/* Distances fall at every step, so the gate comes before any member does twice. */
static inline void follow_signposts(tracer *t, const vp_chart *chart, const vp_patch *patch, uint32_t gate,
                                    vp_pos end) {
  const uint8_t *codes = vp_patch_signposts(patch, gate);
  const uint16_t *numbers = vp_patch_coded_arcs(patch);
  const vp_arc *arcs = chart->arcs;
  int32_t width = patch->signposts.width;
  if (width) {
    int32_t post = (int32_t)vp_signpost_of(patch->signposts, vp_index_of(t->pos));
    do {
      const vp_arc *arc = &arcs[numbers[codes[post]]];
      post += arc->dx + arc->dz * width;
      add_step(t, arc);
    } while (!is_at(t, end));
  } else {
    do add_step(t, &arcs[numbers[codes[vp_member_at(chart, vp_index_of(t->pos)).rank]]]);
    while (!is_at(t, end));
  }
}

/* No patch has the way to a stray, so one is made for it. */
static vp_patch *patch_to_stray(vp_quest *quest, const vp_stop *from, const vp_stop *to) {
  return vp_patch_towards(&quest->runner->asker, from->chart, vp_known_regions(from->chart),
                          vp_member_at(from->chart, vp_index_of(from->pos)).region,
                          vp_sub(to->pos, vp_corner_of(vp_chunk_of(from->pos))));
}

/* Asks for the memory that all the crossings will need, so that it is waited for once. */
static void prefetch_signposts(const vp_stop *stops, uint32_t count) {
  for (const vp_stop *stop = stops + 1; stop < stops + count; stop++) {
    if (!stop->patch) continue;
    const uint8_t *codes = vp_patch_signposts(stop->patch, stop->via);
    uint32_t last = (uint32_t)vp_min(stop->patch->signposts.count, 256) - 1;
    for (uint32_t part = 0; part <= 4; part++) VP_PREFETCH(codes + last * part / 4);
    VP_PREFETCH(vp_patch_coded_arcs(stop->patch));
    VP_PREFETCH(&stop[-1].chart->arcs);
  }
  for (const vp_stop *stop = stops + 1; stop < stops + count; stop++) {
    const vp_chart *chart = stop[-1].chart;
    if (!stop->patch || stop->patch->signposts.width || stop->patch->signposts.count < 64) continue;
    vp_prefetch_all(chart->rows, VP_CHUNK_ROWS * sizeof *chart->rows);
    vp_prefetch_all(vp_known_regions(chart)->of_node,
                    (size_t)vp_min((int32_t)chart->node_count, 512) * sizeof(vp_membership));
  }
}

static vp_status add_steps_to(vp_quest *quest, tracer *t, const vp_stop *to) {
  const vp_chart *chart = to[-1].chart;
  if (to->arrival == VP_BY_GATE) {
    follow_signposts(t, chart, to->patch, to->via, to->pos);
  } else if (to->arrival == VP_BY_ARC) {
    while (!is_at(t, to->pos)) add_step(t, &chart->arcs[to->via]);
  } else if (to->arrival == VP_BY_JUMP) {
    const vp_jump *jump = &chart->jumps[to->via];
    t->pos = jump->far, t->cost += jump->cost;
    t->edits = true; /* only a replay finds the height of its feet */
    *t->next++ = (vp_waypoint){t->pos, (uint32_t)t->cost, jump->action, 0, true};
  } else {
    vp_patch *patch = patch_to_stray(quest, to - 1, to);
    if (!patch || patch == &vp_no_patch) return patch ? VP_NOT_FOUND : VP_NO_MEMORY;
    follow_signposts(t, chart, patch, 0, to->pos);
    vp_free(quest->memory, patch);
  }
  return VP_OK;
}

/* A sum that has passed the ceiling, and may have gone round, stays at the ceiling. */
static void cap_costs(vp_waypoints *steps) {
  for (uint32_t i = 1; i < steps->count; i++)
    steps->items[i].cost =
        steps->items[i - 1].cost == VP_COST_CEILING ? VP_COST_CEILING : vp_capped(steps->items[i].cost);
}

vp_status vp_quest_trace(vp_quest *quest, uint32_t label, vp_waypoints *steps, bool *needs_replay) {
  vp_waypoints *written = &quest->written;
  if (!vp_quest_list_stops(quest, label) || !VP_RESERVE(quest->memory, *written, 1)) return VP_NO_MEMORY;
  const vp_stop *stops = quest->stops.items;
  prefetch_signposts(stops, quest->stops.count);
  tracer t = {.ways = quest->kind->rules.ways.items, .pos = stops->pos};
  written->items[0] = (vp_waypoint){.pos = stops->pos, .action = VP_WORD_START};
  written->count = 1;
  for (const vp_stop *to = stops + 1; to < stops + quest->stops.count; to++) {
    if (!VP_RESERVE(quest->memory, *written,
                    (size_t)written->count + (to->patch ? to[-1].chart->node_count : VP_CHUNK)))
      return VP_NO_MEMORY;
    t.next = written->items + written->count;
    VP_TRY(add_steps_to(quest, &t, to));
    written->count = (uint32_t)(t.next - written->items);
  }
  if (t.cost > VP_COST_CEILING) cap_costs(written);
  vp_free(quest->memory, steps->items);
  steps->items = vp_alloc_copy(quest->memory, written->items, written->count * sizeof *steps->items);
  steps->count = steps->capacity = steps->items ? written->count : 0;
  *needs_replay = t.edits;
  return steps->items ? VP_OK : VP_NO_MEMORY;
}

vp_status vp_quest_trace_route(vp_quest *quest, uint32_t label, vp_waypoints *steps) {
  if (!vp_quest_list_stops(quest, label)) return VP_NO_MEMORY;
  steps->count = 0;
  for (uint32_t i = 0, region = 0, before = 0; i < quest->stops.count; i++, before = region) {
    const vp_stop *at = &quest->stops.items[i];
    uint32_t cell = vp_index_of(at->pos), type = vp_node_type(at->chart, vp_node_at(at->chart, cell));
    /* A volume's regions are dear to find, and there a change of type tells nearly as much. */
    if (!at->chart->levels && !vp_regions_of(&quest->runner->asker, (vp_chart *)at->chart)) return VP_NO_MEMORY;
    VP_TRY(vp_runner_check(quest->runner));
    region = at->chart->levels ? type : vp_member_at(at->chart, cell).region;
    if (i && i + 1 < quest->stops.count && vp_same(vp_chunk_of(at->pos), vp_chunk_of(at[-1].pos)) && region == before)
      continue;
    vp_waypoint step = {at->pos, at->cost - at->blocks * quest->tactics.surcharge,
                        i ? quest->kind->rules.types.items[type].name : VP_WORD_START, 0, false};
    if (!VP_PUSH(quest->memory, *steps, step)) return VP_NO_MEMORY;
  }
  return VP_OK;
}
