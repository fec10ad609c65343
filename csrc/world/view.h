/* A view: one reader's snapshot of the chunks that it has looked at, with their obstacles and zones. It lets any thread
 * read cells without the lock, which is taken only at the first look at each chunk.
 * - What a view has seen does not change under it, but two chunks may have been seen at different times.
 * - A read never fails. The view notes missing chunks and a lack of memory, and the reader checks its status at the
 * end.
 */
#ifndef VP_WORLD_VIEW_H
#define VP_WORLD_VIEW_H

#include "world/assumption.h"

/* A copy of what a reader needs of a zone. */
typedef struct {
  vp_box box;
  uint32_t cost; /* a factor, in fixed point */
  bool forbid_all;
  vp_symbol_list forbid;
} vp_zone;

/* One chunk as it was seen. */
typedef struct {
  vp_entry entry;
  vp_chunk_data data;
  bool absent;  /* it is unloaded, stored or awaited; unless it is askable, `data` is the background or the edits */
  bool askable; /* the host may yet give it, and until then `data` is all VP_UNKNOWN */
  bool stored;  /* it is in the host's store */
  bool wanted;  /* it is in the view's `wanted` */
  bool unknown; /* for the reader to set: its unloaded cells mattered */
  uint32_t first_zone, zone_count; /* the zones that touch it, in the view's `zones` */
} vp_view_chunk;

typedef struct {
  vp_world *world;
  uint32_t round;
  uint64_t since;         /* the world's `changes` when the view opened */
  bool asks;              /* every askable chunk that is read is wanted */
  bool ignores_obstacles; /* for the reader to set before it reads */
  bool has_zones;         /* the world had some when the view opened */
  bool has_unknown;       /* some chunk is absent or unknown */
  bool failed;            /* memory ran out, so what was read may be wrong */

  vp_symbol_list can;              /* the reader's capabilities: a zone that applies only to others is left out */
  const vp_assumption *assumption; /* or NULL */

  vp_map chunks;             /* of vp_view_chunk */
  vp_view_chunk *last;       /* the one most recently looked at, or NULL */
  vp_view_chunk placeholder; /* stands in for one that there was no memory for */
  VP_ARRAY(vp_cells *) held; /* the chunks' cells, retained */
  VP_ARRAY(vp_zone) zones;
  vp_wants wanted;

  /* Unpacked cells, for a reader that goes over the same ones many times. The size is 0 while there are none. */
  vp_box dense_box;
  vp_pos dense_size;
  VP_ARRAY(vp_material) dense;
} vp_view;

/* ---- Opening and closing ---- */

/* A view starts all zero, and keeps its buffers from a close to the next open. `round` is the one in which the reader's
 * query began. */
void vp_view_open(vp_view *view, vp_world *world, uint32_t round, bool asks);
/* These two also accept a view that was never opened. */
void vp_view_close(vp_view *view);
void vp_view_free(vp_view *view);
/* Forgets the chunks that it wanted, so that they are looked at again, and keeps hold of the others. */
void vp_view_retry(vp_view *view);

/* For a view that has just been opened. Until then its reader has no capabilities, and assumes nothing. */
static inline void vp_view_set_reader(vp_view *view, vp_symbol_list can, const vp_assumption *assumption) {
  VP_ASSERT(view->chunks.count == 0);
  view->can = can;
  view->assumption = assumption;
}

static inline void vp_view_set_asking(vp_view *view, bool asks) {
  view->asks = asks;
  view->last = NULL;
}

/* ---- Reading ---- */

/* The slow part of vp_view_chunk_at(). */
vp_view_chunk *vp_view_fetch(vp_view *view, vp_pos chunk);

/* Never NULL. The result lasts until another chunk is looked at. The lock must not be held. */
static inline vp_view_chunk *vp_view_chunk_at(vp_view *view, vp_pos chunk) {
  if (view->last && vp_same(view->last->entry.key, chunk)) {
    return view->last;
  }
  return vp_view_fetch(view, chunk);
}

static inline vp_material vp_view_material(vp_view *view, vp_pos pos) {
  /* The offsets are unsigned, so that one comparison tests both ends of an axis. */
  uint32_t x = (uint32_t)pos.x - (uint32_t)view->dense_box.min.x;
  uint32_t y = (uint32_t)pos.y - (uint32_t)view->dense_box.min.y;
  uint32_t z = (uint32_t)pos.z - (uint32_t)view->dense_box.min.z;
  vp_pos size = view->dense_size;
  if (x < (uint32_t)size.x && y < (uint32_t)size.y && z < (uint32_t)size.z) {
    return view->dense.items[x + (uint32_t)size.x * (y + (uint32_t)size.y * z)];
  }
  return vp_chunk_data_get(vp_view_chunk_at(view, vp_chunk_of(pos))->data, vp_index_of(pos));
}

/* Makes this the dense box, in place of any other. */
void vp_view_unpack(vp_view *view, vp_box box);

/* With the lock held: whether none of the chunks seen has changed since the view opened. Chunks share stamps, so it may
 * be false although none has. */
bool vp_view_current(const vp_view *view);

/* ---- Asking for chunks ---- */

/* Adds the chunk to those wanted, if it is askable and not among them yet. */
void vp_view_want(vp_view *view, vp_view_chunk *view_chunk);

/* VP_NO_MEMORY, VP_NEEDS_CHUNKS, or VP_OK if what was read can be relied on. */
static inline vp_status vp_view_status(const vp_view *view) {
  if (view->failed) {
    return VP_NO_MEMORY;
  }
  return view->wanted.count ? VP_NEEDS_CHUNKS : VP_OK;
}

/* Copies a list that is not empty. Returns VP_NEEDS_CHUNKS or VP_NO_MEMORY, for the caller to pass on. */
vp_status vp_wants_copy(vp_memory *memory, vp_wants *to, const vp_wants *from);

/* The view's status, with what it wants copied to `wanted`. */
static inline vp_status vp_view_report(const vp_view *view, vp_wants *wanted) {
  vp_status status = vp_view_status(view);
  if (status != VP_NEEDS_CHUNKS) {
    return status;
  }
  return vp_wants_copy(&view->world->memory, wanted, &view->wanted);
}

/* On the host's thread: sets what vp_world_wanted() gives. Returns as vp_wants_copy() does. */
static inline vp_status vp_world_ask(vp_world *world, const vp_wants *wanted) {
  return vp_wants_copy(&world->memory, &world->wanted, wanted);
}

#endif
