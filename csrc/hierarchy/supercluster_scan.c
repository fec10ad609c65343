#include "hierarchy/supercluster_scan.h"

#include "base/platform.h"
#include "base/status.h"
#include "hierarchy/cluster_build.h"
#include "hierarchy/portal_target.h"

enum {
  /* Two hash tables with linear probing, which are never more than half full. */
  TILE_SLOTS = 256,
  CHILD_SLOTS = 512,
  /* The chunks along x and z that a scan usually looks into: the sector, its margin, and one more on each side. */
  USUAL_WIDTH = VP_SECTOR_WIDTH / VP_CHUNK + 4,
  /* A prime, so that the first regions of different tiles fall in different slots. */
  SLOTS_BETWEEN_TILES = 37,
  /* From a cluster's start. They hold the portals and the portal targets of most. */
  CLUSTER_PREFETCH_BYTES = 3 * VP_CACHE_LINE_BYTES
};
_Static_assert(TILE_SLOTS >= 2 * VP_MOST_TILE_REFS && CHILD_SLOTS >= 2 * VP_MOST_CHILDREN, "a table must have room");

typedef struct {
  vp_supercluster_scan *scan;
  vp_tile_provider provider;
  vp_run_context *run_context;
  /* A slot has the number of a found tile or child plus one, or 0. */
  uint8_t tile_slots[TILE_SLOTS];
  uint16_t child_slots[CHILD_SLOTS];

  vp_wants deferred; /* the chunks that the tiles so far have wanted */
} scan_context;

/* Whether one more item may join an array. Once any array has overflowed, none grows. */
static bool check_room(vp_supercluster_scan *scan, uint32_t count, uint32_t capacity) {
  if (count == capacity) {
    scan->overflowed = true;
  }
  return !scan->overflowed;
}

/* ---- Tiles. Their chunks are relative to the sector's first. ---- */

/* The chunk's slot, or the free one where it belongs. */
static inline uint8_t *slot_of_tile(scan_context *context, vp_pos chunk) {
  vp_pos corner = vp_corner_of(chunk);
  for (uint32_t i = (uint32_t)(chunk.x + USUAL_WIDTH * (chunk.z + USUAL_WIDTH * chunk.y));; i++) {
    uint8_t *slot = &context->tile_slots[i % TILE_SLOTS];
    if (!*slot || vp_same(vp_pos_of_short(context->scan->tile_refs[*slot - 1].corner), corner)) {
      return slot;
    }
  }
}

static uint32_t size_limit_at(const vp_supercluster_scan *scan, vp_pos chunk) {
  vp_pos corner = vp_add(scan->sector.min, vp_corner_of(chunk));
  if (vp_box_has(scan->sector, corner)) {
    return UINT32_MAX;
  }
  return vp_box_has(vp_sector_margin(scan->sector), corner) ? VP_LARGE_REGION : 0;
}

/* Fills the chunk's slot, unless the scan overflows. */
static void add_tile(vp_supercluster_scan *scan, vp_pos chunk, const vp_tile *tile, uint8_t *slot) {
  if (!check_room(scan, scan->graph.tile_ref_count, VP_MOST_TILE_REFS)) {
    return;
  }

  uint32_t number = scan->graph.tile_ref_count++;
  scan->tile_refs[number] = (vp_tile_ref){vp_short_pos_of(vp_corner_of(chunk)), tile->serial};
  if (vp_tile_is_volume(tile)) {
    scan->found_tiles[number] = (vp_found_tile){.tile = tile};
  } else {
    scan->found_tiles[number] = (vp_found_tile){tile, vp_known_regions(tile), size_limit_at(scan, chunk)};
  }
  *slot = (uint8_t)(number + 1);
}

/* The same for a chunk whose tile wants chunks. It is found without a tile. */
static void add_wanting_tile(vp_supercluster_scan *scan, vp_pos chunk, uint8_t *slot) {
  if (check_room(scan, scan->graph.tile_ref_count, VP_MOST_TILE_REFS)) {
    uint32_t number = scan->graph.tile_ref_count++;
    scan->tile_refs[number] = (vp_tile_ref){.corner = vp_short_pos_of(vp_corner_of(chunk))};
    scan->found_tiles[number] = (vp_found_tile){0};
    *slot = (uint8_t)(number + 1);
  }
}

