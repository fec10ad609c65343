/* Builds a patch. The distances to all its gates are found together, a vector lane for each gate. */
#include <string.h>

#include "graph/drawing.h"

/* Distances are measured in steps, or if they do not fit a lane then in four times that. */
enum { COARSE_SHIFT = 2, LONGEST = 32000 };

vp_patch vp_no_patch;

typedef struct {
  vp_drawing *drawing;
  uint32_t gates, shift, longest;
  uint16_t steps[VP_MOST_CODES];
  vp_lane_graph graph;
  vp_lane_arc *arcs;
  uint32_t *codes;
  uint16_t *distances, *choices;
} survey;

static void join_members(survey *s) {
  const vp_drawing *d = s->drawing;
  uint32_t unit = VP_STEP << s->shift;
  for (uint32_t code = 0; code < d->code_count; code++)
    s->steps[code] = (uint16_t)vp_clamp((int32_t)((d->chart->arcs[d->coded[code]].cost + unit / 2) / unit), 1, VP_FAR);
  for (uint32_t i = 0, count = d->first[d->size], lanes = s->graph.lanes; i < count; i++) {
    uint32_t inner = d->inner[i], padding = -(uint32_t)(inner == UINT32_MAX), code = inner >> 16 & 255;
    s->arcs[i] =
        (vp_lane_arc){(inner & ~padding & 0xffff) * lanes, vp_twice((s->steps[code & ~padding] | padding) & VP_FAR)};
    s->codes[i] = vp_twice(code);
  }
}

/* The place among the distances of a way out, or NULL if it leads to no gate. */
static uint16_t *lane_of(const survey *s, uint16_t *rows, const vp_leaving *leaving) {
  uint32_t gate = s->drawing->exits[leaving->exit].gate;
  return gate == UINT32_MAX ? NULL : &rows[leaving->rank * s->graph.lanes + gate];
}

/* One try at a unit. False if some distance does not fit. */
static bool measure(const vp_world *world, survey *s) {
  const vp_drawing *d = s->drawing;
  size_t lanes = s->graph.lanes;
  uint16_t fresh[VP_MOST_GATES], longest = 0;
  for (uint32_t lane = 0; lane < lanes; lane++) fresh[lane] = lane < s->gates ? VP_FAR : 0;
  for (size_t i = 0; i < d->size * lanes; i += VP_LANES)
    memcpy(s->distances + i, fresh + i % lanes, VP_LANES * sizeof *fresh);
  join_members(s);
  for (const vp_leaving *leaving = d->leavings; leaving < d->leavings + d->leaving_count; leaving++) {
    uint16_t *distance = lane_of(s, s->distances, leaving);
    if (distance) *distance = (uint16_t)vp_min(*distance, s->steps[leaving->code]);
  }
  world->lanes->relax(&s->graph, s->distances);
  for (size_t i = 0; i < d->size * lanes; i++) longest = (uint16_t)vp_max((int16_t)longest, (int16_t)s->distances[i]);
  s->longest = longest;
  return longest < LONGEST;
}

static void choose_moves(const vp_world *world, const survey *s) {
  const vp_drawing *d = s->drawing;
  world->lanes->choose(&s->graph, s->distances, s->codes, s->choices);
  for (const vp_leaving *leaving = d->leavings; leaving < d->leavings + d->leaving_count; leaving++) {
    const uint16_t *distance = lane_of(s, s->distances, leaving);
    if (distance && *distance == s->steps[leaving->code]) *lane_of(s, s->choices, leaving) = leaving->code;
  }
}

/* Places are read up to seven past their end, which must not touch what other threads write. */
static size_t landings_at(size_t gates) { return (sizeof(vp_patch) + (3 * gates + 7) * sizeof(int16_t) + 7) / 8 * 8; }

size_t vp_patch_head_size(size_t gates) {
  return landings_at(gates) + gates * (sizeof(uint64_t) + VP_HINTS * sizeof(int32_t));
}

