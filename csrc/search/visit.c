/* Starts a pass's visits to patches, and finds its way back through them. */
#include <string.h>

#include "search/quest.h"

enum { FIRST_TABLE_BITS = 8, TABLE_SLACK = 4 };

void vp_visits_reset(vp_visits *visits) {
  visits->list.count = visits->tickets.count = visits->entrances.count = 0;
  visits->table = NULL;
}

void vp_visits_free(vp_memory *memory, vp_visits *visits) {
  VP_DISCARD(memory, visits->list);
  VP_DISCARD(memory, visits->tickets);
  VP_DISCARD(memory, visits->entrances);
}

size_t vp_visits_size(const vp_visits *visits) {
  return vp_block_size((void *)visits->tickets.items) + vp_block_size(visits->entrances.items);
}

static bool holds_a_goal(const vp_quest *quest, const vp_slot *slot, uint32_t region) {
  for (uint32_t i = 0; i < slot->goal_count; i++) {
    const vp_aim *aim = &quest->goals->items[slot->goals[i]];
    if (aim->kind != VP_GOAL_CELL || vp_region_of_cell(slot, vp_index_of(aim->pos)) == region) return true;
  }
  return false;
}

static bool grow_table(vp_quest *quest) {
  vp_visits *visits = &quest->visits;
  uint32_t bits = visits->table ? 64 - visits->table_shift + 2 : FIRST_TABLE_BITS;
  size_t size = sizeof(vp_visit *) << bits;
  vp_visit **table = vp_arena_take(quest->memory, &quest->arena, size);
  if (!table) return false;
  visits->table = memset((void *)table, 0, size);
  visits->table_shift = 64 - bits;
  for (uint32_t i = 0; i < visits->list.count; i++)
    *vp_visit_place(visits, visits->list.items[i]->name) = visits->list.items[i];
  return true;
}

static void estimate_gates(const vp_quest *quest, vp_visit *visit) {
  const vp_patch *patch = visit->patch;
  const vp_compass *compass = &quest->compass;
  vp_pos corner = visit->slot->corner, goal = compass->beacons[0].box.min;
  if (vp_compass_lanes_serve(compass, corner) && !patch->shift && !vp_visit_is_wide(visit)) {
    visit->estimate_base = quest->kind->world->lanes->estimate(
        &compass->lane_slopes, vp_sub(goal, corner), vp_patch_places(patch), patch->gate_count, visit->tolls->estimate);
    return;
  }
  visit->estimate_base = (int32_t)(vp_compass_read(compass, corner) / VP_STEP) - (VP_WIDEST_TOLL << patch->shift);
  for (uint32_t gate = 0; gate < (vp_visit_is_wide(visit) ? 2 : 1) * VP_TOLL_LANES; gate++) {
    int32_t lane = VP_PASSED;
    if (gate < patch->gate_count) {
      int32_t steps = (int32_t)(vp_compass_read(compass, vp_add(corner, vp_gate_pos(patch, gate))) / VP_STEP);
      lane = vp_clamp((steps - visit->estimate_base) >> patch->shift, 0, VP_HIGHEST_ESTIMATE);
    }
    visit->tolls[gate / VP_TOLL_LANES].estimate[gate % VP_TOLL_LANES] = (int16_t)lane;
  }
}

static vp_visit *start_visit(vp_quest *quest, vp_slot *slot, uint32_t region, const vp_patch *patch) {
  vp_visits *visits = &quest->visits;
  uint32_t gates = patch ? patch->gate_count : 0, blocks = gates > VP_TOLL_LANES ? 2 : 1;
  if ((!visits->table || visits->list.count * TABLE_SLACK > UINT64_MAX >> visits->table_shift) && !grow_table(quest))
    return NULL;
  vp_visit *visit = vp_arena_take(quest->memory, &quest->arena, sizeof *visit + blocks * sizeof(vp_tolls));
  if (!visit || !VP_PUSH(quest->memory, visits->list, visit)) return NULL;
  *visit = (vp_visit){.name = vp_visit_name(slot->serial, region),
                      .distances = patch ? vp_patch_distances(patch) : NULL,
                      .base = INT32_MAX,
                      .least = VP_PASSED,
                      .bar = INT32_MAX,
                      .gate_count = (uint8_t)gates,
                      .shift = patch ? patch->shift : 0,
                      .region = (uint16_t)region,
                      .number = visits->list.count - 1,
                      .last_entrance = VP_NO_ENTRANCE,
                      .patch = patch,
                      .slot = slot};
  if (patch) estimate_gates(quest, visit);
  return *vp_visit_place(visits, visit->name) = visit;
}

vp_status vp_quest_visit(vp_quest *quest, vp_slot *slot, uint32_t region, vp_visit **visit) {
  if ((*visit = vp_visit_named(&quest->visits, vp_visit_name(slot->serial, region)))) return VP_OK;
  const vp_patch *patch = holds_a_goal(quest, slot, region)
                              ? &vp_no_patch
                              : vp_patch_of(&quest->runner->asker, slot->chart, slot->regions, region);
  if (patch) *visit = start_visit(quest, slot, region, patch == &vp_no_patch ? NULL : patch);
  return *visit ? vp_runner_check(quest->runner) : VP_NO_MEMORY;
}

vp_label vp_quest_entrance_label(const vp_quest *quest, const vp_visit *visit, const vp_entrance *entrance) {
  if (!entrance->by_gate) return quest->labels.items[entrance->from];
  return (vp_label){
      .slot = visit->slot,
      .cost = (uint32_t)entrance->cost * VP_STEP,
      .parent = entrance->from,
      .via = entrance->gate,
      .cell = (uint16_t)vp_index_of(vp_gate_pos(quest->visits.list.items[entrance->from]->patch, entrance->gate)),
      .arrival = VP_BY_GATE};
}

/* The best way in may be newer than the one that the gate was passed with. It must cost less than the label does, so
 * that going back never goes round. */
vp_label vp_quest_label_before(const vp_quest *quest, const vp_label *label) {
  if (!vp_label_left_a_patch(label)) return quest->labels.items[label->parent];
  const vp_visit *visit = quest->visits.list.items[label->parent];
  const vp_entrance *entrances = quest->visits.entrances.items, *best = entrances + visit->last_entrance;
  int32_t least = INT32_MAX, own = (int32_t)(label->cost / VP_STEP);
  for (uint32_t number = visit->last_entrance; number != VP_NO_ENTRANCE; number = entrances[number].earlier) {
    const vp_entrance *entrance = &entrances[number];
    int32_t cost =
        entrance->cost + (vp_visit_distance(visit, entrance->rank, label->via) >> VP_ARC_BITS << visit->shift);
    if (cost <= least && entrance->cost < own) least = cost, best = entrance;
  }
  return vp_quest_entrance_label(quest, visit, best);
}
