/* The steps of an exact search, several cells at a time.
 *
 * One cell after another, each step waits for memory and for the step before it. But such a search takes every cell
 * whose estimate is below the answer, and takes again any that it has taken too soon, so the first few in the queue
 * can be taken together. Whatever is unusual is left to vp_quest_step(). */
#include "search/hops.h"
#include "search/states.h"

enum { MOST_BIDS = 64, LEVEL_DEPTH = VP_ONE / 2 };

/* A slot as a swathe needs it, with all of its states ready. */
typedef struct vp_yard {
  const uint32_t *rows, *lists, *pool;
  const vp_hop *hops;
  vp_state *states;
  vp_slot *slot;
  vp_pos corner;
  bool is_unusual;    /* it has goals or jumps */
  uint32_t unchecked; /* a cell that costs less than this is within all limits */
  struct vp_yard *near[VP_SPOT_SIDES];
} yard;

/* A way to a cell. */
typedef struct {
  vp_spot spot;
  yard *yard;
  vp_state *state;
  uint32_t parent, via;
} bid;

typedef struct {
  uint64_t item;
  yard *yard;
  vp_spot spot;
  uint32_t node;
  const uint32_t *list;
} taken_cell;

static const vp_hop *hops_of(vp_quest *quest, const vp_chart *chart) {
  vp_hop *hops = vp_arena_take(quest->memory, &quest->arena, chart->arc_count * sizeof *hops);
  for (uint32_t i = 0; hops && i < chart->arc_count; i++) hops[i] = vp_hop_of(&chart->arcs[i]);
  return hops;
}

/* The slot must have nodes, and have been entered. */
static bool open_yard(vp_quest *quest, vp_slot *slot) {
  const vp_chart *chart = slot->chart;
  for (uint32_t node = 0; node < chart->node_count; node += 64)
    if (!vp_ready_states(quest, slot, node)) return false;
  const vp_hop *hops = hops_of(quest, chart);
  yard *made = hops ? vp_arena_take(quest->memory, &quest->arena, sizeof *made) : NULL;
  if (!made) return false;
  *made = (yard){chart->rows,
                 chart->lists,
                 chart->pool,
                 hops,
                 slot->states,
                 slot,
                 slot->corner,
                 slot->goal_count || chart->jump_count,
                 slot->inside && !quest->prunes ? quest->tactics.max_cost + 1 : 0,
                 {NULL}};
  slot->yard = made->near[VP_OWN_SIDE] = made;
  return true;
}

/* NULL if the search has not been there yet, or without memory. */
static yard *link_yard(vp_quest *quest, yard *from, vp_spot spot) {
  if (vp_spot_side(spot) >= VP_NEAR_SIDES) return NULL;
  vp_slot *slot = vp_shelf_find(&quest->shelf, vp_chunk_of(vp_add(from->corner, vp_spot_pos(spot))));
  if (!slot || slot->pass != quest->pass || !slot->chart->rows || (!slot->yard && !open_yard(quest, slot))) return NULL;
  return from->near[vp_spot_side(spot)] = slot->yard;
}

static bool is_over_limits(vp_quest *quest, const bid *b) {
  return vp_quest_over_limits(quest, &(vp_label){.slot = b->yard->slot,
                                                 .cost = vp_spot_cost(b->spot),
                                                 .cell = (uint16_t)vp_spot_cell(b->spot),
                                                 .arrival = VP_BY_ARC});
}

static ALWAYS_INLINE bool accept_bids(vp_quest *quest, const bid *bids, uint64_t chosen) {
  if (!VP_RESERVE(quest->memory, quest->labels, (size_t)quest->labels.count + MOST_BIDS)) return false;
  vp_label *labels = quest->labels.items;
  for (; chosen; chosen &= chosen - 1) {
    const bid *b = &bids[vp_lowest_bit(chosen)];
    uint32_t cost = vp_spot_cost(b->spot), cell = vp_spot_cell(b->spot), fresh = quest->labels.count;
    if (cost >= b->state->best || (cost >= b->yard->unchecked && is_over_limits(quest, b))) continue;
    /* As vp_enqueue(), with no branch to mispredict. */
    labels[fresh].closed = true;
    uint32_t number = b->state->label < fresh ? b->state->label : fresh, is_spent = labels[number].closed;
    number ^= (number ^ fresh) & -is_spent;
    quest->labels.count = fresh + is_spent;
    *b->state = (vp_state){cost, number};
    VP_PREFETCH(b->yard->lists + (b->state - b->yard->states));
    labels[number] = (vp_label){.slot = b->yard->slot,
                                .cost = cost,
                                .parent = b->parent,
                                .via = b->via,
                                .cell = (uint16_t)cell,
                                .arrival = VP_BY_ARC};
    uint32_t estimate = cost + vp_compass_read(&quest->compass, vp_add(b->yard->corner, vp_local(cell)));
    if (!vp_queue_push(quest->memory, &quest->queue, vp_queue_item(estimate, number, false))) return false;
  }
  return true;
}

