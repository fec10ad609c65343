/* Builds a patch. The distances to all its gates are found together, a vector lane for each gate. */
#include "graph/patch.h"

#include <string.h>

enum {
  COARSEST_SHIFT = 6, /* keeps a crossing's cost, added to a path's, within 31 bits */
  MOST_EXITS = 1024,
  EXIT_TABLE = 2 * MOST_EXITS
};

vp_patch vp_no_patch;

/* An arc that leaves the region. */
typedef struct {
  uint32_t rank, cost, exit, place;
} leaving;

typedef struct {
  const vp_rules *rules;
  const vp_chart *chart;
  const vp_regions *regions;
  uint32_t region, size;
  uint32_t *first,
      *inner; /* the arcs that stay: their number << 16 | their place in the list << 12 | their target's rank */
  uint16_t *orders;
  leaving *leavings;
  uint32_t leaving_count, exit_count;
  vp_exit exits[MOST_EXITS];
  uint32_t table_mask;
  uint16_t table[EXIT_TABLE]; /* exit + 1, by hash */
} drawing;

static uint16_t *exit_slot(drawing *d, vp_pos to) {
  uint32_t i = (uint32_t)(to.x + 37 * to.z + 331 * to.y) & d->table_mask;
  while (d->table[i] && !vp_same(d->exits[d->table[i] - 1].to, to)) i = (i + 1) & d->table_mask;
  return &d->table[i];
}

static uint32_t factor_of(const vp_rules *rules, const vp_arc *arc) {
  const vp_way *way = &rules->ways.items[arc->way];
  if (arc->edit || way->rise_cost || !way->cost) return 0;
  return 1 + (uint32_t)(((uint64_t)arc->cost * 16 + way->cost / 2) / way->cost);
}

static bool note_leaving(drawing *d, uint32_t rank, uint32_t place, const vp_arc *arc, vp_pos to, uint32_t side) {
  uint16_t *slot = exit_slot(d, to);
  if (!*slot) {
    if (d->exit_count > d->table_mask / 2) return false;
    d->exits[d->exit_count++] = (vp_exit){.to = to, .side = side};
    *slot = (uint16_t)d->exit_count;
  }
  d->exits[*slot - 1].level_moves += !arc->dy;
  if (!d->exits[*slot - 1].factor) d->exits[*slot - 1].factor = factor_of(d->rules, arc);
  d->leavings[d->leaving_count++] = (leaving){rank, arc->cost, *slot - 1u, place};
  return true;
}

static uint32_t side_of_chunk(vp_pos to) {
  vp_pos chunk = vp_chunk_of(to);
  return 1u << 31 | (uint32_t)(chunk.x & 255) | (uint32_t)(chunk.y & 255) << 8 | (uint32_t)(chunk.z & 255) << 16;
}

/* False if the region has too many exits. */
static bool sort_arcs(drawing *d) {
  const vp_chart *chart = d->chart;
  const uint16_t *members = d->regions->members + d->regions->list[d->region].first;
  uint32_t count = 0;
  for (uint32_t rank = 0; rank < d->size; rank++) {
    vp_pos pos = vp_local(chart->cells[members[rank]]);
    uint32_t place = 0;
    d->first[rank] = count;
    VP_EACH_ARC(number, chart, members[rank]) {
      const vp_arc *arc = &chart->arcs[*number];
      vp_pos to = vp_add(pos, vp_arc_offset(arc));
      uint32_t node = vp_is_local(to) ? vp_node_at(chart, vp_index_of(to)) : VP_NO_NODE;
      vp_membership target = node == VP_NO_NODE ? (vp_membership){UINT16_MAX, 0} : d->regions->of_node[node];
      if (target.region == d->region)
        d->inner[count++] = *number << 16 | place << 12 | target.rank;
      else if (!note_leaving(d, rank, place, arc, to, node == VP_NO_NODE ? side_of_chunk(to) : target.region))
        return false;
      place = (place + 1) & VP_ARC_MASK;
    }
  }
  d->first[d->size] = count;
  return true;
}

/* Orders the members by z and then x, rising and falling: on a surface, distances then spread a whole quadrant in
 * one sweep. Members come sorted by z already. */
static void order_members(drawing *d) {
  const uint16_t *members = d->regions->members + d->regions->list[d->region].first, *cells = d->chart->cells;
  for (uint32_t start = 0, end = 0; start < d->size; start = end) {
    uint16_t next[VP_CHUNK + 1] = {0};
    for (; end < d->size && cells[members[end]] >> 8 == cells[members[start]] >> 8; end++)
      next[(cells[members[end]] & 15) + 1]++;
    for (int x = 1; x < VP_CHUNK; x++) next[x] += next[x - 1];
    for (uint32_t rank = start; rank < end; rank++) {
      uint32_t place = next[cells[members[rank]] & 15]++;
      d->orders[start + place] = d->orders[d->size + end - 1 - place] = (uint16_t)rank;
    }
  }
}

