#include "search/descent.h"

/* Each step waits for memory several times over, so this many descents take turns, and wait together. */
enum { SIDE_BY_SIDE = 8 };

static inline int32_t distance_at(const vp_descent *d, uint32_t node) {
  return d->distances[(size_t)d->of_node[node].rank * d->stride];
}

/* In a long list, several arcs share the low bits of their place. One of them is what the distance was made from. */
static const uint32_t *choose_arc(const vp_descent *d, const uint32_t *number, int32_t left) {
  for (;; number += VP_ARC_MASK + 1) {
    const vp_arc *arc = &d->chart->arcs[*number];
    vp_pos to = vp_add(vp_local(d->cell), vp_arc_offset(arc));
    uint32_t next = vp_is_local(to) ? vp_node_at(d->chart, vp_index_of(to)) : VP_NO_NODE;
    bool inside = next != VP_NO_NODE && d->of_node[next].region == d->of_node[d->node].region;
    int32_t steps = (left >> VP_ARC_BITS) - (inside ? distance_at(d, next) >> VP_ARC_BITS : 0);
    if ((inside || vp_same(to, d->gate)) && vp_patch_steps(arc->cost, d->unit) == steps) return number;
  }
}

/* False once it is at the gate. Distances fall at every step, so that comes before any member does twice. */
static inline bool step_down(vp_descent *d) {
  const vp_chart *chart = d->chart;
  int32_t left = distance_at(d, d->node);
  const uint32_t *list = vp_arcs_of(chart, d->node), *number = list + 1 + (left & VP_ARC_MASK);
  if (list[0] > VP_ARC_MASK + 1) number = choose_arc(d, number, left);
  vp_pos to = vp_add(vp_local(d->cell), vp_arc_offset(&chart->arcs[*number]));
  d->arcs[d->count++] = (uint16_t)*number;
  d->cell = vp_index_of(to);
  d->node = vp_nodes_before(chart, d->cell);
  return (to.x ^ d->gate.x) | (to.y ^ d->gate.y) | (to.z ^ d->gate.z);
}

void vp_descend(vp_descent **descents, uint32_t count) {
  while (count)
    for (uint32_t i = count > SIDE_BY_SIDE ? count - SIDE_BY_SIDE : 0; i < count; i++)
      if (!step_down(descents[i])) descents[i] = descents[--count];
}
