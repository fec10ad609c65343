/* The cells that a memory budget lets go: those that a load can give again, and those that a store must take. */
#include "world/eviction.h"

#include <stdlib.h>

#include "world/chunks.h"

/* A running search must find the chunks that it has just asked for still there, however small the budget. */
enum { SPARED_FOR_SEARCHES = 256 };

static int compare_ages(const void *a, const void *b) {
  uint32_t first = ((const vp_aged *)a)->age;
  uint32_t second = ((const vp_aged *)b)->age;
  return (first < second) - (first > second);
}

void vp_sort_oldest_first(vp_aged *list, uint32_t count) {
  qsort(list, count, sizeof *list, compare_ages);
}

/* The held chunks that may go, oldest first. */
static vp_aged *list_evictable(vp_world *world, uint32_t *count) {
  vp_aged *list = vp_alloc(&world->memory, (world->chunks.count - (size_t)world->stored_count) * sizeof *list);
  uint32_t cursor = 0;
  uint32_t spared = world->searches_running ? SPARED_FOR_SEARCHES : 0;
  *count = 0;
  if (!list) {
    return NULL;
  }
  for (vp_chunk *chunk; (chunk = vp_map_next(&world->chunks, &cursor));) {
    if (!vp_chunk_is(chunk, VP_CHUNK_STORED) && !vp_chunk_loading(world, chunk->entry.key)) {
      list[(*count)++] = (vp_aged){.key = chunk->entry.key, .age = world->use_clock - chunk->last_use};
    }
  }
  vp_sort_oldest_first(list, *count);
  *count = *count > spared ? *count - spared : 0;
  return list;
}

void vp_drop_reloadable(vp_world *world, size_t target) {
  vp_map_sweep(&world->covered, vp_box_around(vp_at(0, 0, 0), INT32_MAX), vp_chunk_drop, world);
  if (!world->loads) {
    return;
  }
  uint32_t count;
  vp_aged *list = list_evictable(world, &count);
  target += vp_alloc_size(list);
  for (uint32_t i = 0; i < count && vp_memory_used(&world->memory) > target; i++) {
    vp_chunk *chunk = vp_map_find(&world->chunks, list[i].key);
    if (vp_chunk_is(chunk, VP_CHUNK_EDITED)) {
      continue;
    }
    vp_chunk_drop(chunk, world);
    vp_map_remove(&world->chunks, chunk);
  }
  vp_free(&world->memory, list);
  vp_map_shrink(&world->memory, &world->chunks);
}

uint32_t vp_list_storable(vp_world *world, size_t target, vp_pos *to_store, uint32_t capacity) {
  size_t used = vp_memory_used(&world->memory);
  uint32_t count;
  uint32_t listed = 0;
  vp_aged *list = list_evictable(world, &count);
  for (uint32_t i = 0; i < count && listed < capacity && used > target; i++) {
    const vp_chunk *chunk = vp_map_find(&world->chunks, list[i].key);
    if (!chunk->cells) {
      continue;
    }
    used -= vp_alloc_size(chunk->cells);
    to_store[listed++] = vp_corner_of(list[i].key);
  }
  vp_free(&world->memory, list);
  return listed;
}

bool vp_world_over_budget(const vp_world *world) {
  return world->budget && vp_memory_used(&world->memory) > world->budget;
}
