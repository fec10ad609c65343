/* Builds a patch. The distances to all its gates are found together, a vector lane for each gate. */
#include <string.h>

#include "base/vectors.h"
#include "graph/district.h"
#include "graph/drawing.h"

/* Distances are measured in steps, or if they do not fit a lane then in four times that. */
enum { COARSE_SHIFT = 2, LONGEST = 32000 };

vp_patch vp_no_patch;

void vp_patch_free(vp_memory *memory, vp_patch *patch) {
  if (!patch || patch == &vp_no_patch) return;
  for (int age = 0; age < 2; age++) vp_district_release(memory, patch->districts[age]);
  vp_free(memory, patch);
}

size_t vp_patch_size(const vp_patch *patch) { return patch == &vp_no_patch ? 0 : vp_block_size(patch); }

typedef struct {
  vp_drawing *drawing;
  uint32_t shift, longest;
  vp_lane_graph graph; /* with a lane for each gate */
  uint16_t *distances, *choices;
} survey;

/* The place among the distances of a way out, or NULL if it leads to no gate. */
static uint16_t *lane_of(const survey *s, uint16_t *rows, const vp_leaving *leaving) {
  uint32_t gate = s->drawing->exits[leaving->exit].gate;
  return gate == UINT32_MAX ? NULL : &rows[vp_lane_place(&s->graph, leaving->rank, gate)];
}

/* One try at a unit. A distance that does not fit passes for no way at all, but only after one that nearly did not. */
static bool measure(const vp_world *world, survey *s) {
  const vp_drawing *d = s->drawing;
  int32_t longest_arc = 0;
  for (uint32_t code = 0; code < d->code_count; code++) longest_arc = vp_max(longest_arc, d->steps[code]);
  world->lanes->clear(&s->graph, s->distances);
  for (const vp_leaving *leaving = d->leavings; leaving < d->leavings + d->leaving_count; leaving++) {
    uint16_t *distance = lane_of(s, s->distances, leaving);
    if (distance) *distance = (uint16_t)vp_min(*distance, d->steps[leaving->code]);
  }
  s->longest = world->lanes->relax(&s->graph, s->distances);
  return (int32_t)s->longest + longest_arc < LONGEST;
}

static void choose_moves(const vp_world *world, const survey *s) {
  const vp_drawing *d = s->drawing;
  world->lanes->choose(&s->graph, s->distances, d->codes, s->choices);
  for (const vp_leaving *leaving = d->leavings; leaving < d->leavings + d->leaving_count; leaving++) {
    const uint16_t *distance = lane_of(s, s->distances, leaving);
    if (distance && *distance == d->steps[leaving->code]) *lane_of(s, s->choices, leaving) = leaving->code;
  }
}

/* Places are read up to seven past their end, which must not touch what other threads write. */
static size_t landings_at(size_t gates) { return (sizeof(vp_patch) + (3 * gates + 7) * sizeof(int16_t) + 7) / 8 * 8; }

size_t vp_patch_head_size(size_t gates) { return landings_at(gates) + gates * sizeof(uint64_t); }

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

static void write_distances(const vp_world *world, vp_patch *patch, const survey *s) {
  uint8_t *rows = vp_patch_distances(patch);
  world->lanes->narrow(&s->graph, s->distances, vp_patch_set_unit(patch, s->longest << s->shift) >> s->shift, rows);
  memset(rows + (size_t)s->graph.count * s->graph.lanes, 0, VP_TOLL_LANES);
}

static void write_signposts(vp_patch *patch, const survey *s) {
  const vp_drawing *d = s->drawing;
  const vp_signposts posts = patch->signposts;
  for (size_t first = 0; first < s->graph.lanes; first += VP_SHEET_LANES) {
    size_t lanes = (size_t)vp_min(VP_SHEET_LANES, (int32_t)(s->graph.lanes - first));
    const uint16_t *restrict choices = s->choices + vp_lane_place(&s->graph, 0, first);
    uint8_t *codes = vp_patch_signposts(patch, (uint32_t)first);
    for (size_t rank = 0, size = d->size; rank < size; rank++, choices += VP_SHEET_LANES) {
      uint8_t *restrict code = codes + (posts.width ? vp_signpost_of(posts, d->chart->cells[d->members[rank]]) : rank);
      UNROLLED for (size_t lane = 0; lane < lanes; lane++) code[lane * posts.count] = (uint8_t)choices[lane];
    }
  }
  memcpy(vp_patch_coded_arcs(patch), d->coded, d->code_count * sizeof *d->coded);
}

static vp_patch *pack(vp_world *world, const survey *s, const vp_exit *chosen, uint32_t count) {
  const vp_drawing *d = s->drawing;
  vp_signposts posts = lay_out_signposts(d);
  size_t gates = s->graph.lanes, distances_at = vp_patch_head_size(gates) + (1 + count) * sizeof(uint16_t);
  size_t coded_at = (distances_at + d->size * gates + VP_TOLL_LANES + 1) / 2 * 2;
  posts.at = (uint32_t)(coded_at + d->code_count * sizeof *d->coded);
  vp_patch *patch = vp_alloc(&world->memory, posts.at + gates * posts.count);
  if (!patch) return NULL;
  vp_patch_start(patch, gates, distances_at);
  patch->chart = d->chart;
  patch->signposts = posts;
  patch->code_count = (uint16_t)d->code_count;
  write_gates(patch, chosen, count);
  write_distances(world, patch, s);
  write_signposts(patch, s);
  return patch;
}

/* `chosen` are the exits sorted by gate, each gate's own cell first. */
static vp_patch *draw(vp_asker *asker, vp_drawing *d, const vp_exit *chosen, uint32_t chosen_count, uint32_t gates) {
  vp_world *world = asker->kind->world;
  survey s = {.drawing = d, .graph = {d->first, d->arcs, {d->orders, d->orders + d->size}, d->size, d->size, gates}};
  s.distances = vp_workshop_take(asker, 2 * vp_lane_places(&s.graph) * sizeof *s.distances);
  if (!s.distances) return NULL;
  s.choices = s.distances + vp_lane_places(&s.graph);
  for (uint32_t i = 0; i < d->exit_count; i++) d->exits[i].gate = UINT32_MAX;
  for (uint32_t i = 0; i < chosen_count; i++)
    if (leads_its_gate(chosen, i)) vp_drawing_exit(d, chosen[i].to)->gate = chosen[i].gate;
  if (!measure(world, &s)) {
    vp_drawing_coarsen(d, s.shift = COARSE_SHIFT);
    if (!measure(world, &s)) return &vp_no_patch;
  }
  choose_moves(world, &s);
  return pack(world, &s, chosen, chosen_count);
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
