#include "graph/drawing.h"

#include <string.h>

/* All zero until the region uses the arc. */
struct vp_coded_arc {
  uint32_t spread, cells; /* its offset, spread out and as a difference of cell indices */
  uint32_t steps, code;   /* twice */
};

static uint16_t *exit_slot(vp_drawing *d, vp_pos to) {
  uint32_t i = (uint32_t)(to.x + 37 * to.z + 331 * to.y) & d->table_mask;
  while (d->table[i] && !vp_same(d->exits[d->table[i] - 1].to, to)) i = (i + 1) & d->table_mask;
  return &d->table[i];
}

static uint32_t factor_of(const vp_rules *rules, const vp_arc *arc) {
  const vp_way *way = &rules->ways.items[arc->way];
  if (arc->edit || way->rise_cost || !way->cost) return 0;
  return 1 + (uint32_t)(((uint64_t)arc->cost * 16 + way->cost / 2) / way->cost);
}

vp_exit *vp_drawing_exit(vp_drawing *d, vp_pos to) { return &d->exits[*exit_slot(d, to) - 1]; }

static uint32_t side_of_chunk(vp_pos to) {
  vp_pos chunk = vp_chunk_of(to);
  return 1u << 31 | (uint32_t)(chunk.x & 255) | (uint32_t)(chunk.y & 255) << 8 | (uint32_t)(chunk.z & 255) << 16;
}

static bool note_leaving(vp_drawing *d, uint32_t rank, uint32_t code, const vp_arc *arc, vp_pos to) {
  uint16_t *slot = exit_slot(d, to);
  if (!*slot) {
    if (d->exit_count > d->table_mask / 2) return false;
    uint32_t node = vp_is_local(to) ? vp_node_at(d->chart, vp_index_of(to)) : VP_NO_NODE;
    d->exits[d->exit_count++] =
        (vp_exit){.to = to, .side = node == VP_NO_NODE ? side_of_chunk(to) : d->regions->of_node[node].region};
    *slot = (uint16_t)d->exit_count;
  }
  vp_exit *exit = &d->exits[*slot - 1];
  exit->level_moves += !arc->dy;
  if (!exit->factor) exit->factor = factor_of(d->rules, arc);
  d->leavings[d->leaving_count++] = (vp_leaving){(uint16_t)rank, (uint16_t)code, (uint16_t)(*slot - 1)};
  return true;
}

static uint16_t steps_of(const vp_arc *arc, uint32_t shift) {
  uint32_t unit = (uint32_t)VP_STEP << shift;
  return (uint16_t)vp_clamp((int32_t)((arc->cost + unit / 2) / unit), 1, VP_FAR);
}

/* A position with ten bits for each axis, so that an arc is added, and the sum found to be in the chunk, at one go. */
static uint32_t spread_out(vp_pos pos) { return (uint32_t)(pos.x + 1024 * pos.y + 1024 * 1024 * pos.z); }

static bool give_code(vp_drawing *d, uint32_t number) {
  const vp_arc *arc = &d->chart->arcs[number];
  if (d->code_count == VP_MOST_CODES) return false;
  d->coded[d->code_count] = (uint16_t)number;
  d->steps[d->code_count] = steps_of(arc, 0);
  d->coded_arcs[number] = (struct vp_coded_arc){
      spread_out(vp_at(arc->dx, vp_clamp(arc->dy, -VP_CHUNK, VP_CHUNK), arc->dz)),
      (uint32_t)(arc->dx + 16 * arc->dy + 256 * arc->dz), vp_twice(d->steps[d->code_count]), vp_twice(d->code_count)};
  d->code_count++;
  return true;
}

