/* Which level of the hierarchy found a path. It is no part of the public API: the specs read it through the binding,
 * because a level that is never used would otherwise go unnoticed. Every level gives a valid path. */
#ifndef VP_PATH_LEVEL_H
#define VP_PATH_LEVEL_H

#include "voxelpath.h"

typedef enum { VP_LEVEL_CELLS, VP_LEVEL_BOXES, VP_LEVEL_CLUSTERS, VP_LEVEL_SUPERCLUSTERS } vp_level;

/* The highest level that the search crossed any part of the path on. */
vp_level vp_path_level(const vp_path *path);

#endif
