/* The steps of an exact search, several cells at a time.
 *
 * One cell after another, each step waits for memory and for the step before it. But such a search takes every cell
 * whose estimate is below the answer, and takes again any that it has taken too soon, so the first few in the queue
 * can be taken together. Whatever is unusual is left to vp_expand_cell(). */
#include "search/expand_batch.h"

#include "search/dense_tile.h"
#include "search/nodes.h"

enum { MOST_CANDIDATES = 64, LEVEL_DEPTH = VP_ONE / 2 };

/* A search tile as a batch needs it, with all of its states ready. */
typedef struct vp_dense_tile {
  const uint32_t *rows, *lists, *pool;
  const vp_packed_arc *packed_arcs;
  vp_node_state *states;
  vp_search_tile *search_tile;
  vp_pos corner;
  bool is_unusual;    /* it has goals or links */
  uint32_t unchecked; /* a cell that costs less than this is within all limits */
  struct vp_dense_tile *near[VP_PACKED_SIDES];
} dense_tile;

/* A way to a cell. */
typedef struct {
  vp_packed_node packed_node;
  dense_tile *dense_tile;
  vp_node_state *state;
  uint32_t parent, via;
} candidate;

typedef struct {
  uint64_t item;
  dense_tile *dense_tile;
  vp_packed_node packed_node;
  uint32_t node;
  const uint32_t *list;
} taken_cell;

static const vp_packed_arc *packed_arcs_of(vp_astar *astar, const vp_tile *tile) {
  vp_packed_arc *packed_arcs = vp_arena_take(astar->memory, &astar->arena, tile->arc_count * sizeof *packed_arcs);
  for (uint32_t i = 0; packed_arcs && i < tile->arc_count; i++) {
    packed_arcs[i] = vp_packed_arc_of(&tile->arcs[i]);
  }
  return packed_arcs;
}

/* The search tile must have nodes, and have been entered. */
static bool open_dense_tile(vp_astar *astar, vp_search_tile *search_tile) {
  const vp_tile *tile = search_tile->tile;
  for (uint32_t node = 0; node < tile->node_count; node += 64) {
    if (!vp_ready_states(astar, search_tile, node)) {
      return false;
    }
  }
  const vp_packed_arc *packed_arcs = packed_arcs_of(astar, tile);
  dense_tile *made = packed_arcs ? vp_arena_take(astar->memory, &astar->arena, sizeof *made) : NULL;
  if (!made) {
    return false;
  }
  *made = (dense_tile){tile->rows,
                       tile->lists,
                       tile->pool,
                       packed_arcs,
                       search_tile->states,
                       search_tile,
                       search_tile->corner,
                       search_tile->goal_count || tile->link_count,
                       search_tile->inside && !astar->prunes ? astar->options.max_cost + 1 : 0,
                       {NULL}};
  search_tile->dense_tile = made->near[VP_OWN_SIDE] = made;
  return true;
}

/* NULL if the search has not been there yet, or without memory. */
static dense_tile *link_dense_tile(vp_astar *astar, dense_tile *from, vp_packed_node packed_node) {
  if (vp_packed_node_side(packed_node) >= VP_NEAR_SIDES) {
    return NULL;
  }
  vp_search_tile *search_tile =
      vp_tile_set_find(&astar->tile_set, vp_chunk_of(vp_add(from->corner, vp_packed_node_pos(packed_node))));
  if (!search_tile || search_tile->attempt != astar->attempt || !search_tile->tile->rows ||
      (!search_tile->dense_tile && !open_dense_tile(astar, search_tile))) {
    return NULL;
  }
  return from->near[vp_packed_node_side(packed_node)] = search_tile->dense_tile;
}

static bool is_over_limits(vp_astar *astar, const candidate *b) {
  return vp_astar_over_limits(astar, &(vp_label){.search_tile = b->dense_tile->search_tile,
                                                 .cost = vp_packed_node_cost(b->packed_node),
                                                 .cell = (uint16_t)vp_packed_node_cell(b->packed_node),
                                                 .arrival = VP_BY_ARC});
}

static VP_ALWAYS_INLINE bool accept_candidates(vp_astar *astar, const candidate *candidates, uint64_t chosen) {
  if (!VP_RESERVE(astar->memory, astar->labels, (size_t)astar->labels.count + MOST_CANDIDATES)) {
    return false;
  }
  vp_label *labels = astar->labels.items;
  for (; chosen; chosen &= chosen - 1) {
    const candidate *b = &candidates[vp_lowest_bit(chosen)];
    uint32_t cost = vp_packed_node_cost(b->packed_node);
    uint32_t cell = vp_packed_node_cell(b->packed_node);
    uint32_t fresh = astar->labels.count;
    if (cost >= b->state->best || (cost >= b->dense_tile->unchecked && is_over_limits(astar, b))) {
      continue;
    }
    /* As vp_enqueue(), with no branch to mispredict. */
    labels[fresh].closed = true;
    uint32_t number = b->state->label < fresh ? b->state->label : fresh;
    uint32_t is_spent = labels[number].closed;
    number ^= (number ^ fresh) & -is_spent;
    astar->labels.count = fresh + is_spent;
    *b->state = (vp_node_state){cost, number};
    VP_PREFETCH(b->dense_tile->lists + (b->state - b->dense_tile->states));
    labels[number] = (vp_label){.search_tile = b->dense_tile->search_tile,
                                .cost = cost,
                                .parent = b->parent,
                                .via = b->via,
                                .cell = (uint16_t)cell,
                                .arrival = VP_BY_ARC};
    uint32_t estimate = cost + vp_heuristic_read(&astar->heuristic, vp_add(b->dense_tile->corner, vp_local(cell)));
    if (!vp_queue_push(astar->memory, &astar->queue, vp_queue_item(estimate, number, false))) {
      return false;
    }
  }
  return true;
}

