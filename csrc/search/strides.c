/* The search's steps from a box of a volume, and from any cell for an agent that edits. */
#include "search/boxes.h"

enum {
  EDITS_RECALLED = 12,
  ASTRAY = 10,        /* the depth that an edit adds if it leads no nearer */
  DUE_WITHIN = VP_ONE /* edits this near the queue's best are not worth putting off */
};

/* A label that is being expanded. */
typedef struct {
  vp_label from;
  uint32_t number;
  vp_pos at;
  uint32_t due, later;       /* edits whose keys are over the first are put off; the least of those keys */
  vp_footprints *footprints; /* listed when first needed */
  bool has_footprints;
} outset;

static inline vp_pos stride_end(vp_pos at, const vp_arc *arc, int32_t times) {
  return vp_add(at, vp_at(times * arc->dx, times * arc->dy, times * arc->dz));
}

static inline uint32_t estimate_at(const vp_quest *quest, const outset *o, vp_pos local) {
  return vp_compass_read(&quest->compass, vp_add(o->from.slot->corner, local));
}

static inline bool puts_off(outset *o, uint32_t key) {
  if (key <= o->due) return false;
  if (key < o->later) o->later = key;
  return true;
}

static uint32_t facing_of(const vp_arc *arc) {
  return arc->dx ? arc->dx < 0 : arc->dz ? 2u + (arc->dz < 0) : 4u + (arc->dy < 0);
}

/* Whether a way to a cell of the same chunk is sure to be no better than one that is known. */
static inline bool is_outdone(const vp_quest *quest, const vp_slot *slot, uint32_t cell, uint32_t cost) {
  if (!slot->pages || slot->goal_count) return false;
  uint32_t corner = cell & ~slot->chart->levels[vp_level_index(cell)];
  const vp_state *page = slot->pages[corner / VP_PAGE_CELLS];
  return page != vp_blank_page && cost >= page[(size_t)(corner % VP_PAGE_CELLS) * quest->tactics.states].best;
}

/* A search for a short cut need not say why it failed, so it can tell this without a chart. */
static inline bool is_too_dear(const vp_quest *quest, const outset *o, vp_pos to, uint32_t cost) {
  return quest->tactics.cutting &&
         cost + vp_compass_read(&quest->true_compass, vp_add(o->from.slot->corner, to)) > quest->tactics.max_cost;
}

static bool is_shunned(const vp_quest *quest, outset *o, const vp_arc *arc) {
  vp_pos pos = vp_label_pos(&o->from);
  if (vp_is_banned(&quest->tactics, pos, vp_add(pos, vp_arc_offset(arc)))) return true;
  if (!o->from.since_edit) return false;
  if (!o->has_footprints) vp_footprints_of(quest, o->number, o->footprints);
  o->has_footprints = true;
  return vp_footprints_bar(o->footprints, &quest->kind->rules, pos, arc);
}

static vp_status follow_arcs(vp_quest *quest, outset *o, uint32_t node) {
  const vp_label *from = &o->from;
  const vp_chart *chart = from->slot->chart;
  uint32_t left_before = estimate_at(quest, o, o->at);
  VP_EACH_ARC(via, chart, node) {
    const vp_arc *arc = &chart->arcs[*via];
    bool places = arc->edit == VP_EDIT_PLACE, reshapes = places || arc->edit == VP_EDIT_DIG;
    if (from->resumed && !reshapes) continue;
    int32_t times = vp_stride_of(o->at, arc, from->span);
    vp_pos to = stride_end(o->at, arc, times);
    uint32_t cell = vp_index_of(to), depth = 0,
             cost = vp_add_cost(from->cost, (uint64_t)times * (arc->cost + (places ? quest->tactics.surcharge : 0)));
    /* What is put off must not depend on the states, which differ when an interrupted step is repeated. */
    bool outdone = vp_is_local(to) && is_outdone(quest, from->slot, cell, cost);
    if (outdone && (!reshapes || from->resumed)) continue;
    if (is_too_dear(quest, o, to, cost)) continue;
    if (reshapes) {
      uint32_t left = estimate_at(quest, o, to);
      if (quest->tactics.cutting)
        depth = (uint32_t)vp_min(from->depth + times * (left < left_before ? 1 : ASTRAY), UINT8_MAX);
      if (puts_off(o, cost + left + depth * VP_ONE) || outdone) continue;
    }
    if (is_shunned(quest, o, arc)) {
      quest->shunned = true;
      continue;
    }
    vp_label label = {.cost = cost, .parent = o->number, .via = *via, .cell = (uint16_t)cell, .arrival = VP_BY_ARC};
    label.blocks = from->blocks + (places ? (uint32_t)times : 0);
    label.depth = (uint8_t)depth;
    label.since_edit = reshapes ? 1 : from->since_edit && from->since_edit < EDITS_RECALLED ? from->since_edit + 1 : 0;
    VP_TRY(vp_shelf_near(&quest->shelf, quest->runner, from->slot, to, &label.slot));
    VP_TRY(vp_quest_reach(quest, &label, facing_of(arc)));
  }
  return VP_OK;
}

/* Queues a copy of the label, to make the edits that were put off once their turn comes. */
static vp_status come_back(vp_quest *quest, const outset *o) {
  vp_label *copy = vp_enqueue(quest, &(vp_state){.label = VP_NO_LABEL}, o->later);
  if (!copy) return VP_NO_MEMORY;
  *copy = o->from;
  copy->closed = false;
  copy->resumed = true;
  return VP_OK;
}

vp_status vp_quest_stride(vp_quest *quest, uint32_t number, const vp_label *from, uint32_t node) {
  const vp_tactics *tactics = &quest->tactics;
  if (!tactics->reopens && !from->since_edit) {
    vp_state *state = vp_states_of(quest, from->slot, from->cell & ~from->span, node);
    if (!state) return VP_NO_MEMORY;
    state->best = 0;
  }
  quest->strode |= from->span > 0;
  if (!tactics->ban_count && !quest->prunes && !vp_rules_reshape(&quest->kind->rules))
    return vp_quest_plain_strides(quest, number, from, node);
  vp_footprints footprints;
  outset o = {*from, number, vp_local(from->cell), UINT32_MAX, UINT32_MAX, &footprints, false};
  /* A step that a jump interrupts is repeated, and must not leave two copies. */
  if (!from->resumed && !from->slot->chart->jump_count) o.due = vp_capped((quest->current >> 32) + DUE_WITHIN);
  VP_TRY(follow_arcs(quest, &o, node));
  return o.later == UINT32_MAX ? VP_OK : come_back(quest, &o);
}
