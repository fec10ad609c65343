#include "search/flood.h"

#include <string.h>

enum {
  ROUNDS_AHEAD = 8, /* a cell that is dearer than so many rounds waits in the heap */
  NODE_BITS = 12,
  MOST_BASINS = 1 << (32 - NODE_BITS) /* that the heap's keys can tell apart */
};

static const uint32_t NO_ROWS[VP_CHUNK_ROWS];

static vp_memory *memory_of(const vp_flood *flood) { return &flood->kind->world->memory; }

/* The cost of the cheapest move. One that is nearly free would leave the rounds nearly empty. */
static uint32_t stride_of(const vp_rules *rules) {
  uint32_t least = VP_COST_CEILING;
  for (uint32_t i = 0; i < rules->ways.count; i++)
    if (rules->ways.items[i].cost < least) least = rules->ways.items[i].cost;
  return least > VP_ONE / 2 ? least : VP_ONE / 2;
}

void vp_flood_begin(vp_flood *flood, vp_kind *kind, vp_shelf *shelf, uint32_t max_cost, vp_box within) {
  flood->kind = kind;
  flood->shelf = shelf;
  flood->max_cost = max_cost;
  flood->within = within;
  flood->stride = stride_of(&kind->rules);
  flood->by_chunk.stride = sizeof(vp_basin_entry);
  vp_map_clear(memory_of(flood), &flood->by_chunk);
  flood->chunks = vp_no_box();
  flood->cut = VP_LIMIT_NONE;
  flood->basins.count = flood->moves.count = flood->sources.count = 0;
  flood->now.count = flood->later.count = flood->distant.count = flood->bids.count = 0;
  flood->sifted = flood->round_end = flood->least_later = flood->batch_count = flood->batch_done = 0;
}

/* ---- Basins ---- */

/* Charts have much the same arcs, and few moves stay in the readers' cache. There must be room for one more. */
static uint32_t move_of(vp_flood *flood, const vp_arc *arc) {
  uint32_t *known =
      &flood->known_moves[(arc->way * 5u + (uint32_t)arc->dy + (arc->cost * 0x9E3779B1u >> 25)) % VP_KNOWN_MOVES];
  const vp_flood_move *move = &flood->moves.items[*known < flood->moves.count ? *known : 0];
  if (*known < flood->moves.count && move->way == arc->way && move->to.y == -arc->dy && move->cost == arc->cost &&
      !move->is_link)
    return *known;
  flood->moves.items[flood->moves.count] = (vp_flood_move){
      vp_at(-arc->dx, -arc->dy, -arc->dz), arc->cost, flood->kind->rules.ways.items[arc->way].action, arc->way, false};
  return *known = flood->moves.count++;
}

static void list_moves(vp_flood *flood, vp_basin *basin) {
  const vp_chart *chart = basin->slot->chart;
  vp_hop *hops = (vp_hop *)(void *)(basin->marks + chart->node_count);
  uint32_t *moves = (uint32_t *)(hops + chart->arc_count);
  for (uint32_t i = 0; i < chart->arc_count; i++)
    hops[i] = vp_hop_of(&chart->arcs[i]), moves[i] = move_of(flood, &chart->arcs[i]);
  basin->hops = hops;
  basin->moves = moves;
  basin->first_jump = flood->moves.count;
  for (uint32_t i = 0; i < chart->jump_count; i++) {
    const vp_jump *jump = &chart->jumps[i];
    flood->moves.items[flood->moves.count++] = (vp_flood_move){
        vp_add(basin->slot->corner, vp_local(chart->cells[jump->node])), jump->cost, jump->action, 0, true};
  }
}

