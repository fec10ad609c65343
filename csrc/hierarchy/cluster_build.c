#include "hierarchy/cluster_build.h"

#include <string.h>

#include "hierarchy/portals.h"
#include "hierarchy/supercluster_slots.h"
#include "hierarchy/validate.h"

/* The kernel that narrows distances to bytes takes only those below this. */
enum { DISTANCE_LIMIT = 32000 };

/* The numbers of the exits that a cluster is to have, in the order that vp_choose_portals() gives. */
typedef struct {
  const uint16_t *exits;
  uint32_t exit_count, portal_count;
} portal_list;

/* ---- Shortest paths to the portals ---- */

typedef struct {
  const vp_lane_kernels *kernels;
  vp_cluster_builder *builder;
  vp_lane_graph graph;     /* with a node for each member */
  vp_lane_table distances; /* with a lane for each portal, in 2^shift coarse units */
  uint32_t shift, longest;

  vp_first_moves first_moves; /* without its `at` */
  uint16_t *entry_of_rank;    /* in that table */
  vp_lane_table codes;        /* of the first moves, with a row for each entry */
} shortest_paths;

/* Leaves the builder only the exit arcs that end in a portal. Each is written, and kept by advancing. */
static void keep_arcs_to_portals(vp_cluster_builder *builder) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < builder->exit_arc_count; i++) {
    vp_exit_arc arc = builder->exit_arcs[i];
    builder->exit_arcs[count] = arc;
    count += builder->exits[arc.exit].portal != VP_EXIT_NO_PORTAL;
  }
  builder->exit_arc_count = count;
}

/* Makes each arc that ends in a portal a path of its own, from which the sweeps spread. */
static void seed_distances(const shortest_paths *paths) {
  const vp_cluster_builder *builder = paths->builder;
  paths->kernels->clear(paths->distances);

  for (uint32_t i = 0; i < builder->exit_arc_count; i++) {
    const vp_exit_arc *arc = &builder->exit_arcs[i];
    uint16_t *distance = vp_lane_row(paths->distances, arc->rank) + builder->exits[arc->exit].portal;
    *distance = (uint16_t)vp_min(*distance, builder->cost_of_code[arc->code]);
  }
}

/* False if the distances may not fit a lane in the present unit. One that overflows looks like no path at all, but it
 * can only follow one that is within an arc of the limit. */
static bool find_distances(shortest_paths *paths) {
  const vp_cluster_builder *builder = paths->builder;
  int32_t longest_arc = 0;
  for (uint32_t code = 0; code < builder->code_count; code++) {
    longest_arc = vp_max(longest_arc, builder->cost_of_code[code]);
  }

  seed_distances(paths);
  paths->kernels->relax(&paths->graph, paths->distances);
  paths->longest = paths->kernels->longest(paths->distances);
  return (int32_t)paths->longest + longest_arc < DISTANCE_LIMIT;
}

/* ---- First moves ---- */

/* By columns, unless one holds two members or most of those in the region's bounding rectangle hold none. */
static vp_first_moves lay_out_first_moves(const vp_cluster_builder *builder) {
  uint16_t xs_at_z[VP_CHUNK] = {0}; /* these three have a bit for each x */
  uint32_t xs = 0;
  uint32_t stacked_xs = 0;
  for (uint32_t rank = 0; rank < builder->size; rank++) {
    vp_pos pos = vp_local(vp_cluster_builder_cell(builder, rank));
    uint32_t bit = 1u << pos.x;
    stacked_xs |= xs_at_z[pos.z] & bit;
    xs_at_z[pos.z] |= (uint16_t)bit;
    xs |= bit;
  }

  uint32_t min_x = vp_lowest_bit(xs);
  uint32_t width = 1;
  while (xs >> (min_x + width)) {
    width++;
  }
  uint32_t min_z = (uint32_t)vp_local(vp_cluster_builder_cell(builder, 0)).z;
  uint32_t max_z = (uint32_t)vp_local(vp_cluster_builder_cell(builder, builder->size - 1)).z;
  uint32_t area = width * (max_z - min_z + 1);

  if (stacked_xs || area > VP_FIRST_MOVE_COLUMNS_PER_MEMBER * builder->size) {
    return (vp_first_moves){.count = (uint16_t)builder->size};
  }
  return (vp_first_moves){.count = (uint16_t)area, .width = (uint8_t)width, .first = (uint8_t)(min_x + min_z * width)};
}

