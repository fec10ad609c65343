/* The search's steps across clusters and superclusters. A cluster state has one place in the queue, for the portal that
 * is next. */
#include "search/expand_cluster.h"

#include "hierarchy/portal_target.h"
#include "search/cluster_lookup.h"
#include "search/cluster_queue.h"
#include "search/relax.h"
#include "tile/cache.h"

static vp_status reach_side_exits(vp_astar *astar, const vp_cluster *cluster, const vp_label *through) {
  for (vp_side_exits side_exits = vp_side_exits_of(cluster, through->via, through->search_tile->tile);
       vp_next_side_exit(&side_exits);) {
    vp_label side_exit = *through;
    side_exit.cell = (uint16_t)side_exits.cell;
    side_exit.arrival = VP_BY_SIDE_EXIT;
    side_exit.cost += side_exits.detour * VP_ONE;
    VP_TRY(vp_relax(astar, &side_exit, 0));
  }
  return VP_OK;
}

/* Offers the portal's cell, and those of its neighbours that lie in other regions, as any other cell is offered. */
static vp_status relax_portal(vp_astar *astar, const vp_cluster_state *cluster_state, uint32_t portal) {
  vp_label label = {.cost = (uint32_t)vp_cluster_state_cost(cluster_state, portal) * VP_COARSE_COST,
                    .parent = cluster_state->number,
                    .via = portal,
                    .cell = (uint16_t)vp_index_of(vp_portal_pos(cluster_state->cluster, portal)),
                    .arrival = VP_BY_PORTAL};
  if (label.cost > VP_COST_CEILING) {
    return astar->limit_hit = VP_LIMIT_MAX_COST, VP_OK;
  }
  VP_TRY(vp_tile_beyond(astar, cluster_state, portal, &label.search_tile));
  /* A neighbour may be inside the bounds where the portal is not. */
  astar->skipped_cells |= !label.search_tile->inside;
  VP_TRY(vp_relax(astar, &label, 0));
  uint64_t portal_target = vp_portal_target_load(vp_cluster_portal_targets(cluster_state->cluster), portal);
  return cluster_state->supercluster || vp_portal_target_is_whole(portal_target, label.search_tile->serial)
             ? VP_OK
             : reach_side_exits(astar, cluster_state->cluster, &label);
}

static VP_ALWAYS_INLINE void prefetch_portal(const vp_astar *astar, const vp_cluster_state *cluster_state,
                                             uint32_t portal) {
  if (cluster_state->supercluster) {
    VP_PREFETCH(&cluster_state->supercluster->plan.portals[portal]);
  } else {
    vp_tile_prefetch(astar->profile, vp_chunk_of(vp_cluster_state_portal_pos(cluster_state, portal)));
  }
}

/* The portals of one cluster state that are being passed. */
typedef struct {
  uint64_t left;
  const _Atomic uint64_t *portal_targets;
  int32_t affordable;
  /* Of the first that is left: */
  uint32_t portal;
  int32_t cost;
  uint64_t portal_target;
} passing;

static VP_ALWAYS_INLINE bool take_next(passing *p, const vp_cluster_state *cluster_state) {
  if (!p->left) {
    return false;
  }
  p->portal = vp_lowest_bit(p->left);
  p->cost = vp_cluster_state_cost(cluster_state, p->portal);
  p->portal_target = vp_portal_target_load(p->portal_targets, p->portal);
  return true;
}

/* Passes the portals from the first on that lead into one cluster state. */
static VP_ALWAYS_INLINE void pass_run(vp_astar *astar, const vp_cluster_state *cluster_state, passing *p,
                                      vp_cluster_state *beyond) {
  vp_cluster_entry *cluster_entrys = astar->cluster_states.cluster_entrys.items;
  uint32_t count = astar->cluster_states.cluster_entrys.count;
  uint32_t last = beyond->last_cluster_entry;
  do {
    if (p->cost < beyond->cutoff) {
      const uint8_t *row = vp_cluster_state_row(beyond, p->portal_target & VP_PORTAL_TARGET_RANK);
      cluster_entrys[count] = (vp_cluster_entry){row, cluster_state->number, last, p->cost, p->portal};
      last = count++;
      lower_portal_costs(beyond, row, p->cost);
    }
    p->left &= p->left - 1;
  } while (take_next(p, cluster_state) && (p->portal_target ^ beyond->id) <= VP_PORTAL_TARGET_RANK &&
           p->cost <= p->affordable);
  if (last == beyond->last_cluster_entry) {
    return;
  }
  beyond->last_cluster_entry = last;
  astar->cluster_states.cluster_entrys.count = count;
  note_entered(&astar->cluster_states, beyond);
}

