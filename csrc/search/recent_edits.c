#include "search/recent_edits.h"

/* Notes the room that the body takes at `pos`, and as it rises from there to the height `top`. */
static void note_dug(vp_recent_edits *edits, const vp_rules *rules, vp_pos pos, int32_t top) {
  vp_box column = vp_box_shift(rules->body, pos);
  column.max.y = top + rules->body.max.y;
  if (vp_boxes_overlap(column, edits->near)) {
    VP_ASSERT(edits->dug_count < 2 * VP_RECENT_EDIT_STEPS);
    edits->dug[edits->dug_count++] = column;
  }
}

void vp_recent_edits_begin(vp_recent_edits *edits, const vp_rules *rules, vp_pos end) {
  edits->near = vp_box_shift(vp_box_grow(rules->move_reach, rules->place_reach), end);
  edits->dug_count = 0;
  edits->placed_count = 0;
}

void vp_recent_edits_add(vp_recent_edits *edits, const vp_rules *rules, const vp_arc *arc, vp_pos to) {
  vp_pos below = vp_raised(to, -1);
  if (arc->edit == VP_EDIT_PLACE && vp_box_has(edits->near, below)) {
    VP_ASSERT(edits->placed_count < VP_RECENT_EDIT_STEPS);
    edits->placed[edits->placed_count++] = below;
  }
  if (rules->directed_moves.items[arc->directed_move].digs) {
    vp_pos from = vp_sub(to, vp_arc_offset(arc));
    int32_t top = vp_max(from.y, to.y);
    note_dug(edits, rules, from, top);
    note_dug(edits, rules, to, top);
  }
}

void vp_recent_edits_of(const vp_astar *astar, uint32_t number, vp_recent_edits *edits) {
  const vp_rules *rules = &astar->profile->rules;
  const vp_label *label = &astar->labels.items[number];
  vp_recent_edits_begin(edits, rules, vp_label_pos(label));

  uint32_t steps = 0;
  while (steps < VP_RECENT_EDIT_STEPS && label->since_edit) {
    VP_ASSERT(label->arrival == VP_BY_ARC);
    const vp_label *parent = &astar->labels.items[label->parent];
    const vp_arc *arc = &parent->search_tile->tile->arcs[label->via];

    /* A stride is several steps along the same arc. */
    vp_pos start = vp_label_pos(parent);
    vp_pos pos = vp_label_pos(label);
    while (steps < VP_RECENT_EDIT_STEPS && !vp_same(pos, start)) {
      vp_recent_edits_add(edits, rules, arc, pos);
      pos = vp_sub(pos, vp_arc_offset(arc));
      steps++;
    }
    label = parent;
  }
}

bool vp_recent_edits_block(const vp_recent_edits *edits, const vp_rules *rules, vp_pos from, const vp_arc *arc) {
  vp_pos to = vp_add(from, vp_arc_offset(arc));
  vp_box body = vp_box_shift(rules->body, to);

  /* The body goes across at the height of the higher end, and then down to where the arc ends. */
  vp_box across = vp_box_union(body, vp_box_shift(rules->body, from));
  across.min.y = vp_max(from.y, to.y);
  vp_box down = body;
  down.max.y = across.max.y;
  vp_box floor = body;
  floor.min.y = to.y - 1;
  floor.max.y = to.y - 1;

  bool sweeps_box = rules->directed_moves.items[arc->directed_move].sweeps_box;
  bool needs_old_floor = arc->edit != VP_EDIT_PLACE && !sweeps_box;
  for (uint32_t i = 0; i < edits->placed_count; i++) {
    vp_pos block = edits->placed[i];
    if (vp_box_has(down, block) || vp_box_has(across, block)) {
      return true;
    }
    if (vp_box_has(floor, block)) {
      needs_old_floor = false;
    }
  }

  /* Raised feet rest on a low block in their own cell, such as snow, which holds them without what is under it. */
  floor.max.y += arc->feet > 0;
  for (uint32_t i = 0; needs_old_floor && i < edits->dug_count; i++) {
    if (vp_box_holds(edits->dug[i], floor)) {
      return true;
    }
  }
  return false;
}
