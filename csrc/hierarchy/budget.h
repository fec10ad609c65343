/* Keeps a world within its memory budget, by evicting what was least recently used among the tiles of all profiles and
 * the chunks. The order is approximated by sampling, so that the work grows with what is freed, and not with what is
 * cached.
 *
 * It drops only what can be derived or loaded again, so no answer changes. A chunk that cannot be loaded again has to
 * be stored by the host first. A reach index outlasts its tiles, within a share of the budget. */
#ifndef VP_HIERARCHY_BUDGET_H
#define VP_HIERARCHY_BUDGET_H

#include "voxelpath.h"

/* Both need the lock, and give VP_PENDING if they have stopped for the deadline, which may be 0 for none. They must
 * then be called again before the other is. */

/* Drops derived data and reloadable cells that have not been used of late. VP_OK if that is enough, or VP_NOT_FOUND. */
vp_status vp_evict_unused(vp_world *world, double deadline);

/* Goes on to those that have. After VP_OK, only a store can take more. */
vp_status vp_evict_recent(vp_world *world, double deadline);

/* With the lock held: if the world is over its budget, writes up to `capacity` chunks that the host must store, and
 * returns how many. */
uint32_t vp_list_to_store(vp_world *world, vp_pos *to_store, uint32_t capacity);

#endif
