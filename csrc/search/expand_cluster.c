/* The usual case is inlined into cross(), which is compiled a second time for AVX2. */
#include "search/expand_cluster.h"

#include "hierarchy/portal_hint.h"
#include "hierarchy/portal_target.h"
#include "search/cluster_lookup.h"
#include "search/cluster_queue.h"
#include "search/relax.h"
#include "tile/cache.h"

static vp_status relax_side_exits(vp_astar *astar, const vp_cluster *cluster, const vp_label *at_portal) {
  vp_side_exits exits = vp_side_exits_of(cluster, at_portal->via, at_portal->search_tile->tile);
  while (vp_next_side_exit(&exits)) {
    vp_label label = *at_portal;
    label.cell = (uint16_t)exits.cell;
    label.arrival = VP_BY_SIDE_EXIT;
    label.cost += exits.detour * VP_ONE;
    VP_TRY(vp_relax(astar, &label, 0));
  }
  return VP_OK;
}

/* Relaxes a portal's cell, and those of its neighbours that lie in other regions, as any other cell is relaxed. */
static vp_status relax_portal(vp_astar *astar, const vp_cluster_state *state, uint32_t portal) {
  vp_label label = {.cost = (uint32_t)vp_cluster_state_cost(state, portal) * VP_COARSE_COST,
                    .parent = state->number,
                    .via = portal,
                    .cell = (uint16_t)vp_index_of(vp_portal_pos(state->cluster, portal)),
                    .arrival = VP_BY_PORTAL};
  if (label.cost > VP_COST_CEILING) {
    astar->limit_hit = VP_LIMIT_MAX_COST;
    return VP_OK;
  }

  VP_TRY(vp_tile_beyond(astar, state, portal, &label.search_tile));
  /* A neighbour may be inside the bounds where the portal is not. */
  if (!label.search_tile->inside) {
    astar->skipped_cells = true;
  }
  VP_TRY(vp_relax(astar, &label, 0));

  /* A supercluster's side exits are portals of their own. */
  uint64_t target = vp_portal_target_load(vp_cluster_portal_targets(state->cluster), portal);
  if (state->supercluster || vp_portal_target_is_regular(target, label.search_tile->serial)) {
    return VP_OK;
  }
  return relax_side_exits(astar, state->cluster, &label);
}

/* The entries of this expansion that have been admitted, and have not yet relaxed their states' portals. Their rows are
 * seldom in the processor's caches, so they are asked for at once and read together later. */
typedef struct {
  uint32_t count;
  struct {
    vp_cluster_state *state;
    const uint8_t *row;
    int16_t lane;
  } items[VP_MOST_PORTALS];
} pending_entries;

static VP_ALWAYS_INLINE void apply_entries(const vp_astar *astar, pending_entries *pending) {
  for (uint32_t i = 0; i < pending->count; i++) {
    vp_cluster_state *state = pending->items[i].state;
    if (!state->has_estimates) {
      vp_cluster_state_estimate(astar, state);
    }
    vp_cluster_state_lower(state, pending->items[i].row, pending->items[i].lane);
  }
  pending->count = 0;
}

/* An entry cannot wait across a move of its state's base, nor if the costs that it lowers are being read. */
static VP_ALWAYS_INLINE void admit_entry(const vp_astar *astar, const vp_cluster_state *from, vp_cluster_state *beyond,
                                         const vp_cluster_entry *entry, pending_entries *pending) {
  VP_PREFETCH(entry->row);
  VP_PREFETCH(entry->row + VP_PORTAL_LANES - 1);
  if (entry->cost < beyond->base && entry->earlier != VP_NO_CLUSTER_ENTRY) {
    apply_entries(astar, pending);
  }

  VP_ASSERT(pending->count < VP_MOST_PORTALS);
  uint32_t added = pending->count++;
  pending->items[added].state = beyond;
  pending->items[added].row = entry->row;
  pending->items[added].lane = vp_cluster_state_admit(beyond, entry->cost);
  if (beyond == from) {
    apply_entries(astar, pending);
  }
}

