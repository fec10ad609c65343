#include "hierarchy/validate.h"

#include <string.h>

/* ---- Clusters ---- */

enum { NOT_A_MEMBER = UINT16_MAX, NOT_VISITED = UINT16_MAX };

typedef struct {
  const vp_cluster *cluster;
  const uint16_t *members; /* their nodes, by rank */
  uint32_t size;
  uint16_t rank_at[VP_CHUNK_CELLS];
} cluster_check;

/* `pos` is relative to the chunk's corner, and may lie outside it. */
static uint32_t rank_at(const cluster_check *check, vp_pos pos) {
  return vp_is_local(pos) ? check->rank_at[vp_index_of(pos)] : NOT_A_MEMBER;
}

static bool node_has_arc(const vp_tile *tile, uint32_t node, uint32_t arc) {
  VP_EACH_ARC (number, tile, node) {
    if (*number == arc) {
      return true;
    }
  }
  return false;
}

/* Checks a member's first move towards a portal, and gives where it ends. */
static vp_pos check_first_move(const cluster_check *check, uint32_t portal, uint32_t rank) {
  const vp_cluster *cluster = check->cluster;
  const vp_tile *tile = cluster->tile;
  uint32_t node = check->members[rank];
  uint32_t cell = tile->cells[node];

  uint32_t entry = cluster->first_moves.width ? vp_first_move_index(cluster->first_moves, cell) : rank;
  VP_ASSERT(entry < cluster->first_moves.count);
  uint32_t code = vp_cluster_first_moves(cluster, portal)[entry];
  VP_ASSERT(code < cluster->code_count);
  uint32_t arc = vp_cluster_arc_of_code(cluster)[code];
  bool is_arc_of_cell = node_has_arc(tile, node, arc);
  VP_ASSERT(is_arc_of_cell);

  return vp_add(vp_local(cell), vp_arc_offset(&tile->arcs[arc]));
}

/* Follows the first moves from every member. A walk stops at a member that an earlier walk visited, since that one
 * reached the portal; so each member is visited once. A walk that meets itself is a cycle. */
static void check_paths_to(const cluster_check *check, uint32_t portal) {
  vp_pos portal_pos = vp_portal_pos(check->cluster, portal);
  uint16_t visited_from[VP_CHUNK_CELLS];
  memset(visited_from, UINT8_MAX, check->size * sizeof *visited_from); /* NOT_VISITED */

  for (uint32_t start = 0; start < check->size; start++) {
    uint32_t rank = start;
    while (visited_from[rank] == NOT_VISITED) {
      visited_from[rank] = (uint16_t)start;
      vp_pos next = check_first_move(check, portal, rank);
      if (vp_same(next, portal_pos)) {
        break;
      }
      rank = rank_at(check, next);
      VP_ASSERT(rank != NOT_A_MEMBER);
      VP_ASSERT(visited_from[rank] != start);
    }
  }
}

void vp_validate_cluster(const vp_cluster *cluster, const vp_regions *regions, uint32_t region) {
  cluster_check check = {.cluster = cluster,
                         .members = regions->members + regions->list[region].first,
                         .size = regions->list[region].size};
  memset(check.rank_at, UINT8_MAX, sizeof check.rank_at); /* NOT_A_MEMBER */
  for (uint32_t rank = 0; rank < check.size; rank++) {
    check.rank_at[cluster->tile->cells[check.members[rank]]] = (uint16_t)rank;
  }

  VP_ASSERT(vp_cluster_unit(cluster) > 0);
  VP_ASSERT(!memchr(vp_cluster_distances(cluster), 0, (size_t)check.size * cluster->portal_count));

  for (uint32_t portal = 0; portal < cluster->portal_count; portal++) {
    VP_ASSERT(rank_at(&check, vp_portal_pos(cluster, portal)) == NOT_A_MEMBER);
    check_paths_to(&check, portal);
  }
}

/* ---- Superclusters ---- */

