/* The fresh world: made from the model anew after each change, with no loader, budget, threads or history. */
#include "rig.h"

static site *fresh_site(rig *rig) {
  if (rig->fresh_version == rig->version) {
    return &rig->fresh;
  }
  fresh_close(rig);
  rig->fresh = (site){.rig = rig, .world = vp_world_create(&(vp_world_def){0})};
  rig->fresh_version = rig->version;
  populate(&rig->fresh, false);
  return &rig->fresh;
}

void fresh_close(rig *rig) {
  vp_world_destroy(rig->fresh.world);
}

vp_agent *fresh_agent(rig *rig, uint32_t index) {
  MUST(make_agent(fresh_site(rig), index));
  return rig->fresh.agents[index];
}

answer fresh_answer(rig *rig, const trip_def *trip) {
  vp_path *path;
  answer got = search_on(fresh_site(rig), trip, &path);
  vp_path_destroy(path);
  return got;
}

vp_status fresh_reply(rig *rig, question asked, random_source *dice, uint64_t *digest) {
  return reply_on(fresh_site(rig), asked, dice, digest);
}
