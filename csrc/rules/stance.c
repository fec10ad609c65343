#include "rules/stance.h"

#include "rules/collision.h"

/* ---- Panels ---- */

/* Sets the greatest depth of each side's panels that are level with a body whose feet are so high in this cell. */
static void measure_panels(vp_cell_eval *eval, vp_pos cell, int32_t feet, int32_t depths[VP_SIDES]) {
  vp_span body = {feet, feet + eval->rules->height};
  for (int side = 0; side < VP_SIDES; side++) {
    depths[side] = 0;
  }
  for (int32_t y = -1; y * VP_SIXTEENTHS < body.high; y++) {
    const vp_shape *shape = vp_eval_shape(eval, vp_raised(cell, y));
    for (int side = 0; side < VP_SIDES; side++) {
      if (vp_spans_overlap(body, vp_panel_span(&shape->panels[side], y))) {
        depths[side] = vp_max(depths[side], shape->panels[side].depth);
      }
    }
  }
}

/* The top edge of a panel that feet in the cell above can rest on. */
typedef struct {
  int side;     /* or VP_NO_SIDE */
  int32_t feet; /* or -1 */
} panel_edge;

/* The highest under a cell that no other panel stands over, and the first of equals. */
static panel_edge edge_under(vp_cell_eval *eval, vp_pos cell) {
  const vp_shape *below = vp_eval_shape(eval, vp_raised(cell, -1));
  panel_edge best = {VP_NO_SIDE, -1};
  for (int side = 0; side < VP_SIDES; side++) {
    int32_t feet = below->panels[side].top - VP_SIXTEENTHS;
    if (!below->panels[side].is_floor || feet <= best.feet) {
      continue;
    }
    int32_t depths[VP_SIDES];
    measure_panels(eval, cell, feet, depths);
    if (depths[side] == 0) {
      best = (panel_edge){side, feet};
    }
  }
  return best;
}

/* ---- The height of the feet ---- */

/* How high the shape below a cell holds the feet up in it; not above 0 if it does not. */
static int32_t height_from_below(vp_cell_eval *eval, vp_pos cell) {
  const vp_shape *below = vp_eval_shape(eval, vp_raised(cell, -1));
  return vp_shape_has_panels(below) ? edge_under(eval, cell).feet : below->top - VP_SIXTEENTHS;
}

static vp_box footprint_at(const vp_rules *rules, vp_pos pos) {
  vp_box footprint = vp_box_shift(rules->body, pos);
  footprint.max.y = pos.y;
  return footprint;
}

int32_t vp_eval_feet_from_below(vp_cell_eval *eval, vp_pos pos) {
  vp_box footprint = footprint_at(eval->rules, pos);
  int32_t feet = 0;
  VP_EACH (cell, footprint) {
    feet = vp_max(feet, height_from_below(eval, cell));
  }
  return feet;
}

int32_t vp_eval_feet(vp_cell_eval *eval, vp_pos pos) {
  if (!vp_traits_have_shapes(eval->traits)) {
    return 0;
  }
  vp_position_memo *memo = vp_eval_memo_at(eval, pos);
  if (memo && memo->feet != VP_NOT_MEMOIZED) {
    return memo->feet - 1;
  }

  vp_box footprint = footprint_at(eval->rules, pos);
  int32_t feet = 0;
  VP_EACH (cell, footprint) {
    const vp_shape *here = vp_eval_shape(eval, cell);
    feet = vp_max(feet, here->low ? here->top : 0);
    feet = vp_max(feet, height_from_below(eval, cell));
  }
  VP_ASSERT(feet <= VP_SIXTEENTHS);

  if (memo) {
    memo->feet = (uint8_t)(feet + 1);
  }
  return feet;
}

bool vp_eval_rests_on(vp_cell_eval *eval, vp_pos pos, int32_t feet, vp_pos offset) {
  vp_pos cell = vp_add(pos, offset);
  const vp_trait *trait = vp_eval_cell(eval, cell);
  if (!vp_trait_is(trait, VP_TRAIT_SHAPED)) {
    return offset.y < 0 && feet == 0;
  }
  if (offset.y == 0) {
    return trait->shape.low && trait->shape.top == feet;
  }
  return !(trait->shape.low && !vp_shape_has_panels(&trait->shape)) &&
         height_from_below(eval, vp_raised(cell, 1)) == feet;
}

/* The height at which a body crosses one side of a cell that it stands in, or will. */
static int32_t height_at_side(vp_cell_eval *eval, vp_pos cell, int side) {
  const vp_shape *here = vp_eval_shape(eval, cell);
  int32_t from_below = height_from_below(eval, cell);
  if (!here->low) {
    return from_below;
  }
  bool has_ledge = from_below > 0 && vp_eval_shape(eval, vp_raised(cell, -1))->inset[side] > here->inset[side];
  if (has_ledge && from_below - here->edge[side] <= eval->rules->step) {
    return here->edge[side];
  }
  return vp_max(here->edge[side], from_below);
}

int32_t vp_eval_feet_at_edge(vp_cell_eval *eval, vp_pos pos, vp_pos by, int32_t feet) {
  int side = vp_side_towards(by);
  if (feet == 0 || side == VP_NO_SIDE) {
    return feet;
  }

  vp_box footprint = footprint_at(eval->rules, pos);
  vp_box other = vp_box_shift(footprint, by);
  int32_t height = 0;
  VP_EACH (cell, footprint) {
    if (!vp_has_column(other, cell.x, cell.z)) {
      height = vp_max(height, height_at_side(eval, cell, side));
      continue;
    }
    const vp_shape *here = vp_eval_shape(eval, cell);
    height = vp_max(height, here->low ? here->top : 0);
    height = vp_max(height, height_from_below(eval, cell));
  }
  return height;
}

