#ifndef VP_SEARCH_REACH_SET_H
#define VP_SEARCH_REACH_SET_H

#include "base/heap.h"
#include "search/tile_set.h"

typedef struct {
  vp_search_tile *search_tile;
  uint32_t region;
} vp_reached;

/* All the regions that one end reaches, or is reached from. All zero at first; it keeps its buffers. */
typedef struct {
  vp_tile_set tile_set;
  VP_ARRAY(vp_reached) reached;
  vp_heap queue;
  vp_box toward;    /* regions nearer this come first */
  vp_box bounds;    /* chunks outside are passed over */
  uint32_t current; /* the region being spread from + 1 */
  bool unknown;
  uint64_t effort;
} vp_reach_set;

void vp_reach_set_begin(vp_memory *memory, vp_reach_set *reach_set, bool backward, vp_box toward);

vp_status vp_reach_set_add(vp_reach_set *reach_set, vp_run_context *run_context, vp_pos pos);

static inline bool vp_reach_set_exhausted(const vp_reach_set *reach_set) {
  return !reach_set->current && !reach_set->queue.count;
}

/* The region that the next vp_reach_set_expand() follows the links of. The reach set must not be spent. */
vp_reached vp_reach_set_next(vp_reach_set *reach_set);

vp_status vp_reach_set_expand(vp_reach_set *reach_set, vp_run_context *run_context);

void vp_reach_set_free(vp_memory *memory, vp_reach_set *reach_set);

#endif
