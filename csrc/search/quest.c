/* The search's loop, and its steps from cells and boxes. */
#include "search/quest.h"

#include <string.h>

/* The grains are a twentieth, a fifth and four fifths of a cell. A flood has no estimate, so cells that differ by less
 * than a move cannot improve each other, and the order among them is free. */
enum { EXACT_GRAIN = 9, QUICK_GRAIN = 11, FLOOD_GRAIN = 13, EDITS_RECALLED = 12 };

void vp_quest_begin(vp_quest *quest) {
  vp_arena_reset(&quest->arena);
  quest->labels.count = quest->visits.count = 0;
  vp_queue_reset(&quest->queue, quest->shelf.backward    ? FLOOD_GRAIN
                                : quest->tactics.reopens ? EXACT_GRAIN
                                                         : QUICK_GRAIN);
  quest->pass++;

  quest->current = 0;
  quest->arrived = VP_NO_LABEL;
  quest->cut = VP_LIMIT_NONE;
  quest->strode = quest->shunned = false;
}

void vp_quest_free(vp_memory *memory, vp_quest *quest) {
  vp_shelf_free(memory, &quest->shelf);
  vp_arena_free(memory, &quest->arena);
  VP_DISCARD(memory, quest->labels);
  VP_DISCARD(memory, quest->visits);
  vp_queue_free(memory, &quest->queue);
}

size_t vp_quest_size(const vp_quest *quest) {
  return quest->arena.size + quest->shelf.arena.size + vp_block_size(quest->labels.items) +
         vp_queue_size(&quest->queue);
}

vp_status vp_quest_enter_slot(vp_quest *quest, vp_slot *slot) {
  const vp_tactics *tactics = &quest->tactics;
  vp_box chunk = vp_chunk_box(vp_chunk_of(slot->corner));
  VP_TRY(vp_goals_list(quest->goals, quest->memory, &quest->arena, slot));
  slot->states = NULL;
  slot->cleared = 0;
  slot->visits = NULL;
  slot->inside = !tactics->has_within || vp_box_holds(tactics->within, chunk);
  slot->by_cells = !slot->inside || vp_boxes_touch(tactics->by_cells, chunk);
  if (slot->chart->levels) {
    slot->by_cells |= !tactics->strides || (slot->goal_count && quest->compass.away);
    slot->far_from_goals = vp_compass_clearance(&quest->compass, chunk) >= VP_CHUNK;
  } else {
    slot->by_cells |= !tactics->patches;
  }
  slot->pass = quest->pass;
  return VP_OK;
}

static void note_cut(vp_quest *quest, vp_limit limit) {
  if (!quest->cut) quest->cut = limit;
}

bool vp_quest_over_limits(vp_quest *quest, const vp_label *label) {
  const vp_tactics *tactics = &quest->tactics;
  vp_pos pos = vp_label_pos(label);
  vp_limit limit = VP_LIMIT_NONE;
  if (!label->slot->inside && !vp_box_has(tactics->within, pos) && label->arrival != VP_BY_START)
    limit = VP_LIMIT_WITHIN;
  else if (label->blocks > tactics->blocks)
    limit = VP_LIMIT_BLOCKS;
  else if (label->cost > VP_COST_CEILING ||
           (label->arrival != VP_BY_START && label->cost - label->blocks * tactics->surcharge +
                                                     (quest->prunes ? vp_compass_full(&quest->true_compass, pos) : 0) >
                                                 tactics->max_cost))
    limit = VP_LIMIT_MAX_COST;
  note_cut(quest, limit);
  return limit != VP_LIMIT_NONE;
}

static vp_box box_round(uint32_t cell, uint32_t level) {
  int32_t mask = (1 << level) - 1;
  vp_pos at = vp_local(cell);
  return (vp_box){{at.x & ~mask, at.y & ~mask, at.z & ~mask}, {at.x | mask, at.y | mask, at.z | mask}};
}

/* Boxes are taken no larger than their distance from a goal, so that strides shorten as they close in. */
static uint32_t level_at(const vp_quest *quest, const vp_slot *slot, uint32_t cell) {
  if (slot->by_cells || !slot->chart->levels) return 0;
  uint32_t level = slot->chart->levels[vp_level_index(cell)];
  while (level && !slot->far_from_goals &&
         vp_compass_clearance(&quest->compass, vp_box_shift(box_round(cell, level), slot->corner)) < 1u << level)
    level--;
  return level;
}

