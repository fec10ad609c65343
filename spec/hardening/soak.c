/* Usage: soak SEED ACTS THREADS [DENY_ONE_IN]. A long game in a world that loads, under a budget. */
#include "rig/rig.h"

enum { BUDGET = 3 << 20, PARTS = 10, MOST_PARTS = 200 };

static uint64_t deny_one_in;

static bool denies(rig *rig) {
  static atomic_ullong count;
  (void)rig;
  if (deny_one_in == 0) {
    return false;
  }
  uint64_t number = atomic_fetch_add(&count, 1) + 1;
  return scrambled(number) % deny_one_in == 0;
}

/* Acts come in bursts, as in a game's ticks. Otherwise nearly all the time would go into rebuilding. */
static int longest_burst(act *what) {
  if (what == set_cell || what == check_path || what == read_field) {
    return 200;
  }
  return what == ask_trip || what == submit_job || what == cancel_job || what == update_jobs ? 16 : 2;
}

/* Memory is read when no job is left, since what searches hold comes and goes. */
static size_t play_part(rig *rig, random_source *dice, long acts) {
  while (acts > 0) {
    act *what = roll_act(dice);
    /* Reopening empties the caches, whose growth is what the soak is to show. */
    if (what == reopen) {
      continue;
    }
    if (one_in(dice, 32)) {
      rig->focus = roll_near(rig, dice, rig->focus, 32);
    }
    int burst = roll_between(dice, 1, longest_burst(what));
    for (int i = 0; i < burst; i++) {
      play(rig, what, dice);
    }
    acts -= burst;
  }

  play(rig, finish_jobs, dice);
  rig->spared = true;
  audit_cells(rig);
  for (int i = 0; i < FIELDS; i++) {
    vp_field_destroy(rig->fields[i].field);
    rig->fields[i].field = NULL;
  }
  play(rig, finish_jobs, dice);
  trim(rig);
  rig->spared = false;
  return rig->bytes_held;
}

static void reopen_with_budget(rig *rig, random_source *dice, size_t budget) {
  rig->options.world.memory = budget;
  play(rig, reopen, dice);
}

/* A short game may not have sampled a trip that the reference can answer, so it goes on until it has. */
static bool has_covered_all(const rig *rig) {
  return rig->counts.evictions > 0 && rig->counts.deliveries > 0 && rig->counts.referenced > 0;
}

int main(int count, char **arguments) {
  EXPECT(count >= 4, "usage: soak SEED ACTS THREADS [DENY_ONE_IN]");
  uint64_t seed = (uint64_t)atol(arguments[1]);
  vp_world_def world = {.loads = true, .memory = BUDGET, .threads = (uint32_t)atoi(arguments[3])};
  deny_one_in = count > 4 ? (uint64_t)atol(arguments[4]) : 0;

  rig rig;
  random_source dice = {.state = seed};
  size_t most = 0;
  rig_open(&rig, (rig_options){.world = world,
                               .corner = {-40, -3, 1000},
                               .size = {96, 9, 80},
                               .terrain = seed,
                               .sampling = 20,
                               .denies = denies});
  for (int part = 0; part < PARTS || (part < MOST_PARTS && !has_covered_all(&rig)); part++) {
    size_t held = play_part(&rig, &dice, atol(arguments[2]) / PARTS);
    EXPECT(held <= BUDGET, "%zu bytes are held after part %d", held, part);
    most = held > most ? held : most;
    if (part % 5 != 2) {
      continue;
    }
    /* A budget of nothing sends every edited chunk to the store, after every act. */
    reopen_with_budget(&rig, &dice, 1);
    play_part(&rig, &dice, atol(arguments[2]) / 200);
    reopen_with_budget(&rig, &dice, BUDGET);
  }
  rig_close(&rig);

  printf("%llu acts, %llu loads, %llu evictions, %llu jobs delivered and %llu cancelled; %llu answers held to a fresh "
         "world and %llu to the reference; at most %zu kB at rest\n",
         (unsigned long long)rig.counts.acts, (unsigned long long)rig.counts.loads,
         (unsigned long long)rig.counts.evictions, (unsigned long long)rig.counts.deliveries,
         (unsigned long long)rig.counts.cancels, (unsigned long long)rig.counts.compared,
         (unsigned long long)rig.counts.referenced, most >> 10);
  EXPECT(has_covered_all(&rig), "the game had no eviction, no delivery, or no answer held to the reference");
  return EXIT_SUCCESS;
}
