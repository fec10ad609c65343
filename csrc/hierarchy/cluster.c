/* Finds the neighbours of a portal that it does not stand for after all. */
#include "hierarchy/cluster.h"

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
    uint32_t cell = *side_exits->next++, region = region_for_side_exits(side_exits->tile, cell);
    if (region == side_exits->own_region || region == side_exits->last_region) continue;
    vp_pos apart = vp_sub(vp_local(cell), vp_local(side_exits->portal_cell));
    side_exits->last_region = region;
    side_exits->cell = cell;
    side_exits->detour = (uint32_t)(vp_abs(apart.x) + vp_abs(apart.y) + vp_abs(apart.z) + 1);
    return true;
  }
  return false;
}
