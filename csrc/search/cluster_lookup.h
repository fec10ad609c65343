/* Finds the cluster state for a region, or for what lies beyond a portal, and starts it on first use.
 *
 * This is where HPA* chooses its level. A region that holds a goal is searched cell by cell. A large region is crossed
 * with its supercluster, if the attempt uses them and nothing in the sector needs more detail. Any other is crossed by
 * its own cluster. The choice never depends on what is cached, and it stands for the whole attempt. */
#ifndef VP_SEARCH_CLUSTER_LOOKUP_H
#define VP_SEARCH_CLUSTER_LOOKUP_H

#include "base/status.h"
#include "hierarchy/portal_target.h"
#include "search/nodes.h"

/* Gives the state by which a region is crossed. Its `cluster` is NULL if that is cell by cell. The search tile must
 * have been entered, and have its regions. */
vp_status vp_lookup_cluster(vp_astar *astar, vp_search_tile *search_tile, uint32_t region, vp_cluster_state **state);

/* The id of the state that a portal target leads to. No state has it if the target has a flag. */
static inline uint64_t vp_target_state_id(uint64_t target) {
  return target & ~(uint64_t)VP_PORTAL_TARGET_RANK;
}

/* What lies beyond a portal. Without a state, the portal is a dead end or, if the target has
 * VP_PORTAL_TARGET_IRREGULAR, one whose cell this attempt must relax as it would any other. */
typedef struct {
  uint64_t target;
  vp_cluster_state *state;
} vp_portal_lookup;

/* Looks beyond a portal of a cluster, and brings its cached portal target up to date. `beyond` must come with that
 * target and no state. */
vp_status vp_lookup_portal(vp_astar *astar, const vp_cluster_state *from, uint32_t portal, vp_portal_lookup *beyond);

/* The same for a portal of a supercluster. */
vp_status vp_lookup_super_portal(vp_astar *astar, const vp_cluster_state *from, uint32_t portal,
                                 vp_portal_lookup *beyond);

/* Gives the search tile that a portal lies in, entered, and with its regions unless it is a volume. */
static VP_ALWAYS_INLINE vp_status vp_tile_beyond(vp_astar *astar, const vp_cluster_state *from, uint32_t portal,
                                                 vp_search_tile **beyond) {
  vp_pos chunk = vp_chunk_of(vp_cluster_state_portal_pos(from, portal));
  VP_TRY(vp_tile_set_fetch(&astar->tile_set, astar->run_context, chunk, beyond));

  vp_search_tile *search_tile = *beyond;
  if (search_tile->attempt != astar->attempt) {
    VP_TRY(vp_astar_enter_tile(astar, search_tile));
  }
  if (search_tile->regions || vp_tile_is_volume(search_tile->tile)) {
    return VP_OK;
  }
  return vp_search_tile_regions(astar->run_context, search_tile);
}

/* The distances from a label's cell to the portals of the supercluster that it enters. NULL without memory. */
const uint8_t *vp_supercluster_entry_row(vp_astar *astar, const vp_cluster_state *state, const vp_label *label,
                                         vp_membership member);

#endif
