#include "crowd/steer.h"

#include "base/status.h"
#include "crowd/way.h"

/* ---- Where the body is ---- */

vp_status vp_check_feet(const vp_member *member, vp_point feet) {
  double limit = VP_MAX_COORDINATE + 0.5;
  if (fabs(feet.x) <= limit && fabs(feet.y) <= limit && fabs(feet.z) <= limit) {
    return VP_OK;
  }
  return vp_refuse(member->crowd->world, "a position must be within the limit of %d cells each way", VP_MAX_COORDINATE);
}

static bool lies_between(double value, double a, double b, double below, double above) {
  return value >= vp_least(a, b) - below && value <= vp_most(a, b) + above;
}

/* A body at a ledge may be farther from the middle of the cell that carries it than it may stray. Were it set adrift,
 * it would be anchored there again, and never be steered. */
static bool is_carried_by(const vp_member *member, vp_point place) {
  double aside = vp_most(fabs(member->feet.x - place.x), fabs(member->feet.z - place.z));
  return aside < 0.5 + vp_least(member->size.half_width, 0.5) && fabs(member->feet.y - place.y) <= VP_CROWD_HEADWAY;
}

static bool is_on_course(const vp_member *member) {
  vp_point feet = member->feet;
  vp_point a = vp_feet_of(&member->at);
  vp_point b = member->claimed > 0 ? vp_feet_of(&member->way.items[0]) : a;
  double above = member->claimed > 0 ? VP_CROWD_STRAY_UP : VP_CROWD_STRAY;
  if (!member->is_resting && is_carried_by(member, a)) {
    return true;
  }
  return lies_between(feet.x, a.x, b.x, VP_CROWD_STRAY, VP_CROWD_STRAY) &&
         lies_between(feet.z, a.z, b.z, VP_CROWD_STRAY, VP_CROWD_STRAY) &&
         lies_between(feet.y, a.y, b.y, VP_CROWD_STRAY, above);
}

/* From the body to a step. Heights count only where the body can choose its own. */
static vp_point way_to(const vp_member *member, const vp_way_step *step) {
  vp_point by = vp_between_points(member->feet, vp_feet_of(step));
  bool is_level = vp_feet_of(&member->at).y == vp_feet_of(step).y;
  if (!(step->flags & VP_STEP_FLOATS) || (is_level && fabs(by.y) <= VP_CROWD_LEVEL)) {
    by.y = 0;
  }
  return by;
}

/* Whether the body is on the next move's side of its next step. */
static bool is_past(const vp_member *member) {
  const vp_way_step *way = member->way.items;
  if (member->claimed < 2 || !(way[1].flags & VP_STEP_STEERED)) {
    return false;
  }
  vp_point by = way_to(member, &way[0]);
  vp_point in = vp_between_points(vp_feet_of(&member->at), vp_feet_of(&way[0]));
  vp_point out = vp_between_points(vp_feet_of(&way[0]), vp_feet_of(&way[1]));
  if (vp_dot(in, out) < 0 || vp_dot(by, vp_moved(in, out, 1)) > 0) {
    return false;
  }
  double along = vp_dot(by, out);
  double aside2 = vp_dot(by, by) - along * along / vp_most(vp_dot(out, out), VP_CROWD_HEADWAY);
  return (way[0].flags & VP_STEP_OPEN) || aside2 <= member->reach * member->reach;
}

/* It stops as near to the middle of a cell as it can, to leave the lanes beside it free. One that fills its cells
 * does the same beside a wall. */
static bool has_come_to_step(const vp_member *member) {
  vp_point by = way_to(member, &member->way.items[0]);
  double near = member->reach;
  bool is_tight = member->fills_cells && !(member->way.items[0].flags & VP_STEP_OPEN);
  if ((member->claimed == 1 || is_tight) && member->stalled < VP_CROWD_SETTLE_SECONDS) {
    double spare = ceil(2 * member->size.half_width) / 2 - member->size.half_width;
    near = vp_least(near, spare / 2);
  }
  return vp_dot(by, by) <= near * near || is_past(member);
}