/* Gives the corner of the tile's chunk, relative to the sector's. Only a volume can be the tile of several chunks. */
static vp_pos check_tile_ref(const vp_supercluster_graph *graph, const vp_tile *tile) {
  uint32_t i = 0;
  while (i < graph->tile_ref_count && graph->tile_refs[i].serial != tile->serial) {
    i++;
  }
  VP_ASSERT(i < graph->tile_ref_count);
  return vp_pos_of_short(graph->tile_refs[i].corner);
}

/* Checks that a position in the sector is this member of this tile, which is not a volume. */
static void check_member_at(const vp_supercluster_graph *graph, vp_short_pos end, const vp_tile *tile,
                            vp_membership member) {
  vp_pos pos = vp_sub(vp_pos_of_short(end), check_tile_ref(graph, tile));
  VP_ASSERT(vp_is_local(pos));
  VP_ASSERT(vp_region_at(tile, vp_index_of(pos)) == member.region);
  VP_ASSERT(vp_member_at(tile, vp_index_of(pos)).rank == member.rank);
}

/* `corner` is that of the child's chunk. */
static void check_edge(const vp_supercluster_graph *graph, const vp_child *child, vp_pos corner,
                       const vp_child_edge *edge) {
  vp_pos end = vp_pos_of_short(edge->end);
  vp_pos child_portal = vp_add(corner, vp_portal_pos(child->cluster, edge->portal));
  bool ends_at_child_portal = vp_same(end, child_portal);
  VP_ASSERT(ends_at_child_portal == (edge->detour == 0));

  if (vp_ends_at_portal(edge)) {
    VP_ASSERT(vp_end_portal(edge) < graph->portal_count);
    VP_ASSERT(vp_same(end, vp_pos_of_short(graph->portals[vp_end_portal(edge)].end)));
  } else {
    VP_ASSERT(edge->to < graph->child_count);
    const vp_child *next = &graph->children[edge->to];
    check_member_at(graph, edge->end, next->tile, (vp_membership){next->region, edge->rank});
  }
}

/* `next` is where the range must start, and is moved to its end. */
static void check_edges(const vp_supercluster_graph *graph, const vp_child *child, vp_edge_range range,
                        uint32_t *next) {
  VP_ASSERT(range.first == *next);
  *next += range.count;
  VP_ASSERT(*next <= graph->child_edge_count);
  vp_pos corner = check_tile_ref(graph, child->tile);
  for (uint32_t i = range.first; i < *next; i++) {
    VP_ASSERT(vp_ends_at_portal(&graph->child_edges[i]) == (i >= graph->inner_edge_count));
    check_edge(graph, child, corner, &graph->child_edges[i]);
  }
}

static void check_children(const vp_supercluster_graph *graph) {
  uint32_t next_inner = 0;
  uint32_t next_outer = graph->inner_edge_count;
  for (uint32_t number = 0; number < graph->child_count; number++) {
    const vp_child *child = &graph->children[number];
    vp_region_record *record = &vp_known_regions(child->tile)->list[child->region];
    VP_ASSERT(child->cluster == record->cluster);
    VP_ASSERT(number >= graph->member_count || record->size >= VP_LARGE_REGION);

    check_edges(graph, child, child->inner, &next_inner);
    check_edges(graph, child, child->outer, &next_outer);
  }
  VP_ASSERT(next_inner == graph->inner_edge_count && next_outer == graph->child_edge_count);
}

static void check_portals(const vp_supercluster *supercluster) {
  const vp_supercluster_graph *graph = &supercluster->graph;
  VP_ASSERT(supercluster->as_cluster->portal_count == graph->portal_count);

  for (uint32_t number = 0; number < graph->portal_count; number++) {
    const vp_super_portal *portal = &graph->portals[number];
    VP_ASSERT(vp_same(vp_portal_pos(supercluster->as_cluster, number), vp_pos_of_short(portal->end)));
    if (vp_tile_is_volume(portal->tile)) {
      check_tile_ref(graph, portal->tile);
      VP_ASSERT(!portal->cluster);
    } else {
      check_member_at(graph, portal->end, portal->tile, portal->member);
      VP_ASSERT(portal->cluster == &vp_known_regions(portal->tile)->list[portal->member.region].cluster);
    }
  }
}

