/* The search's steps across patches. A visit holds the best cost to each gate of one patch, and has one place in the
 * queue, for the gate that is next. */
#include <string.h>

#include "search/quest.h"

/* A gate's landing: the serial of the chart that it leads into, then these. */
enum {
  RANK_BITS = 13,
  HAS_STRAYS = 1 << 2 * RANK_BITS,
  LANDS = HAS_STRAYS << 1,
  DEAD_END = LANDS << 1,
  FIELD = (1 << RANK_BITS) - 1
};

enum {
  DUE_WITHIN = 3 * VP_ONE,           /* gates this near a visit's best key, which is half a cost, are passed with it */
  FIFTH_OF_A_STEP = VP_ONE * 6 / 25, /* of a likely step: 1.2 cells */
  LARGEST_DEAD_END = 64
};

/* Marks a region that is searched cell by cell. */
static vp_visit by_cells;

static uint32_t region_of_cell(const vp_slot *slot, uint32_t cell) {
  uint32_t node = vp_node_at(slot->chart, cell);
  return node == VP_NO_NODE ? VP_NO_NODE : slot->regions->of_node[node].region;
}

static bool holds_a_goal(const vp_quest *quest, const vp_slot *slot, uint32_t region) {
  for (uint32_t i = 0; i < slot->goal_count; i++) {
    const vp_aim *aim = &quest->goals->items[slot->goals[i]];
    if (aim->kind != VP_GOAL_CELL || region_of_cell(slot, vp_index_of(aim->pos)) == region) return true;
  }
  return false;
}

static vp_visit *start_visit(vp_quest *quest, vp_slot *slot, uint32_t region, const vp_patch *patch) {
  uint32_t groups = patch->lanes / VP_LANES;
  vp_visit *visit = vp_arena_take(quest->memory, &quest->arena, sizeof *visit + groups * sizeof(vp_tolls));
  if (!visit || !VP_PUSH(quest->memory, quest->visits, visit)) return NULL;
  *visit = (vp_visit){patch, slot, region, quest->visits.count - 1, VP_NO_KEY, groups, UINT32_MAX, 0};
  for (uint32_t group = 0; group < groups; group++)
    for (uint32_t lane = 0; lane < VP_LANES; lane++) {
      vp_tolls *tolls = &visit->tolls[group];
      tolls->cost[lane] = group * VP_LANES + lane < patch->gate_count ? INT32_MAX : 0;
      tolls->key[lane] = VP_NO_KEY;
      tolls->half_estimate[lane] = 0;
      tolls->parent[lane] = 0;
    }
  const vp_compass *restrict compass = &quest->compass;
  for (uint32_t gate = 0; gate < patch->gate_count; gate++)
    visit->tolls[gate / VP_LANES].half_estimate[gate % VP_LANES] =
        (int32_t)(vp_compass_read(compass, vp_add(slot->corner, vp_target_pos(patch->gates[gate].to))) / 2);
  return visit;
}

static vp_status find_visit(vp_quest *quest, vp_slot *slot, uint32_t region) {
  if (!slot->visits) {
    size_t size = slot->regions->count * sizeof(vp_visit *);
    slot->visits = vp_arena_take(quest->memory, &quest->arena, size);
    if (!slot->visits) return VP_NO_MEMORY;
    memset((void *)slot->visits, 0, size);
  }
  const vp_patch *patch = holds_a_goal(quest, slot, region)
                              ? &vp_no_patch
                              : vp_patch_of(&quest->runner->asker, slot->chart, slot->regions, region);
  if (patch) slot->visits[region] = patch == &vp_no_patch ? &by_cells : start_visit(quest, slot, region, patch);
  return slot->visits[region] ? vp_runner_check(quest->runner) : VP_NO_MEMORY;
}

static bool requeue(vp_quest *quest, const vp_visit *visit) {
  return visit->key == VP_NO_KEY ||
         vp_queue_push(quest->memory, &quest->queue, vp_queue_item((uint32_t)visit->key << 1, visit->number, true));
}

/* Whether a way into a patch is no use: its gates are all passed, or walking over from its cheapest entry is likely
 * to cost less. Every gate has a cost from that entry already, so nothing becomes unreachable. */
