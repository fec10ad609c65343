/* The search's steps across patches. A visit holds the best cost to each gate of one patch, and has one place in the
 * queue, for the gate that is next. */
#include <string.h>

#include "search/quest.h"

/* A gate's landing: the serial of the chart that it leads into, then these. */
enum { RANK_BITS = 13, HAS_STRAYS = 1 << 2 * RANK_BITS, LANDS = HAS_STRAYS << 1, FIELD = (1 << RANK_BITS) - 1 };

/* Marks a region that is searched cell by cell. */
static vp_visit by_cells;

static bool holds_a_goal(const vp_quest *quest, const vp_slot *slot, uint32_t region) {
  for (uint32_t i = 0; i < slot->goal_count; i++) {
    const vp_aim *aim = &quest->goals->items[slot->goals[i]];
    if (aim->kind != VP_GOAL_CELL) return true;
    uint32_t node = vp_node_at(slot->chart, vp_index_of(aim->pos));
    if (node != VP_NO_NODE && slot->regions->of_node[node].region == region) return true;
  }
  return false;
}

static vp_visit *start_visit(vp_quest *quest, vp_slot *slot, uint32_t region, const vp_patch *patch) {
  uint32_t groups = patch->lanes / VP_LANES;
  vp_visit *visit = vp_arena_take(quest->memory, &quest->arena, sizeof *visit + groups * sizeof(vp_tolls));
  if (!visit || !VP_PUSH(quest->memory, quest->visits, visit)) return NULL;
  *visit = (vp_visit){patch, slot, region, quest->visits.count - 1, VP_NO_KEY, groups};
  for (uint32_t lane = 0; lane < patch->lanes; lane++) {
    vp_tolls *tolls = &visit->tolls[lane / VP_LANES];
    bool is_gate = lane < patch->gate_count;
    uint32_t estimate =
        is_gate ? vp_compass_read(&quest->compass, vp_add(slot->corner, vp_target_pos(patch->gates[lane].to))) : 0;
    tolls->cost[lane % VP_LANES] = is_gate ? INT32_MAX : 0;
    tolls->half_estimate[lane % VP_LANES] = (int32_t)(estimate / 2);
    tolls->key[lane % VP_LANES] = VP_NO_KEY;
    tolls->parent[lane % VP_LANES] = 0;
  }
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
         vp_heap_push(quest->memory, &quest->queue, vp_queue_item((uint32_t)visit->key << 1, visit->number, true));
}

vp_status vp_quest_reach_member(vp_quest *quest, const vp_label *label, vp_membership member) {
  vp_slot *slot = label->slot;
  if (!slot->visits || !slot->visits[member.region]) VP_TRY(find_visit(quest, slot, member.region));
  vp_visit *visit = slot->visits[member.region];
  if (visit == &by_cells) return vp_quest_reach_cell(quest, label, vp_node_at(slot->chart, label->cell), 0);
  if ((quest->prunes || label->cost > quest->tactics.max_cost) && vp_quest_over_limits(quest, label)) return VP_OK;
  const vp_patch *patch = visit->patch;
  vp_offer offer = {patch->distances + (size_t)member.rank * patch->lanes, (int32_t)label->cost, quest->labels.count,
                    (int16_t)patch->unit};
  if (!VP_RESERVE(quest->memory, quest->labels, (size_t)quest->labels.count + 1)) return VP_NO_MEMORY;
  int32_t key = quest->kind->world->kernels->offer(visit->tolls, visit->groups, offer);
  if (key == VP_NO_KEY && visit->groups) return VP_OK;
  vp_label *entry = &quest->labels.items[quest->labels.count++];
  *entry = *label;
  entry->in_patch = true;
  if (key >= visit->key) return VP_OK;
  visit->key = key;
  return requeue(quest, visit) ? VP_OK : VP_NO_MEMORY;
}

