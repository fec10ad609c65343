/* The lane kernels that work on a graph. This is included once for each instruction set, with these defined:
 * KERNEL(name), which adds that set's prefix; TARGET, its function attribute; and the type VECTOR of VP_LANES lanes
 * with its operations. A kernel copies its graph where the compiler could not tell that a store leaves it unchanged. */

/* A node's distances by way of one of its arcs. */
TARGET static VP_ALWAYS_INLINE VECTOR KERNEL(through)(const uint16_t *distances, const vp_lane_arc *arc) {
  return KERNEL(add)(KERNEL(load)(distances + arc->target), KERNEL(broadcast)(arc->cost));
}

/* Relaxes the first vector of a node's group, and the second too with `both_vectors`, which is a constant at each call.
 * A lane that gets lower sets bits in `changes`. */
TARGET static VP_ALWAYS_INLINE void KERNEL(relax_node)(const vp_lane_graph *graph, uint16_t *group,
                                                       const bool both_vectors, uint32_t node, VECTOR *changes) {
  uint16_t *first = group + (size_t)node * VP_GROUP_LANES;
  uint16_t *second = both_vectors ? first + VP_LANES : first;
  VECTOR old_first = KERNEL(load)(first);
  VECTOR old_second = KERNEL(load)(second);

  VECTOR best_first = old_first;
  VECTOR best_second = old_second;
  const vp_lane_arc *start = graph->arcs + graph->first[node];
  const vp_lane_arc *end = graph->arcs + graph->first[node + 1];
  VP_ASSERT((end - start) % VP_ARCS_AT_A_TIME == 0);
  for (const vp_lane_arc *arcs = start; arcs < end; arcs += VP_ARCS_AT_A_TIME) {
    for (int i = 0; i < VP_ARCS_AT_A_TIME; i++) {
      best_first = KERNEL(min)(best_first, KERNEL(through)(group, arcs + i));
      if (both_vectors) {
        best_second = KERNEL(min)(best_second, KERNEL(through)(group + VP_LANES, arcs + i));
      }
    }
  }

  if (both_vectors) {
    KERNEL(store)(second, best_second);
  }
  KERNEL(store)(first, best_first);

  VECTOR first_change = KERNEL(subtract)(old_first, best_first);
  VECTOR second_change = KERNEL(subtract)(old_second, best_second);
  *changes = KERNEL(or)(*changes, KERNEL(or)(first_change, second_change));
}

/* Sweeps the nodes in each of four diagonal directions in turn, which are the two orders forwards and backwards, until
 * a sweep changes nothing. Distances only fall, so that must happen. */
TARGET static VP_ALWAYS_INLINE void KERNEL(relax_group)(vp_lane_graph graph, uint16_t *group, const bool both_vectors) {
  for (uint32_t sweep = 0;; sweep++) {
    bool backwards = sweep % 2;
    const uint16_t *order = graph.orders[sweep / 2 % 2];
    const uint16_t *start = order + (backwards ? graph.order_count - 1 : 0);
    ptrdiff_t direction = backwards ? -1 : 1;

    VECTOR changes = KERNEL(broadcast)(0);
    for (ptrdiff_t i = 0; i < (ptrdiff_t)graph.order_count; i++) {
      KERNEL(relax_node)(&graph, group, both_vectors, start[i * direction], &changes);
    }
    if (!KERNEL(any)(changes)) {
      return;
    }
  }
}

TARGET static void KERNEL(clear)(const vp_lane_graph *graph, uint16_t *distances) {
  size_t count = vp_lane_array_length(graph);
  for (size_t i = 0; i < count; i += VP_LANES) {
    KERNEL(store)(distances + i, KERNEL(broadcast)(vp_lane_pair(VP_LANE_INFINITY)));
  }
}

