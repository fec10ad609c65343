/* The boxes of a volume as a search sees them: their states, and the strides that leave them. */
#ifndef VP_SEARCH_NODES_H
#define VP_SEARCH_NODES_H

#include "search/astar_state.h"

/* The best way so far to each cell or box, for the steps that start from those. */

/* A search touches few of a volume's 4,096 nodes, so their states are cleared when first used. */
static inline bool vp_clear_states(vp_astar *astar, vp_search_tile *search_tile, uint32_t node) {
  size_t page = (size_t)64 * astar->options.states;
  if (!search_tile->states) {
    search_tile->states = vp_arena_take(astar->memory, &astar->arena,
                                        (search_tile->tile->node_count + 63) / 64 * page * sizeof *search_tile->states);
  }
  if (!search_tile->states) {
    return false;
  }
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
    if (!VP_RESERVE(astar->memory, astar->labels, (size_t)astar->labels.count + 1)) {
      return NULL;
    }
    state->label = astar->labels.count++;
  }
  return vp_queue_push(astar->memory, &astar->queue, vp_queue_item(estimate, state->label, false))
             ? &astar->labels.items[state->label]
             : NULL;
}

static inline bool vp_is_banned(const vp_astar_options *options, vp_pos from, vp_pos to) {
  for (uint32_t i = 0; i < options->ban_count; i++) {
    if (vp_same(options->bans[i].from, from) && vp_same(options->bans[i].to, to)) {
      return true;
    }
  }
  return false;
}

static inline uint32_t vp_add_cost(uint32_t cost, uint64_t more) {
  return cost + more > VP_COST_CEILING ? VP_COST_CEILING + 1 : (uint32_t)(cost + more);
}

/* A search touches few of a volume's cells, so their states come in pages, which are made when first used. */
enum { VP_PAGE_CELLS = 64 };

/* Stands for every page that has not been made, and is only read. */
extern const vp_node_state vp_blank_page[VP_PAGE_CELLS];
vp_node_state *vp_add_page(vp_astar *astar, vp_search_tile *search_tile, uint32_t cell);

/* The states of the box whose corner this is, or NULL without memory. */
static inline vp_node_state *vp_box_states(vp_astar *astar, vp_search_tile *search_tile, uint32_t corner) {
  vp_node_state *page =
      search_tile->pages ? search_tile->pages[corner / VP_PAGE_CELLS] : (vp_node_state *)vp_blank_page;
  if (page == vp_blank_page && !(page = vp_add_page(astar, search_tile, corner))) {
    return NULL;
  }
  return page + (size_t)(corner % VP_PAGE_CELLS) * astar->options.states;
}

/* The same for a cell or a box, in any search tile. */
static inline vp_node_state *vp_states_of(vp_astar *astar, vp_search_tile *search_tile, uint32_t corner,
                                          uint32_t node) {
  if (vp_search_tile_has_boxes(search_tile)) {
    return vp_box_states(astar, search_tile, corner);
  }
  return vp_ready_states(astar, search_tile, node) ? &search_tile->states[(size_t)node * astar->options.states] : NULL;
}

/* Halves a box that holds a goal until the cell lies in a part that does not, or stands alone. */
uint32_t vp_split_at_goals(const vp_astar *astar, const vp_search_tile *search_tile, uint32_t cell, uint32_t box_mask);

static inline uint32_t vp_box_mask_at(const vp_astar *astar, const vp_search_tile *search_tile, uint32_t cell) {
  uint32_t box_mask = search_tile->tile->box_masks[vp_box_mask_index(cell)];
  return search_tile->goal_count && box_mask ? vp_split_at_goals(astar, search_tile, cell, box_mask) : box_mask;
}

/* How often a move along one axis is repeated to leave a box. */
static inline int32_t vp_steps_out(int32_t at, int32_t by, int32_t mask) {
  int32_t room = (by > 0 ? ~at : at) & mask;
  return !by ? VP_CHUNK : 1 + (by == 1 || by == -1 ? room : room / vp_abs(by));
}

static inline int32_t vp_stride_of(vp_pos at, const vp_arc *arc, uint32_t box_mask) {
  if (!box_mask) {
    return 1;
  }
  vp_pos masks = vp_local(box_mask);
  return vp_min(vp_min(vp_steps_out(at.x, arc->dx, masks.x), vp_steps_out(at.y, arc->dy, masks.y)),
                vp_steps_out(at.z, arc->dz, masks.z));
}

vp_status vp_astar_enter_tile(vp_astar *astar, vp_search_tile *search_tile);

bool vp_astar_over_limits(vp_astar *astar, const vp_label *label);

#endif
