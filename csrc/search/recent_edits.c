/* Keeps a digger or builder from undoing its own last steps. It is a quick test on geometry alone; the finished path
 * is replayed on the real cells, which catches the rest. */
#include "search/recent_edits.h"

enum { STEPS_RECALLED = 12 };

static void note_cleared(vp_recent_edits *recent_edits, const vp_rules *rules, vp_pos pos, int32_t top, vp_box near) {
  vp_box column = vp_box_shift(rules->body, pos);
  column.max.y = top + rules->body.max.y;
  if (vp_boxes_touch(column, near)) {
    recent_edits->cleared[recent_edits->cleared_count++] = column;
  }
}

void vp_recent_edits_of(const vp_astar *astar, uint32_t number, vp_recent_edits *recent_edits) {
  const vp_rules *rules = &astar->profile->rules;
  const vp_label *label = &astar->labels.items[number];
  vp_box near = vp_box_shift(vp_box_grow(rules->move_reach, rules->place_reach), vp_label_pos(label));
  recent_edits->cleared_count = recent_edits->placed_count = 0;
  for (int recalled = 0; recalled < STEPS_RECALLED && label->since_edit; label = &astar->labels.items[label->parent]) {
    const vp_label *parent = &astar->labels.items[label->parent];
    const vp_arc *arc = &parent->search_tile->tile->arcs[label->via];
    vp_pos end = vp_label_pos(label);
    vp_pos first = vp_label_pos(parent);
    for (; recalled < STEPS_RECALLED && !vp_same(end, first); recalled++) {
      vp_pos start = vp_sub(end, vp_arc_offset(arc));
      if (arc->edit == VP_EDIT_PLACE && vp_box_has(near, vp_raised(end, -1))) {
        recent_edits->placed[recent_edits->placed_count++] = vp_raised(end, -1);
      }
      if (arc->edit == VP_EDIT_DIG) {
        note_cleared(recent_edits, rules, start, vp_max(start.y, end.y), near);
        note_cleared(recent_edits, rules, end, vp_max(start.y, end.y), near);
      }
      end = start;
    }
  }
}

bool vp_recent_edits_block(const vp_recent_edits *recent_edits, const vp_rules *rules, vp_pos from, const vp_arc *arc) {
  vp_pos to = vp_add(from, vp_arc_offset(arc));
  vp_box body = vp_box_shift(rules->body, to);
  vp_box floor = body;
  vp_box passed = vp_box_join(body, vp_box_shift(rules->body, from));
  bool needs_floor =
      arc->edit != VP_EDIT_PLACE && !arc->feet && !rules->directed_moves.items[arc->directed_move].sweeps_box;
  floor.min.y = floor.max.y = to.y - 1;
  body.max.y = passed.max.y;
  passed.min.y = vp_max(from.y, to.y);
  for (uint32_t i = 0; i < recent_edits->placed_count; i++) {
    if (vp_box_has(body, recent_edits->placed[i]) || vp_box_has(passed, recent_edits->placed[i])) {
      return true;
    }
    needs_floor &= !vp_box_has(floor, recent_edits->placed[i]);
  }
  for (uint32_t i = 0; needs_floor && i < recent_edits->cleared_count; i++) {
    if (vp_box_holds(recent_edits->cleared[i], floor)) {
      return true;
    }
  }
  return false;
}
