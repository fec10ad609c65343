#include "search/flood.h"

#include "base/status.h"
#include "search/flood_tiles.h"

_Static_assert(sizeof(vp_field_cell) == VP_WORDS_PER_NODE * sizeof(uint32_t) && offsetof(vp_field_cell, cost) == 0,
               "vp_follow_packed_arcs() reads a field cell as words");

/* A key of the heap has a cost in its upper half, and in its lower the number of a dense tile above a node. */
enum { KEY_COST_SHIFT = 32, KEY_NODE_BITS = 12 };
_Static_assert(VP_MOST_FLOOD_TILES <= 1 << (KEY_COST_SHIFT - KEY_NODE_BITS), "a key has room for a tile's number");

static vp_memory *memory_of(const vp_flood *flood) {
  return &flood->profile->world->memory;
}

/* A round is as wide as the cheapest move. */
static uint32_t round_width_of(const vp_rules *rules) {
  uint32_t least = VP_COST_CEILING;
  for (uint32_t i = 0; i < rules->directed_moves.count; i++) {
    if (rules->directed_moves.items[i].cost < least) {
      least = rules->directed_moves.items[i].cost;
    }
  }
  return least > VP_FLOOD_MIN_ROUND_WIDTH ? least : VP_FLOOD_MIN_ROUND_WIDTH;
}

void vp_flood_begin(vp_flood *flood, vp_profile *profile, vp_tile_set *tile_set, uint32_t max_cost, vp_box within,
                    const vp_flood_bans *bans) {
  VP_ASSERT(tile_set->backward && flood->tiles.count == 0 && flood->touched.count == 0);
  flood->profile = profile;
  flood->tile_set = tile_set;
  flood->max_cost = max_cost;
  flood->within = within;
  flood->bans = bans;

  flood->by_chunk.stride = sizeof(vp_flood_chunk);
  vp_map_clear(memory_of(flood), &flood->by_chunk);
  flood->chunks = vp_no_box();
  flood->moves.count = 0;
  vp_index_clear(memory_of(flood), &flood->move_index);
  flood->move_reach = (vp_box){0};
  flood->tally = (vp_flood_tally){0};

  flood->limit_hit = VP_LIMIT_NONE;
  flood->met_within = false;
  flood->met_max_cost = false;
  flood->limit_cursor = (vp_flood_cursor){.tile = UINT32_MAX};
  flood->is_mending = false;
  flood->reads_old = false;

  flood->round_width = round_width_of(&profile->rules);
  vp_flood_stop(flood);
}

void vp_flood_stop(vp_flood *flood) {
  flood->round_end = 0;
  flood->now.count = 0;
  flood->now_taken = 0;
  flood->later.count = 0;
  flood->least_later = 0;
  flood->distant.count = 0;

  flood->candidates.count = 0;
  flood->batch_count = 0;
  flood->batch_done = 0;
}

/* The dense tile that holds a cell. */
static vp_status fetch_dense_tile(vp_flood *flood, vp_pos pos, vp_dense_tile **dense_tile) {
  const vp_flood_chunk *entry = vp_map_find(&flood->by_chunk, vp_chunk_of(pos));
  if (entry) {
    *dense_tile = &entry->flood_tile->dense;
    return VP_OK;
  }

  vp_search_tile *search_tile;
  VP_TRY(vp_tile_set_fetch(flood->tile_set, flood->run_context, vp_chunk_of(pos), &search_tile));
  vp_flood_tile *added = vp_flood_add_tile(flood, search_tile);
  if (!added) {
    return VP_NO_MEMORY;
  }
  *dense_tile = &added->dense;
  return VP_OK;
}

vp_status vp_flood_seed(vp_flood *flood, vp_run_context *run_context, vp_pos pos) {
  vp_dense_tile *dense_tile;
  flood->run_context = run_context;
  VP_TRY(fetch_dense_tile(flood, pos, &dense_tile));
  uint32_t cell = vp_index_of(pos);
  uint32_t node = vp_node_in_rows(dense_tile->rows, cell);
  if (node == VP_NO_NODE || dense_tile->field_cells[node].cost == 0) {
    return VP_OK;
  }

  dense_tile->field_cells[node].cost = 0;
  vp_open_cell open = {vp_pack_node(cell, 0, node), dense_tile};
  return VP_PUSH(memory_of(flood), flood->later, open) ? VP_OK : VP_NO_MEMORY;
}

