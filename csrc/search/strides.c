/* The search's steps from a box of a volume, and from any cell for an agent that edits. */
#include "search/states.h"

enum { EDITS_RECALLED = 12 };

/* Boxes are taken no larger than their distance from a goal, so that strides shorten as they close in. */
static uint32_t span_at(const vp_quest *quest, const vp_slot *slot, uint32_t cell) {
  if (slot->by_cells || !slot->chart->levels) return 0;
  uint32_t span = slot->chart->levels[vp_level_index(cell)];
  if (slot->far_from_goals) return span;
  uint32_t cube = 0;
  for (uint32_t edge = 2; span & ~cube; cube = (edge - 1) * 0x111, edge *= 2)
    if (vp_compass_clearance(&quest->compass, vp_box_shift(vp_box_round_cell(cell, (edge - 1) * 0x111), slot->corner)) <
        edge)
      break;
  return span & cube;
}

static inline vp_state *state_of(const vp_quest *quest, const vp_label *label, uint32_t node, uint32_t facing) {
  uint32_t states = quest->tactics.states;
  return &label->slot->states[node * states + (!label->since_edit || states == 1 ? 0
                                               : states == VP_FACINGS            ? 1 + facing
                                                                                 : 1)];
}

vp_status vp_quest_reach_cell(vp_quest *quest, const vp_label *label, uint32_t node, uint32_t facing) {
  vp_slot *slot = label->slot;

  uint32_t span = span_at(quest, slot, label->cell);
  if (span) node = vp_node_at(slot->chart, label->cell & ~span);
  if (!vp_ready_states(quest, slot, node)) return VP_NO_MEMORY;
  vp_state *state = state_of(quest, label, node, facing),
           *unhindered = &slot->states[(size_t)node * quest->tactics.states];
  if (label->cost >= state->best || label->cost >= unhindered->best) return VP_OK;
  uint32_t estimate = label->cost + vp_compass_read(&quest->compass, vp_label_pos(label)),
           score = span ? estimate : label->cost;
  if (score >= state->best || vp_quest_over_limits(quest, label)) return VP_OK;
  if (state->label != VP_NO_LABEL && quest->labels.items[state->label].closed && !quest->tactics.reopens) return VP_OK;
  state->best = score;
  vp_label *queued = vp_enqueue(quest, state, estimate);
  if (!queued) return VP_NO_MEMORY;
  *queued = *label;
  queued->span = (uint16_t)span;
  return VP_OK;
}

static int32_t steps_out(int32_t at, int32_t by, int32_t low, int32_t high) {
  return by > 0 ? (high - at) / by + 1 : by < 0 ? (at - low) / -by + 1 : VP_CHUNK;
}

/* How often an arc is repeated to leave a box. */
static int32_t stride_of(vp_pos at, const vp_arc *arc, vp_box box) {
  int32_t x = steps_out(at.x, arc->dx, box.min.x, box.max.x), y = steps_out(at.y, arc->dy, box.min.y, box.max.y);
  return vp_min(vp_min(x, y), steps_out(at.z, arc->dz, box.min.z, box.max.z));
}

static uint32_t facing_of(const vp_arc *arc) {
  return arc->dx ? arc->dx < 0 : arc->dz ? 2u + (arc->dz < 0) : 4u + (arc->dy < 0);
}

vp_status vp_quest_stride(vp_quest *quest, uint32_t number, const vp_label *from, uint32_t node) {
  const vp_chart *chart = from->slot->chart;
  vp_pos at = vp_local(from->cell), pos = vp_label_pos(from);
  vp_box box = vp_box_round_cell(from->cell, from->span);
  vp_footprints footprints;
  if (from->since_edit) vp_footprints_of(quest, number, &footprints);
  quest->strode |= from->span > 0;
  VP_EACH_ARC(via, chart, node) {
    const vp_arc *arc = &chart->arcs[*via];
    if ((from->since_edit && vp_footprints_bar(&footprints, &quest->kind->rules, pos, arc)) ||
        vp_is_banned(&quest->tactics, pos, vp_add(pos, vp_arc_offset(arc)))) {
      quest->shunned = true;
      continue;
    }
    int32_t times = from->span ? stride_of(at, arc, box) : 1;
    vp_pos to = vp_add(at, vp_at(times * arc->dx, times * arc->dy, times * arc->dz));
    bool places = arc->edit == VP_EDIT_PLACE, reshapes = places || arc->edit == VP_EDIT_DIG;
    vp_label label = {.parent = number, .via = *via, .cell = (uint16_t)vp_index_of(to), .arrival = VP_BY_ARC};
    label.cost = vp_add_cost(from->cost, (uint64_t)times * (arc->cost + (places ? quest->tactics.surcharge : 0)));
    label.blocks = from->blocks + (places ? (uint32_t)times : 0);
    label.since_edit = reshapes ? 1 : from->since_edit && from->since_edit < EDITS_RECALLED ? from->since_edit + 1 : 0;
    VP_TRY(vp_shelf_near(&quest->shelf, quest->runner, from->slot, to, &label.slot));
    VP_TRY(vp_quest_reach(quest, &label, facing_of(arc)));
  }
  return VP_OK;
}
