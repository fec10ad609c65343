/* A cluster state is what one pass knows of one cluster or supercluster: the ways into it so far, and the best cost to
 * each of its portals.
 *
 * Costs here are in steps, the unit of the finest cluster. A cluster state keeps them as 16-bit lanes about a base of
 * its own, in fixed blocks, so that the loops below have no branches and the compiler widens them. */
#ifndef VP_SEARCH_CLUSTER_STATE_H
#define VP_SEARCH_CLUSTER_STATE_H

#include "base/platform.h"
#include "hierarchy/supercluster.h"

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

/* A row is read past its last portal, into lanes that count as passed. */
static VP_ALWAYS_INLINE void vp_portal_costs_lower(vp_portal_costs *restrict portal_costs, const uint8_t *restrict row,
                                                   int16_t scale, int16_t cost) {
  for (int lane = 0; lane < VP_PORTAL_LANES; lane++) {
    int16_t through = (int16_t)(row[lane] * scale + cost);
    portal_costs->cost[lane] = (int16_t)(through < portal_costs->cost[lane] ? through : portal_costs->cost[lane]);
  }
}

static VP_ALWAYS_INLINE int32_t vp_portal_costs_least(const vp_portal_costs *portal_costs) {
  uint16_t least = UINT16_MAX;
  VP_ROLLED for (int lane = 0; lane < 16; lane++) {
    uint16_t low = (uint16_t)(portal_costs->cost[lane] + portal_costs->estimate[lane]);
    uint16_t high = (uint16_t)(portal_costs->cost[lane + 16] + portal_costs->estimate[lane + 16]);
    low = high < low ? high : low;
    least = low < least ? low : least;
  }
  return least;
}

static const uint16_t VP_LANE_BITS[16] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

/* A bit for each lane whose cost plus estimate is at most `last`. */
static VP_ALWAYS_INLINE uint32_t vp_portal_costs_due(const vp_portal_costs *portal_costs, int16_t last) {
  uint16_t low = 0;
  uint16_t high = 0;
  VP_ROLLED for (int lane = 0; lane < 16; lane++) {
    low |=
        (uint16_t)(-((int16_t)(portal_costs->cost[lane] + portal_costs->estimate[lane]) <= last) & VP_LANE_BITS[lane]);
    high |= (uint16_t)(-((int16_t)(portal_costs->cost[lane + 16] + portal_costs->estimate[lane + 16]) <= last) &
                       VP_LANE_BITS[lane]);
  }
  return low | (uint32_t)high << 16;
}

static VP_ALWAYS_INLINE void vp_portal_costs_close(vp_portal_costs *portal_costs, uint32_t portals) {
  uint16_t low = (uint16_t)portals;
  uint16_t high = (uint16_t)(portals >> 16);
  VP_ROLLED for (int lane = 0; lane < 16; lane++) {
    portal_costs->estimate[lane] = (int16_t)(portal_costs->estimate[lane] | (low & VP_LANE_BITS[lane] ? VP_CLOSED : 0));
    portal_costs->estimate[lane + 16] =
        (int16_t)(portal_costs->estimate[lane + 16] | (high & VP_LANE_BITS[lane] ? VP_CLOSED : 0));
  }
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

#endif
