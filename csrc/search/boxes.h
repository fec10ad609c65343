/* The boxes of a volume as a search sees them: their states, and the strides that leave them. */
#ifndef VP_SEARCH_BOXES_H
#define VP_SEARCH_BOXES_H

#include "search/states.h"

/* A search touches few of a volume's cells, so their states come in pages, which are made when first used. */
enum { VP_PAGE_CELLS = 64 };

/* Stands for every page that has not been made, and is only read. */
extern const vp_state vp_blank_page[VP_PAGE_CELLS];
vp_state *vp_add_page(vp_quest *quest, vp_slot *slot, uint32_t cell);

/* The states of the box whose corner this is, or NULL without memory. */
static inline vp_state *vp_box_states(vp_quest *quest, vp_slot *slot, uint32_t corner) {
  vp_state *page = slot->pages ? slot->pages[corner / VP_PAGE_CELLS] : (vp_state *)vp_blank_page;
  if (page == vp_blank_page && !(page = vp_add_page(quest, slot, corner))) return NULL;
  return page + (size_t)(corner % VP_PAGE_CELLS) * quest->tactics.states;
}

/* The same for a cell or a box, in any slot. */
static inline vp_state *vp_states_of(vp_quest *quest, vp_slot *slot, uint32_t corner, uint32_t node) {
  if (vp_slot_has_boxes(slot)) return vp_box_states(quest, slot, corner);
  return vp_ready_states(quest, slot, node) ? &slot->states[(size_t)node * quest->tactics.states] : NULL;
}

/* Halves a box that holds a goal until the cell lies in a part that does not, or stands alone. */
uint32_t vp_split_at_goals(const vp_quest *quest, const vp_slot *slot, uint32_t cell, uint32_t span);

static inline uint32_t vp_span_at(const vp_quest *quest, const vp_slot *slot, uint32_t cell) {
  uint32_t span = slot->chart->levels[vp_level_index(cell)];
  return slot->goal_count && span ? vp_split_at_goals(quest, slot, cell, span) : span;
}

/* How often a move along one axis is repeated to leave a box. */
static inline int32_t vp_steps_out(int32_t at, int32_t by, int32_t mask) {
  int32_t room = (by > 0 ? ~at : at) & mask;
  return !by ? VP_CHUNK : 1 + (by == 1 || by == -1 ? room : room / vp_abs(by));
}

static inline int32_t vp_stride_of(vp_pos at, const vp_arc *arc, uint32_t span) {
  if (!span) return 1;
  vp_pos masks = vp_local(span);
  return vp_min(vp_min(vp_steps_out(at.x, arc->dx, masks.x), vp_steps_out(at.y, arc->dy, masks.y)),
                vp_steps_out(at.z, arc->dz, masks.z));
}

/* plain_strides.c */
vp_status vp_quest_plain_strides(vp_quest *quest, uint32_t number, const vp_label *from, uint32_t node);

#endif
