#include "search/expand_cell.h"

#include "base/status.h"
#include "search/expand_box.h"
#include "search/expand_edits.h"
#include "search/nodes.h"
#include "search/relax.h"

/* Lists the arcs that may improve their targets: all but those to a node of this tile that is known to be no more
 * expensive. Which those are cannot be predicted, so the loop has no branch: it reads a state for every arc, the
 * label's own if the target has none, and writes every arc, but counts only those that pass. */
static inline uint32_t list_promising(const vp_label *from, uint32_t own_node, const uint32_t *numbers, uint32_t count,
                                      uint32_t *promising) {
  const vp_tile *tile = from->search_tile->tile;
  const vp_node_state *states = from->search_tile->states;
  uint64_t cleared = from->search_tile->cleared;
  vp_pos at = vp_local(from->cell);

  uint32_t listed = 0;
  for (uint32_t i = 0; i < count; i++) {
    const vp_arc *arc = &tile->arcs[numbers[i]];
    vp_pos to = vp_add(at, vp_arc_offset(arc));
    uint32_t is_local = vp_is_local(to);
    uint32_t node = vp_nodes_before(tile, vp_index_of(to)) & -is_local; /* or 0 in another chunk */
    uint32_t page = node / VP_PAGE_CELLS % VP_TILE_PAGES;
    uint32_t has_state = is_local & (uint32_t)(cleared >> page);
    uint32_t best = states[has_state ? node : own_node].best;
    uint32_t may_improve = !has_state | ((uint64_t)from->cost + arc->cost < best);
    promising[listed] = numbers[i];
    listed += may_improve;
  }
  return listed;
}

/* It is written field by field, since a label that is made on the stack and then copied stalls the processor. */
static inline void write_label(vp_label *label, vp_search_tile *search_tile, uint32_t cell, uint32_t cost,
                               uint32_t parent, uint32_t via) {
  memset(label, 0, sizeof *label);
  label->search_tile = search_tile;
  label->cost = cost;
  label->parent = parent;
  label->via = via;
  label->cell = (uint16_t)cell;
  label->arrival = VP_BY_ARC;
}

/* As vp_relax(), with a fast path for a target that is searched by cells and can break no limit. */
static inline vp_status relax_simple_arc(vp_astar *astar, uint32_t number, const vp_label *from, uint32_t own_region,
                                         uint32_t via) {
  vp_search_tile *search_tile = from->search_tile;
  const vp_arc *arc = &search_tile->tile->arcs[via];
  vp_pos to = vp_add(vp_local(from->cell), vp_arc_offset(arc));
  uint32_t cost = vp_add_cost(from->cost, arc->cost);
  uint32_t cell = vp_index_of(to);
  if (!vp_is_local(to)) {
    VP_TRY(vp_tile_set_fetch_near(&astar->tile_set, astar->run_context, from->search_tile, to, &search_tile));
  }
  uint32_t node = vp_node_at(search_tile->tile, cell);
  if (node == VP_NO_NODE) {
    return VP_OK;
  }

  bool by_cells = search_tile->by_cells ||
                  (search_tile == from->search_tile && search_tile->regions->of_node[node].region == own_region);
  bool may_break_limit = !search_tile->inside || astar->prunes || cost > astar->options.max_cost;
  if (!by_cells || search_tile->attempt != astar->attempt || may_break_limit || search_tile->has_own_rules) {
    vp_label label;
    write_label(&label, search_tile, cell, cost, number, via);
    return vp_relax(astar, &label, 0);
  }

  if (!vp_ready_states(astar, search_tile, node)) {
    return VP_NO_MEMORY;
  }
  vp_node_state *state = &search_tile->states[node];
  if (cost >= state->best) {
    return VP_OK;
  }
  state->best = cost;
  VP_PREFETCH(vp_arcs_of(search_tile->tile, node));

  uint32_t estimate = vp_heuristic_estimate(&astar->heuristic, vp_add(from->search_tile->corner, to));
  vp_label *queued = vp_enqueue(astar, state, cost + estimate);
  if (!queued) {
    return VP_NO_MEMORY;
  }
  write_label(queued, search_tile, cell, cost, number, via);
  return VP_OK;
}

