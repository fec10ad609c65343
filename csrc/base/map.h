/* A hash map from positions, with open addressing and linear probing. An entry is a vp_entry, or a struct that starts
 * with one, and lies in the table itself.
 * - The capacity is 0 or a power of two. Some slot is always free, and a free slot is all zero.
 * - Adding or removing moves entries, so a pointer to one lasts only until then.
 * - The order of iteration depends on the map's history, so no answer may rest on it. */
#ifndef VP_BASE_MAP_H
#define VP_BASE_MAP_H

#include "base/geometry.h"
#include "base/memory.h"

typedef struct {
  vp_pos key;
  uint32_t value; /* the caller's, but never 0, which marks a free slot */
} vp_entry;

typedef struct {
  char *entries;
  uint32_t count, capacity;
  uint32_t stride; /* the size of an entry */
} vp_map;

/* An empty map with entries of this type. */
#define VP_MAP_OF(type) ((vp_map){.stride = sizeof(type)})

/* ---- Hashing ---- */

/* 2^64 divided by the golden ratio, the multiplier of Fibonacci hashing. */
#define VP_HASH_MULTIPLIER 0x9E3779B97F4A7C15u

/* Each axis has a large odd multiplier of its own, and the sum is mixed once more. */
static inline uint32_t vp_hash_pos(vp_pos pos) {
  uint64_t x = (uint32_t)pos.x * VP_HASH_MULTIPLIER;
  uint64_t y = (uint32_t)pos.y * 0xC2B2AE3D27D4EB4Fu;
  uint64_t z = (uint32_t)pos.z * 0x165667B19E3779F9u;
  uint64_t sum = x + y + z;
  uint64_t folded = sum ^ (sum >> 32);
  return (uint32_t)((folded * VP_HASH_MULTIPLIER) >> 32);
}

/* The result depends on the machine's byte order. */
uint64_t vp_hash_bytes(const void *bytes, size_t size, uint64_t seed);

/* ---- Reading ---- */

static inline vp_entry *vp_map_slot(const vp_map *map, uint32_t index) {
  VP_ASSERT(index < map->capacity);
  return (vp_entry *)(void *)(map->entries + (size_t)index * map->stride);
}

/* The key's entry, or NULL. */
static inline void *vp_map_find(const vp_map *map, vp_pos key) {
  if (!map->count) {
    return NULL;
  }

  VP_ASSERT(map->count < map->capacity);
  uint32_t mask = map->capacity - 1;
  for (uint32_t i = vp_hash_pos(key) & mask;; i = (i + 1) & mask) {
    vp_entry *entry = vp_map_slot(map, i);
    if (!entry->value) {
      return NULL;
    }
    if (vp_same(entry->key, key)) {
      return entry;
    }
  }
}

/* The key's value, or 0. */
static inline uint32_t vp_map_value(const vp_map *map, vp_pos key) {
  const vp_entry *entry = vp_map_find(map, key);
  return entry ? entry->value : 0;
}

/* The next entry from *cursor, which starts at 0; NULL at the end. */
static inline void *vp_map_next(const vp_map *map, uint32_t *cursor) {
  while (*cursor < map->capacity) {
    vp_entry *entry = vp_map_slot(map, *cursor);
    *cursor += 1;
    if (entry->value) {
      return entry;
    }
  }
  return NULL;
}

/* ---- Changing ---- */

/* Makes room for so many entries in all. False without memory. */
bool vp_map_reserve(vp_memory *memory, vp_map *map, uint32_t count);
/* Adds a key that is not there, and returns its entry, the rest of which is zero. NULL without memory. */
void *vp_map_add(vp_memory *memory, vp_map *map, vp_pos key, uint32_t value);
/* Adds the key, or changes its value. False without memory. */
bool vp_map_put(vp_memory *memory, vp_map *map, vp_pos key, uint32_t value);
void vp_map_remove(vp_map *map, void *entry);
/* Removes the entries within `keys` for which `drop` is true, by look-ups or by a scan, whichever is less work.
 * `drop` frees what such an entry owns. It may be asked more than once about an entry that it keeps. */
void vp_map_remove_if(vp_map *map, vp_box keys, bool (*drop)(void *entry, void *context), void *context);
/* Gives back the room of a map that is mostly free. */
void vp_map_shrink(vp_memory *memory, vp_map *map);
/* Empties the map, and keeps its memory unless that is large and was little used. */
void vp_map_clear(vp_memory *memory, vp_map *map);
/* Leaves an empty map of the same type. */
void vp_map_free(vp_memory *memory, vp_map *map);

#endif
