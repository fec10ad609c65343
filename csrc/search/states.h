/* The best way so far to each cell or box, for the steps that start from those. */
#ifndef VP_SEARCH_STATES_H
#define VP_SEARCH_STATES_H

#include <string.h>

#include "search/astar_state.h"

/* A search touches few of a volume's 4,096 nodes, so their states are cleared when first used. */
static inline bool vp_clear_states(vp_astar *astar, vp_search_tile *search_tile, uint32_t node) {
  size_t page = (size_t)64 * astar->options.states;
  if (!search_tile->states)
    search_tile->states = vp_arena_take(astar->memory, &astar->arena,
                                        (search_tile->tile->node_count + 63) / 64 * page * sizeof *search_tile->states);
  if (!search_tile->states) return false;
  memset(search_tile->states + node / 64 * page, 0xff, page * sizeof *search_tile->states);
  search_tile->cleared |= (uint64_t)1 << node / 64;
  return true;
}

static inline bool vp_ready_states(vp_astar *astar, vp_search_tile *search_tile, uint32_t node) {
  return search_tile->cleared >> node / 64 & 1 || vp_clear_states(astar, search_tile, node);
}

/* Gives the label to fill in, or NULL. One that has not been expanded has no children, and is used again. */
static inline vp_label *vp_enqueue(vp_astar *astar, vp_node_state *state, uint32_t estimate) {
  if (state->label == VP_NO_LABEL || astar->labels.items[state->label].closed) {
    if (!VP_RESERVE(astar->memory, astar->labels, (size_t)astar->labels.count + 1)) return NULL;
    state->label = astar->labels.count++;
  }
  return vp_queue_push(astar->memory, &astar->queue, vp_queue_item(estimate, state->label, false))
             ? &astar->labels.items[state->label]
             : NULL;
}

static inline bool vp_is_banned(const vp_astar_options *options, vp_pos from, vp_pos to) {
  for (uint32_t i = 0; i < options->ban_count; i++)
    if (vp_same(options->bans[i].from, from) && vp_same(options->bans[i].to, to)) return true;
  return false;
}

static inline uint32_t vp_add_cost(uint32_t cost, uint64_t more) {
  return cost + more > VP_COST_CEILING ? VP_COST_CEILING + 1 : (uint32_t)(cost + more);
}

#endif
