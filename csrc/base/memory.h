/* Memory: one counted allocator for each world, and the reference counts, growing arrays and arenas on top of it.
 * Every byte that the core holds is counted here, which is what lets a world keep to a budget. Any allocation may fail,
 * and then leaves everything as it was. Any thread may allocate; an array or an arena is for one thread at a time. */
#ifndef VP_BASE_MEMORY_H
#define VP_BASE_MEMORY_H

#include <stdatomic.h>
#include <string.h>

#include "base/assert.h"
#include "base/tuning.h"
#include "voxelpath.h"

/* ---- The allocator ---- */

typedef struct {
  vp_allocator allocate;
  void *context;
  atomic_size_t used; /* bytes */
} vp_memory;

/* With `allocate` NULL, it uses the C library's. */
void vp_memory_init(vp_memory *memory, vp_allocator allocate, void *context);

/* These three give NULL only without memory: a size of 0 gets a block too. */
void *vp_alloc(vp_memory *memory, size_t size);
void *vp_alloc_zero(vp_memory *memory, size_t size);
void *vp_alloc_copy(vp_memory *memory, const void *source, size_t size);
/* Accepts NULL. */
void vp_free(vp_memory *memory, void *block);
/* What a block counts for in `used`, which is a little more than was asked for; 0 for NULL. */
size_t vp_alloc_size(const void *block);

static inline size_t vp_memory_used(const vp_memory *memory) {
  return atomic_load_explicit(&memory->used, memory_order_relaxed);
}

/* ---- Reference counts ---- */

/* A count of owners, which may be on different threads. */
typedef atomic_uint vp_refs;

static inline void vp_retain(vp_refs *refs) {
  atomic_fetch_add_explicit(refs, 1, memory_order_relaxed);
}

/* True for the last owner, who must free the object. */
static inline bool vp_release(vp_refs *refs) {
  unsigned owners = atomic_fetch_sub_explicit(refs, 1, memory_order_acq_rel);
  VP_ASSERT(owners > 0);
  return owners == 1;
}

/* Whether the object has an owner besides the caller. */
static inline bool vp_shared(vp_refs *refs) {
  return atomic_load_explicit(refs, memory_order_acquire) > 1;
}

/* ---- Growing arrays ---- */

/* All zero is empty. Growing moves the items. The macros below evaluate their arguments more than once. */
#define VP_ARRAY(type)                                                                                                 \
  struct {                                                                                                             \
    type *items;                                                                                                       \
    uint32_t count, capacity;                                                                                          \
  }

/* The slow part of VP_RESERVE. `items` is the address of the array's pointer. */
bool vp_array_grow(vp_memory *memory, void *items, uint32_t *capacity, size_t needed, size_t item_size);

/* Makes room for `needed` items in all. False without memory. */
/* NOLINTBEGIN(bugprone-sizeof-expression): the items may well be pointers. */
#define VP_RESERVE(memory, array, needed)                                                                              \
  ((needed) <= (array).capacity ||                                                                                     \
   vp_array_grow(memory, &(array).items, &(array).capacity, needed, sizeof *(array).items))
/* NOLINTEND(bugprone-sizeof-expression) */

/* The slow part of VP_FIT. */
void vp_array_fit(vp_memory *memory, void *items, uint32_t count, uint32_t *capacity, size_t item_size);

/* Gives back the spare room of an array that has stopped growing. Without memory it is left as it is. */
#define VP_FIT(memory, array)                                                                                          \
  vp_array_fit(memory, &(array).items, (array).count, &(array).capacity, sizeof *(array).items)

/* A large array on its way into a larger block. All zero is none. */
typedef struct {
  const void *items; /* the address of its pointer */
  char *block;
  size_t copied; /* bytes */
} vp_array_move;

/* The slow part of VP_GROW_IN_STEPS. */
bool vp_array_move_on(vp_memory *memory, vp_array_move *move, void *items, uint32_t count, uint32_t *capacity,
                      size_t item_size);

/* Grows a large array that is nearly full, a little in each call, since copying it at once would take milliseconds.
 * True when nothing is left to do. Until then the array must not change. Without memory it is left as it is. */
#define VP_GROW_IN_STEPS(memory, move, array)                                                                          \
  ((array).count < VP_ITEMS_GROWN_IN_STEPS || (array).capacity - (array).count > VP_ROOM_BEFORE_GROWING ||             \
   vp_array_move_on(memory, move, &(array).items, (array).count, &(array).capacity, sizeof *(array).items))

void vp_array_move_cancel(vp_memory *memory, vp_array_move *move);

/* Appends an item, which is evaluated once and only if there is room. False without memory. */
#define VP_PUSH(memory, array, ...)                                                                                    \
  (VP_RESERVE(memory, array, (size_t)(array).count + 1) &&                                                             \
   ((array).items[(array).count] = (__VA_ARGS__), ++(array).count))

/* Frees the array's memory, and leaves it empty. */
#define VP_DISCARD(memory, array)                                                                                      \
  do {                                                                                                                 \
    vp_free(memory, (array).items);                                                                                    \
    (array).items = NULL;                                                                                              \
    (array).count = 0;                                                                                                 \
    (array).capacity = 0;                                                                                              \
  } while (0)

/* ---- Arenas ---- */

/* A bump allocator, for memory that is given back all at once. What it gives never moves. All zero is empty. */
typedef struct {
  struct vp_arena_page *first, *current;
  char *next;  /* the free part of the current page */
  size_t left; /* bytes in that part */
  size_t size; /* bytes in all the pages */
} vp_arena;

/* What an arena gives is aligned for the widest vectors. */
enum { VP_ARENA_ALIGNMENT = 32 };

/* The slow part of vp_arena_take(). */
void *vp_arena_take_from_next_page(vp_memory *memory, vp_arena *arena, size_t size);

/* The bytes are not cleared. NULL without memory. */
static inline void *vp_arena_take(vp_memory *memory, vp_arena *arena, size_t size) {
  size_t padded = (size + VP_ARENA_ALIGNMENT - 1) & ~(size_t)(VP_ARENA_ALIGNMENT - 1);
  if (padded >= arena->left) {
    return vp_arena_take_from_next_page(memory, arena, padded);
  }

  char *start = arena->next;
  arena->next += padded;
  arena->left -= padded;
  return start;
}

/* Takes back all that was given, and keeps the pages for the next use. */
static inline void vp_arena_reset(vp_arena *arena) {
  arena->current = NULL;
  arena->left = 0;
}

/* Frees one page of an arena that has any, and takes back all that was given. */
void vp_arena_free_page(vp_memory *memory, vp_arena *arena);
void vp_arena_free(vp_memory *memory, vp_arena *arena);

/* ---- Several arrays in one block ---- */

/* Run the same calls twice: with a NULL base to learn the size, and then with a block of that size. */
typedef struct {
  char *base;
  size_t size;
} vp_layout;

enum { VP_LAYOUT_ALIGNMENT = 8 };

/* The place of the next array; NULL in the first run. */
static inline void *vp_layout_add(vp_layout *layout, size_t size) {
  void *part = layout->base ? layout->base + layout->size : NULL;
  layout->size += (size + VP_LAYOUT_ALIGNMENT - 1) & ~(size_t)(VP_LAYOUT_ALIGNMENT - 1);
  return part;
}

/* As vp_layout_add(), and in the second run fills the array from `source`. */
static inline void *vp_layout_copy(vp_layout *layout, const void *source, size_t size) {
  void *part = vp_layout_add(layout, size);
  if (part && size) {
    memcpy(part, source, size);
  }
  return part;
}

#endif
