/* A patch lets a search cross a region of surface in one step: it has gates, and every member's distance to each.
 *
 * A gate is a cell outside the region that one move leads to. It stands for its neighbours, the other such cells
 * nearby, which nearly always lie in the same region as it does. The patch cannot know that, since it is made from
 * one chunk alone; the search checks it when it first goes through, and the gate remembers. */
#ifndef VP_GRAPH_PATCH_H
#define VP_GRAPH_PATCH_H

#include "graph/regions.h"

enum { VP_MOST_GATES = 64, VP_HINTS = 4 };

/* One block, whose other parts follow in the order of the functions below. */
typedef struct vp_patch {
  /* Under the world's lock: the district that it was last a member of, and the one before, since many edits are undone.
   */
  struct vp_district *districts[2];
  uint32_t distances_at; /* in bytes */
  uint16_t landings_at;
  uint8_t gate_count;
  uint8_t shift;    /* its distances count 2^shift steps */
  int16_t places[]; /* every gate's x about the chunk's corner, then every y, then every z */
} vp_patch;

static inline vp_pos vp_gate_pos(const vp_patch *patch, uint32_t gate) {
  const int16_t *x = patch->places + gate;
  return vp_at(x[0], x[patch->gate_count], x[(size_t)2 * patch->gate_count]);
}

/* See search/landing.h. */
static inline _Atomic uint64_t *vp_patch_landings(const vp_patch *patch) {
  return (_Atomic uint64_t *)(void *)((char *)patch + patch->landings_at);
}

/* For each gate, where the memory beyond it was last found, about the patch's address. They are only prefetched. */
static inline _Atomic int32_t *vp_patch_hints(const vp_patch *patch) {
  return (_Atomic int32_t *)(void *)(vp_patch_landings(patch) + patch->gate_count);
}

/* Where each gate's neighbours start, and where the last one's end. The neighbours follow. */
static inline uint16_t *vp_patch_neighbour_starts(const vp_patch *patch) {
  return (uint16_t *)(void *)(vp_patch_hints(patch) + (size_t)VP_HINTS * patch->gate_count);
}

/* Cells of the gate's chunk. */
static inline const uint16_t *vp_gate_neighbours(const vp_patch *patch, uint32_t gate, uint32_t *count) {
  const uint16_t *starts = vp_patch_neighbour_starts(patch);
  *count = starts[gate + 1] - starts[gate];
  return starts + starts[gate];
}

/* A row for each member, by rank, with a distance for each gate. VP_TOLL_LANES more follow the last row. */
static inline uint16_t *vp_patch_distances(const vp_patch *patch) {
  return (uint16_t *)(void *)((char *)patch + patch->distances_at);
}

/* The bytes up to the end of the hints. */
size_t vp_patch_head_size(size_t gates);
/* Sets up those bytes. */
void vp_patch_start(vp_patch *patch, size_t gates, size_t distances_at);
void vp_gate_place(vp_patch *patch, uint32_t gate, vp_pos pos);

/* Goes through the neighbours of a gate that lie in other regions than it does, in the chart that it leads into. That
 * must have its regions, unless it is a volume, where every neighbour counts. */
typedef struct {
  const vp_chart *chart;
  const uint16_t *next;
  uint32_t left, gate_cell, own_region, last_region;
  uint32_t cell, detour; /* The way to it is not known, so it is costed as a roundabout one, of so many more cells. */
} vp_strays;

vp_strays vp_strays_of(const vp_patch *patch, uint32_t gate, const vp_chart *chart);
bool vp_next_stray(vp_strays *strays);

/* For a region that is searched cell by cell: one with links or too many gates. */
extern vp_patch vp_no_patch;

/* These give NULL without memory. */
vp_patch *vp_patch_build(vp_asker *asker, const vp_chart *chart, vp_regions *regions, uint32_t region);
static inline vp_patch *vp_patch_of(vp_asker *asker, const vp_chart *chart, vp_regions *regions, uint32_t region) {
  vp_patch *patch = atomic_load_explicit(&regions->list[region].patch, memory_order_acquire);
  return patch ? patch : vp_patch_build(asker, chart, regions, region);
}
/* A patch with the one gate `to`, about the chunk's corner, that the caller frees. */
vp_patch *vp_patch_towards(vp_asker *asker, const vp_chart *chart, const vp_regions *regions, uint32_t region,
                           vp_pos to);

/* An arc's cost in a patch's unit. */
static inline int32_t vp_patch_steps(uint32_t cost, uint32_t unit) {
  return cost < unit ? 1 : (int32_t)((cost + unit / 2) / unit);
}

/* ---- gates.c ---- */

/* A cell that a move out of the region ends in. */
typedef struct {
  vp_pos to;
  uint32_t side; /* equal for cells of one other chunk, or of one other region of this chunk */
  uint32_t gate;
  uint32_t level_moves; /* how many of the moves to it stay at one height */
  uint32_t factor; /* what the cost of a move to it is multiplied by, in sixteenths + 1; or 0 if that is not known */
} vp_exit;

/* Sorts the exits by gate, each gate's own cell first, and returns the number of gates. They must come sorted by side.
 */
uint32_t vp_choose_gates(vp_exit *exits, uint32_t count, vp_exit *scratch);

#endif
