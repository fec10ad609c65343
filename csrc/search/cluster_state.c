#include "search/cluster_state.h"

#include "hierarchy/portal_target.h"
#include "search/astar_state.h"

void vp_cluster_states_reset(vp_memory *memory, vp_cluster_states *states) {
  /* Without a sector, no state holds a supercluster. */
  if (states->sectors.count) {
    for (uint32_t i = 0; i < states->list.count; i++) {
      vp_supercluster_release(memory, states->list.items[i]->supercluster);
    }
    vp_map_clear(memory, &states->sectors);
  }

  vp_index_clear(memory, &states->by_id);
  states->list.count = 0;
  states->queue_handles.count = 0;
  states->entries.count = 0;
  states->entered = NULL;
}

void vp_cluster_states_free(vp_memory *memory, vp_cluster_states *states) {
  VP_ASSERT(states->sectors.count == 0);
  vp_map_free(memory, &states->sectors);
  vp_index_free(memory, &states->by_id);
  VP_DISCARD(memory, states->list);
  VP_DISCARD(memory, states->queue_handles);
  VP_DISCARD(memory, states->entries);
}

size_t vp_cluster_states_size(const vp_cluster_states *states) {
  return vp_alloc_size(states->by_id.slots) + vp_alloc_size((void *)states->queue_handles.items) +
         vp_alloc_size(states->entries.items);
}

/* A map's values cannot be 0, so `sectors` holds each state's number + 1. */
static uint32_t newest_in_sector(const vp_cluster_states *states, vp_pos corner) {
  uint32_t value = vp_map_value(&states->sectors, corner);
  return value ? value - 1 : VP_NO_CLUSTER_STATE;
}

static bool set_newest_in_sector(vp_memory *memory, vp_cluster_states *states, vp_pos corner, uint32_t number) {
  states->sectors.stride = sizeof(vp_entry); /* the map starts as all zero */
  return vp_map_put(memory, &states->sectors, corner, number + 1);
}

vp_cluster_state *vp_supercluster_state_find(const vp_cluster_states *states, vp_pos corner, const vp_cluster *member) {
  uint32_t number = newest_in_sector(states, corner);
  while (number != VP_NO_CLUSTER_STATE) {
    vp_cluster_state *state = states->list.items[number];
    const vp_supercluster_graph *graph = &state->supercluster->graph;
    for (uint32_t i = 0; i < graph->member_count; i++) {
      if (graph->children[i].cluster == member) {
        return state;
      }
    }
    VP_ASSERT(state->earlier_in_sector == VP_NO_CLUSTER_STATE || state->earlier_in_sector < number);
    number = state->earlier_in_sector;
  }
  return NULL;
}

static uint32_t blocks_for(uint32_t portal_count) {
  VP_ASSERT(portal_count <= VP_MOST_PORTALS);
  return portal_count > VP_PORTAL_LANES ? 2 : 1;
}

static int32_t coarse_estimate(const vp_heuristic *heuristic, vp_pos pos) {
  return (int32_t)(vp_heuristic_estimate(heuristic, pos) / VP_COARSE_COST);
}

/* The vector kernel does it where it can. */
void vp_cluster_state_estimate(const vp_astar *astar, vp_cluster_state *state) {
  VP_ASSERT(state->cluster && !state->has_estimates);
  state->has_estimates = true;
  const vp_cluster *cluster = state->cluster;
  const vp_heuristic *heuristic = &astar->heuristic;
  vp_lane_target targets[VP_NEAR_TARGETS];
  uint32_t target_count = cluster->shift ? 0 : vp_heuristic_lane_targets(heuristic, cluster, state->corner, targets);
  if (target_count) {
    vp_lane_heuristic lanes = {&heuristic->lane_slopes, targets, target_count};
    state->estimate_base = astar->profile->world->lanes->estimate(&lanes, cluster->portal_coords, cluster->portal_count,
                                                                  state->portal_costs);
    return;
  }

  state->estimate_base = coarse_estimate(heuristic, state->corner) - (VP_LANE_DISTANCE_LIMIT << cluster->shift);
  uint32_t lane_count = blocks_for(cluster->portal_count) * VP_PORTAL_LANES;
  for (uint32_t portal = 0; portal < lane_count; portal++) {
    int32_t lane = VP_CLOSED;
    if (portal < cluster->portal_count) {
      int32_t estimate = coarse_estimate(heuristic, vp_cluster_state_portal_pos(state, portal));
      lane = vp_clamp((estimate - state->estimate_base) >> cluster->shift, 0, VP_MAX_LANE_ESTIMATE);
    }
    state->portal_costs[portal / VP_PORTAL_LANES].estimate[portal % VP_PORTAL_LANES] = (int16_t)lane;
  }
}

vp_cluster_state *vp_cluster_state_start(vp_astar *astar, uint64_t id, vp_pos corner, const vp_cluster *cluster) {
  vp_cluster_states *states = &astar->cluster_states;
  VP_ASSERT(!vp_cluster_state_find(states, id));
  if (cluster) {
    vp_prefetch_all(cluster, (size_t)VP_PREFETCHED_CLUSTER_LINES * VP_CACHE_LINE_BYTES);
  }
  uint32_t number = states->list.count;
  uint8_t portal_count = cluster ? cluster->portal_count : 0;

  size_t size = sizeof(vp_cluster_state) + blocks_for(portal_count) * sizeof(vp_portal_costs);
  vp_cluster_state *state = vp_arena_take(astar->memory, &astar->arena, size);
  if (!state || !VP_RESERVE(astar->memory, states->list, (size_t)number + 1)) {
    return NULL;
  }
  if (!vp_index_add(astar->memory, &states->by_id, vp_hash_cluster_id(id), number)) {
    return NULL;
  }
  states->list.items[states->list.count++] = state;

  /* The first entry is below this base, and so sets the lanes of the costs. */
  *state = (vp_cluster_state){.id = id,
                              .base = INT32_MAX,
                              .least = VP_CLOSED,
                              .cutoff = INT32_MAX,
                              .number = number,
                              .last_entry = VP_NO_CLUSTER_ENTRY,
                              .earlier_in_sector = VP_NO_CLUSTER_STATE,
                              .portal_count = portal_count,
                              .stride = portal_count,
                              .corner = corner,
                              .cluster = cluster};
  if (cluster) {
    state->distances = vp_cluster_distances(cluster);
    state->scale = cluster->scale;
    state->shift = cluster->shift;
  }
  return state;
}

vp_cluster_state *vp_supercluster_state_start(vp_astar *astar, vp_supercluster *supercluster, vp_pos corner) {
  VP_ASSERT(supercluster->as_cluster);
  vp_cluster_states *states = &astar->cluster_states;
  uint64_t id = vp_cluster_id(supercluster->serial, 0);
  vp_cluster_state *state = vp_cluster_state_start(astar, id, corner, supercluster->as_cluster);
  if (!state) {
    return NULL;
  }
  state->earlier_in_sector = newest_in_sector(states, corner);
  if (!set_newest_in_sector(astar->memory, states, corner, state->number)) {
    return NULL;
  }

  vp_retain(&supercluster->refs);
  state->supercluster = supercluster;
  state->stride = (uint8_t)vp_supercluster_stride(supercluster);
  astar->chunks_touched += VP_SECTOR_WIDTH * VP_SECTOR_WIDTH / (VP_CHUNK * VP_CHUNK);
  return state;
}