/* ---- Where in its cell a narrow body stands ---- */

/* The side of the panel whose top edge alone carries a body of one cell, or VP_NO_SIDE. */
static int carrying_side(vp_cell_eval *eval, vp_pos pos, int32_t feet) {
  const vp_shape *here = vp_eval_shape(eval, pos);
  if (here->low && here->top == feet) {
    return VP_NO_SIDE;
  }
  return edge_under(eval, pos).side;
}

/* Towards `side`, which is east or north. The body keeps to the middle if it can, and else to the middle of its room.
 */
static int8_t shift_along(const int32_t depths[VP_SIDES], int32_t width, int side, int carrying) {
  int opposite = vp_opposite_side(side);
  int32_t slack = VP_SIXTEENTHS - width;
  if (carrying == side || carrying == opposite) {
    return (int8_t)(carrying == side ? slack : -slack);
  }
  bool fits_in_middle = 2 * vp_max(depths[side], depths[opposite]) <= slack;
  return (int8_t)(fits_in_middle ? 0 : depths[opposite] - depths[side]);
}

vp_shift vp_eval_shift_among_panels(vp_cell_eval *eval, vp_pos pos, int32_t feet) {
  int32_t depths[VP_SIDES];
  measure_panels(eval, pos, feet, depths);
  int carrying = carrying_side(eval, pos, feet);
  int32_t width = eval->rules->width;
  return (vp_shift){shift_along(depths, width, VP_EAST, carrying), shift_along(depths, width, VP_NORTH, carrying)};
}

/* ---- Gaps between floors ---- */

static int32_t inset_of(const vp_shape *shape, int side) {
  return side == VP_NO_SIDE ? shape->corner_inset : shape->inset[side];
}

/* How far from a side of its cell, or with VP_NO_SIDE from a corner, the floor of a body of one cell begins. */
static int32_t gap_at(vp_cell_eval *eval, vp_pos pos, int32_t feet, int side) {
  const vp_shape *here = vp_eval_shape(eval, pos);
  const vp_shape *below = vp_eval_shape(eval, vp_raised(pos, -1));
  int carrying = carrying_side(eval, pos, feet);
  if (carrying != VP_NO_SIDE) {
    if (side == VP_NO_SIDE) {
      return VP_SIXTEENTHS;
    }
    return side == vp_opposite_side(carrying) ? VP_SIXTEENTHS - below->panels[carrying].depth : 0;
  }

  int32_t of_below = below->top >= VP_SIXTEENTHS ? inset_of(below, side) : 0;
  if (!here->low) {
    return of_below;
  }
  /* The lower of two floors fills the gap beside the higher, if the body can step up from it again. */
  int32_t of_here = inset_of(here, side);
  if (here->top < feet) {
    return feet - here->top <= eval->rules->step ? vp_min(of_here, of_below) : of_below;
  }
  bool steps_up = of_here > 0 && feet <= eval->rules->step;
  return steps_up && vp_trait_is(vp_eval_cell(eval, vp_raised(pos, -1)), VP_TRAIT_STOPS) ? 0 : of_here;
}

bool vp_eval_is_carried(vp_cell_eval *eval, vp_pos start, const vp_swept *swept) {
  const vp_rules *rules = eval->rules;
  if (rules->body.max.x > 0 || !(eval->traits->any_flags >> VP_TRAIT_BY_WIDTH & 1)) {
    return true;
  }
  vp_pos end = vp_add(start, swept->by);
  int32_t end_feet = swept->end_feet - swept->by.y * VP_SIXTEENTHS;
  int side = vp_side_towards(swept->by);
  int back = side == VP_NO_SIDE ? VP_NO_SIDE : vp_opposite_side(side);

  /* A body that drops may leave a block early, and falls beside it. But off a top edge it would fall behind the panel.
   */
  int start_edge = carrying_side(eval, start, swept->start_feet);
  if (swept->start_feet - swept->end_feet > rules->step) {
    return start_edge == VP_NO_SIDE || gap_at(eval, start, swept->start_feet, side) < rules->width;
  }

  /* From an edge along one side of the way to one along the other, the body would cross the middle. */
  int end_edge = carrying_side(eval, end, end_feet);
  if (start_edge != VP_NO_SIDE && end_edge == vp_opposite_side(start_edge) && start_edge != side) {
    return false;
  }
  return gap_at(eval, start, swept->start_feet, side) + gap_at(eval, end, end_feet, back) < rules->width;
}

/* ---- Assumed edits ---- */

void vp_eval_assume(vp_cell_eval *eval, vp_edit_kind edit, vp_pos pos) {
  /* The body is measured on the cells as they are, with no edit assumed. */
  eval->assumed.edit = VP_EDIT_NONE;
  if (edit == VP_EDIT_NONE) {
    return;
  }
  vp_eval_memo *memo = eval->eval_memo;
  bool is_known = memo && memo->edit == edit && vp_same(memo->edit_pos, pos);
  eval->assumed.pos = pos;
  eval->assumed.body = is_known ? memo->edit_body : vp_eval_body(eval, pos);
  eval->assumed.edit = edit;
  if (memo && !is_known) {
    memo->under_edit.epoch++;
    memo->edit = edit;
    memo->edit_pos = pos;
    memo->edit_body = eval->assumed.body;
  }
}
