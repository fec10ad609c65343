/* Acts on what a host holds across edits: paths, jobs and fields. */
#include <math.h>

#include "rig.h"

vp_status check_path(rig *rig, random_source *dice) {
  uint32_t slot = roll(dice, PATHS);
  uint32_t agent = rig->paths[slot].agent;
  uint32_t broken = 0;
  vp_path *path = rig->paths[slot].path;
  if (!path) {
    return VP_OK;
  }
  vp_status status = SERVED(&rig->live, vp_path_check(path, 0, &broken));
  if (status == VP_OK && sampled(rig) && !agent_edits(rig->agent_defs[agent])) {
    EXPECT(reference_broken_step(rig, agent, path) == vp_path_length(path), "act %llu: a broken path passes as whole",
           (unsigned long long)rig->counts.acts);
  }
  return status;
}

vp_status mend_path(rig *rig, random_source *dice) {
  uint32_t slot = roll(dice, PATHS);
  vp_path *path = rig->paths[slot].path;
  vp_path *patch;
  vp_path *spliced;
  if (!path) {
    return VP_OK;
  }

  uint32_t first = roll(dice, 256) % vp_path_length(path);
  uint32_t last = first + roll(dice, 256) % (vp_path_length(path) - first);
  trip_def trip = {.agent = rig->paths[slot].agent,
                   .query = {.from = vp_path_step(path, first).pos, .goal_count = 1, .snap = VP_SNAP_NONE},
                   .goals = {{.pos = vp_path_step(path, last).pos}}};
  TRY(search_on(&rig->live, &trip, &patch).status);
  vp_status status = SERVED(&rig->live, vp_path_splice(path, first / 2, first, last, patch, &spliced));
  vp_path_destroy(patch);
  TRY(status);
  vp_path_swap(path, spliced);
  vp_path_destroy(spliced);
  return VP_OK;
}

vp_status submit_job(rig *rig, random_source *dice) {
  uint32_t slot = roll(dice, JOBS);
  trip_def trip = roll_trip(rig, dice);
  vp_goal goals[GOALS];
  vp_query query = query_of(&trip, goals);
  vp_search *search;
  if (rig->jobs[slot].search) {
    return VP_OK;
  }
  TRY(make_agent(&rig->live, trip.agent));
  vp_world_next_round(rig->live.world);
  TRY(vp_search_create(rig->live.agents[trip.agent], &query, &search));
  vp_status status = vp_search_submit(search, roll_between(dice, -1, 1), slot + 1);
  if (status != VP_OK) {
    vp_search_destroy(search);
    return status;
  }
  rig->jobs[slot].search = search;
  rig->jobs[slot].trip = trip;
  rig->jobs[slot].version = rig->version;
  return VP_OK;
}

vp_status cancel_job(rig *rig, random_source *dice) {
  vp_search **search = &rig->jobs[roll(dice, JOBS)].search;
  if (*search) {
    rig->counts.cancels++;
  }
  vp_search_destroy(*search);
  *search = NULL;
  return VP_OK;
}

static void receive(rig *rig, uint32_t slot) {
  const trip_def *trip = &rig->jobs[slot].trip;
  vp_path *path;
  answer got = take_answer(rig->jobs[slot].search, &path);
  EXPECT(got.status != VP_PENDING && (got.status != VP_NO_MEMORY || rig->starved), "delivered with %d", got.status);

  /* A load that found no memory leaves its chunk unloaded for the jobs that were waiting. */
  bool excused = got.status == VP_NO_MEMORY || (rig->starved && rig->options.world.loads);
  if (!excused && sampled(rig)) {
    check_answer(rig, trip, got, rig->jobs[slot].version == rig->version);
  }
  if (path && trip->query.question == VP_ASK_PATH && trip->query.assume_count == 0 && !excused) {
    uint32_t broken;
    vp_status checked = SERVED(&rig->live, vp_path_check(path, 0, &broken));
    if (checked == VP_UNREACHABLE) {
      print_trip(rig, trip);
      FAIL("delivered with step %u broken", broken);
    }
  }

  vp_path_destroy(path);
  vp_search_destroy(rig->jobs[slot].search);
  rig->jobs[slot].search = NULL;
  rig->counts.deliveries++;
}

/* A deadline that has passed gives the least work, and the same each time. */
static vp_status update(rig *rig, double deadline) {
  vp_status status = vp_world_update(rig->live.world, deadline);
  if (status == VP_NEEDS_CHUNKS) {
    status = serve(&rig->live) == VP_OK ? VP_PENDING : VP_NO_MEMORY;
  }
  uint64_t ticket;
  while (vp_world_next_delivered(rig->live.world, &ticket)) {
    receive(rig, (uint32_t)ticket - 1);
  }
  trim(rig);
  return status;
}