void vp_patch_start(vp_patch *patch, size_t gates, size_t distances_at) {
  memset(patch, 0, vp_patch_head_size(gates));
  patch->distances_at = (uint16_t)distances_at;
  patch->landings_at = (uint16_t)landings_at(gates);
  patch->gate_count = (uint8_t)gates;
}

void vp_gate_place(vp_patch *patch, uint32_t gate, vp_pos pos) {
  int16_t *x = patch->places + gate;
  x[0] = (int16_t)pos.x, x[patch->gate_count] = (int16_t)pos.y, x[(size_t)2 * patch->gate_count] = (int16_t)pos.z;
}

uint32_t vp_patch_set_unit(vp_patch *patch, uint32_t longest) {
  uint32_t steps = longest / UINT8_MAX + 1;
  for (patch->shift = 0; steps > (uint32_t)VP_WIDEST_TOLL / 256 << patch->shift;) patch->shift++;
  patch->scale = (uint8_t)((steps + (1u << patch->shift) - 1) >> patch->shift);
  return vp_patch_unit(patch);
}

/* By columns, unless one holds two members or most of those round the region hold none. */
static vp_signposts lay_out_signposts(const vp_drawing *d) {
  uint16_t taken[VP_CHUNK] = {0};
  uint32_t twice = 0, xs = 0;
  for (uint32_t rank = 0; rank < d->size; rank++) {
    uint32_t cell = d->chart->cells[d->members[rank]], bit = 1u << (cell & 15);
    twice |= taken[cell >> 8] & bit;
    taken[cell >> 8] |= (uint16_t)bit;
    xs |= bit;
  }
  uint32_t x = vp_lowest_bit(xs), z = d->chart->cells[d->members[0]] >> 8, width = 1;
  while (xs >> (x + width)) width++;
  uint32_t area = width * ((d->chart->cells[d->members[d->size - 1]] >> 8) - z + 1);
  if (twice || area > 3 * d->size) return (vp_signposts){.count = (uint16_t)d->size};
  return (vp_signposts){.count = (uint16_t)area, .width = (uint8_t)width, .first = (uint8_t)(x + z * width)};
}

static bool leads_its_gate(const vp_exit *chosen, uint32_t i) { return !i || chosen[i].gate != chosen[i - 1].gate; }

static void write_gates(vp_patch *patch, const vp_exit *chosen, uint32_t count) {
  uint16_t *starts = vp_patch_neighbour_starts(patch), end = (uint16_t)(patch->gate_count + 1);
  for (uint32_t i = 0; i < count; i++) {
    if (leads_its_gate(chosen, i)) {
      vp_gate_place(patch, chosen[i].gate, chosen[i].to);
      starts[chosen[i].gate] = end;
    } else {
      starts[end++] = (uint16_t)vp_index_of(chosen[i].to);
    }
  }
  starts[patch->gate_count] = end;
}

/* A row is written a whole vector at a time, and the next covers what is too much. */
static void write_distances(vp_patch *patch, const survey *s) {
  uint32_t unit = vp_patch_set_unit(patch, s->longest << s->shift) >> s->shift;
  /* Of twice the unit, so that it fits a lane. Rounding it down keeps the longest distance within a byte. */
  uint16_t reciprocal = (uint16_t)(0x8000 / unit), half = (uint16_t)unit;
  uint8_t *row = vp_patch_distances(patch);
  for (size_t rank = 0; rank < s->graph.count; rank++, row += s->gates)
    for (size_t first = 0; first < s->gates; first += VP_LANES) {
      uint16_t wide[VP_LANES];
      uint8_t narrow[VP_LANES];
      memcpy(wide, s->distances + rank * s->graph.lanes + first, sizeof wide);
      for (int lane = 0; lane < VP_LANES; lane++) {
        uint8_t units = (uint8_t)((uint32_t)(uint16_t)(2 * wide[lane] + half) * reciprocal >> 16);
        narrow[lane] = units ? units : 1;
      }
      memcpy(row + first, narrow, sizeof narrow);
    }
  memset(row, 0, VP_TOLL_LANES);
}

