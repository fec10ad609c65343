/* The abstract nodes of HPA*. A cluster state is what one attempt knows of one cluster or supercluster: the entries
 * into it so far, and g and h of each of its portals. So an entry relaxes all the portals at once, and they share one
 * item in the queue.
 *
 * Costs here are in coarse units. A state keeps them in one or two blocks of 16-bit lanes, which count 1 << `shift`
 * coarse units from a base of its own. An attempt has at most one state for each id, which lies in the attempt's arena
 * and never moves. */
#ifndef VP_SEARCH_CLUSTER_STATE_H
#define VP_SEARCH_CLUSTER_STATE_H

#include "base/index.h"
#include "base/map.h"
#include "base/tuning.h"
#include "hierarchy/supercluster.h"
#include "search/portal_costs.h"

#define VP_NO_CLUSTER_STATE UINT32_MAX
#define VP_NO_CLUSTER_ENTRY UINT32_MAX
#define VP_NO_PORTAL UINT32_MAX

struct vp_astar;

typedef struct vp_cluster_state {
  uint64_t id;                 /* from vp_cluster_id() */
  const uint8_t *distances;    /* the cluster's rows, `stride` bytes apart */
  int32_t base, estimate_base; /* what a lane of 0 stands for */
  int32_t least;               /* the least f of the lanes when it was last queued; VP_CLOSED if it is not queued */
  int32_t cutoff;              /* an entry that costs this much is ignored */
  uint32_t number;             /* in `list` */
  uint32_t queue_handle;       /* its newest, which alone counts */
  uint32_t last_entry;         /* or VP_NO_CLUSTER_ENTRY */
  uint32_t earlier_in_sector;  /* for a supercluster: the state before it in its sector, or VP_NO_CLUSTER_STATE */
  uint8_t portal_count, stride;
  uint8_t scale, shift;          /* the cluster's */
  bool has_estimates;            /* they are made as late as can be, while its first row is on its way from memory */
  uint16_t region;               /* unless it is a supercluster's */
  vp_pos corner;                 /* of its chunk or sector, which its portals' places are relative to */
  const vp_cluster *cluster;     /* NULL for a region that is searched cell by cell */
  vp_supercluster *supercluster; /* held; or NULL */
  struct vp_cluster_state *next_entered; /* in the list `entered`, whose last points to itself; or NULL */
  vp_portal_costs portal_costs[];
} vp_cluster_state;

/* One way into a cluster. */
typedef struct {
  const uint8_t *row; /* the distances from its cell to the portals */
  uint32_t from;      /* the cluster state whose portal it came through; with VP_NO_PORTAL, its label */
  uint32_t earlier;   /* the entry before it into the same cluster, or VP_NO_CLUSTER_ENTRY */
  int32_t cost;
  uint32_t portal; /* or VP_NO_PORTAL */
} vp_cluster_entry;

/* The cluster states of one attempt. All zero at first. */
typedef struct {
  VP_ARRAY(vp_cluster_state *) list;          /* in the order in which they were started */
  vp_index by_id;                             /* into `list` */
  VP_ARRAY(vp_cluster_state *) queue_handles; /* the state that each item in the queue was made for */
  VP_ARRAY(vp_cluster_entry) entries;
  vp_map sectors;            /* from the corner of a sector to the newest state of a supercluster in it */
  vp_cluster_state *entered; /* the first of those that have new entries and are yet to be requeued, or NULL */
} vp_cluster_states;

/* ---- All the states of an attempt ---- */

/* Forgets the states and releases their superclusters, so it must come before their arena is used again. */
void vp_cluster_states_reset(vp_memory *memory, vp_cluster_states *states);

/* They must have been reset. */
void vp_cluster_states_free(vp_memory *memory, vp_cluster_states *states);

size_t vp_cluster_states_size(const vp_cluster_states *states);

/* Fibonacci hashing. */
static inline uint32_t vp_hash_cluster_id(uint64_t id) {
  return (uint32_t)(id * 0x9E3779B97F4A7C15u >> 32);
}

/* NULL if no state has this id. */
static inline vp_cluster_state *vp_cluster_state_find(const vp_cluster_states *states, uint64_t id) {
  uint32_t hash = vp_hash_cluster_id(id);
  VP_CANDIDATES (number, &states->by_id, hash) {
    vp_cluster_state *state = states->list.items[number];
    if (state->id == id) {
      return state;
    }
  }
  return NULL;
}

/* The state of a supercluster that has this cluster as a member, in the sector with this corner; or NULL. */
vp_cluster_state *vp_supercluster_state_find(const vp_cluster_states *states, vp_pos corner, const vp_cluster *member);

/* Starts the state for an id that has none, with every portal unreached. `cluster` is NULL for a region that is
 * searched cell by cell. NULL without memory. */
vp_cluster_state *vp_cluster_state_start(struct vp_astar *astar, uint64_t id, vp_pos corner, const vp_cluster *cluster);

/* The same for a supercluster, to which the state takes a reference. */
vp_cluster_state *vp_supercluster_state_start(struct vp_astar *astar, vp_supercluster *supercluster, vp_pos corner);

