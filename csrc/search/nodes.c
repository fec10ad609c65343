/* Keeps the best way to each box, and to each cell that the plain steps do not settle by themselves. */
#include "search/nodes.h"

enum { PAGES = VP_CHUNK_CELLS / VP_PAGE_CELLS };

#define FOUR(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
const vp_node_state vp_blank_page[VP_PAGE_CELLS] = {FOUR(FOUR(FOUR({UINT32_MAX, VP_NO_LABEL})))};

vp_node_state *vp_add_page(vp_astar *astar, vp_search_tile *search_tile, uint32_t cell) {
  size_t size = sizeof(vp_node_state) * VP_PAGE_CELLS * astar->options.states;
  if (!search_tile->pages) {
    search_tile->pages = vp_arena_take(astar->memory, &astar->arena, PAGES * sizeof(vp_node_state *));
    if (!search_tile->pages) return NULL;
    for (uint32_t i = 0; i < PAGES; i++) search_tile->pages[i] = (vp_node_state *)vp_blank_page;
  }
  vp_node_state *page = vp_arena_take(astar->memory, &astar->arena, size);
  return page ? search_tile->pages[cell / VP_PAGE_CELLS] = memset(page, 0xff, size) : NULL;
}

static bool touches_a_goal(const vp_astar *astar, const vp_search_tile *search_tile, uint32_t cell, uint32_t box_mask) {
  return !vp_heuristic_clearance(&astar->heuristic,
                                 vp_box_shift(vp_box_around_cell(cell, box_mask), search_tile->corner));
}

uint32_t vp_split_at_goals(const vp_astar *astar, const vp_search_tile *search_tile, uint32_t cell, uint32_t box_mask) {
  for (uint32_t edge = VP_CHUNK / 2; box_mask && touches_a_goal(astar, search_tile, cell, box_mask); edge /= 2)
    box_mask &= (edge - 1) * 0x111;
  return box_mask;
}

vp_status vp_relax_cell(vp_astar *astar, const vp_label *label, uint32_t node, uint32_t facing) {
  vp_search_tile *search_tile = label->search_tile;
  uint32_t box_mask = vp_search_tile_has_boxes(search_tile) ? vp_box_mask_at(astar, search_tile, label->cell) : 0,
           states = astar->options.states;
  vp_node_state *unhindered = vp_states_of(astar, search_tile, label->cell & ~box_mask, node);
  if (!unhindered) return VP_NO_MEMORY;
  vp_node_state *state = unhindered + (!label->since_edit || states == 1 ? 0 : states == VP_FACINGS ? 1 + facing : 1);
  if (label->cost >= state->best || label->cost >= unhindered->best) return VP_OK;
  uint32_t estimate = label->cost + vp_heuristic_read(&astar->heuristic, vp_label_pos(label)) + label->depth * VP_ONE,
           score = box_mask ? estimate : label->cost;
  if (score >= state->best || score >= unhindered->best || vp_astar_over_limits(astar, label)) return VP_OK;
  if (state->label != VP_NO_LABEL && astar->labels.items[state->label].closed && !astar->options.reopens) return VP_OK;
  state->best = score;
  vp_label *queued = vp_enqueue(astar, state, estimate);
  if (!queued) return VP_NO_MEMORY;
  *queued = *label;
  queued->box_mask = (uint16_t)box_mask;
  return VP_OK;
}
