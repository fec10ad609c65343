#include "search/limit_proof.h"

#include <string.h>

#include "base/status.h"
#include "base/tuning.h"

enum { NO_ENTRY = 0, CELL_BITS = 12, MOST_TILES = 1 << (32 - CELL_BITS) };
_Static_assert(VP_CHUNK_CELLS == 1 << CELL_BITS, "a cell fits its bits");

bool vp_limit_proof_suits(const vp_goals *goals) {
  double cells = 0;
  for (uint32_t i = 0; i < goals->count; i++) {
    if (vp_resolved_goal_reads_cells(&goals->items[i]) || !vp_resolved_goal_bounded(&goals->items[i])) {
      return false;
    }
    cells += vp_box_volume(goals->items[i].box);
  }
  return cells <= VP_MOST_LIMIT_PROOF_SEEDS;
}

void vp_limit_proof_begin(vp_memory *memory, vp_limit_proof *proof, const vp_limit_claim *claim) {
  VP_ASSERT(claim->limit == VP_LIMIT_MAX_COST || claim->limit == VP_LIMIT_BLOCKS);
  vp_limit_proof_end(memory, proof);
  proof->tile_set.backward = true;
  proof->claim = *claim;
  proof->queue.count = 0;
  proof->seeded_goals = 0;
  proof->current = NO_ENTRY;
  proof->expansions = 0;
  proof->has_pruned = false;
}

void vp_limit_proof_end(vp_memory *memory, vp_limit_proof *proof) {
  if (proof->tile_set.list.count > 0) {
    vp_tile_set_clear(memory, &proof->tile_set);
  }
}

size_t vp_limit_proof_size(const vp_limit_proof *proof) {
  return proof->tile_set.arena.size + vp_alloc_size(proof->queue.items);
}

void vp_limit_proof_free(vp_memory *memory, vp_limit_proof *proof) {
  vp_tile_set_free(memory, &proof->tile_set);
  VP_DISCARD(memory, proof->queue);
}

/* ---- Relaxing ---- */

/* Gives a search tile that has just been fetched for the first time its number from 1, in `attempt`. */
static vp_status enter_tile(vp_limit_proof *proof, vp_memory *memory, vp_search_tile *search_tile) {
  if (search_tile->attempt > 0) {
    return VP_OK;
  }
  uint32_t number = proof->tile_set.list.count;
  while (proof->tile_set.list.items[number - 1] != search_tile) {
    number--;
  }
  if (number >= MOST_TILES) {
    return VP_NOT_FOUND;
  }

  size_t size = search_tile->tile->node_count * sizeof *search_tile->spent;
  search_tile->spent = vp_arena_take(memory, &proof->tile_set.arena, size);
  if (!search_tile->spent) {
    return VP_NO_MEMORY;
  }
  memset(search_tile->spent, UINT8_MAX, size);
  search_tile->attempt = number;
  return VP_OK;
}

/* By cost it is A*. Most moves place no block, so by blocks it is greedy, and soon finds the start if it can. */
static uint64_t priority_of(const vp_limit_claim *claim, vp_pos pos, uint64_t spent) {
  if (claim->limit == VP_LIMIT_BLOCKS) {
    return (uint64_t)sqrt((double)vp_distance2(claim->start, pos));
  }
  return spent + vp_bound_between(&claim->bound, (vp_box){claim->start, claim->start}, (vp_box){pos, pos});
}

/* `spent` is the cost or the count of blocks from the cell to a goal. */
static vp_status relax(vp_limit_proof *proof, vp_memory *memory, vp_search_tile *search_tile, uint32_t cell,
                       uint64_t spent) {
  const vp_tile *tile = search_tile->tile;
  if (tile->unknown_cells && vp_plane_has(tile->unknown_cells, cell)) {
    return VP_NOT_FOUND;
  }
  uint32_t node = vp_node_at(tile, cell);
  if (node == VP_NO_NODE) {
    return VP_OK;
  }
  VP_TRY(enter_tile(proof, memory, search_tile));
  if (spent >= search_tile->spent[node]) {
    return VP_OK;
  }

  const vp_limit_claim *claim = &proof->claim;
  vp_pos pos = vp_add(search_tile->corner, vp_local(cell));
  uint64_t priority = priority_of(claim, pos, spent);
  uint64_t least = claim->limit == VP_LIMIT_BLOCKS ? spent : priority;
  if (least > claim->most) {
    proof->has_pruned = true;
    return VP_OK;
  }
  if (vp_same(pos, claim->start) || priority > UINT32_MAX) {
    return VP_NOT_FOUND;
  }
  search_tile->spent[node] = (uint32_t)spent;
  return vp_heap_push(memory, &proof->queue, priority << 32 | search_tile->attempt << CELL_BITS | cell) ? VP_OK
                                                                                                        : VP_NO_MEMORY;
}

