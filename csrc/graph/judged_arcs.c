/* Lists the arcs of a cell near a shape, one move at a time. */
#include "graph/lister.h"

/* Keeps the cheapest arc between two cells, as drop_outdone_moves() does. */
static void offer_arc(vp_lister *l, vp_arc arc) {
  vp_arc *own = l->shop->own_arcs.items;
  for (uint32_t i = 0; i < l->shop->own_arcs.count; i++) {
    if (!vp_same(vp_arc_offset(&own[i]), vp_arc_offset(&arc)) ||
        (own[i].edit == VP_EDIT_PLACE) != (arc.edit == VP_EDIT_PLACE))
      continue;
    if (arc.cost < own[i].cost) own[i] = arc;
    return;
  }
  l->failed |= !VP_PUSH(l->memory, l->shop->own_arcs, arc);
}

/* Whether nothing lower is worth trying: the ground, or something unknown, is in the way. */
static bool sounded_out(vp_draft *draft, const vp_way *way, uint32_t cell, int32_t dy) {
  vp_pos pos = vp_add(draft->corner, vp_local(cell));
  vp_pos passed = draft->backward ? vp_raised(pos, -dy - 1) : vp_add(pos, vp_way_offset(way, dy));
  return vp_way_sounds(way, dy) && vp_judge_stops(&draft->judge, passed);
}

/* Whether the rise could be in the way's range: a body leaves and enters a cell no higher than it stands there. */
static bool may_fit(vp_judge *judge, const vp_way *way, vp_pos start, vp_pos end) {
  int32_t rise = (end.y - start.y) * VP_NOTCHES;
  return !way->rises ||
         (rise + vp_judge_feet(judge, end) >= way->min_rise && rise - vp_judge_feet(judge, start) <= way->max_rise);
}

static void judge_way(vp_lister *l, uint32_t way_index, uint32_t cell) {
  vp_draft *draft = l->draft;
  const vp_way *way = &draft->kind->rules.ways.items[way_index];
  vp_pos pos = vp_add(draft->corner, vp_local(cell));
  if (!vp_judge_may_move(&draft->judge, way, pos, draft->backward)) return;
  for (int32_t dy = way->max_dy; dy >= way->min_dy; dy--) {
    if (dy < -1) draft->reach = vp_box_join(draft->reach, vp_draft_move_reach(draft, way, dy));
    if (sounded_out(draft, way, cell, dy)) return;
    vp_pos other = vp_add(pos, vp_draft_offset(draft, way, dy)), start = draft->backward ? other : pos,
           end = draft->backward ? pos : other;
    if (!may_fit(&draft->judge, way, start, end) || !vp_judge_place(&draft->judge, other, VP_AFTER_ANY_EDIT)) continue;
    vp_ruling ruling = vp_judge_move(&draft->judge, way, start, dy);
    if (ruling.verdict == VP_YES) offer_arc(l, vp_draft_arc(draft, way_index, dy, ruling.cost, ruling.feet));
    if (ruling.verdict != VP_MAYBE) continue;
    vp_plane_set(&draft->doubts, cell);
    vp_draft_doubt(draft, (vp_box){vp_local(cell), vp_local(cell)}, vp_draft_move_reach(draft, way, dy));
    if (draft->judge.view->wanted.count) return;
  }
}

uint32_t vp_list_from_judge(vp_lister *l, uint32_t cell) {
  l->shop->own_arcs.count = 0;
  for (uint32_t way = 0; way < l->draft->kind->rules.ways.count; way++) judge_way(l, way, cell);
  uint32_t *list = vp_open_list(l, l->shop->own_arcs.count);
  if (!list) return 0;
  while (list[0] < l->shop->own_arcs.count)
    list[list[0] + 1] = vp_keep_arc(l, l->shop->own_arcs.items[list[0]]), list[0]++;
  return vp_keep_list(l, list);
}