vp_status update_jobs(rig *rig, random_source *dice) {
  int turns = roll_between(dice, 1, 16);
  for (int turn = 0; turn < turns; turn++) {
    if (update(rig, 0) == VP_NO_MEMORY) {
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}

vp_status finish_jobs(rig *rig, random_source *dice) {
  (void)dice;
  vp_status status;
  for (int turns = 0;; turns++) {
    double deadline = rig->options.world.threads > 0 ? vp_clock() + 0.002 : 0;
    status = update(rig, deadline);
    if (status != VP_PENDING) {
      break;
    }
    EXPECT(turns < 2000000, "the jobs never end");
  }
  for (int i = 0; status == VP_OK && i < JOBS; i++) {
    EXPECT(!rig->jobs[i].search, "a job is never delivered");
  }
  return status;
}

static bool has_jobs(uint32_t field_slot) {
  return field_slot % 2 == 1;
}

static vp_status move_field_in(rig *rig, random_source *dice, uint32_t slot) {
  vp_field **field = &rig->fields[slot].field;
  trip_def trip = {.agent = roll(dice, AGENTS),
                   .query = {.goal_count = 1, .snap = VP_SNAP_NONE, .has_max_cost = true, .max_cost = 12.03}};
  trip.goals[0].pos = roll_cell(rig, dice);
  trip.goals[0].kind = (vp_goal_kind)roll(dice, VP_GOAL_TOUCH + 1);
  trip.goals[0].radius = 2;
  vp_goal goals[GOALS];
  vp_query query = query_of(&trip, goals);
  query.jobs = has_jobs(slot);

  if (one_in(dice, 4)) {
    vp_field_destroy(*field);
    *field = NULL;
  }
  if (*field) {
    trip.agent = rig->fields[slot].trip.agent;
  }
  TRY(make_agent(&rig->live, trip.agent));
  if (*field) {
    TRY(vp_field_move(*field, trip.goals, 1, one_in(dice, 3)));
  } else {
    vp_status status = vp_field_create(rig->live.agents[trip.agent], &query, field);
    if (rig->agent_defs[trip.agent]->reserve > 0) {
      EXPECT(status == VP_INVALID || status == VP_NO_MEMORY, "a field takes an agent with a reserve");
      return status == VP_NO_MEMORY ? status : VP_OK;
    }
    TRY(status);
  }
  rig->fields[slot].trip = trip;
  return VP_OK;
}

vp_status move_field(rig *rig, random_source *dice) {
  return move_field_in(rig, dice, roll(dice, FIELDS));
}

static vp_status read_field_in(rig *rig, random_source *dice, uint32_t slot) {
  vp_field *field = rig->fields[slot].field;
  trip_def trip = rig->fields[slot].trip;
  if (!field) {
    return VP_OK;
  }

  trip.query.from = roll_cell_near(rig, dice, trip.goals[0].pos, 6);
  vp_move move;
  double cost = NO_PATH;
  /* A field with `jobs` is read in the middle of its work, and when that is done. */
  int updates = has_jobs(slot) ? roll_between(dice, 0, 200) : 0;
  for (int i = 0; i < updates && vp_field_refresh(field) == VP_PENDING; i++) {
    if (update(rig, 0) == VP_NO_MEMORY) {
      return VP_NO_MEMORY;
    }
  }
  if (one_in(dice, 4)) {
    vp_point offset = roll_body_offset(dice);
    double off_centre_cost;
    vp_status read = SERVED(&rig->live, vp_field_next_from(field, trip.query.from, offset, &move, &off_centre_cost));
    if (read == VP_NO_MEMORY || read == VP_INVALID) {
      return read;
    }
  }
  bool pending = vp_field_pending(field);
  vp_status status = SERVED(&rig->live, vp_field_next(field, trip.query.from, &move, &cost));
  /* What a read has loaded may leave such a field behind. */
  pending = pending || (has_jobs(slot) && vp_field_pending(field));
  if (status == VP_NO_MEMORY || pending || !sampled(rig)) {
    return status;
  }

  double least = reference_cost(rig, &trip);
  double expected = least > trip.query.max_cost ? NO_PATH : least;
  if (least != UNKNOWN_COST && fabs(expected - cost) > 1e-4) {
    print_trip(rig, &trip);
    FAIL("a field says %d at %g, and the reference %g", status, cost, least);
  }
  return status;
}

vp_status read_field(rig *rig, random_source *dice) {
  return read_field_in(rig, dice, roll(dice, FIELDS));
}

/* Fills a cell near a field's goal, empties it and puts the terrain back, with a read round each edit. */
vp_status mend_field(rig *rig, random_source *dice) {
  uint32_t slot = roll(dice, FIELDS);
  if (!rig->fields[slot].field) {
    TRY(move_field_in(rig, dice, slot));
  }
  if (!rig->fields[slot].field) {
    return VP_OK;
  }
  vp_pos pos = roll_cell_near(rig, dice, rig->fields[slot].trip.goals[0].pos, 3);
  const vp_material materials[] = {ROCK, VP_AIR, rig->generated[index_in(rig->box, pos)]};
  vp_status status = read_field_in(rig, dice, slot);
  for (uint32_t i = 0; i < COUNT(materials) && status != VP_NO_MEMORY; i++) {
    TRY(put_cell(rig, pos, materials[i]));
    status = read_field_in(rig, dice, slot);
  }
  return status;
}
