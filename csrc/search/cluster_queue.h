#ifndef VP_SEARCH_CLUSTER_QUEUE_H
#define VP_SEARCH_CLUSTER_QUEUE_H

#include "search/astar_state.h"

/* Gives the cluster state a new place in the queue, if its best portal is now better than `least`. There must be room
 * for one more ticket. */
static VP_ALWAYS_INLINE bool requeue(vp_astar *astar, vp_cluster_state *cluster_state) {
  int32_t least = vp_cluster_state_least(cluster_state);
  if (least >= cluster_state->least) {
    return true;
  }
  cluster_state->least = least;
  astar->cluster_states.queue_handles.items[cluster_state->queue_handle = astar->cluster_states.queue_handles.count++] =
      cluster_state;
  return vp_queue_push(astar->memory, &astar->queue,
                       vp_queue_item(vp_cluster_state_key(cluster_state), cluster_state->queue_handle, true));
}

/* For all that passing one cluster state's portals can add. */
static VP_ALWAYS_INLINE bool has_room(vp_astar *astar) {
  vp_cluster_states *cluster_states = &astar->cluster_states;
  return VP_RESERVE(astar->memory, cluster_states->cluster_entrys,
                    (size_t)cluster_states->cluster_entrys.count + VP_MOST_PORTALS + 1) &&
         VP_RESERVE(astar->memory, cluster_states->queue_handles,
                    (size_t)cluster_states->queue_handles.count + cluster_states->list.count + VP_MOST_PORTALS + 1);
}

static VP_ALWAYS_INLINE void note_entered(vp_cluster_states *cluster_states, vp_cluster_state *cluster_state) {
  if (cluster_state->next_entered) {
    return;
  }
  cluster_state->next_entered = cluster_states->entered ? cluster_states->entered : cluster_state;
  cluster_states->entered = cluster_state;
}

static VP_ALWAYS_INLINE bool requeue_entered(vp_astar *astar) {
  for (vp_cluster_state *cluster_state = astar->cluster_states.entered, *next; cluster_state;
       cluster_state = next == cluster_state ? NULL : next) {
    next = cluster_state->next_entered;
    cluster_state->next_entered = NULL;
    if (!requeue(astar, cluster_state)) {
      return false;
    }
  }
  astar->cluster_states.entered = NULL;
  return true;
}

#endif
