/* Decrease-key for cluster states, by lazy deletion. A state has one live item in the queue, for its best open portal.
 * When that improves, the state gets a new queue handle and a new item, which makes the old one stale.
 *
 * A state that gets an entry is not requeued at once. It joins the list `entered`, and is requeued once when the
 * expansion ends. */
#ifndef VP_SEARCH_CLUSTER_QUEUE_H
#define VP_SEARCH_CLUSTER_QUEUE_H

#include "search/astar_state.h"

/* Makes room for all the entries and queue handles that expanding one cluster state can add. False without memory. */
static VP_ALWAYS_INLINE bool vp_reserve_crossing(vp_astar *astar) {
  vp_cluster_states *states = &astar->cluster_states;
  size_t entries = (size_t)states->entries.count + VP_MOST_PORTALS + 1;
  size_t handles = (size_t)states->queue_handles.count + states->list.count + VP_MOST_PORTALS + 1;
  if (!VP_RESERVE(astar->memory, states->entries, entries)) {
    return false;
  }
  return VP_RESERVE(astar->memory, states->queue_handles, handles);
}

/* Queues a state anew if its best portal is now better than `least`. There must be room for a queue handle. False
 * without memory. */
static VP_ALWAYS_INLINE bool vp_requeue_cluster(vp_astar *astar, vp_cluster_state *state) {
  vp_cluster_states *states = &astar->cluster_states;
  int32_t least = vp_cluster_state_least(state);
  if (least >= state->least) {
    return true;
  }

  VP_ASSERT(states->queue_handles.count < states->queue_handles.capacity);
  uint32_t handle = states->queue_handles.count++;
  states->queue_handles.items[handle] = state;
  state->queue_handle = handle;
  state->least = least;
  return vp_queue_push(astar->memory, &astar->queue, vp_queue_item(vp_cluster_state_priority(state), handle, true));
}

/* Adds a state to `entered`, unless it is there. */
static VP_ALWAYS_INLINE void vp_note_entered(vp_cluster_states *states, vp_cluster_state *state) {
  if (state->next_entered) {
    return;
  }
  state->next_entered = states->entered ? states->entered : state;
  states->entered = state;
}

/* Requeues the states in `entered`, and empties it. False without memory. */
static VP_ALWAYS_INLINE bool vp_requeue_entered(vp_astar *astar) {
  vp_cluster_state *state = astar->cluster_states.entered;
  while (state) {
    vp_cluster_state *next = state->next_entered;
    VP_ASSERT(next);
    state->next_entered = NULL;
    if (!vp_requeue_cluster(astar, state)) {
      return false;
    }
    state = next == state ? NULL : next;
  }
  astar->cluster_states.entered = NULL;
  return true;
}

#endif
