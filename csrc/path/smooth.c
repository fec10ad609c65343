/* Straight lines over a path.
 *
 * A body between positions overlaps the bodies at the corners of the edge, square or cube of positions that it is in.
 * So a line is sound if, in each of those that it passes, the agent has a move from the first corner to every other.
 * The rules decide, then: what has no diagonal move never cuts across, and whatever bars a move bars a line. */
#include "base/status.h"
#include "path/path.h"
#include "path/replay.h"
#include "tile/agent.h"

/* Costs are rounded, and the square root of two with them. */
#define ROUNDING 1.001
#define BARRED HUGE_VAL

enum { MOST_STEPS_IN_A_LINE = 4096, MISSES_IN_A_ROW = 2 };

typedef struct {
  vp_cell_eval *cell_eval;
  const vp_path *path;
  vp_map edited;
} smoother;

/* What all the moves of one line have in common. */
typedef struct {
  vp_pos heading; /* -1, 0 or 1 on each axis */
  vp_symbol action;
  int32_t feet;
  vp_material open_material; /* the last uniform space that it crossed, and the rate there; 0 if none yet */
  double open_rate;
} line;

static double length_of(vp_pos by) {
  return sqrt((double)vp_distance2(by, vp_at(0, 0, 0)));
}

/* Whether the body keeps to the box round the move's ends, as it does on a line, and changes nothing. */
static bool goes_straight(const vp_directed_move *directed_move, vp_pos by) {
  return !directed_move->edit && !directed_move->lift &&
         (!by.y || (!directed_move->rises && (directed_move->sweeps_box || (!by.x && !by.z))));
}

static bool leads(const vp_directed_move *directed_move, vp_symbol action, vp_pos by) {
  return directed_move->action == action && directed_move->by.x == by.x && directed_move->by.z == by.z &&
         by.y >= directed_move->min_dy && by.y <= directed_move->max_dy;
}

static bool allowed(const vp_move_result *move_result) {
  return move_result->answer == VP_YES && !move_result->assumed;
}

/* The cost for each cell of length of the line's cheapest move by this offset. */
static double rate_of_move(vp_cell_eval *cell_eval, const line *l, vp_pos from, vp_pos by) {
  double cheapest = BARRED;
  for (uint32_t i = 0; i < cell_eval->rules->directed_moves.count; i++) {
    const vp_directed_move *directed_move = &cell_eval->rules->directed_moves.items[i];
    if (!leads(directed_move, l->action, by) || !goes_straight(directed_move, by)) {
      continue;
    }
    vp_move_result move_result = vp_eval_move(cell_eval, directed_move, from, by.y);
    if (!allowed(&move_result) || move_result.feet != l->feet || move_result.rise != by.y * VP_SIXTEENTHS) {
      continue;
    }
    cheapest = fmin(cheapest, move_result.cost);
    if (move_result.cost <= directed_move->cost) {
      break;
    }
  }
  return cheapest / length_of(by);
}

/* That of the dearest move from a corner, the longest first since it is the likeliest to be barred. */
static double rate_of_corners(vp_cell_eval *cell_eval, const line *l, vp_pos corner) {
  int axes = (l->heading.x != 0) | (l->heading.y != 0) << 1 | (l->heading.z != 0) << 2;
  double dearest = 0;
  for (int some = axes; some && dearest < BARRED; some = (some - 1) & axes) {
    vp_pos by = vp_at(some & 1 ? l->heading.x : 0, some & 2 ? l->heading.y : 0, some & 4 ? l->heading.z : 0);
    dearest = fmax(dearest, rate_of_move(cell_eval, l, corner, by));
  }
  return dearest;
}

