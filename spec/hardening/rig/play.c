/* Chooses acts and plays them. */
#include "rig.h"

act *roll_act(random_source *dice) {
  static const struct {
    act *what;
    uint32_t weight; /* of 256 */
  } acts[] = {{ask_trip, 40},      {set_cell, 46},     {change_pin, 2},        {fill_box, 4},
              {set_area, 6},       {unload_box, 1},    {redefine_material, 1}, {redefine_agent, 2},
              {change_feature, 8}, {reopen, 1},        {ask_about_places, 14}, {ask_about_sight, 14},
              {check_path, 20},    {mend_path, 4},     {submit_job, 24},       {cancel_job, 14},
              {update_jobs, 20},   {finish_jobs, 3},   {read_field, 14},       {mend_field, 4},
              {move_field, 6},     {change_member, 4}, {move_crowd, 4}};
  uint32_t i = 0;
  uint32_t lot = roll(dice, 256);
  while (lot >= acts[i].weight) {
    lot -= acts[i].weight;
    i++;
  }
  return acts[i].what;
}

/* An act that found no memory must have changed no cell, unless it is a bulk edit, and must succeed with memory. */
void play(rig *rig, act *what, random_source *dice) {
  random_source again = *dice;
  bool spared = rig->spared;
  rig->counts.acts++;
  vp_status status = what(rig, dice);
  if (status == VP_NO_MEMORY) {
    EXPECT(rig->starved, "no memory, though none was denied");
    rig->spared = true;
    if (what != fill_box && what != set_area && sampled(rig)) {
      audit_cells(rig);
    }
    status = what(rig, &again);
    EXPECT(status != VP_NO_MEMORY, "act %llu: no memory, though there is again", (unsigned long long)rig->counts.acts);
    rig->spared = spared;
    *dice = again;
  }
  EXPECT(status != VP_INVALID, "refused: %s", vp_world_error(rig->live.world));
  trim(rig);
}
