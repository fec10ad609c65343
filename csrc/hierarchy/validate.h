/* Validators, which assert the invariants of a cluster or a supercluster that has just been built. Searches and the
 * extraction of paths rely on those without checking, and would otherwise fail far from the cause, or never end.
 *
 * Call them under `if (VP_CHECKED)`. They allocate nothing and change nothing, so a checked build behaves as a release
 * does. Each does about as much work as one sweep of the build, without vectors. */
#ifndef VP_HIERARCHY_VALIDATE_H
#define VP_HIERARCHY_VALIDATE_H

#include "hierarchy/supercluster.h"

/* Its portals lie outside the region, no distance is 0, every first move is an arc of its cell, and following first
 * moves from any member reaches the portal. */
void vp_validate_cluster(const vp_cluster *cluster, const vp_regions *regions, uint32_t region);

/* Its children, edges and portals agree, the table holds the shortest distances, and every tile that it points to is
 * among its tile refs. The caller must hold those tiles. */
void vp_validate_supercluster(const vp_supercluster *supercluster);

#endif