static void write_signposts(vp_patch *patch, const survey *s) {
  const vp_drawing *d = s->drawing;
  const vp_signposts posts = patch->signposts;
  uint8_t *codes = vp_patch_signposts(patch, 0);
  for (size_t rank = 0, gates = s->gates; rank < d->size; rank++) {
    const uint16_t *choices = s->choices + rank * s->graph.lanes;
    uint8_t *code = codes + (posts.width ? vp_signpost_of(posts, d->chart->cells[d->members[rank]]) : rank);
    for (size_t gate = 0; gate < gates; gate++) code[gate * posts.count] = (uint8_t)choices[gate];
  }
  memcpy(vp_patch_coded_arcs(patch), d->coded, d->code_count * sizeof *d->coded);
}

static vp_patch *pack(vp_memory *memory, const survey *s, const vp_exit *chosen, uint32_t count) {
  const vp_drawing *d = s->drawing;
  vp_signposts posts = lay_out_signposts(d);
  size_t gates = s->gates, distances_at = vp_patch_head_size(gates) + (1 + count) * sizeof(uint16_t);
  size_t coded_at = (distances_at + d->size * gates + VP_TOLL_LANES + 1) / 2 * 2;
  posts.at = (uint32_t)(coded_at + d->code_count * sizeof *d->coded);
  vp_patch *patch = vp_alloc(memory, posts.at + gates * posts.count);
  if (!patch) return NULL;
  vp_patch_start(patch, gates, distances_at);
  patch->signposts = posts;
  patch->code_count = (uint16_t)d->code_count;
  write_gates(patch, chosen, count);
  write_distances(patch, s);
  write_signposts(patch, s);
  return patch;
}

/* `chosen` are the exits sorted by gate, each gate's own cell first. */
static vp_patch *draw(vp_asker *asker, vp_drawing *d, const vp_exit *chosen, uint32_t chosen_count, uint32_t gates) {
  vp_world *world = asker->kind->world;
  uint32_t lanes = vp_whole_lanes(gates);
  survey s;
  s.drawing = d, s.gates = gates, s.shift = 0;
  s.distances = vp_workshop_take(asker, sizeof *s.distances * 2 * d->size * lanes);
  s.arcs = vp_workshop_take(asker, d->first[d->size] * sizeof *s.arcs);
  s.codes = vp_workshop_take(asker, d->first[d->size] * sizeof *s.codes);
  if (!s.distances || !s.arcs || !s.codes) return NULL;
  s.choices = s.distances + (size_t)d->size * lanes;
  s.graph = (vp_lane_graph){d->first, s.arcs, {d->orders, d->orders + d->size}, d->size, lanes};
  for (uint32_t i = 0; i < d->exit_count; i++) d->exits[i].gate = UINT32_MAX;
  for (uint32_t i = 0; i < chosen_count; i++)
    if (leads_its_gate(chosen, i)) vp_drawing_exit(d, chosen[i].to)->gate = chosen[i].gate;
  while (!measure(world, &s))
    if ((s.shift += COARSE_SHIFT) > COARSE_SHIFT) return &vp_no_patch;
  choose_moves(world, &s);
  return pack(&world->memory, &s, chosen, chosen_count);
}

static vp_patch *make(vp_asker *asker, const vp_chart *chart, const vp_regions *regions, uint32_t region) {
  if (regions->list[region].has_jumps || chart->arc_count > UINT16_MAX) return &vp_no_patch;
  vp_drawing *d = vp_drawing_start(asker, chart, regions, region);
  if (!d) return NULL;
  if (!vp_drawing_sort_arcs(d)) return &vp_no_patch;
  vp_exit *chosen = vp_workshop_take(asker, sizeof *chosen * 2 * d->exit_count);
  if (!chosen) return NULL;
  uint32_t gates = vp_choose_gates(d->exits, d->exit_count, chosen, chosen + d->exit_count);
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
  vp_drawing *d = vp_drawing_start(asker, chart, regions, region);
  return d && vp_drawing_sort_arcs(d) ? draw(asker, d, &(vp_exit){.to = to}, 1, 1) : NULL;
}
