/* A min-heap of 64-bit keys, four children to a node. Keys that differ come out in the same order on any machine. */
#ifndef VP_BASE_HEAP_H
#define VP_BASE_HEAP_H

#include "base/memory.h"

typedef VP_ARRAY(uint64_t) vp_heap;

/* Room must be there for four more keys: a pop pads the last group of children. */
static inline void vp_heap_insert(vp_heap *heap, uint64_t key) {
  uint64_t *keys = heap->items;
  uint32_t i = heap->count++;
  for (; i && keys[(i - 1) / 4] > key; i = (i - 1) / 4) {
    keys[i] = keys[(i - 1) / 4];
  }
  keys[i] = key;
}

static inline bool vp_heap_push(vp_memory *memory, vp_heap *heap, uint64_t key) {
  if (!VP_RESERVE(memory, *heap, (size_t)heap->count + 4)) {
    return false;
  }
  vp_heap_insert(heap, key);
  return true;
}

static inline uint64_t vp_heap_pop(vp_heap *heap) {
  uint64_t *keys = heap->items;
  uint64_t top = keys[0];
  uint32_t count = --heap->count;
  uint32_t i = 0;
  uint64_t last = keys[count];
  keys[count] = keys[count + 1] = keys[count + 2] = UINT64_MAX;
  for (uint32_t child = 1; child < count; child = 4 * i + 1) {
    uint32_t left = child + (keys[child + 1] < keys[child]);
    uint32_t right = child + 2 + (keys[child + 3] < keys[child + 2]);
    child = keys[right] < keys[left] ? right : left;
    if (keys[child] >= last) {
      break;
    }
    keys[i] = keys[child];
    i = child;
  }
  keys[i] = last;
  return top;
}

#endif
