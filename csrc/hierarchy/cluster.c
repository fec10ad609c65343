#include "hierarchy/cluster.h"

#include "tile/regions.h"

enum {
  /* The heuristic's kernel reads this many values past the end of `places`. They must not be portal targets, which
   * other threads write. */
  PLACES_PADDING = 7,
  /* A distance times the scale must stay below VP_LANE_DISTANCE_LIMIT. */
  LARGEST_SCALE = VP_LANE_DISTANCE_LIMIT / (UINT8_MAX + 1)
};

vp_cluster vp_no_cluster;

/* In a volume, each cell counts as a region of its own. */
static uint32_t region_for_side_exits(const vp_tile *tile, uint32_t cell) {
  return vp_tile_is_volume(tile) ? cell : vp_region_at(tile, cell);
}

vp_side_exits vp_side_exits_of(const vp_cluster *cluster, uint32_t portal, const vp_tile *tile) {
  uint32_t cell = vp_index_of(vp_portal_pos(cluster, portal));
  uint32_t region = region_for_side_exits(tile, cell);
  vp_side_exits side_exits = {.tile = tile, .portal_cell = cell, .portal_region = region, .last_region = region};
  side_exits.next = vp_portal_neighbours(cluster, portal, &side_exits.left);
  return side_exits;
}

bool vp_next_side_exit(vp_side_exits *side_exits) {
  while (side_exits->left) {
    uint32_t cell = *side_exits->next;
    side_exits->next++;
    side_exits->left--;

    uint32_t region = region_for_side_exits(side_exits->tile, cell);
    if (region == side_exits->portal_region || region == side_exits->last_region) {
      continue;
    }

    vp_pos apart = vp_sub(vp_local(cell), vp_local(side_exits->portal_cell));
    side_exits->last_region = region;
    side_exits->cell = cell;
    side_exits->detour = (uint32_t)(vp_abs(apart.x) + vp_abs(apart.y) + vp_abs(apart.z) + 1);
    return true;
  }
  return false;
}

static size_t portal_targets_at(size_t portals) {
  size_t places_end = sizeof(vp_cluster) + (3 * portals + PLACES_PADDING) * sizeof(int16_t);
  return (places_end + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
}

size_t vp_cluster_head_size(size_t portals) {
  return portal_targets_at(portals) + portals * (sizeof(uint64_t) + sizeof(vp_portal_hint));
}

void vp_cluster_init(vp_cluster *cluster, size_t portals, size_t distances_at) {
  VP_ASSERT(portals <= VP_MOST_PORTALS);
  VP_ASSERT(distances_at <= UINT16_MAX);

  memset(cluster, 0, vp_cluster_head_size(portals));
  cluster->distances_at = (uint16_t)distances_at;
  cluster->portal_targets_at = (uint16_t)portal_targets_at(portals);
  cluster->portal_count = (uint8_t)portals;
}

void vp_set_portal_pos(vp_cluster *cluster, uint32_t portal, vp_pos pos) {
  VP_ASSERT(portal < cluster->portal_count);
  int16_t *x = cluster->portal_coords + portal;
  x[0] = (int16_t)pos.x;
  x[cluster->portal_count] = (int16_t)pos.y;
  x[(size_t)2 * cluster->portal_count] = (int16_t)pos.z;
}

uint32_t vp_cluster_set_unit(vp_cluster *cluster, uint32_t longest) {
  uint32_t finest_unit = longest / UINT8_MAX + 1;
  uint32_t shift = 0;
  while (finest_unit > (uint32_t)LARGEST_SCALE << shift) {
    shift++;
  }

  cluster->shift = (uint8_t)shift;
  cluster->scale = (uint8_t)((finest_unit + (1u << shift) - 1) >> shift);
  return vp_cluster_unit(cluster);
}
