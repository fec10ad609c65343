/* A binary min-heap of 64-bit keys. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct {
  uint64_t *keys;
  size_t size, capacity;
} heap;

static inline void heap_push(heap *queue, uint64_t key) {
  if (queue->size == queue->capacity) {
    queue->capacity = 2 * queue->capacity + 1024;
    queue->keys = realloc(queue->keys, queue->capacity * sizeof key);
  }

  size_t i = queue->size;
  queue->size++;
  while (i > 0 && queue->keys[(i - 1) / 2] > key) {
    queue->keys[i] = queue->keys[(i - 1) / 2];
    i = (i - 1) / 2;
  }
  queue->keys[i] = key;
}

static inline uint64_t heap_pop(heap *queue) {
  uint64_t top = queue->keys[0];
  queue->size--;
  uint64_t last = queue->keys[queue->size];

  size_t i = 0;
  while (2 * i + 1 < queue->size) {
    size_t child = 2 * i + 1;
    /* Which child is less cannot be predicted, so it is added and not branched on. */
    bool right_is_less = child + 1 < queue->size && queue->keys[child + 1] < queue->keys[child];
    child += (size_t)right_is_less;
    if (queue->keys[child] >= last) {
      break;
    }
    queue->keys[i] = queue->keys[child];
    i = child;
  }
  queue->keys[i] = last;
  return top;
}