static vp_basin *add_basin(vp_flood *flood, vp_slot *slot) {
  vp_memory *memory = memory_of(flood);
  const vp_chart *chart = slot->chart;
  vp_pos chunk = vp_chunk_of(slot->corner);
  vp_basin *basin = vp_arena_take(memory, &flood->shelf->arena,
                                  sizeof *basin + chart->node_count * sizeof(vp_mark) +
                                      chart->arc_count * (sizeof(vp_hop) + sizeof(uint32_t)));
  if (!basin || flood->basins.count == MOST_BASINS ||
      !VP_RESERVE(memory, flood->moves, (size_t)flood->moves.count + chart->arc_count + chart->jump_count) ||
      !VP_RESERVE(memory, flood->basins, (size_t)flood->basins.count + 1))
    return NULL;
  vp_basin_entry *entry = vp_map_add(memory, &flood->by_chunk, chunk, 1);
  if (!entry) return NULL;
  *basin = (vp_basin){.slot = slot,
                      .number = flood->basins.count,
                      .lists = chart->lists,
                      .pool = chart->pool,
                      .rows = chart->rows ? chart->rows : NO_ROWS,
                      .jump_count = chart->jump_count,
                      .unchecked = vp_box_holds(flood->within, vp_chunk_box(chunk)) ? flood->max_cost + 1 : 0};
  for (uint32_t node = 0; node < chart->node_count; node += 16) VP_PREFETCH(chart->lists + node);
  list_moves(flood, basin);
  memset(basin->marks, 0xff, chart->node_count * sizeof(vp_mark));
  flood->chunks = vp_box_join(flood->chunks, (vp_box){chunk, chunk});
  entry->rows = basin->rows;
  for (size_t z = 0; z < VP_CHUNK; z++)
    entry->slices[z] = (uint8_t)((basin->rows[VP_CHUNK * z] >> 16) / VP_SLICE_GRAIN);
  return entry->basin = flood->basins.items[flood->basins.count++] = basin->near[VP_OWN_SIDE] = basin;
}

static vp_status fetch_basin(vp_flood *flood, vp_pos pos, vp_basin **basin) {
  const vp_basin_entry *entry = vp_map_find(&flood->by_chunk, vp_chunk_of(pos));
  if (entry) return *basin = entry->basin, VP_OK;
  vp_slot *slot;
  VP_TRY(vp_shelf_fetch(flood->shelf, flood->runner, vp_chunk_of(pos), &slot));
  *basin = add_basin(flood, slot);
  return *basin ? VP_OK : VP_NO_MEMORY;
}

/* ---- Marking ---- */

static inline uint32_t node_of(vp_spot spot) { return (uint32_t)spot >> VP_SPOT_NODE_SHIFT; }

static inline vp_front_cell front_cell(vp_basin *basin, vp_spot spot, uint32_t node) {
  return (vp_front_cell){
      (spot & ((uint64_t)UINT32_MAX << 32 | VP_SPOT_CELL)) | (VP_SPOT_HOME | node << VP_SPOT_NODE_SHIFT), basin};
}

static vp_pos pos_of(const vp_basin *basin, vp_spot spot) {
  return vp_add(basin->slot->corner, vp_local(vp_spot_cell(spot)));
}

vp_status vp_flood_seed(vp_flood *flood, vp_runner *runner, vp_pos pos) {
  vp_basin *basin;
  flood->runner = runner;
  VP_TRY(fetch_basin(flood, pos, &basin));
  uint32_t cell = vp_index_of(pos), node = vp_node_at(basin->slot->chart, cell);
  if (node == VP_NO_NODE || !basin->marks[node].cost) return VP_OK;
  basin->marks[node].cost = 0;
  return VP_PUSH(memory_of(flood), flood->sources, pos) &&
                 VP_PUSH(memory_of(flood), flood->later, front_cell(basin, vp_spot_at(cell, 0), node))
             ? VP_OK
             : VP_NO_MEMORY;
}

/* Whether a bid is within the limits after all. */
static bool is_allowed(vp_flood *flood, const vp_bid *bid) {
  vp_limit limit = !bid->basin->unchecked && !vp_box_has(flood->within, pos_of(bid->basin, bid->spot)) ? VP_LIMIT_WITHIN
                   : vp_spot_cost(bid->spot) > flood->max_cost ? VP_LIMIT_MAX_COST
                                                               : VP_LIMIT_NONE;
  if (!flood->cut && vp_spot_cost(bid->spot) < bid->basin->marks[bid->node].cost) flood->cut = limit;
  return !limit;
}

static bool accept_distant(vp_flood *flood, const vp_bid *bid) {
  vp_mark *mark = &bid->basin->marks[bid->node];
  if (vp_spot_cost(bid->spot) >= mark->cost) return true;
  *mark = (vp_mark){vp_spot_cost(bid->spot), bid->move};
  return vp_heap_push(memory_of(flood), &flood->distant,
                      (uint64_t)mark->cost << 32 | bid->basin->number << NODE_BITS | bid->node);
}

