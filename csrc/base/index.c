#include "base/index.h"

#include <string.h>

#include "base/tuning.h"

/* The size in bytes of this many slots still fits 32 bits. */
enum { MAX_CAPACITY = 1 << 28 };

static struct vp_index_slot make_slot(uint32_t hash, uint32_t item) {
  return (struct vp_index_slot){hash, item + 1};
}

static bool is_free(struct vp_index_slot slot) {
  return vp_index_slot_item(slot) == VP_NO_ITEM;
}

static void insert(vp_index *index, struct vp_index_slot slot) {
  VP_ASSERT(index->count + 1 < index->capacity);
  uint32_t mask = index->capacity - 1;
  uint32_t i = slot.hash & mask;
  while (!is_free(index->slots[i])) {
    i = (i + 1) & mask;
  }
  index->slots[i] = slot;
  index->count++;
}

static bool grow(vp_memory *memory, vp_index *index) {
  if (index->capacity >= MAX_CAPACITY) {
    return false;
  }
  vp_index grown = {.capacity = index->capacity ? index->capacity * 2 : VP_INDEX_FIRST_CAPACITY};
  grown.slots = vp_alloc_zero(memory, grown.capacity * sizeof *grown.slots);
  if (!grown.slots) {
    return false;
  }

  for (uint32_t i = 0; i < index->capacity; i++) {
    if (!is_free(index->slots[i])) {
      insert(&grown, index->slots[i]);
    }
  }
  VP_ASSERT(grown.count == index->count);

  vp_free(memory, index->slots);
  *index = grown;
  return true;
}

bool vp_index_add(vp_memory *memory, vp_index *index, uint32_t hash, uint32_t item) {
  VP_ASSERT(item != VP_NO_ITEM);
  bool full = index->count >= index->capacity / VP_INDEX_SLOTS_PER_ITEM;
  if (full && !grow(memory, index)) {
    return false;
  }
  insert(index, make_slot(hash, item));
  return true;
}

void vp_index_clear(vp_memory *memory, vp_index *index) {
  if (index->capacity > VP_INDEX_CHEAP_TO_CLEAR) {
    vp_index_free(memory, index);
  } else if (index->count) {
    if (index->capacity > VP_INDEX_FIRST_CAPACITY && index->count < index->capacity / VP_INDEX_SHRINK_RATIO) {
      index->capacity /= 2;
    }
    memset(index->slots, 0, index->capacity * sizeof *index->slots);
    index->count = 0;
  }
}

void vp_index_free(vp_memory *memory, vp_index *index) {
  vp_free(memory, index->slots);
  *index = (vp_index){0};
}
