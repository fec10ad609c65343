#ifndef VP_SEARCH_CLUSTER_LOOKUP_H
#define VP_SEARCH_CLUSTER_LOOKUP_H

#include "base/status.h"
#include "search/nodes.h"

typedef struct {
  uint64_t portal_target;
  vp_cluster_state *cluster_state;
} vp_portal_lookup;

/* Sets the portal's portal target, and gives the cluster state that it leads to, which is started if need be. There is
 * none for a dead end, or for a portal that is odd in this pass. */
vp_status vp_lookup_portal(vp_astar *astar, const vp_cluster_state *cluster_state, uint32_t portal,
                           vp_portal_lookup *landed);

/* districts.c: as vp_lookup_portal(), for a supercluster's portal. */
vp_status vp_lookup_super_portal(vp_astar *astar, const vp_cluster_state *cluster_state, uint32_t portal,
                                 vp_portal_lookup *landed);

static VP_ALWAYS_INLINE vp_status vp_tile_beyond(vp_astar *astar, const vp_cluster_state *cluster_state,
                                                 uint32_t portal, vp_search_tile **search_tile) {
  VP_TRY(vp_tile_set_fetch(&astar->tile_set, astar->run_context,
                           vp_chunk_of(vp_cluster_state_portal_pos(cluster_state, portal)), search_tile));
  if ((*search_tile)->attempt != astar->attempt) {
    VP_TRY(vp_astar_enter_tile(astar, *search_tile));
  }
  return (*search_tile)->regions || (*search_tile)->tile->box_masks
             ? VP_OK
             : vp_search_tile_regions(astar->run_context, *search_tile);
}

/* Gives the pass's cluster state to a region, which is started if need be. */
vp_status vp_lookup_cluster(vp_astar *astar, vp_search_tile *search_tile, uint32_t region,
                            vp_cluster_state **cluster_state);

/* The distances from a label's cell to the supercluster's portals. NULL without memory. */
const uint8_t *vp_supercluster_entry_row(vp_astar *astar, const vp_cluster_state *cluster_state, const vp_label *label,
                                         vp_membership member);

#endif
