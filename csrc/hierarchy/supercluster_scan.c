#include "hierarchy/supercluster_scan.h"

#include "base/status.h"
#include "hierarchy/cluster_build.h"
#include "hierarchy/portal_target.h"

typedef struct {
  vp_supercluster_scan *scan;
  vp_tile_provider provider;
  vp_run_context *run_context;
} scan_context;

/* Whether one more item may join an array. Once any array has overflowed, none grows. */
static bool check_room(vp_supercluster_scan *scan, uint32_t count, uint32_t capacity) {
  if (count == capacity) {
    scan->overflowed = true;
  }
  return !scan->overflowed;
}

/* Does nothing if the chunk has one. That is most likely among the last, so the search goes backwards. */
static void add_tile_ref(vp_supercluster_scan *scan, vp_placed_tile at) {
  vp_pos corner = vp_sub(at.corner, scan->sector.min);
  for (uint32_t i = scan->graph.tile_ref_count; i > 0; i--) {
    if (vp_same(vp_pos_of_short(scan->tile_refs[i - 1].corner), corner)) {
      VP_ASSERT(scan->tile_refs[i - 1].serial == at.tile->serial);
      return;
    }
  }

  if (check_room(scan, scan->graph.tile_ref_count, VP_MOST_TILE_REFS)) {
    scan->tile_refs[scan->graph.tile_ref_count++] = (vp_tile_ref){vp_short_pos_of(corner), at.tile->serial};
  }
}

/* Gives the child's number, which means nothing if the scan has overflowed. */
static uint16_t find_or_add_child(vp_supercluster_scan *scan, vp_placed_tile at, uint32_t region, vp_cluster *cluster) {
  uint32_t number = 0;
  while (number < scan->child_count && scan->found_children[number].cluster != cluster) {
    number++;
  }

  if (number == scan->child_count && check_room(scan, scan->child_count, VP_MOST_CHILDREN)) {
    scan->found_children[scan->child_count++] = (vp_found_child){
        .at = at, .cluster = cluster, .region = (uint16_t)region, .is_large = vp_region_is_large(at.tile, region)};
  }
  return (uint16_t)number;
}

/* Whether the region that an edge ends in lies where a child may. */
static bool ends_in_bounds(const vp_supercluster_scan *scan, const vp_found_edge *edge) {
  if (vp_tile_is_volume(edge->at.tile)) {
    return false;
  }
  bool is_large = vp_region_is_large(edge->at.tile, edge->member.region);
  vp_box bounds = is_large ? scan->sector : vp_sector_margin(scan->sector);
  return vp_box_has(bounds, edge->at.corner);
}

/* Takes an edge that is complete but for its `to`. */
static vp_status add_edge(const scan_context *context, vp_found_edge edge) {
  vp_supercluster_scan *scan = context->scan;
  edge.to = VP_TO_PORTAL;

  if (ends_in_bounds(scan, &edge)) {
    vp_tile *tile = edge.at.tile;
    vp_cluster *cluster = vp_cluster_of(&context->run_context->build, tile, vp_known_regions(tile), edge.member.region);
    if (!cluster) {
      return VP_NO_MEMORY;
    }
    VP_TRY(vp_check_time(context->run_context));
    if (cluster != &vp_no_cluster) {
      edge.to = find_or_add_child(scan, edge.at, edge.member.region, cluster);
    }
  }

  if (check_room(scan, scan->edge_count, VP_MOST_CHILD_EDGES)) {
    scan->found_edges[scan->edge_count++] = edge;
  }
  return VP_OK;
}

/* Takes one that lacks its `member` too, and leaves it out if its cell is not a node. */
static vp_status add_edge_to_cell(const scan_context *context, vp_found_edge edge) {
  const vp_tile *tile = edge.at.tile;
  uint32_t node = vp_node_at(tile, edge.cell);
  if (node == VP_NO_NODE) {
    return VP_OK;
  }
  if (!vp_tile_is_volume(tile)) {
    edge.member = vp_known_regions(tile)->of_node[node];
  }
  return add_edge(context, edge);
}

/* Adds an edge to a portal of a child, and one to each of the portal's side exits. */
static vp_status follow_portal(const scan_context *context, uint32_t from, uint32_t portal) {
  vp_supercluster_scan *scan = context->scan;
  const vp_found_child *child = &scan->found_children[from];
  vp_pos end = vp_add(child->at.corner, vp_portal_pos(child->cluster, portal));
  vp_placed_tile beyond = {.corner = vp_corner_of(vp_chunk_of(end))};
  VP_TRY(context->provider.fetch(context->provider.user, vp_chunk_of(end), &beyond.tile));

  /* Most portals lead into the same tile as the edge before, which has its tile ref. */
  bool same_tile = scan->edge_count && vp_same(scan->found_edges[scan->edge_count - 1].at.corner, beyond.corner);
  if (!same_tile) {
    add_tile_ref(scan, beyond);
  }

  vp_found_edge edge = {
      .at = beyond, .cell = (uint16_t)vp_index_of(end), .from = (uint16_t)from, .portal = (uint8_t)portal};
  uint64_t target = vp_portal_target_load(vp_cluster_portal_targets(child->cluster), portal);
  if (vp_portal_target_is_regular(target, beyond.tile->serial)) {
    edge.member = (vp_membership){vp_portal_target_region(target), vp_portal_target_rank(target)};
    return add_edge(context, edge);
  }

  VP_TRY(add_edge_to_cell(context, edge));
  vp_side_exits side_exits = vp_side_exits_of(child->cluster, portal, beyond.tile);
  while (vp_next_side_exit(&side_exits)) {
    edge.cell = (uint16_t)side_exits.cell;
    edge.detour = (uint8_t)side_exits.detour;
    VP_TRY(add_edge_to_cell(context, edge));
  }
  return VP_OK;
}

vp_status vp_supercluster_scan_from(vp_supercluster_scan *scan, vp_tile_provider provider, vp_run_context *run_context,
                                    vp_placed_tile start, uint32_t region, vp_cluster *cluster) {
  VP_ASSERT(cluster != &vp_no_cluster);
  VP_ASSERT(cluster->tile == start.tile);
  VP_ASSERT(vp_region_is_large(start.tile, region));

  scan->sector = vp_sector_around(start.corner);
  scan->overflowed = false;
  scan->child_count = 0;
  scan->edge_count = 0;
  scan->graph = (vp_supercluster_graph){.children = scan->children,
                                        .child_edges = scan->child_edges,
                                        .portals = scan->portals,
                                        .tile_refs = scan->tile_refs};
  add_tile_ref(scan, start);
  find_or_add_child(scan, start, region, cluster);

  /* The found children are the search's queue. */
  scan_context context = {scan, provider, run_context};
  for (uint32_t i = 0; i < scan->child_count && !scan->overflowed; i++) {
    vp_found_child *child = &scan->found_children[i];
    child->first_edge = (uint16_t)scan->edge_count;
    for (uint32_t portal = 0; portal < child->cluster->portal_count && !scan->overflowed; portal++) {
      VP_TRY(follow_portal(&context, i, portal));
    }
    child->edge_end = (uint16_t)scan->edge_count;
  }
  return VP_OK;
}