static bool accept_bids(vp_flood *flood) {
  if (!VP_RESERVE(memory_of(flood), flood->later, (size_t)flood->later.count + flood->bids.count)) return false;
  vp_front_cell *later = flood->later.items + flood->later.count;
  uint64_t horizon = flood->round_end + (uint64_t)ROUNDS_AHEAD * flood->stride;
  uint32_t least = flood->least_later;
  for (const vp_bid *bid = flood->bids.items, *end = bid + flood->bids.count; bid < end; bid++) {
    uint32_t cost = vp_spot_cost(bid->spot);
    if (cost >= bid->basin->unchecked && !is_allowed(flood, bid)) continue;
    if (cost >= horizon) {
      if (!accept_distant(flood, bid)) return false;
      continue;
    }
    vp_mark *mark = &bid->basin->marks[bid->node], old = *mark;
    uint32_t better = cost < old.cost;
    *later = front_cell(bid->basin, bid->spot, bid->node);
    later += better;
    /* Which useless bids are made depends on the room for them, so they must not move the next round. */
    least = (cost | (better - 1)) < least ? cost : least;
    *mark = (vp_mark){cost < old.cost ? cost : old.cost, old.move ^ ((old.move ^ bid->move) & -better)};
  }
  flood->later.count = (uint32_t)(later - flood->later.items);
  flood->least_later = least;
  flood->bids.count = 0;
  return true;
}

/* ---- Following arcs ---- */

static vp_status bid_for(vp_flood *flood, vp_basin *basin, vp_pos pos, uint32_t cost, uint32_t move) {
  uint32_t cell = vp_index_of(pos), node = vp_node_at(basin->slot->chart, cell);
  return node == VP_NO_NODE ||
                 VP_PUSH(memory_of(flood), flood->bids, (vp_bid){vp_spot_at(cell, cost), basin, node, move})
             ? VP_OK
             : VP_NO_MEMORY;
}

/* Follows the arcs and jumps of any cell, and fetches the basins that they lead to. A bid that is made again after an
 * interruption is turned down. */
static vp_status follow_all(vp_flood *flood, vp_front_cell from) {
  const vp_chart *chart = from.basin->slot->chart;
  uint32_t node = node_of(from.spot), cost = vp_spot_cost(from.spot);
  VP_EACH_ARC(number, chart, node) {
    vp_pos pos = vp_add(pos_of(from.basin, from.spot), vp_arc_offset(&chart->arcs[*number]));
    uint32_t side = vp_spot_side(from.spot + from.basin->hops[*number]);
    vp_basin *far = NULL, **basin = side < VP_NEAR_SIDES ? &from.basin->near[side] : &far;
    if (!*basin) VP_TRY(fetch_basin(flood, pos, basin));
    VP_TRY(bid_for(flood, *basin, pos, cost + chart->arcs[*number].cost, from.basin->moves[*number]));
  }
  for (uint32_t i = 0; i < chart->jump_count; i++) {
    const vp_jump *jump = &chart->jumps[i];
    vp_basin *basin;
    if (jump->node != node) continue;
    VP_TRY(fetch_basin(flood, jump->far, &basin));
    uint32_t target = vp_node_at(basin->slot->chart, vp_index_of(jump->far));
    if (target != VP_NO_NODE && vp_node_stays(&flood->kind->rules, basin->slot->chart, target))
      VP_TRY(bid_for(flood, basin, jump->far, cost + jump->cost, from.basin->first_jump + i));
  }
  return VP_OK;
}

/* Goes through the batch as far as the first cell that needs follow_all(). */
static ALWAYS_INLINE void follow_hops(vp_flood *flood, const bool counts_bits) {
  vp_bid *bid = flood->bids.items + flood->bids.count, *room_end = flood->bids.items + flood->bids.capacity;
  const vp_front_cell *from = flood->batch + flood->batch_done, *end = flood->batch + flood->batch_count;
  const uint32_t *lists[VP_FLOOD_BATCH], **list = lists;
  for (const vp_front_cell *cell = from; cell < end; cell++) {
    lists[cell - from] = cell->basin->pool + cell->basin->lists[node_of(cell->spot)];
    VP_PREFETCH(lists[cell - from]);
  }
  for (; from < end; from++) {
    const vp_basin *home = from->basin;
    const vp_hop *hops = home->hops;
    vp_spot start = from->spot;
    const uint32_t *moves = home->moves;
    const uint32_t *number = *list++, *last = number + *number;
    if (home->jump_count || (char *)room_end - (char *)bid < (ptrdiff_t)(*number * sizeof *bid)) break;
    vp_bid *first_bid = bid;
    while (number++ < last) {
      vp_spot spot = start + hops[*number];
      vp_basin *basin = home->near[vp_spot_side(spot)];
      uint32_t x = vp_spot_x(spot), row;
      if (!basin || !((row = basin->rows[vp_spot_row(spot)]) >> x & 1)) {
        bid = first_bid;
        goto stop;
      }
      uint32_t node = vp_row_node(row, x, counts_bits);
      *bid = (vp_bid){spot, basin, node, moves[*number]};
      bid += vp_spot_cost(spot) < basin->marks[node].cost;
    }
  }
stop:
  flood->bids.count = (uint32_t)(bid - flood->bids.items);
  flood->batch_done = (uint32_t)(from - flood->batch);
}

