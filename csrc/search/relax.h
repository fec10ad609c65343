#ifndef VP_SEARCH_RELAX_H
#define VP_SEARCH_RELAX_H

#include "search/astar_state.h"

/* Offers a way to a cell. */
vp_status vp_relax(vp_astar *astar, const vp_label *label, uint32_t facing);

vp_status vp_relax_cell(vp_astar *astar, const vp_label *label, uint32_t node, uint32_t facing);

/* Offers a way to a member of a region, to its cluster if it is to be crossed by one. */
vp_status vp_relax_member(vp_astar *astar, const vp_label *label, vp_membership member);

enum {
  PORTALS_DUE_WITHIN = 6 * VP_ONE / VP_COARSE_COST, /* portals this near a cluster state's best are passed with it */
  /* A way into a cluster that costs this much more than its cheapest is ignored. Every portal has a cost from that one
   * already, so nothing becomes unreachable. */
  OUTDONE_BY = 16 * VP_ONE / VP_COARSE_COST
};

/* A way in below the base is cheaper than all before it, for every portal. */
static VP_ALWAYS_INLINE void rebase(vp_cluster_state *cluster_state, int32_t cost) {
  cluster_state->base = cost - (VP_WIDEST_DISTANCE << cluster_state->shift);
  cluster_state->least = VP_CLOSED;
  for (int lane = 0; lane < VP_PORTAL_LANES; lane++) {
    cluster_state->portal_costs[0].cost[lane] = VP_UNREACHED;
  }
  for (int lane = 0; vp_cluster_state_is_wide(cluster_state) && lane < VP_PORTAL_LANES; lane++) {
    cluster_state->portal_costs[1].cost[lane] = VP_UNREACHED;
  }
}

/* The cost must be below the bar. */
static VP_ALWAYS_INLINE void lower_portal_costs(vp_cluster_state *cluster_state, const uint8_t *row, int32_t cost) {
  if (cost < cluster_state->base) {
    rebase(cluster_state, cost);
  }
  cluster_state->cutoff = vp_min(cluster_state->cutoff, cost + (OUTDONE_BY << cluster_state->shift));
  /* Rounded up, so that a portal costs more than any way in that it was made from. */
  int16_t lane = (int16_t)(0 - ((cluster_state->base - cost) >> cluster_state->shift));
  vp_portal_costs_lower(cluster_state->portal_costs, row, cluster_state->scale, lane);
  if (vp_cluster_state_is_wide(cluster_state)) {
    vp_portal_costs_lower(cluster_state->portal_costs + 1, row + VP_PORTAL_LANES, cluster_state->scale, lane);
  }
}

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