/* Goes through the portals of one state that are due, in the order of their numbers. */
typedef struct {
  uint64_t left; /* a bit for each that has not been expanded */
  const _Atomic uint64_t *targets;
  int32_t unchecked_cost; /* a copy of the attempt's, which can stay in a register */

  /* Of the first that is left, if there is one: */
  uint32_t portal;
  int32_t cost;
  uint64_t target;
} portal_cursor;

static VP_ALWAYS_INLINE void load_portal(portal_cursor *cursor, const vp_cluster_state *state) {
  if (!cursor->left) {
    return;
  }
  cursor->portal = vp_lowest_bit(cursor->left);
  cursor->cost = vp_cluster_state_cost(state, cursor->portal);
  cursor->target = vp_portal_target_load(cursor->targets, cursor->portal);
}

static VP_ALWAYS_INLINE void next_portal(portal_cursor *cursor, const vp_cluster_state *state) {
  cursor->left &= cursor->left - 1;
  load_portal(cursor, state);
}

/* Whether a target differs from the state's id in nothing but the rank. */
static VP_ALWAYS_INLINE bool leads_into(uint64_t target, const vp_cluster_state *state) {
  return (target ^ state->id) <= VP_PORTAL_TARGET_RANK;
}

/* Makes entries into `beyond` of the cursor's portal, and of those after it that lead there too. The counts are kept in
 * locals, and stored once. */
static VP_ALWAYS_INLINE void enter_directly(vp_astar *astar, const vp_cluster_state *state, portal_cursor *cursor,
                                            vp_cluster_state *beyond, pending_entries *pending) {
  vp_cluster_states *states = &astar->cluster_states;
  vp_cluster_entry *entries = states->entries.items;
  uint32_t count = states->entries.count;
  uint32_t last = beyond->last_entry;
  do {
    if (cursor->cost < beyond->cutoff) {
      VP_ASSERT(count < states->entries.capacity);
      const uint8_t *row = vp_cluster_state_row(beyond, cursor->target & VP_PORTAL_TARGET_RANK);
      entries[count] = (vp_cluster_entry){
          .row = row, .from = state->number, .earlier = last, .cost = cursor->cost, .portal = cursor->portal};
      last = count;
      count++;
      admit_entry(astar, state, beyond, &entries[last], pending);
    }
    next_portal(cursor, state);
  } while (cursor->left && leads_into(cursor->target, beyond) && cursor->cost <= cursor->unchecked_cost);

  if (last != beyond->last_entry) {
    beyond->last_entry = last;
    states->entries.count = count;
    vp_note_entered(states, beyond);
  }
}

static VP_ALWAYS_INLINE void prefetch_portal(const vp_astar *astar, const vp_cluster_state *state, uint32_t portal) {
  vp_hint_prefetch(state->cluster, portal, VP_HINT_OWNER, 1);
  vp_hint_prefetch(state->cluster, portal, VP_HINT_RECORD, 1);
  vp_hint_prefetch(state->cluster, portal, VP_HINT_TARGET, VP_PREFETCHED_CLUSTER_LINES);
  if (state->supercluster) {
    VP_PREFETCH(&state->supercluster->graph.portals[portal]);
  } else {
    vp_tile_prefetch(astar->profile, vp_chunk_of(vp_cluster_state_portal_pos(state, portal)));
  }
}

/* Asks for what the look-ups of the portals that are left will read first, so that their cache misses overlap. Portals
 * in a row that lead into the same region need only one prefetch. */
static VP_ALWAYS_INLINE void prefetch_lookups(const vp_astar *astar, const vp_cluster_state *state,
                                              const portal_cursor *cursor) {
  const uint64_t id_bits = vp_cluster_id(UINT32_MAX, UINT16_MAX);
  uint64_t last_id = 0;
  for (uint64_t left = cursor->left; left; left &= left - 1) {
    uint32_t portal = vp_lowest_bit(left);
    uint64_t id = vp_portal_target_load(cursor->targets, portal) & id_bits;
    if (id != last_id) {
      prefetch_portal(astar, state, portal);
    }
    last_id = id;
  }
}

