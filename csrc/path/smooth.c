/* Path smoothing by string pulling: runs of steps are replaced by straight lines, wherever there is a line of sight
 * that costs no more.
 *
 * A body between positions overlaps the bodies at the corners of the edge, square or cube of positions that it is in.
 * So a line is clear if, in each of those that it passes, the agent has a move from the first corner to every other.
 * The rules decide, then: what has no diagonal move never cuts across, and whatever blocks a move blocks a line.
 *
 * A rate is a cost for each cell of length. */
#include "path/smooth.h"

#include "base/status.h"
#include "base/tuning.h"
#include "path/replay.h"
#include "tile/agent.h"

#define BLOCKED HUGE_VAL
#define UNLIMITED HUGE_VAL

enum { AXIS_X = 1, AXIS_Y = 2, AXIS_Z = 4 };

typedef struct {
  vp_cell_eval *eval;
  const vp_path *path;
  vp_map edited;  /* the path's edits so far */
  uint32_t *kept; /* the result: the steps at which lines meet */
  uint32_t kept_count;
} path_smoother;

/* What all the moves of one line have in common. */
typedef struct {
  vp_pos heading; /* -1, 0 or 1 on each axis */
  vp_symbol action;
  int32_t feet;
  const vp_avoidance *avoidance;
  vp_material uniform_material; /* of the last uniform space that it crossed */
  double uniform_rate;          /* the rate there, or 0 if it has crossed none */
} straight_line;

/* ---- The rate at one corner ---- */

static double length_of(vp_pos by) {
  return sqrt((double)vp_distance2(by, vp_at(0, 0, 0)));
}

/* Whether the body keeps to the box around the move's ends, as it does on a line, and changes nothing. */
static bool goes_straight(const vp_directed_move *move, vp_pos by) {
  if (move->edit != VP_EDIT_NONE || move->lift) {
    return false;
  }
  if (by.y == 0) {
    return true;
  }
  bool vertical = by.x == 0 && by.z == 0;
  return !move->rises && (move->sweeps_box || vertical);
}

/* Whether a move has this action and this offset, and goes straight. */
static bool move_matches(const vp_directed_move *move, vp_symbol action, vp_pos by) {
  return move->action == action && move->by.x == by.x && move->by.z == by.z && vp_directed_move_allows_dy(move, by.y) &&
         goes_straight(move, by);
}

/* Whether the body goes from the middle of one cell to that of the other, and over nothing. */
static bool keeps_to_line(const vp_move_result *result) {
  return result->hurdle == 0 && !vp_is_shifted(result->swept.start_shift) && !vp_is_shifted(result->swept.end_shift);
}

/* The rate of the line's cheapest move by this offset. */
static double rate_of_move(vp_cell_eval *eval, const straight_line *line, vp_pos from, vp_pos by) {
  double cheapest = BLOCKED;
  for (uint32_t i = 0; i < eval->rules->directed_moves.count; i++) {
    const vp_directed_move *move = &eval->rules->directed_moves.items[i];
    if (!move_matches(move, line->action, by)) {
      continue;
    }
    vp_move_result result = vp_eval_move(eval, move, from, by.y);
    if (!vp_move_allowed_as_is(&result) || result.feet != line->feet || result.rise != by.y * VP_SIXTEENTHS ||
        !keeps_to_line(&result)) {
      continue;
    }

    cheapest = fmin(cheapest, vp_avoiding_cost(line->avoidance, vp_add(from, by), result.cost));
    if (result.cost <= move->cost) {
      break;
    }
  }
  return cheapest / length_of(by);
}

/* The part of a heading along a set of axes. */
static vp_pos along_axes(vp_pos heading, int axes) {
  return vp_at((axes & AXIS_X) ? heading.x : 0, (axes & AXIS_Y) ? heading.y : 0, (axes & AXIS_Z) ? heading.z : 0);
}

