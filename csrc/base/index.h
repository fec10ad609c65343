/* Finds equal items in an array that the caller keeps: a hash table of their indices. All zero is empty. */
#ifndef VP_BASE_INDEX_H
#define VP_BASE_INDEX_H

#include "base/memory.h"

typedef struct {
  struct vp_index_slot {
    uint32_t hash, item; /* item + 1; 0 is free */
  } * slots;
  uint32_t count, capacity;
} vp_index;

#define VP_NO_ITEM UINT32_MAX

/* The items with this hash, one for each call; *probe starts at 0. */
static inline uint32_t vp_index_next(const vp_index *index, uint32_t hash, uint32_t *probe) {
  while (index->count) {
    struct vp_index_slot slot = index->slots[(hash + (*probe)++) & (index->capacity - 1)];
    if (!slot.item || slot.hash == hash) {
      return slot.item - 1;
    }
  }
  return VP_NO_ITEM;
}

#define VP_CANDIDATES(item, index, hash)                                                                               \
  for (uint32_t probe_ = 0, item; ((item) = vp_index_next(index, hash, &probe_)) != VP_NO_ITEM;)

bool vp_index_add(vp_memory *memory, vp_index *index, uint32_t hash, uint32_t item);
void vp_index_clear(vp_memory *memory, vp_index *index);
void vp_index_free(vp_memory *memory, vp_index *index);

#endif