/* A scan starts over after each load, so it goes on past a tile that wants chunks, to learn what else it needs. */
static vp_status fetch_tile(scan_context *context, vp_pos chunk, uint8_t *slot) {
  vp_tile *tile;
  vp_pos in_world = vp_add(vp_chunk_of(context->scan->sector.min), chunk);
  vp_status status = context->provider.fetch(context->provider.user, in_world, &tile);
  if (status == VP_OK) {
    add_tile(context->scan, chunk, tile, slot);
  } else if (status == VP_NEEDS_CHUNKS) {
    add_wanting_tile(context->scan, chunk, slot);
  }
  return vp_defer_wants(&context->run_context->build, status, &context->deferred);
}

/* ---- Children ---- */

/* The region's slot, or the free one where it belongs. */
static inline uint16_t *slot_of_child(scan_context *context, uint32_t tile, uint32_t region) {
  const vp_found_child *children = context->scan->found_children;
  for (uint32_t i = tile * SLOTS_BETWEEN_TILES + region;; i++) {
    uint16_t *slot = &context->child_slots[i % CHILD_SLOTS];
    if (!*slot || (children[*slot - 1].tile == tile && children[*slot - 1].region == region)) {
      return slot;
    }
  }
}

/* Fills the region's slot, unless it may not be a child or the scan overflows. */
static vp_status try_child(const scan_context *context, uint32_t tile, uint32_t region, uint16_t *slot) {
  vp_supercluster_scan *scan = context->scan;
  const vp_found_tile *found = &scan->found_tiles[tile];
  if (!found->size_limit || found->regions->list[region].size >= found->size_limit) {
    return VP_OK;
  }

  vp_cluster *cluster = vp_cluster_of(&context->run_context->build, found->tile, found->regions, region);
  if (!cluster) {
    return VP_NO_MEMORY;
  }
  if (cluster != &vp_no_cluster && check_room(scan, scan->child_count, VP_MOST_CHILDREN)) {
    vp_prefetch_all(cluster, CLUSTER_PREFETCH_BYTES);
    scan->found_children[scan->child_count++] = (vp_found_child){.cluster = cluster,
                                                                 .region = (uint16_t)region,
                                                                 .tile = (uint8_t)tile,
                                                                 .is_large = vp_region_is_large(found, region)};
    *slot = (uint16_t)scan->child_count;
  }
  return vp_check_time(context->run_context);
}

/* ---- Edges ---- */

/* One way out of a child: a portal's own cell, or one of its side exits. */
typedef struct {
  uint32_t from, portal, detour;
  uint32_t tile; /* the found tile that it ends in */
  vp_pos end;    /* relative to the sector's corner */
} way_out;

static VP_ALWAYS_INLINE vp_status add_edge(scan_context *context, const way_out *way, vp_membership member) {
  vp_supercluster_scan *scan = context->scan;
  uint16_t *slot = slot_of_child(context, way->tile, member.region);
  if (!*slot) {
    VP_TRY(try_child(context, way->tile, member.region, slot));
  }

  if (check_room(scan, scan->edge_count, VP_MOST_CHILD_EDGES)) {
    vp_found_edge *found = &scan->found_edges[scan->edge_count++];
    found->edge.end = vp_short_pos_of(way->end);
    found->edge.to = (uint16_t)(*slot ? *slot - 1 : VP_TO_PORTAL);
    found->edge.rank = member.rank;
    found->edge.portal = (uint8_t)way->portal;
    found->edge.detour = (uint8_t)way->detour;
    found->region = member.region;
    found->tile = (uint8_t)way->tile;
    found->from = (uint8_t)way->from;
  }
  return VP_OK;
}

/* Leaves the edge out if its cell is not a node. */
static vp_status add_edge_to_cell(scan_context *context, const way_out *way) {
  const vp_found_tile *found = &context->scan->found_tiles[way->tile];
  uint32_t node = vp_node_at(found->tile, vp_index_of(way->end));
  if (node == VP_NO_NODE) {
    return VP_OK;
  }
  return add_edge(context, way, found->regions ? found->regions->of_node[node] : (vp_membership){0});
}

