/* Portal targets memoise the edges between clusters, HPA*'s inter-edges. A cluster cannot know what lies beyond a
 * portal, since it is made from one tile alone, so the first search to go through works it out and leaves it in the
 * cluster. So do `prepare` and the scan of a supercluster.
 *
 * A target is one word: the id of the cluster that the portal leads into, with the rank of the member that it ends at
 * and some flags in the low bits. The target of a supercluster's portal has the id of a supercluster and the number of
 * one of its rows instead.
 *
 * Invariants:
 * - A target holds only for the tile whose serial it has, so none is ever invalidated. Serials start at 1, and a target
 *   that has not been worked out is 0.
 * - Whoever looks into the same tile works out the same target, so no lock is needed.
 * - Without its rank, a target is the id under which a search keeps that cluster's state. One with a flag, or into a
 *   tile that the search does not hold, therefore matches no state. */
#ifndef VP_HIERARCHY_PORTAL_TARGET_H
#define VP_HIERARCHY_PORTAL_TARGET_H

#include "hierarchy/cluster.h"
#include "tile/profile.h"

enum {
  VP_PORTAL_TARGET_RANK = VP_CHUNK_CELLS - 1,
  /* The portal's own cell is not a node, or the portal has side exits. */
  VP_PORTAL_TARGET_IRREGULAR = VP_CHUNK_CELLS,
  /* The region has few cells, and leads nowhere but back. */
  VP_PORTAL_TARGET_DEAD_END = 2 * VP_CHUNK_CELLS
};

enum { VP_CLUSTER_ID_REGION_SHIFT = 16, VP_CLUSTER_ID_SERIAL_SHIFT = 32 };

/* From the serial of a tile and one of its regions, or from the serial of a supercluster and 0. */
static inline uint64_t vp_cluster_id(uint32_t serial, uint32_t region) {
  return (uint64_t)serial << VP_CLUSTER_ID_SERIAL_SHIFT | region << VP_CLUSTER_ID_REGION_SHIFT;
}

static inline uint32_t vp_portal_target_serial(uint64_t target) {
  return (uint32_t)(target >> VP_CLUSTER_ID_SERIAL_SHIFT);
}

static inline uint16_t vp_portal_target_region(uint64_t target) {
  return (uint16_t)(target >> VP_CLUSTER_ID_REGION_SHIFT);
}

static inline uint16_t vp_portal_target_rank(uint64_t target) {
  return (uint16_t)(target & VP_PORTAL_TARGET_RANK);
}

/* Whether it says that a portal and all its neighbours lie in one region of the tile with that serial. */
static inline bool vp_portal_target_is_regular(uint64_t target, uint32_t serial) {
  return vp_portal_target_serial(target) == serial && !(target & VP_PORTAL_TARGET_IRREGULAR);
}

/* These two are ordered, because whoever reads the number of a supercluster's row must see that row as written. */
static inline uint64_t vp_portal_target_load(const _Atomic uint64_t *targets, uint32_t portal) {
  return atomic_load_explicit((_Atomic uint64_t *)&targets[portal], memory_order_acquire);
}

static inline void vp_portal_target_store(const vp_cluster *cluster, uint32_t portal, uint64_t target) {
  VP_ASSERT(portal < cluster->portal_count);
  atomic_store_explicit(&vp_cluster_portal_targets(cluster)[portal], target, memory_order_release);
}

/* A portal of one region's cluster, and the tile that it leads into, which has its regions and is not a volume. */
typedef struct {
  const vp_cluster *cluster;
  uint32_t region, portal;
  const vp_tile *beyond;
} vp_portal_crossing;

/* Gives `known` if that is a target into the tile beyond. Otherwise it works the target out, and stores it. */
uint64_t vp_portal_target_refresh(vp_portal_crossing border, uint64_t known);

/* On the host's thread: works out the targets of a chunk's clusters, as far as what they lead into is built. */
void vp_prepare_portal_targets(vp_profile *profile, vp_pos chunk);

#endif
