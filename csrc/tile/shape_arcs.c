/* Lists the arcs of a cell near a shape, one move at a time. */
#include "tile/shape_arcs.h"

#include "rules/move_eval.h"

/* Keeps the cheapest arc between two cells, as drop_outdone_moves() does. */
static void offer_arc(vp_arc_builder *arc_builder, vp_arc arc) {
  vp_arc *own = arc_builder->scratch->cell_arcs.items;
  for (uint32_t i = 0; i < arc_builder->scratch->cell_arcs.count; i++) {
    if (!vp_same(vp_arc_offset(&own[i]), vp_arc_offset(&arc)) ||
        (own[i].edit == VP_EDIT_PLACE) != (arc.edit == VP_EDIT_PLACE)) {
      continue;
    }
    if (arc.cost < own[i].cost) {
      own[i] = arc;
    }
    return;
  }
  arc_builder->failed |= !VP_PUSH(arc_builder->memory, arc_builder->scratch->cell_arcs, arc);
}

/* Whether nothing lower is worth trying: the ground, or something unknown, is in the way. */
static bool drop_scan_ends(vp_tile_builder *builder, const vp_directed_move *directed_move, uint32_t cell, int32_t dy) {
  vp_pos pos = vp_add(builder->corner, vp_local(cell));
  vp_pos passed = builder->backward ? vp_raised(pos, -dy - 1) : vp_add(pos, vp_directed_move_offset(directed_move, dy));
  return vp_directed_move_scans_down(directed_move, dy) && vp_eval_stops(&builder->cell_eval, passed);
}

/* Whether the rise could be in the way's range: a body leaves and enters a cell no higher than it stands there. */
static bool may_fit(vp_cell_eval *cell_eval, const vp_directed_move *directed_move, vp_pos start, vp_pos end) {
  int32_t rise = (end.y - start.y) * VP_SIXTEENTHS;
  return !directed_move->rises || (rise + vp_eval_feet(cell_eval, end) >= directed_move->min_rise &&
                                   rise - vp_eval_feet(cell_eval, start) <= directed_move->max_rise);
}

static void cell_eval_directed_move(vp_arc_builder *arc_builder, uint32_t directed_move_index, uint32_t cell) {
  vp_tile_builder *builder = arc_builder->builder;
  const vp_directed_move *directed_move = &builder->profile->rules.directed_moves.items[directed_move_index];
  vp_pos pos = vp_add(builder->corner, vp_local(cell));
  if (!vp_eval_may_move(&builder->cell_eval, directed_move, pos, builder->backward)) {
    return;
  }
  for (int32_t dy = directed_move->max_dy; dy >= directed_move->min_dy; dy--) {
    if (dy < -1) {
      builder->reach = vp_box_join(builder->reach, vp_tile_builder_move_reach(builder, directed_move, dy));
    }
    if (drop_scan_ends(builder, directed_move, cell, dy)) {
      return;
    }
    vp_pos other = vp_add(pos, vp_tile_builder_offset(builder, directed_move, dy));
    vp_pos start = builder->backward ? other : pos;
    vp_pos end = builder->backward ? pos : other;
    if (!may_fit(&builder->cell_eval, directed_move, start, end) ||
        !vp_eval_place(&builder->cell_eval, other, VP_AFTER_ANY_EDIT)) {
      continue;
    }
    vp_move_result move_result = vp_eval_move(&builder->cell_eval, directed_move, start, dy);
    if (move_result.answer == VP_YES) {
      offer_arc(arc_builder, vp_tile_builder_arc(builder, directed_move_index, dy, move_result.cost, move_result.feet));
    }
    if (move_result.answer != VP_MAYBE) {
      continue;
    }
    vp_plane_set(&builder->unknown_cells, cell);
    vp_tile_builder_note_unknown(builder, (vp_box){vp_local(cell), vp_local(cell)},
                                 vp_tile_builder_move_reach(builder, directed_move, dy));
    if (builder->cell_eval.view->wanted.count) {
      return;
    }
  }
}

uint32_t vp_list_shape_arcs(vp_arc_builder *arc_builder, uint32_t cell) {
  arc_builder->scratch->cell_arcs.count = 0;
  for (uint32_t directed_move = 0; directed_move < arc_builder->builder->profile->rules.directed_moves.count;
       directed_move++) {
    cell_eval_directed_move(arc_builder, directed_move, cell);
  }
  uint32_t *list = vp_open_list(arc_builder, arc_builder->scratch->cell_arcs.count);
  if (!list) {
    return 0;
  }
  while (list[0] < arc_builder->scratch->cell_arcs.count) {
    list[list[0] + 1] = vp_intern_arc(arc_builder, arc_builder->scratch->cell_arcs.items[list[0]]), list[0]++;
  }
  return vp_intern_arc_list(arc_builder, list);
}