/* Among the cells whose estimate is the answer, one way should be followed to its end, and the others left. Which those
 * are is not known, so a level goes cell by cell once it has taken a fair share of all the work. */
static uint32_t width_at(vp_astar *astar, uint32_t estimate, uint64_t until) {
  vp_batches *batches = &astar->batches;
  if (estimate > batches->level) {
    batches->level = estimate + LEVEL_DEPTH, batches->level_since = astar->expansions;
  }
  if (astar->expansions - batches->level_since >= batches->level_since / 4) {
    return 1;
  }
  return until - astar->expansions < VP_WIDEST_BATCH ? (uint32_t)(until - astar->expansions) : VP_WIDEST_BATCH;
}

/* Takes cells from the queue, up to one that is unusual. */
static VP_ALWAYS_INLINE uint32_t take_cells(vp_astar *astar, taken_cell *taken, uint64_t until,
                                            const bool counts_bits) {
  uint32_t count = 0;
  uint32_t width = 0;
  while (!vp_queue_empty(&astar->queue)) {
    uint64_t item = vp_queue_pop(&astar->queue);
    vp_label *label = &astar->labels.items[vp_item_number(item)];
    if (label->closed) {
      continue;
    }
    dense_tile *home = label->search_tile->dense_tile;
    if (!home || home->is_unusual) {
      astar->batches.left[astar->batches.left_count++] = item;
      break;
    }
    uint32_t node = vp_row_node(home->rows[label->cell >> 4], label->cell & 15, counts_bits);
    label->closed = true;
    taken[count++] = (taken_cell){item, home, vp_packed_node_at(label->cell, label->cost), node, NULL};
    VP_PREFETCH(home->lists + node);
    VP_PREFETCH(home->states + node);
    VP_PREFETCH(home->rows + ((label->cell >> 4) + 16) % VP_CHUNK_ROWS);
    VP_PREFETCH(home->rows + ((label->cell >> 4) - 16u) % VP_CHUNK_ROWS);
    if (!width) {
      width = width_at(astar, (uint32_t)(item >> 32), until);
    }
    if (count == width || item >> 32 > astar->batches.level) {
      break;
    }
  }
  for (uint32_t i = 0; i < count; i++) {
    taken[i].list = taken[i].dense_tile->pool + taken[i].dense_tile->lists[taken[i].node];
    VP_PREFETCH(taken[i].list);
  }
  return count;
}

static VP_ALWAYS_INLINE bool follow_cells(vp_astar *astar, const taken_cell *taken, uint32_t count,
                                          const bool counts_bits) {
  candidate candidates[MOST_CANDIDATES];
  candidate *next = candidates;
  uint64_t cheaper = 0;
  uint64_t bit = 1;
  for (const taken_cell *from = taken; from < taken + count; from++) {
    dense_tile *home = from->dense_tile;
    uint32_t parent = vp_item_number(from->item);
    for (const uint32_t *number = from->list, *last = number + *number; number++ < last;) {
      vp_packed_node packed_node = from->packed_node + home->packed_arcs[*number];
      dense_tile *to = home->near[vp_packed_node_side(packed_node)];
      if (!to && !(to = link_dense_tile(astar, home, packed_node))) {
        astar->batches.left[astar->batches.left_count++] = from->item;
        astar->expansions--;
        break;
      }
      uint32_t row = to->rows[vp_packed_node_row(packed_node)];
      uint32_t x = vp_packed_node_x(packed_node);
      if (!(row >> x & 1)) {
        continue;
      }
      vp_node_state *state = &to->states[vp_row_node(row, x, counts_bits)];
      *next++ = (candidate){packed_node, to, state, parent, *number};
      cheaper |= bit & -(uint64_t)(vp_packed_node_cost(packed_node) < state->best);
      if (bit *= 2) {
        continue;
      }
      if (!accept_candidates(astar, candidates, cheaper)) {
        return false;
      }
      next = candidates, cheaper = 0, bit = 1;
    }
  }
  return accept_candidates(astar, candidates, cheaper);
}

static VP_ALWAYS_INLINE vp_status mow(vp_astar *astar, uint64_t until, const bool counts_bits) {
  vp_batches *batches = &astar->batches;
  while (!batches->left_count) {
    if (astar->expansions >= until || vp_queue_empty(&astar->queue)) {
      return VP_OK;
    }
    taken_cell taken[VP_WIDEST_BATCH];
    uint32_t count = take_cells(astar, taken, until, counts_bits);
    astar->expansions += count;
    if (!follow_cells(astar, taken, count, counts_bits)) {
      return VP_NO_MEMORY;
    }
  }
  astar->current = batches->left[--batches->left_count];
  vp_search_tile *search_tile = astar->labels.items[vp_item_number(astar->current)].search_tile;
  return search_tile->dense_tile || open_dense_tile(astar, search_tile) ? VP_OK : VP_NO_MEMORY;
}

static vp_status mow_portably(vp_astar *astar, uint64_t until) {
  return mow(astar, until, false);
}
VP_COUNTING_BITS static vp_status mow_counting_bits(vp_astar *astar, uint64_t until) {
  return mow(astar, until, true);
}

vp_status vp_expand_batch(vp_astar *astar, uint64_t until) {
  return (vp_counts_bits(astar->profile->world) ? mow_counting_bits : mow_portably)(astar, until);
}