bool vp_drawing_sort_arcs(vp_drawing *d) {
  const vp_chart *chart = d->chart;
  const uint32_t outside = ~spread_out(vp_at(15, 15, 15));
  vp_lane_arc *arcs = d->arcs;
  uint32_t count = 0, *codes = d->codes;
  const struct vp_coded_arc *coded_arcs = d->coded_arcs;
  for (uint32_t rank = 0; rank < d->size; rank++) {
    uint32_t cell = chart->cells[d->members[rank]], spread = spread_out(vp_local(cell));
    d->first[rank] = count;
    VP_EACH_ARC(number, chart, d->members[rank]) {
      const struct vp_coded_arc *arc = &coded_arcs[*number];
      if (!arc->steps && !give_code(d, *number)) return false;
      uint32_t target = (spread + arc->spread) & outside ? UINT16_MAX : d->rank_at[cell + arc->cells];
      if (target != UINT16_MAX) {
        arcs[count] = (vp_lane_arc){target * VP_SHEET_LANES, arc->steps};
        codes[count++] = arc->code;
      } else if (!note_leaving(d, rank, arc->code & 0xffff, &chart->arcs[*number],
                               vp_add(vp_local(cell), vp_arc_offset(&chart->arcs[*number])))) {
        return false;
      }
    }
    for (size_t i = 0; i < VP_ARCS_AT_A_TIME; i++) arcs[count + i] = (vp_lane_arc){0, vp_twice(VP_FAR)};
    memset(codes + count, 0xff, VP_ARCS_AT_A_TIME * sizeof *codes);
    count = vp_padded_arcs(count);
  }
  d->first[d->size] = count;
  return true;
}

void vp_drawing_coarsen(vp_drawing *d, uint32_t shift) {
  for (uint32_t code = 0; code < d->code_count; code++)
    d->steps[code] = steps_of(&d->chart->arcs[d->coded[code]], shift);
  for (uint32_t i = 0; i < d->first[d->size]; i++)
    if (d->codes[i] != UINT32_MAX) d->arcs[i].steps = vp_twice(d->steps[d->codes[i] & 0xffff]);
}

/* Orders the members by z and then x, rising and falling: on a surface, distances then spread a whole quadrant in
 * one sweep. Members come sorted by z already. */
static void order_members(vp_drawing *d) {
  const uint16_t *members = d->members, *cells = d->chart->cells;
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

vp_drawing *vp_drawing_start(vp_asker *asker, const vp_chart *chart, const vp_regions *regions, uint32_t region) {
  vp_workshop_reset(asker);
  asker->builds++;
  vp_drawing *d = vp_workshop_take(asker, sizeof *d);
  if (!d) return NULL;
  d->rules = &asker->kind->rules;
  d->chart = chart, d->regions = regions, d->region = region;
  d->members = regions->members + regions->list[region].first, d->size = regions->list[region].size;
  d->leaving_count = d->exit_count = d->code_count = 0;
  size_t arcs = 0;
  memset(d->rank_at, 0xff, sizeof d->rank_at);
  for (uint32_t rank = 0; rank < d->size; rank++) {
    arcs += vp_arcs_of(chart, d->members[rank])[0];
    d->rank_at[chart->cells[d->members[rank]]] = (uint16_t)rank;
  }
  size_t padded = arcs + (size_t)VP_ARCS_AT_A_TIME * d->size;
  d->first = vp_workshop_take(asker, (d->size + 1) * sizeof *d->first);
  d->arcs = vp_workshop_take(asker, padded * sizeof *d->arcs);
  d->codes = vp_workshop_take(asker, padded * sizeof *d->codes);
  d->leavings = vp_workshop_take(asker, arcs * sizeof *d->leavings);
  d->orders = vp_workshop_take(asker, sizeof *d->orders * 2 * d->size);
  d->coded_arcs = vp_workshop_take(asker, chart->arc_count * sizeof *d->coded_arcs);
  if (!d->first || !d->arcs || !d->codes || !d->leavings || !d->orders || !d->coded_arcs) return NULL;
  d->table_mask = arcs < 64 ? 127 : arcs < 4096 ? VP_MOST_EXITS - 1 : 2 * VP_MOST_EXITS - 1;
  memset(d->table, 0, (d->table_mask + 1) * sizeof *d->table);
  memset(d->coded_arcs, 0, chart->arc_count * sizeof *d->coded_arcs);
  order_members(d);
  return d;
}
