/* The search's steps from a single cell. */
#include "search/states.h"

enum { ARCS_AT_A_TIME = 32 };

/* Lists, without a branch to mispredict, the arcs that leave the chunk or lead to a cell more cheaply than before. */
static inline uint32_t list_promising(const vp_label *from, uint32_t own, const uint32_t *numbers, uint32_t count,
                                      uint32_t *promising) {
  const vp_chart *chart = from->slot->chart;
  const vp_state *states = from->slot->states;
  uint64_t cleared = from->slot->cleared;
  vp_pos at = vp_local(from->cell);
  uint32_t listed = 0;
  for (uint32_t i = 0; i < count; i++) {
    const vp_arc *arc = &chart->arcs[numbers[i]];
    vp_pos to = vp_add(at, vp_arc_offset(arc));
    uint32_t inside = vp_is_local(to), node = vp_nodes_before(chart, vp_index_of(to)) & -inside;
    uint32_t known = inside & (uint32_t)(cleared >> node / 64 % 64), best = states[known ? node : own].best;
    promising[listed] = numbers[i];
    listed += !known | ((uint64_t)from->cost + arc->cost < best);
  }
  return listed;
}

static inline vp_status follow_plain_arc(vp_quest *quest, uint32_t number, const vp_label *from, uint32_t own_region,
                                         uint32_t via) {
  vp_slot *slot = from->slot;
  const vp_arc *arc = &slot->chart->arcs[via];
  vp_pos to = vp_add(vp_local(from->cell), vp_arc_offset(arc));
  uint32_t cost = vp_add_cost(from->cost, arc->cost), cell = vp_index_of(to);
  if (!vp_is_local(to)) VP_TRY(vp_shelf_near(&quest->shelf, quest->runner, from->slot, to, &slot));
  uint32_t node = vp_node_at(slot->chart, cell);
  if (node == VP_NO_NODE) return VP_OK;
  bool goes_by_cells = slot->by_cells || (slot == from->slot && slot->regions->of_node[node].region == own_region);
  if (!goes_by_cells || slot->pass != quest->pass || !slot->inside || quest->prunes || cost > quest->tactics.max_cost)
    return vp_quest_reach(
        quest,
        &(vp_label){
            .slot = slot, .cost = cost, .parent = number, .via = via, .cell = (uint16_t)cell, .arrival = VP_BY_ARC},
        0);
  if (!vp_ready_states(quest, slot, node)) return VP_NO_MEMORY;
  if (cost >= slot->states[node].best) return VP_OK;
  slot->states[node].best = cost;
  VP_PREFETCH(vp_arcs_of(slot->chart, node));
  vp_label *label =
      vp_enqueue(quest, &slot->states[node], cost + vp_compass_read(&quest->compass, vp_add(from->slot->corner, to)));
  if (label)
    *label = (vp_label){
        .slot = slot, .cost = cost, .parent = number, .via = via, .cell = (uint16_t)cell, .arrival = VP_BY_ARC};
  return label ? VP_OK : VP_NO_MEMORY;
}

/* The same for the common case: a single cell, and an agent that edits nothing. */
static vp_status follow_plain_arcs(vp_quest *quest, uint32_t number, const vp_label *from, uint32_t node) {
  const uint32_t *list = vp_arcs_of(from->slot->chart, node);
  uint32_t region = from->slot->by_cells ? 0 : from->slot->regions->of_node[node].region;
  for (uint32_t first = 0; first < list[0]; first += ARCS_AT_A_TIME) {
    uint32_t promising[ARCS_AT_A_TIME];
    uint32_t count = list_promising(from, node, list + 1 + first,
                                    (uint32_t)vp_min(ARCS_AT_A_TIME, (int32_t)(list[0] - first)), promising);
    for (uint32_t i = 0; i < count; i++) VP_TRY(follow_plain_arc(quest, number, from, region, promising[i]));
  }
  return VP_OK;
}

static vp_status follow_jumps(vp_quest *quest, uint32_t number, const vp_label *from, uint32_t node) {
  const vp_chart *chart = from->slot->chart;
  for (uint32_t via = 0; via < chart->jump_count; via++) {
    const vp_jump *jump = &chart->jumps[via];
    if (jump->node != node || vp_is_banned(&quest->tactics, vp_label_pos(from), jump->far)) continue;
    vp_label label = {.cost = vp_add_cost(from->cost, jump->cost),
                      .parent = number,
                      .via = via,
                      .blocks = from->blocks,
                      .arrival = VP_BY_JUMP};
    label.cell = (uint16_t)vp_index_of(jump->far);
    VP_TRY(vp_shelf_fetch(&quest->shelf, quest->runner, vp_chunk_of(jump->far), &label.slot));
    uint32_t target = vp_node_at(label.slot->chart, label.cell);
    if (target != VP_NO_NODE && vp_node_stays(&quest->kind->rules, label.slot->chart, target))
      VP_TRY(vp_quest_reach(quest, &label, 0));
  }
  return VP_OK;
}

static vp_status arrive(vp_quest *quest, uint32_t number) {
  if (quest->tactics.reopens && vp_queue_has_less(&quest->queue, quest->current))
    return vp_queue_defer(quest->memory, &quest->queue, quest->current) ? VP_OK : VP_NO_MEMORY;
  quest->arrived = number;
  return VP_OK;
}

vp_status vp_quest_step(vp_quest *quest, uint32_t number) {
  vp_label from = quest->labels.items[number];
  const vp_tactics *tactics = &quest->tactics;
  vp_slot *slot = from.slot;
  uint32_t node = vp_node_at(slot->chart, from.cell);
  if (slot->goal_count) {
    VP_TRY(vp_goals_met(quest->goals, quest->runner, slot, vp_label_pos(&from), &quest->goal));
    if (quest->goal != VP_NO_GOAL) return arrive(quest, number);
  }
  quest->labels.items[number].closed = true;
  bool plain = !vp_slot_has_boxes(slot) && !tactics->ban_count && !vp_rules_reshape(&quest->kind->rules);
  if (plain && !tactics->reopens) slot->states[node].best = 0;
  VP_TRY((plain ? follow_plain_arcs : vp_quest_stride)(quest, number, &from, node));
  quest->steps++;

  return slot->chart->jump_count ? follow_jumps(quest, number, &from, node) : VP_OK;
}
