#include "search/sight.h"

/* In cells. The first absorbs rounding errors. A panel counts as being as thick as the second. */
#define SLACK 1e-9
#define PANEL_THICKNESS 0.25

enum { X, Y, Z, AXES };

/* Relative to the centre of the block, where it ends. */
typedef struct {
  vp_pos block;
  double eye[AXES];
} sight_line;

/* Relative to the centre of its cell. */
typedef struct {
  double low[AXES], high[AXES];
} solid_box;

/* The middle of a body of even width lies between two cells. */
static double off_center(const vp_rules *rules) {
  return (rules->body.min.x + rules->body.max.x) / 2.0;
}

vp_box vp_reach_box(const vp_rules *rules, vp_reach reach) {
  double range = reach.range + SLACK;
  int32_t before = (int32_t)ceil(-range - off_center(rules));
  int32_t after = (int32_t)floor(range - off_center(rules));
  /* The feet are up to half a cell from the centre of theirs. */
  int32_t below = (int32_t)ceil(-range - reach.eye_height - 0.5);
  int32_t above = (int32_t)floor(range - reach.eye_height + 0.5);
  return vp_box_shift((vp_box){{before, below, before}, {vp_max(before, after), above, vp_max(before, after)}},
                      reach.block);
}

/* ---- The line of sight ---- */

/* A point of the line is `eye` times a share from 0 to 1. What only touches the block's centre is not between. */
static bool crosses(const sight_line *line, vp_pos offset, const solid_box *box) {
  const double center[AXES] = {offset.x, offset.y, offset.z};
  double least = sqrt(SLACK);
  double most = 1;
  for (int axis = X; axis < AXES; axis++) {
    double low = center[axis] + box->low[axis] - SLACK;
    double high = center[axis] + box->high[axis] + SLACK;
    double eye = line->eye[axis];
    if (eye != 0) {
      least = fmax(least, fmin(low / eye, high / eye));
      most = fmin(most, fmax(low / eye, high / eye));
    } else if (low > 0 || high < 0) {
      return false;
    }
  }
  return least <= most;
}

static solid_box box_between(int32_t bottom, int32_t top) {
  return (solid_box){{-0.5, (double)bottom / VP_SIXTEENTHS - 0.5, -0.5}, {0.5, (double)top / VP_SIXTEENTHS - 0.5, 0.5}};
}

static bool crosses_panel(const sight_line *line, vp_pos offset, const vp_shape *shape, int side) {
  solid_box panel = box_between(shape->panels[side].bottom, shape->panels[side].top);
  int axis = side == VP_EAST || side == VP_WEST ? X : Z;
  if (side == VP_EAST || side == VP_NORTH) {
    panel.low[axis] = 0.5 - PANEL_THICKNESS;
  } else {
    panel.high[axis] = PANEL_THICKNESS - 0.5;
  }
  return shape->panels[side].top > 0 && crosses(line, offset, &panel);
}

static bool hides(const sight_line *line, vp_pos offset, const vp_trait *trait) {
  if (vp_trait_is(trait, VP_TRAIT_STOPS) || vp_trait_is(trait, VP_TAG_UNLOADED)) {
    solid_box cube = box_between(0, VP_SIXTEENTHS);
    return crosses(line, offset, &cube);
  }
  if (!vp_trait_is(trait, VP_TRAIT_SHAPED)) {
    return false;
  }

  solid_box filled = box_between(trait->shape.bottom, trait->shape.top);
  bool hidden = trait->shape.top > 0 && crosses(line, offset, &filled);
  for (int side = 0; side < VP_SIDES; side++) {
    hidden = hidden || crosses_panel(line, offset, &trait->shape, side);
  }
  return hidden;
}

/* The cells that touch the point at this share of the line. */
static vp_box cells_at(const sight_line *line, double share) {
  int32_t low[AXES];
  int32_t high[AXES];
  for (int axis = X; axis < AXES; axis++) {
    low[axis] = (int32_t)floor(share * line->eye[axis] + 0.5 - SLACK);
    high[axis] = (int32_t)floor(share * line->eye[axis] + 0.5 + SLACK);
  }
  return (vp_box){{low[X], low[Y], low[Z]}, {high[X], high[Y], high[Z]}};
}

/* It goes from the block outwards, since a block that is hidden is mostly hidden by its neighbours. */
static bool is_clear(vp_cell_eval *eval, const sight_line *line) {
  int32_t pieces = (int32_t)fmax(fabs(line->eye[X]), fmax(fabs(line->eye[Y]), fabs(line->eye[Z]))) + 1;
  vp_box tested = vp_no_box();
  for (int32_t piece = 0; piece < pieces; piece++) {
    vp_box cells = vp_box_union(cells_at(line, (double)piece / pieces), cells_at(line, (double)(piece + 1) / pieces));
    if (vp_traits_have_shapes(eval->traits)) {
      cells.min.y--; /* a shape may reach into the cell above */
    }
    VP_EACH (offset, cells) {
      bool is_new = !vp_box_has(tested, offset) && !vp_same(offset, vp_at(0, 0, 0));
      if (is_new && hides(line, offset, vp_eval_cell(eval, vp_add(line->block, offset)))) {
        return false;
      }
    }
    tested = cells;
  }
  return true;
}

/* ---- The body ---- */

static vp_edit_kind edit_needed_at(vp_cell_eval *eval, vp_pos pos) {
  if (!eval->rules->edits || vp_eval_place(eval, pos, VP_WITHOUT_EDIT) == VP_YES) {
    return VP_EDIT_NONE;
  }
  for (vp_edit_kind edit = VP_EDIT_DIG; edit <= VP_EDIT_OPEN; edit++) {
    if (vp_eval_place(eval, pos, vp_edit_bit(edit)) == VP_YES) {
      return edit;
    }
  }
  return VP_EDIT_NONE;
}

static bool is_in_or_on(vp_cell_eval *eval, vp_pos pos, int32_t feet, vp_pos block) {
  vp_box body = vp_box_shift(eval->rules->body, pos);
  body.max.y = pos.y + vp_div16(feet + eval->rules->height - 1);
  if (vp_box_has(body, block)) {
    return true;
  }
  return vp_box_has(body, vp_raised(block, 1)) && vp_trait_is(vp_eval_cell(eval, block), VP_TAG_SOLID);
}

bool vp_within_reach(vp_cell_eval *eval, vp_pos pos, vp_reach reach) {
  int32_t feet = vp_eval_feet(eval, pos);
  vp_pos apart = vp_sub(pos, reach.block);
  double x = apart.x + off_center(eval->rules);
  double y = apart.y - 0.5 + (double)feet / VP_SIXTEENTHS + reach.eye_height;
  double z = apart.z + off_center(eval->rules);
  if (x * x + y * y + z * z > reach.range * reach.range + SLACK) {
    return false;
  }

  vp_eval_assume(eval, edit_needed_at(eval, pos), pos);
  bool can_work = !is_in_or_on(eval, pos, feet, reach.block) && is_clear(eval, &(sight_line){reach.block, {x, y, z}});
  vp_eval_assume(eval, VP_EDIT_NONE, pos);
  return can_work;
}
