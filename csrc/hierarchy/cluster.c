/* Finds the neighbours of a portal that it does not stand for after all. */
#include "hierarchy/cluster.h"

#include "tile/regions.h"

vp_cluster vp_no_cluster;

/* Places are read up to seven past their end, which must not touch what other threads write. */
static size_t portal_targets_at(size_t portals) {
  return (sizeof(vp_cluster) + (3 * portals + 7) * sizeof(int16_t) + 7) / 8 * 8;
}

size_t vp_cluster_head_size(size_t portals) {
  return portal_targets_at(portals) + portals * sizeof(uint64_t);
}

void vp_cluster_init(vp_cluster *cluster, size_t portals, size_t distances_at) {
  memset(cluster, 0, vp_cluster_head_size(portals));
  cluster->distances_at = (uint16_t)distances_at;
  cluster->portal_targets_at = (uint16_t)portal_targets_at(portals);
  cluster->portal_count = (uint8_t)portals;
}

void vp_set_portal_pos(vp_cluster *cluster, uint32_t portal, vp_pos pos) {
  int16_t *x = cluster->places + portal;
  x[0] = (int16_t)pos.x, x[cluster->portal_count] = (int16_t)pos.y,
  x[(size_t)2 * cluster->portal_count] = (int16_t)pos.z;
}

uint32_t vp_cluster_set_unit(vp_cluster *cluster, uint32_t longest) {
  uint32_t steps = longest / UINT8_MAX + 1;
  for (cluster->shift = 0; steps > (uint32_t)VP_WIDEST_DISTANCE / 256 << cluster->shift;) {
    cluster->shift++;
  }
  cluster->scale = (uint8_t)((steps + (1u << cluster->shift) - 1) >> cluster->shift);
  return vp_cluster_unit(cluster);
}

static uint32_t region_for_side_exits(const vp_tile *tile, uint32_t cell) {
  return tile->box_masks ? cell : vp_region_at(tile, cell);
}

vp_side_exits vp_side_exits_of(const vp_cluster *cluster, uint32_t portal, const vp_tile *tile) {
  vp_side_exits side_exits = {.tile = tile, .portal_cell = vp_index_of(vp_portal_pos(cluster, portal))};
  side_exits.next = vp_portal_neighbours(cluster, portal, &side_exits.left);
  side_exits.own_region = side_exits.last_region = region_for_side_exits(tile, side_exits.portal_cell);
  return side_exits;
}

bool vp_next_side_exit(vp_side_exits *side_exits) {
  while (side_exits->left) {
    side_exits->left--;
    uint32_t cell = *side_exits->next++;
    uint32_t region = region_for_side_exits(side_exits->tile, cell);
    if (region == side_exits->own_region || region == side_exits->last_region) {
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
