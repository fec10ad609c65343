#include "search/expand_batch.h"

#include "base/tuning.h"
#include "search/dense_tile.h"
#include "search/nodes.h"

_Static_assert(sizeof(vp_node_state) == VP_WORDS_PER_NODE * sizeof(uint32_t) && offsetof(vp_node_state, best) == 0,
               "vp_follow_packed_arcs() reads a node state as words");

/* A cell that has been taken from the queue and closed. */
typedef struct {
  uint64_t item;
  vp_dense_tile *dense_tile;
  vp_packed_node packed; /* its tag is its place in the batch, by which a candidate finds its parent */
  uint32_t node;
  const uint32_t *list; /* of its arcs */
} batch_cell;

/* ---- Dense tiles ---- */

/* False without memory. */
static bool add_dense_tile(vp_astar *astar, vp_search_tile *search_tile) {
  const vp_tile *tile = search_tile->tile;
  VP_ASSERT(tile->rows && search_tile->attempt == astar->attempt);
  VP_ASSERT(astar->options.states_per_node == 1);
  for (uint32_t node = 0; node < tile->node_count; node += VP_PAGE_CELLS) {
    if (!vp_ready_states(astar, search_tile, node)) {
      return false;
    }
  }

  vp_packed_arc *packed_arcs = vp_arena_take(astar->memory, &astar->arena, tile->arc_count * sizeof *packed_arcs);
  if (!packed_arcs) {
    return false;
  }
  vp_dense_tile *dense_tile = vp_arena_take(astar->memory, &astar->arena, sizeof *dense_tile);
  if (!dense_tile) {
    return false;
  }

  vp_dense_tile_init(dense_tile, search_tile, packed_arcs);
  dense_tile->states = search_tile->states;
  if (search_tile->goal_count) {
    dense_tile->needs_full_expansion = true;
  }
  if (search_tile->inside && !astar->prunes) {
    dense_tile->check_limits_from = astar->options.max_cost + 1;
  }
  search_tile->dense_tile = dense_tile;
  return true;
}

/* Makes the chunk of `to` a neighbour of `home`. False if it is too far, has no nodes or has not been entered by this
 * attempt, and without memory. */
static bool connect_neighbour(vp_astar *astar, vp_dense_tile *home, vp_packed_node to) {
  uint32_t neighbour = vp_packed_neighbour(to);
  if (neighbour >= VP_NEAR_NEIGHBOURS) {
    return false;
  }

  vp_pos chunk = vp_chunk_of(vp_add(home->corner, vp_packed_offset(to)));
  vp_search_tile *search_tile = vp_tile_set_find(&astar->tile_set, chunk);
  if (!search_tile || search_tile->attempt != astar->attempt || !search_tile->tile->rows) {
    return false;
  }
  if (!search_tile->dense_tile && !add_dense_tile(astar, search_tile)) {
    return false;
  }
  home->neighbours[neighbour] = search_tile->dense_tile;
  return true;
}

/* ---- Taking cells from the queue ---- */

static uint32_t estimate_of(uint64_t item) {
  return (uint32_t)(item >> 32);
}

static void leave_for_expand_cell(vp_batches *batches, uint64_t item) {
  VP_ASSERT(batches->left_count < VP_WIDEST_BATCH);
  batches->left[batches->left_count++] = item;
}

/* How many cells a batch may take if its first has this estimate. Among the cells whose estimate is the answer, one way
 * should be followed to its end and the others left. Which level of estimates holds the answer is not known, so any
 * level goes on cell by cell once it has taken a fair share of all the work. */
static uint32_t choose_width(vp_astar *astar, uint32_t estimate, uint64_t until) {
  vp_batches *batches = &astar->batches;
  if (estimate > batches->level) {
    batches->level = estimate + VP_BATCH_LEVEL_DEPTH;
    batches->level_since = astar->expansions;
  }

  uint64_t in_level = astar->expansions - batches->level_since;
  if (in_level >= batches->level_since / VP_BATCH_LEVEL_SHARE) {
    return 1;
  }
  uint64_t allowed = until - astar->expansions;
  return allowed < VP_WIDEST_BATCH ? (uint32_t)allowed : VP_WIDEST_BATCH;
}

