/* The superclusters that a cluster has been a member of. Siblings that share the cluster may differ elsewhere in its
 * sector, so each has a pair of slots of its own, and none displaces another's. The pairs form a list, whose head lies
 * in the cluster. They are keyed by the body's size, which tells siblings apart.
 *
 * The world's lock guards them. Each slot holds a reference. */
#ifndef VP_HIERARCHY_SUPERCLUSTER_SLOTS_H
#define VP_HIERARCHY_SUPERCLUSTER_SLOTS_H

#include "hierarchy/supercluster.h"

/* Never 0. */
static inline int32_t vp_slots_owner(const vp_profile *profile) {
  return profile->rules.height * VP_SIXTEENTHS + profile->rules.width;
}

/* The profile's slots in a cluster, or NULL if it has none yet. */
static inline vp_supercluster_slots *vp_supercluster_slots_of(vp_cluster *cluster, const vp_profile *profile) {
  vp_supercluster_slots *slots = &cluster->superclusters;
  while (slots && slots->owner != vp_slots_owner(profile)) {
    slots = slots->next;
  }
  return slots;
}

/* Whether the supercluster is the cluster's newer one for the profile. */
static inline bool vp_supercluster_is_attached(vp_cluster *cluster, const vp_profile *profile,
                                               const vp_supercluster *supercluster) {
  const vp_supercluster_slots *slots = vp_supercluster_slots_of(cluster, profile);
  return slots && slots->newer == supercluster;
}

/* Makes it so. The one that it displaces becomes the older, unless that is `obsolete`, which may be NULL. Without
 * memory it does nothing. */
void vp_supercluster_attach(vp_cluster *cluster, const vp_profile *profile, vp_supercluster *supercluster,
                            const vp_supercluster *obsolete);

/* Lists the newer superclusters of the profile's siblings, once each and retained, and gives their number. */
uint32_t vp_superclusters_of_siblings(vp_cluster *cluster, const vp_profile *profile,
                                      vp_supercluster *list[VP_MOST_SIBLINGS_TRIED]);

/* For a cluster that is being freed. It needs no lock. */
void vp_supercluster_slots_free(vp_memory *memory, vp_cluster *cluster);

#endif
