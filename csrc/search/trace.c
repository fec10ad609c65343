/* Turns a chain of labels into steps. */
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

/* The labels from the start to `last`. */
static bool list_chain(vp_quest *quest, uint32_t last) {
  quest->chain.count = 0;
  for (vp_label label = quest->labels.items[last];; label = vp_quest_label_before(quest, &label)) {
    if (!VP_PUSH(quest->memory, quest->chain, label)) return false;
    if (label.arrival == VP_BY_START) break;
  }
  for (vp_label *low = quest->chain.items, *high = low + quest->chain.count - 1; low < high; low++, high--) {
    vp_label kept = *low;
    *low = *high, *high = kept;
  }
  return true;
}

/* No patch has the distances to a stray, so one is made for it. */
static vp_status descend_to_stray(vp_quest *quest, const vp_visit *visit, const vp_label *to, vp_descent *descent) {
  const vp_slot *slot = visit->slot;
  vp_patch *patch = vp_patch_towards(&quest->runner->asker, slot->chart, slot->regions, visit->region,
                                     vp_sub(vp_label_pos(to), slot->corner));
  if (!patch || patch == &vp_no_patch) return patch ? VP_NOT_FOUND : VP_NO_MEMORY;
  vp_descent_aim(descent, patch, 0);
  vp_descend(&descent, 1);
  vp_free(quest->memory, patch);
  return VP_OK;
}

/* Works out every crossing of a patch in the chain. */
static vp_status descend_all(vp_quest *quest, vp_descent **descents) {
  const vp_label *chain = quest->chain.items;
  uint32_t count = 0, gated = 0;
  for (uint32_t i = 1; i < quest->chain.count; i++) count += vp_label_left_a_patch(&chain[i]);
  vp_descent *descent = *descents = vp_arena_take(quest->memory, &quest->arena, count * sizeof *descent);
  vp_descent **together = vp_arena_take(quest->memory, &quest->arena, count * sizeof(vp_descent *));
  if (!descent || !together) return VP_NO_MEMORY;
  for (uint32_t i = 1; i < quest->chain.count; i++) {
    if (!vp_label_left_a_patch(&chain[i])) continue;
    const vp_visit *visit = quest->visits.list.items[chain[i].parent];
    const vp_regions *regions = visit->slot->regions;
    uint16_t *arcs = vp_arena_take(quest->memory, &quest->arena, regions->list[visit->region].size * sizeof *arcs);
    if (!arcs) return VP_NO_MEMORY;
    vp_descent_start(descent, visit->slot->chart, regions, chain[i - 1].cell, arcs);
    if (chain[i].arrival == VP_BY_STRAY)
      VP_TRY(descend_to_stray(quest, visit, &chain[i], descent));
    else
      vp_descent_aim(together[gated++] = descent, visit->patch, chain[i].via);
    descent++;
  }
  vp_descend(together, gated);
  return VP_OK;
}

vp_status vp_quest_trace(vp_quest *quest, uint32_t label, vp_waypoints *steps, bool *needs_replay) {
  tracer t = {quest, steps, false};
  vp_descent *descent;
  if (!list_chain(quest, label)) return VP_NO_MEMORY;
  VP_TRY(descend_all(quest, &descent));
  const vp_label *chain = quest->chain.items;
  size_t likely = 1;
  for (uint32_t i = 1, next = 0; i < quest->chain.count; i++)
    likely += vp_label_left_a_patch(&chain[i]) ? descent[next++].count : 1;
  steps->count = 0;
  if (!VP_RESERVE(quest->memory, *steps, likely)) return VP_NO_MEMORY;
  steps->items[steps->count++] = (vp_waypoint){.pos = vp_label_pos(chain), .action = VP_WORD_START};
  for (const vp_label *to = chain + 1; to < chain + quest->chain.count; to++) {
    const vp_chart *chart = to[-1].slot->chart;
    bool traced = true;
    if (vp_label_left_a_patch(to)) traced = add_steps(&t, chart, descent->arcs, descent->count), descent++;
    if (to->arrival == VP_BY_JUMP) traced = add_jump(&t, &chart->jumps[to->via]);
    while (to->arrival == VP_BY_ARC && traced && !vp_same(last_pos(&t), vp_label_pos(to)))
      traced = add_step(&t, &chart->arcs[to->via]);
    if (!traced) return VP_NO_MEMORY;
  }
  *needs_replay = t.needs_replay;
  return VP_OK;
}

static vp_status region_of(vp_quest *quest, const vp_label *label, uint32_t *region) {
  vp_slot *slot = label->slot;
  uint32_t node = vp_node_at(slot->chart, label->cell);
  if (!slot->chart->levels) VP_TRY(vp_slot_regions(quest->runner, slot));
  /* A volume's regions are dear to find, and there a change of type tells nearly as much. */
  *region = slot->chart->levels ? vp_node_type(slot->chart, node) : slot->regions->of_node[node].region;
  return VP_OK;
}

vp_status vp_quest_trace_route(vp_quest *quest, uint32_t label, vp_waypoints *steps) {
  uint32_t region = 0, before = 0;
  if (!list_chain(quest, label)) return VP_NO_MEMORY;
  steps->count = 0;
  for (uint32_t i = 0; i < quest->chain.count; i++, before = region) {
    const vp_label *at = &quest->chain.items[i];
    const vp_chart *chart = at->slot->chart;
    VP_TRY(region_of(quest, at, &region));
    if (i && i + 1 < quest->chain.count && at->slot == at[-1].slot && region == before) continue;
    vp_symbol type = quest->kind->rules.types.items[vp_node_type(chart, vp_node_at(chart, at->cell))].name;
    vp_waypoint step = {vp_label_pos(at), at->cost - at->blocks * quest->tactics.surcharge, i ? type : VP_WORD_START, 0,
                        false};
    if (!VP_PUSH(quest->memory, *steps, step)) return VP_NO_MEMORY;
  }
  return VP_OK;
}
