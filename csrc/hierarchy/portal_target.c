#include "hierarchy/portal_target.h"

#include "tile/cache.h"
#include "tile/regions.h"

enum { LARGEST_DEAD_END = 64 };

static bool is_dead_end(vp_border b, uint32_t region) {
  const vp_regions *regions = vp_known_regions(b.beyond);
  const vp_region_record *record = &regions->list[region];
  vp_pos corner = vp_corner_of(vp_chunk_of(vp_portal_pos(b.cluster, b.portal)));
  if (record->size > LARGEST_DEAD_END || record->has_links || record->unknown) {
    return false;
  }
  for (const uint16_t *node = regions->members + record->first, *end = node + record->size; node < end; node++) {
    VP_EACH_ARC (number, b.beyond, *node) {
      vp_pos to = vp_add(vp_local(b.beyond->cells[*node]), vp_arc_offset(&b.beyond->arcs[*number]));
      if (vp_is_local(to) && vp_region_at(b.beyond, vp_index_of(to)) == region) {
        continue;
      }
      to = vp_add(to, corner);
      if (!vp_is_local(to) || vp_region_at(b.cluster->tile, vp_index_of(to)) != b.region) {
        return false;
      }
    }
  }
  return true;
}

static uint64_t find_portal_target(vp_border b) {
  uint32_t cell = vp_index_of(vp_portal_pos(b.cluster, b.portal));
  vp_side_exits side_exits = vp_side_exits_of(b.cluster, b.portal, b.beyond);
  if (vp_node_at(b.beyond, cell) == VP_NO_NODE || vp_next_side_exit(&side_exits)) {
    return vp_cluster_id(b.beyond->serial, 0) | VP_PORTAL_TARGET_IRREGULAR;
  }
  vp_membership member = vp_member_at(b.beyond, cell);
  return vp_cluster_id(b.beyond->serial, member.region) | member.rank |
         (is_dead_end(b, member.region) ? VP_PORTAL_TARGET_DEAD_END : 0);
}

/* Brings a portal's portal target up to date. */
uint64_t vp_portal_target_refresh(vp_border b, uint64_t known) {
  if (known >> 32 == b.beyond->serial) {
    return known;
  }
  uint64_t portal_target = find_portal_target(b);
  vp_portal_target_store(b.cluster, b.portal, portal_target);
  return portal_target;
}

static void prepare_portals(vp_profile *profile, vp_pos corner, vp_border b) {
  for (b.portal = 0; b.portal < b.cluster->portal_count; b.portal++) {
    b.beyond = vp_tile_if_valid(profile, vp_chunk_of(vp_add(corner, vp_portal_pos(b.cluster, b.portal))), false);
    if (!b.beyond || b.beyond->box_masks || !vp_known_regions(b.beyond)) {
      continue;
    }
    vp_portal_target_refresh(b, vp_portal_target_load(vp_cluster_portal_targets(b.cluster), b.portal));
  }
}

void vp_prepare_portal_targets(vp_profile *profile, vp_pos chunk) {
  vp_lock(profile->world);
  const vp_tile *tile = vp_tile_if_valid(profile, chunk, false);
  vp_regions *regions = tile ? vp_known_regions(tile) : NULL;
  for (uint32_t region = 0; regions && region < regions->count; region++) {
    const vp_cluster *cluster = atomic_load_explicit(&regions->list[region].cluster, memory_order_acquire);
    if (cluster && cluster != &vp_no_cluster) {
      prepare_portals(profile, vp_corner_of(chunk), (vp_border){.cluster = cluster, .region = region});
    }
  }
  vp_unlock(profile->world);
}
