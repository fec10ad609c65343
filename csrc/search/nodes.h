/* The boxes of a volume as a search sees them: their states, and the strides that leave them. */
#ifndef VP_SEARCH_BOXES_H
#define VP_SEARCH_BOXES_H

#include "search/states.h"

/* A search touches few of a volume's cells, so their states come in pages, which are made when first used. */
enum { VP_PAGE_CELLS = 64 };

/* Stands for every page that has not been made, and is only read. */
extern const vp_node_state vp_blank_page[VP_PAGE_CELLS];
vp_node_state *vp_add_page(vp_astar *astar, vp_search_tile *search_tile, uint32_t cell);

/* The states of the box whose corner this is, or NULL without memory. */
static inline vp_node_state *vp_box_states(vp_astar *astar, vp_search_tile *search_tile, uint32_t corner) {
  vp_node_state *page =
      search_tile->pages ? search_tile->pages[corner / VP_PAGE_CELLS] : (vp_node_state *)vp_blank_page;
  if (page == vp_blank_page && !(page = vp_add_page(astar, search_tile, corner))) return NULL;
  return page + (size_t)(corner % VP_PAGE_CELLS) * astar->options.states;
}

/* The same for a cell or a box, in any search tile. */
static inline vp_node_state *vp_states_of(vp_astar *astar, vp_search_tile *search_tile, uint32_t corner,
                                          uint32_t node) {
  if (vp_search_tile_has_boxes(search_tile)) return vp_box_states(astar, search_tile, corner);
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
  if (!box_mask) return 1;
  vp_pos masks = vp_local(box_mask);
  return vp_min(vp_min(vp_steps_out(at.x, arc->dx, masks.x), vp_steps_out(at.y, arc->dy, masks.y)),
                vp_steps_out(at.z, arc->dz, masks.z));
}

/* plain_strides.c */
vp_status vp_expand_box(vp_astar *astar, uint32_t number, const vp_label *from, uint32_t node);

#endif