/* Among the cells whose estimate is the answer, one way should be followed to its end, and the others left. Which those
 * are is not known, so a level goes cell by cell once it has taken a fair share of all the work. */
static uint32_t width_at(vp_quest *quest, uint32_t estimate, uint64_t until) {
  vp_swathes *swathes = &quest->swathes;
  if (estimate > swathes->level) swathes->level = estimate + LEVEL_DEPTH, swathes->level_since = quest->steps;
  if (quest->steps - swathes->level_since >= swathes->level_since / 4) return 1;
  return until - quest->steps < VP_WIDEST_SWATHE ? (uint32_t)(until - quest->steps) : VP_WIDEST_SWATHE;
}

/* Takes cells from the queue, up to one that is unusual. */
static ALWAYS_INLINE uint32_t take_cells(vp_quest *quest, taken_cell *taken, uint64_t until, const bool counts_bits) {
  uint32_t count = 0, width = 0;
  while (!vp_queue_empty(&quest->queue)) {
    uint64_t item = vp_queue_pop(&quest->queue);
    vp_label *label = &quest->labels.items[vp_item_number(item)];
    if (label->closed) continue;
    yard *home = label->slot->yard;
    if (!home || home->is_unusual) {
      quest->swathes.left[quest->swathes.left_count++] = item;
      break;
    }
    uint32_t node = vp_row_node(home->rows[label->cell >> 4], label->cell & 15, counts_bits);
    label->closed = true;
    taken[count++] = (taken_cell){item, home, vp_spot_at(label->cell, label->cost), node, NULL};
    VP_PREFETCH(home->lists + node);
    VP_PREFETCH(home->states + node);
    VP_PREFETCH(home->rows + ((label->cell >> 4) + 16) % VP_CHUNK_ROWS);
    VP_PREFETCH(home->rows + ((label->cell >> 4) - 16u) % VP_CHUNK_ROWS);
    if (!width) width = width_at(quest, (uint32_t)(item >> 32), until);
    if (count == width || item >> 32 > quest->swathes.level) break;
  }
  for (uint32_t i = 0; i < count; i++) {
    taken[i].list = taken[i].yard->pool + taken[i].yard->lists[taken[i].node];
    VP_PREFETCH(taken[i].list);
  }
  return count;
}

static ALWAYS_INLINE bool follow_cells(vp_quest *quest, const taken_cell *taken, uint32_t count,
                                       const bool counts_bits) {
  bid bids[MOST_BIDS], *next = bids;
  uint64_t cheaper = 0, bit = 1;
  for (const taken_cell *from = taken; from < taken + count; from++) {
    yard *home = from->yard;
    uint32_t parent = vp_item_number(from->item);
    for (const uint32_t *number = from->list, *last = number + *number; number++ < last;) {
      vp_spot spot = from->spot + home->hops[*number];
      yard *to = home->near[vp_spot_side(spot)];
      if (!to && !(to = link_yard(quest, home, spot))) {
        quest->swathes.left[quest->swathes.left_count++] = from->item;
        quest->steps--;
        break;
      }
      uint32_t row = to->rows[vp_spot_row(spot)], x = vp_spot_x(spot);
      if (!(row >> x & 1)) continue;
      vp_state *state = &to->states[vp_row_node(row, x, counts_bits)];
      *next++ = (bid){spot, to, state, parent, *number};
      cheaper |= bit & -(uint64_t)(vp_spot_cost(spot) < state->best);
      if (bit *= 2) continue;
      if (!accept_bids(quest, bids, cheaper)) return false;
      next = bids, cheaper = 0, bit = 1;
    }
  }
  return accept_bids(quest, bids, cheaper);
}

static ALWAYS_INLINE vp_status mow(vp_quest *quest, uint64_t until, const bool counts_bits) {
  vp_swathes *swathes = &quest->swathes;
  while (!swathes->left_count) {
    if (quest->steps >= until || vp_queue_empty(&quest->queue)) return VP_OK;
    taken_cell taken[VP_WIDEST_SWATHE];
    uint32_t count = take_cells(quest, taken, until, counts_bits);
    quest->steps += count;
    if (!follow_cells(quest, taken, count, counts_bits)) return VP_NO_MEMORY;
  }
  quest->current = swathes->left[--swathes->left_count];
  vp_slot *slot = quest->labels.items[vp_item_number(quest->current)].slot;
  return slot->yard || open_yard(quest, slot) ? VP_OK : VP_NO_MEMORY;
}

static vp_status mow_portably(vp_quest *quest, uint64_t until) { return mow(quest, until, false); }
VP_COUNTING_BITS static vp_status mow_counting_bits(vp_quest *quest, uint64_t until) { return mow(quest, until, true); }

vp_status vp_quest_mow(vp_quest *quest, uint64_t until) {
  return (vp_counts_bits(quest->kind->world) ? mow_counting_bits : mow_portably)(quest, until);
}