static uint32_t region_of_cell(const vp_slot *slot, uint32_t cell) {
  uint32_t node = vp_node_at(slot->chart, cell);
  return node == VP_NO_NODE ? VP_NO_NODE : slot->regions->of_node[node].region;
}

static const uint16_t *neighbours_of(const vp_patch *patch, uint32_t gate, uint32_t *count) {
  uint32_t first = gate ? patch->gates[gate - 1].neighbours_end : 0;
  *count = patch->gates[gate].neighbours_end - first;
  return patch->neighbours + first;
}

/* Which member of which region a gate is, and whether any of its neighbours is of another. Every search that looks
 * into the same chart would work out the same, so it is kept in the gate without a lock. */
static uint32_t find_landing(const vp_patch *patch, uint32_t number, const vp_slot *slot, uint32_t cell) {
  vp_gate *gate = (vp_gate *)&patch->gates[number];
  uint64_t known = atomic_load_explicit(&gate->landing, memory_order_relaxed);
  if (known >> 32 == slot->chart->serial) return (uint32_t)known;
  uint32_t node = vp_node_at(slot->chart, cell), region = region_of_cell(slot, cell), count;
  uint32_t landing = node == VP_NO_NODE ? 0 : LANDS | region << RANK_BITS | slot->regions->of_node[node].rank;
  for (const uint16_t *neighbours = neighbours_of(patch, number, &count); count--;)
    if (region_of_cell(slot, neighbours[count]) != region) landing |= HAS_STRAYS;
  atomic_store_explicit(&gate->landing, (uint64_t)slot->chart->serial << 32 | landing, memory_order_relaxed);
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

static vp_status pass_gate(vp_quest *quest, const vp_visit *visit, uint32_t number) {
  const vp_patch *patch = visit->patch;
  const vp_tolls *tolls = &visit->tolls[number / VP_LANES];
  vp_pos to = vp_target_pos(patch->gates[number].to);
  vp_label label = {.cost = (uint32_t)tolls->cost[number % VP_LANES],
                    .parent = tolls->parent[number % VP_LANES],
                    .via = number,
                    .arrival = VP_BY_GATE};
  label.cell = (uint16_t)vp_index_of(to);
  if (label.cost > VP_COST_CEILING) return quest->cut = VP_LIMIT_MAX_COST, VP_OK;
  VP_TRY(vp_shelf_near(&quest->shelf, quest->runner, visit->slot, to, &label.slot));
  vp_slot *slot = label.slot;
  if (!slot->chart->levels) VP_TRY(vp_slot_regions(quest->runner, slot));
  uint32_t landing = slot->chart->levels ? HAS_STRAYS : find_landing(patch, number, slot, label.cell);
  if (slot->pass != quest->pass) VP_TRY(vp_quest_enter_slot(quest, slot));
  /* A neighbour may be inside the bounds where the gate is not. */
  quest->strode |= !slot->inside;
  if (landing & LANDS && !slot->by_cells)
    VP_TRY(vp_quest_reach_member(quest, &label, (vp_membership){landing >> RANK_BITS & FIELD, landing & FIELD}));
  else
    VP_TRY(vp_quest_reach(quest, &label, 0));
  return landing & HAS_STRAYS ? reach_strays(quest, patch, &label) : VP_OK;
}

vp_status vp_quest_cross(vp_quest *quest, vp_visit *visit) {
  do {
    uint32_t gate = (uint32_t)visit->key & VP_KEY_GATE;
    VP_TRY(pass_gate(quest, visit, gate));
    visit->tolls[gate / VP_LANES].cost[gate % VP_LANES] = 0;
    visit->tolls[gate / VP_LANES].key[gate % VP_LANES] = VP_NO_KEY;
    visit->key = quest->kind->world->kernels->least_key(visit->tolls, visit->groups);
    quest->steps++;
  } while (visit->key != VP_NO_KEY &&
           (!quest->queue.count || (uint64_t)visit->key << 1 <= quest->queue.items[0] >> 32));
  return requeue(quest, visit) ? VP_OK : VP_NO_MEMORY;
}