static bool is_steered(const vp_member *member) {
  return member->claimed > 0 && (member->way.items[0].flags & VP_STEP_STEERED);
}

void vp_place_member(vp_member *member, vp_point feet) {
  member->last_feet = member->is_placed ? member->last_feet : feet;
  member->is_placed = true;
  member->feet = feet;
  if (member->is_adrift) {
    return;
  }
  if (member->claimed > 0 && (member->way.items[0].flags & VP_STEP_PATHS_OWN)) {
    member->is_centred = false;
    member->is_new_way = true;
  } else {
    while (is_steered(member) && has_come_to_step(member) && (member->claimed > 1 || is_on_course(member))) {
      vp_pass_step(member);
    }
    if (!is_on_course(member)) {
      vp_set_adrift(member);
      return;
    }
  }

  if (member->claimed > 0) {
    double distance = vp_apart(feet, vp_feet_of(&member->way.items[0]));
    member->is_centred = false;
    if (distance < member->closest - VP_CROWD_HEADWAY) {
      member->closest = distance;
      member->stalled = 0;
    }
  } else if (member->is_centred) {
    vp_point by = way_to(member, &member->at);
    member->is_centred = vp_dot(by, by) <= member->reach * member->reach;
  }
}

/* ---- Where it should go ---- */

static bool goes_straight_on(const vp_member *member, uint32_t i) {
  const vp_way_step *way = member->way.items;
  vp_point in = vp_between_points(vp_feet_of(vp_step_before(member, i - 1)), vp_feet_of(&way[i - 1]));
  vp_point out = vp_between_points(vp_feet_of(&way[i - 1]), vp_feet_of(&way[i]));
  return (way[i].flags & VP_STEP_STEERED) && way[i].action == way[0].action && in.x == out.x && in.y == out.y &&
         in.z == out.z;
}

static vp_point pursued_point(const vp_member *member, double dt) {
  const vp_way_step *way = member->way.items;
  vp_point point = vp_feet_of(&way[0]);
  if (member->claimed < 2 || !(way[1].flags & VP_STEP_STEERED)) {
    return point;
  }

  vp_point by = way_to(member, &way[0]);
  vp_point out = vp_between_points(point, vp_feet_of(&way[1]));
  double distance = vp_length(by);
  if (goes_straight_on(member, 1)) {
    double along = vp_dot(by, out);
    bool is_in_line = distance * distance - along * along / vp_dot(out, out) <= member->reach * member->reach;
    uint32_t last = is_in_line || (way[0].flags & VP_STEP_OPEN) ? 1 : 0;
    while (last > 0 && last + 1 < member->claimed && goes_straight_on(member, last + 1) &&
           distance + last < member->speed * dt) {
      last++;
    }
    return vp_feet_of(&way[last]);
  }

  vp_point in = vp_between_points(vp_feet_of(&member->at), point);
  if (!(way[0].flags & VP_STEP_OPEN) || distance >= VP_CROWD_CORNER || vp_dot(in, out) < 0) {
    return point;
  }
  return vp_moved(point, vp_direction(point, vp_feet_of(&way[1])), VP_CROWD_CORNER - distance);
}

/* Behind one that is moving on, it slows down instead of stopping. */
static vp_point eased(const vp_member *member, vp_point point, double dt) {
  static const double LEAST_SHARE = 0.4; /* of its speed */
  const vp_member *blocker = member->blocker;
  if (!blocker || blocker->claimed == 0 || member->claimed > 1) {
    return point;
  }
  double distance = vp_apart(member->feet, point);
  double speed = vp_most(distance / VP_CROWD_EASING_SECONDS, LEAST_SHARE * member->speed);
  if (speed >= member->speed || speed * dt >= distance || dt == 0) {
    return point;
  }
  return vp_moved(member->feet, vp_between_points(member->feet, point), speed * dt / distance);
}

static const char *name_of(const vp_member *member, vp_symbol word) {
  return vp_symbol_name(&member->crowd->world->symbols, word);
}

