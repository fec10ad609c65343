/* Builds a cluster. The distances to all its portals are found together, a vector lane for each portal. */
#include "hierarchy/cluster_build.h"

#include <string.h>

#include "base/platform.h"
#include "hierarchy/portals.h"
#include "hierarchy/supercluster.h"

/* Distances are measured in steps, or if they do not fit a lane then in four times that. */
enum { COARSE_SHIFT = 2, LONGEST = 32000 };

void vp_cluster_free(vp_memory *memory, vp_cluster *cluster) {
  if (!cluster || cluster == &vp_no_cluster) {
    return;
  }
  for (int age = 0; age < 2; age++) {
    vp_supercluster_release(memory, cluster->superclusters[age]);
  }
  vp_free(memory, cluster);
}

size_t vp_cluster_size(const vp_cluster *cluster) {
  return cluster == &vp_no_cluster ? 0 : vp_alloc_size(cluster);
}

typedef struct {
  vp_cluster_builder *builder;
  uint32_t shift, longest;
  vp_lane_graph graph; /* with a lane for each portal */
  uint16_t *distances, *choices;
} survey;

/* The place among the distances of a way out, or NULL if it leads to no portal. */
static uint16_t *lane_of(const survey *s, uint16_t *rows, const vp_exit_arc *exit_arc) {
  uint32_t portal = s->builder->exits[exit_arc->exit].portal;
  return portal == UINT32_MAX ? NULL : &rows[vp_lane_place(&s->graph, exit_arc->rank, portal)];
}

/* One try at a unit. A distance that does not fit passes for no way at all, but only after one that nearly did not. */
static bool measure(const vp_world *world, survey *s) {
  const vp_cluster_builder *builder = s->builder;
  int32_t longest_arc = 0;
  for (uint32_t code = 0; code < builder->code_count; code++) {
    longest_arc = vp_max(longest_arc, builder->steps[code]);
  }
  world->lanes->clear(&s->graph, s->distances);
  for (const vp_exit_arc *exit_arc = builder->exit_arcs; exit_arc < builder->exit_arcs + builder->exit_arc_count;
       exit_arc++) {
    uint16_t *distance = lane_of(s, s->distances, exit_arc);
    if (distance) {
      *distance = (uint16_t)vp_min(*distance, builder->steps[exit_arc->code]);
    }
  }
  s->longest = world->lanes->relax(&s->graph, s->distances);
  return (int32_t)s->longest + longest_arc < LONGEST;
}

static void choose_moves(const vp_world *world, const survey *s) {
  const vp_cluster_builder *builder = s->builder;
  world->lanes->choose(&s->graph, s->distances, builder->codes, s->choices);
  for (const vp_exit_arc *exit_arc = builder->exit_arcs; exit_arc < builder->exit_arcs + builder->exit_arc_count;
       exit_arc++) {
    const uint16_t *distance = lane_of(s, s->distances, exit_arc);
    if (distance && *distance == builder->steps[exit_arc->code]) {
      *lane_of(s, s->choices, exit_arc) = exit_arc->code;
    }
  }
}

/* By columns, unless one holds two members or most of those round the region hold none. */
static vp_first_moves lay_out_first_moves(const vp_cluster_builder *builder) {
  uint16_t taken[VP_CHUNK] = {0};
  uint32_t twice = 0;
  uint32_t xs = 0;
  for (uint32_t rank = 0; rank < builder->size; rank++) {
    uint32_t cell = builder->tile->cells[builder->members[rank]];
    uint32_t bit = 1u << (cell & 15);
    twice |= taken[cell >> 8] & bit;
    taken[cell >> 8] |= (uint16_t)bit;
    xs |= bit;
  }
  uint32_t x = vp_lowest_bit(xs);
  uint32_t z = builder->tile->cells[builder->members[0]] >> 8;
  uint32_t width = 1;
  while (xs >> (x + width)) {
    width++;
  }
  uint32_t area = width * ((builder->tile->cells[builder->members[builder->size - 1]] >> 8) - z + 1);
  if (twice || area > 3 * builder->size) {
    return (vp_first_moves){.count = (uint16_t)builder->size};
  }
  return (vp_first_moves){.count = (uint16_t)area, .width = (uint8_t)width, .first = (uint8_t)(x + z * width)};
}

static bool heads_its_portal(const vp_exit *chosen, uint32_t i) {
  return !i || chosen[i].portal != chosen[i - 1].portal;
}

static void write_portals(vp_cluster *cluster, const vp_exit *chosen, uint32_t count) {
  uint16_t *starts = vp_cluster_neighbour_starts(cluster);
  uint16_t end = (uint16_t)(cluster->portal_count + 1);
  for (uint32_t i = 0; i < count; i++) {
    if (heads_its_portal(chosen, i)) {
      vp_set_portal_pos(cluster, chosen[i].portal, chosen[i].to);
      starts[chosen[i].portal] = end;
    } else {
      starts[end++] = (uint16_t)vp_index_of(chosen[i].to);
    }
  }
  starts[cluster->portal_count] = end;
}

static void write_distances(const vp_world *world, vp_cluster *cluster, const survey *s) {
  uint8_t *rows = vp_cluster_distances(cluster);
  world->lanes->narrow(&s->graph, s->distances, vp_cluster_set_unit(cluster, s->longest << s->shift) >> s->shift, rows);
  memset(rows + (size_t)s->graph.count * s->graph.lanes, 0, VP_PORTAL_LANES);
}