/* A search touches few of a volume's 4,096 nodes, so their states are cleared when first used. */
static bool clear_states(vp_quest *quest, vp_slot *slot, uint32_t node) {
  size_t page = (size_t)64 * quest->tactics.states;
  if (!slot->states)
    slot->states =
        vp_arena_take(quest->memory, &quest->arena, (slot->chart->node_count + 63) / 64 * page * sizeof *slot->states);
  if (!slot->states) return false;
  memset(slot->states + node / 64 * page, 0xff, page * sizeof *slot->states);
  slot->cleared |= (uint64_t)1 << node / 64;
  return true;
}

static inline bool ready_states(vp_quest *quest, vp_slot *slot, uint32_t node) {
  return slot->cleared >> node / 64 & 1 || clear_states(quest, slot, node);
}

/* Gives the label to fill in, or NULL. One that has not been expanded has no children, and is used again. */
static inline vp_label *enqueue(vp_quest *quest, vp_state *state, uint32_t estimate) {
  if (state->label == VP_NO_LABEL || quest->labels.items[state->label].closed) {
    if (!VP_RESERVE(quest->memory, quest->labels, (size_t)quest->labels.count + 1)) return NULL;
    state->label = quest->labels.count++;
  }
  return vp_queue_push(quest->memory, &quest->queue, vp_queue_item(estimate, state->label, false))
             ? &quest->labels.items[state->label]
             : NULL;
}

static inline vp_state *state_of(const vp_quest *quest, const vp_label *label, uint32_t node, uint32_t facing) {
  uint32_t states = quest->tactics.states;
  return &label->slot->states[node * states + (!label->since_edit || states == 1 ? 0
                                               : states == VP_FACINGS            ? 1 + facing
                                                                                 : 1)];
}

vp_status vp_quest_reach_cell(vp_quest *quest, const vp_label *label, uint32_t node, uint32_t facing) {
  vp_slot *slot = label->slot;

  uint32_t level = level_at(quest, slot, label->cell);
  if (level) node = vp_node_at(slot->chart, vp_index_of(box_round(label->cell, level).min));
  if (!ready_states(quest, slot, node)) return VP_NO_MEMORY;
  vp_state *state = state_of(quest, label, node, facing),
           *unhindered = &slot->states[(size_t)node * quest->tactics.states];
  if (label->cost >= state->best || label->cost >= unhindered->best) return VP_OK;
  uint32_t estimate = label->cost + vp_compass_read(&quest->compass, vp_label_pos(label)),
           score = level ? estimate : label->cost;
  if (score >= state->best || vp_quest_over_limits(quest, label)) return VP_OK;
  if (state->label != VP_NO_LABEL && quest->labels.items[state->label].closed && !quest->tactics.reopens) return VP_OK;
  state->best = score;
  vp_label *queued = enqueue(quest, state, estimate);
  if (!queued) return VP_NO_MEMORY;
  *queued = *label;
  queued->level = (uint8_t)level;
  return VP_OK;
}

vp_status vp_quest_reach(vp_quest *quest, const vp_label *label, uint32_t facing) {
  vp_slot *slot = label->slot;
  uint32_t node = vp_node_at(slot->chart, label->cell);
  if (node == VP_NO_NODE) return VP_OK;
  if (slot->pass != quest->pass) VP_TRY(vp_quest_enter_slot(quest, slot));
  if (slot->by_cells || slot->chart->levels) return vp_quest_reach_cell(quest, label, node, facing);
  VP_TRY(vp_slot_regions(quest->runner, slot));
  return vp_quest_reach_member(quest, label, slot->regions->of_node[node]);
}

vp_status vp_quest_seed(vp_quest *quest, vp_pos pos) {
  vp_label label = {.parent = VP_NO_LABEL, .cell = (uint16_t)vp_index_of(pos), .arrival = VP_BY_START};
  VP_TRY(vp_shelf_fetch(&quest->shelf, quest->runner, vp_chunk_of(pos), &label.slot));
  return vp_quest_reach(quest, &label, 0);
}

