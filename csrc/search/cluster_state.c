/* Starts a pass's cluster states. */
#include "search/cluster_state.h"

#include <string.h>

#include "hierarchy/portal_target.h"
#include "search/astar_state.h"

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

enum { FIRST_TABLE_BITS = 8, TABLE_SLACK = 4 };

static bool grow_table(vp_astar *astar) {
  vp_cluster_states *cluster_states = &astar->cluster_states;
  uint32_t bits = cluster_states->table ? 64 - cluster_states->table_shift + 2 : FIRST_TABLE_BITS;
  size_t size = sizeof(vp_cluster_state *) << bits;
  vp_cluster_state **table = vp_arena_take(astar->memory, &astar->arena, size);
  if (!table) {
    return false;
  }
  cluster_states->table = memset((void *)table, 0, size);
  cluster_states->table_shift = 64 - bits;
  for (uint32_t i = 0; i < cluster_states->list.count; i++) {
    *vp_cluster_state_place(cluster_states, cluster_states->list.items[i]->id) = cluster_states->list.items[i];
  }
  return true;
}

static void estimate_portals(const vp_astar *astar, vp_cluster_state *cluster_state) {
  const vp_cluster *cluster = cluster_state->cluster;
  const vp_heuristic *heuristic = &astar->heuristic;
  vp_pos corner = cluster_state->corner;
  vp_pos goal = heuristic->heuristic_targets[0].box.min;
  if (vp_heuristic_lanes_serve(heuristic, corner) && !cluster->shift) {
    cluster_state->estimate_base =
        astar->profile->world->lanes->estimate(&heuristic->lane_slopes, vp_sub(goal, corner), cluster->places,
                                               cluster->portal_count, cluster_state->portal_costs);
    return;
  }
  cluster_state->estimate_base =
      (int32_t)(vp_heuristic_read(heuristic, corner) / VP_COARSE_COST) - (VP_WIDEST_DISTANCE << cluster->shift);
  for (uint32_t portal = 0; portal < (vp_cluster_state_is_wide(cluster_state) ? 2 : 1) * VP_PORTAL_LANES; portal++) {
    int32_t lane = VP_CLOSED;
    if (portal < cluster->portal_count) {
      int32_t steps =
          (int32_t)(vp_heuristic_read(heuristic, vp_add(corner, vp_portal_pos(cluster, portal))) / VP_COARSE_COST);
      lane = vp_clamp((steps - cluster_state->estimate_base) >> cluster->shift, 0, VP_HIGHEST_ESTIMATE);
    }
    cluster_state->portal_costs[portal / VP_PORTAL_LANES].estimate[portal % VP_PORTAL_LANES] = (int16_t)lane;
  }
}

vp_cluster_state *vp_cluster_state_start(vp_astar *astar, uint64_t name, vp_pos corner, const vp_cluster *cluster) {
  vp_cluster_states *cluster_states = &astar->cluster_states;
  uint8_t portals = cluster ? cluster->portal_count : 0;
  if ((!cluster_states->table ||
       cluster_states->list.count * TABLE_SLACK > UINT64_MAX >> cluster_states->table_shift) &&
      !grow_table(astar)) {
    return NULL;
  }
  vp_cluster_state *cluster_state =
      vp_arena_take(astar->memory, &astar->arena,
                    sizeof *cluster_state + (portals > VP_PORTAL_LANES ? 2 : 1) * sizeof(vp_portal_costs));
  if (!cluster_state || !VP_PUSH(astar->memory, cluster_states->list, cluster_state)) {
    return NULL;
  }
  *cluster_state = (vp_cluster_state){.id = name,
                                      .distances = cluster ? vp_cluster_distances(cluster) : NULL,
                                      .base = INT32_MAX,
                                      .least = VP_CLOSED,
                                      .cutoff = INT32_MAX,
                                      .number = cluster_states->list.count - 1,
                                      .last_cluster_entry = VP_NO_CLUSTER_ENTRY,
                                      .portal_count = portals,
                                      .stride = portals,
                                      .scale = cluster ? cluster->scale : 0,
                                      .shift = cluster ? cluster->shift : 0,
                                      .corner = corner,
                                      .cluster = cluster};
  if (cluster) {
    estimate_portals(astar, cluster_state);
  }
  return *vp_cluster_state_place(cluster_states, name) = cluster_state;
}

vp_cluster_state *vp_supercluster_state_start(vp_astar *astar, vp_supercluster *supercluster, vp_pos corner) {
  vp_cluster_state *cluster_state =
      vp_cluster_state_start(astar, vp_cluster_id(supercluster->serial, 0), corner, supercluster->as_cluster);
  if (!cluster_state) {
    return NULL;
  }
  astar->cluster_states.sectors.stride = sizeof(vp_entry);
  cluster_state->same_sector = vp_map_value(&astar->cluster_states.sectors, corner);
  if (!vp_map_put(astar->memory, &astar->cluster_states.sectors, corner, cluster_state->number + 1)) {
    return NULL;
  }
  vp_retain(&(cluster_state->supercluster = supercluster)->refs);
  cluster_state->stride = (uint8_t)vp_supercluster_stride(supercluster);

  astar->chunks_touched += VP_SECTOR_WIDTH * VP_SECTOR_WIDTH / (VP_CHUNK * VP_CHUNK);
  return cluster_state;
}
