#include "graph/drawing.h"

#include <string.h>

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

bool vp_drawing_sort_arcs(vp_drawing *d) {
  const vp_chart *chart = d->chart;
  const vp_membership *of_node = d->regions->of_node;
  uint32_t count = 0, *inner = d->inner, region = d->region;
  for (uint32_t rank = 0; rank < d->size; rank++) {
    vp_pos pos = vp_local(chart->cells[d->members[rank]]);
    d->first[rank] = count;
    VP_EACH_ARC(number, chart, d->members[rank]) {
      if (!d->code_of[*number]) {
        if (d->code_count == VP_MOST_CODES) return false;
        d->coded[d->code_count++] = (uint16_t)*number;
        d->code_of[*number] = (uint16_t)d->code_count;
      }
      vp_pos to = vp_add(pos, vp_arc_offset(&chart->arcs[*number]));
      uint32_t node = vp_is_local(to) ? vp_node_at(chart, vp_index_of(to)) : VP_NO_NODE,
               code = d->code_of[*number] - 1u;
      if (node != VP_NO_NODE && of_node[node].region == region)
        inner[count++] = code << 16 | of_node[node].rank;
      else if (!note_leaving(d, rank, code, &chart->arcs[*number], to))
        return false;
    }
    memset(inner + count, 0xff, VP_ARCS_AT_A_TIME * sizeof *inner);
    count = vp_padded_arcs(count);
  }
  d->first[d->size] = count;
  return true;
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
  for (uint32_t rank = 0; rank < d->size; rank++) arcs += vp_arcs_of(chart, d->members[rank])[0];
  d->first = vp_workshop_take(asker, (d->size + 1) * sizeof *d->first);
  d->inner = vp_workshop_take(asker, (arcs + (size_t)VP_ARCS_AT_A_TIME * d->size) * sizeof *d->inner);
  d->leavings = vp_workshop_take(asker, arcs * sizeof *d->leavings);
  d->orders = vp_workshop_take(asker, sizeof *d->orders * 2 * d->size);
  d->code_of = vp_workshop_take(asker, chart->arc_count * sizeof *d->code_of);
  if (!d->first || !d->inner || !d->leavings || !d->orders || !d->code_of) return NULL;
  d->table_mask = arcs < 64 ? 127 : arcs < 4096 ? VP_MOST_EXITS - 1 : 2 * VP_MOST_EXITS - 1;
  memset(d->table, 0, (d->table_mask + 1) * sizeof *d->table);
  memset(d->code_of, 0, chart->arc_count * sizeof *d->code_of);
  order_members(d);
  return d;
}
