/* Keeps the best way to each box, and to each cell that the plain steps do not settle by themselves. */
#include "search/boxes.h"

enum { PAGES = VP_CHUNK_CELLS / VP_PAGE_CELLS };

#define FOUR(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
const vp_state vp_blank_page[VP_PAGE_CELLS] = {FOUR(FOUR(FOUR({UINT32_MAX, VP_NO_LABEL})))};

vp_state *vp_add_page(vp_quest *quest, vp_slot *slot, uint32_t cell) {
  size_t size = sizeof(vp_state) * VP_PAGE_CELLS * quest->tactics.states;
  if (!slot->pages) {
    slot->pages = vp_arena_take(quest->memory, &quest->arena, PAGES * sizeof(vp_state *));
    if (!slot->pages) return NULL;
    for (uint32_t i = 0; i < PAGES; i++) slot->pages[i] = (vp_state *)vp_blank_page;
  }
  vp_state *page = vp_arena_take(quest->memory, &quest->arena, size);
  return page ? slot->pages[cell / VP_PAGE_CELLS] = memset(page, 0xff, size) : NULL;
}

static bool touches_a_goal(const vp_quest *quest, const vp_slot *slot, uint32_t cell, uint32_t span) {
  return !vp_compass_clearance(&quest->compass, vp_box_shift(vp_box_round_cell(cell, span), slot->corner));
}

uint32_t vp_split_at_goals(const vp_quest *quest, const vp_slot *slot, uint32_t cell, uint32_t span) {
  for (uint32_t edge = VP_CHUNK / 2; span && touches_a_goal(quest, slot, cell, span); edge /= 2)
    span &= (edge - 1) * 0x111;
  return span;
}

vp_status vp_quest_reach_cell(vp_quest *quest, const vp_label *label, uint32_t node, uint32_t facing) {
  vp_slot *slot = label->slot;
  uint32_t span = vp_slot_has_boxes(slot) ? vp_span_at(quest, slot, label->cell) : 0, states = quest->tactics.states;
  vp_state *unhindered = vp_states_of(quest, slot, label->cell & ~span, node);
  if (!unhindered) return VP_NO_MEMORY;
  vp_state *state = unhindered + (!label->since_edit || states == 1 ? 0 : states == VP_FACINGS ? 1 + facing : 1);
  if (label->cost >= state->best || label->cost >= unhindered->best) return VP_OK;
  uint32_t estimate = label->cost + vp_compass_read(&quest->compass, vp_label_pos(label)) + label->depth * VP_ONE,
           score = span ? estimate : label->cost;
  if (score >= state->best || score >= unhindered->best || vp_quest_over_limits(quest, label)) return VP_OK;
  if (state->label != VP_NO_LABEL && quest->labels.items[state->label].closed && !quest->tactics.reopens) return VP_OK;
  state->best = score;
  vp_label *queued = vp_enqueue(quest, state, estimate);
  if (!queued) return VP_NO_MEMORY;
  *queued = *label;
  queued->span = (uint16_t)span;
  return VP_OK;
}