static int32_t steps_out(int32_t at, int32_t by, int32_t low, int32_t high) {
  return by > 0 ? (high - at) / by + 1 : by < 0 ? (at - low) / -by + 1 : VP_CHUNK;
}

/* How often an arc is repeated to leave a box. */
static int32_t stride_of(vp_pos at, const vp_arc *arc, vp_box box) {
  int32_t x = steps_out(at.x, arc->dx, box.min.x, box.max.x), y = steps_out(at.y, arc->dy, box.min.y, box.max.y);
  return vp_min(vp_min(x, y), steps_out(at.z, arc->dz, box.min.z, box.max.z));
}

static uint32_t facing_of(const vp_arc *arc) {
  return arc->dx ? arc->dx < 0 : arc->dz ? 2u + (arc->dz < 0) : 4u + (arc->dy < 0);
}

static bool is_banned(const vp_tactics *tactics, vp_pos from, vp_pos to) {
  for (uint32_t i = 0; i < tactics->ban_count; i++)
    if (vp_same(tactics->bans[i].from, from) && vp_same(tactics->bans[i].to, to)) return true;
  return false;
}

static uint32_t add_cost(uint32_t cost, uint64_t more) {
  return cost + more > VP_COST_CEILING ? VP_COST_CEILING + 1 : (uint32_t)(cost + more);
}

/* Any arc, from any cell or box. */
static vp_status follow_arcs(vp_quest *quest, uint32_t number, const vp_label *from, uint32_t node) {
  const vp_chart *chart = from->slot->chart;
  vp_pos at = vp_local(from->cell), pos = vp_label_pos(from);
  vp_box box = box_round(from->cell, from->level);
  vp_footprints footprints;
  if (from->since_edit) vp_footprints_of(quest, number, &footprints);
  quest->strode |= from->level > 0;
  VP_EACH_ARC(via, chart, node) {
    const vp_arc *arc = &chart->arcs[*via];
    if ((from->since_edit && vp_footprints_bar(&footprints, &quest->kind->rules, pos, arc)) ||
        is_banned(&quest->tactics, pos, vp_add(pos, vp_arc_offset(arc)))) {
      quest->shunned = true;
      continue;
    }
    int32_t times = from->level ? stride_of(at, arc, box) : 1;
    vp_pos to = vp_add(at, vp_at(times * arc->dx, times * arc->dy, times * arc->dz));
    bool places = arc->edit == VP_EDIT_PLACE, reshapes = (places || arc->edit == VP_EDIT_DIG) && !quest->shelf.backward;
    vp_label label = {.parent = number, .via = *via, .cell = (uint16_t)vp_index_of(to), .arrival = VP_BY_ARC};
    label.cost = add_cost(from->cost, (uint64_t)times * (arc->cost + (places ? quest->tactics.surcharge : 0)));
    label.blocks = from->blocks + (places ? (uint32_t)times : 0);
    label.since_edit = reshapes ? 1 : from->since_edit && from->since_edit < EDITS_RECALLED ? from->since_edit + 1 : 0;
    VP_TRY(vp_shelf_near(&quest->shelf, quest->runner, from->slot, to, &label.slot));
    VP_TRY(vp_quest_reach(quest, &label, facing_of(arc)));
  }
  return VP_OK;
}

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

static inline vp_status follow_plain_arc(vp_quest *quest, uint32_t number, const vp_label *from, uint32_t via) {
  vp_slot *slot = from->slot;
  const vp_arc *arc = &slot->chart->arcs[via];
  vp_pos to = vp_add(vp_local(from->cell), vp_arc_offset(arc));
  uint32_t cost = add_cost(from->cost, arc->cost), cell = vp_index_of(to);
  if (!vp_is_local(to)) VP_TRY(vp_shelf_near(&quest->shelf, quest->runner, from->slot, to, &slot));
  uint32_t node = vp_node_at(slot->chart, cell);
  bool is_plain = slot->pass == quest->pass && slot->inside && !quest->prunes && cost <= quest->tactics.max_cost &&
                  (slot->by_cells || (slot->chart->levels && !slot->chart->levels[vp_level_index(cell)]));
  if (!is_plain || node == VP_NO_NODE)
    return vp_quest_reach(
        quest,
        &(vp_label){
            .slot = slot, .cost = cost, .parent = number, .via = via, .cell = (uint16_t)cell, .arrival = VP_BY_ARC},
        0);
  if (!ready_states(quest, slot, node)) return VP_NO_MEMORY;
  if (cost >= slot->states[node].best) return VP_OK;
  slot->states[node].best = cost;
  VP_PREFETCH(vp_arcs_of(slot->chart, node));
  vp_label *label =
      enqueue(quest, &slot->states[node], cost + vp_compass_read(&quest->compass, vp_add(from->slot->corner, to)));
  if (label)
    *label = (vp_label){
        .slot = slot, .cost = cost, .parent = number, .via = via, .cell = (uint16_t)cell, .arrival = VP_BY_ARC};
  return label ? VP_OK : VP_NO_MEMORY;
}

