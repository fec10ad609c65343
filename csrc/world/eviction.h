#ifndef VP_WORLD_EVICTION_H
#define VP_WORLD_EVICTION_H

#include "voxelpath.h"

/* eviction.c, all with the lock held */
/* Drops the least recently used chunks that a load can give again, until memory is down to `target`. */
void vp_drop_reloadable(vp_world *world, size_t target);

uint32_t vp_list_storable(vp_world *world, size_t target, vp_pos *to_store, uint32_t capacity);

/* A candidate for eviction. */
typedef struct {
  vp_pos key;
  uint32_t age, owner;
} vp_aged;

void vp_sort_oldest_first(vp_aged *list, uint32_t count);

#endif
