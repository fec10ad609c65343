/* Starts a pass's cluster states. */
#include "search/cluster_state.h"

#include <string.h>

void vp_cluster_states_reset(vp_memory *memory, vp_cluster_states *cluster_states) {
  for (uint32_t i = 0; cluster_states->sectors.count && i < cluster_states->list.count; i++) {
    vp_supercluster_release(memory, cluster_states->list.items[i]->supercluster);
  }
  if (cluster_states->sectors.count) {
    vp_map_clear(memory, &cluster_states->sectors);
  }
  cluster_states->list.count = cluster_states->queue_handles.count = cluster_states->cluster_entrys.count = 0;
  cluster_states->table = NULL;
  cluster_states->entered = NULL;
}

void vp_cluster_states_free(vp_memory *memory, vp_cluster_states *cluster_states) {
  vp_map_free(memory, &cluster_states->sectors);
  VP_DISCARD(memory, cluster_states->list);
  VP_DISCARD(memory, cluster_states->queue_handles);
  VP_DISCARD(memory, cluster_states->cluster_entrys);
}

size_t vp_cluster_states_size(const vp_cluster_states *cluster_states) {
  return vp_alloc_size((void *)cluster_states->queue_handles.items) +
         vp_alloc_size(cluster_states->cluster_entrys.items);
}