bool vp_flood_reopen(vp_flood *flood, const vp_dense_tile *dense_tile, uint32_t node) {
  uint64_t cost = dense_tile->field_cells[node].cost;
  uint32_t place = dense_tile->number << KEY_NODE_BITS | node;
  VP_ASSERT(cost != VP_NOT_REACHED);
  return vp_heap_push(memory_of(flood), &flood->distant, cost << KEY_COST_SHIFT | place);
}

/* ---- Choosing a batch ---- */

static uint32_t least_distant(const vp_flood *flood) {
  return flood->distant.count ? (uint32_t)(flood->distant.items[0] >> KEY_COST_SHIFT) : UINT32_MAX;
}

static void begin_round(vp_flood *flood) {
  vp_open_cells emptied = flood->now;
  flood->now = flood->later;
  flood->now_taken = 0;
  flood->later = emptied;
  flood->later.count = 0;

  uint32_t distant = least_distant(flood);
  uint32_t round_start = flood->least_later < distant ? flood->least_later : distant;
  flood->round_end = round_start + flood->round_width;
  flood->least_later = UINT32_MAX;
}

/* Takes the round's next `count` cells. Those that are due make the batch, stale ones are dropped, and the others wait
 * for a later round. False without memory. */
static bool take_from_round(vp_flood *flood, uint32_t count) {
  if (!VP_RESERVE(memory_of(flood), flood->later, (size_t)flood->later.count + count)) {
    return false;
  }

  const vp_open_cell *first = flood->now.items + flood->now_taken;
  vp_open_cell *due = flood->batch;
  vp_open_cell *later = flood->later.items + flood->later.count;
  uint32_t round_end = flood->round_end;
  for (const vp_open_cell *cell = first; cell < first + count; cell++) {
    const vp_dense_tile *dense_tile = cell->dense_tile;
    uint32_t cost = vp_packed_cost(cell->packed);
    uint32_t node = vp_packed_tag(cell->packed);
    uint32_t row = vp_packed_row(cell->packed);
    uint32_t is_valid = cost == dense_tile->field_cells[node].cost;
    VP_PREFETCH(dense_tile->lists + node);
    VP_PREFETCH(dense_tile->rows + row);
    vp_prefetch_rows_beside(dense_tile->rows, row);

    /* Where a cell goes cannot be predicted, so it is written to both lists and kept only where it belongs. */
    uint32_t is_due = is_valid & (cost < round_end);
    uint32_t must_wait = is_valid & (cost >= round_end);
    vp_open_cell copy = *cell;
    *due = copy;
    *later = copy;
    due += is_due;
    later += must_wait;
  }

  flood->now_taken += count;
  flood->batch_count = (uint32_t)(due - flood->batch);
  flood->later.count = (uint32_t)(later - flood->later.items);
  if (flood->later.count && round_end < flood->least_later) {
    flood->least_later = round_end;
  }
  return true;
}

/* Takes up to `count` cells that are due from the heap. Those that are not stale make the batch. */
static void take_from_heap(vp_flood *flood, uint32_t count) {
  for (uint32_t i = 0; i < count && least_distant(flood) < flood->round_end; i++) {
    uint64_t key = vp_heap_pop(&flood->distant);
    uint32_t cost = (uint32_t)(key >> KEY_COST_SHIFT);
    uint32_t number = (uint32_t)key >> KEY_NODE_BITS;
    uint32_t node = (uint32_t)key % (1 << KEY_NODE_BITS);
    VP_ASSERT(number < flood->tiles.count);

    vp_dense_tile *dense_tile = &flood->tiles.items[number]->dense;
    if (cost == dense_tile->field_cells[node].cost) {
      uint32_t cell = dense_tile->search_tile->tile->cells[node];
      flood->batch[flood->batch_count++] = (vp_open_cell){vp_pack_node(cell, cost, node), dense_tile};
    }
  }
}

