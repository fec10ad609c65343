#include "search/canvass.h"

#include "search/landing.h"

typedef struct {
  vp_canvass *canvass;
  vp_chart_provider provider;
  vp_runner *runner;
} canvasser;

static void note_source(vp_canvass *c, vp_placed_chart at) {
  vp_target corner = vp_target_of(vp_sub(at.corner, c->block.min));
  uint32_t i = c->plan.source_count;
  while (i && !vp_same(vp_target_pos(c->sources[i - 1].corner), vp_target_pos(corner))) i--;
  if (i) return;
  c->overflowed |= c->plan.source_count == VP_MOST_SOURCES;
  if (!c->overflowed) c->sources[c->plan.source_count++] = (vp_source){corner, at.chart->serial};
}

static uint16_t piece_for(vp_canvass *c, vp_placed_chart at, uint32_t region, vp_patch *patch) {
  uint32_t i = 0;
  while (i < c->piece_count && c->found_pieces[i].patch != patch) i++;
  c->overflowed |= i == VP_MOST_PIECES;
  if (i == c->piece_count && !c->overflowed)
    c->found_pieces[c->piece_count++] =
        (vp_found_piece){.at = at,
                         .patch = patch,
                         .region = (uint16_t)region,
                         .is_broad = vp_known_regions(at.chart)->list[region].size >= VP_BROAD_REGION};
  return (uint16_t)i;
}

static vp_status add_lead(const canvasser *who, vp_found_lead lead) {
  vp_canvass *c = who->canvass;
  vp_placed_chart at = lead.at;
  lead.to = VP_TO_PORTAL;
  if (!at.chart->levels) {

    bool is_broad = vp_known_regions(at.chart)->list[lead.member.region].size >= VP_BROAD_REGION;
    if (vp_box_has(is_broad ? c->block : vp_block_outskirts(c->block), at.corner)) {
      vp_patch *patch = vp_patch_of(&who->runner->asker, at.chart, vp_known_regions(at.chart), lead.member.region);
      if (!patch) return VP_NO_MEMORY;
      VP_TRY(vp_runner_check(who->runner));
      if (patch != &vp_no_patch) lead.to = piece_for(c, at, lead.member.region, patch);
    }
  }
  c->overflowed |= c->lead_count == VP_MOST_LEADS;
  if (!c->overflowed) c->found_leads[c->lead_count++] = lead;
  return VP_OK;
}

static vp_status add_lead_to_cell(const canvasser *who, vp_found_lead lead) {
  uint32_t node = vp_node_at(lead.at.chart, lead.cell);
  if (node == VP_NO_NODE) return VP_OK;
  if (!lead.at.chart->levels) lead.member = vp_known_regions(lead.at.chart)->of_node[node];
  return add_lead(who, lead);
}

static vp_status follow_gate(const canvasser *who, uint32_t from, uint32_t gate) {
  const vp_found_piece *piece = &who->canvass->found_pieces[from];
  vp_pos end = vp_gate_pos(piece->patch, gate);
  vp_found_lead lead = {.cell = (uint16_t)vp_index_of(end), .from = (uint16_t)from, .gate = (uint8_t)gate};
  vp_pos chunk = vp_chunk_of(vp_add(piece->at.corner, end));
  lead.at.corner = vp_corner_of(chunk);
  VP_TRY(who->provider.fetch(who->provider.user, chunk, &lead.at.chart));
  const vp_canvass *c = who->canvass;
  if (!c->lead_count || !vp_same(c->found_leads[c->lead_count - 1].at.corner, lead.at.corner))
    note_source(who->canvass, lead.at);
  uint64_t landing = vp_landing_known(vp_patch_landings(piece->patch), gate);
  if (vp_landing_is_whole(landing, lead.at.chart->serial)) {
    lead.member = (vp_membership){(uint16_t)(landing >> 16), landing & VP_LANDING_RANK};
    return add_lead(who, lead);
  }
  VP_TRY(add_lead_to_cell(who, lead));
  for (vp_strays strays = vp_strays_of(piece->patch, gate, lead.at.chart); vp_next_stray(&strays);) {
    lead.cell = (uint16_t)strays.cell, lead.detour = (uint8_t)strays.detour;
    VP_TRY(add_lead_to_cell(who, lead));
  }
  return VP_OK;
}

vp_status vp_canvass_from(vp_canvass *c, vp_chart_provider provider, vp_runner *runner, vp_placed_chart at,
                          uint32_t region, vp_patch *patch) {
  c->block = vp_block_round(at.corner);
  c->overflowed = false;
  c->piece_count = c->lead_count = 0;
  c->plan = (vp_district_plan){.pieces = c->pieces, .leads = c->leads, .portals = c->portals, .sources = c->sources};
  note_source(c, at);
  piece_for(c, at, region, patch);
  for (uint32_t i = 0; i < c->piece_count && !c->overflowed; i++) {
    c->found_pieces[i].first_lead = (uint16_t)c->lead_count;
    for (uint32_t gate = 0; gate < c->found_pieces[i].patch->gate_count && !c->overflowed; gate++)
      VP_TRY(follow_gate(&(canvasser){c, provider, runner}, i, gate));
    c->found_pieces[i].lead_end = (uint16_t)c->lead_count;
  }
  return VP_OK;
}
