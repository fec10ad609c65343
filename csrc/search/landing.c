#include "search/landing.h"

/* Chunks that are passed on trust are not counted among those that a search takes up, so they must be few. */
enum { LARGEST_DEAD_END = 64, MOST_VISITS_ON_TRUST = 256 };

static bool is_dead_end(const vp_visit *from, const vp_slot *slot, uint32_t region) {
  const vp_region_record *record = &slot->regions->list[region];
  if (record->size > LARGEST_DEAD_END || record->has_jumps || record->in_doubt) return false;
  for (const uint16_t *node = slot->regions->members + record->first, *end = node + record->size; node < end; node++)
    VP_EACH_ARC(number, slot->chart, *node) {
      vp_pos to = vp_add(vp_local(slot->chart->cells[*node]), vp_arc_offset(&slot->chart->arcs[*number]));
      if (vp_is_local(to) && vp_region_at(slot->chart, vp_index_of(to)) == region) continue;
      to = vp_add(to, vp_sub(slot->corner, from->corner));
      if (!vp_is_local(to) || vp_region_at(from->patch->chart, vp_index_of(to)) != from->region) return false;
    }
  return true;
}

static uint64_t find_landing(const vp_visit *visit, uint32_t gate, const vp_slot *slot) {
  uint32_t node = vp_node_at(slot->chart, vp_index_of(vp_gate_pos(visit->patch, gate)));
  vp_strays strays = vp_strays_of(visit->patch, gate, slot->chart);
  if (node == VP_NO_NODE || vp_next_stray(&strays)) return vp_visit_name(slot->serial, 0) | VP_LANDING_ODD;
  vp_membership member = slot->regions->of_node[node];
  return vp_visit_name(slot->serial, member.region) | member.rank |
         (is_dead_end(visit, slot, member.region) ? VP_LANDING_DEAD_END : 0);
}

void vp_landing_leave_hints(const vp_patch *patch, uint32_t gate, const vp_visit *beyond,
                            const void *const places[VP_HINTS]) {
  for (int i = 0; i < VP_HINTS; i++) {
    int32_t hint = (int32_t)(((intptr_t)places[i] - (intptr_t)patch) / VP_HINT_GRAIN);
    if (i == VP_HINT_HEAD) hint = (hint & ~1) | (vp_patch_head_size(beyond->gate_count) > (size_t)64 * VP_SHORT_HEAD);
    atomic_store_explicit(&vp_patch_hints(patch)[gate * VP_HINTS + i], hint, memory_order_relaxed);
  }
}

static ALWAYS_INLINE vp_status slot_beyond(vp_quest *quest, const vp_visit *visit, uint32_t gate, vp_slot **slot) {
  VP_TRY(vp_shelf_fetch(&quest->shelf, quest->runner, vp_chunk_of(vp_visit_gate_pos(visit, gate)), slot));
  if ((*slot)->pass != quest->pass) VP_TRY(vp_quest_enter_slot(quest, *slot));
  return (*slot)->regions || (*slot)->chart->levels ? VP_OK : vp_slot_regions(quest->runner, *slot);
}

static const vp_patch *patch_beyond(const vp_patch *patch, uint32_t gate) {
  return vp_hinted(patch, vp_hint_of(vp_patch_hints(patch), gate, VP_HINT_HEAD) & ~1, 0);
}

static bool is_trusted(const vp_quest *quest, const vp_visit *visit, uint32_t gate) {
  vp_patch *patch = (vp_patch *)visit->patch;
  if (patch->trusted_at != quest->still_at) {
    vp_box near = vp_box_grow(vp_chunk_box(vp_chunk_of(visit->corner)), quest->kind->rules.move_reach);
    if (!vp_undisturbed(quest->kind, near, patch->trusted_at)) patch->trusted = 0;
    patch->trusted_at = quest->still_at;
  }
  return patch->trusted >> gate & 1;
}

/* `beyond` is NULL for a dead end. A chart that could not be cached has raised the kind's `invalidations`. */
static void trust(const vp_quest *quest, const vp_visit *visit, uint32_t gate, const vp_patch *beyond) {
  if (quest->trusts && quest->kind->invalidations + 1 == quest->still_at &&
      (!beyond || beyond == patch_beyond(visit->patch, gate)))
    ((vp_patch *)visit->patch)->trusted |= (uint64_t)1 << gate;
}

static vp_status look_beyond(vp_quest *quest, const vp_visit *visit, uint32_t gate, vp_landed *landed) {
  vp_slot *slot;
  vp_visit *beyond;
  uint64_t landing = landed->landing;
  VP_TRY(slot_beyond(quest, visit, gate, &slot));
  landed->landing = VP_LANDING_ODD;
  if (slot->by_cells || slot->chart->levels) return VP_OK;
  bool is_new = landing >> 32 != slot->serial;
  if (is_new) vp_landing_leave(visit->patch, gate, landing = find_landing(visit, gate, slot));
  if (is_new && !quest->kind->world->monitor) ((vp_patch *)visit->patch)->trusted &= ~((uint64_t)1 << gate);
  if (landing & VP_LANDING_ODD) return VP_OK;
  if (landing & VP_LANDING_DEAD_END) trust(quest, visit, gate, NULL);
  if (landing & VP_LANDING_DEAD_END && !slot->goal_count && !quest->tactics.dead_ends)
    return landed->landing = landing, VP_OK;
  uint32_t region = (uint32_t)landing >> 16;
  VP_TRY(vp_quest_visit(quest, slot, region, &beyond));
  if (beyond->district) return VP_OK;
  *landed = (vp_landed){landing, beyond};
  if (!beyond->patch) return VP_OK;
  if (is_new || beyond->patch != patch_beyond(visit->patch, gate))
    vp_landing_leave_hints(visit->patch, gate, beyond,
                           (const void *[VP_HINTS]){vp_visit_row(beyond, landing & VP_LANDING_RANK), beyond->patch,
                                                    &slot->regions->list[region].patch, &slot->chart->serial});
  trust(quest, visit, gate, beyond->patch);
  return VP_OK;
}

vp_status vp_quest_land(vp_quest *quest, const vp_visit *visit, uint32_t gate, vp_landed *landed) {
  vp_pos corner = vp_corner_of(vp_chunk_of(vp_visit_gate_pos(visit, gate)));
  if (!quest->trusts || !is_trusted(quest, visit, gate) || vp_box_has(quest->goal_corners, corner) ||
      quest->visits.list.count > MOST_VISITS_ON_TRUST)
    return look_beyond(quest, visit, gate, landed);
  if (landed->landing & VP_LANDING_DEAD_END) return VP_OK;
  landed->visit = vp_quest_start_trusted(quest, landed->landing & ~(uint64_t)VP_LANDING_RANK, corner,
                                         patch_beyond(visit->patch, gate));
  return landed->visit ? VP_OK : VP_NO_MEMORY;
}

static vp_status reach_strays(vp_quest *quest, const vp_patch *patch, const vp_label *through) {
  for (vp_strays strays = vp_strays_of(patch, through->via, through->slot->chart); vp_next_stray(&strays);) {
    vp_label stray = *through;
    stray.cell = (uint16_t)strays.cell;
    stray.arrival = VP_BY_STRAY;
    stray.cost += strays.detour * VP_ONE;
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
  return visit->district ? VP_OK : reach_strays(quest, visit->patch, &label);
}
