#include "hierarchy/supercluster.h"

#include <string.h>

#include "hierarchy/validate.h"

enum { ROW_KEY_CHILD_SHIFT = 16, CHOICE_DISTANCE_SHIFT = 32 };

/* ---- Shortest paths to the portals ---- */

/* They are found as a cluster's are, with a lane for each portal. The graph has a node for the end of each child edge,
 * and an arc from there to the end of every edge of the child that it lies in. */
typedef struct {
  const vp_lane_kernels *kernels;
  const vp_supercluster_graph *graph;
  vp_lane_graph lanes;
  uint32_t *first; /* these three are the graph's arrays */
  vp_lane_arc *arcs;
  uint16_t *order;
  uint16_t *distances; /* in 2^shift coarse units */
  uint32_t shift, longest;
} shortest_paths;

/* False without memory. */
static bool take_arrays(vp_build_context *context, shortest_paths *paths) {
  const vp_supercluster_graph *graph = paths->graph;
  size_t arc_count = 0;
  for (uint32_t i = 0; i < graph->child_edge_count; i++) {
    const vp_child_edge *edge = &graph->child_edges[i];
    if (!vp_ends_at_portal(edge)) {
      arc_count += vp_padded_arcs(graph->children[edge->to].child_edge_count);
    }
  }

  vp_scratch_reset(context);
  paths->first = vp_scratch_take(context, (graph->child_edge_count + 1u) * sizeof *paths->first);
  paths->arcs = vp_scratch_take(context, arc_count * sizeof *paths->arcs);
  paths->order = vp_scratch_take(context, graph->child_edge_count * sizeof *paths->order);
  paths->lanes = (vp_lane_graph){.first = paths->first,
                                 .arcs = paths->arcs,
                                 .orders = {paths->order, paths->order},
                                 .count = graph->child_edge_count,
                                 .lanes = graph->portal_count};
  paths->distances = vp_scratch_take(context, vp_lane_array_length(&paths->lanes) * sizeof *paths->distances);
  return paths->first && paths->arcs && paths->order && paths->distances;
}

/* Writes the graph's arcs in the present unit, and gives the cost of the longest. */
static uint32_t write_arcs(const shortest_paths *paths) {
  const vp_supercluster_graph *graph = paths->graph;
  uint32_t count = 0;
  uint32_t longest = 0;

  for (uint32_t i = 0; i < graph->child_edge_count; i++) {
    const vp_child_edge *edge = &graph->child_edges[i];
    paths->first[i] = count;
    if (vp_ends_at_portal(edge)) {
      continue;
    }

    const vp_child *child = &graph->children[edge->to];
    const uint8_t *row = vp_child_row(child, edge->rank);
    uint32_t end = (uint32_t)child->first_child_edge + child->child_edge_count;
    for (uint32_t next = child->first_child_edge; next < end; next++) {
      uint32_t cost = vp_child_edge_cost(child, row, &graph->child_edges[next], paths->shift);
      longest = cost > longest ? cost : longest;
      paths->arcs[count++] = (vp_lane_arc){next * VP_GROUP_LANES, vp_lane_pair(cost)};
    }
    while (count < vp_padded_arcs(count)) {
      paths->arcs[count++] = (vp_lane_arc){0, vp_lane_pair(VP_LANE_INFINITY)};
    }
  }

  paths->first[graph->child_edge_count] = count;
  return longest;
}

/* False if the distances may not fit a lane in the present unit. One that overflows looks like no path at all, but it
 * can only follow one that is within an arc of the limit. */
static bool find_distances(shortest_paths *paths) {
  const vp_supercluster_graph *graph = paths->graph;
  uint32_t longest_arc = write_arcs(paths);
  if (longest_arc >= VP_LANE_INFINITY) {
    return false;
  }

  paths->kernels->clear(&paths->lanes, paths->distances);
  paths->lanes.order_count = 0;
  for (uint32_t i = 0; i < graph->child_edge_count; i++) {
    const vp_child_edge *edge = &graph->child_edges[i];
    if (vp_ends_at_portal(edge)) {
      paths->distances[vp_lane_index(&paths->lanes, i, vp_end_portal(edge))] = 0;
    } else {
      paths->order[paths->lanes.order_count++] = (uint16_t)i;
    }
  }

  paths->longest = paths->kernels->relax(&paths->lanes, paths->distances);
  return paths->longest + longest_arc < VP_LANE_INFINITY;
}

/* False if the distances are too long for any unit. */
static bool find_distances_in_finest_unit(shortest_paths *paths) {
  for (paths->shift = 0; paths->shift <= VP_SUPERCLUSTER_MOST_SHIFT; paths->shift++) {
    if (find_distances(paths)) {
      return true;
    }
  }
  return false;
}