/* Whether all the cells that decide the moves from a corner are of one material, with no zone or edit among them. */
static bool in_uniform_space(smoother *s, const line *l, vp_pos corner, vp_material *material) {
  vp_box chunks =
      vp_box_chunks(vp_box_grow(vp_box_of(corner, vp_add(corner, l->heading)), s->cell_eval->rules->end_reach));
  const vp_view_chunk *own = vp_view_chunk_at(s->cell_eval->view, vp_chunk_of(corner));
  *material = own->data.uniform;
  if (own->data.cells || s->edited.count) {
    return false;
  }
  VP_EACH (chunk, chunks) {
    const vp_view_chunk *view_chunk = vp_view_chunk_at(s->cell_eval->view, chunk);
    if (view_chunk->data.cells || view_chunk->data.uniform != *material || view_chunk->zone_count) {
      return false;
    }
  }
  return true;
}

static double rate_at(smoother *s, line *l, vp_pos corner) {
  vp_material material;
  if (!in_uniform_space(s, l, corner, &material)) {
    return rate_of_corners(s->cell_eval, l, corner);
  }
  if (l->open_rate == 0 || l->open_material != material) {
    l->open_rate = rate_of_corners(s->cell_eval, l, corner);
  }
  l->open_material = material;
  return l->open_rate;
}

/* What a line may cost in the place of some steps: no more in all than they do, and nowhere more than the dearest. */
typedef struct {
  double total, rate;
} allowance;

static allowance allowance_for(const vp_waypoint *first, const vp_waypoint *last) {
  double dearest = 0;
  bool already_straight = true;
  for (const vp_waypoint *step = first + 1; step <= last; step++) {
    vp_pos by = vp_sub(step->pos, step[-1].pos);
    dearest = fmax(dearest, (step->cost - step[-1].cost) / length_of(by));
    already_straight &= step->action == last->action && vp_same(by, vp_sub(first[1].pos, first->pos));
  }
  if (already_straight) {
    return (allowance){BARRED, BARRED};
  }
  return (allowance){(last->cost - first->cost) * ROUNDING, dearest * ROUNDING};
}

static int32_t sign_of(int32_t value) {
  return (value > 0) - (value < 0);
}

/* Time runs in whole ticks, so that a line through a lattice point is seen to pass exactly through it. */
static bool line_holds(smoother *s, uint32_t from, uint32_t to) {
  const vp_waypoint *first = &s->path->steps.items[from];
  const vp_waypoint *last = &s->path->steps.items[to];
  vp_pos by = vp_sub(last->pos, first->pos);
  vp_pos corner = first->pos;
  if (first->feet != last->feet || vp_same(first->pos, last->pos)) {
    return false;
  }
  line l = {.heading = {sign_of(by.x), sign_of(by.y), sign_of(by.z)}, .action = last->action, .feet = last->feet};
  allowance left = allowance_for(first, last);
  int32_t spans[3] = {vp_abs(by.x), vp_abs(by.y), vp_abs(by.z)};
  int64_t ticks = (int64_t)vp_max(spans[0], 1) * vp_max(spans[1], 1) * vp_max(spans[2], 1);
  int64_t periods[3];
  int64_t due[3];
  for (int axis = 0; axis < 3; axis++) {
    due[axis] = periods[axis] = spans[axis] ? ticks / spans[axis] : ticks;
  }
  double tick_length = length_of(by) / (double)ticks;
  for (int64_t now = 0, next; now < ticks; now = next) {
    next = due[0] < due[1] ? due[0] : due[1];
    next = due[2] < next ? due[2] : next;
    double rate = rate_at(s, &l, corner);
    if (rate == BARRED || rate > left.rate) {
      return false;
    }
    left.total -= rate * (double)(next - now) * tick_length;
    corner = vp_add(corner, vp_at(due[0] == next ? l.heading.x : 0, due[1] == next ? l.heading.y : 0,
                                  due[2] == next ? l.heading.z : 0));
    for (int axis = 0; axis < 3; axis++) {
      due[axis] += due[axis] == next ? periods[axis] : 0;
    }
  }
  return left.total >= 0;
}

