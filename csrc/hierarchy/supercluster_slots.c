#include "hierarchy/supercluster_slots.h"

/* NULL without memory. */
static vp_supercluster_slots *add_slots(vp_cluster *cluster, const vp_profile *profile) {
  vp_supercluster_slots *head = &cluster->superclusters;
  if (head->height == 0) {
    head->height = profile->rules.height;
    return head;
  }

  vp_supercluster_slots *slots = vp_alloc(&profile->world->memory, sizeof *slots);
  if (slots) {
    *slots = (vp_supercluster_slots){.next = head->next, .height = profile->rules.height};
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
                                      vp_supercluster *list[VP_SIXTEENTHS]) {
  uint32_t count = 0;
  for (const vp_supercluster_slots *slots = &cluster->superclusters; slots; slots = slots->next) {
    if (slots->newer && slots->height != profile->rules.height && !is_listed(list, count, slots->newer)) {
      VP_ASSERT(count < VP_SIXTEENTHS);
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
