/* The best way so far to each cell or box, for the steps that start from those. */
#ifndef VP_SEARCH_STATES_H
#define VP_SEARCH_STATES_H

#include <string.h>

#include "search/quest.h"

/* A search touches few of a volume's 4,096 nodes, so their states are cleared when first used. */
static inline bool vp_clear_states(vp_quest *quest, vp_slot *slot, uint32_t node) {
  size_t page = (size_t)64 * quest->tactics.states;
  if (!slot->states)
    slot->states =
        vp_arena_take(quest->memory, &quest->arena, (slot->chart->node_count + 63) / 64 * page * sizeof *slot->states);
  if (!slot->states) return false;
  memset(slot->states + node / 64 * page, 0xff, page * sizeof *slot->states);
  slot->cleared |= (uint64_t)1 << node / 64;
  return true;
}

static inline bool vp_ready_states(vp_quest *quest, vp_slot *slot, uint32_t node) {
  return slot->cleared >> node / 64 & 1 || vp_clear_states(quest, slot, node);
}

/* Gives the label to fill in, or NULL. One that has not been expanded has no children, and is used again. */
static inline vp_label *vp_enqueue(vp_quest *quest, vp_state *state, uint32_t estimate) {
  if (state->label == VP_NO_LABEL || quest->labels.items[state->label].closed) {
    if (!VP_RESERVE(quest->memory, quest->labels, (size_t)quest->labels.count + 1)) return NULL;
    state->label = quest->labels.count++;
  }
  return vp_queue_push(quest->memory, &quest->queue, vp_queue_item(estimate, state->label, false))
             ? &quest->labels.items[state->label]
             : NULL;
}

static inline bool vp_is_banned(const vp_tactics *tactics, vp_pos from, vp_pos to) {
  for (uint32_t i = 0; i < tactics->ban_count; i++)
    if (vp_same(tactics->bans[i].from, from) && vp_same(tactics->bans[i].to, to)) return true;
  return false;
}

static inline uint32_t vp_add_cost(uint32_t cost, uint64_t more) {
  return cost + more > VP_COST_CEILING ? VP_COST_CEILING + 1 : (uint32_t)(cost + more);
}

#endif