/* For a single cell, in a simple attempt. */
static vp_status relax_simple_arcs(vp_astar *astar, uint32_t number, const vp_label *from, uint32_t node) {
  const vp_search_tile *search_tile = from->search_tile;
  const uint32_t *list = vp_arcs_of(search_tile->tile, node);
  uint32_t arc_count = list[0];
  const uint32_t *numbers = list + 1;
  uint32_t region = search_tile->by_cells ? 0 : search_tile->regions->of_node[node].region;

  for (uint32_t first = 0; first < arc_count; first += VP_ARCS_PER_FILTER) {
    uint32_t count = (uint32_t)vp_min(VP_ARCS_PER_FILTER, (int32_t)(arc_count - first));
    uint32_t promising[VP_ARCS_PER_FILTER];
    uint32_t promising_count = list_promising(from, node, numbers + first, count, promising);
    for (uint32_t i = 0; i < promising_count; i++) {
      VP_TRY(relax_simple_arc(astar, number, from, region, promising[i]));
    }
  }
  return VP_OK;
}

/* Closes the label's node unless the attempt reopens, and relaxes its arcs by the fastest expansion that applies. */
static vp_status relax_arcs(vp_astar *astar, uint32_t number, const vp_label *from, uint32_t node) {
  const vp_astar_options *options = &astar->options;
  bool is_simple = vp_astar_is_simple(astar);
  VP_ASSERT(!is_simple || options->states_per_node == 1);
  if (is_simple && !vp_search_tile_has_boxes(from->search_tile)) {
    if (!options->reopens) {
      from->search_tile->states[node].best = 0;
    }
    return relax_simple_arcs(astar, number, from, node);
  }

  /* A path with recent edits does not close the node to others. */
  if (!options->reopens && !from->since_edit) {
    vp_node_state *state = vp_states_of(astar, from->search_tile, from->cell & ~from->box_mask, node);
    if (!state) {
      return VP_NO_MEMORY;
    }
    state->best = 0;
  }
  if (from->box_mask) {
    astar->skipped_cells = true;
  }
  if (is_simple && !astar->prunes) {
    return vp_expand_box(astar, number, from, node);
  }
  return vp_expand_edits(astar, number, from, node);
}

static vp_status relax_links(vp_astar *astar, uint32_t number, const vp_label *from, uint32_t node) {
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
                      .cell = (uint16_t)vp_index_of(link->far),
                      .arrival = VP_BY_LINK};
    VP_TRY(vp_tile_set_fetch(&astar->tile_set, astar->run_context, vp_chunk_of(link->far), &label.search_tile));

    /* A link makes no edits, so it must end where the agent can be without any. */
    const vp_tile *far_tile = label.search_tile->tile;
    uint32_t far_node = vp_node_at(far_tile, label.cell);
    if (far_node != VP_NO_NODE && vp_node_needs_no_edit(&astar->profile->rules, far_tile, far_node)) {
      VP_TRY(vp_relax(astar, &label, 0));
    }
  }
  return VP_OK;
}

/* A bucket gives its items out of order, so an exact attempt puts the goal back until nothing in the queue is less. */
static vp_status arrive(vp_astar *astar, uint32_t number) {
  if (astar->options.reopens && vp_queue_has_less(&astar->queue, astar->current)) {
    return vp_queue_defer(astar->memory, &astar->queue, astar->current) ? VP_OK : VP_NO_MEMORY;
  }
  astar->arrived = number;
  return VP_OK;
}

vp_status vp_expand_cell(vp_astar *astar, uint32_t number) {
  VP_ASSERT(number < astar->labels.count && number == vp_item_number(astar->current));
  vp_label from = astar->labels.items[number]; /* a copy, since relaxing may move the labels */
  vp_search_tile *search_tile = from.search_tile;
  uint32_t node = vp_node_at(search_tile->tile, from.cell);
  VP_ASSERT(node != VP_NO_NODE && search_tile->attempt == astar->attempt);

  if (search_tile->goal_count) {
    VP_TRY(vp_goals_met(astar->goals, astar->run_context, search_tile, vp_label_pos(&from), &astar->goal));
    if (astar->goal != VP_NO_GOAL) {
      return arrive(astar, number);
    }
  }

  astar->labels.items[number].closed = true;
  VP_TRY(relax_arcs(astar, number, &from, node));
  astar->expansions++;
  return search_tile->tile->link_count ? relax_links(astar, number, &from, node) : VP_OK;
}
