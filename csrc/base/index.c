#include "base/index.h"

#include <string.h>

enum { SMALLEST = 256, CHEAP_TO_CLEAR = 2048 };

static void place(vp_index *index, struct vp_index_slot slot) {
  uint32_t mask = index->capacity - 1;
  uint32_t i = slot.hash & mask;
  while (index->slots[i].item) {
    i = (i + 1) & mask;
  }
  index->slots[i] = slot;
}

bool vp_index_add(vp_memory *memory, vp_index *index, uint32_t hash, uint32_t item) {
  if (index->count >= index->capacity / 2) {
    if (index->capacity > 1u << 27) {
      return false;
    }
    vp_index grown = {NULL, index->count, index->capacity ? index->capacity * 2 : SMALLEST};
    grown.slots = vp_alloc_zero(memory, grown.capacity * sizeof *grown.slots);
    if (!grown.slots) {
      return false;
    }
    for (uint32_t i = 0; i < index->capacity; i++) {
      if (index->slots[i].item) {
        place(&grown, index->slots[i]);
      }
    }
    vp_free(memory, index->slots);
    *index = grown;
  }
  place(index, (struct vp_index_slot){hash, item + 1});
  index->count++;
  return true;
}

void vp_index_clear(vp_memory *memory, vp_index *index) {
  if (index->capacity > CHEAP_TO_CLEAR) {
    vp_index_free(memory, index);
  }
  if (index->count) {
    memset(index->slots, 0, index->capacity * sizeof *index->slots);
  }
  index->count = 0;
}

void vp_index_free(vp_memory *memory, vp_index *index) {
  vp_free(memory, index->slots);
  *index = (vp_index){0};
}
