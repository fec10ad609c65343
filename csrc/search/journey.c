#include "search/journey.h"

static void free_journey(vp_owned *owned) {
  vp_journey *journey = (vp_journey *)owned;
  vp_world_disown(owned);
  vp_map_free(&journey->world->memory, &journey->seen);
  vp_free(&journey->world->memory, journey);
}

vp_status vp_journey_create(vp_world *world, vp_journey **made) {
  vp_journey *journey = vp_alloc(&world->memory, sizeof *journey);
  *made = journey;
  if (!journey) {
    return VP_NO_MEMORY;
  }

  *journey = (vp_journey){.world = world, .users = 1, .seen = VP_MAP_OF(vp_entry)};
  vp_world_own(world, &journey->owned, free_journey);
  return VP_OK;
}

void vp_journey_destroy(vp_journey *journey) {
  if (!journey) {
    return;
  }

  VP_ASSERT(journey->users > 0);
  journey->users--;
  if (journey->users == 0) {
    free_journey(&journey->owned);
  }
}
