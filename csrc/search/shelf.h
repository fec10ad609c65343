/* The charts that one search holds, in one direction. They do not change under it and are not evicted. */
#ifndef VP_SEARCH_SHELF_H
#define VP_SEARCH_SHELF_H

#include "graph/regions.h"

/* Whoever is running a search just now: the host or a worker. */
typedef struct {
  vp_asker asker;
  double deadline; /* 0 for none */
  uint32_t builds_timed;
} vp_runner;

static inline bool vp_runner_late(const vp_runner *runner) {
  return runner->deadline > 0 && vp_clock() >= runner->deadline;
}

/* VP_PENDING once building has used up the runner's time. Whatever called it is repeated later, and finds it built. */
static inline vp_status vp_runner_check(vp_runner *runner) {
  if (runner->builds_timed == runner->asker.builds) return VP_OK;
  runner->builds_timed = runner->asker.builds;
  return vp_runner_late(runner) ? VP_PENDING : VP_OK;
}

typedef struct vp_slot {
  vp_pos corner;
  uint32_t serial; /* the chart's, which is often all that is needed of it */
  vp_chart *chart;
  vp_regions *regions; /* NULL until asked for */
  uint32_t place;      /* in the shelf's table */

  /* The owner's, for the pass that it has numbered so. */
  uint32_t pass, goal_count;
  bool by_cells, inside, has_visits;
  struct vp_state *states; /* for each node */
  uint64_t cleared;        /* a bit for each 64 nodes whose states are ready */
  struct vp_state **pages; /* in their place where it has boxes: for each 64 cells, or NULL */
  struct vp_yard *yard;    /* or NULL; see swathes.c */
  uint8_t *marks;          /* for each region */
  uint32_t *goals;         /* those that a cell here might meet */

  struct vp_slot *near[27];
} vp_slot;

static inline bool vp_slot_has_boxes(const vp_slot *slot) { return !slot->by_cells && slot->chart->levels; }

/* All zero at first; it keeps its buffers from one search to the next. */
typedef struct {
  vp_slot **table; /* by corner, with open addressing; or NULL */
  uint32_t mask;
  VP_ARRAY(vp_slot *) list; /* in the order of first use */
  vp_arena arena;
  size_t held; /* bytes of charts */
  bool backward;
} vp_shelf;

static inline vp_slot **vp_shelf_place(const vp_shelf *shelf, vp_pos corner) {
  uint32_t mixed =
      (uint32_t)corner.x * 0x09E3779Bu + (uint32_t)corner.y * 0x085EBCA7u + (uint32_t)corner.z * 0x0C2B2AE3u;
  uint32_t place = (uint32_t)((uint64_t)mixed * (shelf->mask + 1) >> 32);
  while (shelf->table[place] && !vp_same(shelf->table[place]->corner, corner)) place = (place + 1) & shelf->mask;
  return &shelf->table[place];
}

static inline vp_slot *vp_shelf_find(const vp_shelf *shelf, vp_pos chunk) {
  return shelf->table ? *vp_shelf_place(shelf, vp_corner_of(chunk)) : NULL;
}

/* For a chunk that is not on the shelf. */
vp_status vp_shelf_add(vp_shelf *shelf, vp_runner *runner, vp_pos chunk, vp_slot **slot);
static inline vp_status vp_shelf_fetch(vp_shelf *shelf, vp_runner *runner, vp_pos chunk, vp_slot **slot) {
  *slot = vp_shelf_find(shelf, chunk);
  return *slot ? VP_OK : vp_shelf_add(shelf, runner, chunk, slot);
}

/* The slot of the cell at `local` about another slot's corner, if the shelf has it. */
static inline vp_slot *vp_shelf_known_near(const vp_shelf *shelf, vp_slot *from, vp_pos local) {
  uint32_t x = (uint32_t)(vp_div16(local.x) + 1), y = (uint32_t)(vp_div16(local.y) + 1),
           z = (uint32_t)(vp_div16(local.z) + 1);
  vp_slot *far = NULL, **known = x < 3 && y < 3 && z < 3 ? &from->near[x + 3 * y + 9 * z] : &far;
  if (!*known) *known = vp_shelf_find(shelf, vp_chunk_of(vp_add(from->corner, local)));
  return *known;
}

static inline vp_status vp_shelf_near(vp_shelf *shelf, vp_runner *runner, vp_slot *from, vp_pos local, vp_slot **slot) {
  *slot = vp_shelf_known_near(shelf, from, local);
  return *slot ? VP_OK : vp_shelf_add(shelf, runner, vp_chunk_of(vp_add(from->corner, local)), slot);
}

static inline vp_status vp_slot_regions(vp_runner *runner, vp_slot *slot) {
  if (slot->regions) return VP_OK;
  slot->regions = vp_regions_of(&runner->asker, slot->chart);
  return slot->regions ? vp_runner_check(runner) : VP_NO_MEMORY;
}

/* Whether every chart on the shelf is still the kind's own for its chunk. */
bool vp_shelf_current(const vp_shelf *shelf, vp_kind *kind);
void vp_shelf_empty(vp_memory *memory, vp_shelf *shelf);
void vp_shelf_free(vp_memory *memory, vp_shelf *shelf);

#endif
