#include "search/relax.h"

#include "base/status.h"
#include "search/cluster_lookup.h"
#include "search/cluster_queue.h"
#include "search/move_rules.h"
#include "search/nodes.h"
#include "search/reserve.h"

/* Which of its node's states a label competes for. The first is that of the paths without recent edits. */
static uint32_t state_index(const vp_astar_options *options, const vp_label *label, uint32_t facing) {
  VP_ASSERT(1 + facing < VP_FACINGS);
  if (!label->since_edit || options->states_per_node == 1) {
    return 0;
  }
  return options->states_per_node == VP_FACINGS ? 1 + facing : 1;
}

/* Relaxes a cell, or the box that it lies in. */
static vp_status relax_cell(vp_astar *astar, const vp_label *label, uint32_t node, uint32_t facing) {
  vp_search_tile *search_tile = label->search_tile;
  uint32_t box_mask = vp_search_tile_has_boxes(search_tile) ? vp_box_mask_at(astar, search_tile, label->cell) : 0;
  vp_node_state *unedited = vp_states_of(astar, search_tile, label->cell & ~box_mask, node);
  if (!unedited) {
    return VP_NO_MEMORY;
  }

  vp_node_state *state = unedited + state_index(&astar->options, label, facing);
  if (astar->options.counts_reserve) {
    return vp_relax_with_reserve(astar, label, state);
  }

  /* A path without recent edits dominates any that costs as much. No score is below the cost, so the first test often
   * saves reading the heuristic. */
  if (label->cost >= state->best || label->cost >= unedited->best) {
    return VP_OK;
  }
  uint32_t priority = label->cost + vp_heuristic_estimate(&astar->heuristic, vp_label_pos(label));
  uint32_t score = box_mask ? priority : label->cost;
  if (score >= state->best || score >= unedited->best) {
    return VP_OK;
  }
  if (vp_astar_over_limits(astar, label)) {
    return VP_OK;
  }
  bool is_closed = state->label != VP_NO_LABEL && astar->labels.items[state->label].closed;
  if (is_closed && !astar->options.reopens) {
    return VP_OK;
  }

  state->best = score;
  vp_label *queued = vp_enqueue(astar, state, priority);
  if (!queued) {
    return VP_NO_MEMORY;
  }
  *queued = *label;
  queued->box_mask = (uint16_t)box_mask;
  return VP_OK;
}

/* Makes a label an entry into a cluster or a supercluster. The label is kept for the way back, but is not queued. */
static vp_status add_entry(vp_astar *astar, vp_cluster_state *state, const vp_label *label, vp_membership member,
                           int32_t coarse_cost) {
  vp_cluster_states *states = &astar->cluster_states;
  const uint8_t *row = state->supercluster ? vp_supercluster_entry_row(astar, state, label, member)
                                           : vp_cluster_state_row(state, member.rank);
  if (!row || !vp_reserve_crossing(astar)) {
    return VP_NO_MEMORY;
  }
  uint32_t number = astar->labels.count;
  if (!VP_PUSH(astar->memory, astar->labels, *label)) {
    return VP_NO_MEMORY;
  }

  uint32_t entry = states->entries.count++;
  states->entries.items[entry] = (vp_cluster_entry){
      .row = row, .from = number, .earlier = state->last_entry, .cost = coarse_cost, .portal = VP_NO_PORTAL};
  state->last_entry = entry;
  VP_PREFETCH(row);
  if (!state->has_estimates) {
    vp_cluster_state_estimate(astar, state);
  }
  vp_cluster_state_lower(state, row, vp_cluster_state_admit(state, coarse_cost));
  vp_note_entered(states, state);

  /* The expansion of a cluster requeues all that it has entered when it ends. */
  if (vp_label_came_by_portal(label)) {
    return VP_OK;
  }
  return vp_requeue_entered(astar) ? VP_OK : VP_NO_MEMORY;
}

/* Relaxes a member of a region of surface, through its cluster if it is to be crossed by one. */
static vp_status relax_member(vp_astar *astar, const vp_label *label, uint32_t node) {
  vp_membership member = label->search_tile->regions->of_node[node];
  vp_cluster_state *state;
  VP_TRY(vp_lookup_cluster(astar, label->search_tile, member.region, &state));
  if (!state->cluster) {
    return relax_cell(astar, label, node, 0);
  }

  int32_t coarse_cost = (int32_t)(label->cost / VP_COARSE_COST);
  if (coarse_cost >= state->cutoff) {
    return VP_OK;
  }
  bool may_break_limit = astar->prunes || label->cost > astar->options.max_cost;
  if (may_break_limit && vp_astar_over_limits(astar, label)) {
    return VP_OK;
  }
  return add_entry(astar, state, label, member, coarse_cost);
}

vp_status vp_relax(vp_astar *astar, const vp_label *label, uint32_t facing) {
  VP_ASSERT(label->cell < VP_CHUNK_CELLS);
  vp_search_tile *search_tile = label->search_tile;
  uint32_t node = vp_node_at(search_tile->tile, label->cell);
  if (node == VP_NO_NODE) {
    return VP_OK;
  }
  if (search_tile->attempt != astar->attempt) {
    VP_TRY(vp_astar_enter_tile(astar, search_tile));
  }

  if (search_tile->has_own_rules) {
    vp_label judged = *label;
    return vp_apply_move_rules(astar, &judged) ? relax_cell(astar, &judged, node, facing) : VP_OK;
  }
  if (search_tile->by_cells || vp_tile_is_volume(search_tile->tile)) {
    return relax_cell(astar, label, node, facing);
  }
  VP_TRY(vp_search_tile_regions(astar->run_context, search_tile));
  return relax_member(astar, label, node);
}
