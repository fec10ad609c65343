#include "hierarchy/supercluster_scan.h"

#include "base/status.h"
#include "hierarchy/cluster_build.h"
#include "hierarchy/portal_target.h"

typedef struct {
  vp_supercluster_scan *scan;
  vp_tile_provider provider;
  vp_run_context *run_context;
} canvasser;

static void note_tile_ref(vp_supercluster_scan *scan, vp_placed_tile at) {
  vp_short_pos corner = vp_short_pos_of(vp_sub(at.corner, scan->sector.min));
  uint32_t i = scan->plan.tile_ref_count;
  while (i && !vp_same(vp_pos_of_short(scan->tile_refs[i - 1].corner), vp_pos_of_short(corner))) {
    i--;
  }
  if (i) {
    return;
  }
  scan->overflowed |= scan->plan.tile_ref_count == VP_MOST_TILE_REFS;
  if (!scan->overflowed) {
    scan->tile_refs[scan->plan.tile_ref_count++] = (vp_tile_ref){corner, at.tile->serial};
  }
}

static uint16_t child_for(vp_supercluster_scan *scan, vp_placed_tile at, uint32_t region, vp_cluster *cluster) {
  uint32_t i = 0;
  while (i < scan->child_count && scan->found_children[i].cluster != cluster) {
    i++;
  }
  scan->overflowed |= i == VP_MOST_CHILDREN;
  if (i == scan->child_count && !scan->overflowed) {
    scan->found_children[scan->child_count++] =
        (vp_found_child){.at = at,
                         .cluster = cluster,
                         .region = (uint16_t)region,
                         .is_large = vp_known_regions(at.tile)->list[region].size >= VP_LARGE_REGION};
  }
  return (uint16_t)i;
}

static vp_status add_child_edge(const canvasser *who, vp_found_child_edge child_edge) {
  vp_supercluster_scan *scan = who->scan;
  vp_placed_tile at = child_edge.at;
  child_edge.to = VP_TO_PORTAL;
  if (!at.tile->box_masks) {

    bool is_large = vp_known_regions(at.tile)->list[child_edge.member.region].size >= VP_LARGE_REGION;
    if (vp_box_has(is_large ? scan->sector : vp_sector_margin(scan->sector), at.corner)) {
      vp_cluster *cluster =
          vp_cluster_of(&who->run_context->build, at.tile, vp_known_regions(at.tile), child_edge.member.region);
      if (!cluster) {
        return VP_NO_MEMORY;
      }
      VP_TRY(vp_check_time(who->run_context));
      if (cluster != &vp_no_cluster) {
        child_edge.to = child_for(scan, at, child_edge.member.region, cluster);
      }
    }
  }
  scan->overflowed |= scan->child_edge_count == VP_MOST_CHILD_EDGES;
  if (!scan->overflowed) {
    scan->found_child_edges[scan->child_edge_count++] = child_edge;
  }
  return VP_OK;
}

static vp_status add_child_edge_to_cell(const canvasser *who, vp_found_child_edge child_edge) {
  uint32_t node = vp_node_at(child_edge.at.tile, child_edge.cell);
  if (node == VP_NO_NODE) {
    return VP_OK;
  }
  if (!child_edge.at.tile->box_masks) {
    child_edge.member = vp_known_regions(child_edge.at.tile)->of_node[node];
  }
  return add_child_edge(who, child_edge);
}

static vp_status follow_portal(const canvasser *who, uint32_t from, uint32_t portal) {
  const vp_found_child *child = &who->scan->found_children[from];
  vp_pos end = vp_portal_pos(child->cluster, portal);
  vp_found_child_edge child_edge = {
      .cell = (uint16_t)vp_index_of(end), .from = (uint16_t)from, .portal = (uint8_t)portal};
  vp_pos chunk = vp_chunk_of(vp_add(child->at.corner, end));
  child_edge.at.corner = vp_corner_of(chunk);
  VP_TRY(who->provider.fetch(who->provider.user, chunk, &child_edge.at.tile));
  const vp_supercluster_scan *scan = who->scan;
  if (!scan->child_edge_count ||
      !vp_same(scan->found_child_edges[scan->child_edge_count - 1].at.corner, child_edge.at.corner)) {
    note_tile_ref(who->scan, child_edge.at);
  }
  uint64_t portal_target = vp_portal_target_load(vp_cluster_portal_targets(child->cluster), portal);
  if (vp_portal_target_is_whole(portal_target, child_edge.at.tile->serial)) {
    child_edge.member = (vp_membership){(uint16_t)(portal_target >> 16), portal_target & VP_PORTAL_TARGET_RANK};
    return add_child_edge(who, child_edge);
  }
  VP_TRY(add_child_edge_to_cell(who, child_edge));
  for (vp_side_exits side_exits = vp_side_exits_of(child->cluster, portal, child_edge.at.tile);
       vp_next_side_exit(&side_exits);) {
    child_edge.cell = (uint16_t)side_exits.cell, child_edge.detour = (uint8_t)side_exits.detour;
    VP_TRY(add_child_edge_to_cell(who, child_edge));
  }
  return VP_OK;
}

vp_status vp_supercluster_scan_from(vp_supercluster_scan *scan, vp_tile_provider provider, vp_run_context *run_context,
                                    vp_placed_tile at, uint32_t region, vp_cluster *cluster) {
  scan->sector = vp_sector_around(at.corner);
  scan->overflowed = false;
  scan->child_count = scan->child_edge_count = 0;
  scan->plan = (vp_supercluster_plan){.children = scan->children,
                                      .child_edges = scan->child_edges,
                                      .portals = scan->portals,
                                      .tile_refs = scan->tile_refs};
  note_tile_ref(scan, at);
  child_for(scan, at, region, cluster);
  for (uint32_t i = 0; i < scan->child_count && !scan->overflowed; i++) {
    scan->found_children[i].first_child_edge = (uint16_t)scan->child_edge_count;
    for (uint32_t portal = 0; portal < scan->found_children[i].cluster->portal_count && !scan->overflowed; portal++) {
      VP_TRY(follow_portal(&(canvasser){scan, provider, run_context}, i, portal));
    }
    scan->found_children[i].child_edge_end = (uint16_t)scan->child_edge_count;
  }
  return VP_OK;
}
