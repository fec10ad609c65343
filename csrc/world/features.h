/* Features: the zones, links and obstacles that the host lays over the cells. Each kind is a list in ascending order of
 * id. Obstacles never change the cells beneath them: readers get a cached copy of the chunk with the obstacles in it,
 * the newer over the older. When one comes, goes or moves, only the cells that readers now see otherwise are announced,
 * as edits of those cells. */
#ifndef VP_WORLD_FEATURES_H
#define VP_WORLD_FEATURES_H

#include "world/cells.h"

/* With the lock held: replaces a chunk's data by the same with the obstacles laid over it. Both are borrowed. False
 * without memory, and then `data` must not be used. */
bool vp_overlay_obstacles(vp_world *world, vp_pos chunk, vp_chunk_data *data);

void vp_features_free(vp_world *world);

#endif