static inline bool is_outdone(const vp_visit *visit, uint32_t cell, uint32_t cost) {
  if (cost < visit->entry_cost) return false;
  vp_pos apart = vp_sub(vp_local(cell), vp_local(visit->entry_cell));
  uint32_t x = (uint32_t)vp_abs(apart.x), z = (uint32_t)vp_abs(apart.z);
  return visit->key == VP_NO_KEY ||
         cost - visit->entry_cost >= (x > z ? 5 * x + 2 * z : 5 * z + 2 * x) * FIFTH_OF_A_STEP;
}

vp_status vp_quest_reach_member(vp_quest *quest, const vp_label *label, vp_membership member) {
  vp_slot *slot = label->slot;
  if (!slot->visits || !slot->visits[member.region]) VP_TRY(find_visit(quest, slot, member.region));
  vp_visit *visit = slot->visits[member.region];
  if (visit == &by_cells) return vp_quest_reach_cell(quest, label, vp_node_at(slot->chart, label->cell), 0);
  if (is_outdone(visit, label->cell, label->cost)) return VP_OK;
  if ((quest->prunes || label->cost > quest->tactics.max_cost) && vp_quest_over_limits(quest, label)) return VP_OK;
  const vp_patch *patch = visit->patch;
  vp_offer offer = {patch->distances + (size_t)member.rank * patch->lanes, (int32_t)label->cost, quest->labels.count,
                    (uint16_t)patch->unit};
  if (!VP_RESERVE(quest->memory, quest->labels, (size_t)quest->labels.count + 1)) return VP_NO_MEMORY;
  int32_t key = quest->kind->world->lanes->offer(visit->tolls, visit->groups, offer);
  if (key == VP_NO_KEY && visit->groups) return VP_OK;
  /* Field by field: the label has just been written so, and one wide load of it would stall. */
  quest->labels.items[quest->labels.count++] = (vp_label){.slot = slot,
                                                          .cost = (uint32_t)offer.cost,
                                                          .parent = label->parent,
                                                          .via = label->via,
                                                          .cell = label->cell,
                                                          .arrival = label->arrival,
                                                          .in_patch = true};
  quest->entries_bettered += label->cost < visit->entry_cost && visit->entry_cost != UINT32_MAX;
  if (label->cost < visit->entry_cost) visit->entry_cost = label->cost, visit->entry_cell = label->cell;
  if (key >= visit->key) return VP_OK;
  visit->key = key;
  return requeue(quest, visit) ? VP_OK : VP_NO_MEMORY;
}

static const uint16_t *neighbours_of(const vp_patch *patch, uint32_t gate, uint32_t *count) {
  uint32_t first = gate ? patch->gates[gate - 1].neighbours_end : 0;
  *count = patch->gates[gate].neighbours_end - first;
  return patch->neighbours + first;
}

/* Whether a small region leads nowhere but back to the patch. */
static bool is_dead_end(const vp_visit *from, const vp_slot *slot, uint32_t region) {
  const vp_region_record *record = &slot->regions->list[region];
  if (record->size > LARGEST_DEAD_END || record->has_jumps || record->in_doubt) return false;
  for (const uint16_t *node = slot->regions->members + record->first, *end = node + record->size; node < end; node++)
    VP_EACH_ARC(number, slot->chart, *node) {
      vp_pos to = vp_add(vp_local(slot->chart->cells[*node]), vp_arc_offset(&slot->chart->arcs[*number]));
      if (vp_is_local(to) && region_of_cell(slot, vp_index_of(to)) == region) continue;
      to = vp_add(to, vp_sub(slot->corner, from->slot->corner));
      if (!vp_is_local(to) || region_of_cell(from->slot, vp_index_of(to)) != from->region) return false;
    }
  return true;
}

/* Which member of which region a gate is, and whether any of its neighbours is of another. Every search that looks
 * into the same chart would work out the same, so it is kept in the gate without a lock. */
static uint32_t find_landing(const vp_visit *visit, uint32_t number, const vp_slot *slot, uint32_t cell) {
  const vp_patch *patch = visit->patch;
  uint32_t node = vp_node_at(slot->chart, cell), region = region_of_cell(slot, cell), count, landing = 0;
  if (node != VP_NO_NODE)
    landing = LANDS | region << RANK_BITS | slot->regions->of_node[node].rank |
              (is_dead_end(visit, slot, region) ? DEAD_END : 0);
  for (const uint16_t *neighbours = neighbours_of(patch, number, &count); count--;)
    if (region_of_cell(slot, neighbours[count]) != region) landing |= HAS_STRAYS;
  atomic_store_explicit(&((vp_gate *)&patch->gates[number])->landing, (uint64_t)slot->chart->serial << 32 | landing,
                        memory_order_relaxed);
  return landing;
}

