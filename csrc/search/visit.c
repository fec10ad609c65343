/* Starts a pass's visits. */
#include <string.h>

#include "search/quest.h"

enum { FIRST_TABLE_BITS = 8, TABLE_SLACK = 4 };

void vp_visits_reset(vp_memory *memory, vp_visits *visits) {
  for (uint32_t i = 0; visits->blocks.count && i < visits->list.count; i++)
    vp_district_release(memory, visits->list.items[i]->district);
  if (visits->blocks.count) vp_map_clear(memory, &visits->blocks);
  visits->list.count = visits->tickets.count = visits->entrances.count = 0;
  visits->table = NULL;
  visits->entered = NULL;
}

void vp_visits_free(vp_memory *memory, vp_visits *visits) {
  vp_map_free(memory, &visits->blocks);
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
    if (aim->kind != VP_GOAL_CELL || vp_region_at(slot->chart, vp_index_of(aim->pos)) == region) return true;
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
  vp_pos corner = visit->corner, goal = compass->beacons[0].box.min;
  if (vp_compass_lanes_serve(compass, corner) && !patch->shift) {
    visit->estimate_base = quest->kind->world->lanes->estimate(&compass->lane_slopes, vp_sub(goal, corner),
                                                               patch->places, patch->gate_count, visit->tolls);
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

static inline vp_visit *start_visit(vp_quest *quest, uint64_t name, vp_pos corner, const vp_patch *patch) {
  vp_visits *visits = &quest->visits;
  uint8_t gates = patch ? patch->gate_count : 0;
  if ((!visits->table || visits->list.count * TABLE_SLACK > UINT64_MAX >> visits->table_shift) && !grow_table(quest))
    return NULL;
  vp_visit *visit =
      vp_arena_take(quest->memory, &quest->arena, sizeof *visit + (gates > VP_TOLL_LANES ? 2 : 1) * sizeof(vp_tolls));
  if (!visit || !VP_PUSH(quest->memory, visits->list, visit)) return NULL;
  *visit = (vp_visit){.name = name,
                      .distances = patch ? vp_patch_distances(patch) : NULL,
                      .base = INT32_MAX,
                      .least = VP_PASSED,
                      .bar = INT32_MAX,
                      .number = visits->list.count - 1,
                      .last_entrance = VP_NO_ENTRANCE,
                      .gate_count = gates,
                      .stride = gates,
                      .scale = patch ? patch->scale : 0,
                      .shift = patch ? patch->shift : 0,
                      .corner = corner,
                      .patch = patch};
  if (patch) estimate_gates(quest, visit);
  return *vp_visit_place(visits, name) = visit;
}

vp_visit *vp_quest_start_district(vp_quest *quest, vp_district *district, vp_pos corner) {
  vp_visit *visit = start_visit(quest, vp_visit_name(district->serial, 0), corner, district->gates);
  if (!visit) return NULL;
  quest->visits.blocks.stride = sizeof(vp_entry);
  visit->same_block = vp_map_value(&quest->visits.blocks, corner);
  if (!vp_map_put(quest->memory, &quest->visits.blocks, corner, visit->number + 1)) return NULL;
  vp_retain(&(visit->district = district)->refs);
  visit->stride = (uint8_t)vp_district_stride(district);

  quest->breadth += VP_BLOCK_WIDTH * VP_BLOCK_WIDTH / (VP_CHUNK * VP_CHUNK);
  return visit;
}

vp_status vp_quest_visit(vp_quest *quest, vp_slot *slot, uint32_t region, vp_visit **visit) {
  uint64_t name = vp_visit_name(slot->serial, region);
  if ((*visit = vp_visit_named(&quest->visits, name))) return VP_OK;
  vp_patch *patch = holds_a_goal(quest, slot, region)
                        ? &vp_no_patch
                        : vp_patch_of(&quest->runner->asker, slot->chart, slot->regions, region);
  if (!patch) return VP_NO_MEMORY;
  if (quest->tactics.districts && patch != &vp_no_patch)
    VP_TRY(vp_quest_visit_district(quest, slot, region, patch, visit));
  if (!*visit) {
    if (!(*visit = start_visit(quest, name, slot->corner, patch == &vp_no_patch ? NULL : patch))) return VP_NO_MEMORY;

    (*visit)->region = (uint16_t)region;
    quest->breadth += !slot->has_visits;
    slot->has_visits = true;
  }
  return vp_runner_check(quest->runner);
}
