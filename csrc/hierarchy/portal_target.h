/* What lies beyond a portal. A cluster cannot know, since it is made from one chunk alone, so the first search to go
 * through works it out and leaves it in the portal's portal target. So does `prepare`. Whoever looks into the same tile
 * would work out the same, so no lock is needed.
 *
 * A portal target is the name of the cluster state that the portal leads to, with the rank of the member and these
 * flags in its low bits. So a portal target with a flag names no cluster state, and nor does one into a tile that the
 * search does not hold. */
#ifndef VP_HIERARCHY_PORTAL_TARGET_H
#define VP_HIERARCHY_PORTAL_TARGET_H

#include "hierarchy/cluster.h"
#include "tile/profile.h"

static inline uint64_t vp_cluster_id(uint32_t serial, uint32_t region) {
  return (uint64_t)serial << 32 | region << 16;
}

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

/* On the host's thread: works out the portal targets of a chunk's clusters, as far as what they lead into is built. */
void vp_prepare_portal_targets(vp_profile *profile, vp_pos chunk);

/* A portal of one region's cluster, and the tile that it leads into, which has its regions. */
typedef struct {
  const vp_cluster *cluster;
  uint32_t region, portal;
  const vp_tile *beyond;
} vp_border;

uint64_t vp_portal_target_refresh(vp_border b, uint64_t known);

#endif
