#include "hierarchy/supercluster.h"

#include <string.h>

#include "base/platform.h"
#include "hierarchy/validate.h"

enum { ROW_KEY_CHILD_SHIFT = 16, CHOICE_DISTANCE_SHIFT = 32, RECIPROCAL_BITS = 40 };

/* ---- Shortest paths to the portals ---- */

/* They are found by Bellman-Ford, with a lane for each portal. The graph has a node for the end of each inner edge, and
 * an arc from there to the end of every inner edge of the child that it lies in. So each child is a block, whose nodes
 * are the edges into it and whose targets are its own inner edges, and which is stale when the distances of one of
 * those have fallen. Its outer edges give the seeds. */
typedef struct {
  const vp_lane_kernels *kernels;
  const vp_supercluster_graph *graph;
  vp_lane_block *blocks; /* for each child */
  uint32_t *costs;       /* of all the blocks */

  uint16_t *nodes;         /* of all the blocks */
  const uint8_t **rows;    /* for each of those, its distances in the child that it lies in */
  uint8_t *child_of_edge;  /* that it leaves */
  vp_lane_table distances; /* in 2^shift coarse units */
  uint32_t shift, longest;
} shortest_paths;

static void list_targets(const shortest_paths *paths) {
  const vp_supercluster_graph *graph = paths->graph;
  for (uint32_t number = 0; number < graph->child_count; number++) {
    vp_edge_range inner = graph->children[number].inner;
    memset(paths->child_of_edge + inner.first, (int)number, inner.count);
    paths->blocks[number] = (vp_lane_block){.first_target = inner.first, .target_count = inner.count};
  }
}

/* Gives each block its nodes, by a counting sort, and returns how many arcs all the blocks have. */
static size_t list_nodes(const shortest_paths *paths) {
  uint16_t *nodes = paths->nodes;
  const vp_supercluster_graph *graph = paths->graph;
  uint16_t next_place[VP_MOST_CHILDREN] = {0};
  for (uint32_t i = 0; i < graph->inner_edge_count; i++) {
    next_place[graph->child_edges[i].to]++;
  }

  size_t arc_count = 0;
  uint32_t start = 0;
  for (uint32_t number = 0; number < graph->child_count; number++) {
    vp_lane_block *block = &paths->blocks[number];
    block->nodes = nodes + start;
    block->node_count = next_place[number];
    next_place[number] = (uint16_t)start;
    start += block->node_count;
    arc_count += (size_t)block->node_count * block->target_count;
  }
  for (uint32_t i = 0; i < graph->inner_edge_count; i++) {
    nodes[next_place[graph->child_edges[i].to]++] = (uint16_t)i;
  }

  /* The rows are seldom in the cache. */
  for (uint32_t i = 0; i < start; i++) {
    const vp_child_edge *edge = &graph->child_edges[nodes[i]];
    paths->rows[i] = vp_child_row(&graph->children[edge->to], edge->rank);
    VP_PREFETCH(paths->rows[i]);
  }
  return arc_count;
}

/* False without memory. */
static bool make_blocks(vp_build_context *context, shortest_paths *paths) {
  const vp_supercluster_graph *graph = paths->graph;
  vp_scratch_reset(context);
  paths->distances = (vp_lane_table){.count = graph->inner_edge_count, .lanes = graph->portal_count};
  paths->distances.rows = vp_scratch_take(context, vp_lane_table_length(paths->distances) * sizeof(uint16_t));
  paths->blocks = vp_scratch_take(context, graph->child_count * sizeof *paths->blocks);
  paths->child_of_edge = vp_scratch_take(context, graph->inner_edge_count * sizeof *paths->child_of_edge);
  paths->nodes = vp_scratch_take(context, graph->inner_edge_count * sizeof *paths->nodes);
  paths->rows = vp_scratch_take(context, graph->inner_edge_count * sizeof *paths->rows);
  if (!paths->distances.rows || !paths->blocks || !paths->child_of_edge || !paths->nodes || !paths->rows) {
    return false;
  }

  list_targets(paths);
  size_t arc_count = list_nodes(paths);
  paths->costs = vp_scratch_take(context, arc_count * sizeof *paths->costs);
  return paths->costs != NULL;
}