/* Whether a line may take the place of the move that ends at this step: it is no link, leap, jump or fall. */
static bool may_skip(smoother *s, const vp_waypoint *step) {
  const vp_rules *rules = s->cell_eval->rules;
  if (step->is_link || !vp_box_has(vp_box_around(step[-1].pos, 1), step->pos)) {
    return false;
  }
  vp_pos by = vp_sub(step->pos, step[-1].pos);
  for (uint32_t i = 0; i < rules->directed_moves.count; i++) {
    const vp_directed_move *directed_move = &rules->directed_moves.items[i];
    if (!leads(directed_move, step->action, by) || !goes_straight(directed_move, by)) {
      continue;
    }
    vp_move_result move_result = vp_eval_move(s->cell_eval, directed_move, step[-1].pos, by.y);
    if (allowed(&move_result) && (!directed_move->rises || vp_abs(move_result.rise) <= rules->step)) {
      return true;
    }
  }
  return false;
}

/* A far step that a line from `from` reaches. One that is hidden may have visible ones behind it, so the search
 * tries the end first, and does not stop at its first miss. */
static uint32_t far_in_view_chunk(smoother *s, uint32_t from, uint32_t end) {
  uint32_t seen = from + 1;
  uint32_t hidden = end;
  if (end == seen || line_holds(s, from, end)) {
    return end;
  }
  for (uint32_t ahead = 2, misses = 0; from + ahead < end && misses < MISSES_IN_A_ROW; ahead *= 2) {
    if (line_holds(s, from, from + ahead)) {
      seen = from + ahead, hidden = end, misses = 0;
    } else if (!misses++) {
      hidden = from + ahead;
    }
  }
  while (hidden - seen > 1) {
    uint32_t middle = seen + (hidden - seen) / 2;
    *(line_holds(s, from, middle) ? &seen : &hidden) = middle;
  }
  return seen;
}

/* Appends the ends of lines up to `end`, and drops each bend whose two neighbours turn out to see each other. */
static void smooth_stretch(smoother *s, uint32_t end, uint32_t *steps, uint32_t *count) {
  uint32_t fixed = *count;
  while (steps[*count - 1] < end) {
    uint32_t next = far_in_view_chunk(s, steps[*count - 1], end);
    while (*count > fixed && line_holds(s, steps[*count - 2], next)) {
      --*count;
    }
    steps[(*count)++] = next;
  }
}

static void smooth(smoother *s, uint32_t *steps, uint32_t *count) {
  const vp_path *path = s->path;
  uint32_t edit = 0;
  steps[0] = 0;
  *count = 1;
  for (uint32_t at = 0; at + 1 < path->steps.count; at = steps[*count - 1]) {
    for (; edit < path->edits.count && path->edits.items[edit].step <= at; edit++) {
      s->cell_eval->view->failed |= !vp_apply_edit(s->cell_eval, &s->edited, path->edits.items[edit]);
    }
    uint32_t stop = edit < path->edits.count ? path->edits.items[edit].step : path->steps.count;
    uint32_t end = at;
    while (end + 1 < stop && end - at < MOST_STEPS_IN_A_LINE && may_skip(s, &path->steps.items[end + 1])) {
      end++;
    }
    smooth_stretch(s, end > at ? end : at + 1, steps, count);
  }
}

vp_status vp_path_smooth(vp_path *path, uint32_t *steps, uint32_t *count) {
  vp_eval_session eval_session;
  VP_TRY(vp_eval_session_open(&eval_session, path->agent));
  smoother s = {&eval_session.cell_eval, path, VP_MAP_OF(vp_entry)};
  if (path->edits.count) {
    eval_session.cell_eval.edited = &s.edited;
  }
  smooth(&s, steps, count);
  vp_map_free(&path->agent->world->memory, &s.edited);
  return vp_eval_session_close(&eval_session, VP_OK);
}