/* Fills the batch, up to a cell that needs vp_expand_cell(), and returns its size. What the cells will need is
 * prefetched in two stages, so that their waits for memory overlap. */
static VP_ALWAYS_INLINE uint32_t take_batch(vp_astar *astar, batch_cell *batch, uint64_t until, const bool has_avx2) {
  uint32_t count = 0;
  uint32_t width = 0;
  while (!vp_queue_empty(&astar->queue)) {
    uint64_t item = vp_queue_pop(&astar->queue);
    vp_label *label = &astar->labels.items[vp_item_number(item)];
    if (label->closed) {
      continue;
    }
    vp_dense_tile *home = label->search_tile->dense_tile;
    if (!home || home->needs_full_expansion) {
      leave_for_expand_cell(&astar->batches, item);
      break;
    }

    uint32_t row = label->cell / VP_CHUNK;
    uint32_t node = vp_dense_node(home, row, label->cell % VP_CHUNK, has_avx2);
    VP_ASSERT(node != VP_NO_NODE && count < VP_WIDEST_BATCH);
    label->closed = true;
    batch[count] = (batch_cell){
        .item = item, .dense_tile = home, .packed = vp_pack_node(label->cell, label->cost, count), .node = node};
    count++;
    VP_PREFETCH(home->lists + node);
    VP_PREFETCH(home->states + node);
    vp_prefetch_rows_beside(home->rows, row);

    if (!width) {
      width = choose_width(astar, estimate_of(item), until);
    }
    if (count == width || estimate_of(item) > astar->batches.level) {
      break;
    }
  }

  for (batch_cell *cell = batch; cell < batch + count; cell++) {
    cell->list = cell->dense_tile->pool + cell->dense_tile->lists[cell->node];
    VP_PREFETCH(cell->list);
  }
  return count;
}

/* ---- Relaxing their arcs ---- */

static bool is_over_limits(vp_astar *astar, const vp_candidate *candidate) {
  vp_label label = {.search_tile = candidate->dense_tile->search_tile,
                    .cost = vp_packed_cost(candidate->packed),
                    .cell = (uint16_t)vp_packed_cell(candidate->packed),
                    .arrival = VP_BY_ARC};
  return vp_astar_over_limits(astar, &label);
}

/* Picks the label for a better way to a node, as vp_enqueue() does: its own if that is still open, or else a new one.
 * Which it is cannot be predicted, so there is no branch: a node with no label is sent to the new one, which is marked
 * as closed for that purpose. */
static VP_ALWAYS_INLINE uint32_t claim_label(vp_astar *astar, vp_label *labels, const vp_node_state *state) {
  uint32_t fresh = astar->labels.count;
  VP_ASSERT(fresh < astar->labels.capacity);
  labels[fresh].closed = true;

  uint32_t own = state->label < fresh ? state->label : fresh;
  uint32_t needs_fresh = labels[own].closed;
  uint32_t fresh_mask = -needs_fresh;
  astar->labels.count = fresh + needs_fresh;
  return own ^ ((own ^ fresh) & fresh_mask);
}

/* Queues the candidates that are still cheaper than their cells, and within the limits. False without memory. */
static VP_ALWAYS_INLINE bool accept_candidates(vp_astar *astar, const batch_cell *batch, const vp_candidate *first,
                                               const vp_candidate *end) {
  if (!VP_RESERVE(astar->memory, astar->labels, (size_t)astar->labels.count + VP_BATCH_CANDIDATES)) {
    return false;
  }

  vp_label *labels = astar->labels.items;
  for (const vp_candidate *candidate = first; candidate < end; candidate++) {
    const vp_dense_tile *dense_tile = candidate->dense_tile;
    vp_node_state *state = &dense_tile->states[candidate->node];
    uint32_t cost = vp_packed_cost(candidate->packed);
    if (cost >= state->best || (cost >= dense_tile->check_limits_from && is_over_limits(astar, candidate))) {
      continue;
    }

    uint32_t number = claim_label(astar, labels, state);
    uint32_t cell = vp_packed_cell(candidate->packed);
    *state = (vp_node_state){cost, number};
    VP_PREFETCH(dense_tile->lists + candidate->node);
    labels[number] = (vp_label){.search_tile = dense_tile->search_tile,
                                .cost = cost,
                                .parent = vp_item_number(batch[vp_packed_tag(candidate->packed)].item),
                                .via = candidate->via,
                                .cell = (uint16_t)cell,
                                .arrival = VP_BY_ARC};

    uint32_t estimate = cost + vp_heuristic_estimate(&astar->heuristic, vp_add(dense_tile->corner, vp_local(cell)));
    if (!vp_queue_push(astar->memory, &astar->queue, vp_queue_item(estimate, number, false))) {
      return false;
    }
  }
  return true;
}

