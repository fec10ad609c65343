/* The search's steps across clusters and superclusters. A cluster state has one place in the queue, for the portal that
 * is next. */
#include "hierarchy/portal_target.h"

enum {
  DUE_WITHIN = 6 * VP_ONE / VP_COARSE_COST, /* portals this near a cluster state's best are passed with it */
  /* A way into a cluster that costs this much more than its cheapest is ignored. Every portal has a cost from that one
   * already, so nothing becomes unreachable. */
  OUTDONE_BY = 16 * VP_ONE / VP_COARSE_COST
};

/* A way in below the base is cheaper than all before it, for every portal. */
static ALWAYS_INLINE void rebase(vp_cluster_state *cluster_state, int32_t cost) {
  cluster_state->base = cost - (VP_WIDEST_DISTANCE << cluster_state->shift);
  cluster_state->least = VP_PASSED;
  for (int lane = 0; lane < VP_PORTAL_LANES; lane++) cluster_state->portal_costs[0].cost[lane] = VP_UNREACHED;
  for (int lane = 0; vp_cluster_state_is_wide(cluster_state) && lane < VP_PORTAL_LANES; lane++)
    cluster_state->portal_costs[1].cost[lane] = VP_UNREACHED;
}

/* The cost must be below the bar. */
static ALWAYS_INLINE void lower_portal_costs(vp_cluster_state *cluster_state, const uint8_t *row, int32_t cost) {
  if (cost < cluster_state->base) rebase(cluster_state, cost);
  cluster_state->cutoff = vp_min(cluster_state->cutoff, cost + (OUTDONE_BY << cluster_state->shift));
  /* Rounded up, so that a portal costs more than any way in that it was made from. */
  int16_t lane = (int16_t)(0 - ((cluster_state->base - cost) >> cluster_state->shift));
  vp_portal_costs_lower(cluster_state->portal_costs, row, cluster_state->scale, lane);
  if (vp_cluster_state_is_wide(cluster_state))
    vp_portal_costs_lower(cluster_state->portal_costs + 1, row + VP_PORTAL_LANES, cluster_state->scale, lane);
}

/* Gives the cluster state a new place in the queue, if its best portal is now better than `least`. There must be room
 * for one more ticket. */
static ALWAYS_INLINE bool requeue(vp_astar *astar, vp_cluster_state *cluster_state) {
  int32_t least = vp_cluster_state_least(cluster_state);
  if (least >= cluster_state->least) return true;
  cluster_state->least = least;
  astar->cluster_states.queue_handles.items[cluster_state->queue_handle = astar->cluster_states.queue_handles.count++] =
      cluster_state;
  return vp_queue_push(astar->memory, &astar->queue,
                       vp_queue_item(vp_cluster_state_key(cluster_state), cluster_state->queue_handle, true));
}

/* For all that passing one cluster state's portals can add. */
static ALWAYS_INLINE bool has_room(vp_astar *astar) {
  vp_cluster_states *cluster_states = &astar->cluster_states;
  return VP_RESERVE(astar->memory, cluster_states->cluster_entrys,
                    (size_t)cluster_states->cluster_entrys.count + VP_MOST_PORTALS + 1) &&
         VP_RESERVE(astar->memory, cluster_states->queue_handles,
                    (size_t)cluster_states->queue_handles.count + cluster_states->list.count + VP_MOST_PORTALS + 1);
}

static ALWAYS_INLINE void note_entered(vp_cluster_states *cluster_states, vp_cluster_state *cluster_state) {
  if (cluster_state->next_entered) return;
  cluster_state->next_entered = cluster_states->entered ? cluster_states->entered : cluster_state;
  cluster_states->entered = cluster_state;
}

static ALWAYS_INLINE bool requeue_entered(vp_astar *astar) {
  for (vp_cluster_state *cluster_state = astar->cluster_states.entered, *next; cluster_state;
       cluster_state = next == cluster_state ? NULL : next) {
    next = cluster_state->next_entered;
    cluster_state->next_entered = NULL;
    if (!requeue(astar, cluster_state)) return false;
  }
  astar->cluster_states.entered = NULL;
  return true;
}