/* Writes the shortest distance from a cell of a child to each portal, or VP_LANE_INFINITY, by the table's entries for
 * that child's edges. */
static void distances_from(const vp_supercluster *supercluster, const vp_child *child, uint32_t rank,
                           uint32_t distances[VP_MOST_PORTALS]) {
  const vp_supercluster_graph *graph = &supercluster->graph;
  for (uint32_t portal = 0; portal < graph->portal_count; portal++) {
    distances[portal] = VP_LANE_INFINITY;
  }

  const uint8_t *row = vp_child_row(child, rank);
  uint32_t unit = vp_cluster_unit(child->cluster);
  for (uint32_t i = 0; i < child->outer.count; i++) {
    const vp_child_edge *edge = &graph->child_edges[child->outer.first + i];
    uint32_t cost = vp_child_edge_cost(unit, row, edge, supercluster->table_shift);
    if (cost < distances[vp_end_portal(edge)]) {
      distances[vp_end_portal(edge)] = cost;
    }
  }
  for (uint32_t i = 0; i < child->inner.count; i++) {
    uint32_t edge = child->inner.first + i;
    uint32_t cost = vp_child_edge_cost(unit, row, &graph->child_edges[edge], supercluster->table_shift);
    for (size_t portal = 0; portal < graph->portal_count; portal++) {
      uint32_t distance = cost + supercluster->table[portal * graph->inner_edge_count + edge];
      if (distance < distances[portal]) {
        distances[portal] = distance;
      }
    }
  }
}

/* Costs are above 0, so a table that satisfies Bellman's equation holds the shortest distances. */
static void check_table(const vp_supercluster *supercluster) {
  const vp_supercluster_graph *graph = &supercluster->graph;
  uint32_t expected[VP_MOST_PORTALS];

  for (uint32_t i = 0; i < graph->inner_edge_count; i++) {
    const vp_child_edge *edge = &graph->child_edges[i];
    distances_from(supercluster, &graph->children[edge->to], edge->rank, expected);

    for (uint32_t portal = 0; portal < graph->portal_count; portal++) {
      VP_ASSERT(vp_supercluster_column(supercluster, portal)[i] == expected[portal]);
    }
  }
}

static void check_reaches_every_portal(const vp_supercluster *supercluster, const vp_child *member) {
  const vp_child_edge *edges = supercluster->graph.child_edges;
  for (uint32_t portal = 0; portal < supercluster->graph.portal_count; portal++) {
    bool reaches = false;
    for (uint32_t i = 0; i < member->inner.count; i++) {
      reaches |= vp_supercluster_column(supercluster, portal)[member->inner.first + i] != VP_LANE_INFINITY;
    }
    for (uint32_t i = 0; i < member->outer.count; i++) {
      reaches |= vp_end_portal(&edges[member->outer.first + i]) == portal;
    }
    VP_ASSERT(reaches);
  }
}

void vp_validate_supercluster(const vp_supercluster *supercluster) {
  const vp_supercluster_graph *graph = &supercluster->graph;
  VP_ASSERT(graph->tile_ref_count > 0);
  if (!supercluster->as_cluster) {
    VP_ASSERT(!graph->member_count && !graph->child_count && !graph->child_edge_count && !graph->portal_count);
    return;
  }

  VP_ASSERT(graph->member_count > 0 && graph->member_count <= graph->child_count);
  check_children(graph);
  check_portals(supercluster);
  check_table(supercluster);
  for (uint32_t i = 0; i < graph->member_count; i++) {
    check_reaches_every_portal(supercluster, &graph->children[i]);
  }
}
