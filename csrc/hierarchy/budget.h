/* Keeps a world within its memory budget, by evicting what was least recently used among the tiles of all profiles and
 * the chunks. The order is approximated by sampling, so that the work grows with what is freed, and not with what is
 * cached.
 *
 * It drops only what can be derived or loaded again, so no answer changes. A chunk that cannot be loaded again has to
 * be stored by the host first. A reach index outlasts its tiles, within a share of the budget. */
#ifndef VP_HIERARCHY_BUDGET_H
#define VP_HIERARCHY_BUDGET_H

#include "voxelpath.h"

/* With the lock held: drops derived data and reloadable cells that have not been used of late. True if that is enough.
 */
bool vp_evict_unused(vp_world *world);

/* With the lock held: goes on to those that have. If that is not enough, it writes up to `capacity` chunks that the
 * host must store, and returns how many. */
uint32_t vp_evict_recent(vp_world *world, vp_pos *to_store, uint32_t capacity);

#endif
