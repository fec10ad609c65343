#include "search/flood.h"

#include <string.h>

#include "base/status.h"

enum {
  ROUNDS_AHEAD = 8, /* a cell that is dearer than so many rounds waits in the heap */
  NODE_BITS = 12,
  MOST_DENSE_TILES = 1 << (32 - NODE_BITS) /* that the heap's keys can tell apart */
};

static const uint32_t NO_ROWS[VP_CHUNK_ROWS];

static vp_memory *memory_of(const vp_flood *flood) {
  return &flood->profile->world->memory;
}

/* The cost of the cheapest move. One that is nearly free would leave the rounds nearly empty. */
static uint32_t stride_of(const vp_rules *rules) {
  uint32_t least = VP_COST_CEILING;
  for (uint32_t i = 0; i < rules->directed_moves.count; i++) {
    if (rules->directed_moves.items[i].cost < least) {
      least = rules->directed_moves.items[i].cost;
    }
  }
  return least > VP_ONE / 2 ? least : VP_ONE / 2;
}

void vp_flood_begin(vp_flood *flood, vp_profile *profile, vp_tile_set *tile_set, uint32_t max_cost, vp_box within) {
  flood->profile = profile;
  flood->tile_set = tile_set;
  flood->max_cost = max_cost;
  flood->within = within;
  flood->stride = stride_of(&profile->rules);
  flood->by_chunk.stride = sizeof(vp_dense_tile_entry);
  vp_map_clear(memory_of(flood), &flood->by_chunk);
  flood->chunks = vp_no_box();
  flood->limit_hit = VP_LIMIT_NONE;
  flood->dense_tiles.count = flood->moves.count = flood->sources.count = 0;
  flood->now.count = flood->later.count = flood->distant.count = flood->candidates.count = 0;
  flood->sifted = flood->round_end = flood->least_later = flood->batch_count = flood->batch_done = 0;
}

/* ---- Dense tiles ---- */

/* Tiles have much the same arcs, and few moves stay in the readers' cache. There must be room for one more. */
static uint32_t move_of(vp_flood *flood, const vp_arc *arc) {
  uint32_t *known =
      &flood->known_moves[(arc->directed_move * 5u + (uint32_t)arc->dy + (arc->cost * 0x9E3779B1u >> 25)) %
                          VP_KNOWN_MOVES];
  const vp_flood_move *move = &flood->moves.items[*known < flood->moves.count ? *known : 0];
  if (*known < flood->moves.count && move->directed_move == arc->directed_move && move->to.y == -arc->dy &&
      move->cost == arc->cost && !move->is_link) {
    return *known;
  }
  flood->moves.items[flood->moves.count] =
      (vp_flood_move){vp_at(-arc->dx, -arc->dy, -arc->dz), arc->cost,
                      flood->profile->rules.directed_moves.items[arc->directed_move].action, arc->directed_move, false};
  return *known = flood->moves.count++;
}

static void list_moves(vp_flood *flood, vp_dense_tile *dense_tile) {
  const vp_tile *tile = dense_tile->search_tile->tile;
  vp_packed_arc *packed_arcs = (vp_packed_arc *)(void *)(dense_tile->field_cells + tile->node_count);
  uint32_t *moves = (uint32_t *)(packed_arcs + tile->arc_count);
  for (uint32_t i = 0; i < tile->arc_count; i++) {
    packed_arcs[i] = vp_packed_arc_of(&tile->arcs[i]), moves[i] = move_of(flood, &tile->arcs[i]);
  }
  dense_tile->packed_arcs = packed_arcs;
  dense_tile->moves = moves;
  dense_tile->first_link = flood->moves.count;
  for (uint32_t i = 0; i < tile->link_count; i++) {
    const vp_off_grid_link *link = &tile->links[i];
    flood->moves.items[flood->moves.count++] = (vp_flood_move){
        vp_add(dense_tile->search_tile->corner, vp_local(tile->cells[link->node])), link->cost, link->action, 0, true};
  }
}

