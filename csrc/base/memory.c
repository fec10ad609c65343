#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/tuning.h"

/* Each block is preceded by its whole size, padded to keep the allocator's alignment. */
enum { HEADER_BYTES = 16 };

static void *system_allocate(void *context, void *block, size_t old_size, size_t new_size) {
  (void)context;
  (void)old_size;
  if (new_size) {
    return realloc(block, new_size);
  }
  free(block);
  return NULL;
}

void vp_memory_init(vp_memory *memory, vp_allocator allocate, void *context) {
  memory->allocate = allocate ? allocate : system_allocate;
  memory->context = context;
  atomic_init(&memory->used, 0);
}

size_t vp_alloc_size(const void *block) {
  size_t size = 0;
  if (block) {
    memcpy(&size, (const char *)block - HEADER_BYTES, sizeof size);
  }
  return size;
}

static void *resize(vp_memory *memory, void *block, size_t size) {
  if (size > SIZE_MAX / 2) {
    return NULL;
  }

  size_t old_size = vp_alloc_size(block);
  size_t new_size = size + HEADER_BYTES;
  char *old_header = block ? (char *)block - HEADER_BYTES : NULL;
  char *header = memory->allocate(memory->context, old_header, old_size, new_size);
  if (!header) {
    return NULL;
  }

  memcpy(header, &new_size, sizeof new_size);
  atomic_fetch_add_explicit(&memory->used, new_size - old_size, memory_order_relaxed);
  return header + HEADER_BYTES;
}

void *vp_alloc(vp_memory *memory, size_t size) {
  return resize(memory, NULL, size);
}

void *vp_alloc_zero(vp_memory *memory, size_t size) {
  void *block = vp_alloc(memory, size);
  if (block) {
    memset(block, 0, size);
  }
  return block;
}

void *vp_alloc_copy(vp_memory *memory, const void *source, size_t size) {
  void *block = vp_alloc(memory, size);
  if (block && size) {
    memcpy(block, source, size);
  }
  return block;
}

void vp_free(vp_memory *memory, void *block) {
  if (!block) {
    return;
  }
  size_t size = vp_alloc_size(block);
  VP_ASSERT(size >= HEADER_BYTES);
  atomic_fetch_sub_explicit(&memory->used, size, memory_order_relaxed);
  memory->allocate(memory->context, (char *)block - HEADER_BYTES, size, 0);
}

static size_t grown_capacity(uint32_t capacity) {
  return (size_t)capacity + capacity / 2 + VP_ARRAY_MIN_GROWTH;
}

bool vp_array_grow(vp_memory *memory, void *items, uint32_t *capacity, size_t needed, size_t item_size) {
  size_t grown = grown_capacity(*capacity);
  if (grown < needed) {
    grown = needed;
  }
  if (grown > INT32_MAX || grown > SIZE_MAX / 2 / item_size) {
    return false;
  }

  /* The array's pointer may be of any type, so it is read and written as bytes. */
  void *block;
  memcpy(&block, items, sizeof block);
  block = resize(memory, block, grown * item_size);
  if (!block) {
    return false;
  }
  memcpy(items, &block, sizeof block);
  *capacity = (uint32_t)grown;
  return true;
}

bool vp_array_move_on(vp_memory *memory, vp_array_move *move, void *items, uint32_t count, uint32_t *capacity,
                      size_t item_size) {
  size_t grown = grown_capacity(*capacity);
  if (!move->block && grown <= INT32_MAX && grown <= SIZE_MAX / 2 / item_size) {
    move->block = vp_alloc(memory, grown * item_size);
    move->items = items;
  }
  if (!move->block || move->items != items) {
    return true;
  }

  char *old;
  memcpy(&old, items, sizeof old);
  size_t left = count * item_size - move->copied;
  size_t step = left < VP_BYTES_MOVED_AT_ONCE ? left : VP_BYTES_MOVED_AT_ONCE;
  memcpy(move->block + move->copied, old + move->copied, step);
  move->copied += step;
  if (step < left) {
    return false;
  }

  vp_free(memory, old);
  memcpy(items, &move->block, sizeof move->block);
  *capacity = (uint32_t)grown;
  *move = (vp_array_move){0};
  return true;
}

void vp_array_fit(vp_memory *memory, void *items, uint32_t count, uint32_t *capacity, size_t item_size) {
  void *old;
  memcpy(&old, items, sizeof old);
  void *fitted = count > 0 && count < *capacity ? vp_alloc_copy(memory, old, count * item_size) : NULL;
  if (!fitted) {
    return;
  }
  vp_free(memory, old);
  memcpy(items, &fitted, sizeof fitted);
  *capacity = count;
}

void vp_array_move_cancel(vp_memory *memory, vp_array_move *move) {
  vp_free(memory, move->block);
  *move = (vp_array_move){0};
}

struct vp_arena_page {
  struct vp_arena_page *next;
  size_t size; /* of what is left of `bytes` once its start is aligned */
  char bytes[];
};

static size_t usual_page_size(const vp_arena *arena) {
  if (arena->size < VP_ARENA_MIN_PAGE) {
    return VP_ARENA_MIN_PAGE;
  }
  return arena->size > VP_ARENA_MAX_PAGE ? VP_ARENA_MAX_PAGE : arena->size;
}

void *vp_arena_take_from_next_page(vp_memory *memory, vp_arena *arena, size_t size) {
  VP_ASSERT(size % VP_ARENA_ALIGNMENT == 0);
  struct vp_arena_page **link = arena->current ? &arena->current->next : &arena->first;
  struct vp_arena_page *page = *link;

  /* A kept page that is too small stays in the list, behind the new one. */
  if (!page || page->size < size) {
    size_t usual = usual_page_size(arena);
    size_t page_size = size < usual ? usual : size;
    page = vp_alloc(memory, sizeof *page + page_size + VP_ARENA_ALIGNMENT);
    if (!page) {
      return NULL;
    }
    page->next = *link;
    page->size = page_size;
    *link = page;
    arena->size += page_size;
  }

  size_t padding = -(uintptr_t)page->bytes % VP_ARENA_ALIGNMENT;
  char *start = page->bytes + padding;
  arena->current = page;
  arena->next = start + size;
  arena->left = page->size - size;
  return start;
}

void vp_arena_free_page(vp_memory *memory, vp_arena *arena) {
  struct vp_arena_page *page = arena->first;
  VP_ASSERT(page);
  *arena = (vp_arena){.first = page->next, .size = arena->size - page->size};
  vp_free(memory, page);
}

void vp_arena_free(vp_memory *memory, vp_arena *arena) {
  while (arena->first) {
    vp_arena_free_page(memory, arena);
  }
}
