/* What lies beyond a portal. A cluster cannot know, since it is made from one chunk alone, so the first search to go
 * through works it out and leaves it in the portal's portal target. So does `prepare`. Whoever looks into the same tile
 * would work out the same, so no lock is needed.
 *
 * A portal target is the name of the cluster state that the portal leads to, with the rank of the member and these
 * flags in its low bits. So a portal target with a flag names no cluster state, and nor does one into a tile that the
 * search does not hold. */
#ifndef VP_SEARCH_LANDING_H
#define VP_SEARCH_LANDING_H

#include "search/astar_state.h"

enum {
  VP_PORTAL_TARGET_RANK = VP_CHUNK_CELLS - 1,
  VP_PORTAL_TARGET_IRREGULAR =
      VP_CHUNK_CELLS, /* the portal's own cell is no member, or some of its neighbours side exit */
  VP_PORTAL_TARGET_DEAD_END = 2 * VP_CHUNK_CELLS /* a small region that leads nowhere but back */
};

/* A portal's portal target has the number of a row where a portal's has a rank, and the row must be seen as written. */
static inline uint64_t vp_portal_target_load(const _Atomic uint64_t *portal_targets, uint32_t portal) {
  return atomic_load_explicit((_Atomic uint64_t *)&portal_targets[portal], memory_order_acquire);
}

/* Whether it says that a portal and all its neighbours lie in one region of that tile. */
static inline bool vp_portal_target_is_whole(uint64_t portal_target, uint32_t serial) {
  return portal_target >> 32 == serial && !(portal_target & VP_PORTAL_TARGET_IRREGULAR);
}

static inline void vp_portal_target_store(const vp_cluster *cluster, uint32_t portal, uint64_t portal_target) {
  atomic_store_explicit(&vp_cluster_portal_targets(cluster)[portal], portal_target, memory_order_release);
}

static ALWAYS_INLINE void vp_prefetch_beyond(const vp_astar *astar, const vp_cluster_state *cluster_state,
                                             uint32_t portal) {
  if (cluster_state->supercluster)
    VP_PREFETCH(&cluster_state->supercluster->plan.portals[portal]);
  else
    vp_tile_prefetch(astar->profile, vp_chunk_of(vp_cluster_state_portal_pos(cluster_state, portal)));
}

typedef struct {
  uint64_t portal_target;
  vp_cluster_state *cluster_state;
} vp_portal_lookup;

/* Sets the portal's portal target, and gives the cluster state that it leads to, which is started if need be. There is
 * none for a dead end, or for a portal that is odd in this pass. */
vp_status vp_lookup_portal(vp_astar *astar, const vp_cluster_state *cluster_state, uint32_t portal,
                           vp_portal_lookup *landed);
/* On the host's thread: works out the portal targets of a chunk's clusters, as far as what they lead into is built. */
void vp_prepare_portal_targets(vp_profile *profile, vp_pos chunk);
/* districts.c: as vp_lookup_portal(), for a supercluster's portal. */
vp_status vp_lookup_super_portal(vp_astar *astar, const vp_cluster_state *cluster_state, uint32_t portal,
                                 vp_portal_lookup *landed);
/* Offers the portal's cell, and those of its neighbours that lie in other regions, as any other cell is offered. */
vp_status vp_relax_portal(vp_astar *astar, const vp_cluster_state *cluster_state, uint32_t portal);

#endif
