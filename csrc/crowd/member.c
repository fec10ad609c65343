/* A member as the host sees it: made, given a path, placed and freed. steer.c tells it where to go. */
#include "base/status.h"
#include "crowd/crowd.h"
#include "crowd/ground.h"
#include "crowd/steer.h"
#include "crowd/way.h"
#include "path/path.h"

/* In cells. Bodies that fill their cells may touch, whatever the rounding. The others keep a little apart. */
static const double SKIN = 0.002;
static const double MARGIN = 0.02;
/* What the manual states. */
static const double DEFAULT_REACH = 0.2;
static const double DEFAULT_PATIENCE = 2;

/* ---- Lifetime ---- */

void vp_member_destroy(vp_member *member) {
  if (!member) {
    return;
  }
  vp_world_disown(&member->owned);
  vp_set_adrift(member);
  VP_DISCARD(vp_memory_of(member), member->way);
  VP_DISCARD(vp_memory_of(member), member->path);
  vp_agent_destroy(member->agent);
  member->agent = NULL;
  member->is_destroyed = true;
  member->crowd->has_destroyed = true;
  vp_crowd_release(member->crowd);
}

static void destroy_owned(vp_owned *owned) {
  vp_member_destroy((vp_member *)owned);
}

static vp_status check_def(vp_world *world, const vp_member_def *def) {
  if (!(def->width > 0 && def->width <= VP_MAX_BODY && def->height > 0 && def->height <= VP_MAX_BODY)) {
    return vp_refuse(world, "width and height must be above 0, and at most the limit of %d", VP_MAX_BODY);
  }
  if (!def->agent) {
    return VP_OK;
  }
  if (def->agent->world != world) {
    return vp_refuse(world, "the agent belongs to another world than the crowd");
  }
  if (!vp_between(def->speed, 1.0 / VP_MAX_CROWD_SPEED, VP_MAX_CROWD_SPEED)) {
    return vp_refuse(world, "speed must be from 1/%d to the limit of %d cells a second", VP_MAX_CROWD_SPEED,
                     VP_MAX_CROWD_SPEED);
  }
  return def->reach >= 0 && def->patience >= 0 ? VP_OK : vp_refuse(world, "reach and patience must be 0 or more");
}

static void take_ticket(vp_member *member) {
  member->crowd->last_ticket++;
  member->ticket = member->crowd->last_ticket;
}

vp_status vp_member_create(vp_crowd *crowd, const vp_member_def *def, vp_member **member) {
  vp_world *world = crowd->world;
  VP_TRY(check_def(world, def));
  if (crowd->users > VP_MAX_MEMBERS) {
    return vp_refuse(world, "the crowd is at the limit of %d members", VP_MAX_MEMBERS);
  }
  vp_member *made = vp_alloc_zero(&world->memory, sizeof *made);
  if (!made || !VP_PUSH(&world->memory, crowd->members, made)) {
    vp_free(&world->memory, made);
    return VP_NO_MEMORY;
  }

  crowd->users++;
  made->crowd = crowd;
  made->fills_cells = ceil(def->width) - def->width < 2 * VP_CROWD_HEADWAY + 2 * MARGIN;
  made->size = (vp_body_size){def->width / 2 + (made->fills_cells ? -SKIN : MARGIN),
                              vp_most(SKIN, def->height - VP_CROWD_HEADWAY)};
  made->is_adrift = true;
  take_ticket(made);
  if (def->agent) {
    def->agent->users++;
    made->agent = def->agent;
    made->speed = def->speed;
    made->reach = def->reach > 0 ? vp_least(def->reach, 0.5) : DEFAULT_REACH;
    made->patience = def->patience > 0 ? def->patience : DEFAULT_PATIENCE;
  }
  vp_world_own(world, &made->owned, destroy_owned);
  *member = made;
  return VP_OK;
}

/* ---- Paths ---- */

static void copy_path(vp_member *member, const vp_path *path) {
  vp_way_step *steps = member->path.items;
  member->path.count = path->steps.count;
  for (uint32_t i = 0; i < path->steps.count; i++) {
    steps[i] = vp_step_of_path(path, i);
    bool is_short = i == 0 || vp_is_claimable(vp_feet_of(&steps[i - 1]), vp_feet_of(&steps[i]));
    bool is_crowds = i == 0 || vp_word_is(member->crowd, steps[i].action, VP_WORD_IS_ACTION);
    steps[i].flags = is_short && is_crowds && !path->steps.items[i].is_link ? 0 : VP_STEP_PATHS_OWN;
  }
  for (uint32_t i = 0; i < path->edits.count; i++) {
    steps[path->edits.items[i].step].flags = VP_STEP_PATHS_OWN;
  }
}

static bool is_soon_on_path(const vp_member *member, vp_pos cell) {
  for (uint32_t i = member->passed; i < member->path.count && i < member->passed + VP_CROWD_MOST_CLAIMED; i++) {
    if (vp_same(member->path.items[i].cell, cell)) {
      return true;
    }
  }
  return false;
}