/* Writes a block's costs and seeds in the present unit, and gives the cost of its longest arc. It works on copies,
 * since the compiler cannot tell that its stores leave the originals unchanged. */
static uint32_t write_block(const shortest_paths *paths, uint32_t number, uint32_t *costs) {
  const vp_child *child = &paths->graph->children[number];
  const vp_lane_block block = paths->blocks[number];
  const uint8_t **rows = paths->rows + (block.nodes - paths->nodes);
  const vp_lane_table distances = paths->distances;
  const uint32_t shift = paths->shift;
  const uint32_t unit = vp_cluster_unit(child->cluster);
  uint32_t longest = 0;

  for (size_t j = 0; j < block.target_count; j++) {
    const vp_child_edge edge = paths->graph->child_edges[block.first_target + j];
    VP_ROLLED for (size_t i = 0; i < block.node_count; i++) {
      uint32_t cost = vp_child_edge_cost(unit, rows[i], &edge, shift);
      longest = cost > longest ? cost : longest;
      costs[i * block.target_count + j] = vp_lane_pair(cost);
    }
  }

  for (size_t j = 0; j < child->outer.count; j++) {
    const vp_child_edge edge = paths->graph->child_edges[child->outer.first + j];
    for (size_t i = 0; i < block.node_count; i++) {
      uint32_t cost = vp_child_edge_cost(unit, rows[i], &edge, shift);
      longest = cost > longest ? cost : longest;
      uint16_t *seed = vp_lane_row(distances, block.nodes[i]) + vp_end_portal(&edge);
      *seed = (uint16_t)vp_min(*seed, (int32_t)cost);
    }
  }
  return longest;
}

/* The members come last in each round, since they are the dearest and the others lie between them. */
static void relax_blocks(const shortest_paths *paths) {
  uint32_t count = paths->graph->child_count;
  bool is_stale[VP_MOST_CHILDREN];
  for (uint32_t number = 0; number < count; number++) {
    is_stale[number] = true;
  }

  bool any_was_stale = true;
  while (any_was_stale) {
    any_was_stale = false;
    for (uint32_t left = count; left > 0; left--) {
      if (is_stale[left - 1]) {
        is_stale[left - 1] = false;
        any_was_stale = true;
        paths->kernels->relax_block(&paths->blocks[left - 1], paths->distances, paths->child_of_edge, is_stale);
      }
    }
  }
}

/* False if the distances may not fit a lane in the present unit. One that overflows looks like no path at all, but it
 * can only follow one that is within an arc of the limit. */
static bool find_distances(shortest_paths *paths) {
  paths->kernels->clear(paths->distances);
  uint32_t *costs = paths->costs;
  uint32_t longest_arc = 0;
  for (uint32_t number = 0; number < paths->graph->child_count; number++) {
    vp_lane_block *block = &paths->blocks[number];
    uint32_t longest = write_block(paths, number, costs);
    longest_arc = longest > longest_arc ? longest : longest_arc;
    block->costs = costs;
    costs += (size_t)block->node_count * block->target_count;
  }
  if (longest_arc >= VP_LANE_INFINITY) {
    return false;
  }

  relax_blocks(paths);
  paths->longest = paths->kernels->longest(paths->distances);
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
    size_t table_length = portals * graph->inner_edge_count + VP_LANES;
    supercluster->table = vp_layout_add(layout, table_length * sizeof *supercluster->table);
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
  supercluster->kernels = world->lanes;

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
  }

  uint16_t *table_end = supercluster->table + (size_t)graph->portal_count * graph->inner_edge_count;
  paths->kernels->transpose(paths->distances, supercluster->table);
  memset(table_end, 0, VP_LANES * sizeof *table_end);
}