static vp_status relax_pos(vp_limit_proof *proof, vp_run_context *run_context, vp_pos pos, uint64_t spent) {
  vp_search_tile *search_tile;
  VP_TRY(vp_tile_set_fetch(&proof->tile_set, run_context, vp_chunk_of(pos), &search_tile));
  return relax(proof, &run_context->build.profile->world->memory, search_tile, vp_index_of(pos), spent);
}

/* ---- Expanding ---- */

static vp_status seed_next_goal(vp_limit_proof *proof, vp_run_context *run_context) {
  const vp_goals *goals = proof->claim.goals;
  const vp_resolved_goal *goal = &goals->items[proof->seeded_goals];
  VP_EACH (pos, goal->box) {
    if (!goal->impossible && vp_resolved_goal_met(goals, goal, pos)) {
      VP_TRY(relax_pos(proof, run_context, pos, 0));
    }
  }
  proof->seeded_goals++;
  return VP_OK;
}

/* It may be repeated after an interruption. */
static vp_status expand(vp_limit_proof *proof, vp_run_context *run_context, uint64_t entry) {
  vp_memory *memory = &run_context->build.profile->world->memory;
  vp_search_tile *from = proof->tile_set.list.items[((uint32_t)entry >> CELL_BITS) - 1];
  const vp_tile *tile = from->tile;
  uint32_t cell = (uint32_t)entry % VP_CHUNK_CELLS;
  uint32_t node = vp_node_at(tile, cell);
  uint64_t spent = from->spent[node];
  if (priority_of(&proof->claim, vp_add(from->corner, vp_local(cell)), spent) < entry >> 32) {
    return VP_OK; /* a cheaper way to it has been expanded */
  }

  bool by_cost = proof->claim.limit == VP_LIMIT_MAX_COST;
  VP_EACH_ARC (number, tile, node) {
    const vp_arc *arc = &tile->arcs[*number];
    vp_pos to = vp_add(vp_local(cell), vp_arc_offset(arc));
    vp_search_tile *target = from;
    if (!vp_is_local(to)) {
      VP_TRY(vp_tile_set_fetch_near(&proof->tile_set, run_context, from, to, &target));
    }
    uint32_t step = by_cost ? arc->cost : arc->edit == VP_EDIT_PLACE;
    VP_TRY(relax(proof, memory, target, vp_index_of(to), spent + step));
  }
  for (uint32_t i = 0; i < tile->link_count; i++) {
    if (tile->links[i].node == node) {
      VP_TRY(relax_pos(proof, run_context, tile->links[i].far, spent + (by_cost ? tile->links[i].cost : 0)));
    }
  }
  proof->expansions++;
  return VP_OK;
}

static uint64_t work_done(const vp_limit_proof *proof) {
  return proof->expansions + (uint64_t)VP_WORK_OF_A_CHUNK * proof->tile_set.list.count;
}

vp_status vp_limit_proof_run(vp_limit_proof *proof, vp_run_context *run_context, uint64_t work) {
  while (proof->seeded_goals < proof->claim.goals->count) {
    VP_TRY(seed_next_goal(proof, run_context));
  }
  while (proof->current != NO_ENTRY || proof->queue.count > 0) {
    if (proof->current == NO_ENTRY && work_done(proof) >= work) {
      return VP_OK;
    }
    if (proof->current == NO_ENTRY) {
      proof->current = vp_heap_pop(&proof->queue);
    }
    VP_TRY(expand(proof, run_context, proof->current));
    proof->current = NO_ENTRY;
    if (proof->expansions % VP_EXPANSIONS_BETWEEN_CLOCKS == 0 && vp_out_of_time(run_context)) {
      return VP_PENDING;
    }
  }
  return proof->has_pruned ? VP_LIMIT : VP_NOT_FOUND;
}
