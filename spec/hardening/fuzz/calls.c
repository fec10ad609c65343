/* Sequences of calls, in worlds with and without a loader and a budget. */
#include "game.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  dice d = {.bytes = bytes, .left = size};
  rig_options options = roll_ground(&d);
  /* Nothing can be loaded past the limit, so there a world that loads would differ from the fresh one. */
  options.world.loads = one_in(&d, 2) && options.corner.y != -VP_MAX_COORDINATE;
  options.world.memory = one_in(&d, 4);
  options.world.portable = one_in(&d, 4);
  rig rig;
  rig_open(&rig, options);
  while (d.left > 0) {
    play(&rig, roll_act(&d), &d);
  }
  play(&rig, finish_jobs, &d);
  audit_cells(&rig);
  close_and_count(&rig);
  return 0;
}