/* A step with no move has the action of its region type. */
static vp_symbol action_of(const vp_way_step *step) {
  return step->action == VP_WORD_START && step->type != VP_NO_SYMBOL ? step->type : step->action;
}

static void steer_on_move(const vp_member *member, double dt, vp_steering *steering) {
  const vp_way_step *step = &member->way.items[0];
  steering->action = name_of(member, action_of(step));
  if (step->flags & VP_STEP_STEERED) {
    steering->state = VP_MEMBER_MOVING;
    steering->to = eased(member, pursued_point(member, dt), dt);
    return;
  }
  steering->state = step->flags & VP_STEP_PATHS_OWN ? VP_MEMBER_PATHS_MOVE : VP_MEMBER_CROWDS_MOVE;
  steering->to = vp_feet_of(step);
  steering->step = step->flags & VP_STEP_PATHS_OWN ? step->index : steering->step;
}

/* A body that floats would sink if it were left alone. One that has arrived may, a little. */
static void steer_in_place(vp_member *member, vp_steering *steering) {
  vp_point place = vp_feet_of(&member->at);
  bool floats = (member->at.flags & VP_STEP_FLOATS) && !member->is_adrift;
  if (member->is_resting) {
    double sunk = fabs(place.y - member->feet.y);
    bool is_still_sunk = member->is_bobbing && sunk > VP_CROWD_HEADWAY && member->stalled < VP_CROWD_SNAG_SECONDS;
    bool sinks = !member->is_bobbing && sunk > VP_CROWD_LEVEL / 2 && member->stalled > VP_CROWD_SETTLE_SECONDS;
    member->stalled = sinks || member->is_bobbing != is_still_sunk ? 0 : member->stalled;
    member->is_bobbing = floats && (is_still_sunk || sinks);
    floats = member->is_bobbing;
    steering->state = VP_MEMBER_ARRIVED;
    steering->to = place;
  }
  if (floats) {
    steering->state = VP_MEMBER_MOVING;
    steering->to = member->is_centred ? place : (vp_point){member->feet.x, place.y, member->feet.z};
    steering->action = name_of(member, member->at.type);
  }
}

/* A host steers its members in much the same order on every tick, and a large crowd does not fit the cache. Each hint
 * is only prefetched, since its member may have gone. */
static void prefetch_next(vp_member *member) {
  vp_crowd *crowd = member->crowd;
  if (crowd->last_steered == member) {
    return;
  }
  if (crowd->last_steered) {
    crowd->last_steered->next_steered = member;
    crowd->last_steered->next_way = member->way.items;
  }
  crowd->last_steered = member;
  for (size_t offset = 0; member->next_steered && offset < sizeof *member; offset += VP_CACHE_LINE_BYTES) {
    VP_PREFETCH((const char *)member->next_steered + offset);
  }
  VP_PREFETCH(member->next_way);
}

vp_status vp_member_steer(vp_member *member, vp_point feet, double dt, vp_steering *steering) {
  prefetch_next(member);
  VP_TRY(vp_check_feet(member, feet));
  if (member->path.count == 0 || !(dt >= 0)) {
    return vp_refuse(member->crowd->world, "a member is steered once it follows a path, and dt must be 0 or more");
  }
  vp_place_member(member, feet);
  vp_measure_claim(member);
  member->is_paused = false;
  member->silent = 0;

  uint32_t step = member->passed + 1 < member->path.count ? member->passed + 1 : member->passed;
  *steering = (vp_steering){.state = VP_MEMBER_WAITING, .to = feet, .step = step, .is_hindered = member->is_hindered};
  steering->from = vp_feet_of(&member->at);
  if (member->is_stuck || member->is_lost) {
    steering->state = member->is_stuck ? VP_MEMBER_STUCK : VP_MEMBER_LOST;
  } else if (member->claimed > 0) {
    steer_on_move(member, dt, steering);
  } else {
    steer_in_place(member, steering);
  }
  return VP_OK;
}