static vp_dense_tile *add_dense_tile(vp_flood *flood, vp_search_tile *search_tile) {
  vp_memory *memory = memory_of(flood);
  const vp_tile *tile = search_tile->tile;
  vp_pos chunk = vp_chunk_of(search_tile->corner);
  vp_dense_tile *dense_tile = vp_arena_take(memory, &flood->tile_set->arena,
                                            sizeof *dense_tile + tile->node_count * sizeof(vp_field_cell) +
                                                tile->arc_count * (sizeof(vp_packed_arc) + sizeof(uint32_t)));
  if (!dense_tile || flood->dense_tiles.count == MOST_DENSE_TILES ||
      !VP_RESERVE(memory, flood->moves, (size_t)flood->moves.count + tile->arc_count + tile->link_count) ||
      !VP_RESERVE(memory, flood->dense_tiles, (size_t)flood->dense_tiles.count + 1)) {
    return NULL;
  }
  vp_dense_tile_entry *entry = vp_map_add(memory, &flood->by_chunk, chunk, 1);
  if (!entry) {
    return NULL;
  }
  *dense_tile =
      (vp_dense_tile){.search_tile = search_tile,
                      .number = flood->dense_tiles.count,
                      .lists = tile->lists,
                      .pool = tile->pool,
                      .rows = tile->rows ? tile->rows : NO_ROWS,
                      .link_count = tile->link_count,
                      .unchecked = vp_box_holds(flood->within, vp_chunk_box(chunk)) ? flood->max_cost + 1 : 0};
  for (uint32_t node = 0; node < tile->node_count; node += 16) {
    VP_PREFETCH(tile->lists + node);
  }
  list_moves(flood, dense_tile);
  memset(dense_tile->field_cells, 0xff, tile->node_count * sizeof(vp_field_cell));
  flood->chunks = vp_box_join(flood->chunks, (vp_box){chunk, chunk});
  entry->rows = dense_tile->rows;
  for (size_t z = 0; z < VP_CHUNK; z++) {
    entry->slices[z] = (uint8_t)((dense_tile->rows[VP_CHUNK * z] >> 16) / VP_SLICE_GRAIN);
  }
  return entry->dense_tile = flood->dense_tiles.items[flood->dense_tiles.count++] = dense_tile->near[VP_OWN_SIDE] =
             dense_tile;
}

static vp_status fetch_dense_tile(vp_flood *flood, vp_pos pos, vp_dense_tile **dense_tile) {
  const vp_dense_tile_entry *entry = vp_map_find(&flood->by_chunk, vp_chunk_of(pos));
  if (entry) {
    return *dense_tile = entry->dense_tile, VP_OK;
  }
  vp_search_tile *search_tile;
  VP_TRY(vp_tile_set_fetch(flood->tile_set, flood->run_context, vp_chunk_of(pos), &search_tile));
  *dense_tile = add_dense_tile(flood, search_tile);
  return *dense_tile ? VP_OK : VP_NO_MEMORY;
}

/* ---- Marking ---- */

static inline uint32_t node_of(vp_packed_node packed_node) {
  return (uint32_t)packed_node >> VP_PACKED_NODE_SHIFT;
}

static inline vp_front_cell front_cell(vp_dense_tile *dense_tile, vp_packed_node packed_node, uint32_t node) {
  return (vp_front_cell){(packed_node & ((uint64_t)UINT32_MAX << 32 | VP_PACKED_CELL)) |
                             (VP_PACKED_HOME | node << VP_PACKED_NODE_SHIFT),
                         dense_tile};
}

static vp_pos pos_of(const vp_dense_tile *dense_tile, vp_packed_node packed_node) {
  return vp_add(dense_tile->search_tile->corner, vp_local(vp_packed_node_cell(packed_node)));
}

vp_status vp_flood_seed(vp_flood *flood, vp_run_context *run_context, vp_pos pos) {
  vp_dense_tile *dense_tile;
  flood->run_context = run_context;
  VP_TRY(fetch_dense_tile(flood, pos, &dense_tile));
  uint32_t cell = vp_index_of(pos);
  uint32_t node = vp_node_at(dense_tile->search_tile->tile, cell);
  if (node == VP_NO_NODE || !dense_tile->field_cells[node].cost) {
    return VP_OK;
  }
  dense_tile->field_cells[node].cost = 0;
  return VP_PUSH(memory_of(flood), flood->sources, pos) &&
                 VP_PUSH(memory_of(flood), flood->later, front_cell(dense_tile, vp_packed_node_at(cell, 0), node))
             ? VP_OK
             : VP_NO_MEMORY;
}

/* Whether a candidate is within the limits after all. */
static bool is_allowed(vp_flood *flood, const vp_candidate *candidate) {
  vp_limit limit = !candidate->dense_tile->unchecked &&
                           !vp_box_has(flood->within, pos_of(candidate->dense_tile, candidate->packed_node))
                       ? VP_LIMIT_WITHIN
                   : vp_packed_node_cost(candidate->packed_node) > flood->max_cost ? VP_LIMIT_MAX_COST
                                                                                   : VP_LIMIT_NONE;
  if (!flood->limit_hit &&
      vp_packed_node_cost(candidate->packed_node) < candidate->dense_tile->field_cells[candidate->node].cost) {
    flood->limit_hit = limit;
  }
  return !limit;
}

