/* The search's steps from a single cell. */
#include "search/expand_cell.h"

#include "base/status.h"
#include "search/expand_edits.h"
#include "search/nodes.h"
#include "search/relax.h"

enum { ARCS_AT_A_TIME = 32 };

/* Lists, without a branch to mispredict, the arcs that leave the chunk or lead to a cell more cheaply than before. */
static inline uint32_t list_promising(const vp_label *from, uint32_t own, const uint32_t *numbers, uint32_t count,
                                      uint32_t *promising) {
  const vp_tile *tile = from->search_tile->tile;
  const vp_node_state *states = from->search_tile->states;
  uint64_t cleared = from->search_tile->cleared;
  vp_pos at = vp_local(from->cell);
  uint32_t listed = 0;
  for (uint32_t i = 0; i < count; i++) {
    const vp_arc *arc = &tile->arcs[numbers[i]];
    vp_pos to = vp_add(at, vp_arc_offset(arc));
    uint32_t inside = vp_is_local(to);
    uint32_t node = vp_nodes_before(tile, vp_index_of(to)) & -inside;
    uint32_t known = inside & (uint32_t)(cleared >> node / 64 % 64);
    uint32_t best = states[known ? node : own].best;
    promising[listed] = numbers[i];
    listed += !known | ((uint64_t)from->cost + arc->cost < best);
  }
  return listed;
}

static inline vp_status follow_plain_arc(vp_astar *astar, uint32_t number, const vp_label *from, uint32_t own_region,
                                         uint32_t via) {
  vp_search_tile *search_tile = from->search_tile;
  const vp_arc *arc = &search_tile->tile->arcs[via];
  vp_pos to = vp_add(vp_local(from->cell), vp_arc_offset(arc));
  uint32_t cost = vp_add_cost(from->cost, arc->cost);
  uint32_t cell = vp_index_of(to);
  if (!vp_is_local(to)) {
    VP_TRY(vp_tile_set_near(&astar->tile_set, astar->run_context, from->search_tile, to, &search_tile));
  }
  uint32_t node = vp_node_at(search_tile->tile, cell);
  if (node == VP_NO_NODE) {
    return VP_OK;
  }
  bool goes_by_cells = search_tile->by_cells ||
                       (search_tile == from->search_tile && search_tile->regions->of_node[node].region == own_region);
  if (!goes_by_cells || search_tile->attempt != astar->attempt || !search_tile->inside || astar->prunes ||
      cost > astar->options.max_cost) {
    return vp_relax(astar,
                    &(vp_label){.search_tile = search_tile,
                                .cost = cost,
                                .parent = number,
                                .via = via,
                                .cell = (uint16_t)cell,
                                .arrival = VP_BY_ARC},
                    0);
  }
  if (!vp_ready_states(astar, search_tile, node)) {
    return VP_NO_MEMORY;
  }
  if (cost >= search_tile->states[node].best) {
    return VP_OK;
  }
  search_tile->states[node].best = cost;
  VP_PREFETCH(vp_arcs_of(search_tile->tile, node));
  vp_label *label = vp_enqueue(astar, &search_tile->states[node],
                               cost + vp_heuristic_read(&astar->heuristic, vp_add(from->search_tile->corner, to)));
  if (label) {
    *label = (vp_label){.search_tile = search_tile,
                        .cost = cost,
                        .parent = number,
                        .via = via,
                        .cell = (uint16_t)cell,
                        .arrival = VP_BY_ARC};
  }
  return label ? VP_OK : VP_NO_MEMORY;
}

/* The same for the common case: a single cell, and an agent that edits nothing. */
static vp_status follow_plain_arcs(vp_astar *astar, uint32_t number, const vp_label *from, uint32_t node) {
  const uint32_t *list = vp_arcs_of(from->search_tile->tile, node);
  uint32_t region = from->search_tile->by_cells ? 0 : from->search_tile->regions->of_node[node].region;
  for (uint32_t first = 0; first < list[0]; first += ARCS_AT_A_TIME) {
    uint32_t promising[ARCS_AT_A_TIME];
    uint32_t count = list_promising(from, node, list + 1 + first,
                                    (uint32_t)vp_min(ARCS_AT_A_TIME, (int32_t)(list[0] - first)), promising);
    for (uint32_t i = 0; i < count; i++) {
      VP_TRY(follow_plain_arc(astar, number, from, region, promising[i]));
    }
  }
  return VP_OK;
}

static vp_status follow_links(vp_astar *astar, uint32_t number, const vp_label *from, uint32_t node) {
  const vp_tile *tile = from->search_tile->tile;
  for (uint32_t via = 0; via < tile->link_count; via++) {
    const vp_off_grid_link *link = &tile->links[via];
    if (link->node != node || vp_is_banned(&astar->options, vp_label_pos(from), link->far)) {
      continue;
    }
    vp_label label = {.cost = vp_add_cost(from->cost, link->cost),
                      .parent = number,
                      .via = via,
                      .blocks = from->blocks,
                      .arrival = VP_BY_LINK};
    label.cell = (uint16_t)vp_index_of(link->far);
    VP_TRY(vp_tile_set_fetch(&astar->tile_set, astar->run_context, vp_chunk_of(link->far), &label.search_tile));
    uint32_t target = vp_node_at(label.search_tile->tile, label.cell);
    if (target != VP_NO_NODE && vp_node_stays(&astar->profile->rules, label.search_tile->tile, target)) {
      VP_TRY(vp_relax(astar, &label, 0));
    }
  }
  return VP_OK;
}

static vp_status arrive(vp_astar *astar, uint32_t number) {
  if (astar->options.reopens && vp_queue_has_less(&astar->queue, astar->current)) {
    return vp_queue_defer(astar->memory, &astar->queue, astar->current) ? VP_OK : VP_NO_MEMORY;
  }
  astar->arrived = number;
  return VP_OK;
}

vp_status vp_expand_cell(vp_astar *astar, uint32_t number) {
  vp_label from = astar->labels.items[number];
  const vp_astar_options *options = &astar->options;
  vp_search_tile *search_tile = from.search_tile;
  uint32_t node = vp_node_at(search_tile->tile, from.cell);
  if (search_tile->goal_count) {
    VP_TRY(vp_goals_met(astar->goals, astar->run_context, search_tile, vp_label_pos(&from), &astar->goal));
    if (astar->goal != VP_NO_GOAL) {
      return arrive(astar, number);
    }
  }
  astar->labels.items[number].closed = true;
  bool plain =
      !vp_search_tile_has_boxes(search_tile) && !options->ban_count && !vp_rules_edit_terrain(&astar->profile->rules);
  if (plain && !options->reopens) {
    search_tile->states[node].best = 0;
  }
  VP_TRY((plain ? follow_plain_arcs : vp_expand_edits)(astar, number, &from, node));
  astar->expansions++;

  return search_tile->tile->link_count ? follow_links(astar, number, &from, node) : VP_OK;
}
