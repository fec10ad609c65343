/* A journey is the memory that a series of partial paths shares in a world that is only partly loaded: when each chunk
 * was last reached by one of its searches. It lets vp_closest_reached() lead an NPC out of a dead end. */
#ifndef VP_SEARCH_JOURNEY_H
#define VP_SEARCH_JOURNEY_H

#include "world/world.h"

struct vp_journey {
  vp_owned owned;
  vp_world *world;
  uint32_t users; /* the host, and each search that has it; only the host's thread counts them */

  /* These are under the world's lock. */
  uint32_t clock; /* counts its partial paths */
  vp_map seen;    /* chunk -> the clock when a search last reached it */
};

#endif
