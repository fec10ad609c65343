#include "tile/shape_arcs.h"

#include "rules/move_eval.h"

/* An arc that places a floor competes only with others that do. */
static bool arcs_compete(const vp_arc *a, const vp_arc *b) {
  bool a_places = a->edit == VP_EDIT_PLACE;
  bool b_places = b->edit == VP_EDIT_PLACE;
  return vp_same(vp_arc_offset(a), vp_arc_offset(b)) && a_places == b_places;
}

/* Keeps only the cheapest arc between two cells, just as dominated moves are removed from the planes. */
static void add_arc(vp_arc_builder *builder, vp_arc arc) {
  vp_build_scratch *scratch = builder->scratch;
  for (uint32_t i = 0; i < scratch->cell_arcs.count; i++) {
    vp_arc *known = &scratch->cell_arcs.items[i];
    if (arcs_compete(known, &arc)) {
      if (arc.cost < known->cost) {
        *known = arc;
      }
      return;
    }
  }
  if (!VP_PUSH(builder->memory, scratch->cell_arcs, arc)) {
    builder->failed = true;
  }
}

/* Whether nothing from `dy` down is worth trying, because the ground or something unknown blocks the drop. */
static bool drop_scan_ends(vp_tile_builder *tile, const vp_directed_move *move, vp_pos pos, int32_t dy) {
  if (!vp_directed_move_scans_down(move, dy)) {
    return false;
  }
  vp_pos passed = tile->backward ? vp_raised(pos, -dy - 1) : vp_add(pos, vp_directed_move_offset(move, dy));
  return vp_eval_stops(&tile->cell_eval, passed);
}

/* Whether the rise could be in the move's range. A body leaves and enters a cell no higher than it stands there. */
static bool rise_may_fit(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, vp_pos end) {
  if (!move->rises) {
    return true;
  }
  int32_t rise = (end.y - start.y) * VP_SIXTEENTHS;
  int32_t greatest_rise = rise + vp_eval_feet(eval, end);
  if (greatest_rise < move->min_rise) {
    return false;
  }
  int32_t least_rise = rise - vp_eval_feet(eval, start);
  return least_rise <= move->max_rise;
}

/* Adds the arcs of one directed move, from its highest end down. */
static void add_arcs_of_move(vp_arc_builder *builder, uint32_t directed_move, uint32_t cell) {
  vp_tile_builder *tile = builder->tile;
  vp_cell_eval *eval = &tile->cell_eval;
  const vp_directed_move *move = &tile->profile->rules.directed_moves.items[directed_move];
  vp_pos pos = vp_add(tile->corner, vp_local(cell));
  if (!vp_eval_may_move(eval, move, pos, tile->backward)) {
    return;
  }

  for (int32_t dy = move->max_dy; dy >= move->min_dy; dy--) {
    if (dy < VP_SHALLOW_DY) {
      tile->reach = vp_box_union(tile->reach, vp_tile_builder_move_reach(tile, move, dy));
    }
    if (drop_scan_ends(tile, move, pos, dy)) {
      return;
    }

    /* Two cheap tests spare most of the full evaluations. */
    vp_pos other = vp_add(pos, vp_tile_builder_offset(tile, move, dy));
    vp_pos start = tile->backward ? other : pos;
    vp_pos end = tile->backward ? pos : other;
    if (!rise_may_fit(eval, move, start, end) || vp_eval_place(eval, other, VP_AFTER_ANY_EDIT) == VP_NO) {
      continue;
    }

    vp_move_result result = vp_eval_move(eval, move, start, dy);
    if (result.answer == VP_YES) {
      add_arc(builder, vp_tile_builder_arc(tile, directed_move, dy, result.cost, result.feet));
    } else if (result.answer == VP_MAYBE) {
      vp_tile_builder_note_unknown_cell(tile, cell, vp_tile_builder_move_reach(tile, move, dy));
      if (eval->view->wanted.count > 0) {
        return;
      }
    }
  }
}

uint32_t vp_list_shape_arcs(vp_arc_builder *builder, uint32_t cell) {
  vp_build_scratch *scratch = builder->scratch;
  uint32_t move_count = builder->tile->profile->rules.directed_moves.count;
  scratch->cell_arcs.count = 0;
  for (uint32_t move = 0; move < move_count; move++) {
    add_arcs_of_move(builder, move, cell);
  }

  uint32_t length = scratch->cell_arcs.count;
  uint32_t *list = vp_open_list(builder, length);
  if (!list) {
    return 0;
  }
  list[0] = length;
  for (uint32_t i = 0; i < length; i++) {
    list[1 + i] = vp_intern_arc(builder, scratch->cell_arcs.items[i]);
  }
  return vp_intern_arc_list(builder, list);
}
