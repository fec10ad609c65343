#include "search/landing.h"

/* Chunks that are passed on trust are not counted among those that a search takes up, so they must be few. */
enum { LARGEST_DEAD_END = 64, MOST_VISITS_ON_TRUST = 256 };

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

void vp_landing_leave_hints(const vp_patch *patch, uint32_t gate, const vp_patch *beyond,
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

static void renew_trust(vp_kind *kind, vp_patch *patch, vp_pos corner, uint64_t now) {
  if (patch->trusted_at == now) return;
  if (!vp_undisturbed(kind, vp_box_grow(vp_chunk_box(vp_chunk_of(corner)), kind->rules.move_reach), patch->trusted_at))
    patch->trusted = 0;
  patch->trusted_at = now;
}

/* Brings a gate's landing up to date. */
static uint64_t settle(const vp_world *world, border b, uint64_t known) {
  if (known >> 32 == b.beyond->serial) return known;
  uint64_t landing = find_landing(b);
  vp_landing_leave(b.patch, b.gate, landing);
  if (!world->monitor) ((vp_patch *)b.patch)->trusted &= ~((uint64_t)1 << b.gate);
  return landing;
}

/* Leaves the hints for a landing that is not odd, and with `trusts` trusts it, as far as that can be done yet. */
static void pave(border b, uint64_t landing, bool is_new, bool trusts) {
  vp_region_record *record = &vp_known_regions(b.beyond)->list[(uint32_t)landing >> 16];
  const vp_patch *beyond = atomic_load_explicit(&record->patch, memory_order_acquire);
  if (!(landing & VP_LANDING_DEAD_END)) {
    if (!beyond || beyond == &vp_no_patch) return;
    if (is_new || beyond != patch_beyond(b.patch, b.gate))
      vp_landing_leave_hints(
          b.patch, b.gate, beyond,
          (const void *[VP_HINTS]){vp_patch_distances(beyond) + (landing & VP_LANDING_RANK) * beyond->gate_count,
                                   beyond, &record->patch, &b.beyond->serial});
    trusts = trusts && beyond == patch_beyond(b.patch, b.gate);
  }
  if (trusts) ((vp_patch *)b.patch)->trusted |= (uint64_t)1 << b.gate;
}

static vp_status look_beyond(vp_quest *quest, const vp_visit *visit, uint32_t gate, vp_landed *landed) {
  vp_slot *slot;
  vp_visit *beyond = NULL;
  uint64_t known = landed->landing;
  VP_TRY(slot_beyond(quest, visit, gate, &slot));
  landed->landing = VP_LANDING_ODD;
  if (slot->by_cells || slot->chart->levels) return VP_OK;
  border b = {visit->patch, visit->region, gate, slot->chart};
  uint64_t landing = settle(quest->kind->world, b, known);
  if (landing & VP_LANDING_ODD) return VP_OK;
  if (!(landing & VP_LANDING_DEAD_END) || slot->goal_count || quest->tactics.dead_ends)
    VP_TRY(vp_quest_visit(quest, slot, (uint32_t)landing >> 16, &beyond));
  /* A chart that could not be cached has raised the kind's `invalidations`. */
  pave(b, landing, landing != known, quest->trusts && quest->kind->invalidations + 1 == quest->still_at);
  if (!beyond || !beyond->district) *landed = (vp_landed){landing, beyond};
  return VP_OK;
}

vp_status vp_quest_land(vp_quest *quest, const vp_visit *visit, uint32_t gate, vp_landed *landed) {
  vp_pos corner = vp_corner_of(vp_chunk_of(vp_visit_gate_pos(visit, gate)));
  if (quest->trusts) renew_trust(quest->kind, (vp_patch *)visit->patch, visit->corner, quest->still_at);
  if (!quest->trusts || !(visit->patch->trusted >> gate & 1) || vp_box_has(quest->goal_corners, corner) ||
      quest->visits.list.count > MOST_VISITS_ON_TRUST)
    return look_beyond(quest, visit, gate, landed);
  if (landed->landing & VP_LANDING_DEAD_END) return VP_OK;
  landed->visit = vp_quest_start_trusted(quest, landed->landing & ~(uint64_t)VP_LANDING_RANK, corner,
                                         patch_beyond(visit->patch, gate));
  return landed->visit ? VP_OK : VP_NO_MEMORY;
}

static void prepare_gates(vp_kind *kind, vp_pos corner, border b) {
  bool trusts = !kind->world->monitor;
  if (trusts) renew_trust(kind, (vp_patch *)b.patch, corner, kind->invalidations + 1);
  for (b.gate = 0; b.gate < b.patch->gate_count; b.gate++) {
    b.beyond = vp_chart_sound(kind, vp_chunk_of(vp_add(corner, vp_gate_pos(b.patch, b.gate))), false);
    if (!b.beyond || b.beyond->levels || !vp_known_regions(b.beyond)) continue;
    uint64_t known = vp_landing_known(vp_patch_landings(b.patch), b.gate), landing = settle(kind->world, b, known);
    if (!(landing & VP_LANDING_ODD)) pave(b, landing, landing != known, trusts);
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
