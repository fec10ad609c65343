/* A greedy best-first search on the graph of regions, which collects all the regions that some cells reach or, on
 * backward tiles, are reached from. It knows no costs, and so tells cheaply whether there is a way at all.
 *
 * Each region is queued once. An expansion that is interrupted, for a chunk or for time, is repeated later. */
#ifndef VP_SEARCH_REACH_SET_H
#define VP_SEARCH_REACH_SET_H

#include "base/heap.h"
#include "search/tile_set.h"

typedef struct {
  vp_search_tile *search_tile;
  uint32_t region;
} vp_reached_region;

/* The regions that have been reached are numbered from 1, in order. This is the number of none. */
enum { VP_NO_REACHED = 0 };

/* All zero at first; it keeps its buffers from one search to the next. */
typedef struct {
  vp_tile_set tile_set;
  VP_ARRAY(vp_reached_region) reached;
  vp_heap queue;    /* of those that are not expanded yet: the distance to `toward` above the number */
  vp_box toward;    /* regions nearer to these cells come first */
  vp_box bounds;    /* chunks outside these are passed over; there are none, unless the caller narrows it */
  uint32_t current; /* the number of the region that is out of the queue and not expanded yet, or VP_NO_REACHED */
  /* It lets go of a volume's tile once it has expanded all of it, unless goals are listed there. A digger's are large.
   */
  bool lets_go;
  bool unknown;    /* it might reach more if more were loaded */
  uint64_t effort; /* in about the time of one expansion of A* */
} vp_reach_set;

void vp_reach_set_begin(vp_memory *memory, vp_reach_set *set, bool backward, vp_box toward);
void vp_reach_set_free(vp_memory *memory, vp_reach_set *set);

/* Adds the region of a cell, if it has one. */
vp_status vp_reach_set_add(vp_reach_set *set, vp_run_context *run_context, vp_pos pos);

static inline bool vp_reach_set_exhausted(const vp_reach_set *set) {
  return set->current == VP_NO_REACHED && !set->queue.count;
}

/* The region that is expanded next. The set must not be exhausted. */
vp_reached_region vp_reach_set_next(vp_reach_set *set);

/* Adds the regions that one move or link leads to from that one. */
vp_status vp_reach_set_expand(vp_reach_set *set, vp_run_context *run_context);

/* ---- Refreshing ----
 * An exhausted set can be brought up to date with edits, at the cost of the tiles that have changed. Each of those
 * keeps the cells that were reached, and their new regions are queued. So the set never shrinks: once it is exhausted
 * again, it holds all that can be reached, and maybe more. */

void vp_reach_set_begin_refresh(vp_reach_set *set);

/* Must be called for each of its tiles, before anything is added or expanded. One that lists goals is held afterwards.
 */
vp_status vp_reach_set_refresh(vp_reach_set *set, vp_run_context *run_context, vp_search_tile *search_tile);

/* Queues the reached regions of a refreshed tile once more. */
vp_status vp_reach_set_requeue(vp_reach_set *set, vp_memory *memory, vp_search_tile *search_tile);

/* The cells that a set has reached or missed in one of its tiles. */
vp_plane vp_reach_set_cells_met(const vp_search_tile *search_tile);

#endif
