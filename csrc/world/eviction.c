#include "world/eviction.h"

#include <stdlib.h>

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

/* The held chunks that may go, oldest first, in an array that the caller frees. Without memory there are none. */
static vp_eviction_candidate *list_evictable(vp_world *world, uint32_t spared, uint32_t *count) {
  *count = 0;
  VP_ASSERT(world->stored_count <= world->chunks.count);
  size_t held_count = world->chunks.count - (size_t)world->stored_count;
  vp_eviction_candidate *list = vp_alloc(&world->memory, held_count * sizeof *list);
  if (!list) {
    return NULL;
  }

  uint32_t listed = 0;
  uint32_t cursor = 0;
  for (vp_chunk *chunk = vp_map_next(&world->chunks, &cursor); chunk; chunk = vp_map_next(&world->chunks, &cursor)) {
    if (!vp_chunk_is(chunk, VP_CHUNK_STORED) && !vp_chunk_loading(world, chunk->entry.key)) {
      VP_ASSERT(listed < held_count);
      list[listed] = (vp_eviction_candidate){.key = chunk->entry.key, .age = world->use_clock - chunk->last_use};
      listed++;
    }
  }
  vp_sort_oldest_first(list, listed);

  if (world->searches_running && spared < VP_CHUNKS_SPARED_FOR_SEARCHES) {
    spared = VP_CHUNKS_SPARED_FOR_SEARCHES;
  }
  *count = listed > spared ? listed - spared : 0;
  return list;
}

bool vp_chunk_is_reloadable(vp_world *world, const vp_chunk *chunk) {
  return world->loads && !vp_chunk_is(chunk, VP_CHUNK_STORED | VP_CHUNK_EDITED) &&
         !vp_chunk_loading(world, chunk->entry.key);
}

void vp_evict_chunk(vp_world *world, vp_chunk *chunk) {
  VP_ASSERT(vp_chunk_is_reloadable(world, chunk));
  vp_chunk_drop(chunk, world);
  vp_map_remove(&world->chunks, chunk);
}

void vp_drop_reloadable(vp_world *world, size_t target, uint32_t spared) {
  vp_box everywhere = vp_box_around(vp_at(0, 0, 0), INT32_MAX);
  vp_map_remove_if(&world->obstacle_overlays, everywhere, vp_chunk_drop, world);
  if (!world->loads) {
    return;
  }

  uint32_t count;
  vp_eviction_candidate *list = list_evictable(world, spared, &count);
  size_t target_with_list = target + vp_alloc_size(list);
  for (uint32_t i = 0; i < count && vp_memory_used(&world->memory) > target_with_list; i++) {
    vp_chunk *chunk = vp_map_find(&world->chunks, list[i].key);
    VP_ASSERT(chunk);
    if (vp_chunk_is_reloadable(world, chunk)) {
      vp_evict_chunk(world, chunk);
    }
  }

  vp_free(&world->memory, list);
  vp_map_shrink(&world->memory, &world->chunks);
}

uint32_t vp_list_storable(vp_world *world, size_t target, vp_pos *to_store, uint32_t capacity) {
  size_t used = vp_memory_used(&world->memory);
  uint32_t count;
  vp_eviction_candidate *list = list_evictable(world, 0, &count);

  uint32_t listed = 0;
  for (uint32_t i = 0; i < count && listed < capacity && used > target; i++) {
    const vp_chunk *chunk = vp_map_find(&world->chunks, list[i].key);
    VP_ASSERT(chunk);
    /* Storing a uniform chunk would free nothing. */
    if (chunk->cells) {
      used -= vp_alloc_size(chunk->cells);
      to_store[listed] = vp_corner_of(list[i].key);
      listed++;
    }
  }

  vp_free(&world->memory, list);
  return listed;
}

bool vp_world_over_budget(const vp_world *world) {
  return world->budget && vp_memory_used(&world->memory) > world->budget;
}
