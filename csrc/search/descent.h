/* A patch is crossed by walking down its distances to a gate. */
#ifndef VP_SEARCH_DESCENT_H
#define VP_SEARCH_DESCENT_H

#include "search/quest.h"

typedef struct {
  const vp_chart *chart;
  const vp_membership *of_node;
  const uint16_t *distances; /* to its gate */
  uint16_t *arcs;            /* the numbers of those taken so far; there is room for one for each member */
  uint32_t count, stride, unit, cell, node;
  vp_pos gate;
} vp_descent;

static inline void vp_descent_start(vp_descent *descent, const vp_chart *chart, const vp_regions *regions,
                                    uint32_t cell, uint16_t *arcs) {
  *descent = (vp_descent){
      .chart = chart, .of_node = regions->of_node, .arcs = arcs, .cell = cell, .node = vp_nodes_before(chart, cell)};
}

static inline void vp_descent_aim(vp_descent *descent, const vp_patch *patch, uint32_t gate) {
  descent->distances = vp_patch_distances(patch) + gate;
  descent->stride = patch->gate_count;
  descent->unit = VP_STEP << patch->shift;
  descent->gate = vp_gate_pos(patch, gate);
}

/* Takes each to its gate, and leaves the list in disorder. */
void vp_descend(vp_descent **descents, uint32_t count);

#endif
