/* Builds a district from its plan. The distances from every lead to every portal are found as a patch's are. */
#include "graph/district.h"

#include <string.h>

enum { COARSEST_SHIFT = 2, SPARE_ROWS = 8 };

static const uint8_t *row_of(const vp_piece *piece, uint32_t rank) {
  return vp_patch_distances(piece->patch) + (size_t)rank * piece->patch->gate_count;
}

/* From a cell of a piece, whose row is given, to the end of a lead. It is never 0, so no way goes round for nothing. */
static uint32_t lead_steps(const vp_piece *piece, const uint8_t *row, const vp_lead *lead, uint32_t shift) {
  uint32_t steps = row[lead->gate] * vp_patch_unit(piece->patch) + lead->detour * (VP_ONE / VP_STEP);
  return (steps + (1u << shift) - 1) >> shift;
}

typedef struct {
  const vp_district_plan *plan;
  uint32_t shift, longest;
  vp_lane_graph graph;
  uint32_t *first;
  vp_lane_arc *arcs;
  uint16_t *order, *distances;
} measuring;

/* Gives the longest arc. */
static uint32_t join_leads(const measuring *m) {
  const vp_district_plan *plan = m->plan;
  uint32_t count = 0, longest = 0;
  for (uint32_t i = 0; i < plan->lead_count; i++) {
    const vp_lead *lead = &plan->leads[i];
    m->first[i] = count;
    if (lead->to & VP_TO_PORTAL) continue;
    const vp_piece *piece = &plan->pieces[lead->to];
    const uint8_t *row = row_of(piece, lead->rank);
    for (uint32_t next = piece->first_lead; next < (uint32_t)piece->first_lead + piece->lead_count; next++) {
      uint32_t steps = lead_steps(piece, row, &plan->leads[next], m->shift);
      longest = steps > longest ? steps : longest;
      m->arcs[count++] = (vp_lane_arc){next * VP_SHEET_LANES, vp_twice(steps)};
    }
    while (count < vp_padded_arcs(count)) m->arcs[count++] = (vp_lane_arc){0, vp_twice(VP_FAR)};
  }
  m->first[plan->lead_count] = count;
  return longest;
}

/* One try at a unit. A distance that does not fit passes for no way at all, but only after one that nearly did not. */
static bool measure(const vp_world *world, measuring *m) {
  const vp_district_plan *plan = m->plan;
  uint32_t longest_arc = join_leads(m);
  if (longest_arc >= VP_FAR) return false;
  world->lanes->clear(&m->graph, m->distances);
  m->graph.order_count = 0;
  for (uint32_t i = 0; i < plan->lead_count; i++)
    if (plan->leads[i].to & VP_TO_PORTAL)
      m->distances[vp_lane_place(&m->graph, i, plan->leads[i].to - VP_TO_PORTAL)] = 0;
    else
      m->order[m->graph.order_count++] = (uint16_t)i;
  m->longest = world->lanes->relax(&m->graph, m->distances);
  return m->longest + longest_arc < VP_FAR;
}

static bool take_scratch(vp_asker *asker, measuring *m) {
  const vp_district_plan *plan = m->plan;
  size_t arcs = 0;
  for (uint32_t i = 0; i < plan->lead_count; i++)
    arcs += plan->leads[i].to & VP_TO_PORTAL ? 0 : vp_padded_arcs(plan->pieces[plan->leads[i].to].lead_count);
  vp_workshop_reset(asker);
  m->first = vp_workshop_take(asker, (plan->lead_count + 1u) * sizeof *m->first);
  m->arcs = vp_workshop_take(asker, arcs * sizeof *m->arcs);
  m->order = vp_workshop_take(asker, plan->lead_count * sizeof *m->order);
  m->graph = (vp_lane_graph){m->first, m->arcs, {m->order, m->order}, plan->lead_count, 0, plan->portal_count};
  m->distances = vp_workshop_take(asker, vp_lane_places(&m->graph) * sizeof *m->distances);
  return m->first && m->arcs && m->order && m->distances;
}

/* What every search reads comes first. */
static void lay_out(vp_layout *layout, vp_district *district, const vp_district_plan *plan) {
  size_t portals = plan->portal_count;
  district->plan = *plan;
  district->row_capacity = (uint16_t)(portals + portals / 4 + SPARE_ROWS);
  if (plan->piece_count) {
    size_t rows = (size_t)district->row_capacity * vp_district_stride(district);
    district->gates = vp_layout_add(layout, vp_patch_head_size(portals) + rows);
    district->row_keys = vp_layout_add(layout, district->row_capacity * sizeof *district->row_keys);
    district->table = vp_layout_add(layout, portals * plan->lead_count * sizeof *district->table);
  }
  district->plan.portals = vp_layout_copy(layout, plan->portals, portals * sizeof *plan->portals);
  district->plan.pieces = vp_layout_copy(layout, plan->pieces, plan->piece_count * sizeof *plan->pieces);
  district->plan.leads = vp_layout_copy(layout, plan->leads, plan->lead_count * sizeof *plan->leads);
  district->plan.sources = vp_layout_copy(layout, plan->sources, plan->source_count * sizeof *plan->sources);
}

