#include "hierarchy/portal_target.h"

#include "hierarchy/portal_hint.h"

#include "base/tuning.h"
#include "tile/cache.h"
#include "tile/regions.h"

/* `pos` is relative to the tile's corner, and may lie outside it. */
static bool region_has(const vp_tile *tile, uint32_t region, vp_pos pos) {
  return vp_is_local(pos) && vp_region_at(tile, vp_index_of(pos)) == region;
}

/* Whether every edge of a region beyond the border leads back into the cluster. */
static bool is_dead_end(vp_portal_crossing border, uint32_t region) {
  const vp_regions *regions = vp_known_regions(border.beyond);
  const vp_region_record *record = &regions->list[region];
  if (record->size > VP_LARGEST_DEAD_END || record->has_links || record->unknown) {
    return false;
  }

  vp_pos tile_offset = vp_corner_of(vp_chunk_of(vp_portal_pos(border.cluster, border.portal)));
  for (uint32_t i = regions->edges.first[region]; i < regions->edges.first[region + 1]; i++) {
    vp_pos to = vp_add(vp_pos_of_short(regions->edges.targets[i]), tile_offset);
    if (!region_has(border.cluster->tile, border.region, to)) {
      return false;
    }
  }
  return true;
}

static bool has_side_exits(vp_portal_crossing border) {
  vp_side_exits side_exits = vp_side_exits_of(border.cluster, border.portal, border.beyond);
  return vp_next_side_exit(&side_exits);
}

static uint64_t find_target(vp_portal_crossing border) {
  uint32_t cell = vp_index_of(vp_portal_pos(border.cluster, border.portal));
  if (vp_node_at(border.beyond, cell) == VP_NO_NODE || has_side_exits(border)) {
    return vp_cluster_id(border.beyond->serial, 0) | VP_PORTAL_TARGET_IRREGULAR;
  }

  vp_membership member = vp_member_at(border.beyond, cell);
  uint64_t target = vp_cluster_id(border.beyond->serial, member.region) | member.rank;
  if (is_dead_end(border, member.region)) {
    target |= VP_PORTAL_TARGET_DEAD_END;
  }
  return target;
}

uint64_t vp_portal_target_refresh(vp_portal_crossing border, uint64_t known) {
  VP_ASSERT(!vp_tile_is_volume(border.beyond));
  if (vp_portal_target_serial(known) == border.beyond->serial) {
    return known;
  }

  uint64_t target = find_target(border);
  vp_portal_target_store(border.cluster, border.portal, target);

  vp_region_record *record = &vp_known_regions(border.beyond)->list[vp_portal_target_region(target)];
  vp_hint_store(border.cluster, border.portal, VP_HINT_OWNER, border.beyond);
  vp_hint_store(border.cluster, border.portal, VP_HINT_RECORD, record);
  const vp_cluster *built =
      border.beyond->node_count > 0 ? atomic_load_explicit(&record->cluster, memory_order_relaxed) : NULL;
  vp_hint_store(border.cluster, border.portal, VP_HINT_TARGET, built ? built : border.cluster);
  return target;
}

/* With the lock held, which keeps the tiles beyond from being freed. */
static void prepare_cluster(vp_profile *profile, vp_pos chunk, const vp_cluster *cluster, uint32_t region) {
  for (uint32_t portal = 0; portal < cluster->portal_count; portal++) {
    vp_pos end = vp_add(vp_corner_of(chunk), vp_portal_pos(cluster, portal));
    const vp_tile *beyond = vp_tile_if_valid(profile, vp_chunk_of(end), false);
    if (!beyond || vp_tile_is_volume(beyond) || !vp_known_regions(beyond)) {
      continue;
    }

    vp_portal_crossing border = {.cluster = cluster, .region = region, .portal = portal, .beyond = beyond};
    vp_portal_target_refresh(border, vp_portal_target_load(vp_cluster_portal_targets(cluster), portal));
  }
}

void vp_prepare_portal_targets(vp_profile *profile, vp_pos chunk) {
  vp_lock(profile->world);
  const vp_tile *tile = vp_tile_if_valid(profile, chunk, false);
  vp_regions *regions = tile ? vp_known_regions(tile) : NULL;
  uint32_t region_count = regions ? regions->count : 0;

  for (uint32_t region = 0; region < region_count; region++) {
    const vp_cluster *cluster = atomic_load_explicit(&regions->list[region].cluster, memory_order_acquire);
    if (cluster && cluster != &vp_no_cluster) {
      prepare_cluster(profile, chunk, cluster, region);
    }
  }
  vp_unlock(profile->world);
}