static drawing *start_drawing(vp_asker *asker, const vp_chart *chart, const vp_regions *regions, uint32_t region) {
  const vp_region_record *record = &regions->list[region];
  size_t arcs = 0;
  for (uint32_t rank = 0; rank < record->size; rank++)
    arcs += vp_arcs_of(chart, regions->members[record->first + rank])[0];
  vp_workshop_reset(asker);
  asker->builds++;
  drawing *d = vp_workshop_take(asker, sizeof *d);
  if (!d) return NULL;
  d->rules = &asker->kind->rules;
  d->chart = chart, d->regions = regions, d->region = region, d->size = record->size;
  d->leaving_count = d->exit_count = 0;
  d->first = vp_workshop_take(asker, (d->size + 1) * sizeof *d->first);
  d->inner = vp_workshop_take(asker, arcs * sizeof *d->inner);
  d->leavings = vp_workshop_take(asker, arcs * sizeof *d->leavings);
  d->table_mask = arcs < 64 ? 127 : arcs < 4096 ? EXIT_TABLE / 2 - 1 : EXIT_TABLE - 1;
  memset(d->table, 0, (d->table_mask + 1) * sizeof *d->table);
  d->orders = vp_workshop_take(asker, sizeof *d->orders * 2 * d->size);
  if (!d->first || !d->inner || !d->leavings || !d->orders) return NULL;
  order_members(d);
  return d;
}

static uint32_t distance_of(uint32_t cost, uint32_t unit) {
  return (uint32_t)vp_min(VP_FAR >> VP_ARC_BITS, vp_patch_steps(cost, unit)) << VP_ARC_BITS;
}

/* Distances in the making, with whole vectors of lanes. */
typedef struct {
  uint32_t gates, lanes;
  uint16_t *distances;
  uint32_t *arcs, *steps;
} survey;

/* One try at a unit. False if some distance does not fit. */
static bool measure(vp_asker *asker, const drawing *d, const survey *s, uint32_t unit) {
  size_t count = (size_t)d->size * s->lanes;
  for (size_t i = 0; i < count; i++) s->distances[i] = VP_FAR;
  for (uint32_t i = 0; i < d->leaving_count; i++) {
    uint32_t gate = d->exits[d->leavings[i].exit].gate;
    if (gate == UINT32_MAX) continue;
    uint16_t *distance = &s->distances[d->leavings[i].rank * s->lanes + gate];
    *distance = (uint16_t)vp_min(*distance, (int32_t)(distance_of(d->leavings[i].cost, unit) | d->leavings[i].place));
  }
  for (uint32_t i = 0; d->size > 1 && i < d->chart->arc_count; i++)
    s->steps[i] = distance_of(d->chart->arcs[i].cost, unit) << 16;
  for (uint32_t i = 0; i < d->first[d->size]; i++)
    s->arcs[i] = s->steps[d->inner[i] >> 16] | (d->inner[i] & 0xf000) << 4 | (d->inner[i] & 0xfff);
  asker->kind->world->lanes->relax(
      &(vp_lane_graph){d->first, s->arcs, {d->orders, d->orders + d->size}, d->size, s->lanes}, s->distances);
  uint32_t far = 0;
  for (size_t i = 0; i < count; i++) far += s->distances[i] == VP_FAR;
  return far == d->size * (s->lanes - s->gates);
}

/* Places are read a vector past their end, which must not touch what other threads write. */
static size_t landings_at(size_t gates) {
  return (sizeof(vp_patch) + (3 * gates + VP_LANES - 1) * sizeof(int16_t) + 7) / 8 * 8;
}

size_t vp_patch_head_size(size_t gates) {
  return landings_at(gates) + gates * (sizeof(uint64_t) + VP_HINTS * sizeof(int32_t));
}

void vp_patch_start(vp_patch *patch, size_t gates, size_t distances_at) {
  memset(patch, 0, vp_patch_head_size(gates));
  patch->distances_at = (uint32_t)distances_at;
  patch->landings_at = (uint16_t)landings_at(gates);
  patch->gate_count = (uint8_t)gates;
}

void vp_gate_place(vp_patch *patch, uint32_t gate, vp_pos pos) {
  int16_t *x = patch->places + gate;
  x[0] = (int16_t)pos.x, x[patch->gate_count] = (int16_t)pos.y, x[(size_t)2 * patch->gate_count] = (int16_t)pos.z;
}

static bool leads_its_gate(const vp_exit *chosen, uint32_t i) { return !i || chosen[i].gate != chosen[i - 1].gate; }

