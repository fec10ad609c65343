/* A search's queue of 64-bit items, ordered by their upper half: a ring of buckets, with a heap for what falls outside
 * the ring. Within a bucket the newest item comes first, which follows one way to its end rather than all at once. */
#ifndef VP_BASE_QUEUE_H
#define VP_BASE_QUEUE_H

#include <string.h>

#include "base/heap.h"
#include "base/plane.h"

enum { VP_BUCKETS = 4096 };

typedef struct {
  uint64_t item;
  uint32_t next; /* + 1 */
} vp_queued;

/* All zero at first. */
typedef struct {
  VP_ARRAY(vp_queued) entries;
  vp_heap outside;
  uint32_t spare; /* the first free entry + 1 */
  uint32_t in_ring;
  uint32_t low, high; /* no bucket in use lies beyond these */
  uint32_t shift;     /* from an item to its bucket */
  uint64_t used[VP_BUCKETS / 64];
  uint32_t heads[VP_BUCKETS]; /* of the buckets in use */
} vp_queue;

/* Items whose upper halves agree but for the lowest `grain` bits may come out in either order. */
static inline void vp_queue_reset(vp_queue *queue, uint32_t grain) {
  if (queue->in_ring) {
    memset(queue->used, 0, sizeof queue->used);
  }
  queue->entries.count = queue->outside.count = queue->spare = queue->in_ring = 0;
  queue->shift = 32 + grain;
}

static inline bool vp_queue_empty(const vp_queue *queue) {
  return !queue->in_ring && !queue->outside.count;
}

static inline bool vp_queue_push(vp_memory *memory, vp_queue *queue, uint64_t item) {
  uint32_t bucket = (uint32_t)(item >> queue->shift);
  uint32_t entry = queue->spare;
  uint32_t low = queue->in_ring && queue->low < bucket ? queue->low : bucket;
  uint32_t high = queue->in_ring && queue->high > bucket ? queue->high : bucket;
  if (high - low >= VP_BUCKETS) {
    return vp_heap_push(memory, &queue->outside, item);
  }
  if (entry) {
    queue->spare = queue->entries.items[entry - 1].next;
  } else if (VP_RESERVE(memory, queue->entries, (size_t)queue->entries.count + 1)) {
    entry = ++queue->entries.count;
  } else {
    return false;
  }
  uint32_t place = bucket % VP_BUCKETS;
  uint32_t in_use = (uint32_t)(queue->used[place / 64] >> place % 64 & 1);
  queue->entries.items[entry - 1] = (vp_queued){item, queue->heads[place] & -in_use};
  queue->heads[place] = entry;
  queue->used[place / 64] |= (uint64_t)1 << place % 64;
  queue->low = low, queue->high = high;
  queue->in_ring++;
  return true;
}

/* Moves `low` up to the first bucket in use, of which there must be one, and gives its place. */
static inline uint32_t vp_queue_first(vp_queue *queue) {
  uint64_t bits;
  while (!(bits = queue->used[queue->low % VP_BUCKETS / 64] >> queue->low % 64)) {
    queue->low = (queue->low | 63) + 1;
  }
  queue->low += vp_lowest_bit(bits);
  return queue->low % VP_BUCKETS;
}

static inline uint64_t vp_queue_pop(vp_queue *queue) {
  uint32_t place = queue->in_ring ? vp_queue_first(queue) : 0;
  if (queue->outside.count && (!queue->in_ring || queue->outside.items[0] >> queue->shift < queue->low)) {
    return vp_heap_pop(&queue->outside);
  }
  uint32_t entry = queue->heads[place];
  vp_queued *first = &queue->entries.items[entry - 1];
  queue->heads[place] = first->next;
  queue->used[place / 64] &= ~((uint64_t)!first->next << place % 64);
  first->next = queue->spare;
  queue->spare = entry;
  queue->in_ring--;
  return first->item;
}

/* Whether the item that has just come out was ahead of its turn. */
static inline bool vp_queue_has_less(vp_queue *queue, uint64_t item) {
  if (queue->outside.count && queue->outside.items[0] >> 32 < item >> 32) {
    return true;
  }
  for (uint32_t entry = queue->in_ring ? queue->heads[vp_queue_first(queue)] : 0; entry;
       entry = queue->entries.items[entry - 1].next) {
    if (queue->entries.items[entry - 1].item >> 32 < item >> 32) {
      return true;
    }
  }
  return false;
}

/* Puts an item back, behind everything that is less. */
static inline bool vp_queue_defer(vp_memory *memory, vp_queue *queue, uint64_t item) {
  return vp_heap_push(memory, &queue->outside, item);
}

static inline size_t vp_queue_size(const vp_queue *queue) {
  return vp_alloc_size(queue->entries.items) + vp_alloc_size(queue->outside.items);
}

static inline void vp_queue_free(vp_memory *memory, vp_queue *queue) {
  VP_DISCARD(memory, queue->entries);
  VP_DISCARD(memory, queue->outside);
}

#endif
