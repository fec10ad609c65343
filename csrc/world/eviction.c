#include "world/eviction.h"

#include <stdlib.h>

#include "base/heap.h"
#include "base/tuning.h"
#include "world/chunks.h"

static int compare_ages(const void *a, const void *b) {
  uint32_t first = ((const vp_eviction_candidate *)a)->age;
  uint32_t second = ((const vp_eviction_candidate *)b)->age;
  if (first == second) {
    return 0;
  }
  return first > second ? -1 : 1;
}

void vp_sort_oldest_first(vp_eviction_candidate *list, uint32_t count) {
  qsort(list, count, sizeof *list, compare_ages);
}

/* The held chunks that may go. Few of them are taken, so they are not sorted. */
typedef struct {
  VP_ARRAY(vp_pos) keys;
  vp_heap by_age; /* the complement of a chunk's age, above its index in `keys` */
  uint32_t left;  /* those that may still be taken */
} evictable_chunks;

static bool must_stay(vp_world *world, vp_pos position) {
  return vp_chunk_loading(world, position) || vp_chunk_is_pinned(world, position);
}

/* Without memory there are none. */
static evictable_chunks list_evictable(vp_world *world, uint32_t spared) {
  evictable_chunks list = {0};
  VP_ASSERT(world->stored_count <= world->chunks.count);
  size_t held_count = world->chunks.count - (size_t)world->stored_count;
  if (!VP_RESERVE(&world->memory, list.keys, held_count) ||
      !VP_RESERVE(&world->memory, list.by_age, held_count + VP_HEAP_ARITY)) {
    return list;
  }

  uint32_t cursor = 0;
  for (vp_chunk *chunk = vp_map_next(&world->chunks, &cursor); chunk; chunk = vp_map_next(&world->chunks, &cursor)) {
    if (!vp_chunk_is(chunk, VP_CHUNK_STORED) && !must_stay(world, chunk->entry.key)) {
      VP_ASSERT(list.keys.count < held_count);
      uint32_t age = world->use_clock - chunk->last_use;
      vp_heap_insert(&list.by_age, (uint64_t)(UINT32_MAX - age) << 32 | list.keys.count);
      list.keys.items[list.keys.count] = chunk->entry.key;
      list.keys.count++;
    }
  }

  if (world->searches_running && spared < VP_CHUNKS_SPARED_FOR_SEARCHES) {
    spared = VP_CHUNKS_SPARED_FOR_SEARCHES;
  }
  list.left = list.keys.count > spared ? list.keys.count - spared : 0;
  return list;
}

static vp_chunk *take_oldest(vp_world *world, evictable_chunks *list) {
  VP_ASSERT(list->left > 0);
  list->left--;
  vp_chunk *chunk = vp_map_find(&world->chunks, list->keys.items[(uint32_t)vp_heap_pop(&list->by_age)]);
  VP_ASSERT(chunk);
  return chunk;
}

static void free_list(vp_memory *memory, evictable_chunks *list) {
  VP_DISCARD(memory, list->keys);
  VP_DISCARD(memory, list->by_age);
}

bool vp_chunk_is_reloadable(vp_world *world, const vp_chunk *chunk) {
  return world->loads && !vp_chunk_is(chunk, VP_CHUNK_STORED | VP_CHUNK_EDITED) && !must_stay(world, chunk->entry.key);
}

void vp_evict_chunk(vp_world *world, vp_chunk *chunk) {
  VP_ASSERT(vp_chunk_is_reloadable(world, chunk));
  vp_chunk_drop(chunk, world);
  vp_map_remove(&world->chunks, chunk);
}

void vp_drop_reloadable(vp_world *world, vp_trim_limit limit, uint32_t spared) {
  vp_box everywhere = vp_box_around(vp_at(0, 0, 0), INT32_MAX);
  vp_map_remove_if(&world->obstacle_overlays, everywhere, vp_chunk_drop, world);
  if (!world->loads) {
    return;
  }

  evictable_chunks list = list_evictable(world, spared);
  size_t target = limit.target + vp_alloc_size(list.keys.items) + vp_alloc_size(list.by_age.items);
  uint32_t evicted = 0;
  while (list.left > 0 && vp_memory_used(&world->memory) > target) {
    vp_chunk *chunk = take_oldest(world, &list);
    if (!vp_chunk_is_reloadable(world, chunk)) {
      continue;
    }
    vp_evict_chunk(world, chunk);
    evicted++;
    if (evicted % VP_EVICTIONS_BETWEEN_CHECKS == 0 && vp_trim_is_late(limit)) {
      break;
    }
  }

  free_list(&world->memory, &list);
  vp_map_shrink(&world->memory, &world->chunks);
}

static uint32_t list_oldest(vp_world *world, size_t target, bool takes_uniform, vp_pos *to_store, uint32_t capacity) {
  size_t used = vp_memory_used(&world->memory);
  evictable_chunks list = list_evictable(world, 0);

  uint32_t listed = 0;
  while (list.left > 0 && listed < capacity && used > target) {
    const vp_chunk *chunk = take_oldest(world, &list);
    if (chunk->cells || takes_uniform) {
      used -= vp_alloc_size(chunk->cells);
      to_store[listed] = vp_corner_of(chunk->entry.key);
      listed++;
    }
  }

  free_list(&world->memory, &list);
  return listed;
}

/* Storing a uniform chunk frees nothing, so those go only once all the others have, and the budget is still not met
 * with no search to blame. What is then left in memory is what is pinned, however the land happens to lie in its
 * chunks. */
uint32_t vp_list_storable(vp_world *world, size_t target, vp_pos *to_store, uint32_t capacity) {
  uint32_t listed = list_oldest(world, target, false, to_store, capacity);
  if (listed > 0 || world->stored_count == 0 || world->searches_running > 0) {
    return listed;
  }
  return list_oldest(world, target, true, to_store, capacity);
}

bool vp_world_over_budget(const vp_world *world) {
  return world->budget && vp_memory_used(&world->memory) > world->budget;
}