static VP_ALWAYS_INLINE void prefetch_beyond(const vp_astar *astar, const vp_cluster_state *cluster_state,
                                             const passing *p) {
  for (uint64_t left = p->left, last = 0; left; left &= left - 1) {
    uint64_t name = vp_portal_target_load(p->portal_targets, vp_lowest_bit(left)) >> 16;
    if (name != last) {
      prefetch_portal(astar, cluster_state, vp_lowest_bit(left));
    }
    last = name;
  }
}

/* Leaves in `p` the portals that it has not passed, if it is interrupted. */
static VP_ALWAYS_INLINE vp_status pass_portals(vp_astar *astar, const vp_cluster_state *cluster_state, passing *p) {
  bool prefetched = false;
  for (take_next(p, cluster_state); p->left;) {
    vp_cluster_state *beyond =
        *vp_cluster_state_place(&astar->cluster_states, p->portal_target & ~(uint64_t)VP_PORTAL_TARGET_RANK);
    if (!beyond) {
      vp_portal_lookup landed = {p->portal_target, NULL};
      if (!prefetched) {
        prefetch_beyond(astar, cluster_state, p);
      }
      prefetched = true;
      VP_TRY((cluster_state->supercluster ? vp_lookup_super_portal : vp_lookup_portal)(astar, cluster_state, p->portal,
                                                                                       &landed));
      p->portal_target = landed.portal_target, beyond = landed.cluster_state;
    }
    if (beyond && beyond->cluster && p->cost <= p->affordable) {
      pass_run(astar, cluster_state, p, beyond);
      continue;
    }
    if (beyond || p->portal_target & VP_PORTAL_TARGET_IRREGULAR) {
      VP_TRY(relax_portal(astar, cluster_state, p->portal));
    }
    p->left &= p->left - 1;
    take_next(p, cluster_state);
  }
  return VP_OK;
}

static VP_ALWAYS_INLINE vp_status cross(vp_astar *astar, vp_cluster_state *cluster_state) {
  int16_t last = (int16_t)vp_min(VP_CLOSED - 1, cluster_state->least + (PORTALS_DUE_WITHIN >> cluster_state->shift));
  uint64_t due = vp_portal_costs_due(cluster_state->portal_costs, last);
  if (vp_cluster_state_is_wide(cluster_state)) {
    due |= (uint64_t)vp_portal_costs_due(cluster_state->portal_costs + 1, last) << VP_PORTAL_LANES;
  }
  passing p = {.left = due,
               .portal_targets = vp_cluster_portal_targets(cluster_state->cluster),
               .affordable = astar->affordable_coarse_cost};
  vp_status status = has_room(astar) ? pass_portals(astar, cluster_state, &p) : VP_NO_MEMORY;
  uint64_t passed = due & ~p.left;
  astar->expansions += vp_bits_in_word(passed);
  vp_portal_costs_close(cluster_state->portal_costs, (uint32_t)passed);
  if (vp_cluster_state_is_wide(cluster_state)) {
    vp_portal_costs_close(cluster_state->portal_costs + 1, (uint32_t)(passed >> VP_PORTAL_LANES));
  }
  VP_TRY(status);
  cluster_state->least = VP_CLOSED;
  if (!requeue(astar, cluster_state) || !requeue_entered(astar)) {
    return VP_NO_MEMORY;
  }
  cluster_state->cutoff = cluster_state->least == VP_CLOSED ? 0 : cluster_state->cutoff;
  return VP_OK;
}

#ifdef VP_HAS_AVX2
VP_WITH_AVX2 static vp_status cross_with_avx2(vp_astar *astar, vp_cluster_state *cluster_state) {
  return cross(astar, cluster_state);
}
#endif

vp_status vp_expand_cluster(vp_astar *astar, vp_cluster_state *cluster_state) {
#ifdef VP_HAS_AVX2
  if (astar->profile->world->lanes->has_avx2) {
    return cross_with_avx2(astar, cluster_state);
  }
#endif
  return cross(astar, cluster_state);
}
