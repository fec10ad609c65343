/* The places at which a round trip must not end, since a proof has found no way back from them. A goal is not met
 * there. */
#ifndef VP_SEARCH_EXCLUSION_H
#define VP_SEARCH_EXCLUSION_H

#include "search/reach_set.h"

/* All zero is empty. Both maps give a plane of cells for each chunk. */
typedef struct {
  vp_map listed;
  vp_map allowed; /* unless it is empty, every place that is not in it is excluded too */
} vp_exclusion;

/* These exclude all that a reach set has reached, and all that it has not. False without memory. */
bool vp_exclude_reached(vp_memory *memory, vp_exclusion *exclusion, const vp_reach_set *set);
bool vp_exclude_unreached(vp_memory *memory, vp_exclusion *exclusion, const vp_reach_set *set);

bool vp_exclusion_has(const vp_exclusion *exclusion, vp_pos pos);

/* Leaves it empty. */
void vp_exclusion_free(vp_memory *memory, vp_exclusion *exclusion);

#endif
