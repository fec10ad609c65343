/* Keeps a world within its memory budget, by dropping what was used longest ago. */
#ifndef VP_HIERARCHY_BUDGET_H
#define VP_HIERARCHY_BUDGET_H

#include "voxelpath.h"

/* With the lock held: drops derived data and reloadable cells, and lists the chunks that the host must store. */
uint32_t vp_trim_to_budget(vp_world *world, vp_pos *to_store, uint32_t capacity);

#endif