/* ---- Building ---- */

/* Places the arrays and copies the graph. What every search reads comes first. */
static void lay_out(vp_layout *layout, vp_supercluster *supercluster, const vp_supercluster_graph *graph) {
  size_t portals = graph->portal_count;
  vp_supercluster_graph *copy = &supercluster->graph;
  *copy = *graph;
  supercluster->row_capacity = (uint16_t)(portals + portals / VP_PORTALS_PER_SPARE_ROW + VP_SUPERCLUSTER_SPARE_ROWS);

  if (graph->child_count) {
    size_t row_bytes = (size_t)supercluster->row_capacity * vp_supercluster_stride(supercluster);
    supercluster->as_cluster = vp_layout_add(layout, vp_cluster_head_size(portals) + row_bytes);
    supercluster->row_keys = vp_layout_add(layout, supercluster->row_capacity * sizeof *supercluster->row_keys);
    supercluster->table = vp_layout_add(layout, portals * graph->child_edge_count * sizeof *supercluster->table);
  }

  copy->portals = vp_layout_copy(layout, graph->portals, portals * sizeof *graph->portals);
  copy->children = vp_layout_copy(layout, graph->children, graph->child_count * sizeof *graph->children);
  copy->child_edges = vp_layout_copy(layout, graph->child_edges, graph->child_edge_count * sizeof *graph->child_edges);
  copy->tile_refs = vp_layout_copy(layout, graph->tile_refs, graph->tile_ref_count * sizeof *graph->tile_refs);
}

static vp_supercluster *allocate(vp_world *world, const vp_supercluster_graph *graph) {
  vp_supercluster dry_run = {0};
  vp_layout sizing = {NULL, sizeof dry_run};
  lay_out(&sizing, &dry_run, graph);

  vp_supercluster *supercluster = vp_alloc(&world->memory, sizing.size);
  if (!supercluster) {
    return NULL;
  }
  memset(supercluster, 0, sizeof *supercluster);
  atomic_init(&supercluster->refs, 1);
  supercluster->serial = vp_next_serial(world);

  vp_layout layout = {(char *)supercluster, sizeof *supercluster};
  lay_out(&layout, supercluster, graph);
  return supercluster;
}

/* The distance, in coarse units, that a row should be able to hold. A path from an entry crosses a member before the
 * table applies. Few distances are longer than this, and those only seem a little shorter than they are. */
static uint32_t longest_row_distance(const shortest_paths *paths) {
  int32_t across_member = 0;
  for (uint32_t i = 0; i < paths->graph->member_count; i++) {
    int32_t unit = (int32_t)vp_cluster_unit(paths->graph->children[i].cluster);
    across_member = vp_max(across_member, unit * UINT8_MAX);
  }

  int32_t in_table = (int32_t)(paths->longest << paths->shift);
  return (uint32_t)vp_max(across_member, in_table + across_member / 2);
}

static void write_portals_and_table(vp_supercluster *supercluster, const shortest_paths *paths) {
  const vp_supercluster_graph *graph = paths->graph;
  vp_cluster_init(supercluster->as_cluster, graph->portal_count, vp_cluster_head_size(graph->portal_count));
  vp_cluster_set_unit(supercluster->as_cluster, longest_row_distance(paths));
  supercluster->table_shift = (uint8_t)paths->shift;

  for (uint32_t portal = 0; portal < graph->portal_count; portal++) {
    vp_set_portal_pos(supercluster->as_cluster, portal, vp_pos_of_short(graph->portals[portal].end));

    const uint16_t *lane = paths->distances + vp_lane_index(&paths->lanes, 0, portal);
    uint16_t *column = vp_supercluster_column(supercluster, portal);
    for (size_t edge = 0; edge < graph->child_edge_count; edge++) {
      column[edge] = lane[edge * VP_GROUP_LANES];
    }
  }
}

vp_supercluster *vp_supercluster_build(vp_build_context *context, const vp_supercluster_graph *graph) {
  vp_world *world = context->profile->world;
  shortest_paths paths = {.kernels = world->lanes, .graph = graph};
  context->builds++;
  if (!take_arrays(context, &paths)) {
    return NULL;
  }

  bool fits = find_distances_in_finest_unit(&paths);
  vp_supercluster_graph only_tile_refs = {.tile_refs = graph->tile_refs, .tile_ref_count = graph->tile_ref_count};
  vp_supercluster *supercluster = allocate(world, fits ? graph : &only_tile_refs);
  if (!supercluster) {
    return NULL;
  }

  if (supercluster->as_cluster) {
    write_portals_and_table(supercluster, &paths);
  }
  if (VP_CHECKED) {
    vp_validate_supercluster(supercluster);
  }
  return supercluster;
}

