#include "hierarchy/supercluster_slots.h"

/* NULL without memory. */
static vp_supercluster_slots *add_slots(vp_cluster *cluster, const vp_profile *profile) {
  vp_supercluster_slots *head = &cluster->superclusters;
  if (head->owner == 0) {
    head->owner = vp_slots_owner(profile);
    return head;
  }

  vp_supercluster_slots *slots = vp_alloc(&profile->world->memory, sizeof *slots);
  if (slots) {
    *slots = (vp_supercluster_slots){.next = head->next, .owner = vp_slots_owner(profile)};
    head->next = slots;
  }
  return slots;
}

void vp_supercluster_attach(vp_cluster *cluster, const vp_profile *profile, vp_supercluster *supercluster,
                            const vp_supercluster *obsolete) {
  vp_supercluster_slots *slots = vp_supercluster_slots_of(cluster, profile);
  if (!slots) {
    slots = add_slots(cluster, profile);
  }
  if (!slots || slots->newer == supercluster) {
    return;
  }
  vp_retain(&supercluster->refs);
  vp_supercluster_release(&profile->world->memory, slots->older);
  slots->older = slots->newer;
  slots->newer = supercluster;
  if (slots->older == obsolete) {
    vp_supercluster_release(&profile->world->memory, slots->older);
    slots->older = NULL;
  }
}

static bool is_listed(vp_supercluster *const *list, uint32_t count, const vp_supercluster *supercluster) {
  for (uint32_t i = 0; i < count; i++) {
    if (list[i] == supercluster) {
      return true;
    }
  }
  return false;
}

uint32_t vp_superclusters_of_siblings(vp_cluster *cluster, const vp_profile *profile,
                                      vp_supercluster *list[VP_MOST_SIBLINGS_TRIED]) {
  uint32_t count = 0;
  for (const vp_supercluster_slots *slots = &cluster->superclusters; slots && count < VP_MOST_SIBLINGS_TRIED;
       slots = slots->next) {
    if (slots->newer && slots->owner != vp_slots_owner(profile) && !is_listed(list, count, slots->newer)) {

      vp_retain(&slots->newer->refs);
      list[count] = slots->newer;
      count++;
    }
  }
  return count;
}

void vp_supercluster_slots_free(vp_memory *memory, vp_cluster *cluster) {
  vp_supercluster_slots *slots = &cluster->superclusters;
  while (slots) {
    vp_supercluster_slots *next = slots->next;
    vp_supercluster_release(memory, slots->newer);
    vp_supercluster_release(memory, slots->older);
    if (slots != &cluster->superclusters) {
      vp_free(memory, slots);
    }
    slots = next;
  }
}
