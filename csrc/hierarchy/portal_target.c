#include "hierarchy/portal_target.h"

enum { LARGEST_DEAD_END = 64 };

/* A portal of one region's cluster, and the tile that it leads into, which has its regions. */
typedef struct {
  const vp_cluster *cluster;
  uint32_t region, portal;
  const vp_tile *beyond;
} border;

static bool is_dead_end(border b, uint32_t region) {
  const vp_regions *regions = vp_known_regions(b.beyond);
  const vp_region_record *record = &regions->list[region];
  vp_pos corner = vp_corner_of(vp_chunk_of(vp_portal_pos(b.cluster, b.portal)));
  if (record->size > LARGEST_DEAD_END || record->has_links || record->unknown) return false;
  for (const uint16_t *node = regions->members + record->first, *end = node + record->size; node < end; node++)
    VP_EACH_ARC(number, b.beyond, *node) {
      vp_pos to = vp_add(vp_local(b.beyond->cells[*node]), vp_arc_offset(&b.beyond->arcs[*number]));
      if (vp_is_local(to) && vp_region_at(b.beyond, vp_index_of(to)) == region) continue;
      to = vp_add(to, corner);
      if (!vp_is_local(to) || vp_region_at(b.cluster->tile, vp_index_of(to)) != b.region) return false;
    }
  return true;
}

static uint64_t find_portal_target(border b) {
  uint32_t cell = vp_index_of(vp_portal_pos(b.cluster, b.portal));
  vp_side_exits side_exits = vp_side_exits_of(b.cluster, b.portal, b.beyond);
  if (vp_node_at(b.beyond, cell) == VP_NO_NODE || vp_next_side_exit(&side_exits))
    return vp_cluster_id(b.beyond->serial, 0) | VP_PORTAL_TARGET_IRREGULAR;
  vp_membership member = vp_member_at(b.beyond, cell);
  return vp_cluster_id(b.beyond->serial, member.region) | member.rank |
         (is_dead_end(b, member.region) ? VP_PORTAL_TARGET_DEAD_END : 0);
}

static ALWAYS_INLINE vp_status search_tile_beyond(vp_astar *astar, const vp_cluster_state *cluster_state,
                                                  uint32_t portal, vp_search_tile **search_tile) {
  VP_TRY(vp_tile_set_fetch(&astar->tile_set, astar->run_context,
                           vp_chunk_of(vp_cluster_state_portal_pos(cluster_state, portal)), search_tile));
  if ((*search_tile)->attempt != astar->attempt) VP_TRY(vp_astar_enter_tile(astar, *search_tile));
  return (*search_tile)->regions || (*search_tile)->tile->box_masks
             ? VP_OK
             : vp_search_tile_regions(astar->run_context, *search_tile);
}

/* Brings a portal's portal target up to date. */
static uint64_t settle(border b, uint64_t known) {
  if (known >> 32 == b.beyond->serial) return known;
  uint64_t portal_target = find_portal_target(b);
  vp_portal_target_store(b.cluster, b.portal, portal_target);
  return portal_target;
}

vp_status vp_lookup_portal(vp_astar *astar, const vp_cluster_state *cluster_state, uint32_t portal,
                           vp_portal_lookup *landed) {
  vp_search_tile *search_tile;
  vp_cluster_state *beyond = NULL;
  uint64_t known = landed->portal_target;
  VP_TRY(search_tile_beyond(astar, cluster_state, portal, &search_tile));
  landed->portal_target = VP_PORTAL_TARGET_IRREGULAR;
  if (search_tile->by_cells || search_tile->tile->box_masks) return VP_OK;
  border b = {cluster_state->cluster, cluster_state->region, portal, search_tile->tile};
  uint64_t portal_target = settle(b, known);
  if (portal_target & VP_PORTAL_TARGET_IRREGULAR) return VP_OK;
  if (!(portal_target & VP_PORTAL_TARGET_DEAD_END) || search_tile->goal_count || astar->options.dead_ends)
    VP_TRY(vp_lookup_cluster(astar, search_tile, (uint32_t)portal_target >> 16, &beyond));
  if (!beyond || !beyond->supercluster) *landed = (vp_portal_lookup){portal_target, beyond};
  return VP_OK;
}

static void prepare_portals(vp_profile *profile, vp_pos corner, border b) {
  for (b.portal = 0; b.portal < b.cluster->portal_count; b.portal++) {
    b.beyond = vp_tile_if_valid(profile, vp_chunk_of(vp_add(corner, vp_portal_pos(b.cluster, b.portal))), false);
    if (!b.beyond || b.beyond->box_masks || !vp_known_regions(b.beyond)) continue;
    settle(b, vp_portal_target_load(vp_cluster_portal_targets(b.cluster), b.portal));
  }
}

void vp_prepare_portal_targets(vp_profile *profile, vp_pos chunk) {
  vp_lock(profile->world);
  const vp_tile *tile = vp_tile_if_valid(profile, chunk, false);
  vp_regions *regions = tile ? vp_known_regions(tile) : NULL;
  for (uint32_t region = 0; regions && region < regions->count; region++) {
    const vp_cluster *cluster = atomic_load_explicit(&regions->list[region].cluster, memory_order_acquire);
    if (cluster && cluster != &vp_no_cluster)
      prepare_portals(profile, vp_corner_of(chunk), (border){.cluster = cluster, .region = region});
  }
  vp_unlock(profile->world);
}

static vp_status reach_side_exits(vp_astar *astar, const vp_cluster *cluster, const vp_label *through) {
  for (vp_side_exits side_exits = vp_side_exits_of(cluster, through->via, through->search_tile->tile);
       vp_next_side_exit(&side_exits);) {
    vp_label side_exit = *through;
    side_exit.cell = (uint16_t)side_exits.cell;
    side_exit.arrival = VP_BY_SIDE_EXIT;
    side_exit.cost += side_exits.detour * VP_ONE;
    VP_TRY(vp_relax(astar, &side_exit, 0));
  }
  return VP_OK;
}

vp_status vp_relax_portal(vp_astar *astar, const vp_cluster_state *cluster_state, uint32_t portal) {
  vp_label label = {.cost = (uint32_t)vp_cluster_state_cost(cluster_state, portal) * VP_COARSE_COST,
                    .parent = cluster_state->number,
                    .via = portal,
                    .cell = (uint16_t)vp_index_of(vp_portal_pos(cluster_state->cluster, portal)),
                    .arrival = VP_BY_PORTAL};
  if (label.cost > VP_COST_CEILING) return astar->limit_hit = VP_LIMIT_MAX_COST, VP_OK;
  VP_TRY(search_tile_beyond(astar, cluster_state, portal, &label.search_tile));
  /* A neighbour may be inside the bounds where the portal is not. */
  astar->skipped_cells |= !label.search_tile->inside;
  VP_TRY(vp_relax(astar, &label, 0));
  uint64_t portal_target = vp_portal_target_load(vp_cluster_portal_targets(cluster_state->cluster), portal);
  return cluster_state->supercluster || vp_portal_target_is_whole(portal_target, label.search_tile->serial)
             ? VP_OK
             : reach_side_exits(astar, cluster_state->cluster, &label);
}
