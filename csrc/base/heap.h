/* A 4-ary min-heap of 64-bit keys, which is the core's only heap. A caller packs its priority into the high bits and
 * its item into the low ones. Keys that differ come out in the same order on any machine.
 * The children of key i are keys 4i + 1 to 4i + 4, and none is less than it, so the least key is items[0]. */
#ifndef VP_BASE_HEAP_H
#define VP_BASE_HEAP_H

#include "base/memory.h"

/* All zero is empty. */
typedef VP_ARRAY(uint64_t) vp_heap;

enum { VP_HEAP_ARITY = 4 };

/* Adds a key without allocating. There must be room for VP_HEAP_ARITY more: a pop pads the last group of children. */
static inline void vp_heap_insert(vp_heap *heap, uint64_t key) {
  VP_ASSERT(heap->items && heap->count + VP_HEAP_ARITY <= heap->capacity);
  uint64_t *keys = heap->items;
  uint32_t hole = heap->count;
  heap->count++;

  while (hole > 0) {
    uint32_t parent = (hole - 1) / VP_HEAP_ARITY;
    if (keys[parent] <= key) {
      break;
    }
    keys[hole] = keys[parent];
    hole = parent;
  }
  keys[hole] = key;
}

/* False without memory. */
static inline bool vp_heap_push(vp_memory *memory, vp_heap *heap, uint64_t key) {
  if (!VP_RESERVE(memory, *heap, (size_t)heap->count + VP_HEAP_ARITY)) {
    return false;
  }
  vp_heap_insert(heap, key);
  return true;
}

/* The index of the least of the four keys from `first` on. Which it is cannot be predicted, so the comparisons are
 * added to the indices instead of being branched on. */
static inline uint32_t vp_heap_least_of_four(const uint64_t *keys, uint32_t first) {
  uint32_t left = first + (keys[first + 1] < keys[first]);
  uint32_t right = first + 2 + (keys[first + 3] < keys[first + 2]);
  return keys[right] < keys[left] ? right : left;
}

/* Removes and returns the least key. */
static inline uint64_t vp_heap_pop(vp_heap *heap) {
  VP_ASSERT(heap->count > 0);
  uint64_t *keys = heap->items;
  uint64_t least = keys[0];
  heap->count--;
  uint32_t count = heap->count;
  uint64_t last = keys[count];

  /* With this padding, a key that has any children has four. */
  keys[count] = UINT64_MAX;
  keys[count + 1] = UINT64_MAX;
  keys[count + 2] = UINT64_MAX;

  uint32_t hole = 0;
  for (uint32_t first_child = 1; first_child < count; first_child = VP_HEAP_ARITY * hole + 1) {
    uint32_t child = vp_heap_least_of_four(keys, first_child);
    if (keys[child] >= last) {
      break;
    }
    keys[hole] = keys[child];
    hole = child;
  }
  keys[hole] = last;
  return least;
}

#endif
