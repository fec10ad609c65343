/* Usage: allocations FIRST_SEED SEEDS ACTS. Fails every allocation of some seeded games, each in its turn.
 *
 * At each allocation the process forks. The parent gets its memory. The child does not: once, or at odd counts for
 * the rest of the act. It then plays on a little, audits the world, and counts what has leaked. */
#define _POSIX_C_SOURCE 200809L
#include <sys/wait.h>
#include <unistd.h>

#include "rig/rig.h"

static uint64_t failed, faults;
static bool is_child;

static bool denies(rig *rig) {
  if (is_child) {
    return failed % 2 == 1;
  }

  failed++;
  pid_t child = fork();
  EXPECT(child >= 0, "cannot fork");
  if (child == 0) {
    alarm(120);
    is_child = true;
    return true;
  }

  int status;
  pid_t ended = waitpid(child, &status, 0);
  EXPECT(ended == child, "cannot wait");
  if (status == 0) {
    return false;
  }
  fprintf(stderr, "^ seed %llu, act %llu, allocation %llu: status %#x\n", (unsigned long long)rig->options.terrain,
          (unsigned long long)rig->counts.acts, (unsigned long long)failed, (unsigned)status);
  faults++;
  EXPECT(faults < 5, "too many faults");
  return false;
}

static void play_or_end_child(rig *rig, act *what, random_source *dice) {
  random_source again = *dice;
  play(rig, what, dice);
  if (!is_child) {
    return;
  }
  rig->spared = true;
  /* The same question finds whatever the failure has left half made. */
  play(rig, what == reopen ? ask_trip : what, &again);
  play(rig, finish_jobs, dice);
  audit_cells(rig);
  rig_close(rig);
  exit(0);
}

static void play_game(uint64_t seed, int acts) {
  static act *const EACH_ONCE[] = {ask_trip,      redefine_material, change_feature,  redefine_agent, set_cell,
                                   move_field,    submit_job,        fill_box,        finish_jobs,    read_field,
                                   mend_field,    set_area,          ask_about_sight, check_path,     mend_path,
                                   change_member, move_crowd,        reopen};
  rig rig;
  random_source dice = {.state = seed};
  vp_world_def world = {.loads = seed % 3 == 1, .memory = seed % 4 == 3 ? 1 : 0};
  rig_open(&rig, (rig_options){.world = world,
                               .corner = {-9, 0, -7},
                               .size = {18, 9, 14},
                               .terrain = seed,
                               .sampling = 1,
                               .denies = denies});
  for (uint32_t i = 0; i < COUNT(EACH_ONCE); i++) {
    play_or_end_child(&rig, EACH_ONCE[i], &dice);
  }
  for (int i = 0; i < acts; i++) {
    play_or_end_child(&rig, roll_act(&dice), &dice);
  }
  rig.spared = true;
  rig_close(&rig);
}

/* Superclusters are only built for a long trip. */
static vp_status cross_the_world(rig *rig, random_source *dice) {
  trip_def trip = {.query = {.from = roll_cell_near(rig, dice, rig->box.min, 4),
                             .goal_count = 1,
                             .snap = VP_SNAP_NEAREST,
                             .snap_radius = 8},
                   .goals = {{.pos = roll_cell_near(rig, dice, rig->box.max, 4)}}};
  vp_path *path;
  answer got = search_on(&rig->live, &trip, &path);
  vp_path_destroy(path);
  if (got.status == VP_NO_MEMORY) {
    return VP_NO_MEMORY;
  }
  EXPECT(got.status == VP_OK, "the long game's world has no way across");
  check_answer(rig, &trip, got, true);
  return VP_OK;
}

static void play_long_game(void) {
  rig rig;
  random_source dice = {.state = 1};
  rig_open(
      &rig,
      (rig_options){
          .corner = {-9, 0, -7}, .size = {180, 9, 24}, .terrain = 40, .sampling = 1, .denies = denies, .roams = true});
  play_or_end_child(&rig, cross_the_world, &dice);
  rig.spared = true;
  rig_close(&rig);
}

/* Each agent escapes from a pool of lava, and then has water ahead that is too wide for those with a reserve. */
static vp_status leave_the_lava(rig *rig, random_source *dice) {
  for (uint32_t agent = 0; agent < AGENTS; agent++) {
    trip_def trip = {.agent = agent,
                     .query = {.from = {1, 1, 1}, .from_offset = {0.3, -0.5, 0}, .goal_count = 1, .escape = true},
                     .goals = {{.pos = {13, 1, 1}}}};
    trip.query.exact = one_in(dice, 2);
    vp_path *path;
    answer got = search_on(&rig->live, &trip, &path);
    vp_path_destroy(path);
    if (got.status == VP_NO_MEMORY) {
      return VP_NO_MEMORY;
    }
    EXPECT(got.status != VP_BAD_START, "agent %u finds no way out of the lava", agent);
    EXPECT(rig->agent_defs[agent] != stock_agent(DIVER) || got.limit == VP_LIMIT_RESERVE, "the diver gets across");
    check_answer(rig, &trip, got, true);
  }
  return VP_OK;
}

static vp_material pools_at(vp_pos pos) {
  if (pos.y != 1) {
    return pos.y == 0 ? ROCK : VP_AIR;
  }
  if (pos.x < 3) {
    return LAVA;
  }
  return pos.x > 4 && pos.x < 12 ? WATER : VP_AIR;
}

static void play_escape_game(void) {
  rig rig;
  random_source dice = {.state = 1};
  uint64_t terrain = 2 * (uint64_t)NARROW_AGENT; /* which chooses the agents */
  rig_open(&rig, (rig_options){.size = {14, 5, 3}, .terrain = terrain, .sampling = 1, .denies = denies});
  rig.spared = true;
  EACH_CELL(pos, rig.box) {
    MUST(put_cell(&rig, pos, pools_at(pos)));
  }
  rig.spared = false;
  play_or_end_child(&rig, leave_the_lava, &dice);
  rig.spared = true;
  rig_close(&rig);
}

int main(int count, char **arguments) {
  EXPECT(count == 4, "usage: allocations FIRST_SEED SEEDS ACTS");
  int first = atoi(arguments[1]);
  for (int seed = first; seed < first + atoi(arguments[2]); seed++) {
    play_game((uint64_t)seed, atoi(arguments[3]));
  }
  play_long_game();
  play_escape_game();
  printf("%llu allocations failed, %llu faults\n", (unsigned long long)failed, (unsigned long long)faults);
  return faults == 0 && failed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
