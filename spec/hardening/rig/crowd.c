/* Acts on a crowd. Its bodies go straight where they are told, and its paths are never mended, so it meets every kind
 * of broken way. A move that the crowd chooses has to end where the agent can be. */
#include <math.h>

#include "rig.h"

static vp_status make_crowd(rig *rig) {
  static const char *const WORDS[] = {"swim", "dive", "fly", "climb", "walk", "jump", "drop"};
  vp_crowd_def def = {.actions = {WORDS, COUNT(WORDS)}, .floating = {WORDS, 4}};
  return rig->crowd ? VP_OK : vp_crowd_create(rig->live.world, &def, &rig->crowd);
}

/* From a field, if there is one with a way, or else from a search. */
static vp_status find_path(rig *rig, random_source *dice, uint32_t agent, vp_path **path) {
  uint32_t slot = roll(dice, FIELDS);
  vp_pos from = roll_cell(rig, dice);
  trip_def trip = {
      .agent = agent,
      .query = {.from = from, .goal_count = 1, .snap = VP_SNAP_NEAREST, .snap_radius = 3, .max_work = 2000},
      .goals = {{.pos = roll_cell_near(rig, dice, from, 5)}}};
  if (rig->fields[slot].field && rig->fields[slot].trip.agent == agent) {
    uint32_t most_moves = roll(dice, 4);
    vp_status status =
        SERVED(&rig->live, vp_field_path(rig->fields[slot].field, from, (vp_point){0, 0, 0}, most_moves, path));
    if (status == VP_OK || status == VP_NO_MEMORY) {
      return status;
    }
  }
  return search_on(&rig->live, &trip, path).status;
}

static vp_status add_member(rig *rig, random_source *dice, uint32_t slot) {
  uint32_t agent = roll(dice, 2);
  vp_member_def def = {.width = 0.3 * roll_between(dice, 1, 4), .height = 1.5, .speed = 4};
  vp_path *path = NULL;
  if (!one_in(dice, 5)) {
    TRY(make_agent(&rig->live, agent));
    vp_status found = find_path(rig, dice, agent, &path);
    if (!path) {
      return found;
    }
    def.agent = rig->live.agents[agent];
  }

  vp_member *member = NULL;
  vp_point feet = path ? vp_path_step(path, 0).feet : point_of(roll_cell(rig, dice));
  vp_status status = vp_member_create(rig->crowd, &def, &member);
  if (status == VP_OK) {
    status = path ? vp_member_follow(member, path, 0) : vp_member_place(member, feet);
  }
  if (status == VP_OK) {
    rig->members[slot].member = member;
    rig->members[slot].follows = path != NULL;
    rig->members[slot].agent = agent;
    rig->members[slot].feet = feet;
  } else {
    vp_member_destroy(member);
  }
  vp_path_destroy(path);
  return status;
}

/* The crowd goes first, since its members must outlast it. */
static void disband(rig *rig) {
  vp_crowd_destroy(rig->crowd);
  rig->crowd = NULL;
  for (uint32_t slot = 0; slot < MEMBERS; slot++) {
    vp_member_destroy(rig->members[slot].member);
    rig->members[slot].member = NULL;
  }
}

vp_status change_member(rig *rig, random_source *dice) {
  uint32_t slot = roll(dice, MEMBERS);
  if (one_in(dice, 16) && rig->crowd) {
    disband(rig);
  }
  TRY(make_crowd(rig));
  if (rig->members[slot].member && one_in(dice, 2)) {
    rig->members[slot].feet = point_of(roll_cell(rig, dice));
    return vp_member_place(rig->members[slot].member, rig->members[slot].feet);
  }
  vp_member_destroy(rig->members[slot].member);
  rig->members[slot].member = NULL;
  for (uint32_t i = 0; i < MEMBERS / 2; i++) {
    uint32_t next = (slot + i) % MEMBERS;
    if (!rig->members[next].member && add_member(rig, dice, next) == VP_NO_MEMORY) {
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}

/* The feet may be beside the middle of their cell, or at its very top. */
static vp_status check_end(rig *rig, uint32_t agent, vp_point feet) {
  vp_box cells = {{(int32_t)floor(feet.x), (int32_t)floor(feet.y), (int32_t)floor(feet.z)},
                  {(int32_t)ceil(feet.x), (int32_t)ceil(feet.y), (int32_t)ceil(feet.z)}};
  EACH_CELL(pos, cells) {
    uint32_t count = 0;
    vp_status status = VP_NOT_FOUND;
    if (box_has(rig->box, pos)) {
      status = SERVED(&rig->live, vp_agent_moves(rig->live.agents[agent], pos, NULL, 0, &count));
    }
    if (status != VP_NOT_FOUND) {
      return status;
    }
  }
  FAIL("act %llu: a member is sent to %g %g %g", (unsigned long long)rig->counts.acts, feet.x, feet.y, feet.z);
}

static vp_status obey(rig *rig, uint32_t slot, double dt) {
  vp_member *member = rig->members[slot].member;
  vp_point *feet = &rig->members[slot].feet;
  vp_steering steering;
  MUST(vp_member_steer(member, *feet, dt, &steering));
  EXPECT(isfinite(steering.to.x + steering.to.y + steering.to.z), "a member is steered to nowhere");
  EXPECT(!vp_member_sees_others(member, *feet, 1) || vp_member_sees_others(member, *feet, 3),
         "a member sees another nearby, but none within a larger radius");
  bool makes_move = steering.state == VP_MEMBER_CROWDS_MOVE || steering.state == VP_MEMBER_PATHS_MOVE;
  if (steering.state == VP_MEMBER_MOVING || makes_move) {
    *feet = steering.to;
  }
  if (makes_move) {
    MUST(vp_member_place(member, *feet));
    vp_member_end_move(member, true);
    MUST(vp_member_steer(member, *feet, 0, &(vp_steering){0}));
  }
  return steering.state == VP_MEMBER_CROWDS_MOVE ? check_end(rig, rig->members[slot].agent, steering.to) : VP_OK;
}

vp_status move_crowd(rig *rig, random_source *dice) {
  int ticks = roll_between(dice, 1, 8);
  double dt = 0.1 * roll(dice, 4);
  TRY(make_crowd(rig));
  for (int tick = 0; tick < ticks; tick++) {
    TRY(SERVED(&rig->live, vp_crowd_update(rig->crowd, dt)));
    for (uint32_t slot = 0; slot < MEMBERS; slot++) {
      if (rig->members[slot].member && rig->members[slot].follows) {
        TRY(obey(rig, slot, dt));
      }
    }
  }
  return VP_OK;
}
