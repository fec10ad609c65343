#include "search/landing.h"

enum { LARGEST_DEAD_END = 64 };

/* A gate of one region's patch, and the chart that it leads into, which has its regions. */
typedef struct {
  const vp_patch *patch;
  uint32_t region, gate;
  const vp_chart *beyond;
} border;

static bool is_dead_end(border b, uint32_t region) {
  const vp_regions *regions = vp_known_regions(b.beyond);
  const vp_region_record *record = &regions->list[region];
  vp_pos corner = vp_corner_of(vp_chunk_of(vp_gate_pos(b.patch, b.gate)));
  if (record->size > LARGEST_DEAD_END || record->has_jumps || record->in_doubt) return false;
  for (const uint16_t *node = regions->members + record->first, *end = node + record->size; node < end; node++)
    VP_EACH_ARC(number, b.beyond, *node) {
      vp_pos to = vp_add(vp_local(b.beyond->cells[*node]), vp_arc_offset(&b.beyond->arcs[*number]));
      if (vp_is_local(to) && vp_region_at(b.beyond, vp_index_of(to)) == region) continue;
      to = vp_add(to, corner);
      if (!vp_is_local(to) || vp_region_at(b.patch->chart, vp_index_of(to)) != b.region) return false;
    }
  return true;
}

static uint64_t find_landing(border b) {
  uint32_t cell = vp_index_of(vp_gate_pos(b.patch, b.gate));
  vp_strays strays = vp_strays_of(b.patch, b.gate, b.beyond);
  if (vp_node_at(b.beyond, cell) == VP_NO_NODE || vp_next_stray(&strays))
    return vp_visit_name(b.beyond->serial, 0) | VP_LANDING_ODD;
  vp_membership member = vp_member_at(b.beyond, cell);
  return vp_visit_name(b.beyond->serial, member.region) | member.rank |
         (is_dead_end(b, member.region) ? VP_LANDING_DEAD_END : 0);
}

static ALWAYS_INLINE vp_status slot_beyond(vp_quest *quest, const vp_visit *visit, uint32_t gate, vp_slot **slot) {
  VP_TRY(vp_shelf_fetch(&quest->shelf, quest->runner, vp_chunk_of(vp_visit_gate_pos(visit, gate)), slot));
  if ((*slot)->pass != quest->pass) VP_TRY(vp_quest_enter_slot(quest, *slot));
  return (*slot)->regions || (*slot)->chart->levels ? VP_OK : vp_slot_regions(quest->runner, *slot);
}

/* Brings a gate's landing up to date. */
static uint64_t settle(border b, uint64_t known) {
  if (known >> 32 == b.beyond->serial) return known;
  uint64_t landing = find_landing(b);
  vp_landing_leave(b.patch, b.gate, landing);
  return landing;
}

vp_status vp_quest_land(vp_quest *quest, const vp_visit *visit, uint32_t gate, vp_landed *landed) {
  vp_slot *slot;
  vp_visit *beyond = NULL;
  uint64_t known = landed->landing;
  VP_TRY(slot_beyond(quest, visit, gate, &slot));
  landed->landing = VP_LANDING_ODD;
  if (slot->by_cells || slot->chart->levels) return VP_OK;
  border b = {visit->patch, visit->region, gate, slot->chart};
  uint64_t landing = settle(b, known);
  if (landing & VP_LANDING_ODD) return VP_OK;
  if (!(landing & VP_LANDING_DEAD_END) || slot->goal_count || quest->tactics.dead_ends)
    VP_TRY(vp_quest_visit(quest, slot, (uint32_t)landing >> 16, &beyond));
  if (!beyond || !beyond->district) *landed = (vp_landed){landing, beyond};
  return VP_OK;
}

static void prepare_gates(vp_kind *kind, vp_pos corner, border b) {
  for (b.gate = 0; b.gate < b.patch->gate_count; b.gate++) {
    b.beyond = vp_chart_sound(kind, vp_chunk_of(vp_add(corner, vp_gate_pos(b.patch, b.gate))), false);
    if (!b.beyond || b.beyond->levels || !vp_known_regions(b.beyond)) continue;
    settle(b, vp_landing_known(vp_patch_landings(b.patch), b.gate));
  }
}

void vp_prepare_landings(vp_kind *kind, vp_pos chunk) {
  vp_lock(kind->world);
  const vp_chart *chart = vp_chart_sound(kind, chunk, false);
  vp_regions *regions = chart ? vp_known_regions(chart) : NULL;
  for (uint32_t region = 0; regions && region < regions->count; region++) {
    const vp_patch *patch = atomic_load_explicit(&regions->list[region].patch, memory_order_acquire);
    if (patch && patch != &vp_no_patch)
      prepare_gates(kind, vp_corner_of(chunk), (border){.patch = patch, .region = region});
  }
  vp_unlock(kind->world);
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
  uint64_t landing = vp_landing_known(vp_patch_landings(visit->patch), gate);
  return visit->district || vp_landing_is_whole(landing, label.slot->serial)
             ? VP_OK
             : reach_strays(quest, visit->patch, &label);
}
