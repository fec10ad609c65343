#ifndef VP_SEARCH_JOURNEY_H
#define VP_SEARCH_JOURNEY_H

#include "world/world.h"

struct vp_journey {
  vp_owned owned;
  vp_world *world;
  uint32_t users, clock;
  vp_map seen; /* chunk -> the clock when a search last reached it; under the world's lock */
};

#endif