/* The way to a neighbour is not known yet, so it is costed as a roundabout one. With no regions to go by, in a
 * volume, each neighbour is offered. */
static vp_status reach_strays(vp_quest *quest, const vp_patch *patch, const vp_label *through) {
  const vp_slot *slot = through->slot;
  uint32_t count, last = slot->chart->levels ? VP_NO_NODE : region_of_cell(slot, through->cell), own = last;
  for (const uint16_t *neighbours = neighbours_of(patch, through->via, &count); count--; neighbours++) {
    uint32_t region = slot->chart->levels ? *neighbours : region_of_cell(slot, *neighbours);
    if (region == own || region == last) continue;
    last = region;
    vp_pos apart = vp_sub(vp_local(*neighbours), vp_local(through->cell));
    vp_label stray = *through;
    stray.cell = *neighbours;
    stray.arrival = VP_BY_STRAY;
    stray.cost += (uint32_t)(vp_abs(apart.x) + vp_abs(apart.y) + vp_abs(apart.z) + 1) * VP_ONE;
    VP_TRY(vp_quest_reach(quest, &stray, 0));
  }
  return VP_OK;
}

enum { HINT_GRAIN = 16 };

static void leave_hints(vp_gate *gate, const vp_slot *slot, vp_membership member) {
  const vp_patch *patch = slot->visits[member.region]->patch;
  if (!patch) return;
  const void *places[VP_HINTS] = {slot->chart, &slot->regions->list[member.region], patch,
                                  patch->distances + (size_t)member.rank * patch->lanes};
  for (int i = 0; i < VP_HINTS; i++)
    atomic_store_explicit(&gate->hints[i], (int32_t)(((intptr_t)places[i] - (intptr_t)gate) / HINT_GRAIN),
                          memory_order_relaxed);
}

static inline const char *hinted(const vp_gate *gate, int i) {
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address may be stale, so it cannot be made by pointer arithmetic */
  return (const char *)((intptr_t)gate +
                        (intptr_t)atomic_load_explicit(&((vp_gate *)gate)->hints[i], memory_order_relaxed) *
                            HINT_GRAIN);
}

/* A long search waits for memory far more than it computes, so all that a gate leads to is asked for at once. */
static inline void prefetch_beyond(const vp_quest *quest, const vp_visit *visit, const vp_gate *gate,
                                   bool chunk_known) {
  if (!chunk_known) {
    VP_PREFETCH(hinted(gate, 0));
    vp_chart_prefetch(quest->kind, vp_chunk_of(vp_add(visit->slot->corner, vp_target_pos(gate->to))));
  }
  VP_PREFETCH(hinted(gate, 1));
  VP_PREFETCH(hinted(gate, 3));
  for (uintptr_t line = 0; line < 3; line++)
    VP_PREFETCH((const char *)((uintptr_t)hinted(gate, 2) + 64 * line)); /* NOLINT(performance-no-int-to-ptr) */
}

static vp_status pass_gate(vp_quest *quest, const vp_visit *visit, uint32_t number, vp_slot *slot) {
  const vp_patch *patch = visit->patch;
  const vp_tolls *tolls = &visit->tolls[number / VP_LANES];
  vp_label label = {.slot = slot,
                    .cost = (uint32_t)tolls->cost[number % VP_LANES],
                    .parent = tolls->parent[number % VP_LANES],
                    .via = number,
                    .arrival = VP_BY_GATE};
  label.cell = (uint16_t)vp_index_of(vp_target_pos(patch->gates[number].to));
  if (label.cost > VP_COST_CEILING) return quest->cut = VP_LIMIT_MAX_COST, VP_OK;
  if (!slot->chart->levels) VP_TRY(vp_slot_regions(quest->runner, slot));
  uint64_t known = atomic_load_explicit(&((vp_gate *)&patch->gates[number])->landing, memory_order_relaxed);
  uint32_t landing = known >> 32 == slot->chart->serial ? (uint32_t)known
                     : slot->chart->levels              ? HAS_STRAYS
                                                        : find_landing(visit, number, slot, label.cell);
  if (slot->pass != quest->pass) VP_TRY(vp_quest_enter_slot(quest, slot));
  /* A neighbour may be inside the bounds where the gate is not. */
  quest->strode |= !slot->inside;
  if (!(landing & LANDS) || slot->by_cells)
    VP_TRY(vp_quest_reach(quest, &label, 0));
  else if (!(landing & DEAD_END) || slot->goal_count || quest->tactics.dead_ends) {
    vp_membership member = {landing >> RANK_BITS & FIELD, landing & FIELD};
    VP_TRY(vp_quest_reach_member(quest, &label, member));
    if (landing != (uint32_t)known ||
        !atomic_load_explicit(&((vp_gate *)&patch->gates[number])->hints[0], memory_order_relaxed))
      leave_hints((vp_gate *)&patch->gates[number], slot, member);
  }
  return landing & HAS_STRAYS ? reach_strays(quest, patch, &label) : VP_OK;
}