/* The highest rate of the moves from one corner to the others. The longest is tried first, since it is the likeliest
 * to be blocked. */
static double rate_to_other_corners(vp_cell_eval *eval, const straight_line *line, vp_pos corner) {
  if (vp_eval_drains(eval, corner)) {
    return BLOCKED;
  }
  vp_pos heading = line->heading;
  int axes = (heading.x ? AXIS_X : 0) | (heading.y ? AXIS_Y : 0) | (heading.z ? AXIS_Z : 0);

  double highest = 0;
  int subset = axes;
  while (subset != 0 && highest < BLOCKED) {
    highest = fmax(highest, rate_of_move(eval, line, corner, along_axes(heading, subset)));
    subset = (subset - 1) & axes; /* This is the next smaller subset. */
  }
  return highest;
}

/* Whether all the cells that decide the moves from a corner are of one material, with no zone, edit or avoided cell
 * among them. */
static bool in_uniform_space(path_smoother *smoother, const straight_line *line, vp_pos corner, vp_material *material) {
  vp_view *view = smoother->eval->view;
  vp_chunk_data own = vp_view_chunk_at(view, vp_chunk_of(corner))->data;
  *material = own.uniform;
  if (own.cells || smoother->edited.count) {
    return false;
  }

  vp_box corners = vp_box_of(corner, vp_add(corner, line->heading));
  if (vp_avoidance_touches(line->avoidance, corners)) {
    return false;
  }
  vp_box chunks = vp_box_chunks(vp_box_grow(corners, smoother->eval->rules->end_reach));
  VP_EACH (position, chunks) {
    const vp_view_chunk *chunk = vp_view_chunk_at(view, position);
    if (chunk->data.cells || chunk->data.uniform != *material || chunk->zone_count) {
      return false;
    }
  }
  return true;
}

/* The rate is the same all through uniform space, such as open air, so it is worked out once there. */
static double rate_at(path_smoother *smoother, straight_line *line, vp_pos corner) {
  vp_material material;
  if (!in_uniform_space(smoother, line, corner, &material)) {
    return rate_to_other_corners(smoother->eval, line, corner);
  }
  if (line->uniform_rate == 0 || line->uniform_material != material) {
    line->uniform_rate = rate_to_other_corners(smoother->eval, line, corner);
    line->uniform_material = material;
  }
  return line->uniform_rate;
}

/* ---- Line of sight ---- */

/* What a line may cost in the place of some steps: no more in all than they do, and nowhere a higher rate than their
 * highest. */
typedef struct {
  double total, rate;
} cost_limit;

static cost_limit limit_for(const vp_waypoint *steps, uint32_t from, uint32_t to) {
  vp_pos first_offset = vp_sub(steps[from + 1].pos, steps[from].pos);
  double highest_rate = 0;
  bool already_straight = true;
  for (uint32_t i = from + 1; i <= to; i++) {
    vp_pos by = vp_sub(steps[i].pos, steps[i - 1].pos);
    highest_rate = fmax(highest_rate, (steps[i].cost - steps[i - 1].cost) / length_of(by));
    if (steps[i].action != steps[to].action || !vp_same(by, first_offset)) {
      already_straight = false;
    }
  }

  if (already_straight) {
    return (cost_limit){UNLIMITED, UNLIMITED};
  }
  uint32_t total = steps[to].cost - steps[from].cost;
  return (cost_limit){total * VP_SMOOTH_COST_TOLERANCE, highest_rate * VP_SMOOTH_COST_TOLERANCE};
}

/* A voxel traversal (a digital differential analyser). Time runs in whole ticks, so that a line through a lattice point
 * is seen to pass exactly through it. */
typedef struct {
  vp_pos corner;
  int64_t now, end;
  int64_t period[3]; /* the ticks between the crossings of each axis */
  int64_t due[3];    /* and the time of the next */
} line_traversal;

