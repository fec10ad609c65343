/* A binary min-heap of 64-bit keys. */
#pragma once
#include <stdint.h>
#include <stdlib.h>

typedef struct {
  uint64_t *keys;
  size_t size, capacity;
} heap;

static inline void heap_push(heap *h, uint64_t key) {
  if (h->size == h->capacity) {
    h->keys = realloc(h->keys, (h->capacity = 2 * h->capacity + 1024) * sizeof key);
  }
  size_t i = h->size++;
  for (; i && h->keys[(i - 1) / 2] > key; i = (i - 1) / 2) {
    h->keys[i] = h->keys[(i - 1) / 2];
  }
  h->keys[i] = key;
}

static inline uint64_t heap_pop(heap *h) {
  uint64_t top = h->keys[0];
  uint64_t last = h->keys[--h->size];
  size_t i = 0;
  for (size_t child; (child = 2 * i + 1) < h->size; i = child) {
    child += child + 1 < h->size && h->keys[child + 1] < h->keys[child];
    if (h->keys[child] >= last) {
      break;
    }
    h->keys[i] = h->keys[child];
  }
  h->keys[i] = last;
  return top;
}