/* Settles most gates from what is at hand: those into a dead end, or into a patch that has a better way in. */
static inline bool leads_nowhere_new(const vp_quest *quest, const vp_gate *gate, const vp_slot *slot, uint32_t cost) {
  uint64_t known = atomic_load_explicit(&((vp_gate *)gate)->landing, memory_order_relaxed);
  if (known >> 32 != slot->serial || (known & (HAS_STRAYS | LANDS)) != LANDS || slot->pass != quest->pass ||
      slot->by_cells || slot->goal_count)
    return false;
  if (known & DEAD_END) return !quest->tactics.dead_ends;
  const vp_visit *beyond = slot->visits ? slot->visits[known >> RANK_BITS & FIELD] : NULL;
  return beyond && beyond != &by_cells && is_outdone(beyond, vp_index_of(vp_target_pos(gate->to)), cost);
}

static inline void close_gate(vp_quest *quest, vp_visit *visit, uint32_t number) {
  visit->tolls[number / VP_LANES].cost[number % VP_LANES] = 0;
  visit->tolls[number / VP_LANES].key[number % VP_LANES] = VP_NO_KEY;
  quest->steps++;
}

static inline bool is_useless(const vp_quest *quest, const vp_visit *visit, uint32_t number, const vp_slot *slot) {
  uint32_t cost = (uint32_t)visit->tolls[number / VP_LANES].cost[number % VP_LANES];
  return slot && leads_nowhere_new(quest, &visit->patch->gates[number], slot, cost);
}

/* Gives the gates that are no use as things stand, and starts fetching what the others need. */
static uint64_t sift_gates(const vp_quest *quest, const vp_visit *visit, uint64_t due) {
  uint64_t useless = 0;
  for (; due; due &= due - 1) {
    uint32_t number = vp_lowest_bit(due);
    const vp_gate *gate = &visit->patch->gates[number];
    const vp_slot *slot = vp_shelf_known_near(&quest->shelf, visit->slot, vp_target_pos(gate->to));
    if (is_useless(quest, visit, number, slot))
      useless |= (uint64_t)1 << number;
    else
      prefetch_beyond(quest, visit, gate, slot);
  }
  return useless;
}

vp_status vp_quest_cross(vp_quest *quest, vp_visit *visit) {
  int32_t key = (int32_t)(quest->current >> 33),
          last_due = key < VP_NO_KEY - 1 - DUE_WITHIN ? key + DUE_WITHIN : VP_NO_KEY - 1, later;
  uint64_t due = quest->kind->world->lanes->due(visit->tolls, visit->groups, last_due, &later);
  uint64_t useless = sift_gates(quest, visit, due);
  for (uint32_t entries = quest->entries_bettered; due; due &= due - 1) {
    uint32_t number = vp_lowest_bit(due);
    /* A better way into a patch may give a later gate a use again. Whether a gate could be sifted depends on what is
     * cached, so it must come to the same as passing it in its turn. */
    if (!(useless >> number & 1) || entries != quest->entries_bettered) {
      vp_slot *slot;
      VP_TRY(vp_shelf_near(&quest->shelf, quest->runner, visit->slot, vp_target_pos(visit->patch->gates[number].to),
                           &slot));
      VP_TRY(pass_gate(quest, visit, number, slot));
    }
    close_gate(quest, visit, number);
  }
  visit->key = later;
  return requeue(quest, visit) ? VP_OK : VP_NO_MEMORY;
}
