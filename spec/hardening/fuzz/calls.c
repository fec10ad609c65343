/* Sequences of calls, in worlds with and without a loader and a budget. */
#include "../rig/rig.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static const vp_pos corners[] = {
      {-9, -2, -7}, {0, 0, 0}, {VP_MAX_COORDINATE - 20, -VP_MAX_COORDINATE, -VP_MAX_COORDINATE + 7}};
  dice d = {.bytes = bytes, .left = size};
  rig_options options = {.corner = PICK(&d, corners), .size = {20, 9, 18}, .sampling = 1};
  options.terrain = roll(&d, 256);
  /* Nothing can be loaded past the limit, so there a world that loads would differ from the fresh one. */
  options.world.loads = one_in(&d, 2) && options.corner.x <= 0;
  options.world.memory = one_in(&d, 4);
  options.world.portable = one_in(&d, 4);
  rig rig;
  rig_open(&rig, options);
  while (d.left) play(&rig, roll_act(&d), &d);
  play(&rig, finish_jobs, &d);
  audit_cells(&rig);
  rig_close(&rig);
  return 0;
}
