#ifndef VP_WORLD_FEATURES_H
#define VP_WORLD_FEATURES_H

#include "world/cells.h"

/* features.c */
void vp_features_free(vp_world *world);

/* With the lock held: lays the obstacles over a chunk's block. The result is borrowed. False without memory. */
bool vp_overlay_obstacles(vp_world *world, vp_pos chunk, vp_chunk_data *data);

#endif