/* ---- Crossing ---- */

const vp_child *vp_supercluster_child(const vp_supercluster *supercluster, const vp_tile *tile, uint32_t region) {
  VP_ASSERT(supercluster->graph.member_count > 0);
  const vp_child *child = supercluster->graph.children;
  const vp_child *last_member = child + supercluster->graph.member_count - 1;
  while (child < last_member && (child->tile != tile || child->region != region)) {
    child++;
  }
  VP_ASSERT(child->tile == tile && child->region == region);
  return child;
}

const vp_child_edge *vp_supercluster_best_child_edge(const vp_supercluster *supercluster, const vp_child *child,
                                                     uint32_t rank, uint32_t portal, uint32_t *cost) {
  const vp_child_edge *edges = supercluster->graph.child_edges + child->first_child_edge;
  const uint16_t *remaining = vp_supercluster_column(supercluster, portal) + child->first_child_edge;
  const uint8_t *row = vp_child_row(child, rank);

  /* A choice has the distance above the edge's number, so that one minimum without a branch finds both. */
  uint64_t best = UINT64_MAX;
  for (uint32_t i = 0; i < child->child_edge_count; i++) {
    uint64_t distance = UINT32_MAX;
    if (remaining[i] != VP_LANE_INFINITY) {
      distance = remaining[i] + vp_child_edge_cost(child, row, &edges[i], supercluster->table_shift);
    }
    uint64_t choice = distance << CHOICE_DISTANCE_SHIFT | i;
    best = choice < best ? choice : best;
  }
  VP_ASSERT(best >> CHOICE_DISTANCE_SHIFT != UINT32_MAX);

  const vp_child_edge *edge = &edges[(uint32_t)best];
  *cost = vp_child_edge_cost(child, row, edge, 0);
  return edge;
}

void vp_supercluster_write_row(const vp_supercluster *supercluster, const vp_child *child, uint32_t rank,
                               uint8_t *row) {
  VP_ASSERT(child < supercluster->graph.children + supercluster->graph.member_count);
  const vp_child_edge *edges = supercluster->graph.child_edges + child->first_child_edge;
  const uint8_t *child_row = vp_child_row(child, rank);
  const uint32_t shift = supercluster->table_shift;
  const uint32_t unit = vp_cluster_unit(supercluster->as_cluster);

  uint16_t costs[VP_MOST_CHILD_EDGES];
  for (uint32_t i = 0; i < child->child_edge_count; i++) {
    costs[i] = (uint16_t)vp_min(VP_LANE_INFINITY, (int32_t)vp_child_edge_cost(child, child_row, &edges[i], shift));
  }

  memset(row, 0, vp_supercluster_stride(supercluster));
  for (uint32_t portal = 0; portal < supercluster->graph.portal_count; portal++) {
    const uint16_t *remaining = vp_supercluster_column(supercluster, portal) + child->first_child_edge;

    /* Twice VP_LANE_INFINITY fits 16 bits, so this loop stays in them and can be vectorised. */
    uint16_t least = UINT16_MAX;
    for (uint32_t i = 0; i < child->child_edge_count; i++) {
      uint16_t distance = (uint16_t)(costs[i] + remaining[i]);
      least = distance < least ? distance : least;
    }

    uint32_t rounded = (((uint32_t)least << shift) + unit / 2) / unit;
    row[portal] = (uint8_t)vp_clamp((int32_t)rounded, 1, UINT8_MAX);
  }
}

uint32_t vp_supercluster_keep_row(vp_world *world, vp_supercluster *supercluster, const vp_child *child,
                                  uint32_t rank) {
  uint32_t child_number = (uint32_t)(child - supercluster->graph.children);
  uint32_t key = child_number << ROW_KEY_CHILD_SHIFT | rank;

  vp_lock(world);
  uint32_t number = 0;
  while (number < supercluster->row_count && supercluster->row_keys[number] != key) {
    number++;
  }
  if (number == supercluster->row_count && number < supercluster->row_capacity) {
    uint8_t *rows = vp_cluster_distances(supercluster->as_cluster);
    vp_supercluster_write_row(supercluster, child, rank, rows + (size_t)number * vp_supercluster_stride(supercluster));
    supercluster->row_keys[number] = key;
    supercluster->row_count++;
  }
  vp_unlock(world);

  return number < supercluster->row_capacity ? number : VP_NO_NODE;
}
