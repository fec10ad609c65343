#ifndef VP_HIERARCHY_CLUSTER_BUILD_H
#define VP_HIERARCHY_CLUSTER_BUILD_H

#include "hierarchy/cluster.h"
#include "tile/regions.h"

void vp_cluster_free(vp_memory *memory, vp_cluster *cluster);

size_t vp_cluster_size(const vp_cluster *cluster);

/* These give NULL without memory. */
vp_cluster *vp_cluster_build(vp_build_context *context, const vp_tile *tile, vp_regions *regions, uint32_t region);

static inline vp_cluster *vp_cluster_of(vp_build_context *context, const vp_tile *tile, vp_regions *regions,
                                        uint32_t region) {
  vp_cluster *cluster = atomic_load_explicit(&regions->list[region].cluster, memory_order_acquire);
  return cluster ? cluster : vp_cluster_build(context, tile, regions, region);
}

/* A cluster with the one portal `to`, about the chunk's corner, that the caller frees. */
vp_cluster *vp_cluster_towards(vp_build_context *context, const vp_tile *tile, const vp_regions *regions,
                               uint32_t region, vp_pos to);

#endif
