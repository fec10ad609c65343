/* The kernels of lanes.h that work on a graph. lanes.c includes this once for each instruction set, with KERNEL(name),
 * TARGET, the type VECTOR of VP_LANES lanes, and its operations defined. */

TARGET static ALWAYS_INLINE VECTOR KERNEL(through)(const uint16_t *distances, const vp_lane_arc *arc) {
  return KERNEL(add)(KERNEL(load)(distances + arc->target), KERNEL(spread)(arc->steps));
}

/* Lowers one or two vectors of a node, and adds to `lowered` the bits that changed. `two` is a constant at each call.
 */
TARGET static ALWAYS_INLINE void KERNEL(lower)(const vp_lane_graph *graph, uint16_t *distances, const bool two,
                                               uint32_t node, VECTOR *lowered) {
  uint16_t *own = distances + (size_t)node * graph->lanes, *rest = two ? own + VP_LANES : own;
  VECTOR old = KERNEL(load)(own), old_rest = KERNEL(load)(rest), best = old, best_rest = old_rest;
  for (const vp_lane_arc *arc = graph->arcs + graph->first[node], *end = graph->arcs + graph->first[node + 1];
       arc < end; arc += VP_ARCS_AT_A_TIME)
    for (int i = 0; i < VP_ARCS_AT_A_TIME; i++) {
      best = KERNEL(min)(best, KERNEL(through)(distances, arc + i));
      if (two) best_rest = KERNEL(min)(best_rest, KERNEL(through)(distances + VP_LANES, arc + i));
    }
  if (two) KERNEL(store)(rest, best_rest);
  KERNEL(store)(own, best);
  *lowered = KERNEL(either)(*lowered, KERNEL(either)(KERNEL(less)(old, best), KERNEL(less)(old_rest, best_rest)));
}

/* Sweeps the nodes in each of four diagonal directions in turn, until a sweep changes nothing. */
TARGET static ALWAYS_INLINE void KERNEL(sweep)(vp_lane_graph graph, uint16_t *distances, const bool two) {
  for (uint32_t round = 0;; round++) {
    const uint16_t *order = graph.orders[round / 2 % 2] + (round % 2 ? graph.count - 1 : 0);
    ptrdiff_t onward = round % 2 ? -1 : 1;
    VECTOR lowered = KERNEL(spread)(0);
    for (ptrdiff_t i = 0; i < (ptrdiff_t)graph.count; i++)
      KERNEL(lower)(&graph, distances, two, order[i * onward], &lowered);
    if (!KERNEL(any)(lowered)) return;
  }
}

TARGET static void KERNEL(relax)(const vp_lane_graph *graph, uint16_t *distances) {
  uint32_t lane = 0;
  for (; graph->count && lane + 2 * VP_LANES <= graph->lanes; lane += 2 * VP_LANES)
    KERNEL(sweep)(*graph, distances + lane, true);
  if (graph->count && lane < graph->lanes) KERNEL(sweep)(*graph, distances + lane, false);
}

TARGET static void KERNEL(choose)(const vp_lane_graph *given, const uint16_t *distances, const uint32_t *codes,
                                  uint16_t *choices) {
  const vp_lane_graph graph = *given;
  for (size_t lane = 0; lane < graph.lanes; lane += VP_LANES)
    for (size_t node = 0; node < graph.count; node++) {
      VECTOR own = KERNEL(load)(distances + node * graph.lanes + lane), choice = KERNEL(spread)(0);
      for (size_t end = graph.first[node + 1]; end > graph.first[node]; end -= VP_ARCS_AT_A_TIME)
        for (size_t i = 1; i <= VP_ARCS_AT_A_TIME; i++)
          choice = KERNEL(where_equal)(own, KERNEL(through)(distances + lane, &graph.arcs[end - i]),
                                       KERNEL(spread)(codes[end - i]), choice);
      KERNEL(store)(choices + node * graph.lanes + lane, choice);
    }
}

static const vp_lane_kernels KERNEL(kernels) = {KERNEL(relax), KERNEL(choose), KERNEL(estimate), KERNEL(has_avx2)};