/* The batch may come out empty. False without memory. */
static bool choose_batch(vp_flood *flood, uint32_t max_cells) {
  if (flood->now_taken == flood->now.count && least_distant(flood) >= flood->round_end) {
    begin_round(flood);
  }

  uint32_t left = flood->now.count - flood->now_taken;
  if (left) {
    return take_from_round(flood, left < max_cells ? left : max_cells);
  }
  take_from_heap(flood, max_cells);
  return true;
}

/* ---- Listing its candidates ---- */

/* Does nothing for a cell that is not a node. */
static vp_status add_candidate(vp_flood *flood, vp_dense_tile *dense_tile, vp_pos pos, uint32_t cost, uint32_t move) {
  uint32_t cell = vp_index_of(pos);
  uint32_t node = vp_node_in_rows(dense_tile->rows, cell);
  if (node == VP_NO_NODE) {
    return VP_OK;
  }
  vp_candidate candidate = {.packed = vp_pack_node(cell, cost, 0), .dense_tile = dense_tile, .node = node, .via = move};
  return VP_PUSH(memory_of(flood), flood->candidates, candidate) ? VP_OK : VP_NO_MEMORY;
}

static vp_status follow_arc(vp_flood *flood, vp_open_cell from, uint32_t number) {
  vp_dense_tile *home = from.dense_tile;
  const vp_arc *arc = &home->search_tile->tile->arcs[number];
  vp_pos to = vp_add(vp_dense_pos(home, from.packed), vp_arc_offset(arc));
  uint32_t neighbour = vp_packed_neighbour(from.packed + home->packed_arcs[number]);

  vp_dense_tile *dense_tile = home->neighbours[neighbour];
  if (!dense_tile) {
    VP_TRY(fetch_dense_tile(flood, to, &dense_tile));
    if (neighbour < VP_NEAR_NEIGHBOURS) {
      home->neighbours[neighbour] = dense_tile;
    }
  }
  return add_candidate(flood, dense_tile, to, vp_packed_cost(from.packed) + arc->cost, home->moves[number]);
}

/* A link can only be taken from a cell where the agent can stay. */
static vp_status follow_link(vp_flood *flood, vp_open_cell from, uint32_t number) {
  const vp_off_grid_link *link = &from.dense_tile->search_tile->tile->links[number];
  vp_dense_tile *dense_tile;
  VP_TRY(fetch_dense_tile(flood, link->far, &dense_tile));

  const vp_tile *tile = dense_tile->search_tile->tile;
  uint32_t node = vp_node_at(tile, vp_index_of(link->far));
  if (node == VP_NO_NODE || !vp_node_needs_no_edit(&flood->profile->rules, tile, node)) {
    return VP_OK;
  }
  uint32_t cost = vp_packed_cost(from.packed) + link->cost;
  return add_candidate(flood, dense_tile, link->far, cost, vp_move_of_link(from.dense_tile, number));
}

/* Follows the arcs and links of any cell, and fetches the dense tiles that they lead to. After an interruption it lists
 * some candidates again, which does no harm: the second of each is no improvement. */
static vp_status expand_fully(vp_flood *flood, vp_open_cell from) {
  const vp_tile *tile = from.dense_tile->search_tile->tile;
  uint32_t node = vp_packed_tag(from.packed);
  VP_ASSERT(node < tile->node_count);
  VP_EACH_ARC (number, tile, node) {
    VP_TRY(follow_arc(flood, from, *number));
  }
  for (uint32_t i = 0; i < tile->link_count; i++) {
    if (tile->links[i].node == node) {
      VP_TRY(follow_link(flood, from, i));
    }
  }
  return VP_OK;
}

