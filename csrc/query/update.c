/* vp_world_update(), which shares its time between the jobs and the fields' own turns.
 *
 * Whichever goes first may use up a short update, or end it by asking for chunks. So they go first in turn. */
#include "query/engine.h"
#include "query/field_upkeep.h"
#include "query/jobs.h"

typedef vp_status (*update_part)(vp_world *world, double deadline);

/* The first part gets half the time, and the second the rest. VP_PENDING if either may have more to do. */
static vp_status share_time(vp_world *world, double deadline) {
  vp_engine *engine = vp_engine_of(world);
  update_part first = engine->fields_go_first ? vp_fields_update : vp_jobs_update;
  update_part second = engine->fields_go_first ? vp_jobs_update : vp_fields_update;
  engine->fields_go_first = !engine->fields_go_first;

  vp_status status = first(world, (vp_clock() + deadline) / 2);
  if (status != VP_OK && status != VP_PENDING) {
    return status;
  }
  if (vp_clock() < deadline) {
    VP_TRY(second(world, deadline));
  }
  return VP_PENDING;
}

static bool has_jobs(vp_world *world) {
  vp_lock(world);
  uint32_t count = vp_jobs_count(world);
  vp_unlock(world);
  return count > 0;
}

/* The jobs' update also frees those that were cancelled, so it is called even if none is left. */
static vp_status update_once(vp_world *world, double deadline) {
  if (!vp_fields_want_turn(world)) {
    return vp_jobs_update(world, deadline);
  }
  if (has_jobs(world)) {
    return share_time(world, deadline);
  }
  VP_TRY(vp_jobs_update(world, deadline));
  return vp_fields_update(world, deadline);
}

vp_status vp_world_update(vp_world *world, double deadline) {
  double end = deadline > 0 ? deadline : 0; /* NaN is no time at all */
  for (;;) {
    vp_status status = update_once(world, end);
    if (status != VP_OK && status != VP_PENDING) {
      return status;
    }
    if (!has_jobs(world) && !vp_fields_want_turn(world)) {
      return VP_OK;
    }
    if (vp_clock() >= end) {
      return VP_PENDING;
    }
  }
}