static bool accept_distant(vp_flood *flood, const vp_candidate *candidate) {
  vp_field_cell *field_cell = &candidate->dense_tile->field_cells[candidate->node];
  if (vp_packed_node_cost(candidate->packed_node) >= field_cell->cost) {
    return true;
  }
  *field_cell = (vp_field_cell){vp_packed_node_cost(candidate->packed_node), candidate->move};
  return vp_heap_push(memory_of(flood), &flood->distant,
                      (uint64_t)field_cell->cost << 32 | candidate->dense_tile->number << NODE_BITS | candidate->node);
}

static bool accept_candidates(vp_flood *flood) {
  if (!VP_RESERVE(memory_of(flood), flood->later, (size_t)flood->later.count + flood->candidates.count)) {
    return false;
  }
  vp_front_cell *later = flood->later.items + flood->later.count;
  uint64_t horizon = flood->round_end + (uint64_t)ROUNDS_AHEAD * flood->stride;
  uint32_t least = flood->least_later;
  for (const vp_candidate *candidate = flood->candidates.items, *end = candidate + flood->candidates.count;
       candidate < end; candidate++) {
    uint32_t cost = vp_packed_node_cost(candidate->packed_node);
    if (cost >= candidate->dense_tile->unchecked && !is_allowed(flood, candidate)) {
      continue;
    }
    if (cost >= horizon) {
      if (!accept_distant(flood, candidate)) {
        return false;
      }
      continue;
    }
    vp_field_cell *field_cell = &candidate->dense_tile->field_cells[candidate->node];
    vp_field_cell old = *field_cell;
    uint32_t better = cost < old.cost;
    *later = front_cell(candidate->dense_tile, candidate->packed_node, candidate->node);
    later += better;
    /* Which useless candidates are made depends on the room for them, so they must not move the next round. */
    least = (cost | (better - 1)) < least ? cost : least;
    *field_cell =
        (vp_field_cell){cost < old.cost ? cost : old.cost, old.move ^ ((old.move ^ candidate->move) & -better)};
  }
  flood->later.count = (uint32_t)(later - flood->later.items);
  flood->least_later = least;
  flood->candidates.count = 0;
  return true;
}

/* ---- Following arcs ---- */

static vp_status candidate_for(vp_flood *flood, vp_dense_tile *dense_tile, vp_pos pos, uint32_t cost, uint32_t move) {
  uint32_t cell = vp_index_of(pos);
  uint32_t node = vp_node_at(dense_tile->search_tile->tile, cell);
  return node == VP_NO_NODE || VP_PUSH(memory_of(flood), flood->candidates,
                                       (vp_candidate){vp_packed_node_at(cell, cost), dense_tile, node, move})
             ? VP_OK
             : VP_NO_MEMORY;
}

/* Follows the arcs and links of any cell, and fetches the dense tiles that they lead to. A candidate that is made again
 * after an interruption is turned down. */
static vp_status follow_all(vp_flood *flood, vp_front_cell from) {
  const vp_tile *tile = from.dense_tile->search_tile->tile;
  uint32_t node = node_of(from.packed_node);
  uint32_t cost = vp_packed_node_cost(from.packed_node);
  VP_EACH_ARC (number, tile, node) {
    vp_pos pos = vp_add(pos_of(from.dense_tile, from.packed_node), vp_arc_offset(&tile->arcs[*number]));
    uint32_t side = vp_packed_node_side(from.packed_node + from.dense_tile->packed_arcs[*number]);
    vp_dense_tile *far = NULL;
    vp_dense_tile **dense_tile = side < VP_NEAR_SIDES ? &from.dense_tile->near[side] : &far;
    if (!*dense_tile) {
      VP_TRY(fetch_dense_tile(flood, pos, dense_tile));
    }
    VP_TRY(candidate_for(flood, *dense_tile, pos, cost + tile->arcs[*number].cost, from.dense_tile->moves[*number]));
  }
  for (uint32_t i = 0; i < tile->link_count; i++) {
    const vp_off_grid_link *link = &tile->links[i];
    vp_dense_tile *dense_tile;
    if (link->node != node) {
      continue;
    }
    VP_TRY(fetch_dense_tile(flood, link->far, &dense_tile));
    uint32_t target = vp_node_at(dense_tile->search_tile->tile, vp_index_of(link->far));
    if (target != VP_NO_NODE && vp_node_stays(&flood->profile->rules, dense_tile->search_tile->tile, target)) {
      VP_TRY(candidate_for(flood, dense_tile, link->far, cost + link->cost, from.dense_tile->first_link + i));
    }
  }
  return VP_OK;
}

