/* Acts that only ask. Each question is put to the live world and to the fresh one. */
#include "rig.h"

typedef vp_status question_function(site *site, vp_agent *agent, vp_pos pos, random_source *dice, uint64_t *digest);

static vp_status ask_moves(site *site, vp_agent *agent, vp_pos pos, random_source *dice, uint64_t *digest) {
  vp_move moves[32];
  uint32_t count;
  uint32_t capacity = one_in(dice, 4) ? 1 : COUNT(moves);
  TRY(SERVED(site, vp_agent_moves(agent, pos, moves, capacity, &count)));
  for (uint32_t i = 0; i < count && i < capacity; i++) {
    digest_pos(digest, moves[i].to);
    digest_number(digest, moves[i].cost);
  }
  return VP_OK;
}

static vp_status ask_region(site *site, vp_agent *agent, vp_pos pos, random_source *dice, uint64_t *digest) {
  vp_region region;
  pos = roll_near(site->rig, dice, pos, 1);
  TRY(SERVED(site, vp_agent_region_at(agent, pos, &region)));
  digest_pos(digest, region.center);
  digest_number(digest, region.size);
  digest_text(digest, region.type);
  return VP_OK;
}

static vp_status ask_prepared_places(site *site, vp_agent *agent, vp_pos pos, random_source *dice, uint64_t *digest) {
  uint16_t rows[256];
  uint64_t progress = 0;
  vp_box box = {pos, roll_near(site->rig, dice, pos, 20)};
  TRY(SERVED(site, vp_agent_prepare(agent, box, &progress)));
  TRY(SERVED(site, vp_agent_places(agent, pos, rows)));
  for (uint32_t i = 0; i < COUNT(rows); i++) {
    digest_number(digest, rows[i]);
  }
  return VP_OK;
}

static vp_status ask_place(site *site, vp_agent *agent, vp_pos pos, random_source *dice, uint64_t *digest) {
  double radius = roll(dice, 24) / 2.0;
  uint64_t seed = roll(dice, 4);
  vp_pos place;
  if (seed != 0) {
    TRY(SERVED(site, vp_agent_random(agent, pos, radius, seed, &place)));
  } else {
    TRY(SERVED(site, vp_agent_nearest(agent, pos, radius, &place)));
  }
  digest_pos(digest, place);
  return VP_OK;
}

static vp_status ask_carrier(site *site, vp_agent *agent, vp_pos pos, random_source *dice, uint64_t *digest) {
  vp_point offset = roll_body_offset(dice);
  vp_pos place;
  TRY(SERVED(site, vp_agent_carrier(agent, pos, offset, &place)));
  digest_pos(digest, place);
  return VP_OK;
}

static vp_status ask_cast(site *site, vp_agent *agent, vp_pos pos, random_source *dice, uint64_t *digest) {
  vp_point from = point_of(pos);
  vp_point to = point_of(roll_near(site->rig, dice, pos, 20));
  vp_names tags = {&PICK(dice, TAGS), 0};
  tags.count = roll(dice, 2);
  double width = roll(dice, 8) / 4.0;
  vp_hit hit;
  if (width > 0) {
    TRY(SERVED(site, vp_agent_sweep(agent, from, to, width, 1.5, &hit)));
  } else {
    TRY(SERVED(site, vp_world_raycast(site->world, from, to, tags, &hit)));
  }
  digest_pos(digest, hit.cell);
  digest_number(digest, hit.distance);
  return VP_OK;
}

static vp_status ask_spots(site *site, vp_agent *agent, vp_pos pos, random_source *dice, uint64_t *digest) {
  vp_condition test = {.kind = VP_IF_CELL, .tag = PICK(dice, TAGS)};
  vp_condition floor = {.kind = VP_IF_FLOOR, .operands = &test, .operand_count = 1};
  vp_spot_query query = {.center = pos, .radius = roll(dice, 8)};
  query.where = one_in(dice, 2) ? &floor : NULL;
  query.hidden = one_in(dice, 3);
  query.reachable = one_in(dice, 3);
  query.watcher = point_of(roll_near(site->rig, dice, pos, 8));
  vp_pos spots[3];
  uint32_t count;
  TRY(SERVED(site, vp_agent_spots(agent, &query, spots, COUNT(spots), &count)));
  for (uint32_t i = 0; i < count; i++) {
    digest_pos(digest, spots[i]);
  }
  return VP_OK;
}