/* For a portal whose cached target names no state of this attempt. It sets the cursor's target. */
static VP_ALWAYS_INLINE vp_status look_beyond(vp_astar *astar, const vp_cluster_state *state, portal_cursor *cursor,
                                              vp_cluster_state **beyond) {
  vp_portal_lookup lookup = {.target = cursor->target, .state = NULL};
  if (state->supercluster) {
    VP_TRY(vp_lookup_super_portal(astar, state, cursor->portal, &lookup));
  } else {
    VP_TRY(vp_lookup_portal(astar, state, cursor->portal, &lookup));
  }
  cursor->target = lookup.target;
  *beyond = lookup.state;
  return VP_OK;
}

/* If it is interrupted, it leaves the portals that it has not expanded in the cursor. */
static VP_ALWAYS_INLINE vp_status expand_portals(vp_astar *astar, const vp_cluster_state *state, portal_cursor *cursor,
                                                 pending_entries *pending) {
  bool prefetched = false;
  load_portal(cursor, state);
  while (cursor->left) {
    vp_cluster_state *beyond = vp_cluster_state_find(&astar->cluster_states, vp_target_state_id(cursor->target));
    if (!beyond) {
      if (!prefetched) {
        prefetch_lookups(astar, state, cursor);
        prefetched = true;
      }
      VP_TRY(look_beyond(astar, state, cursor, &beyond));
    }

    if (beyond && beyond->cluster && cursor->cost <= cursor->unchecked_cost) {
      enter_directly(astar, state, cursor, beyond, pending);
      continue;
    }
    bool is_dead_end = !beyond && !(cursor->target & VP_PORTAL_TARGET_IRREGULAR);
    if (!is_dead_end) {
      apply_entries(astar, pending);
      VP_TRY(relax_portal(astar, state, cursor->portal));
    }
    next_portal(cursor, state);
  }
  return VP_OK;
}

/* An attempt that is heading for its goal seldom comes back for the other sides of a cluster, and to look beyond them
 * would load and build for nothing. One that has spread will need them all, and saves trips through the queue. */
static VP_ALWAYS_INLINE uint64_t portals_to_expand(const vp_astar *astar, const vp_cluster_state *state) {
  if (astar->portals_left) {
    return astar->portals_left;
  }
  uint64_t due = vp_cluster_state_due(state, VP_PORTAL_WINDOW);
  if (astar->cluster_states.list.count >= VP_CLUSTERS_CROSSED_BY_SIDES) {
    return due;
  }
  uint32_t best = vp_lowest_bit(vp_cluster_state_due(state, 0));
  return due & vp_portals_of_side(state->cluster, best);
}

static VP_ALWAYS_INLINE vp_status cross(vp_astar *astar, vp_cluster_state *state) {
  VP_ASSERT(state->cluster && state->last_entry != VP_NO_CLUSTER_ENTRY);
  if (!vp_reserve_crossing(astar)) {
    return VP_NO_MEMORY;
  }

  uint64_t due = portals_to_expand(astar, state);
  portal_cursor cursor = {.left = due,
                          .targets = vp_cluster_portal_targets(state->cluster),
                          .unchecked_cost = astar->unchecked_coarse_cost};
  pending_entries pending;
  pending.count = 0;
  vp_status status = expand_portals(astar, state, &cursor, &pending);
  apply_entries(astar, &pending);
  uint64_t expanded = due & ~cursor.left;
  astar->expansions += vp_bits_in_word(expanded);
  vp_cluster_state_close(state, expanded);
  astar->portals_left = cursor.left;
  if (status != VP_OK) {
    return status;
  }

  state->least = VP_CLOSED;
  if (!vp_requeue_cluster(astar, state)) {
    return VP_NO_MEMORY;
  }
  if (!vp_requeue_entered(astar)) {
    return VP_NO_MEMORY;
  }
  /* With every portal closed, no entry is of use. */
  state->cutoff = state->least == VP_CLOSED ? 0 : state->cutoff;
  return VP_OK;
}

#ifdef VP_HAS_AVX2
VP_WITH_AVX2 static vp_status cross_with_avx2(vp_astar *astar, vp_cluster_state *state) {
  return cross(astar, state);
}
#endif

vp_status vp_expand_cluster(vp_astar *astar, vp_cluster_state *state) {
#ifdef VP_HAS_AVX2
  if (astar->profile->world->lanes->has_avx2) {
    return cross_with_avx2(astar, state);
  }
#endif
  return cross(astar, state);
}