/* Lists the candidates of one cell from `out` on, as far as `arcs` goes, and returns their end. It stops at an arc to a
 * chunk that cannot be made a neighbour. */
static VP_ALWAYS_INLINE vp_candidate *follow_arcs(vp_astar *astar, const batch_cell *from, vp_arc_cursor *arcs,
                                                  vp_candidate *out, const bool has_avx2) {
  vp_dense_tile *home = from->dense_tile;
  for (;;) {
    out = vp_follow_packed_arcs(home, from->packed, arcs, NULL, out, has_avx2);
    if (arcs->next == arcs->end || !connect_neighbour(astar, home, from->packed + home->packed_arcs[*arcs->next])) {
      return out;
    }
  }
}

/* False without memory. */
static VP_ALWAYS_INLINE bool relax_batch(vp_astar *astar, const batch_cell *batch, uint32_t count,
                                         const bool has_avx2) {
  vp_candidate candidates[VP_BATCH_CANDIDATES];
  vp_candidate *out = candidates;
  for (const batch_cell *from = batch; from < batch + count; from++) {
    vp_arc_cursor arcs = vp_arc_cursor_of(from->list);
    const uint32_t *list_end = arcs.end;

    /* Arcs that there is no room for are followed once the candidates before them have been accepted. */
    for (;;) {
      ptrdiff_t room = candidates + VP_BATCH_CANDIDATES - out;
      arcs.end = list_end - arcs.next > room ? arcs.next + room : list_end;
      out = follow_arcs(astar, from, &arcs, out, has_avx2);
      if (arcs.next == list_end) {
        break;
      }
      if (arcs.next < arcs.end) {
        leave_for_expand_cell(&astar->batches, from->item);
        astar->expansions--; /* it is counted there */
        break;
      }
      if (!accept_candidates(astar, batch, candidates, out)) {
        return false;
      }
      out = candidates;
    }
  }
  return accept_candidates(astar, batch, candidates, out);
}

/* ---- The loop, which is compiled for each kind of processor ---- */

static VP_ALWAYS_INLINE vp_status expand_batches(vp_astar *astar, uint64_t until, const bool has_avx2) {
  vp_batches *batches = &astar->batches;
  while (!batches->left_count) {
    if (astar->expansions >= until || vp_queue_empty(&astar->queue)) {
      return VP_OK;
    }
    batch_cell batch[VP_WIDEST_BATCH];
    uint32_t count = take_batch(astar, batch, until, has_avx2);
    astar->expansions += count;
    if (!relax_batch(astar, batch, count, has_avx2)) {
      return VP_NO_MEMORY;
    }
  }

  batches->left_count--;
  astar->current = batches->left[batches->left_count];

  /* With a dense tile, the next cells of this chunk can go in batches. */
  vp_search_tile *search_tile = astar->labels.items[vp_item_number(astar->current)].search_tile;
  if (!search_tile->dense_tile && !add_dense_tile(astar, search_tile)) {
    return VP_NO_MEMORY;
  }
  return VP_OK;
}

#ifdef VP_HAS_AVX2
VP_WITH_AVX2 static vp_status expand_batches_with_avx2(vp_astar *astar, uint64_t until) {
  return expand_batches(astar, until, true);
}
#endif

vp_status vp_expand_batch(vp_astar *astar, uint64_t until) {
  VP_ASSERT(vp_expands_in_batches(astar) && !astar->current);
#ifdef VP_HAS_AVX2
  if (astar->profile->world->lanes->has_avx2) {
    return expand_batches_with_avx2(astar, until);
  }
#endif
  return expand_batches(astar, until, false);
}
