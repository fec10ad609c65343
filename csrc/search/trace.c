/* Turns the stops on the way that was found into steps. */
#include "search/descent.h"

typedef struct {
  vp_quest *quest;
  vp_waypoints *steps;
  bool needs_replay; /* for its edits, or for the height of its feet after a link */
} tracer;

/* Adds the steps of `count` arcs of a chart. */
static bool add_steps(tracer *t, const vp_chart *chart, const uint16_t *numbers, uint32_t count) {
  if (!VP_RESERVE(t->quest->memory, *t->steps, (size_t)t->steps->count + count)) return false;
  const vp_way *ways = t->quest->kind->rules.ways.items;
  vp_waypoint *step = t->steps->items + t->steps->count;
  vp_pos pos = step[-1].pos;
  uint64_t cost = step[-1].cost;
  uint32_t edits = 0;
  for (uint32_t i = 0; i < count; i++) {
    const vp_arc *arc = &chart->arcs[numbers[i]];
    pos = vp_add(pos, vp_arc_offset(arc));
    cost += arc->cost;
    edits |= arc->edit;
    step[i] = (vp_waypoint){pos, vp_capped(cost), ways[arc->way].action, arc->feet, false};
  }
  t->steps->count += count;
  t->needs_replay |= edits != VP_EDIT_NONE;
  return true;
}

static inline bool add_step(tracer *t, const vp_arc *arc) {
  if (!VP_RESERVE(t->quest->memory, *t->steps, (size_t)t->steps->count + 1)) return false;
  vp_waypoint *step = &t->steps->items[t->steps->count++];
  *step = (vp_waypoint){vp_add(step[-1].pos, vp_arc_offset(arc)), vp_capped((uint64_t)step[-1].cost + arc->cost),
                        t->quest->kind->rules.ways.items[arc->way].action, arc->feet, false};
  t->needs_replay |= arc->edit != VP_EDIT_NONE;
  return true;
}

static vp_pos last_pos(const tracer *t) { return t->steps->items[t->steps->count - 1].pos; }

static bool add_jump(tracer *t, const vp_jump *jump) {
  const vp_waypoint *last = &t->steps->items[t->steps->count - 1];
  vp_waypoint step = {jump->far, vp_capped((uint64_t)last->cost + jump->cost), jump->action, 0, true};
  t->needs_replay = true;
  return VP_PUSH(t->quest->memory, *t->steps, step);
}

static vp_regions *regions_at(const vp_stop *stop) {
  return atomic_load_explicit(&((vp_chart *)stop->chart)->regions, memory_order_acquire);
}

/* No patch has the distances to a stray, so one is made for it. */
static vp_status descend_to_stray(vp_quest *quest, const vp_stop *from, const vp_stop *to, vp_descent *descent) {
  vp_patch *patch = vp_patch_towards(&quest->runner->asker, from->chart, regions_at(from),
                                     vp_member_at(from->chart, vp_index_of(from->pos)).region,
                                     vp_sub(to->pos, vp_corner_of(vp_chunk_of(from->pos))));
  if (!patch || patch == &vp_no_patch) return patch ? VP_NOT_FOUND : VP_NO_MEMORY;
  vp_descent_aim(descent, patch, 0);
  vp_descend(&descent, 1);
  vp_free(quest->memory, patch);
  return VP_OK;
}

/* Works out the crossing to each stop that has one, at its own place in `descents`. */
static vp_status descend_all(vp_quest *quest, vp_descent *descents) {
  const vp_stop *stops = quest->stops.items;
  vp_descent **together = vp_arena_take(quest->memory, &quest->arena, quest->stops.count * sizeof(vp_descent *));
  uint32_t count = 0;
  if (!together) return VP_NO_MEMORY;
  for (uint32_t i = 1; i < quest->stops.count; i++) {
    if (!stops[i].patch) continue;
    const vp_chart *chart = stops[i - 1].chart;
    uint16_t *arcs = vp_arena_take(quest->memory, &quest->arena, chart->node_count * sizeof *arcs);
    if (!arcs) return VP_NO_MEMORY;
    vp_descent_start(&descents[i], chart, regions_at(&stops[i - 1]), vp_index_of(stops[i - 1].pos), arcs);
    if (stops[i].arrival == VP_BY_STRAY)
      VP_TRY(descend_to_stray(quest, &stops[i - 1], &stops[i], &descents[i]));
    else
      vp_descent_aim(together[count++] = &descents[i], stops[i].patch, stops[i].via);
  }
  vp_descend(together, count);
  return VP_OK;
}

vp_status vp_quest_trace(vp_quest *quest, uint32_t label, vp_waypoints *steps, bool *needs_replay) {
  tracer t = {quest, steps, false};
  if (!vp_quest_list_stops(quest, label)) return VP_NO_MEMORY;
  const vp_stop *stops = quest->stops.items;
  vp_descent *descents = vp_arena_take(quest->memory, &quest->arena, quest->stops.count * sizeof *descents);
  VP_TRY(descents ? descend_all(quest, descents) : VP_NO_MEMORY);
  size_t likely = 0;
  for (uint32_t i = 0; i < quest->stops.count; i++) likely += stops[i].patch ? descents[i].count : 1;
  steps->count = 0;
  if (!VP_RESERVE(quest->memory, *steps, likely)) return VP_NO_MEMORY;
  steps->items[steps->count++] = (vp_waypoint){.pos = stops[0].pos, .action = VP_WORD_START};
  for (uint32_t i = 1; i < quest->stops.count; i++) {
    const vp_chart *chart = stops[i - 1].chart;
    bool traced = true;
    if (stops[i].patch) traced = add_steps(&t, chart, descents[i].arcs, descents[i].count);
    if (stops[i].arrival == VP_BY_JUMP) traced = add_jump(&t, &chart->jumps[stops[i].via]);
    while (stops[i].arrival == VP_BY_ARC && traced && !vp_same(last_pos(&t), stops[i].pos))
      traced = add_step(&t, &chart->arcs[stops[i].via]);
    if (!traced) return VP_NO_MEMORY;
  }
  *needs_replay = t.needs_replay;
  return VP_OK;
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
