/* A hash index: a table from hashes to the indices of items in an array that the caller keeps, with open addressing and
 * linear probing. It serves every key that is not a position; vp_map serves those. The caller hashes and compares the
 * items, which are never removed one by one. The capacity is 0 or a power of two, and some slot is always free. */
#ifndef VP_BASE_INDEX_H
#define VP_BASE_INDEX_H

#include "base/memory.h"

#define VP_NO_ITEM UINT32_MAX

struct vp_index_slot {
  uint32_t hash;
  uint32_t item; /* stored plus one, so that zeroed memory holds VP_NO_ITEM; read it with vp_index_slot_item() */
};

/* All zero is empty. */
typedef struct {
  struct vp_index_slot *slots;
  uint32_t count, capacity;
} vp_index;

/* VP_NO_ITEM for a free slot. */
static inline uint32_t vp_index_slot_item(struct vp_index_slot slot) {
  return slot.item - 1;
}

/* The items with this hash, one for each call, and then VP_NO_ITEM. *probe starts at 0. */
static inline uint32_t vp_index_next(const vp_index *index, uint32_t hash, uint32_t *probe) {
  if (!index->count) {
    return VP_NO_ITEM;
  }

  for (;;) {
    VP_ASSERT(*probe <= index->count);
    struct vp_index_slot slot = index->slots[(hash + *probe) & (index->capacity - 1)];
    *probe += 1;
    uint32_t item = vp_index_slot_item(slot);
    if (item == VP_NO_ITEM || slot.hash == hash) {
      return item;
    }
  }
}

/* Declares `item` and loops over the items with this hash. `index` and `hash` are evaluated at every turn. */
#define VP_CANDIDATES(item, index, hash)                                                                               \
  for (uint32_t probe_ = 0, (item) = vp_index_next(index, hash, &probe_); (item) != VP_NO_ITEM;                        \
       (item) = vp_index_next(index, hash, &probe_))

/* Adds an item, whether or not an equal one is there. False without memory, and then the index is as it was. */
bool vp_index_add(vp_memory *memory, vp_index *index, uint32_t hash, uint32_t item);
/* Empties the index, and keeps its memory unless that is large. */
void vp_index_clear(vp_memory *memory, vp_index *index);
void vp_index_free(vp_memory *memory, vp_index *index);

#endif