/* Goes through the batch up to a cell that needs expand_fully(): for a link, a new neighbour or more room. */
static VP_ALWAYS_INLINE void expand_packed_cells(vp_flood *flood, const bool has_avx2) {
  const vp_open_cell *from = flood->batch + flood->batch_done;
  const vp_open_cell *end = flood->batch + flood->batch_count;

  /* All the lists are prefetched first, so that the waits for them overlap. */
  const uint32_t *lists[VP_FLOOD_BATCH];
  for (const vp_open_cell *cell = from; cell < end; cell++) {
    lists[cell - from] = cell->dense_tile->pool + cell->dense_tile->lists[vp_packed_tag(cell->packed)];
    VP_PREFETCH(lists[cell - from]);
  }

  vp_candidate *out = flood->candidates.items + flood->candidates.count;
  const char *room_end = (const char *)(flood->candidates.items + flood->candidates.capacity);
  for (const uint32_t **list = lists; from < end; from++) {
    const vp_dense_tile *home = from->dense_tile;
    size_t arc_count = **list;
    size_t room_in_bytes = (size_t)(room_end - (const char *)out); /* which saves a division */
    if (home->needs_full_expansion || room_in_bytes < arc_count * sizeof *out) {
      break;
    }

    vp_arc_cursor arcs = vp_arc_cursor_of(*list);
    vp_candidate *listed = vp_follow_packed_arcs(home, from->packed, &arcs, home->moves, out, has_avx2);
    if (arcs.next < arcs.end) {
      break;
    }
    out = listed;
    list++;
  }
  flood->candidates.count = (uint32_t)(out - flood->candidates.items);
  flood->batch_done = (uint32_t)(from - flood->batch);
}

#ifdef VP_HAS_AVX2
VP_WITH_AVX2 static void expand_packed_cells_with_avx2(vp_flood *flood) {
  expand_packed_cells(flood, true);
}
#endif

static void expand_packed(vp_flood *flood) {
#ifdef VP_HAS_AVX2
  if (flood->profile->world->lanes->has_avx2) {
    expand_packed_cells_with_avx2(flood);
    return;
  }
#endif
  expand_packed_cells(flood, false);
}

/* ---- Accepting them ---- */

static bool is_banned(const vp_flood *flood, const vp_candidate *candidate) {
  vp_pos from = vp_dense_pos(candidate->dense_tile, candidate->packed);
  return vp_flood_bans_step(flood, from, vp_end_of_flood_move(&flood->moves.items[candidate->via], from));
}

/* Whether a candidate is banned or breaks a limit. A limit is only noted if it would have improved its cell. */
static bool is_over_limits(vp_flood *flood, const vp_candidate *candidate) {
  const vp_dense_tile *dense_tile = candidate->dense_tile;
  uint32_t cost = vp_packed_cost(candidate->packed);
  bool may_be_outside = dense_tile->check_limits_from == 0;
  if (flood->bans->count > 0 && is_banned(flood, candidate)) {
    return true;
  }

  vp_limit limit = VP_LIMIT_NONE;
  if (may_be_outside && !vp_box_has(flood->within, vp_dense_pos(dense_tile, candidate->packed))) {
    limit = VP_LIMIT_WITHIN;
  } else if (cost > flood->max_cost) {
    limit = VP_LIMIT_MAX_COST;
  }

  if (cost < dense_tile->field_cells[candidate->node].cost) {
    flood->limit_hit = flood->limit_hit == VP_LIMIT_NONE ? limit : flood->limit_hit;
    flood->met_within |= limit == VP_LIMIT_WITHIN;
    flood->met_max_cost |= limit == VP_LIMIT_MAX_COST;
  }
  return limit != VP_LIMIT_NONE;
}

/* False without memory. */
static bool accept_distant(vp_flood *flood, const vp_candidate *candidate) {
  vp_field_cell *field_cell = &candidate->dense_tile->field_cells[candidate->node];
  uint32_t cost = vp_packed_cost(candidate->packed);
  if (cost >= field_cell->cost) {
    return true;
  }

  *field_cell = (vp_field_cell){cost, candidate->via};
  return vp_flood_reopen(flood, candidate->dense_tile, candidate->node);
}

/* False without memory. */
static bool touch_tiles_of_candidates(vp_flood *flood) {
  for (uint32_t i = 0; i < flood->candidates.count; i++) {
    vp_flood_tile *tile = (vp_flood_tile *)flood->candidates.items[i].dense_tile;
    if (!tile->mend && !vp_flood_touch(flood, tile)) {
      return false;
    }
  }
  return true;
}

