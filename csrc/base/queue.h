/* A bucket queue (Dial's), the open list of A*. Items have 64 bits, and their upper half is the priority. The costs in
 * an open list lie close together, so a ring of buckets takes nearly all of them in constant time, and a heap takes the
 * rest. Within a bucket the newest item comes first, so among equals a search follows one path to its end rather than
 * all at once.
 * While the ring holds anything, every bucket in use lies from `low` to `high`, and those are less than a whole ring
 * apart. So no two buckets in use share a slot. */
#ifndef VP_BASE_QUEUE_H
#define VP_BASE_QUEUE_H

#include <string.h>

#include "base/heap.h"
#include "base/plane.h"
#include "base/tuning.h"

enum {
  VP_QUEUE_PRIORITY_SHIFT = 32,
  VP_QUEUE_NO_ENTRY = 0 /* ends a list; entries are numbered from 1 */
};

/* A member of a bucket's list, or of the free list. */
typedef struct {
  uint64_t item;
  uint32_t next;
} vp_queue_entry;

/* All zero at first, and reset before each use. */
typedef struct {
  VP_ARRAY(vp_queue_entry) entries;
  vp_heap overflow;
  uint32_t first_free;
  uint32_t ring_count; /* items in the ring */
  uint32_t low, high;
  uint32_t shift;                       /* from an item to its bucket */
  uint64_t used[VP_QUEUE_BUCKETS / 64]; /* a bit for each slot */
  uint32_t heads[VP_QUEUE_BUCKETS];     /* each slot's first entry; stale where the slot is not in use */
} vp_queue;

static inline vp_queue_entry *vp_queue_entry_at(const vp_queue *queue, uint32_t number) {
  VP_ASSERT(number != VP_QUEUE_NO_ENTRY && number <= queue->entries.count);
  return &queue->entries.items[number - 1];
}

/* Empties the queue. From now on, items whose priorities agree but for the lowest `ignored_bits` share a bucket, and
 * may come out in either order. */
static inline void vp_queue_reset(vp_queue *queue, uint32_t ignored_bits) {
  VP_ASSERT(ignored_bits < 32);
  if (queue->ring_count) {
    memset(queue->used, 0, sizeof queue->used);
  }
  queue->entries.count = 0;
  queue->overflow.count = 0;
  queue->first_free = VP_QUEUE_NO_ENTRY;
  queue->ring_count = 0;
  queue->shift = VP_QUEUE_PRIORITY_SHIFT + ignored_bits;
}

static inline bool vp_queue_empty(const vp_queue *queue) {
  return !queue->ring_count && !queue->overflow.count;
}

/* False without memory. */
static inline bool vp_queue_push(vp_memory *memory, vp_queue *queue, uint64_t item) {
  VP_ASSERT(queue->shift >= VP_QUEUE_PRIORITY_SHIFT);
  uint32_t bucket = (uint32_t)(item >> queue->shift);
  uint32_t number = queue->first_free;
  uint32_t low = queue->ring_count && queue->low < bucket ? queue->low : bucket;
  uint32_t high = queue->ring_count && queue->high > bucket ? queue->high : bucket;
  if (high - low >= VP_QUEUE_BUCKETS) {
    return vp_heap_push(memory, &queue->overflow, item);
  }

  if (number != VP_QUEUE_NO_ENTRY) {
    queue->first_free = vp_queue_entry_at(queue, number)->next;
  } else if (VP_RESERVE(memory, queue->entries, (size_t)queue->entries.count + 1)) {
    queue->entries.count++;
    number = queue->entries.count;
  } else {
    return false;
  }

  /* Whether the slot is in use cannot be predicted, so a mask turns a stale head into VP_QUEUE_NO_ENTRY. */
  uint32_t slot = bucket % VP_QUEUE_BUCKETS;
  uint32_t in_use = (uint32_t)(queue->used[slot / 64] >> (slot % 64)) & 1;
  uint32_t next = queue->heads[slot] & -in_use;
  *vp_queue_entry_at(queue, number) = (vp_queue_entry){item, next};
  queue->heads[slot] = number;
  queue->used[slot / 64] |= (uint64_t)1 << (slot % 64);

  queue->low = low;
  queue->high = high;
  queue->ring_count++;
  return true;
}

/* Moves `low` up to the first bucket in use, and returns that bucket's slot. */
static inline uint32_t vp_queue_first_slot(vp_queue *queue) {
  VP_ASSERT(queue->ring_count > 0);
  for (;;) {
    VP_ASSERT(queue->low <= queue->high);
    uint32_t slot = queue->low % VP_QUEUE_BUCKETS;
    uint64_t used_from_low = queue->used[slot / 64] >> (slot % 64);
    if (used_from_low) {
      queue->low += vp_lowest_bit(used_from_low);
      return queue->low % VP_QUEUE_BUCKETS;
    }
    queue->low += 64 - slot % 64;
  }
}

/* Removes and returns an item of the lowest bucket. The queue must not be empty. */
static inline uint64_t vp_queue_pop(vp_queue *queue) {
  uint32_t slot = queue->ring_count ? vp_queue_first_slot(queue) : 0;
  if (queue->overflow.count && (!queue->ring_count || queue->overflow.items[0] >> queue->shift < queue->low)) {
    return vp_heap_pop(&queue->overflow);
  }

  VP_ASSERT(queue->ring_count > 0);
  uint32_t number = queue->heads[slot];
  vp_queue_entry *entry = vp_queue_entry_at(queue, number);
  queue->heads[slot] = entry->next;

  /* The slot's bit is cleared without a branch, as it is read in a push. */
  uint64_t emptied = entry->next == VP_QUEUE_NO_ENTRY;
  queue->used[slot / 64] &= ~(emptied << (slot % 64));

  entry->next = queue->first_free;
  queue->first_free = number;
  queue->ring_count--;
  return entry->item;
}

/* About the least priority in the ring, or 0 if that is empty. */
static inline uint64_t vp_queue_lowest_priority(const vp_queue *queue) {
  return queue->ring_count ? (uint64_t)queue->low << (queue->shift - VP_QUEUE_PRIORITY_SHIFT) : 0;
}

/* Whether the item that has just been popped came out ahead of one with a lower priority. */
static inline bool vp_queue_has_less(vp_queue *queue, uint64_t item) {
  uint64_t priority = item >> VP_QUEUE_PRIORITY_SHIFT;
  if (queue->overflow.count && queue->overflow.items[0] >> VP_QUEUE_PRIORITY_SHIFT < priority) {
    return true;
  }
  if (!queue->ring_count) {
    return false;
  }

  uint32_t number = queue->heads[vp_queue_first_slot(queue)];
  while (number != VP_QUEUE_NO_ENTRY) {
    const vp_queue_entry *entry = vp_queue_entry_at(queue, number);
    if (entry->item >> VP_QUEUE_PRIORITY_SHIFT < priority) {
      return true;
    }
    number = entry->next;
  }
  return false;
}

/* Puts an item back, behind everything that is less: the heap is in exact order, and yields to the ring within a
 * bucket. False without memory. */
static inline bool vp_queue_defer(vp_memory *memory, vp_queue *queue, uint64_t item) {
  return vp_heap_push(memory, &queue->overflow, item);
}

/* The bytes that the queue has allocated. */
static inline size_t vp_queue_size(const vp_queue *queue) {
  return vp_alloc_size(queue->entries.items) + vp_alloc_size(queue->overflow.items);
}

static inline void vp_queue_free(vp_memory *memory, vp_queue *queue) {
  VP_DISCARD(memory, queue->entries);
  VP_DISCARD(memory, queue->overflow);
}

#endif