/* A move of the old path's own goes on only if the new path starts with it. */
static void carry_on_own_move(vp_member *member, uint32_t step) {
  const vp_way_step *steps = member->path.items;
  if (step == 0 || !vp_same(member->way.items[0].cell, steps[step].cell) ||
      !vp_same(member->at.cell, steps[step - 1].cell)) {
    vp_set_adrift(member);
    return;
  }
  member->claimed = 1;
  vp_drop_way(member);
  member->way.items[0] = steps[step];
  member->way.items[0].flags = VP_STEP_PATHS_OWN;
  member->next = step + 1;
  member->is_joined = true;
}

/* It finishes the move that it is making, and any others that it has claimed and that suit the new path. */
static void carry_on(vp_member *member, uint32_t step) {
  vp_way_step *way = member->way.items;
  member->at.index = VP_OFF_PATH;
  for (uint32_t i = 0; i < member->way.count; i++) {
    way[i].index = VP_OFF_PATH;
  }
  if (member->yields_to || member->is_escaping) {
    return;
  }
  if (member->claimed > 0 && (way[0].flags & VP_STEP_PATHS_OWN)) {
    carry_on_own_move(member, step);
    return;
  }

  uint32_t kept = member->claimed > 0 ? 1 : 0;
  while (kept < member->claimed && !(way[kept].flags & VP_STEP_PATHS_OWN) && is_soon_on_path(member, way[kept].cell)) {
    kept++;
  }
  bool had_turn = member->has_turn;
  member->claimed = kept;
  vp_drop_way(member);
  member->has_passage = had_turn;
  member->has_turn = had_turn;
}

vp_status vp_member_follow(vp_member *member, const vp_path *path, uint32_t step) {
  vp_world *world = member->crowd->world;
  if (!member->agent || path->agent->world != world || step >= path->steps.count) {
    return vp_refuse(world,
                     "only a member with an agent follows a path, which must be of its world and have that step");
  }
  if (!VP_RESERVE(&world->memory, member->path, path->steps.count)) {
    return VP_NO_MEMORY;
  }

  copy_path(member, path);
  member->passed = step > 0 ? step - 1 : 0;
  carry_on(member, step);
  if (member->has_arrived) {
    take_ticket(member);
  }
  member->is_fresh = true;
  member->is_lost = false;
  member->is_stuck = false;
  member->refusals = 0;
  member->is_gathering = false;
  member->has_arrived = false;
  member->is_resting = false;
  if (!member->is_placed) {
    vp_place_member(member, vp_feet_of(&member->path.items[member->passed]));
  }
  vp_measure_claim(member);
  return VP_OK;
}

/* ---- Places ---- */

vp_status vp_member_place(vp_member *member, vp_point feet) {
  VP_TRY(vp_check_feet(member, feet));
  vp_place_member(member, feet);
  vp_measure_claim(member);
  member->is_paused = true;
  return VP_OK;
}

vp_status vp_member_end_move(vp_member *member, bool made) {
  if (member->claimed == 0 || (member->way.items[0].flags & VP_STEP_STEERED)) {
    return VP_NOT_FOUND;
  }
  if (made) {
    vp_pass_step(member);
    vp_measure_claim(member);
  } else {
    vp_set_adrift(member);
  }
  return VP_OK;
}

/* ---- Doors ---- */

static uint32_t narrow_steps_ahead(const vp_member *member) {
  uint32_t most = vp_steps_within(member, VP_CROWD_LONGEST_PASSAGE);
  uint32_t count = 0;
  while (count < most && (vp_step_ahead(member, count)->flags & VP_STEP_NARROW)) {
    count++;
  }
  return count;
}

/* Whether the other is on the member's next steps, and is not just going through ahead of it. */
static bool must_get_past(const vp_member *member, const vp_member *other, uint32_t steps) {
  if (other->path.count == 0 || !vp_way_meets(member, &other->claim, steps)) {
    return false;
  }
  vp_hull goal = vp_hull_at(other->size, vp_goal_of(other));
  return other->has_arrived || vp_is_giving_way(other) || vp_way_meets(member, &goal, steps) ||
         vp_way_meets(other, &member->claim, VP_CROWD_LONGEST_PASSAGE);
}

/* The way to a refuge opens no door, so two that were shut into one passage could never pass. */
bool vp_member_sees_others(const vp_member *member, vp_point centre, double radius) {
  const vp_members *members = &member->crowd->members;
  vp_hull around = vp_hull_at((vp_body_size){radius, 2 * radius}, vp_moved(centre, (vp_point){0, -1, 0}, radius));
  uint32_t narrow_steps = narrow_steps_ahead(member);
  for (uint32_t i = 0; i < members->count; i++) {
    const vp_member *other = members->items[i];
    if (other == member || !other->is_placed || other->is_destroyed) {
      continue;
    }
    if (vp_hulls_overlap(&around, &other->claim) || must_get_past(member, other, narrow_steps)) {
      return true;
    }
  }
  return false;
}