/* Goes through the batch as far as the first cell that needs follow_all(). */
static VP_ALWAYS_INLINE void follow_packed_arcs(vp_flood *flood, const bool counts_bits) {
  vp_candidate *candidate = flood->candidates.items + flood->candidates.count;
  vp_candidate *room_end = flood->candidates.items + flood->candidates.capacity;
  const vp_front_cell *from = flood->batch + flood->batch_done;
  const vp_front_cell *end = flood->batch + flood->batch_count;
  const uint32_t *lists[VP_FLOOD_BATCH];
  const uint32_t **list = lists;
  for (const vp_front_cell *cell = from; cell < end; cell++) {
    lists[cell - from] = cell->dense_tile->pool + cell->dense_tile->lists[node_of(cell->packed_node)];
    VP_PREFETCH(lists[cell - from]);
  }
  for (; from < end; from++) {
    const vp_dense_tile *home = from->dense_tile;
    const vp_packed_arc *packed_arcs = home->packed_arcs;
    vp_packed_node start = from->packed_node;
    const uint32_t *moves = home->moves;
    const uint32_t *number = *list++;
    const uint32_t *last = number + *number;
    if (home->link_count || (char *)room_end - (char *)candidate < (ptrdiff_t)(*number * sizeof *candidate)) {
      break;
    }
    vp_candidate *first_candidate = candidate;
    while (number++ < last) {
      vp_packed_node packed_node = start + packed_arcs[*number];
      vp_dense_tile *dense_tile = home->near[vp_packed_node_side(packed_node)];
      uint32_t x = vp_packed_node_x(packed_node);
      uint32_t row;
      if (!dense_tile || !((row = dense_tile->rows[vp_packed_node_row(packed_node)]) >> x & 1)) {
        candidate = first_candidate;
        goto stop;
      }
      uint32_t node = vp_row_node(row, x, counts_bits);
      *candidate = (vp_candidate){packed_node, dense_tile, node, moves[*number]};
      candidate += vp_packed_node_cost(packed_node) < dense_tile->field_cells[node].cost;
    }
  }
stop:
  flood->candidates.count = (uint32_t)(candidate - flood->candidates.items);
  flood->batch_done = (uint32_t)(from - flood->batch);
}

static void follow_packed_arcs_portably(vp_flood *flood) {
  follow_packed_arcs(flood, false);
}
VP_COUNTING_BITS static void follow_packed_arcs_counting_bits(vp_flood *flood) {
  follow_packed_arcs(flood, true);
}

/* ---- Rounds ---- */

static uint32_t least_distant(const vp_flood *flood) {
  return flood->distant.count ? (uint32_t)(flood->distant.items[0] >> 32) : UINT32_MAX;
}

static void begin_round(vp_flood *flood) {
  vp_front spent = flood->now;
  flood->now = flood->later;
  flood->later = spent;
  flood->later.count = flood->sifted = 0;
  flood->round_end =
      (flood->least_later < least_distant(flood) ? flood->least_later : least_distant(flood)) + flood->stride;
  flood->least_later = UINT32_MAX;
}

/* Of the round's next cells, those that are due make the batch, and the others wait unless they have been improved. */
static bool sift(vp_flood *flood, uint32_t most) {
  if (!VP_RESERVE(memory_of(flood), flood->later, (size_t)flood->later.count + most)) {
    return false;
  }
  const vp_front_cell *cell = flood->now.items + flood->sifted;
  const vp_front_cell *end = cell + most;
  vp_front_cell *due = flood->batch;
  vp_front_cell *later = flood->later.items + flood->later.count;
  uint32_t round_end = flood->round_end;
  for (; cell < end; cell++) {
    uint32_t cost = vp_packed_node_cost(cell->packed_node);
    uint32_t stands = cost == cell->dense_tile->field_cells[node_of(cell->packed_node)].cost;
    VP_PREFETCH(cell->dense_tile->lists + node_of(cell->packed_node));
    const uint32_t *rows = cell->dense_tile->rows;
    const uint32_t row = vp_packed_node_row(cell->packed_node);
    VP_PREFETCH(rows + row);
    VP_PREFETCH(rows + (uint8_t)(row + 16));
    VP_PREFETCH(rows + (uint8_t)(row - 16));
    *due = *later = *cell;
    due += stands & (cost < round_end);
    later += stands & (cost >= round_end);
  }
  flood->sifted += most;
  flood->batch_count = (uint32_t)(due - flood->batch);
  flood->later.count = (uint32_t)(later - flood->later.items);
  if (flood->later.count && round_end < flood->least_later) {
    flood->least_later = round_end;
  }
  return true;
}

