#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Each block starts with its size, padded to keep the allocator's alignment. */
enum { HEADER = 16, FIRST_PAGE = 16384, LARGEST_PAGE = 262144 };

static void *system_allocate(void *context, void *block, size_t old_size, size_t new_size) {
  (void)context, (void)old_size;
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
    memcpy(&size, (const char *)block - HEADER, sizeof size);
  }
  return size;
}

static void *resize(vp_memory *memory, void *block, size_t size) {
  if (size > SIZE_MAX / 2) {
    return NULL;
  }
  size_t old_size = vp_alloc_size(block);
  size_t new_size = size + HEADER;
  char *start = memory->allocate(memory->context, block ? (char *)block - HEADER : NULL, old_size, new_size);
  if (!start) {
    return NULL;
  }
  memcpy(start, &new_size, sizeof new_size);
  atomic_fetch_add_explicit(&memory->used, new_size - old_size, memory_order_relaxed);
  return start + HEADER;
}

void *vp_alloc(vp_memory *memory, size_t size) {
  return resize(memory, NULL, size);
}

void *vp_alloc_zero(vp_memory *memory, size_t size) {
  void *block = vp_alloc(memory, size);
  return block ? memset(block, 0, size) : NULL;
}

void *vp_alloc_copy(vp_memory *memory, const void *source, size_t size) {
  void *block = vp_alloc(memory, size);
  return block && size ? memcpy(block, source, size) : block;
}

void vp_free(vp_memory *memory, void *block) {
  if (!block) {
    return;
  }
  size_t size = vp_alloc_size(block);
  atomic_fetch_sub_explicit(&memory->used, size, memory_order_relaxed);
  memory->allocate(memory->context, (char *)block - HEADER, size, 0);
}

bool vp_array_grow(vp_memory *memory, void *items, uint32_t *capacity, size_t needed, size_t item_size) {
  size_t grown = (size_t)*capacity + *capacity / 2 + 16;
  if (grown < needed) {
    grown = needed;
  }
  if (grown > INT32_MAX || grown > SIZE_MAX / 2 / item_size) {
    return false;
  }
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

struct vp_arena_page {
  struct vp_arena_page *next;
  size_t size;
  char bytes[];
};

void *vp_arena_turn_page(vp_memory *memory, vp_arena *arena, size_t size) {
  struct vp_arena_page **link = arena->current ? &arena->current->next : &arena->first;
  if (!*link || (*link)->size < size) {
    size_t usual = arena->size < FIRST_PAGE ? FIRST_PAGE : arena->size > LARGEST_PAGE ? LARGEST_PAGE : arena->size;
    size_t room = size < usual ? usual : size;
    struct vp_arena_page *page = vp_alloc(memory, sizeof *page + room + VP_ARENA_GRAIN);
    if (!page) {
      return NULL;
    }
    page->next = *link;
    page->size = room;
    arena->size += room;
    *link = page;
  }
  arena->current = *link;
  char *start = arena->current->bytes + -(uintptr_t)arena->current->bytes % VP_ARENA_GRAIN;
  arena->next = start + size;
  arena->left = arena->current->size - size;
  return start;
}

void vp_arena_free(vp_memory *memory, vp_arena *arena) {
  while (arena->first) {
    struct vp_arena_page *page = arena->first;
    arena->first = page->next;
    vp_free(memory, page);
  }
  *arena = (vp_arena){0};
}
