#include "query/options.h"

#include "query/round_trip.h"
#include "world/materials.h"

static vp_status read_assumption(vp_search *search) {
  vp_world *world = search->world;
  const vp_query *query = &search->query;
  if (query->assume_count > VP_MAX_LISTED_CELLS || (query->assume_count > 0 && !query->assume)) {
    return vp_refuse(world, "assume is malformed, or past the limit of %d cells", VP_MAX_LISTED_CELLS);
  }
  search->assumption = vp_assumption_create(&world->memory, NULL);
  if (!search->assumption) {
    return VP_NO_MEMORY;
  }

  search->assumption->no_load = query->no_load;
  for (uint32_t i = 0; i < query->assume_count; i++) {
    VP_TRY(vp_check_pos(world, query->assume[i].pos));
    VP_TRY(vp_check_material(world, query->assume[i].material));
    if (!vp_assumption_add(&world->memory, search->assumption, query->assume[i], VP_UNDER_OBSTACLES)) {
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}

vp_status vp_options_read(vp_search *search) {
  vp_world *world = search->world;
  vp_query *query = &search->query;
  if (!vp_between(query->eye_height, 0, VP_MAX_BODY)) {
    return vp_refuse(world, "eye_height must be from 0 to the limit of %d", VP_MAX_BODY);
  }
  search->goals.eye_height = query->eye_height;
  search->goals.traits = &search->traits;

  if (query->assume_count > 0 || query->no_load) {
    VP_TRY(read_assumption(search));
  }
  if (query->avoid_count > 0) {
    VP_TRY(vp_avoidance_create(world, query->avoid, query->avoid_count, &search->avoidance));
  }
  query->assume = NULL;
  query->avoid = NULL;

  if (query->round_trip && query->question == VP_ASK_REACHABLE) {
    query->question = VP_ASK_ROUND_TRIP;
  }
  return query->round_trip && vp_search_wants_steps(search) ? vp_round_trip_create(search) : VP_OK;
}

void vp_options_free(vp_search *search) {
  vp_memory *memory = &search->world->memory;
  if (search->round_trip) {
    vp_round_trip_free(search);
  }
  vp_assumption_free(memory, search->assumption);
  vp_avoidance_release(memory, search->avoidance);
}
