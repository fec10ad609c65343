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
  uint32_t due, later; /* edits whose keys are over the first are put off; the least of those keys */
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

static vp_status follow_arcs(vp_quest *quest, outset *o, uint32_t node) {
  const vp_label *from = &o->from;
  const vp_chart *chart = from->slot->chart;
  vp_pos pos = vp_label_pos(from);
  uint32_t left_before = estimate_at(quest, o, o->at);
  vp_footprints footprints;
  if (from->since_edit) vp_footprints_of(quest, o->number, &footprints);
  VP_EACH_ARC(via, chart, node) {
    const vp_arc *arc = &chart->arcs[*via];
    int32_t times = vp_stride_of(o->at, arc, from->span);
    vp_pos to = stride_end(o->at, arc, times);
    bool places = arc->edit == VP_EDIT_PLACE, reshapes = places || arc->edit == VP_EDIT_DIG;
    vp_label label = {.parent = o->number, .via = *via, .cell = (uint16_t)vp_index_of(to), .arrival = VP_BY_ARC};
    label.cost = vp_add_cost(from->cost, (uint64_t)times * (arc->cost + (places ? quest->tactics.surcharge : 0)));
    if (reshapes) {
      uint32_t left = estimate_at(quest, o, to);
      label.depth = (uint8_t)vp_min(from->depth + times * (left < left_before ? 1 : ASTRAY), UINT8_MAX);
      if (puts_off(o, label.cost + left + label.depth * quest->tactics.reluctance)) continue;
    }
    if ((from->since_edit && vp_footprints_bar(&footprints, &quest->kind->rules, pos, arc)) ||
        vp_is_banned(&quest->tactics, pos, vp_add(pos, vp_arc_offset(arc)))) {
      quest->shunned = true;
      continue;
    }
    label.blocks = from->blocks + (places ? (uint32_t)times : 0);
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
  outset o = {*from, number, vp_local(from->cell), UINT32_MAX, UINT32_MAX};
  /* A step that a jump interrupts is repeated, and must not leave two copies. */
  if (!from->resumed && !from->slot->chart->jump_count) o.due = vp_capped((quest->current >> 32) + DUE_WITHIN);
  VP_TRY(follow_arcs(quest, &o, node));
  return o.later == UINT32_MAX ? VP_OK : come_back(quest, &o);
}
