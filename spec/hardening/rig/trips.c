/* Random queries, and what their answers are held to. */
#include <math.h>

#include "rig.h"

static const double ROUNDING = 1e-4;

void digest_pos(uint64_t *digest, vp_pos pos) {
  digest_number(digest, pos.x);
  digest_number(digest, pos.y);
  digest_number(digest, pos.z);
}

void digest_text(uint64_t *digest, const char *text) {
  for (size_t i = 0; text[i]; i++) {
    digest_number(digest, text[i]);
  }
}

static vp_goal roll_goal(const rig *rig, random_source *dice, vp_pos from) {
  vp_pos near = from;
  if (rig->options.roams) {
    near.x =
        one_in(dice, 2) ? rig->box.min.x + rig->box.max.x - from.x : roll_between(dice, rig->box.min.x, rig->box.max.x);
  }
  vp_goal goal = {.pos = roll_cell_near(rig, dice, near, 24)};
  goal.offset = roll_body_offset(dice);
  if (!one_in(dice, 3)) {
    return goal;
  }
  goal.kind = (vp_goal_kind)roll(dice, VP_GOAL_REACH + 1);
  goal.except_count = roll(dice, LISTED + 1);
  goal.radius = roll(dice, 16) / 2.0;
  goal.tag = PICK(dice, TAGS);
  if (goal.kind == VP_GOAL_AWAY) {
    goal.pos = from;
  }
  return goal;
}

static void roll_lists(const rig *rig, random_source *dice, trip_def *trip) {
  vp_query *query = &trip->query;
  query->assume_count = one_in(dice, 2) ? LISTED : 0;
  query->avoid_count = one_in(dice, 2) ? LISTED : 0;
  for (int i = 0; i < LISTED; i++) {
    vp_pos near = i == 0 ? query->from : trip->goals[0].pos;
    trip->except[i] = roll_near(rig, dice, query->from, 1);
    trip->assume[i].pos = roll_cell_near(rig, dice, near, 2);
    trip->assume[i].material = roll_material(rig, dice);
    trip->avoid[i].center = roll_cell_near(rig, dice, near, 6);
    trip->avoid[i].radius = roll(dice, 8) / 2.0;
    trip->avoid[i].cost = 1 + roll(dice, 8);
  }
}

trip_def roll_trip(const rig *rig, random_source *dice) {
  trip_def trip = {.agent = roll(dice, AGENTS)};
  vp_query *query = &trip.query;
  query->from = roll_cell(rig, dice);
  query->from_offset = roll_body_offset(dice);
  query->escape = one_in(dice, 5);
  query->goal_count = one_in(dice, 6) ? GOALS : 1;
  for (uint32_t i = 0; i < query->goal_count; i++) {
    trip.goals[i] = roll_goal(rig, dice, query->from);
  }

  query->question = one_in(dice, 3) ? (vp_question)roll(dice, VP_ASK_ROUND_TRIP + 1) : VP_ASK_PATH;
  query->snap = one_in(dice, 3) ? (vp_snap)roll(dice, VP_SNAP_NEAREST + 1) : VP_SNAP_NONE;
  query->snap_radius = 3;
  if (one_in(dice, 4)) {
    roll_lists(rig, dice, &trip);
    query->round_trip = one_in(dice, 3);
    query->no_load = one_in(dice, 4);
  }
  if (query->question > VP_ASK_ROUTE) {
    return trip;
  }

  query->exact = one_in(dice, 4);
  query->partial = one_in(dice, 5);
  query->has_max_cost = one_in(dice, 6);
  if (query->has_max_cost) {
    query->max_cost = roll(dice, 40) + 0.03;
  }
  query->has_blocks = one_in(dice, 6);
  if (query->has_blocks) {
    query->blocks = roll(dice, 4);
  }
  query->has_within = one_in(dice, 8);
  if (query->has_within) {
    int32_t reach = roll_between(dice, 1, 16);
    query->within = rig->box;
    if (query->within.min.x < query->from.x - reach) {
      query->within.min.x = query->from.x - reach;
    }
    if (query->within.max.z > query->from.z + reach) {
      query->within.max.z = query->from.z + reach;
    }
    if (query->within.max.y > query->from.y + 2) {
      query->within.max.y = query->from.y + 2;
    }
  }
  return trip;
}

void print_trip(const rig *rig, const trip_def *trip) {
  const vp_query *query = &trip->query;
  fprintf(stderr, "act %llu: agent %d from %d %d %d: question %d, snap %d, exact %d, partial %d, max_cost %g, ",
          (unsigned long long)rig->counts.acts, (int)(rig->agent_defs[trip->agent] - stock_agent(0)), query->from.x,
          query->from.y, query->from.z, query->question, query->snap, query->exact, query->partial, query->max_cost);
  fprintf(stderr, "escape %d, within %d, blocks %d, ", query->escape, query->has_within,
          query->has_blocks ? (int)query->blocks : -1);
  fprintf(stderr, "assume %u, avoid %u, round_trip %d, no_load %d\n", query->assume_count, query->avoid_count,
          query->round_trip, query->no_load);
  for (const vp_goal *goal = trip->goals; goal < trip->goals + query->goal_count; goal++) {
    fprintf(stderr, "  goal of kind %d at %d %d %d, radius %g, tag %s\n", goal->kind, goal->pos.x, goal->pos.y,
            goal->pos.z, goal->radius, goal->tag ? goal->tag : "none");
  }
}

