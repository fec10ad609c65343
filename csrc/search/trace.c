/* Turns a chain of labels into steps. A patch is crossed by walking down its distances to the gate. */
#include "search/quest.h"

typedef struct {
  vp_quest *quest;
  vp_waypoints *steps;
  bool edits;
} tracer;

static inline bool add_step(tracer *t, const vp_arc *arc) {
  if (!VP_RESERVE(t->quest->memory, *t->steps, (size_t)t->steps->count + 1)) return false;
  vp_waypoint *step = &t->steps->items[t->steps->count++];
  *step = (vp_waypoint){vp_add(step[-1].pos, vp_arc_offset(arc)), vp_capped((uint64_t)step[-1].cost + arc->cost),
                        t->quest->kind->rules.ways.items[arc->way].action, arc->feet, false};
  t->edits |= arc->edit != VP_EDIT_NONE;
  return true;
}

static vp_pos last_pos(const tracer *t) { return t->steps->items[t->steps->count - 1].pos; }

/* Whether an arc's cost, in the patch's unit, is `steps`; as vp_patch_steps(), without the division. */
static inline bool costs_steps(uint32_t cost, uint32_t unit, int32_t steps) {
  uint32_t rounded = (cost < unit ? unit : cost) + unit / 2;
  return steps > 0 && rounded - (uint32_t)steps * unit < unit;
}

/* Every member has an arc that its distance was made from, so the walk always ends at the gate. */
static bool descend(tracer *t, const vp_slot *slot, const vp_patch *patch, uint32_t lane) {
  const vp_chart *chart = slot->chart;
  const vp_membership *of_node = slot->regions->of_node;
  const uint16_t *distances = patch->distances + lane;
  vp_pos at = vp_sub(last_pos(t), slot->corner), gate = vp_target_pos(patch->gates[lane].to);
  uint32_t node = vp_node_at(chart, vp_index_of(at)), region = of_node[node].region;
  for (int32_t left = distances[(size_t)of_node[node].rank * patch->lanes]; left;) {
    /* In a long list, several arcs share the low bits of their place. */
    for (const uint32_t *number = vp_arcs_of(chart, node) + 1 + (left & VP_ARC_MASK);; number += VP_ARC_MASK + 1) {
      const vp_arc *arc = &chart->arcs[*number];
      vp_pos to = vp_add(at, vp_arc_offset(arc));
      uint32_t next = vp_is_local(to) ? vp_node_at(chart, vp_index_of(to)) : VP_NO_NODE;
      bool inside = next != VP_NO_NODE && of_node[next].region == region;
      int32_t beyond = inside ? distances[(size_t)of_node[next].rank * patch->lanes] : 0;
      if ((!inside && !vp_same(to, gate)) ||
          !costs_steps(arc->cost, patch->unit, (left >> VP_ARC_BITS) - (beyond >> VP_ARC_BITS)))
        continue;
      if (!add_step(t, arc)) return false;
      at = to, node = next, left = beyond;
      break;
    }
  }
  return true;
}

static const vp_visit *visit_of(const vp_label *entry) {
  const vp_slot *slot = entry->slot;
  return slot->visits[slot->regions->of_node[vp_node_at(slot->chart, entry->cell)].region];
}

static vp_status trace_stray(tracer *t, const vp_label *from, const vp_label *to) {
  const vp_slot *slot = from->slot;
  vp_patch *patch = vp_patch_towards(&t->quest->runner->asker, slot->chart, slot->regions, visit_of(from)->region,
                                     vp_sub(vp_label_pos(to), slot->corner));
  if (patch == &vp_no_patch) return VP_NOT_FOUND;
  bool traced = patch && descend(t, slot, patch, 0);
  vp_free(t->quest->memory, patch);
  return traced ? VP_OK : VP_NO_MEMORY;
}

static vp_status trace_leg(tracer *t, const vp_label *from, const vp_label *to) {
  const vp_chart *chart = from->slot->chart;
  vp_pos end = vp_label_pos(to);
  bool traced = true;
  if (to->arrival == VP_BY_STRAY) return trace_stray(t, from, to);
  if (to->arrival == VP_BY_GATE) traced = descend(t, from->slot, visit_of(from)->patch, to->via);
  while (to->arrival == VP_BY_ARC && traced && !vp_same(last_pos(t), end)) traced = add_step(t, &chart->arcs[to->via]);
  if (to->arrival == VP_BY_JUMP) {
    const vp_jump *jump = &chart->jumps[to->via];
    vp_waypoint step = {end, vp_capped((uint64_t)t->steps->items[t->steps->count - 1].cost + jump->cost), jump->action,
                        0, true};
    traced = VP_PUSH(t->quest->memory, *t->steps, step);
    t->edits = true; /* not so, but the replay is what finds the height of its feet */
  }
  return traced ? VP_OK : VP_NO_MEMORY;
}

/* The labels from the start to `last`, in the pass's arena. */
static const vp_label **list_chain(vp_quest *quest, uint32_t last, uint32_t *count) {
  const vp_label *labels = quest->labels.items;
  *count = 0;
  for (uint32_t number = last; number != VP_NO_LABEL; number = labels[number].parent) ++*count;
  const vp_label **chain = vp_arena_take(quest->memory, &quest->arena, *count * sizeof(vp_label *));
  for (uint32_t number = last, i = *count; chain && i; number = labels[number].parent) chain[--i] = &labels[number];
  return chain;
}

vp_status vp_quest_trace(vp_quest *quest, uint32_t label, vp_waypoints *steps, bool *edits) {
  tracer t = {quest, steps, false};
  uint32_t count, likely = quest->labels.items[label].cost / VP_ONE;
  const vp_label **chain = list_chain(quest, label, &count);
  steps->count = 0;
  if (!chain || !VP_RESERVE(quest->memory, *steps, (likely < 16 * count ? likely : 16 * count) + 2))
    return VP_NO_MEMORY;
  steps->items[steps->count++] = (vp_waypoint){.pos = vp_label_pos(chain[0]), .action = VP_WORD_START};
  for (uint32_t i = 1; i < count; i++) VP_TRY(trace_leg(&t, chain[i - 1], chain[i]));
  *edits = t.edits;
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
  uint32_t count, region = 0, before = 0;
  const vp_label **chain = list_chain(quest, label, &count);
  if (!chain) return VP_NO_MEMORY;
  steps->count = 0;
  for (uint32_t i = 0; i < count; i++, before = region) {
    VP_TRY(region_of(quest, chain[i], &region));
    if (i && i + 1 < count && chain[i]->slot == chain[i - 1]->slot && region == before) continue;
    vp_symbol type = quest->kind->rules.types
                         .items[vp_node_type(chain[i]->slot->chart, vp_node_at(chain[i]->slot->chart, chain[i]->cell))]
                         .name;
    vp_waypoint step = {vp_label_pos(chain[i]), chain[i]->cost - chain[i]->blocks * quest->tactics.surcharge,
                        i ? type : VP_WORD_START, 0, false};
    if (!VP_PUSH(quest->memory, *steps, step)) return VP_NO_MEMORY;
  }
  return VP_OK;
}