static line_traversal begin_traversal(vp_pos start, vp_pos by) {
  int32_t extent[3] = {vp_max(vp_abs(by.x), 1), vp_max(vp_abs(by.y), 1), vp_max(vp_abs(by.z), 1)};
  line_traversal traversal = {.corner = start, .end = (int64_t)extent[0] * extent[1] * extent[2]};
  for (int axis = 0; axis < 3; axis++) {
    traversal.period[axis] = traversal.end / extent[axis];
    traversal.due[axis] = traversal.period[axis];
  }
  return traversal;
}

/* Goes on to the next corner, and gives the ticks that this took. */
static int64_t advance(line_traversal *traversal, vp_pos heading) {
  int64_t next = traversal->due[0];
  for (int axis = 1; axis < 3; axis++) {
    if (traversal->due[axis] < next) {
      next = traversal->due[axis];
    }
  }

  int crossed = 0;
  for (int axis = 0; axis < 3; axis++) {
    if (traversal->due[axis] == next) {
      crossed |= 1 << axis;
      traversal->due[axis] += traversal->period[axis];
    }
  }
  traversal->corner = vp_add(traversal->corner, along_axes(heading, crossed));

  int64_t ticks = next - traversal->now;
  VP_ASSERT(ticks > 0);
  traversal->now = next;
  return ticks;
}

/* Whether a line may replace the steps between these two. */
static bool line_is_clear(path_smoother *smoother, uint32_t from, uint32_t to) {
  VP_ASSERT(from < to && to < smoother->path->steps.count);
  const vp_waypoint *steps = smoother->path->steps.items;
  if (steps[from].feet != steps[to].feet || vp_same(steps[from].pos, steps[to].pos)) {
    return false;
  }

  vp_pos by = vp_sub(steps[to].pos, steps[from].pos);
  straight_line line = {.heading = {vp_clamp(by.x, -1, 1), vp_clamp(by.y, -1, 1), vp_clamp(by.z, -1, 1)},
                        .action = steps[to].action,
                        .feet = steps[to].feet,
                        .avoidance = smoother->path->avoidance};
  cost_limit limit = limit_for(steps, from, to);
  line_traversal traversal = begin_traversal(steps[from].pos, by);
  double tick_length = length_of(by) / (double)traversal.end;

  while (traversal.now < traversal.end) {
    double rate = rate_at(smoother, &line, traversal.corner);
    if (rate == BLOCKED || rate > limit.rate) {
      return false;
    }
    int64_t ticks = advance(&traversal, line.heading);
    limit.total -= rate * (double)ticks * tick_length;
  }
  return limit.total >= 0;
}

/* ---- String pulling ---- */

/* Whether a line may take the place of the move that ends at this step: it is no link, leap, jump or fall, and a line
 * could not miss a refill of the reserve. */
static bool may_replace(path_smoother *smoother, uint32_t index) {
  const vp_rules *rules = smoother->eval->rules;
  const vp_waypoint *step = &smoother->path->steps.items[index];
  vp_pos from = smoother->path->steps.items[index - 1].pos;
  if (step->is_link || step->escapes || step->drains || step[-1].drains ||
      !vp_box_has(vp_box_around(from, 1), step->pos)) {
    return false;
  }

  vp_pos by = vp_sub(step->pos, from);
  for (uint32_t i = 0; i < rules->directed_moves.count; i++) {
    const vp_directed_move *move = &rules->directed_moves.items[i];
    if (!move_matches(move, step->action, by)) {
      continue;
    }
    vp_move_result result = vp_eval_move(smoother->eval, move, from, by.y);
    if (vp_move_allowed_as_is(&result) && keeps_to_line(&result) &&
        (!move->rises || vp_abs(result.rise) <= rules->step)) {
      return true;
    }
  }
  return false;
}

/* A far step, up to `end`, that a line from `from` reaches, found by exponential search and then bisection. A hidden
 * step may have visible ones behind it, so the search tries the end first, and does not stop at its first miss. */
