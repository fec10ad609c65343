/* Usage: roam SEED ACTS. Trips long enough for superclusters, among edits: first in a world that stands still between
 * calls, and then in one with threads and a loader. */
#include "rig/rig.h"

static uint64_t roam(vp_world_def world, uint64_t seed, long acts) {
  static act *const USUAL[] = {ask_trip, ask_trip, ask_trip, set_cell, submit_job, update_jobs};
  rig rig;
  random_source dice = {.state = seed};
  rig_open(&rig, (rig_options){.world = world,
                               .corner = {-110, -3, -20},
                               .size = {220, 9, 40},
                               .terrain = seed,
                               .sampling = 2,
                               .roams = true});
  for (long i = 0; i < acts; i++) {
    rig.focus = roll_near(&rig, &dice, rig.focus, 220);
    act *what = one_in(&dice, 8) ? roll_act(&dice) : PICK(&dice, USUAL);
    play(&rig, what, &dice);
  }
  play(&rig, finish_jobs, &dice);
  rig_close(&rig);
  return rig.counts.compared;
}

int main(int count, char **arguments) {
  EXPECT(count == 3, "usage: roam SEED ACTS");
  uint64_t seed = (uint64_t)atol(arguments[1]);
  uint64_t still = roam((vp_world_def){0}, seed, atol(arguments[2]) / 2);
  uint64_t busy = roam((vp_world_def){.loads = true, .threads = 2}, seed + 2, atol(arguments[2]) / 2);
  unsigned long long compared = still + busy;
  printf("%llu long trips held to a fresh world\n", compared);
  return still > 0 && busy > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