vp_supercluster *vp_supercluster_build(vp_build_context *context, const vp_supercluster_graph *graph) {
  vp_world *world = context->profile->world;
  shortest_paths paths = {.kernels = world->lanes, .graph = graph};
  context->builds++;
  if (!make_blocks(context, &paths)) {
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
  const vp_child_edge *edges = supercluster->graph.child_edges;
  const uint16_t *remaining = vp_supercluster_column(supercluster, portal);
  const uint8_t *row = vp_child_row(child, rank);
  const uint32_t unit = vp_cluster_unit(child->cluster);

  /* A choice has the distance above the edge's number, so that one minimum without a branch finds both. */
  uint64_t best = UINT64_MAX;
  for (uint32_t i = child->inner.first; i < child->inner.first + child->inner.count; i++) {
    uint64_t distance = UINT32_MAX;
    if (remaining[i] != VP_LANE_INFINITY) {
      distance = remaining[i] + vp_child_edge_cost(unit, row, &edges[i], supercluster->table_shift);
    }
    uint64_t choice = distance << CHOICE_DISTANCE_SHIFT | i;
    best = choice < best ? choice : best;
  }
  for (uint32_t i = child->outer.first; i < child->outer.first + child->outer.count; i++) {
    if (vp_end_portal(&edges[i]) == portal) {
      uint64_t distance = vp_child_edge_cost(unit, row, &edges[i], supercluster->table_shift);
      uint64_t choice = distance << CHOICE_DISTANCE_SHIFT | i;
      best = choice < best ? choice : best;
    }
  }
  VP_ASSERT(best >> CHOICE_DISTANCE_SHIFT != UINT32_MAX);

  const vp_child_edge *edge = &edges[(uint32_t)best];
  *cost = vp_child_edge_cost(unit, row, edge, 0);
  return edge;
}

void vp_supercluster_write_row(const vp_supercluster *supercluster, const vp_child *child, uint32_t rank,
                               uint8_t *row) {
  VP_ASSERT(child < supercluster->graph.children + supercluster->graph.member_count);
  const vp_child_edge *edges = supercluster->graph.child_edges + child->inner.first;
  const uint8_t *child_row = vp_child_row(child, rank);
  const uint32_t shift = supercluster->table_shift;
  const uint32_t child_unit = vp_cluster_unit(child->cluster);
  const vp_lane_columns remaining = {.first = supercluster->table + child->inner.first,
                                     .length = child->inner.count,
                                     .stride = supercluster->graph.inner_edge_count,
                                     .count = supercluster->graph.portal_count};

  uint16_t costs[VP_MOST_CHILD_EDGES + VP_LANES];
  for (uint32_t i = 0; i < remaining.length; i++) {
    costs[i] = (uint16_t)vp_min(VP_LANE_INFINITY, (int32_t)vp_child_edge_cost(child_unit, child_row, &edges[i], shift));
  }
  memset(costs + remaining.length, UINT8_MAX, VP_LANES * sizeof *costs);
  uint16_t distances[VP_MOST_PORTALS];
  supercluster->kernels->least_sums(&remaining, costs, distances);
  for (uint32_t i = 0; i < child->outer.count; i++) {
    const vp_child_edge *edge = &supercluster->graph.child_edges[child->outer.first + i];
    uint16_t *distance = &distances[vp_end_portal(edge)];
    *distance = (uint16_t)vp_min(*distance, (int32_t)vp_child_edge_cost(child_unit, child_row, edge, shift));
  }

  /* The reciprocal divides exactly, as long as the dividend times the unit has fewer bits than it. */
  const uint32_t unit = vp_cluster_unit(supercluster->as_cluster);
  const uint64_t reciprocal = ((uint64_t)1 << RECIPROCAL_BITS) / unit + 1;
  memset(row, 0, vp_supercluster_stride(supercluster));
  for (uint32_t portal = 0; portal < remaining.count; portal++) {
    uint64_t dividend = ((uint32_t)distances[portal] << shift) + unit / 2;
    uint64_t rounded = dividend * reciprocal >> RECIPROCAL_BITS;
    VP_ASSERT(rounded == dividend / unit);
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