/* The same for the common case: a single cell, and an agent that edits nothing. */
static vp_status follow_plain_arcs(vp_quest *quest, uint32_t number, const vp_label *from, uint32_t node) {
  const uint32_t *list = vp_arcs_of(from->slot->chart, node);
  for (uint32_t first = 0; first < list[0]; first += ARCS_AT_A_TIME) {
    uint32_t promising[ARCS_AT_A_TIME];
    uint32_t count = list_promising(from, node, list + 1 + first,
                                    (uint32_t)vp_min(ARCS_AT_A_TIME, (int32_t)(list[0] - first)), promising);
    for (uint32_t i = 0; i < count; i++) VP_TRY(follow_plain_arc(quest, number, from, promising[i]));
  }
  return VP_OK;
}

static vp_status follow_jumps(vp_quest *quest, uint32_t number, const vp_label *from, uint32_t node) {
  const vp_chart *chart = from->slot->chart;
  for (uint32_t via = 0; via < chart->jump_count; via++) {
    const vp_jump *jump = &chart->jumps[via];
    if (jump->node != node || is_banned(&quest->tactics, vp_label_pos(from), jump->far)) continue;
    vp_label label = {.cost = add_cost(from->cost, jump->cost),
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

static vp_status expand(vp_quest *quest, uint32_t number) {
  vp_label from = quest->labels.items[number];
  const vp_tactics *tactics = &quest->tactics;
  vp_slot *slot = from.slot;
  uint32_t node = vp_node_at(slot->chart, from.cell);
  if (slot->goal_count) {
    VP_TRY(vp_goals_met(quest->goals, quest->runner, slot, vp_label_pos(&from), &quest->goal));
    if (quest->goal != VP_NO_GOAL) return arrive(quest, number);
  }
  quest->labels.items[number].closed = true;
  uint32_t corner = from.level ? vp_node_at(slot->chart, vp_index_of(box_round(from.cell, from.level).min)) : node;
  if (!tactics->reopens && !from.since_edit) slot->states[(size_t)corner * tactics->states].best = 0;
  bool plain = !from.level && !tactics->ban_count && !vp_rules_reshape(&quest->kind->rules);
  VP_TRY((plain ? follow_plain_arcs : follow_arcs)(quest, number, &from, node));
  quest->steps++;

  return slot->chart->jump_count ? follow_jumps(quest, number, &from, node) : VP_OK;
}

static bool is_stale(const vp_quest *quest, uint64_t item) {
  uint32_t number = vp_item_number(item);
  return item & 1 ? (uint32_t)quest->visits.items[number]->key << 1 != item >> 32 : quest->labels.items[number].closed;
}

vp_status vp_quest_run(vp_quest *quest, uint64_t until) {
  while (quest->arrived == VP_NO_LABEL) {
    if (!quest->current) {
      if (vp_queue_empty(&quest->queue)) return VP_NOT_FOUND;
      if (quest->steps >= until) return VP_PENDING;
      uint64_t item = vp_queue_pop(&quest->queue);
      if (is_stale(quest, item)) continue;
      quest->current = item;
    }
    uint32_t number = vp_item_number(quest->current);
    VP_TRY(quest->current & 1 ? vp_quest_cross(quest, quest->visits.items[number]) : expand(quest, number));
    quest->current = 0;
  }
  return VP_OK;
}
