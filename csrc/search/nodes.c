#include "search/nodes.h"

#include "base/status.h"
#include "search/move_rules.h"

static bool goes_by_cells(const vp_astar *astar, const vp_search_tile *search_tile, vp_box chunk) {
  const vp_astar_options *options = &astar->options;
  if (!search_tile->inside) {
    return true;
  }
  /* The box is usually empty, which the first comparison settles. */
  if (chunk.min.x <= options->cell_search_box.max.x && vp_boxes_overlap(options->cell_search_box, chunk)) {
    return true;
  }
  if (vp_tile_is_volume(search_tile->tile)) {
    /* Boxes are split only around the heuristic's targets, and a goal of getting away is none. */
    return !options->boxes || (search_tile->goal_count && astar->heuristic.away);
  }
  return !options->clusters;
}

vp_status vp_astar_enter_tile(vp_astar *astar, vp_search_tile *search_tile) {
  VP_ASSERT(search_tile->attempt != astar->attempt);
  search_tile->goal_count = 0;
  if (vp_box_has(astar->goal_corners, search_tile->corner)) {
    VP_TRY(vp_goals_list(astar->goals, astar->memory, &astar->arena, search_tile));
  }

  search_tile->states = NULL;
  search_tile->pages = NULL;
  search_tile->cleared = 0;
  search_tile->dense_tile = NULL;

  vp_box chunk = vp_chunk_box(vp_chunk_of(search_tile->corner));
  search_tile->inside = !astar->options.has_within || vp_box_holds(astar->options.within, chunk);
  search_tile->by_cells = goes_by_cells(astar, search_tile, chunk);
  search_tile->has_own_rules = false;
  if (vp_has_move_rules(astar)) {
    vp_set_move_rules(astar, search_tile);
  }
  /* Any other tile is counted when it gets a cluster state. */
  if (search_tile->by_cells || vp_tile_is_volume(search_tile->tile)) {
    astar->chunks_touched++;
  }
  search_tile->attempt = astar->attempt;
  return VP_OK;
}

static vp_limit limit_broken_by(const vp_astar *astar, const vp_label *label) {
  const vp_astar_options *options = &astar->options;
  vp_pos pos = vp_label_pos(label);
  bool is_start = label->arrival == VP_BY_START;
  if (!is_start && !label->search_tile->inside && !vp_box_has(options->within, pos)) {
    return VP_LIMIT_WITHIN;
  }
  if (label->blocks > options->max_blocks) {
    return VP_LIMIT_BLOCKS;
  }
  if (label->cost > VP_COST_CEILING) {
    return VP_LIMIT_MAX_COST;
  }
  if (is_start) {
    return VP_LIMIT_NONE;
  }

  uint32_t true_cost = label->cost - label->blocks * options->block_penalty;
  uint64_t least_left = astar->prunes ? vp_heuristic_full(&astar->admissible_heuristic, pos) : 0;
  return true_cost + least_left > options->max_cost ? VP_LIMIT_MAX_COST : VP_LIMIT_NONE;
}

bool vp_astar_over_limits(vp_astar *astar, const vp_label *label) {
  vp_limit limit = limit_broken_by(astar, label);
  if (astar->limit_hit == VP_LIMIT_NONE) {
    astar->limit_hit = limit;
  }
  return limit != VP_LIMIT_NONE;
}

#define FOUR(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
_Static_assert(VP_PAGE_CELLS == 4 * 4 * 4, "every state of the blank page must be initialised");
const vp_node_state vp_blank_page[VP_PAGE_CELLS] = {FOUR(FOUR(FOUR({UINT32_MAX, VP_NO_LABEL})))};

vp_node_state *vp_add_page(vp_astar *astar, vp_search_tile *search_tile, uint32_t cell) {
  VP_ASSERT(cell < VP_CHUNK_CELLS);
  if (!search_tile->pages) {
    search_tile->pages = vp_arena_take(astar->memory, &astar->arena, VP_TILE_PAGES * sizeof(vp_node_state *));
    if (!search_tile->pages) {
      return NULL;
    }
    for (uint32_t i = 0; i < VP_TILE_PAGES; i++) {
      search_tile->pages[i] = (vp_node_state *)vp_blank_page;
    }
  }

  size_t size = sizeof(vp_node_state) * VP_PAGE_CELLS * astar->options.states_per_node;
  vp_node_state *page = vp_arena_take(astar->memory, &astar->arena, size);
  if (!page) {
    return NULL;
  }
  memset(page, 0xff, size);
  search_tile->pages[cell / VP_PAGE_CELLS] = page;
  return page;
}

static bool touches_a_goal(const vp_astar *astar, const vp_search_tile *search_tile, uint32_t cell, uint32_t box_mask) {
  vp_box box = vp_box_shift(vp_box_around_cell(cell, box_mask), search_tile->corner);
  return vp_heuristic_touches_goal(&astar->heuristic, box);
}

uint32_t vp_split_at_goals(const vp_astar *astar, const vp_search_tile *search_tile, uint32_t cell, uint32_t box_mask) {
  for (int32_t edge = VP_CHUNK / 2; box_mask && touches_a_goal(astar, search_tile, cell, box_mask); edge /= 2) {
    uint32_t cube_mask = vp_index_of(vp_at(edge - 1, edge - 1, edge - 1));
    box_mask &= cube_mask;
  }
  return box_mask;
}