vp_status vp_relax_member(vp_astar *astar, const vp_label *label, vp_membership member) {
  vp_cluster_states *cluster_states = &astar->cluster_states;
  vp_cluster_state *cluster_state;
  VP_TRY(vp_lookup_cluster(astar, label->search_tile, member.region, &cluster_state));
  if (!cluster_state->cluster) return vp_relax_cell(astar, label, vp_node_at(label->search_tile->tile, label->cell), 0);
  int32_t cost = (int32_t)(label->cost / VP_COARSE_COST);
  if (cost >= cluster_state->cutoff) return VP_OK;
  if ((astar->prunes || label->cost > astar->options.max_cost) && vp_astar_over_limits(astar, label)) return VP_OK;
  const uint8_t *row = cluster_state->supercluster ? vp_supercluster_entry_row(astar, cluster_state, label, member)
                                                   : vp_cluster_state_row(cluster_state, member.rank);
  if (!row || !has_room(astar) || !VP_PUSH(astar->memory, astar->labels, *label)) return VP_NO_MEMORY;
  cluster_states->cluster_entrys.items[cluster_states->cluster_entrys.count] =
      (vp_cluster_entry){row, astar->labels.count - 1, cluster_state->last_cluster_entry, cost, VP_NO_PORTAL};
  cluster_state->last_cluster_entry = cluster_states->cluster_entrys.count++;
  lower_portal_costs(cluster_state, row, cost);
  note_entered(cluster_states, cluster_state);
  return vp_label_came_by_portal(label) || requeue_entered(astar) ? VP_OK : VP_NO_MEMORY;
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

static ALWAYS_INLINE bool take_next(passing *p, const vp_cluster_state *cluster_state) {
  if (!p->left) return false;
  p->portal = vp_lowest_bit(p->left);
  p->cost = vp_cluster_state_cost(cluster_state, p->portal);
  p->portal_target = vp_portal_target_load(p->portal_targets, p->portal);
  return true;
}

/* Passes the portals from the first on that lead into one cluster state. */
static ALWAYS_INLINE void pass_run(vp_astar *astar, const vp_cluster_state *cluster_state, passing *p,
                                   vp_cluster_state *beyond) {
  vp_cluster_entry *cluster_entrys = astar->cluster_states.cluster_entrys.items;
  uint32_t count = astar->cluster_states.cluster_entrys.count, last = beyond->last_cluster_entry;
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
  if (last == beyond->last_cluster_entry) return;
  beyond->last_cluster_entry = last;
  astar->cluster_states.cluster_entrys.count = count;
  note_entered(&astar->cluster_states, beyond);
}

static ALWAYS_INLINE void prefetch_beyond(const vp_astar *astar, const vp_cluster_state *cluster_state,
                                          const passing *p) {
  for (uint64_t left = p->left, last = 0; left; left &= left - 1) {
    uint64_t name = vp_portal_target_load(p->portal_targets, vp_lowest_bit(left)) >> 16;
    if (name != last) vp_prefetch_beyond(astar, cluster_state, vp_lowest_bit(left));
    last = name;
  }
}

/* Leaves in `p` the portals that it has not passed, if it is interrupted. */
static ALWAYS_INLINE vp_status pass_portals(vp_astar *astar, const vp_cluster_state *cluster_state, passing *p) {
  bool prefetched = false;
  for (take_next(p, cluster_state); p->left;) {
    vp_cluster_state *beyond =
        *vp_cluster_state_place(&astar->cluster_states, p->portal_target & ~(uint64_t)VP_PORTAL_TARGET_RANK);
    if (!beyond) {
      vp_portal_lookup landed = {p->portal_target, NULL};
      if (!prefetched) prefetch_beyond(astar, cluster_state, p);
      prefetched = true;
      VP_TRY((cluster_state->supercluster ? vp_lookup_super_portal : vp_lookup_portal)(astar, cluster_state, p->portal,
                                                                                       &landed));
      p->portal_target = landed.portal_target, beyond = landed.cluster_state;
    }
    if (beyond && beyond->cluster && p->cost <= p->affordable) {
      pass_run(astar, cluster_state, p, beyond);
      continue;
    }
    if (beyond || p->portal_target & VP_PORTAL_TARGET_IRREGULAR)
      VP_TRY(vp_relax_portal(astar, cluster_state, p->portal));
    p->left &= p->left - 1;
    take_next(p, cluster_state);
  }
  return VP_OK;
}

static ALWAYS_INLINE vp_status cross(vp_astar *astar, vp_cluster_state *cluster_state) {
  int16_t last = (int16_t)vp_min(VP_PASSED - 1, cluster_state->least + (DUE_WITHIN >> cluster_state->shift));
  uint64_t due = vp_portal_costs_due(cluster_state->portal_costs, last);
  if (vp_cluster_state_is_wide(cluster_state))
    due |= (uint64_t)vp_portal_costs_due(cluster_state->portal_costs + 1, last) << VP_PORTAL_LANES;
  passing p = {.left = due,
               .portal_targets = vp_cluster_portal_targets(cluster_state->cluster),
               .affordable = astar->affordable_coarse_cost};
  vp_status status = has_room(astar) ? pass_portals(astar, cluster_state, &p) : VP_NO_MEMORY;
  uint64_t passed = due & ~p.left;
  astar->expansions += vp_bits_in_word(passed);
  vp_portal_costs_close(cluster_state->portal_costs, (uint32_t)passed);
  if (vp_cluster_state_is_wide(cluster_state))
    vp_portal_costs_close(cluster_state->portal_costs + 1, (uint32_t)(passed >> VP_PORTAL_LANES));
  VP_TRY(status);
  cluster_state->least = VP_PASSED;
  if (!requeue(astar, cluster_state) || !requeue_entered(astar)) return VP_NO_MEMORY;
  cluster_state->cutoff = cluster_state->least == VP_PASSED ? 0 : cluster_state->cutoff;
  return VP_OK;
}

#ifdef VP_HAS_AVX2
VP_WITH_AVX2 static vp_status cross_with_avx2(vp_astar *astar, vp_cluster_state *cluster_state) {
  return cross(astar, cluster_state);
}
#endif

vp_status vp_expand_cluster(vp_astar *astar, vp_cluster_state *cluster_state) {
#ifdef VP_HAS_AVX2
  if (astar->profile->world->lanes->has_avx2) return cross_with_avx2(astar, cluster_state);
#endif
  return cross(astar, cluster_state);
}