/* False without memory. */
static bool accept_candidates(vp_flood *flood) {
  if (!VP_RESERVE(memory_of(flood), flood->later, (size_t)flood->later.count + flood->candidates.count)) {
    return false;
  }

  const vp_candidate *end = flood->candidates.items + flood->candidates.count;
  vp_open_cell *later = flood->later.items + flood->later.count;
  uint64_t horizon = flood->round_end + (uint64_t)VP_FLOOD_ROUNDS_AHEAD * flood->round_width;
  uint32_t least = flood->least_later;
  for (const vp_candidate *candidate = flood->candidates.items; candidate < end; candidate++) {
    uint32_t cost = vp_packed_cost(candidate->packed);
    if (cost >= candidate->dense_tile->check_limits_from && is_over_limits(flood, candidate)) {
      continue;
    }
    if (cost >= horizon) {
      if (!accept_distant(flood, candidate)) {
        return false;
      }
      continue;
    }

    /* Whether it still improves its cell cannot be predicted, so everything is written and a mask chooses. */
    vp_field_cell *field_cell = &candidate->dense_tile->field_cells[candidate->node];
    vp_field_cell old = *field_cell;
    uint32_t improves = cost < old.cost;
    uint32_t improves_mask = -improves;
    *later = (vp_open_cell){vp_packed_rebase(candidate->packed, candidate->node), candidate->dense_tile};
    later += improves;
    field_cell->cost = cost < old.cost ? cost : old.cost;
    field_cell->move = old.move ^ ((old.move ^ candidate->via) & improves_mask);

    /* Which useless candidates are listed depends on the room for them, so they must not move the next round. */
    uint32_t cost_if_useful = cost | ~improves_mask;
    least = cost_if_useful < least ? cost_if_useful : least;
  }

  flood->later.count = (uint32_t)(later - flood->later.items);
  flood->least_later = least;
  flood->candidates.count = 0;
  return true;
}

vp_status vp_flood_expand(vp_flood *flood, vp_run_context *run_context, uint32_t max_cells, uint64_t *expansions) {
  VP_ASSERT(max_cells <= VP_FLOOD_BATCH && !vp_flood_done(flood));
  flood->run_context = run_context;
  if (!VP_RESERVE(memory_of(flood), flood->candidates, (size_t)VP_FLOOD_BATCH)) {
    return VP_NO_MEMORY;
  }
  if (!flood->batch_count && !choose_batch(flood, max_cells)) {
    return VP_NO_MEMORY;
  }

  while (flood->batch_done < flood->batch_count) {
    expand_packed(flood);
    if (flood->batch_done < flood->batch_count) {
      VP_TRY(expand_fully(flood, flood->batch[flood->batch_done]));
      flood->batch_done++;
    }
  }

  *expansions += flood->batch_count;
  flood->batch_count = 0;
  flood->batch_done = 0;
  if (flood->is_mending && !touch_tiles_of_candidates(flood)) {
    return VP_NO_MEMORY;
  }
  return accept_candidates(flood) ? VP_OK : VP_NO_MEMORY;
}

/* ---- The whole field ---- */

size_t vp_flood_size(const vp_flood *flood) {
  return vp_alloc_size(flood->moves.items) + vp_alloc_size(flood->now.items) + vp_alloc_size(flood->later.items) +
         vp_alloc_size(flood->distant.items) + vp_alloc_size(flood->candidates.items) + flood->own_bytes;
}

void vp_flood_free(vp_memory *memory, vp_flood *flood) {
  VP_ASSERT(flood->tiles.count == 0 && flood->own_bytes == 0);
  vp_map_free(memory, &flood->by_chunk);
  VP_DISCARD(memory, flood->tiles);
  VP_DISCARD(memory, flood->touched);
  VP_DISCARD(memory, flood->moves);
  vp_index_free(memory, &flood->move_index);
  VP_DISCARD(memory, flood->now);
  VP_DISCARD(memory, flood->later);
  VP_DISCARD(memory, flood->distant);
  VP_DISCARD(memory, flood->candidates);
}
