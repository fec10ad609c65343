#include "search/carrier.h"

#include "base/tuning.h"

bool vp_can_sink_through(vp_cell_eval *eval, vp_pos cell) {
  const vp_trait *trait = vp_eval_cell(eval, cell);
  bool has_floor = trait->shape.top && !trait->shape.bottom;
  return !vp_trait_is(trait, VP_TRAIT_STOPS) && !has_floor;
}

/* `feet` is the height of the real feet above the bottom of `level`, which is the cell of the column that holds them.
 */
static bool highest_place(vp_cell_eval *eval, vp_pos level, int32_t feet, vp_carrier *found) {
  int32_t deepest = vp_max(eval->rules->fall, VP_SIXTEENTHS / 2) + VP_SIXTEENTHS - 1;
  int32_t highest = feet + VP_SNAP_SINKAGE >= VP_SIXTEENTHS ? 1 : 0;
  for (int32_t dy = highest; feet - (dy + 1) * VP_SIXTEENTHS <= deepest; dy--) {
    vp_pos pos = vp_raised(level, dy);
    int32_t drop = feet - dy * VP_SIXTEENTHS - vp_eval_feet(eval, pos);
    if (drop >= -VP_SNAP_SINKAGE && drop <= deepest && vp_eval_place(eval, pos, VP_WITHOUT_EDIT) == VP_YES) {
      *found = (vp_carrier){pos, drop};
      return true;
    }
    if (dy <= 0 && !vp_can_sink_through(eval, pos)) {
      break;
    }
  }
  return false;
}

/* To which neighbour a body reaches along one axis: -1, 0 or 1. */
static int32_t overlap_along(double offset, int32_t width) {
  if (offset == 0 || 2 * VP_SIXTEENTHS * fabs(offset) + width <= VP_SIXTEENTHS) {
    return 0;
  }
  return offset > 0 ? 1 : -1;
}

static bool holds_solid(vp_cell_eval *eval, vp_pos pos) {
  for (int32_t y = 0; y <= eval->rules->body.max.y; y++) {
    if (vp_trait_is(vp_eval_cell(eval, vp_raised(pos, y)), VP_TAG_SOLID)) {
      return true;
    }
  }
  return false;
}

/* A pane counts as a cube for an agent as wide as a cell, but a real body may still reach into its cell. A door's leaf
 * is off the middle, so the offset would not tell which side of it the body is on. */
static bool leaves_no_room(const vp_trait *trait) {
  bool is_thin = vp_trait_is(trait, VP_TRAIT_BY_WIDTH) && !vp_trait_is(trait, VP_TAG_DOOR);
  return vp_trait_is(trait, VP_TRAIT_STOPS) && !is_thin;
}

bool vp_find_carrier(vp_cell_eval *eval, vp_real_body body, uint32_t edits, vp_carrier *carrier) {
  int32_t feet = vp_sixteenths_down(body.offset.y + 0.5);
  int32_t own_drop = feet - vp_eval_feet(eval, body.pos);
  if (-own_drop <= vp_max(eval->rules->step, VP_SNAP_SINKAGE) && vp_eval_place(eval, body.pos, edits) == VP_YES) {
    *carrier = (vp_carrier){body.pos, own_drop};
    return true;
  }
  /* No real body is inside a cube, so such a position was given only roughly. */
  if (leaves_no_room(vp_eval_cell(eval, body.pos))) {
    return false;
  }

  /* However narrow it is, a body beside a shape belongs on its own side of that. */
  int32_t width = holds_solid(eval, body.pos) ? VP_SIXTEENTHS : body.width;
  vp_pos along_x = {overlap_along(body.offset.x, width), 0, 0};
  vp_pos along_z = {0, 0, overlap_along(body.offset.z, width)};
  bool x_is_nearer = fabs(body.offset.x) >= fabs(body.offset.z);
  const vp_pos nearest_first[] = {
      {0, 0, 0}, x_is_nearer ? along_x : along_z, x_is_nearer ? along_z : along_x, vp_add(along_x, along_z)};

  bool found = false;
  for (size_t i = 0; i < sizeof nearest_first / sizeof *nearest_first; i++) {
    vp_carrier candidate;
    if (highest_place(eval, vp_add(body.pos, nearest_first[i]), feet, &candidate) &&
        (!found || candidate.drop < carrier->drop)) {
      *carrier = candidate;
      found = true;
    }
  }
  return found;
}