/* For a portal without a regular target. */
static vp_status add_edges_to_cells(scan_context *context, const vp_cluster *cluster, way_out way) {
  const vp_supercluster_scan *scan = context->scan;
  VP_TRY(add_edge_to_cell(context, &way));
  vp_pos corner = vp_pos_of_short(scan->tile_refs[way.tile].corner);
  vp_side_exits side_exits = vp_side_exits_of(cluster, way.portal, scan->found_tiles[way.tile].tile);
  while (vp_next_side_exit(&side_exits)) {
    way.end = vp_add(corner, vp_local(side_exits.cell));
    way.detour = side_exits.detour;
    VP_TRY(add_edge_to_cell(context, &way));
  }
  return VP_OK;
}

/* A small dead end lies on no way, so it gets no edge, and its cluster is never built. */
static vp_status add_edges(scan_context *context, const way_out *way) {
  const vp_supercluster_scan *scan = context->scan;
  const vp_found_child *from = &scan->found_children[way->from];
  const vp_found_tile *beyond = &scan->found_tiles[way->tile];
  if (!beyond->tile) {
    return VP_OK;
  }
  if (!beyond->regions) {
    return add_edges_to_cells(context, from->cluster, *way);
  }

  uint64_t target = vp_portal_target_load(vp_cluster_portal_targets(from->cluster), way->portal);
  if (vp_portal_target_serial(target) != scan->tile_refs[way->tile].serial) {
    vp_portal_crossing border = {from->cluster, from->region, way->portal, beyond->tile};
    target = vp_portal_target_refresh(border, target);
  }
  if (target & VP_PORTAL_TARGET_IRREGULAR) {
    return add_edges_to_cells(context, from->cluster, *way);
  }
  vp_membership member = {vp_portal_target_region(target), vp_portal_target_rank(target)};
  if ((target & VP_PORTAL_TARGET_DEAD_END) && !vp_region_is_large(beyond, member.region)) {
    return VP_OK;
  }
  return add_edge(context, way, member);
}

/* Adds an edge to each portal of a child, and one to each of their side exits. */
static vp_status follow_portals(scan_context *context, uint32_t from) {
  vp_supercluster_scan *scan = context->scan;
  const vp_cluster *cluster = scan->found_children[from].cluster;
  vp_pos corner = vp_pos_of_short(scan->tile_refs[scan->found_children[from].tile].corner);

  for (uint32_t portal = 0; portal < cluster->portal_count && !scan->overflowed; portal++) {
    vp_pos end = vp_add(corner, vp_portal_pos(cluster, portal));
    uint8_t *slot = slot_of_tile(context, vp_chunk_of(end));
    if (!*slot) {
      VP_TRY(fetch_tile(context, vp_chunk_of(end), slot));
    }
    if (scan->overflowed) {
      break;
    }

    way_out way = {.from = from, .portal = portal, .tile = *slot - 1u, .end = end};
    VP_TRY(add_edges(context, &way));
  }
  return VP_OK;
}

/* The found children are the search's queue. */
static vp_status follow_children(scan_context *context) {
  vp_supercluster_scan *scan = context->scan;
  for (uint32_t i = 0; i < scan->child_count && !scan->overflowed; i++) {
    scan->found_children[i].first_edge = (uint16_t)scan->edge_count;
    VP_TRY(follow_portals(context, i));
    scan->found_children[i].edge_end = (uint16_t)scan->edge_count;
  }
  return VP_OK;
}

vp_status vp_supercluster_scan_from(vp_supercluster_scan *scan, vp_tile_provider provider, vp_run_context *run_context,
                                    vp_placed_tile start, uint32_t region, vp_cluster *cluster) {
  VP_ASSERT(cluster != &vp_no_cluster);
  VP_ASSERT(cluster->tile == start.tile);

  scan->sector = vp_sector_around(start.corner);
  scan->overflowed = false;
  scan->edge_count = 0;
  scan->graph = (vp_supercluster_graph){.children = scan->children,
                                        .child_edges = scan->child_edges,
                                        .portals = scan->portals,
                                        .tile_refs = scan->tile_refs};

  scan_context context = {.scan = scan, .provider = provider, .run_context = run_context};
  vp_pos chunk = vp_chunk_of(vp_sub(start.corner, scan->sector.min));
  add_tile(scan, chunk, start.tile, slot_of_tile(&context, chunk));
  VP_ASSERT(vp_region_is_large(&scan->found_tiles[0], region));
  scan->found_children[0] = (vp_found_child){.cluster = cluster, .region = (uint16_t)region, .is_large = true};
  scan->child_count = 1;
  *slot_of_child(&context, 0, region) = 1;

  return vp_ask_deferred(&run_context->build, follow_children(&context), &context.deferred);
}
