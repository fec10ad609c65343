/* Builds and frees clusters. The distances to all of a cluster's portals are found together, by Bellman-Ford sweeps
 * with a vector lane for each portal, and the first moves are read off the distances.
 *
 * A cluster depends on its tile alone and is built when first needed. If two threads build the same one, the first to
 * finish publishes it in the region's record, and the other takes that one. */
#ifndef VP_HIERARCHY_CLUSTER_BUILD_H
#define VP_HIERARCHY_CLUSTER_BUILD_H

#include "hierarchy/cluster.h"
#include "tile/regions.h"

/* Builds and publishes a region's cluster, and gives what vp_cluster_of() does. */
vp_cluster *vp_cluster_build(vp_build_context *context, const vp_tile *tile, vp_regions *regions, uint32_t region);

/* Gives the region's cluster, which the tile owns; &vp_no_cluster if it can have none; or NULL without memory. */
static inline vp_cluster *vp_cluster_of(vp_build_context *context, const vp_tile *tile, vp_regions *regions,
                                        uint32_t region) {
  VP_ASSERT(region < regions->count);
  vp_cluster *cluster = atomic_load_explicit(&regions->list[region].cluster, memory_order_acquire);
  return cluster ? cluster : vp_cluster_build(context, tile, regions, region);
}

/* For a region that has a cluster, builds another whose only portal is the exit `to`, relative to the chunk's corner.
 * The caller frees it. Gives &vp_no_cluster if the distances are too long, or NULL without memory. */
vp_cluster *vp_cluster_towards(vp_build_context *context, const vp_tile *tile, const vp_regions *regions,
                               uint32_t region, vp_pos to);

/* Accepts NULL and &vp_no_cluster. */
void vp_cluster_free(vp_memory *memory, vp_cluster *cluster);

#endif
