#include "base/map.h"

#include <string.h>

#include "base/tuning.h"

static uint64_t mix_word(uint64_t hash, uint64_t word) {
  uint64_t product = (hash ^ word) * VP_HASH_MULTIPLIER;
  return product ^ (product >> 29);
}

uint64_t vp_hash_bytes(const void *bytes, size_t size, uint64_t seed) {
  const uint8_t *next = bytes;
  uint64_t hash = seed ^ size;
  while (size >= sizeof(uint64_t)) {
    uint64_t word;
    memcpy(&word, next, sizeof word);
    hash = mix_word(hash, word);
    next += sizeof word;
    size -= sizeof word;
  }
  if (!size) {
    return hash;
  }

  uint64_t tail = 0;
  for (size_t i = 0; i < size; i++) {
    tail = tail << 8 | next[i];
  }
  return mix_word(hash, tail);
}

static uint32_t max_count(uint32_t capacity) {
  return capacity / 8 * VP_MAP_MAX_LOAD_EIGHTHS;
}

static vp_entry *find_free_slot(const vp_map *map, vp_pos key) {
  VP_ASSERT(map->count < map->capacity);
  uint32_t mask = map->capacity - 1;
  uint32_t i = vp_hash_pos(key) & mask;
  while (vp_map_slot(map, i)->value) {
    i = (i + 1) & mask;
  }
  return vp_map_slot(map, i);
}

static bool rehash(vp_memory *memory, vp_map *map, uint32_t capacity) {
  VP_ASSERT(map->stride >= sizeof(vp_entry));
  if (capacity > SIZE_MAX / 2 / map->stride) {
    return false;
  }
  vp_map resized = {.count = map->count, .capacity = capacity, .stride = map->stride};
  resized.entries = vp_alloc_zero(memory, (size_t)capacity * map->stride);
  if (!resized.entries) {
    return false;
  }

  for (uint32_t i = 0; i < map->capacity; i++) {
    const vp_entry *entry = vp_map_slot(map, i);
    if (entry->value) {
      memcpy(find_free_slot(&resized, entry->key), entry, map->stride);
    }
  }

  vp_free(memory, map->entries);
  *map = resized;
  return true;
}

bool vp_map_reserve(vp_memory *memory, vp_map *map, uint32_t count) {
  uint32_t capacity = map->capacity;
  while (count > max_count(capacity)) {
    if (capacity > INT32_MAX / 2) {
      return false;
    }
    capacity = capacity ? capacity * 2 : VP_MAP_FIRST_CAPACITY;
  }

  if (capacity == map->capacity) {
    return true;
  }
  return rehash(memory, map, capacity);
}

void *vp_map_add(vp_memory *memory, vp_map *map, vp_pos key, uint32_t value) {
  VP_ASSERT(value != 0);
  VP_ASSERT(!vp_map_find(map, key));
  bool full = map->count >= max_count(map->capacity);
  if (full && !vp_map_reserve(memory, map, map->count + 1)) {
    return NULL;
  }

  vp_entry *entry = find_free_slot(map, key);
  *entry = (vp_entry){key, value};
  map->count++;
  return entry;
}

bool vp_map_put(vp_memory *memory, vp_map *map, vp_pos key, uint32_t value) {
  VP_ASSERT(value != 0);
  vp_entry *entry = vp_map_find(map, key);
  if (!entry) {
    return vp_map_add(memory, map, key, value) != NULL;
  }
  entry->value = value;
  return true;
}

/* Backward-shift deletion: later entries of the same run move back into the hole, so no tombstones are needed. */
void vp_map_remove(vp_map *map, void *entry) {
  uint32_t mask = map->capacity - 1;
  uint32_t hole = (uint32_t)((size_t)((char *)entry - map->entries) / map->stride);
  VP_ASSERT(map->count > 0 && vp_map_slot(map, hole) == entry);

  for (uint32_t i = (hole + 1) & mask; vp_map_slot(map, i)->value; i = (i + 1) & mask) {
    const vp_entry *later = vp_map_slot(map, i);
    uint32_t past_home = (i - vp_hash_pos(later->key)) & mask;
    uint32_t past_hole = (i - hole) & mask;
    if (past_home >= past_hole) {
      memcpy(vp_map_slot(map, hole), later, map->stride);
      hole = i;
    }
  }

  memset(vp_map_slot(map, hole), 0, map->stride);
  map->count--;
}

void vp_map_remove_if(vp_map *map, vp_box keys, bool (*drop)(void *entry, void *context), void *context) {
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
    /* A removal may move another entry into this slot. */
    vp_entry *entry = vp_map_slot(map, i);
    while (entry->value && vp_box_has(keys, entry->key) && drop(entry, context)) {
      vp_map_remove(map, entry);
    }
  }
}

void vp_map_shrink(vp_memory *memory, vp_map *map) {
  uint32_t capacity = map->capacity;
  while (capacity > VP_MAP_FIRST_CAPACITY && map->count < capacity / VP_MAP_SHRINK_RATIO) {
    capacity /= 2;
  }
  if (capacity < map->capacity) {
    /* If this fails, the larger map still serves. */
    (void)rehash(memory, map, capacity);
  }
}

void vp_map_clear(vp_memory *memory, vp_map *map) {
  if (!map->count) {
    return;
  }
  if (map->capacity > VP_MAP_CHEAP_TO_CLEAR && map->count < map->capacity / VP_MAP_CLEAR_RATIO) {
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