static uint32_t far_visible_step(path_smoother *smoother, uint32_t from, uint32_t end) {
  if (end == from + 1 || line_is_clear(smoother, from, end)) {
    return end;
  }

  uint32_t visible = from + 1;
  uint32_t hidden = end;
  uint32_t misses = 0;
  for (uint32_t ahead = 2; from + ahead < end && misses < VP_SMOOTH_MAX_MISSES; ahead *= 2) {
    if (line_is_clear(smoother, from, from + ahead)) {
      visible = from + ahead;
      hidden = end;
      misses = 0;
    } else {
      if (misses == 0) {
        hidden = from + ahead;
      }
      misses++;
    }
  }

  VP_ASSERT(visible < hidden);
  while (hidden - visible > 1) {
    uint32_t middle = visible + (hidden - visible) / 2;
    if (line_is_clear(smoother, from, middle)) {
      visible = middle;
    } else {
      hidden = middle;
    }
  }
  return visible;
}

static uint32_t last_kept(const path_smoother *smoother) {
  return smoother->kept[smoother->kept_count - 1];
}

/* Keeps the ends of lines up to the step `end`, and drops each bend whose two neighbours turn out to see each other. */
static void smooth_until(path_smoother *smoother, uint32_t end) {
  uint32_t fixed = smoother->kept_count;
  while (last_kept(smoother) < end) {
    uint32_t next = far_visible_step(smoother, last_kept(smoother), end);
    while (smoother->kept_count > fixed && line_is_clear(smoother, smoother->kept[smoother->kept_count - 2], next)) {
      smoother->kept_count--;
    }
    VP_ASSERT(smoother->kept_count < smoother->path->steps.count);
    smoother->kept[smoother->kept_count++] = next;
  }
}

/* Takes the path in runs of steps that lines may replace. A step that edits ends a run. */
static void smooth(path_smoother *smoother, uint32_t first, uint32_t last) {
  const vp_path *path = smoother->path;
  smoother->kept[0] = first;
  smoother->kept_count = 1;

  vp_box chunks = vp_path_chunks_of_steps(path, first, last);
  uint32_t next_edit = 0;
  while (last_kept(smoother) < last) {
    uint32_t start = last_kept(smoother);
    while (next_edit < path->edits.count && path->edits.items[next_edit].step <= start) {
      vp_edit edit = path->edits.items[next_edit];
      if (vp_box_has(chunks, vp_chunk_of(edit.pos))) {
        vp_eval_record_edit(smoother->eval, &smoother->edited, edit);
      }
      next_edit++;
    }

    uint32_t limit = next_edit < path->edits.count ? path->edits.items[next_edit].step : path->steps.count;
    uint32_t end = start;
    while (end < last && end + 1 < limit && end - start < VP_SMOOTH_MAX_LINE_STEPS && may_replace(smoother, end + 1)) {
      end++;
    }
    smooth_until(smoother, end > start ? end : start + 1);
  }
}

vp_status vp_stretch_smooth(vp_stretch stretch, uint32_t *steps, uint32_t *count) {
  const vp_path *path = stretch.path;
  vp_eval_session session;
  VP_TRY(vp_eval_session_open(&session, path->agent));
  path_smoother smoother = {.eval = &session.cell_eval, .path = path, .edited = VP_MAP_OF(vp_entry), .kept = steps};
  if (path->edits.count) {
    session.cell_eval.edited = &smoother.edited;
  }

  smooth(&smoother, stretch.first, stretch.last);
  *count = smoother.kept_count;
  vp_map_free(&path->agent->world->memory, &smoother.edited);
  return vp_eval_session_close(&session, VP_OK);
}

vp_status vp_path_smooth(vp_path *path, uint32_t *steps, uint32_t *count) {
  return vp_stretch_smooth((vp_stretch){path, 0, path->steps.count - 1}, steps, count);
}
