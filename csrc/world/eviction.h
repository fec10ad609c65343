/* Least-recently-used eviction of cells, for a world with a memory budget. No edit is ever lost: a chunk is dropped
 * only if a load can give it again, and the others are listed for the host's store. A chunk that is pinned or in
 * mid-load stays. */
#ifndef VP_WORLD_EVICTION_H
#define VP_WORLD_EVICTION_H

#include "world/world.h"

/* How far a trim goes. Each of its steps does a little, however late it is. */
typedef struct {
  size_t target;   /* bytes */
  double deadline; /* by vp_clock(), or 0 for none */
} vp_trim_limit;

static inline bool vp_trim_is_late(vp_trim_limit limit) {
  return limit.deadline > 0 && vp_clock() >= limit.deadline;
}

/* A candidate for eviction: a chunk, or something derived from one. */
typedef struct {
  vp_pos key;
  uint32_t age;   /* ticks since its last use */
  uint32_t owner; /* for a caller that lists from several maps */
} vp_eviction_candidate;

void vp_sort_oldest_first(vp_eviction_candidate *list, uint32_t count);

/* With the lock held: whether a load can give the chunk again, and it is neither pinned nor in mid-load. */
bool vp_chunk_is_reloadable(vp_world *world, const vp_chunk *chunk);

/* With the lock held: drops such a chunk. */
void vp_evict_chunk(vp_world *world, vp_chunk *chunk);

/* With the lock held: empties the cache of chunks under obstacles, and drops the least recently used chunks that a load
 * can give again, within the limit. The `spared` that were used last stay. */
void vp_drop_reloadable(vp_world *world, vp_trim_limit limit, uint32_t spared);

/* With the lock held: lists the lowest cells of up to `capacity` chunks whose storing would bring memory down to
 * `target` bytes, least recently used first, and returns how many. */
uint32_t vp_list_storable(vp_world *world, size_t target, vp_pos *to_store, uint32_t capacity);

#endif
