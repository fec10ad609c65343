#include "base/map.h"

#include <string.h>

enum { SMALLEST = 32, CHEAP_TO_CLEAR = 512 };

static vp_entry *free_slot(const vp_map *map, vp_pos key) {
  uint32_t mask = map->capacity - 1;
  uint32_t i = vp_hash_pos(key) & mask;
  while (vp_map_slot(map, i)->value) {
    i = (i + 1) & mask;
  }
  return vp_map_slot(map, i);
}

static bool rehash(vp_memory *memory, vp_map *map, uint32_t capacity) {
  if (capacity > SIZE_MAX / 2 / map->stride) {
    return false;
  }
  vp_map fresh = {vp_alloc_zero(memory, (size_t)capacity * map->stride), map->count, capacity, map->stride};
  if (!fresh.entries) {
    return false;
  }
  uint32_t cursor = 0;
  for (vp_entry *entry; (entry = vp_map_next(map, &cursor));) {
    memcpy(free_slot(&fresh, entry->key), entry, map->stride);
  }
  vp_free(memory, map->entries);
  *map = fresh;
  return true;
}

bool vp_map_reserve(vp_memory *memory, vp_map *map, uint32_t count) {
  uint32_t capacity = map->capacity;
  while (count > capacity / 8 * 5) {
    if (capacity > INT32_MAX / 2) {
      return false;
    }
    capacity = capacity ? capacity * 2 : SMALLEST;
  }
  return capacity == map->capacity || rehash(memory, map, capacity);
}

void *vp_map_add(vp_memory *memory, vp_map *map, vp_pos key, uint32_t value) {
  if (map->count >= map->capacity / 8 * 5 && !vp_map_reserve(memory, map, map->count + 1)) {
    return NULL;
  }
  vp_entry *entry = free_slot(map, key);
  *entry = (vp_entry){key, value};
  map->count++;
  return entry;
}

bool vp_map_put(vp_memory *memory, vp_map *map, vp_pos key, uint32_t value) {
  vp_entry *entry = vp_map_find(map, key);
  if (!entry) {
    return vp_map_add(memory, map, key, value) != NULL;
  }
  entry->value = value;
  return true;
}

/* Later entries of the same run move back into the hole, so that no tombstones are needed. */
void vp_map_remove(vp_map *map, void *entry) {
  uint32_t mask = map->capacity - 1;
  uint32_t hole = (uint32_t)((size_t)((char *)entry - map->entries) / map->stride);
  for (uint32_t i = (hole + 1) & mask; vp_map_slot(map, i)->value; i = (i + 1) & mask) {
    uint32_t home = vp_hash_pos(vp_map_slot(map, i)->key) & mask;
    if (((i - home) & mask) < ((i - hole) & mask)) {
      continue;
    }
    memcpy(vp_map_slot(map, hole), vp_map_slot(map, i), map->stride);
    hole = i;
  }
  memset(vp_map_slot(map, hole), 0, map->stride);
  map->count--;
}

void vp_map_sweep(vp_map *map, vp_box keys, bool (*drop)(void *entry, void *context), void *context) {
  if (!map->count) {
    return;
  }
  if (vp_box_volume(keys) <= map->capacity) {
    VP_EACH (key, keys) {
      void *entry = vp_map_find(map, key);
      if (entry && drop(entry, context)) {
        vp_map_remove(map, entry);
      }
    }
    return;
  }
  for (uint32_t i = 0; i < map->capacity; i++) {
    vp_entry *entry = vp_map_slot(map, i);
    while (entry->value && vp_box_has(keys, entry->key) && drop(entry, context)) {
      vp_map_remove(map, entry);
    }
  }
}

void vp_map_shrink(vp_memory *memory, vp_map *map) {
  uint32_t capacity = map->capacity;
  while (capacity > SMALLEST && map->count < capacity / 8) {
    capacity /= 2;
  }
  if (capacity < map->capacity) {
    (void)rehash(memory, map, capacity); /* the larger map serves if this fails */
  }
}

void vp_map_clear(vp_memory *memory, vp_map *map) {
  if (!map->count) {
    return;
  }
  if (map->capacity > CHEAP_TO_CLEAR && map->count < map->capacity / 16) {
    vp_map_free(memory, map);
    return;
  }
  memset(map->entries, 0, (size_t)map->capacity * map->stride);
  map->count = 0;
}

void vp_map_free(vp_memory *memory, vp_map *map) {
  vp_free(memory, map->entries);
  *map = (vp_map){.stride = map->stride};
}

uint64_t vp_hash_bytes(const void *bytes, size_t size, uint64_t seed) {
  const uint8_t *next = bytes;
  uint64_t hash = seed ^ size;
  for (size_t step; size; size -= step, next += step) {
    uint64_t word = 0;
    step = size < 8 ? size : 8;
    if (step == 8) {
      memcpy(&word, next, 8);
    } else {
      for (size_t i = 0; i < step; i++) {
        word = word << 8 | next[i];
      }
    }
    hash = (hash ^ word) * 0x9E3779B97F4A7C15u;
    hash ^= hash >> 29;
  }
  return hash;
}
