/* A cluster state is what one pass knows of one cluster or supercluster: the ways into it so far, and the best cost to
 * each of its portals.
 *
 * Costs here are in steps, the unit of the finest cluster. A cluster state keeps them as 16-bit lanes about a base of
 * its own, in fixed blocks, so that the loops below have no branches and the compiler widens them. */
#ifndef VP_SEARCH_CLUSTER_STATE_H
#define VP_SEARCH_CLUSTER_STATE_H

#include "base/platform.h"
#include "hierarchy/supercluster.h"
#include "search/portal_costs.h"

#define VP_NO_CLUSTER_ENTRY UINT32_MAX
#define VP_NO_PORTAL UINT32_MAX

typedef struct vp_cluster_state {
  uint64_t id; /* see vp_cluster_id() */
  const uint8_t *distances;
  int32_t base, estimate_base; /* what a lane of 0 stands for */
  int32_t least;               /* of the lanes' costs plus estimates, as it was last queued */
  int32_t cutoff;              /* a way in that costs this much is taken to be no use */
  uint32_t number, queue_handle, last_cluster_entry;
  uint32_t same_sector; /* for a supercluster: the number + 1 of the cluster state to its block before it, or 0 */
  uint8_t portal_count, stride, scale, shift;
  uint16_t region;
  vp_pos corner;                         /* that its portals' places are about */
  const vp_cluster *cluster;             /* NULL for a region that is searched cell by cell */
  vp_supercluster *supercluster;         /* held; or NULL, and then it has a region */
  struct vp_cluster_state *next_entered; /* in the list `entered`, the last of which names itself; or NULL */
  vp_portal_costs portal_costs[];
} vp_cluster_state;

/* One way into a cluster. */
typedef struct {
  const uint8_t *row; /* of distances from there */
  uint32_t from;      /* the cluster state whose portal it came through, or else its label */
  uint32_t earlier;
  int32_t cost;
  uint32_t portal; /* or VP_NO_PORTAL */
} vp_cluster_entry;

/* The cluster states of one pass. All zero at first. */
typedef struct {
  VP_ARRAY(vp_cluster_state *)
  list, queue_handles; /* a ticket is a place in the queue, and only a cluster state's newest counts */
  VP_ARRAY(vp_cluster_entry) cluster_entrys;
  vp_cluster_state **table; /* by name, in the pass's arena; NULL until the first cluster state */
  uint32_t table_shift;
  vp_map sectors; /* the corner of a block -> the number + 1 of the newest cluster state to a supercluster in it */
  /* Those that the crossing under way has entered. They get their tickets at its end, by when their rows have come. */
  vp_cluster_state *entered;
} vp_cluster_states;

void vp_cluster_states_reset(vp_memory *memory, vp_cluster_states *cluster_states);
void vp_cluster_states_free(vp_memory *memory, vp_cluster_states *cluster_states);
size_t vp_cluster_states_size(const vp_cluster_states *cluster_states);

static inline vp_cluster_state **vp_cluster_state_place(const vp_cluster_states *cluster_states, uint64_t name) {
  uint64_t place = name * 0x9E3779B97F4A7C15u >> cluster_states->table_shift;
  while (cluster_states->table[place] && cluster_states->table[place]->id != name) {
    place = (place + 1) & UINT64_MAX >> cluster_states->table_shift;
  }
  return &cluster_states->table[place];
}

static inline vp_cluster_state *vp_cluster_state_find(const vp_cluster_states *cluster_states, uint64_t name) {
  return cluster_states->table ? *vp_cluster_state_place(cluster_states, name) : NULL;
}

static inline bool vp_cluster_state_is_wide(const vp_cluster_state *cluster_state) {
  return cluster_state->portal_count > VP_PORTAL_LANES;
}

static inline int32_t vp_cluster_state_cost(const vp_cluster_state *cluster_state, uint32_t portal) {
  return cluster_state->base +
         (cluster_state->portal_costs[portal / VP_PORTAL_LANES].cost[portal % VP_PORTAL_LANES] << cluster_state->shift);
}

static inline const uint8_t *vp_cluster_state_row(const vp_cluster_state *cluster_state, uint32_t rank) {
  return cluster_state->distances + (size_t)rank * cluster_state->stride;
}

static inline vp_pos vp_cluster_state_portal_pos(const vp_cluster_state *cluster_state, uint32_t portal) {
  return vp_add(cluster_state->corner, vp_portal_pos(cluster_state->cluster, portal));
}

static VP_ALWAYS_INLINE int32_t vp_cluster_state_least(const vp_cluster_state *cluster_state) {
  int32_t least = vp_portal_costs_least(cluster_state->portal_costs);
  return vp_cluster_state_is_wide(cluster_state) ? vp_min(least, vp_portal_costs_least(cluster_state->portal_costs + 1))
                                                 : least;
}

/* Its place in the queue. */
static inline uint32_t vp_cluster_state_key(const vp_cluster_state *cluster_state) {
  return (uint32_t)(cluster_state->base + cluster_state->estimate_base +
                    (cluster_state->least << cluster_state->shift)) *
         VP_COARSE_COST;
}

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

struct vp_astar;
vp_cluster_state *vp_cluster_state_start(struct vp_astar *astar, uint64_t name, vp_pos corner,
                                         const vp_cluster *cluster);
vp_cluster_state *vp_supercluster_state_start(struct vp_astar *astar, vp_supercluster *supercluster, vp_pos corner);

#endif
