/* The kernels of lanes.h that work on a graph. lanes.c includes this once for each instruction set, with KERNEL(name),
 * TARGET, the type VECTOR of VP_LANES lanes, and its operations defined. */

TARGET static VP_ALWAYS_INLINE VECTOR KERNEL(through)(const uint16_t *distances, const vp_lane_arc *arc) {
  return KERNEL(add)(KERNEL(load)(distances + arc->target), KERNEL(spread)(arc->cost));
}

/* Lowers one or two vectors of a node, and adds to `lowered` the bits that changed. `two` is a constant at each call.
 */
TARGET static VP_ALWAYS_INLINE void KERNEL(lower)(const vp_lane_graph *graph, uint16_t *distances, const bool two,
                                                  uint32_t node, VECTOR *lowered) {
  uint16_t *own = distances + (size_t)node * VP_GROUP_LANES;
  uint16_t *rest = two ? own + VP_LANES : own;
  VECTOR old = KERNEL(load)(own), old_rest = KERNEL(load)(rest), best = old, best_rest = old_rest;
  for (const vp_lane_arc *arc = graph->arcs + graph->first[node], *end = graph->arcs + graph->first[node + 1];
       arc < end; arc += VP_ARCS_AT_A_TIME) {
    for (int i = 0; i < VP_ARCS_AT_A_TIME; i++) {
      best = KERNEL(min)(best, KERNEL(through)(distances, arc + i));
      if (two) {
        best_rest = KERNEL(min)(best_rest, KERNEL(through)(distances + VP_LANES, arc + i));
      }
    }
  }
  if (two) {
    KERNEL(store)(rest, best_rest);
  }
  KERNEL(store)(own, best);
  *lowered = KERNEL(either)(*lowered, KERNEL(either)(KERNEL(less)(old, best), KERNEL(less)(old_rest, best_rest)));
}

/* Sweeps the nodes in each of four diagonal directions in turn, until a sweep changes nothing. */
TARGET static VP_ALWAYS_INLINE void KERNEL(sweep)(vp_lane_graph graph, uint16_t *distances, const bool two) {
  for (uint32_t round = 0;; round++) {
    const uint16_t *order = graph.orders[round / 2 % 2] + (round % 2 ? graph.order_count - 1 : 0);
    ptrdiff_t onward = round % 2 ? -1 : 1;
    VECTOR lowered = KERNEL(spread)(0);
    for (ptrdiff_t i = 0; i < (ptrdiff_t)graph.order_count; i++) {
      KERNEL(lower)(&graph, distances, two, order[i * onward], &lowered);
    }
    if (!KERNEL(any)(lowered)) {
      return;
    }
  }
}

TARGET static void KERNEL(clear)(const vp_lane_graph *graph, uint16_t *distances) {
  for (size_t i = 0, count = vp_lane_places(graph); i < count; i += VP_LANES) {
    KERNEL(store)(distances + i, KERNEL(spread)(vp_twice(VP_FAR)));
  }
}

TARGET static uint32_t KERNEL(relax)(const vp_lane_graph *graph, uint16_t *distances) {
  int16_t longest = 0;
  for (uint32_t lane = 0; graph->order_count && lane < graph->lanes; lane += VP_GROUP_LANES) {
    if (graph->lanes - lane > VP_LANES) {
      KERNEL(sweep)(*graph, distances + vp_lane_place(graph, 0, lane), true);
    } else {
      KERNEL(sweep)(*graph, distances + vp_lane_place(graph, 0, lane), false);
    }
  }
  for (size_t i = 0, count = vp_lane_places(graph); i < count; i++) {
    int16_t distance = (int16_t)(distances[i] == VP_FAR ? 0 : distances[i]);
    longest = (int16_t)(distance > longest ? distance : longest);
  }
  return (uint32_t)longest;
}

TARGET static void KERNEL(choose)(const vp_lane_graph *given, const uint16_t *distances, const uint32_t *codes,
                                  uint16_t *choices) {
  const vp_lane_graph graph = *given;
  for (size_t lane = 0; lane < graph.lanes; lane += VP_LANES) {
    const uint16_t *sheet = distances + vp_lane_place(&graph, 0, lane);
    for (size_t node = 0; node < graph.count; node++) {
      VECTOR own = KERNEL(load)(sheet + node * VP_GROUP_LANES), choice = KERNEL(spread)(0);
      for (size_t end = graph.first[node + 1]; end > graph.first[node]; end -= VP_ARCS_AT_A_TIME) {
        for (size_t i = 1; i <= VP_ARCS_AT_A_TIME; i++) {
          choice = KERNEL(where_equal)(own, KERNEL(through)(sheet, &graph.arcs[end - i]),
                                       KERNEL(spread)(codes[end - i]), choice);
        }
      }
      KERNEL(store)(choices + (sheet - distances) + node * VP_GROUP_LANES, choice);
    }
  }
}

/* It divides by twice the unit, whose reciprocal fits a lane; rounding that down keeps the longest within a byte. */
TARGET static VP_ALWAYS_INLINE void KERNEL(narrow_sheet)(const uint16_t *restrict distances, uint16_t unit,
                                                         uint16_t reciprocal, uint8_t *restrict row) {
  VP_ROLLED for (int lane = 0; lane < VP_GROUP_LANES; lane++) {
    uint16_t twice = (uint16_t)(2 * distances[lane] + unit);
    uint16_t units = (uint16_t)((uint32_t)twice * reciprocal >> 16);
    row[lane] = (uint8_t)(units > 1 ? units : 1);
  }
}

TARGET static void KERNEL(narrow)(const vp_lane_graph *given, const uint16_t *distances, uint32_t unit, uint8_t *rows) {
  const vp_lane_graph graph = *given;
  volatile uint16_t opaque = (uint16_t)(0x8000 / unit); /* or the compiler multiplies in 32 bits */
  uint16_t reciprocal = opaque;
  for (size_t node = 0; node < graph.count; node++) {
    for (size_t lane = 0; lane < graph.lanes; lane += VP_GROUP_LANES) {
      KERNEL(narrow_sheet)
      (distances + vp_lane_place(&graph, node, lane), (uint16_t)unit, reciprocal, rows + node * graph.lanes + lane);
    }
  }
}

static const vp_lane_kernels KERNEL(kernels) = {KERNEL(clear),  KERNEL(relax),    KERNEL(choose),
                                                KERNEL(narrow), KERNEL(estimate), KERNEL(has_avx2)};
