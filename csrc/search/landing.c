#include "search/landing.h"

enum { LARGEST_DEAD_END = 64 };

static bool is_dead_end(const vp_visit *from, const vp_slot *slot, uint32_t region) {
  const vp_region_record *record = &slot->regions->list[region];
  if (record->size > LARGEST_DEAD_END || record->has_jumps || record->in_doubt) return false;
  for (const uint16_t *node = slot->regions->members + record->first, *end = node + record->size; node < end; node++)
    VP_EACH_ARC(number, slot->chart, *node) {
      vp_pos to = vp_add(vp_local(slot->chart->cells[*node]), vp_arc_offset(&slot->chart->arcs[*number]));
      if (vp_is_local(to) && vp_region_of_cell(slot, vp_index_of(to)) == region) continue;
      to = vp_add(to, vp_sub(slot->corner, from->slot->corner));
      if (!vp_is_local(to) || vp_region_of_cell(from->slot, vp_index_of(to)) != from->region) return false;
    }
  return true;
}

static uint64_t find_landing(const vp_visit *visit, uint32_t gate, const vp_slot *slot) {
  uint32_t node = vp_node_at(slot->chart, vp_index_of(vp_gate_pos(visit->patch, gate))), count;
  if (node == VP_NO_NODE) return vp_visit_name(slot->serial, 0) | VP_LANDING_ODD;
  vp_membership member = slot->regions->of_node[node];
  uint64_t landing = vp_visit_name(slot->serial, member.region) | member.rank;
  for (const uint16_t *neighbours = vp_gate_neighbours(visit->patch, gate, &count); count--;)
    if (vp_region_of_cell(slot, neighbours[count]) != member.region) return landing | VP_LANDING_ODD;
  return is_dead_end(visit, slot, member.region) ? landing | VP_LANDING_DEAD_END : landing;
}

static void leave_hints(const vp_patch *patch, uint32_t gate, const vp_visit *beyond, uint32_t rank) {
  const vp_slot *slot = beyond->slot;
  const void *places[VP_HINTS] = {slot->chart, &slot->regions->list[beyond->region], beyond->patch,
                                  beyond->distances + (size_t)rank * beyond->gate_count};
  for (int i = 0; i < VP_HINTS; i++)
    atomic_store_explicit(&vp_patch_hints(patch)[gate * VP_HINTS + i],
                          (int32_t)(((intptr_t)places[i] - (intptr_t)patch) / VP_HINT_GRAIN), memory_order_relaxed);
}

static vp_status slot_beyond(vp_quest *quest, const vp_visit *visit, uint32_t gate, vp_slot **slot) {
  VP_TRY(vp_shelf_near(&quest->shelf, quest->runner, visit->slot, vp_gate_pos(visit->patch, gate), slot));
  if ((*slot)->pass != quest->pass) VP_TRY(vp_quest_enter_slot(quest, *slot));
  return (*slot)->chart->levels ? VP_OK : vp_slot_regions(quest->runner, *slot);
}

vp_status vp_quest_land(vp_quest *quest, const vp_visit *visit, uint32_t gate, uint64_t *landing, vp_visit **beyond) {
  vp_slot *slot;
  uint64_t known = *landing;
  VP_TRY(slot_beyond(quest, visit, gate, &slot));
  if (slot->by_cells || slot->chart->levels) return *landing = VP_LANDING_ODD, VP_OK;
  if (known >> 32 != slot->serial) {
    *landing = find_landing(visit, gate, slot);
    atomic_store_explicit(&((vp_patch *)visit->patch)->landings[gate], *landing, memory_order_relaxed);
  }
  if (*landing & VP_LANDING_ODD || (*landing & VP_LANDING_DEAD_END && !slot->goal_count && !quest->tactics.dead_ends))
    return VP_OK;
  VP_TRY(vp_quest_visit(quest, slot, (uint32_t)*landing >> 16, beyond));
  if (*landing != known && (*beyond)->patch) leave_hints(visit->patch, gate, *beyond, *landing & VP_LANDING_RANK);
  return VP_OK;
}

/* The way to a neighbour is not known yet, so it is costed as a roundabout one. With no regions to go by, in a
 * volume, each neighbour is offered. */
static vp_status reach_strays(vp_quest *quest, const vp_patch *patch, const vp_label *through) {
  const vp_slot *slot = through->slot;
  uint32_t count, last = slot->chart->levels ? VP_NO_NODE : vp_region_of_cell(slot, through->cell), own = last;
  for (const uint16_t *neighbours = vp_gate_neighbours(patch, through->via, &count); count--; neighbours++) {
    uint32_t region = slot->chart->levels ? *neighbours : vp_region_of_cell(slot, *neighbours);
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

vp_status vp_quest_pass_by_label(vp_quest *quest, const vp_visit *visit, uint32_t gate) {
  vp_label label = {.cost = (uint32_t)vp_visit_cost(visit, gate) * VP_STEP,
                    .parent = visit->number,
                    .via = gate,
                    .cell = (uint16_t)vp_index_of(vp_gate_pos(visit->patch, gate)),
                    .arrival = VP_BY_GATE};
  if (label.cost > VP_COST_CEILING) return quest->cut = VP_LIMIT_MAX_COST, VP_OK;
  VP_TRY(slot_beyond(quest, visit, gate, &label.slot));
  /* A neighbour may be inside the bounds where the gate is not. */
  quest->strode |= !label.slot->inside;
  VP_TRY(vp_quest_reach(quest, &label, 0));
  return reach_strays(quest, visit->patch, &label);
}