/* The kernel knows only the arcs between members, so the last move of each path is filled in afterwards. */
static void find_first_moves(const shortest_paths *paths) {
  const vp_cluster_builder *builder = paths->builder;
  const vp_first_moves table = paths->first_moves;
  for (uint32_t rank = 0; rank < builder->size; rank++) {
    uint32_t entry = table.width ? vp_first_move_index(table, vp_cluster_builder_cell(builder, rank)) : rank;
    paths->entry_of_rank[rank] = (uint16_t)entry;
  }
  paths->kernels->choose(&paths->graph, paths->distances, paths->entry_of_rank, paths->codes);

  for (uint32_t i = 0; i < builder->exit_arc_count; i++) {
    const vp_exit_arc *arc = &builder->exit_arcs[i];
    uint32_t portal = builder->exits[arc->exit].portal;
    if (vp_lane_row(paths->distances, arc->rank)[portal] == builder->cost_of_code[arc->code]) {
      vp_lane_row(paths->codes, paths->entry_of_rank[arc->rank])[portal] = arc->code;
    }
  }
}

/* ---- Packing ---- */

static void write_portals(vp_cluster *cluster, const vp_exit *exits, const portal_list *portals) {
  uint16_t *starts = vp_cluster_neighbour_starts(cluster);
  uint16_t end = (uint16_t)(cluster->portal_count + 1);

  for (uint32_t i = 0; i < portals->exit_count; i++) {
    const vp_exit *exit = &exits[portals->exits[i]];
    if (exit->portal != VP_EXIT_NO_PORTAL) {
      vp_set_portal_pos(cluster, exit->portal, exit->to);
      starts[exit->portal] = end;
      bool starts_side = i > 0 && exits[portals->exits[i - 1]].side != exit->side;
      cluster->side_starts |= (uint64_t)starts_side << exit->portal;
    } else {
      starts[end++] = (uint16_t)vp_index_of(exit->to);
    }
  }
  starts[cluster->portal_count] = end;
  VP_ASSERT((uint8_t *)(starts + end) == vp_cluster_distances(cluster));
}

static void write_distances(vp_cluster *cluster, const shortest_paths *paths) {
  uint8_t *rows = vp_cluster_distances(cluster);
  uint32_t unit = vp_cluster_set_unit(cluster, paths->longest << paths->shift);
  vp_lane_table of_members = {paths->distances.rows, paths->graph.count, cluster->portal_count};
  paths->kernels->narrow(of_members, unit >> paths->shift, rows);
  memset(rows + (size_t)of_members.count * of_members.lanes, 0, VP_PORTAL_LANES);
}

static void write_first_moves(vp_cluster *cluster, const shortest_paths *paths) {
  const vp_cluster_builder *builder = paths->builder;
  memcpy(vp_cluster_arc_of_code(cluster), builder->arc_of_code, builder->code_count * sizeof *builder->arc_of_code);
  if (cluster->portal_count) {
    paths->kernels->transpose_to_bytes(paths->codes, vp_cluster_first_moves(cluster, 0));
  }
}

static vp_cluster *pack(vp_memory *memory, const shortest_paths *paths, const portal_list *portals) {
  const vp_cluster_builder *builder = paths->builder;
  size_t portal_count = portals->portal_count;

  /* Each exit is either a portal, which has a start, or a neighbour; and the last portal has an end. */
  size_t distances_at = vp_cluster_head_size(portal_count) + (portals->exit_count + 1) * sizeof(uint16_t);
  size_t distances_end = distances_at + builder->size * portal_count + VP_PORTAL_LANES;
  size_t coded_arcs_at = distances_end + distances_end % sizeof(uint16_t);
  vp_first_moves table = paths->first_moves;
  table.at = (uint32_t)(coded_arcs_at + builder->code_count * sizeof *builder->arc_of_code);

  vp_cluster *cluster = vp_alloc(memory, table.at + portal_count * table.count);
  if (!cluster) {
    return NULL;
  }

  vp_cluster_init(cluster, portal_count, distances_at);
  cluster->tile = builder->tile;
  cluster->serial = builder->tile->serial;
  cluster->first_moves = table;
  cluster->code_count = (uint16_t)builder->code_count;
  write_portals(cluster, builder->exits, portals);
  write_distances(cluster, paths);
  write_first_moves(cluster, paths);
  return cluster;
}

/* ---- Building ---- */

