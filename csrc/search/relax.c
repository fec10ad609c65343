#include "search/relax.h"

#include "search/cluster_lookup.h"
#include "search/cluster_queue.h"

vp_status vp_relax_cell(vp_astar *astar, const vp_label *label, uint32_t node, uint32_t facing) {
  vp_search_tile *search_tile = label->search_tile;
  uint32_t box_mask = vp_search_tile_has_boxes(search_tile) ? vp_box_mask_at(astar, search_tile, label->cell) : 0;
  uint32_t states = astar->options.states;
  vp_node_state *unhindered = vp_states_of(astar, search_tile, label->cell & ~box_mask, node);
  if (!unhindered) {
    return VP_NO_MEMORY;
  }
  vp_node_state *state = unhindered + (!label->since_edit || states == 1 ? 0 : states == VP_FACINGS ? 1 + facing : 1);
  if (label->cost >= state->best || label->cost >= unhindered->best) {
    return VP_OK;
  }
  uint32_t estimate = label->cost + vp_heuristic_read(&astar->heuristic, vp_label_pos(label)) + label->depth * VP_ONE;
  uint32_t score = box_mask ? estimate : label->cost;
  if (score >= state->best || score >= unhindered->best || vp_astar_over_limits(astar, label)) {
    return VP_OK;
  }
  if (state->label != VP_NO_LABEL && astar->labels.items[state->label].closed && !astar->options.reopens) {
    return VP_OK;
  }
  state->best = score;
  vp_label *queued = vp_enqueue(astar, state, estimate);
  if (!queued) {
    return VP_NO_MEMORY;
  }
  *queued = *label;
  queued->box_mask = (uint16_t)box_mask;
  return VP_OK;
}

vp_status vp_relax_member(vp_astar *astar, const vp_label *label, vp_membership member) {
  vp_cluster_states *cluster_states = &astar->cluster_states;
  vp_cluster_state *cluster_state;
  VP_TRY(vp_lookup_cluster(astar, label->search_tile, member.region, &cluster_state));
  if (!cluster_state->cluster) {
    return vp_relax_cell(astar, label, vp_node_at(label->search_tile->tile, label->cell), 0);
  }
  int32_t cost = (int32_t)(label->cost / VP_COARSE_COST);
  if (cost >= cluster_state->cutoff) {
    return VP_OK;
  }
  if ((astar->prunes || label->cost > astar->options.max_cost) && vp_astar_over_limits(astar, label)) {
    return VP_OK;
  }
  const uint8_t *row = cluster_state->supercluster ? vp_supercluster_entry_row(astar, cluster_state, label, member)
                                                   : vp_cluster_state_row(cluster_state, member.rank);
  if (!row || !has_room(astar) || !VP_PUSH(astar->memory, astar->labels, *label)) {
    return VP_NO_MEMORY;
  }
  cluster_states->cluster_entrys.items[cluster_states->cluster_entrys.count] =
      (vp_cluster_entry){row, astar->labels.count - 1, cluster_state->last_cluster_entry, cost, VP_NO_PORTAL};
  cluster_state->last_cluster_entry = cluster_states->cluster_entrys.count++;
  lower_portal_costs(cluster_state, row, cost);
  note_entered(cluster_states, cluster_state);
  return vp_label_came_by_portal(label) || requeue_entered(astar) ? VP_OK : VP_NO_MEMORY;
}

vp_status vp_relax(vp_astar *astar, const vp_label *label, uint32_t facing) {
  vp_search_tile *search_tile = label->search_tile;
  uint32_t node = vp_node_at(search_tile->tile, label->cell);
  if (node == VP_NO_NODE) {
    return VP_OK;
  }
  if (search_tile->attempt != astar->attempt) {
    VP_TRY(vp_astar_enter_tile(astar, search_tile));
  }
  if (search_tile->by_cells || search_tile->tile->box_masks) {
    return vp_relax_cell(astar, label, node, facing);
  }
  VP_TRY(vp_search_tile_regions(astar->run_context, search_tile));
  return vp_relax_member(astar, label, search_tile->regions->of_node[node]);
}
