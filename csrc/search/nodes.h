/* The cells and boxes of an A* attempt: the table of their best labels (the open and closed sets), the strides that
 * cross boxes, and the limits that a label must keep.
 *
 * A search touches few of a volume's 4,096 cells, so node states are set up 64 at a time, on first use, in the
 * attempt's arena. A search tile keeps them by node in `states` or, if it has boxes, by each box's corner in `pages`.
 * Either way a node has `options.states_per_node` of them in a row. Neither means anything until vp_astar_enter_tile().
 */
#ifndef VP_SEARCH_NODES_H
#define VP_SEARCH_NODES_H

#include "search/astar_state.h"

/* ---- Tiles and limits ---- */

/* Sets a search tile up for this attempt, and decides whether it is searched by cells. It must be called before any of
 * its nodes is relaxed, if its `attempt` is another. */
vp_status vp_astar_enter_tile(vp_astar *astar, vp_search_tile *search_tile);

/* Whether a label breaks a limit of the attempt. The first limit that is broken is noted in `limit_hit`. */
bool vp_astar_over_limits(vp_astar *astar, const vp_label *label);

static inline bool vp_is_banned(const vp_astar_options *options, vp_pos from, vp_pos to) {
  return vp_steps_include(options->bans, options->ban_count, from, to);
}

/* The sum stops just above the ceiling, so that it breaks every limit and never wraps around. */
static inline uint32_t vp_add_cost(uint32_t cost, uint64_t more) {
  return cost + more > VP_COST_CEILING ? VP_COST_CEILING + 1 : (uint32_t)(cost + more);
}

/* ---- Node states ---- */

/* So many nodes or cells make a page, and a tile's pages fit the bits of `cleared`. */
enum { VP_PAGE_CELLS = 64, VP_TILE_PAGES = VP_CHUNK_CELLS / VP_PAGE_CELLS };

/* Marks the states of a page of nodes as unreached. False without memory. */
static inline bool vp_clear_states(vp_astar *astar, vp_search_tile *search_tile, uint32_t page) {
  size_t page_states = (size_t)VP_PAGE_CELLS * astar->options.states_per_node;
  size_t page_size = page_states * sizeof(vp_node_state);
  if (!search_tile->states) {
    size_t page_count = (search_tile->tile->node_count + VP_PAGE_CELLS - 1) / VP_PAGE_CELLS;
    search_tile->states = vp_arena_take(astar->memory, &astar->arena, page_count * page_size);
    if (!search_tile->states) {
      return false;
    }
  }

  memset(search_tile->states + page * page_states, 0xff, page_size);
  search_tile->cleared |= (uint64_t)1 << page;
  return true;
}

/* Makes sure that a node's part of `states` may be read. False without memory. */
static inline bool vp_ready_states(vp_astar *astar, vp_search_tile *search_tile, uint32_t node) {
  VP_ASSERT(search_tile->attempt == astar->attempt);
  VP_ASSERT(node < search_tile->tile->node_count);
  uint32_t page = node / VP_PAGE_CELLS;
  if (search_tile->cleared >> page & 1) {
    return true;
  }
  return vp_clear_states(astar, search_tile, page);
}

/* Stands for every one of `pages` that has not been made, so that reading needs no branch. It is never written, and has
 * only one state for each cell. */
extern const vp_node_state vp_blank_page[VP_PAGE_CELLS];

/* Makes the page that holds a cell's states. NULL without memory. */
vp_node_state *vp_add_page(vp_astar *astar, vp_search_tile *search_tile, uint32_t cell);

/* The states of the box with this corner. NULL without memory. */
static inline vp_node_state *vp_box_states(vp_astar *astar, vp_search_tile *search_tile, uint32_t corner) {
  VP_ASSERT(search_tile->attempt == astar->attempt && vp_search_tile_has_boxes(search_tile));
  vp_node_state *page =
      search_tile->pages ? search_tile->pages[corner / VP_PAGE_CELLS] : (vp_node_state *)vp_blank_page;
  if (page == vp_blank_page) {
    page = vp_add_page(astar, search_tile, corner);
    if (!page) {
      return NULL;
    }
  }
  return page + (size_t)(corner % VP_PAGE_CELLS) * astar->options.states_per_node;
}

/* The states of the box with this corner if the tile has boxes, and otherwise of the node. NULL without memory. */
static inline vp_node_state *vp_states_of(vp_astar *astar, vp_search_tile *search_tile, uint32_t corner,
                                          uint32_t node) {
  if (vp_search_tile_has_boxes(search_tile)) {
    return vp_box_states(astar, search_tile, corner);
  }
  if (!vp_ready_states(astar, search_tile, node)) {
    return NULL;
  }
  return &search_tile->states[(size_t)node * astar->options.states_per_node];
}

/* Queues a label for a node state, and gives it to the caller to fill in. NULL without memory. A label that is still
 * open is nobody's parent, so it is used again. This may move `labels`. */
static inline vp_label *vp_enqueue(vp_astar *astar, vp_node_state *state, uint32_t priority) {
  VP_ASSERT(state->label == VP_NO_LABEL || state->label < astar->labels.count);
  if (state->label == VP_NO_LABEL || astar->labels.items[state->label].closed) {
    if (!VP_RESERVE(astar->memory, astar->labels, (size_t)astar->labels.count + 1)) {
      return NULL;
    }
    state->label = astar->labels.count++;
  }

  if (!vp_queue_push(astar->memory, &astar->queue, vp_queue_item(priority, state->label, false))) {
    return NULL;
  }
  return &astar->labels.items[state->label];
}

/* ---- Boxes and strides ---- */

/* Halves a box that holds a goal until the cell lies in a part that does not, or stands alone, and gives the mask of
 * that part. A stride would otherwise pass over the goal. */
uint32_t vp_split_at_goals(const vp_astar *astar, const vp_search_tile *search_tile, uint32_t cell, uint32_t box_mask);

/* The mask of the box that a cell lies in, as this attempt sees it. */
static inline uint32_t vp_box_mask_at(const vp_astar *astar, const vp_search_tile *search_tile, uint32_t cell) {
  uint32_t box_mask = search_tile->tile->box_masks[vp_box_mask_index(cell)];
  if (search_tile->goal_count && box_mask) {
    return vp_split_at_goals(astar, search_tile, cell, box_mask);
  }
  return box_mask;
}

/* How many steps of `by` along one axis lead from `at` out of a box, whose edge is `mask` + 1. */
static inline int32_t vp_steps_out(int32_t at, int32_t by, int32_t mask) {
  if (!by) {
    return VP_CHUNK;
  }
  int32_t room = (by > 0 ? ~at : at) & mask;
  /* Most moves are of one cell, and need no division. */
  if (by == 1 || by == -1) {
    return 1 + room;
  }
  return 1 + room / vp_abs(by);
}

/* How many times an arc is repeated to leave a box from the cell `at`: from 1 to VP_CHUNK. */
static inline int32_t vp_stride_of(vp_pos at, const vp_arc *arc, uint32_t box_mask) {
  if (!box_mask) {
    return 1;
  }
  vp_pos masks = vp_local(box_mask);
  int32_t along_x = vp_steps_out(at.x, arc->dx, masks.x);
  int32_t along_y = vp_steps_out(at.y, arc->dy, masks.y);
  int32_t along_z = vp_steps_out(at.z, arc->dz, masks.z);
  return vp_min(vp_min(along_x, along_y), along_z);
}

#endif