/* Gives &vp_no_cluster if the distances are too long, or NULL without memory. */
static vp_cluster *build_with_portals(vp_build_context *context, vp_cluster_builder *builder,
                                      const portal_list *portals) {
  vp_first_moves first_moves = lay_out_first_moves(builder);
  shortest_paths paths = {.kernels = context->profile->world->lanes,
                          .builder = builder,
                          .graph = {.stencils = builder->stencils,
                                    .node_of_stencil = builder->rank_of_stencil,
                                    .orders = {builder->orders, builder->orders + builder->stencil_count},
                                    .count = builder->size,
                                    .stencil_count = builder->stencil_count},
                          .distances = {.count = builder->size + 1, .lanes = portals->portal_count},
                          .first_moves = first_moves,
                          .codes = {.count = first_moves.count, .lanes = portals->portal_count}};
  paths.distances.rows = vp_scratch_take(context, vp_lane_table_length(paths.distances) * sizeof(uint16_t));
  paths.codes.rows = vp_scratch_take(context, vp_lane_table_length(paths.codes) * sizeof(uint16_t));
  paths.entry_of_rank = vp_scratch_take(context, builder->size * sizeof *paths.entry_of_rank);
  if (!paths.distances.rows || !paths.codes.rows || !paths.entry_of_rank) {
    return NULL;
  }

  keep_arcs_to_portals(builder);
  if (!find_distances(&paths)) {
    paths.shift = VP_CLUSTER_FALLBACK_SHIFT;
    vp_cluster_builder_coarsen(builder, paths.shift);
    if (!find_distances(&paths)) {
      return &vp_no_cluster;
    }
  }
  find_first_moves(&paths);

  vp_cluster *cluster = pack(&context->profile->world->memory, &paths, portals);
  if (VP_CHECKED && cluster) {
    vp_validate_cluster(cluster, builder->regions, builder->region);
  }
  return cluster;
}

static vp_cluster *build_unpublished(vp_build_context *context, const vp_tile *tile, const vp_regions *regions,
                                     uint32_t region) {
  if (regions->list[region].has_links || tile->arc_count > UINT16_MAX) {
    return &vp_no_cluster;
  }

  vp_cluster_builder builder;
  vp_status status = vp_cluster_builder_start(&builder, context, tile, regions, region);
  if (status != VP_OK) {
    return status == VP_LIMIT ? &vp_no_cluster : NULL;
  }

  uint16_t sorted[VP_MOST_CLUSTER_EXITS];
  uint32_t portal_count = vp_choose_portals(builder.exits, builder.exit_count, sorted);
  if (portal_count > VP_MOST_PORTALS) {
    return &vp_no_cluster;
  }

  portal_list portals = {.exits = sorted, .exit_count = builder.exit_count, .portal_count = portal_count};
  return build_with_portals(context, &builder, &portals);
}

vp_cluster *vp_cluster_build(vp_build_context *context, const vp_tile *tile, vp_regions *regions, uint32_t region) {
  vp_cluster *cluster = build_unpublished(context, tile, regions, region);
  if (!cluster) {
    return NULL;
  }

  vp_cluster *published = NULL;
  if (atomic_compare_exchange_strong(&regions->list[region].cluster, &published, cluster)) {
    return cluster;
  }

  /* Another thread was first, and came to the same result. */
  VP_ASSERT((published == &vp_no_cluster) == (cluster == &vp_no_cluster));
  vp_cluster_free(&context->profile->world->memory, cluster);
  return published;
}

vp_cluster *vp_cluster_towards(vp_build_context *context, const vp_tile *tile, const vp_regions *regions,
                               uint32_t region, vp_pos to) {
  vp_cluster_builder builder;
  vp_status status = vp_cluster_builder_start(&builder, context, tile, regions, region);
  VP_ASSERT(status != VP_LIMIT); /* The region's own cluster was built within the same limits. */
  if (status != VP_OK) {
    return NULL;
  }

  uint16_t exit = 0;
  while (exit + 1u < builder.exit_count && !vp_same(builder.exits[exit].to, to)) {
    exit++;
  }
  VP_ASSERT(exit < builder.exit_count && vp_same(builder.exits[exit].to, to));
  builder.exits[exit].portal = 0;
  portal_list portals = {.exits = &exit, .exit_count = 1, .portal_count = 1};
  return build_with_portals(context, &builder, &portals);
}

void vp_cluster_free(vp_memory *memory, vp_cluster *cluster) {
  if (!cluster || cluster == &vp_no_cluster) {
    return;
  }
  vp_supercluster_slots_free(memory, cluster);
  vp_free(memory, cluster);
}
