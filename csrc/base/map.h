/* A hash map from positions, with open addressing. An entry is a vp_entry, or a struct that starts with one.
 * Adding or removing moves entries, and the order of iteration depends on history: no answer may rest on it. */
#ifndef VP_BASE_MAP_H
#define VP_BASE_MAP_H

#include "base/geometry.h"
#include "base/memory.h"

typedef struct {
  vp_pos key;
  uint32_t value; /* 0 marks a free entry */
} vp_entry;

typedef struct {
  char *entries;
  uint32_t count, capacity, stride;
} vp_map;

#define VP_MAP_OF(type) ((vp_map){.stride = sizeof(type)})

static inline uint32_t vp_hash_pos(vp_pos p) {
  uint64_t mixed =
      (uint32_t)p.x * 0x9E3779B97F4A7C15u + (uint32_t)p.y * 0xC2B2AE3D27D4EB4Fu + (uint32_t)p.z * 0x165667B19E3779F9u;
  return (uint32_t)(((mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15u) >> 32);
}

static inline vp_entry *vp_map_slot(const vp_map *map, uint32_t index) {
  return (vp_entry *)(void *)(map->entries + (size_t)index * map->stride);
}

static inline void *vp_map_find(const vp_map *map, vp_pos key) {
  if (!map->count) {
    return NULL;
  }
  for (uint32_t mask = map->capacity - 1, i = vp_hash_pos(key) & mask;; i = (i + 1) & mask) {
    vp_entry *entry = vp_map_slot(map, i);
    if (!entry->value) {
      return NULL;
    }
    if (vp_same(entry->key, key)) {
      return entry;
    }
  }
}

/* Adds a key that is not there. The rest of the entry is zero. NULL without memory. */
void *vp_map_add(vp_memory *memory, vp_map *map, vp_pos key, uint32_t value);
/* Makes room for so many entries in all. False without memory. */
bool vp_map_reserve(vp_memory *memory, vp_map *map, uint32_t count);
/* Adds the key, or changes its value. */
bool vp_map_put(vp_memory *memory, vp_map *map, vp_pos key, uint32_t value);
static inline uint32_t vp_map_value(const vp_map *map, vp_pos key) {
  const vp_entry *entry = vp_map_find(map, key);
  return entry ? entry->value : 0;
}
void vp_map_remove(vp_map *map, void *entry);
/* The next entry from *cursor, which starts at 0; NULL at the end. */
static inline void *vp_map_next(const vp_map *map, uint32_t *cursor) {
  while (*cursor < map->capacity) {
    vp_entry *entry = vp_map_slot(map, (*cursor)++);
    if (entry->value) {
      return entry;
    }
  }
  return NULL;
}
/* Removes the entries within `keys` for which `drop` is true, by look-ups or by a scan, whichever is less. */
void vp_map_sweep(vp_map *map, vp_box keys, bool (*drop)(void *entry, void *context), void *context);
/* Gives back the room of a map that is mostly free. */
void vp_map_shrink(vp_memory *memory, vp_map *map);
void vp_map_clear(vp_memory *memory, vp_map *map);
void vp_map_free(vp_memory *memory, vp_map *map);

uint64_t vp_hash_bytes(const void *bytes, size_t size, uint64_t seed);

#endif