static void take_distant(vp_flood *flood, uint32_t most) {
  while (most-- && least_distant(flood) < flood->round_end) {
    uint64_t key = vp_heap_pop(&flood->distant);
    uint32_t cost = (uint32_t)(key >> 32);
    uint32_t node = (uint32_t)key % (1 << NODE_BITS);
    vp_dense_tile *dense_tile = flood->dense_tiles.items[(uint32_t)key >> NODE_BITS];
    if (cost == dense_tile->field_cells[node].cost) {
      flood->batch[flood->batch_count++] =
          front_cell(dense_tile, vp_packed_node_at(dense_tile->search_tile->tile->cells[node], cost), node);
    }
  }
}

static bool choose_batch(vp_flood *flood, uint32_t most) {
  if (flood->sifted == flood->now.count && least_distant(flood) >= flood->round_end) {
    begin_round(flood);
  }
  uint32_t left = flood->now.count - flood->sifted;
  if (left) {
    return sift(flood, left < most ? left : most);
  }
  take_distant(flood, most);
  return true;
}

vp_status vp_flood_expand(vp_flood *flood, vp_run_context *run_context, uint32_t most, uint64_t *steps) {
  flood->run_context = run_context;
  if (!VP_RESERVE(memory_of(flood), flood->candidates, (size_t)VP_FLOOD_BATCH) ||
      (!flood->batch_count && !choose_batch(flood, most))) {
    return VP_NO_MEMORY;
  }
  while (flood->batch_done < flood->batch_count) {
    (vp_counts_bits(flood->profile->world) ? follow_packed_arcs_counting_bits : follow_packed_arcs_portably)(flood);
    if (flood->batch_done == flood->batch_count) {
      break;
    }
    VP_TRY(follow_all(flood, flood->batch[flood->batch_done]));
    flood->batch_done++;
  }
  *steps += flood->batch_count;
  flood->batch_count = flood->batch_done = 0;
  return accept_candidates(flood) ? VP_OK : VP_NO_MEMORY;
}

/* ---- The whole ---- */

uint32_t vp_flood_count(const vp_flood *flood) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < flood->dense_tiles.count; i++) {
    const vp_dense_tile *dense_tile = flood->dense_tiles.items[i];
    for (uint32_t node = 0; node < dense_tile->search_tile->tile->node_count; node++) {
      count += dense_tile->field_cells[node].cost != VP_NOT_REACHED;
    }
  }
  return count;
}

bool vp_flood_met_unknown(const vp_flood *flood) {
  for (uint32_t i = 0; i < flood->dense_tiles.count; i++) {
    const vp_dense_tile *dense_tile = flood->dense_tiles.items[i];
    const vp_tile *tile = dense_tile->search_tile->tile;
    for (uint32_t node = 0; tile->unknown_cells && node < tile->node_count; node++) {
      if (dense_tile->field_cells[node].cost != VP_NOT_REACHED &&
          vp_plane_has(tile->unknown_cells, tile->cells[node])) {
        return true;
      }
    }
  }
  return false;
}

size_t vp_flood_size(const vp_flood *flood) {
  return vp_alloc_size(flood->moves.items) + vp_alloc_size(flood->sources.items) + vp_alloc_size(flood->now.items) +
         vp_alloc_size(flood->later.items) + vp_alloc_size(flood->distant.items) +
         vp_alloc_size(flood->candidates.items);
}

void vp_flood_free(vp_memory *memory, vp_flood *flood) {
  vp_map_free(memory, &flood->by_chunk);
  VP_DISCARD(memory, flood->dense_tiles);
  VP_DISCARD(memory, flood->moves);
  VP_DISCARD(memory, flood->sources);
  VP_DISCARD(memory, flood->now);
  VP_DISCARD(memory, flood->later);
  VP_DISCARD(memory, flood->distant);
  VP_DISCARD(memory, flood->candidates);
}
