/* A patch lets a search cross a region of surface in one step: it has gates, and every member's distance to each.
 *
 * A gate is a cell outside the region that one move leads to. It stands for its neighbours, the other such cells
 * nearby, which nearly always lie in the same region as it does. The patch cannot know that, since it is made from
 * one chunk alone; the search checks it when it first goes through, and the gate remembers. */
#ifndef VP_GRAPH_PATCH_H
#define VP_GRAPH_PATCH_H

#include "graph/regions.h"

enum { VP_MOST_GATES = 64, VP_HINTS = 4 };

typedef struct {
  _Atomic uint64_t landing; /* see search/crossing.c */
  vp_target to;
  uint16_t neighbours_end; /* its neighbours start where the previous gate's end */
  /* Where the memory beyond it was last found, about the gate's own address. They are only ever prefetched. */
  _Atomic int32_t hints[VP_HINTS];
} vp_gate;

typedef struct vp_patch {
  uint32_t gate_count, lanes;
  uint32_t unit;              /* the cost of one step of distance */
  uint16_t *distances;        /* `lanes` for each member, by rank */
  const uint16_t *neighbours; /* cells, each in its gate's chunk */
  vp_gate gates[];
} vp_patch;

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
