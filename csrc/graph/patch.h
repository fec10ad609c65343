/* A patch lets a search cross a region of surface in one step: it has gates, and every member's distance to each.
 *
 * A gate is a cell outside the region that one move leads to. It stands for its neighbours, the other such cells
 * nearby, which nearly always lie in the same region as it does. The patch cannot know that, since it is made from
 * one chunk alone; the search checks it when it first goes through, and the gate remembers. */
#ifndef VP_GRAPH_PATCH_H
#define VP_GRAPH_PATCH_H

#include "graph/regions.h"

enum { VP_MOST_GATES = 64, VP_HINTS = 4 };

/* One block, whose other parts follow the landings in the order of the functions below. */
typedef struct vp_patch {
  uint32_t distances_at; /* in bytes */
  uint8_t gate_count;
  uint8_t shift;               /* its distances count 2^shift steps */
  _Atomic uint64_t landings[]; /* see search/landing.h */
} vp_patch;

/* For each gate, where the memory beyond it was last found, about the patch's address. They are only prefetched. */
static inline _Atomic int32_t *vp_patch_hints(const vp_patch *patch) {
  return (_Atomic int32_t *)(void *)(((vp_patch *)patch)->landings + patch->gate_count);
}

/* Every gate's x about the chunk's corner, then every y, then every z. */
static inline int16_t *vp_patch_places(const vp_patch *patch) {
  return (int16_t *)(void *)(vp_patch_hints(patch) + (size_t)VP_HINTS * patch->gate_count);
}

static inline vp_pos vp_gate_pos(const vp_patch *patch, uint32_t gate) {
  const int16_t *x = vp_patch_places(patch) + gate;
  return vp_at(x[0], x[patch->gate_count], x[(size_t)2 * patch->gate_count]);
}

/* Where each gate's neighbours start, and where the last one's end. The neighbours follow. */
static inline uint16_t *vp_patch_neighbour_starts(const vp_patch *patch) {
  return (uint16_t *)vp_patch_places(patch) + (size_t)3 * patch->gate_count;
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
  uint32_t factor; /* what the cost of a move to it is multiplied by, in sixteenths + 1; or 0 if that is not known */
} vp_exit;

/* Sorts the exits by gate, each gate's own cell first, and returns the number of gates. They must come sorted by side.
 */
uint32_t vp_choose_gates(vp_exit *exits, uint32_t count, vp_exit *scratch);

#endif