static vp_patch *pack(vp_memory *memory, const drawing *d, const survey *s, const vp_exit *chosen, uint32_t count) {
  size_t gates = s->gates, rows = d->size * gates;
  size_t distances_at = vp_patch_head_size(gates) + (1 + count) * sizeof(uint16_t);
  vp_patch *patch = vp_alloc(memory, distances_at + (rows + VP_TOLL_LANES) * sizeof(uint16_t));
  if (!patch) return NULL;
  vp_patch_start(patch, gates, distances_at);
  uint16_t *starts = vp_patch_neighbour_starts(patch), *distances = vp_patch_distances(patch);
  uint16_t end = (uint16_t)(gates + 1);
  for (uint32_t i = 0; i < count; i++) {
    vp_pos to = chosen[i].to;
    uint32_t gate = chosen[i].gate;
    if (leads_its_gate(chosen, i)) {
      vp_gate_place(patch, gate, to);
      starts[gate] = end;
    } else {
      starts[end++] = (uint16_t)vp_index_of(to);
    }
  }
  starts[gates] = end;
  for (size_t rank = 0; rank < d->size; rank++)
    for (size_t lane = 0; lane < s->lanes; lane += VP_LANES)
      memcpy(distances + rank * gates + lane, s->distances + rank * s->lanes + lane, VP_LANES * sizeof *distances);
  memset(distances + rows, 0, VP_TOLL_LANES * sizeof *distances);
  return patch;
}

/* `chosen` are the exits sorted by gate, each gate's own cell first. */
static vp_patch *draw(vp_asker *asker, drawing *d, const vp_exit *chosen, uint32_t chosen_count, uint32_t gates) {
  survey s = {.gates = gates, .lanes = (gates + VP_LANES - 1) / VP_LANES * VP_LANES};
  s.distances = vp_workshop_take(asker, (size_t)d->size * s.lanes * sizeof *s.distances);
  s.arcs = vp_workshop_take(asker, ((size_t)d->first[d->size] + d->chart->arc_count) * sizeof *s.arcs);
  if (!s.distances || !s.arcs) return NULL;
  s.steps = s.arcs + d->first[d->size];
  for (uint32_t i = 0; i < d->exit_count; i++) d->exits[i].gate = UINT32_MAX;
  for (uint32_t i = 0; i < chosen_count; i++)
    if (leads_its_gate(chosen, i)) d->exits[*exit_slot(d, chosen[i].to) - 1].gate = chosen[i].gate;
  uint8_t shift = 0;
  while (!measure(asker, d, &s, VP_STEP << shift))
    if ((shift += 2) > COARSEST_SHIFT) return &vp_no_patch;
  vp_patch *patch = pack(&asker->kind->world->memory, d, &s, chosen, chosen_count);
  if (patch) patch->shift = shift;
  return patch;
}

static void sort_by_side(const vp_exit *exits, uint32_t count, vp_exit *sorted, vp_exit *left) {
  memcpy(left, exits, count * sizeof *left);
  while (count) {
    uint32_t side = left[0].side, kept = 0;
    for (uint32_t i = 0; i < count; i++) *(left[i].side == side ? sorted++ : &left[kept++]) = left[i];
    count = kept;
  }
}

static vp_patch *make(vp_asker *asker, const vp_chart *chart, const vp_regions *regions, uint32_t region) {
  if (regions->list[region].has_jumps || chart->arc_count > UINT16_MAX) return &vp_no_patch;
  drawing *d = start_drawing(asker, chart, regions, region);
  vp_exit *chosen = vp_workshop_take(asker, sizeof *chosen * 2 * MOST_EXITS);
  if (!d || !chosen) return NULL;
  if (!sort_arcs(d)) return &vp_no_patch;
  sort_by_side(d->exits, d->exit_count, chosen, chosen + MOST_EXITS);
  uint32_t gates = vp_choose_gates(chosen, d->exit_count, chosen + MOST_EXITS);
  return gates > VP_MOST_GATES ? &vp_no_patch : draw(asker, d, chosen, d->exit_count, gates);
}

vp_patch *vp_patch_build(vp_asker *asker, const vp_chart *chart, vp_regions *regions, uint32_t region) {
  vp_patch *patch = make(asker, chart, regions, region), *first;
  if (patch == &vp_no_patch) atomic_store_explicit(&regions->list[region].patch, patch, memory_order_release);
  return patch && patch != &vp_no_patch
             ? VP_PUBLISH(&asker->kind->world->memory, &regions->list[region].patch, patch, first)
             : patch;
}

vp_patch *vp_patch_towards(vp_asker *asker, const vp_chart *chart, const vp_regions *regions, uint32_t region,
                           vp_pos to) {
  drawing *d = start_drawing(asker, chart, regions, region);
  return d && sort_arcs(d) ? draw(asker, d, &(vp_exit){.to = to}, 1, 1) : NULL;
}
