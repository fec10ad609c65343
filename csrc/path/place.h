/* Whether an agent can stay at one position, told from the cells around it. It builds no tile, so a follower can ask on
 * every tick. */
#ifndef VP_PATH_PLACE_H
#define VP_PATH_PLACE_H

#include "voxelpath.h"

/* Gives the first of the position's region types that needs no edit, and the height of the feet there, in cells.
 * If it has none: VP_BAD_START in a hazard or on one, and otherwise VP_NOT_FOUND. */
vp_status vp_place_at(vp_agent *agent, vp_pos pos, const char **type, double *height);

#endif