/* ---- One state ---- */

/* Sets h of every portal, and closes the lanes that have none. It must come before the state is first queued. */
void vp_cluster_state_estimate(const struct vp_astar *astar, vp_cluster_state *state);

/* Whether it has a second block of lanes. */
static inline bool vp_cluster_state_is_wide(const vp_cluster_state *state) {
  return state->portal_count > VP_PORTAL_LANES;
}

/* The g of a portal, in coarse units. */
static inline int32_t vp_cluster_state_cost(const vp_cluster_state *state, uint32_t portal) {
  VP_ASSERT(portal < state->portal_count);
  int32_t lane = state->portal_costs[portal / VP_PORTAL_LANES].cost[portal % VP_PORTAL_LANES];
  return state->base + (lane << state->shift);
}

/* The distances to the portals from the member with this rank. In a supercluster, it is the number of a kept row. */
static inline const uint8_t *vp_cluster_state_row(const vp_cluster_state *state, uint32_t rank) {
  return state->distances + (size_t)rank * state->stride;
}

static inline vp_pos vp_cluster_state_portal_pos(const vp_cluster_state *state, uint32_t portal) {
  VP_ASSERT(portal < state->portal_count);
  return vp_add(state->corner, vp_portal_pos(state->cluster, portal));
}

/* Moves the base down for an entry that is below it. The base lies further below every earlier entry than any distance
 * is long, so the new entry is the cheapest for every portal, and the old costs can go. */
static VP_ALWAYS_INLINE void vp_cluster_state_rebase(vp_cluster_state *state, int32_t cost) {
  state->base = cost - (VP_LANE_DISTANCE_LIMIT << state->shift);
  state->least = VP_CLOSED;
  vp_portal_costs_forget(&state->portal_costs[0]);
  if (vp_cluster_state_is_wide(state)) {
    vp_portal_costs_forget(&state->portal_costs[1]);
  }
}

/* Takes an entry whose cost is below the cutoff, and gives that cost as a lane. */
static VP_ALWAYS_INLINE int16_t vp_cluster_state_admit(vp_cluster_state *state, int32_t cost) {
  VP_ASSERT(state->cluster && cost < state->cutoff);
  if (cost < state->base) {
    vp_cluster_state_rebase(state, cost);
  }
  state->cutoff = vp_min(state->cutoff, cost + (VP_ENTRY_CUTOFF << state->shift));

  /* Shifting the negated difference rounds up, so that a portal costs more than any entry that it was reached from. */
  int32_t lane = -((state->base - cost) >> state->shift);
  VP_ASSERT(lane + VP_LANE_DISTANCE_LIMIT < VP_UNREACHED);
  return (int16_t)lane;
}

/* Relaxes every portal from an entry with this row of distances, which has been admitted since the base last moved. */
static VP_ALWAYS_INLINE void vp_cluster_state_lower(vp_cluster_state *state, const uint8_t *row, int16_t lane) {
  vp_portal_costs_lower(&state->portal_costs[0], row, state->scale, lane);
  if (vp_cluster_state_is_wide(state)) {
    vp_portal_costs_lower(&state->portal_costs[1], row + VP_PORTAL_LANES, state->scale, lane);
  }
}

/* The least f of its lanes, which is VP_CLOSED or more if no portal is open. */
static VP_ALWAYS_INLINE int32_t vp_cluster_state_least(const vp_cluster_state *state) {
  VP_ASSERT(state->has_estimates);
  int32_t least = vp_portal_costs_least(&state->portal_costs[0]);
  if (vp_cluster_state_is_wide(state)) {
    least = vp_min(least, vp_portal_costs_least(&state->portal_costs[1]));
  }
  return least;
}

/* A bit for each open portal whose f is within so many coarse units of `least`. */
static VP_ALWAYS_INLINE uint64_t vp_cluster_state_due(const vp_cluster_state *state, int32_t window) {
  int16_t limit = (int16_t)vp_min(VP_CLOSED - 1, state->least + (window >> state->shift));
  uint64_t due = vp_portal_costs_due(&state->portal_costs[0], limit);
  if (vp_cluster_state_is_wide(state)) {
    due |= (uint64_t)vp_portal_costs_due(&state->portal_costs[1], limit) << VP_PORTAL_LANES;
  }
  return due;
}

/* Closes the portals whose bits are set. They are never reopened. */
static VP_ALWAYS_INLINE void vp_cluster_state_close(vp_cluster_state *state, uint64_t portals) {
  vp_portal_costs_close(&state->portal_costs[0], (uint32_t)portals);
  if (vp_cluster_state_is_wide(state)) {
    vp_portal_costs_close(&state->portal_costs[1], (uint32_t)(portals >> VP_PORTAL_LANES));
  }
}

/* `least` as an f in the queue's unit. */
static inline uint32_t vp_cluster_state_priority(const vp_cluster_state *state) {
  int32_t coarse = state->base + state->estimate_base + (state->least << state->shift);
  return (uint32_t)coarse * VP_COARSE_COST;
}

#endif
