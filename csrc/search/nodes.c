/* Keeps the best way to each box, and to each cell that the plain steps do not settle by themselves. */
#include "search/nodes.h"

#include "base/status.h"

enum { PAGES = VP_CHUNK_CELLS / VP_PAGE_CELLS };

#define FOUR(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
const vp_node_state vp_blank_page[VP_PAGE_CELLS] = {FOUR(FOUR(FOUR({UINT32_MAX, VP_NO_LABEL})))};

vp_node_state *vp_add_page(vp_astar *astar, vp_search_tile *search_tile, uint32_t cell) {
  size_t size = sizeof(vp_node_state) * VP_PAGE_CELLS * astar->options.states;
  if (!search_tile->pages) {
    search_tile->pages = vp_arena_take(astar->memory, &astar->arena, PAGES * sizeof(vp_node_state *));
    if (!search_tile->pages) {
      return NULL;
    }
    for (uint32_t i = 0; i < PAGES; i++) {
      search_tile->pages[i] = (vp_node_state *)vp_blank_page;
    }
  }
  vp_node_state *page = vp_arena_take(astar->memory, &astar->arena, size);
  return page ? search_tile->pages[cell / VP_PAGE_CELLS] = memset(page, 0xff, size) : NULL;
}

static bool touches_a_goal(const vp_astar *astar, const vp_search_tile *search_tile, uint32_t cell, uint32_t box_mask) {
  return !vp_heuristic_clearance(&astar->heuristic,
                                 vp_box_shift(vp_box_around_cell(cell, box_mask), search_tile->corner));
}

uint32_t vp_split_at_goals(const vp_astar *astar, const vp_search_tile *search_tile, uint32_t cell, uint32_t box_mask) {
  for (uint32_t edge = VP_CHUNK / 2; box_mask && touches_a_goal(astar, search_tile, cell, box_mask); edge /= 2) {
    box_mask &= (edge - 1) * 0x111;
  }
  return box_mask;
}

vp_status vp_astar_enter_tile(vp_astar *astar, vp_search_tile *search_tile) {
  const vp_astar_options *options = &astar->options;
  vp_box chunk = vp_chunk_box(vp_chunk_of(search_tile->corner));
  search_tile->goal_count = 0;
  if (vp_box_has(astar->goal_corners, search_tile->corner)) {
    VP_TRY(vp_goals_list(astar->goals, astar->memory, &astar->arena, search_tile));
  }
  search_tile->states = NULL;
  search_tile->pages = NULL;
  search_tile->cleared = 0;
  search_tile->dense_tile = NULL;

  search_tile->inside = !options->has_within || vp_box_holds(options->within, chunk);
  search_tile->by_cells =
      !search_tile->inside || (chunk.min.x <= options->by_cells.max.x && vp_boxes_touch(options->by_cells, chunk));
  if (search_tile->tile->box_masks) {
    search_tile->by_cells |= !options->strides || (search_tile->goal_count && astar->heuristic.away);
  } else {
    search_tile->by_cells |= !options->clusters;
  }
  astar->chunks_touched += search_tile->by_cells || search_tile->tile->box_masks;
  search_tile->attempt = astar->attempt;
  return VP_OK;
}

static void note_cut(vp_astar *astar, vp_limit limit) {
  if (!astar->limit_hit) {
    astar->limit_hit = limit;
  }
}

bool vp_astar_over_limits(vp_astar *astar, const vp_label *label) {
  const vp_astar_options *options = &astar->options;
  vp_pos pos = vp_label_pos(label);
  vp_limit limit = VP_LIMIT_NONE;
  if (!label->search_tile->inside && !vp_box_has(options->within, pos) && label->arrival != VP_BY_START) {
    limit = VP_LIMIT_WITHIN;
  } else if (label->blocks > options->blocks) {
    limit = VP_LIMIT_BLOCKS;
  } else if (label->cost > VP_COST_CEILING ||
             (label->arrival != VP_BY_START &&
              label->cost - label->blocks * options->block_penalty +
                      (astar->prunes ? vp_heuristic_full(&astar->true_heuristic, pos) : 0) >
                  options->max_cost)) {
    limit = VP_LIMIT_MAX_COST;
  }
  note_cut(astar, limit);
  return limit != VP_LIMIT_NONE;
}
