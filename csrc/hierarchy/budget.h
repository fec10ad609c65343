/* Keeps a world within its memory budget by least-recently-used eviction, across the tiles of all profiles and the
 * chunks. It drops only what can be derived or loaded again, so no answer changes. A chunk that cannot be loaded again
 * has to be stored by the host first. A reach index outlasts its tiles, within a share of the budget. */
#ifndef VP_HIERARCHY_BUDGET_H
#define VP_HIERARCHY_BUDGET_H

#include "voxelpath.h"

/* With the lock held: drops derived data and reloadable cells. If that is not enough, it writes up to `capacity`
 * chunks that the host must store, and returns how many. */
uint32_t vp_trim_to_budget(vp_world *world, vp_pos *to_store, uint32_t capacity);

#endif
