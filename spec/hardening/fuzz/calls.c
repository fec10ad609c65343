/* Sequences of calls, in worlds with and without a loader and a budget. */
#include "game.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  random_source dice = {.bytes = bytes, .left = size};
  rig_options options = roll_ground(&dice);
  /* Nothing can be loaded past the limit, so there a world that loads would differ from the fresh one. */
  options.world.loads = one_in(&dice, 2) && options.corner.y != -VP_MAX_COORDINATE;
  options.world.memory = one_in(&dice, 4);
  options.world.portable = one_in(&dice, 4);
  rig rig;
  rig_open(&rig, options);
  while (dice.left > 0) {
    play(&rig, roll_act(&dice), &dice);
  }
  play(&rig, finish_jobs, &dice);
  audit_cells(&rig);
  close_and_count(&rig);
  return 0;
}