static void write_first_moves(vp_cluster *cluster, const survey *s) {
  const vp_cluster_builder *builder = s->builder;
  const vp_first_moves table = cluster->first_moves;
  for (size_t first = 0; first < s->graph.lanes; first += VP_GROUP_LANES) {
    size_t lanes = (size_t)vp_min(VP_GROUP_LANES, (int32_t)(s->graph.lanes - first));
    const uint16_t *restrict choices = s->choices + vp_lane_place(&s->graph, 0, first);
    uint8_t *codes = vp_cluster_first_moves(cluster, (uint32_t)first);
    for (size_t rank = 0, size = builder->size; rank < size; rank++, choices += VP_GROUP_LANES) {
      uint8_t *restrict code =
          codes + (table.width ? vp_first_move_of(table, builder->tile->cells[builder->members[rank]]) : rank);
      VP_UNROLLED for (size_t lane = 0; lane < lanes; lane++) code[lane * table.count] = (uint8_t)choices[lane];
    }
  }
  memcpy(vp_cluster_coded_arcs(cluster), builder->coded, builder->code_count * sizeof *builder->coded);
}

static vp_cluster *pack(vp_world *world, const survey *s, const vp_exit *chosen, uint32_t count) {
  const vp_cluster_builder *builder = s->builder;
  vp_first_moves table = lay_out_first_moves(builder);
  size_t portals = s->graph.lanes;
  size_t distances_at = vp_cluster_head_size(portals) + (1 + count) * sizeof(uint16_t);
  size_t coded_at = (distances_at + builder->size * portals + VP_PORTAL_LANES + 1) / 2 * 2;
  table.at = (uint32_t)(coded_at + builder->code_count * sizeof *builder->coded);
  vp_cluster *cluster = vp_alloc(&world->memory, table.at + portals * table.count);
  if (!cluster) {
    return NULL;
  }
  vp_cluster_init(cluster, portals, distances_at);
  cluster->tile = builder->tile;
  cluster->first_moves = table;
  cluster->code_count = (uint16_t)builder->code_count;
  write_portals(cluster, chosen, count);
  write_distances(world, cluster, s);
  write_first_moves(cluster, s);
  return cluster;
}

/* `chosen` are the exits sorted by portal, each portal's own cell first. */
static vp_cluster *draw(vp_build_context *context, vp_cluster_builder *builder, const vp_exit *chosen,
                        uint32_t chosen_count, uint32_t portals) {
  vp_world *world = context->profile->world;
  survey s = {.builder = builder,
              .graph = {builder->first,
                        builder->arcs,
                        {builder->orders, builder->orders + builder->size},
                        builder->size,
                        builder->size,
                        portals}};
  s.distances = vp_scratch_take(context, 2 * vp_lane_places(&s.graph) * sizeof *s.distances);
  if (!s.distances) {
    return NULL;
  }
  s.choices = s.distances + vp_lane_places(&s.graph);
  for (uint32_t i = 0; i < builder->exit_count; i++) {
    builder->exits[i].portal = UINT32_MAX;
  }
  for (uint32_t i = 0; i < chosen_count; i++) {
    if (heads_its_portal(chosen, i)) {
      vp_cluster_builder_exit(builder, chosen[i].to)->portal = chosen[i].portal;
    }
  }
  if (!measure(world, &s)) {
    vp_cluster_builder_coarsen(builder, s.shift = COARSE_SHIFT);
    if (!measure(world, &s)) {
      return &vp_no_cluster;
    }
  }
  choose_moves(world, &s);
  return pack(world, &s, chosen, chosen_count);
}

static vp_cluster *make(vp_build_context *context, const vp_tile *tile, const vp_regions *regions, uint32_t region) {
  if (regions->list[region].has_links || tile->arc_count > UINT16_MAX) {
    return &vp_no_cluster;
  }
  vp_cluster_builder *builder = vp_cluster_builder_start(context, tile, regions, region);
  if (!builder) {
    return NULL;
  }
  if (!vp_cluster_builder_split_arcs(builder)) {
    return &vp_no_cluster;
  }
  vp_exit *chosen = vp_scratch_take(context, sizeof *chosen * 2 * builder->exit_count);
  if (!chosen) {
    return NULL;
  }
  uint32_t portals = vp_choose_portals(builder->exits, builder->exit_count, chosen, chosen + builder->exit_count);
  return portals > VP_MOST_PORTALS ? &vp_no_cluster : draw(context, builder, chosen, builder->exit_count, portals);
}

vp_cluster *vp_cluster_build(vp_build_context *context, const vp_tile *tile, vp_regions *regions, uint32_t region) {
  vp_cluster *cluster = make(context, tile, regions, region);
  vp_cluster *first;
  if (cluster == &vp_no_cluster) {
    atomic_store_explicit(&regions->list[region].cluster, cluster, memory_order_release);
  }
  return cluster && cluster != &vp_no_cluster
             ? VP_PUBLISH(&context->profile->world->memory, &regions->list[region].cluster, cluster, first)
             : cluster;
}

vp_cluster *vp_cluster_towards(vp_build_context *context, const vp_tile *tile, const vp_regions *regions,
                               uint32_t region, vp_pos to) {
  vp_cluster_builder *builder = vp_cluster_builder_start(context, tile, regions, region);
  return builder && vp_cluster_builder_split_arcs(builder) ? draw(context, builder, &(vp_exit){.to = to}, 1, 1) : NULL;
}