answer take_answer(vp_search *search, vp_path **path) {
  answer got = {.status = vp_search_outcome(search).status, .limit = vp_search_outcome(search).limit};
  *path = vp_search_take_path(search);
  if (!*path) {
    return got;
  }
  got.cost = vp_path_cost(*path);
  vp_pos target;
  if (vp_path_target(*path, &target)) {
    digest_pos(&got.digest, target);
  }
  for (uint32_t i = 0; i < vp_path_length(*path); i++) {
    vp_step step = vp_path_step(*path, i);
    digest_pos(&got.digest, step.pos);
    digest_text(&got.digest, step.action);
    digest_number(&got.digest, step.cost);
    digest_number(&got.digest, step.feet.y);
  }
  uint32_t count;
  const vp_edit *edits = vp_path_edits(*path, &count);
  for (uint32_t i = 0; i < count; i++) {
    digest_pos(&got.digest, edits[i].pos);
  }
  return got;
}

answer search_on(site *site, const trip_def *trip, vp_path **path) {
  vp_goal goals[GOALS];
  vp_query query = query_of(trip, goals);
  vp_search *search = NULL;
  answer got = {.status = make_agent(site, trip->agent)};
  *path = NULL;
  if (got.status == VP_OK) {
    got.status = vp_search_create(site->agents[trip->agent], &query, &search);
  }
  if (got.status == VP_OK) {
    got.status = query.no_load ? vp_search_run(search) : SERVED(site, vp_search_run(search));
  }
  EXPECT(got.status != VP_NEEDS_CHUNKS, "a query that may not load asks for chunks");
  EXPECT(got.status != VP_INVALID, "%s", vp_world_error(site->world));
  if (got.status != VP_NO_MEMORY) {
    got = take_answer(search, path);
  }
  vp_search_destroy(search);
  return got;
}

#define EXPECT_OF_TRIP(holds, ...)                                                                                     \
  do {                                                                                                                 \
    if (!(holds)) {                                                                                                    \
      print_trip(rig, trip);                                                                                           \
      FAIL(__VA_ARGS__);                                                                                               \
    }                                                                                                                  \
  } while (0)

static void check_by_reference(rig *rig, const trip_def *trip, answer got, bool recent) {
  const vp_query *query = &trip->query;
  double least = reference_cost(rig, trip);
  bool has_path = least < (query->has_max_cost ? query->max_cost : NO_PATH);
  bool depends_on_return = (query->question == VP_ASK_ROUND_TRIP || query->round_trip) && least < NO_PATH;
  bool depends_on_rounding = fabs(least - query->max_cost) < ROUNDING;
  if (least == UNKNOWN_COST || depends_on_return || depends_on_rounding) {
    return;
  }

  if (got.status != VP_OK) {
    EXPECT_OF_TRIP(!has_path, "status %d, but a path costs %g", got.status, least);
    EXPECT_OF_TRIP(least == NO_PATH || got.status == VP_LIMIT, "status %d, but only the cost is too high", got.status);
  } else if (recent) {
    EXPECT_OF_TRIP(has_path, "found at %g, but the least cost is %g", got.cost, least);
    bool cost_fits = got.cost > least - ROUNDING && (!query->exact || got.cost < least + ROUNDING);
    EXPECT_OF_TRIP(query->question != VP_ASK_PATH || cost_fits, "it costs %g, and the cheapest %g", got.cost, least);
  }
}

void check_answer(rig *rig, const trip_def *trip, answer got, bool recent) {
  /* A budget ends a search that holds more than it allows. The fresh world has none. */
  if (got.limit == VP_LIMIT_MAX_WORK && rig->options.world.memory) {
    return;
  }
  /* The fresh world has everything in memory. */
  if (trip->query.no_load && (rig->options.world.memory || rig->options.world.loads)) {
    return;
  }
  check_by_reference(rig, trip, got, recent);
  if (!recent) {
    return;
  }
  answer want = fresh_answer(rig, trip);
  /* What a world has learnt may prove at once what a fresh one only meets as a limit. */
  bool both_failed = got.status != VP_OK && want.status != VP_OK;
  bool met_limit = got.status == VP_LIMIT || want.status == VP_LIMIT;
  bool same_status = got.status == want.status || (both_failed && met_limit);
  EXPECT_OF_TRIP(same_status && got.digest == want.digest, "status %d, limit %d at %g, but in a fresh world %d at %g",
                 got.status, got.limit, got.cost, want.status, want.cost);
  rig->counts.compared++;
}