static void follow_hops_portably(vp_flood *flood) { follow_hops(flood, false); }
VP_COUNTING_BITS static void follow_hops_counting_bits(vp_flood *flood) { follow_hops(flood, true); }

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
  if (!VP_RESERVE(memory_of(flood), flood->later, (size_t)flood->later.count + most)) return false;
  const vp_front_cell *cell = flood->now.items + flood->sifted, *end = cell + most;
  vp_front_cell *due = flood->batch, *later = flood->later.items + flood->later.count;
  uint32_t round_end = flood->round_end;
  for (; cell < end; cell++) {
    uint32_t cost = vp_spot_cost(cell->spot), stands = cost == cell->basin->marks[node_of(cell->spot)].cost;
    VP_PREFETCH(cell->basin->lists + node_of(cell->spot));
    const uint32_t *rows = cell->basin->rows, row = vp_spot_row(cell->spot);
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
  if (flood->later.count && round_end < flood->least_later) flood->least_later = round_end;
  return true;
}

static void take_distant(vp_flood *flood, uint32_t most) {
  while (most-- && least_distant(flood) < flood->round_end) {
    uint64_t key = vp_heap_pop(&flood->distant);
    uint32_t cost = (uint32_t)(key >> 32), node = (uint32_t)key % (1 << NODE_BITS);
    vp_basin *basin = flood->basins.items[(uint32_t)key >> NODE_BITS];
    if (cost == basin->marks[node].cost)
      flood->batch[flood->batch_count++] = front_cell(basin, vp_spot_at(basin->slot->chart->cells[node], cost), node);
  }
}

static bool choose_batch(vp_flood *flood, uint32_t most) {
  if (flood->sifted == flood->now.count && least_distant(flood) >= flood->round_end) begin_round(flood);
  uint32_t left = flood->now.count - flood->sifted;
  if (left) return sift(flood, left < most ? left : most);
  take_distant(flood, most);
  return true;
}

vp_status vp_flood_spread(vp_flood *flood, vp_runner *runner, uint32_t most, uint64_t *steps) {
  flood->runner = runner;
  if (!VP_RESERVE(memory_of(flood), flood->bids, (size_t)VP_FLOOD_BATCH) ||
      (!flood->batch_count && !choose_batch(flood, most)))
    return VP_NO_MEMORY;
  while (flood->batch_done < flood->batch_count) {
    (vp_counts_bits(flood->kind->world) ? follow_hops_counting_bits : follow_hops_portably)(flood);
    if (flood->batch_done == flood->batch_count) break;
    VP_TRY(follow_all(flood, flood->batch[flood->batch_done]));
    flood->batch_done++;
  }
  *steps += flood->batch_count;
  flood->batch_count = flood->batch_done = 0;
  return accept_bids(flood) ? VP_OK : VP_NO_MEMORY;
}

/* ---- The whole ---- */

uint32_t vp_flood_count(const vp_flood *flood) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < flood->basins.count; i++) {
    const vp_basin *basin = flood->basins.items[i];
    for (uint32_t node = 0; node < basin->slot->chart->node_count; node++)
      count += basin->marks[node].cost != VP_UNMARKED;
  }
  return count;
}

bool vp_flood_in_doubt(const vp_flood *flood) {
  for (uint32_t i = 0; i < flood->basins.count; i++) {
    const vp_basin *basin = flood->basins.items[i];
    const vp_chart *chart = basin->slot->chart;
    for (uint32_t node = 0; chart->doubts && node < chart->node_count; node++)
      if (basin->marks[node].cost != VP_UNMARKED && vp_plane_has(chart->doubts, chart->cells[node])) return true;
  }
  return false;
}

size_t vp_flood_size(const vp_flood *flood) {
  return vp_block_size(flood->moves.items) + vp_block_size(flood->sources.items) + vp_block_size(flood->now.items) +
         vp_block_size(flood->later.items) + vp_block_size(flood->distant.items) + vp_block_size(flood->bids.items);
}

void vp_flood_free(vp_memory *memory, vp_flood *flood) {
  vp_map_free(memory, &flood->by_chunk);
  VP_DISCARD(memory, flood->basins);
  VP_DISCARD(memory, flood->moves);
  VP_DISCARD(memory, flood->sources);
  VP_DISCARD(memory, flood->now);
  VP_DISCARD(memory, flood->later);
  VP_DISCARD(memory, flood->distant);
  VP_DISCARD(memory, flood->bids);
}
