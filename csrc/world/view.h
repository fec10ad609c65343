/* A reader's hold on the chunks that it has looked at, obstacles included. Any thread may have one.
 * What it has seen does not change under it; two chunks may have been seen at different times. */
#ifndef VP_WORLD_VIEW_H
#define VP_WORLD_VIEW_H

#include "world/world.h"

typedef struct {
  vp_box box;
  uint32_t cost;
  bool forbid_all;
  vp_symbol_list forbid;
} vp_zone;

/* One chunk as it was seen. */
typedef struct {
  vp_entry entry;
  vp_chunk_data data;
  bool absent;  /* not held: the block is the background, or unloaded while it is askable */
  bool askable; /* the host may yet give it */
  bool stored, wanted;
  bool unknown; /* free for the reader: its unloaded cells mattered */
  uint32_t first_zone, zone_count;
} vp_view_chunk;

typedef struct {
  vp_world *world;
  uint32_t round;
  uint64_t since;   /* the world's `changes` when the view opened */
  bool asks;        /* every askable chunk that is read is wanted */
  bool has_zones;   /* the world had some when the view opened */
  bool has_unknown; /* some sight is absent or doubted */
  bool failed;      /* memory ran out: what was read is not to be trusted */
  vp_map view_chunks;
  vp_view_chunk *last, blank;
  VP_ARRAY(vp_cells *) held; /* the sights' cells */
  VP_ARRAY(vp_zone) zones;
  vp_wants wanted;
  vp_box dense_box; /* unpacked cells, for a reader that goes over the same ones many times */
  vp_pos dense_size;
  VP_ARRAY(vp_material) dense;
} vp_view;

/* A view starts all zero, and keeps its buffers from close to the next open. */
void vp_view_open(vp_view *view, vp_world *world, uint32_t round, bool asks);
void vp_view_close(vp_view *view);
void vp_view_free(vp_view *view);
/* Looks again at the chunks that it wanted, and keeps hold of the others. */
void vp_view_retry(vp_view *view);

static inline void vp_view_set_asking(vp_view *view, bool asks) {
  view->asks = asks;
  view->last = NULL;
}

/* The result lasts until another chunk is looked at. */
vp_view_chunk *vp_view_fetch(vp_view *view, vp_pos chunk);
static inline vp_view_chunk *vp_view_chunk_at(vp_view *view, vp_pos chunk) {
  return view->last && vp_same(view->last->entry.key, chunk) ? view->last : vp_view_fetch(view, chunk);
}

static inline vp_material vp_view_material(vp_view *view, vp_pos pos) {
  uint32_t x = (uint32_t)pos.x - (uint32_t)view->dense_box.min.x;
  uint32_t y = (uint32_t)pos.y - (uint32_t)view->dense_box.min.y;
  uint32_t z = (uint32_t)pos.z - (uint32_t)view->dense_box.min.z;
  vp_pos size = view->dense_size;
  if (x < (uint32_t)size.x && y < (uint32_t)size.y && z < (uint32_t)size.z) {
    return view->dense.items[x + (uint32_t)size.x * (y + (uint32_t)size.y * z)];
  }
  return vp_chunk_data_get(vp_view_chunk_at(view, vp_chunk_of(pos))->data, vp_index_of(pos));
}

void vp_view_unpack(vp_view *view, vp_box box);
void vp_view_want(vp_view *view, vp_view_chunk *view_chunk);
/* With the lock held: whether none of the chunks seen has changed since the view opened. */
bool vp_view_current(const vp_view *view);
/* VP_NO_MEMORY, VP_NEEDS_CHUNKS, or VP_OK if what was read can be trusted. */
static inline vp_status vp_view_status(const vp_view *view) {
  return view->failed ? VP_NO_MEMORY : view->wanted.count ? VP_NEEDS_CHUNKS : VP_OK;
}
/* Both return VP_NEEDS_CHUNKS or VP_NO_MEMORY. The second, on the host's thread, sets what vp_world_wanted() gives. */
vp_status vp_wants_copy(vp_memory *memory, vp_wants *to, const vp_wants *from);
/* The view's status, with what it wants copied to `wanted`. */
static inline vp_status vp_view_report(const vp_view *view, vp_wants *wanted) {
  return vp_view_status(view) == VP_NEEDS_CHUNKS ? vp_wants_copy(&view->world->memory, wanted, &view->wanted)
                                                 : vp_view_status(view);
}
static inline vp_status vp_world_ask(vp_world *world, const vp_wants *wanted) {
  return vp_wants_copy(&world->memory, &world->wanted, wanted);
}

#endif