static void fill(vp_district *district, const measuring *m) {
  const vp_district_plan *plan = m->plan;
  vp_patch_start(district->gates, plan->portal_count, vp_patch_head_size(plan->portal_count));
  district->table_shift = (uint8_t)m->shift;
  /* A way in crosses a member first. Few rows are longer than this, and those only seem a little nearer than they are.
   */
  uint32_t widest = 0;
  for (uint32_t i = 0; i < plan->member_count; i++)
    widest = (uint32_t)vp_max((int32_t)widest, (int32_t)vp_patch_unit(plan->pieces[i].patch) * UINT8_MAX);
  vp_patch_set_unit(district->gates,
                    (uint32_t)vp_max((int32_t)widest, (int32_t)((m->longest << m->shift) + widest / 2)));
  for (uint32_t portal = 0; portal < plan->portal_count; portal++) {
    vp_gate_place(district->gates, portal, vp_target_pos(plan->portals[portal].end));
    const uint16_t *column = m->distances + vp_lane_place(&m->graph, 0, portal);
    for (size_t lead = 0; lead < plan->lead_count; lead++)
      district->table[(size_t)portal * plan->lead_count + lead] = column[lead * VP_SHEET_LANES];
  }
}

vp_district *vp_district_build(vp_asker *asker, const vp_district_plan *plan) {
  vp_world *world = asker->kind->world;
  measuring m = {.plan = plan};
  vp_district_plan refused = {.sources = plan->sources, .source_count = plan->source_count};
  asker->builds++;
  if (!take_scratch(asker, &m)) return NULL;
  while (m.shift <= COARSEST_SHIFT && !measure(world, &m)) m.shift++;
  if (m.shift > COARSEST_SHIFT) plan = &refused;
  vp_district measured = {0};
  vp_layout layout = {NULL, sizeof measured};
  lay_out(&layout, &measured, plan);
  vp_district *district = vp_alloc(&world->memory, layout.size);
  if (!district) return NULL;
  memset(district, 0, sizeof *district);
  atomic_init(&district->refs, 1);

  district->serial = vp_next_serial(world);
  lay_out(&(vp_layout){(char *)district, sizeof *district}, district, plan);
  if (district->gates) fill(district, &m);
  return district;
}

const vp_piece *vp_district_piece(const vp_district *district, const vp_chart *chart, uint32_t region) {
  const vp_piece *piece = district->plan.pieces;
  while (piece->chart != chart || piece->region != region) piece++;
  return piece;
}

const vp_lead *vp_district_best_lead(const vp_district *district, const vp_piece *piece, uint32_t rank, uint32_t portal,
                                     uint32_t *steps) {
  const vp_lead *leads = district->plan.leads + piece->first_lead;
  const uint8_t *row = row_of(piece, rank);
  const uint16_t *beyond = district->table + (size_t)portal * district->plan.lead_count + piece->first_lead;
  uint64_t least = UINT64_MAX;
  for (uint32_t i = 0; i < piece->lead_count; i++) {
    uint64_t whole =
        beyond[i] == VP_FAR ? UINT32_MAX : beyond[i] + lead_steps(piece, row, &leads[i], district->table_shift);
    least = (whole << 32 | i) < least ? whole << 32 | i : least;
  }
  *steps = lead_steps(piece, row, &leads[(uint32_t)least], 0);
  return &leads[(uint32_t)least];
}

void vp_district_write_row(const vp_district *district, const vp_piece *piece, uint32_t rank, uint8_t *row) {
  const uint16_t *beyond = district->table + piece->first_lead;
  const uint8_t *own = row_of(piece, rank);
  uint32_t unit = vp_patch_unit(district->gates);
  uint16_t steps[VP_MOST_LEADS];
  for (uint32_t i = 0; i < piece->lead_count; i++)
    steps[i] = (uint16_t)vp_min(
        VP_FAR, (int32_t)lead_steps(piece, own, &district->plan.leads[piece->first_lead + i], district->table_shift));
  memset(row, 0, vp_district_stride(district));
  for (uint32_t portal = 0; portal < district->plan.portal_count; portal++, beyond += district->plan.lead_count) {
    uint16_t least = UINT16_MAX;
    for (uint32_t i = 0; i < piece->lead_count; i++) {
      uint16_t whole = (uint16_t)(steps[i] + beyond[i]);
      least = whole < least ? whole : least;
    }
    row[portal] =
        (uint8_t)vp_clamp((int32_t)((((uint32_t)least << district->table_shift) + unit / 2) / unit), 1, UINT8_MAX);
  }
}

uint32_t vp_district_keep_row(vp_world *world, vp_district *district, const vp_piece *piece, uint32_t rank) {
  uint32_t key = (uint32_t)(piece - district->plan.pieces) << 16 | rank, number = 0;
  vp_lock(world);
  while (number < district->row_count && district->row_keys[number] != key) number++;
  if (number == district->row_count && number < district->row_capacity) {
    vp_district_write_row(district, piece, rank,
                          vp_patch_distances(district->gates) + (size_t)number * vp_district_stride(district));
    district->row_keys[district->row_count++] = key;
  }
  vp_unlock(world);
  return number < district->row_capacity ? number : VP_NO_NODE;
}
