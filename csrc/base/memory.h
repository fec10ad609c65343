/* One counted allocator for each world, and the growing arrays and arenas on top of it. */
#ifndef VP_BASE_MEMORY_H
#define VP_BASE_MEMORY_H

#include <stdatomic.h>
#include <string.h>

#include "base/assert.h"
#include "voxelpath.h"

typedef struct {
  vp_allocator allocate;
  void *context;
  atomic_size_t used;
} vp_memory;

void vp_memory_init(vp_memory *memory, vp_allocator allocate, void *context);
void *vp_alloc(vp_memory *memory, size_t size);
void *vp_alloc_zero(vp_memory *memory, size_t size);
void *vp_alloc_copy(vp_memory *memory, const void *source, size_t size);
void vp_free(vp_memory *memory, void *block);
size_t vp_alloc_size(const void *block);
static inline size_t vp_memory_used(const vp_memory *memory) {
  return atomic_load_explicit(&memory->used, memory_order_relaxed);
}

/* A count of owners, shared between threads. */
typedef atomic_uint vp_refs;
static inline void vp_retain(vp_refs *refs) {
  atomic_fetch_add_explicit(refs, 1, memory_order_relaxed);
}
/* True for the last owner. */
static inline bool vp_release(vp_refs *refs) {
  return atomic_fetch_sub_explicit(refs, 1, memory_order_acq_rel) == 1;
}
static inline bool vp_shared(vp_refs *refs) {
  return atomic_load_explicit(refs, memory_order_acquire) > 1;
}

/* A growing array; all zero is empty. */
#define VP_ARRAY(type)                                                                                                 \
  struct {                                                                                                             \
    type *items;                                                                                                       \
    uint32_t count, capacity;                                                                                          \
  }

/* `items` is the address of the array's pointer. On failure the array is as it was. */
bool vp_array_grow(vp_memory *memory, void *items, uint32_t *capacity, size_t needed, size_t item_size);

/* NOLINTBEGIN(bugprone-sizeof-expression): the items may well be pointers. */
#define VP_RESERVE(memory, array, needed)                                                                              \
  ((needed) <= (array).capacity ||                                                                                     \
   vp_array_grow(memory, &(array).items, &(array).capacity, needed, sizeof *(array).items))
/* NOLINTEND(bugprone-sizeof-expression) */
#define VP_PUSH(memory, array, ...)                                                                                    \
  (VP_RESERVE(memory, array, (size_t)(array).count + 1) &&                                                             \
   ((array).items[(array).count] = (__VA_ARGS__), ++(array).count))
#define VP_DISCARD(memory, array)                                                                                      \
  (vp_free(memory, (array).items), (array).items = NULL, (array).count = (array).capacity = 0)

/* Memory that is given back all at once; all zero is empty. */
typedef struct {
  struct vp_arena_page *first, *current;
  char *next;
  size_t left, size; /* in the current page; of all */
} vp_arena;

/* What an arena gives is aligned for the widest vectors. */
enum { VP_ARENA_GRAIN = 32 };

void *vp_arena_turn_page(vp_memory *memory, vp_arena *arena, size_t size);
static inline void *vp_arena_take(vp_memory *memory, vp_arena *arena, size_t size) {
  size = (size + VP_ARENA_GRAIN - 1) & ~(size_t)(VP_ARENA_GRAIN - 1);
  if (size >= arena->left) {
    return vp_arena_turn_page(memory, arena, size);
  }
  arena->left -= size;
  arena->next += size;
  return arena->next - size;
}
/* Keeps the pages for the next use. */
static inline void vp_arena_reset(vp_arena *arena) {
  arena->current = NULL, arena->left = 0;
}
void vp_arena_free(vp_memory *memory, vp_arena *arena);

/* Lays out several arrays in one allocation: run once with a NULL base to learn the size, then with the block. */
typedef struct {
  char *base;
  size_t size;
} vp_layout;

static inline void *vp_layout_add(vp_layout *layout, size_t size) {
  void *part = layout->base ? layout->base + layout->size : NULL;
  layout->size += (size + 7) & ~(size_t)7;
  return part;
}
static inline void *vp_layout_copy(vp_layout *layout, const void *source, size_t size) {
  void *part = vp_layout_add(layout, size);
  return part && size ? memcpy(part, source, size) : part;
}

#endif