static vp_status ask_why(site *site, vp_agent *agent, vp_pos pos, random_source *dice, uint64_t *digest) {
  vp_pos to = roll_near(site->rig, dice, pos, 1);
  char text[VP_MAX_EXPLANATION];
  bool allowed;
  bool of_move = !one_in(dice, 3);
  TRY(SERVED(site, vp_agent_explain(agent, pos, of_move ? &to : NULL, &allowed, text)));
  digest_number(digest, allowed);
  digest_text(digest, text);
  return VP_OK;
}

static question_function *const QUESTIONS[] = {ask_moves,   ask_region, ask_prepared_places, ask_place,
                                               ask_carrier, ask_cast,   ask_spots,           ask_why};
enum { ABOUT_PLACES = 5 }; /* the first so many */

vp_status reply_on(site *site, question asked, random_source *dice, uint64_t *digest) {
  TRY(make_agent(site, asked.agent));
  return QUESTIONS[asked.kind](site, site->agents[asked.agent], asked.pos, dice, digest);
}

static vp_status compare(rig *rig, random_source *dice, uint32_t kind) {
  question asked = {.kind = kind, .agent = roll(dice, AGENTS)};
  asked.pos = roll_cell(rig, dice);
  random_source again = *dice;
  uint64_t got = 0;
  uint64_t want = 0;
  vp_status live = reply_on(&rig->live, asked, dice, &got);
  if (live == VP_NO_MEMORY || !sampled(rig)) {
    return live;
  }
  vp_status fresh = fresh_reply(rig, asked, &again, &want);
  EXPECT(live == fresh && got == want, "act %llu: question %u at %d %d %d gives %d, and in a fresh world %d",
         (unsigned long long)rig->counts.acts, kind, asked.pos.x, asked.pos.y, asked.pos.z, live, fresh);
  rig->counts.compared++;
  return live;
}

vp_status ask_about_places(rig *rig, random_source *dice) {
  return compare(rig, dice, roll(dice, ABOUT_PLACES));
}

vp_status ask_about_sight(rig *rig, random_source *dice) {
  return compare(rig, dice, ABOUT_PLACES + roll(dice, COUNT(QUESTIONS) - ABOUT_PLACES));
}

static vp_status smooth(site *site, vp_path *path) {
  uint32_t length = vp_path_length(path);
  uint32_t count;
  uint32_t *steps = calloc(length, sizeof *steps);
  vp_status status = SERVED(site, vp_path_smooth(path, steps, &count));
  EXPECT(status != VP_OK || (steps[0] == 0 && steps[count - 1] == length - 1), "a smoothed path has lost an end");
  free(steps);
  return status;
}

vp_status ask_trip(rig *rig, random_source *dice) {
  trip_def trip = roll_trip(rig, dice);
  uint32_t slot = roll(dice, PATHS);
  bool smooths = one_in(dice, 4);
  vp_path *path;
  answer got = search_on(&rig->live, &trip, &path);
  if (got.status != VP_NO_MEMORY && sampled(rig)) {
    check_answer(rig, &trip, got, true);
  }
  if (!path || trip.query.question != VP_ASK_PATH) {
    vp_path_destroy(path);
    return got.status;
  }
  if (sampled(rig) && trip.query.assume_count == 0 && !agent_edits(rig->agent_defs[trip.agent])) {
    EXPECT(reference_broken_step(rig, trip.agent, path) == vp_path_length(path),
           "a new path has a step that is no move");
  }
  vp_path_destroy(rig->paths[slot].path);
  rig->paths[slot].path = path;
  rig->paths[slot].agent = trip.agent;
  return smooths ? smooth(&rig->live, path) : VP_OK;
}