TARGET static uint32_t KERNEL(relax)(const vp_lane_graph *graph, uint16_t *distances) {
  for (uint32_t lane = 0; graph->order_count && lane < graph->lanes; lane += VP_GROUP_LANES) {
    uint16_t *group = distances + vp_lane_index(graph, 0, lane);
    if (graph->lanes - lane > VP_LANES) {
      KERNEL(relax_group)(*graph, group, true);
    } else {
      KERNEL(relax_group)(*graph, group, false);
    }
  }

  /* This loop is vectorised. It is in signed numbers because SSE2 has a 16-bit maximum only for those. */
  int16_t longest = 0;
  size_t count = vp_lane_array_length(graph);
  for (size_t i = 0; i < count; i++) {
    int16_t distance = (int16_t)(distances[i] == VP_LANE_INFINITY ? 0 : distances[i]);
    longest = (int16_t)(distance > longest ? distance : longest);
  }
  return (uint32_t)longest;
}

/* The arcs are tried from the last to the first, so that the first that fits has the last word. */
TARGET static void KERNEL(choose)(const vp_lane_graph *original, const uint16_t *distances, const uint32_t *codes,
                                  uint16_t *choices) {
  const vp_lane_graph graph = *original;
  for (size_t lane = 0; lane < graph.lanes; lane += VP_LANES) {
    size_t offset = vp_lane_index(&graph, 0, lane);
    const uint16_t *group = distances + offset;

    for (size_t node = 0; node < graph.count; node++) {
      VP_ASSERT((graph.first[node + 1] - graph.first[node]) % VP_ARCS_AT_A_TIME == 0);
      VECTOR shortest = KERNEL(load)(group + node * VP_GROUP_LANES);
      VECTOR choice = KERNEL(broadcast)(0);
      for (size_t end = graph.first[node + 1]; end > graph.first[node]; end -= VP_ARCS_AT_A_TIME) {
        for (size_t i = 1; i <= VP_ARCS_AT_A_TIME; i++) {
          VECTOR by_arc = KERNEL(through)(group, &graph.arcs[end - i]);
          VECTOR code = KERNEL(broadcast)(codes[end - i]);
          choice = KERNEL(where_equal)(shortest, by_arc, code, choice);
        }
      }
      KERNEL(store)(choices + offset + node * VP_GROUP_LANES, choice);
    }
  }
}

/* Rounds to the nearest unit as (2 * distance + unit) / (2 * unit). The reciprocal of twice the unit fits a lane, with
 * 16 bits of fraction. It is rounded down, which keeps the longest distance within a byte. */
TARGET static VP_ALWAYS_INLINE void KERNEL(narrow_group)(const uint16_t *restrict distances, uint16_t unit,
                                                         uint16_t reciprocal, uint8_t *restrict row) {
  VP_ROLLED for (int lane = 0; lane < VP_GROUP_LANES; lane++) {
    uint16_t dividend = (uint16_t)(2 * distances[lane] + unit);
    uint16_t units = (uint16_t)(((uint32_t)dividend * reciprocal) >> 16);
    row[lane] = (uint8_t)(units > 1 ? units : 1);
  }
}

TARGET static void KERNEL(narrow)(const vp_lane_graph *original, const uint16_t *distances, uint32_t unit,
                                  uint8_t *rows) {
  VP_ASSERT(unit > 0);
  const vp_lane_graph graph = *original;

  /* If the compiler sees where the reciprocal comes from, it multiplies in 32 bits instead of 16. */
  volatile uint16_t opaque = (uint16_t)((1u << 15) / unit);
  uint16_t reciprocal = opaque;

  for (size_t node = 0; node < graph.count; node++) {
    for (size_t lane = 0; lane < graph.lanes; lane += VP_GROUP_LANES) {
      const uint16_t *group = distances + vp_lane_index(&graph, node, lane);
      KERNEL(narrow_group)(group, (uint16_t)unit, reciprocal, rows + node * graph.lanes + lane);
    }
  }
}

static const vp_lane_kernels KERNEL(kernels) = {
    .clear = KERNEL(clear),
    .relax = KERNEL(relax),
    .choose = KERNEL(choose),
    .narrow = KERNEL(narrow),
    .estimate = KERNEL(estimate),
    .has_avx2 = KERNEL(has_avx2),
};
