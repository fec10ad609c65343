/* The lane kernels that work on a graph. This is included once for each instruction set, with these defined:
 * KERNEL(name), which adds that set's prefix; TARGET, its function attribute; and the type VECTOR of VP_LANES lanes
 * with its operations. A kernel copies its graph where the compiler could not tell that a store leaves it unchanged. */

TARGET static void KERNEL(clear)(vp_lane_table distances) {
  size_t length = vp_lane_table_length(distances);
  for (size_t i = 0; i < length; i += VP_LANES) {
    KERNEL(store)(distances.rows + i, KERNEL(broadcast)(vp_lane_pair(VP_LANE_INFINITY)));
  }
}

/* The loop is vectorised. It is in signed numbers because SSE2 has a 16-bit maximum only for those. */
TARGET static uint32_t KERNEL(longest)(vp_lane_table distances) {
  int16_t longest = 0;
  size_t length = vp_lane_table_length(distances);
  for (size_t i = 0; i < length; i++) {
    int16_t distance = (int16_t)(distances.rows[i] == VP_LANE_INFINITY ? 0 : distances.rows[i]);
    longest = (int16_t)(distance > longest ? distance : longest);
  }
  return (uint32_t)longest;
}

/* ---- Sparse graphs ---- */

/* A node's distances by way of one of its arcs. `lanes` is one vector of the first row, and rows are `stride` apart. */
TARGET static VP_ALWAYS_INLINE VECTOR KERNEL(through)(const uint16_t *lanes, size_t stride, vp_lane_arc arc) {
  return KERNEL(add)(KERNEL(load)(lanes + arc.target * stride), KERNEL(broadcast)(arc.cost));
}

/* Relaxes the four arcs of a stencil that lead to nodes which a sweep has just passed: one along x, and the three that
 * go with `along_z`. A lane that gets lower sets bits in `changes`. */
TARGET static VP_ALWAYS_INLINE void KERNEL(relax_upwind)(const vp_stencil *stencil, const vp_compass_point along_x,
                                                         const vp_compass_point along_z, uint16_t *row,
                                                         const uint16_t *rows, const size_t vectors, VECTOR *changes) {
  const size_t stride = vectors * VP_LANES;
  const vp_lane_arc *diagonals = &stencil->arcs[along_z == VP_TO_SOUTH ? VP_TO_SOUTH_WEST : VP_TO_NORTH_WEST];

  /* Copies, since the compiler cannot tell that a store to the row leaves them alone. */
  const vp_lane_arc upwind[] = {stencil->arcs[along_x], stencil->arcs[along_z], diagonals[0], diagonals[1]};
  for (size_t lane = 0; lane < stride; lane += VP_LANES) {
    const uint16_t *lanes = rows + lane;
    VECTOR straight = KERNEL(min)(KERNEL(through)(lanes, stride, upwind[0]), KERNEL(through)(lanes, stride, upwind[1]));
    VECTOR diagonal = KERNEL(min)(KERNEL(through)(lanes, stride, upwind[2]), KERNEL(through)(lanes, stride, upwind[3]));
    VECTOR before = KERNEL(load)(row + lane);
    VECTOR best = KERNEL(min)(before, KERNEL(min)(straight, diagonal));
    *changes = KERNEL(or)(*changes, KERNEL(subtract)(before, best));
    KERNEL(store)(row + lane, best);
  }
}

/* One sweep, which starts in the corner that the two points name. Says whether it has changed anything. */
TARGET static VP_ALWAYS_INLINE bool KERNEL(sweep)(vp_lane_graph graph, const vp_compass_point along_x,
                                                  const vp_compass_point along_z, uint16_t *rows,
                                                  const size_t vectors) {
  const bool forwards = along_z == VP_TO_SOUTH;
  const uint16_t *order = graph.orders[forwards != (along_x == VP_TO_WEST)];
  VECTOR changes = KERNEL(broadcast)(0);
  for (size_t i = 0; i < graph.stencil_count; i++) {
    size_t stencil = order[forwards ? i : graph.stencil_count - 1 - i];
    uint16_t *row = rows + graph.node_of_stencil[stencil] * vectors * VP_LANES;
    KERNEL(relax_upwind)(&graph.stencils[stencil], along_x, along_z, row, rows, vectors, &changes);
  }
  return KERNEL(any)(changes);
}

/* The fast sweeping method (Zhao, 2005): sweeps from each corner in turn. Two from opposite corners take in every arc,
 * so it ends when they change nothing. Distances only fall, so that must happen. `vectors` is the width of a row, and a
 * constant at each call. */
TARGET static VP_ALWAYS_INLINE void KERNEL(sweep_until_settled)(vp_lane_graph graph, uint16_t *rows,
                                                                const size_t vectors) {
  for (;;) {
    bool changed = KERNEL(sweep)(graph, VP_TO_WEST, VP_TO_SOUTH, rows, vectors);
    changed |= KERNEL(sweep)(graph, VP_TO_EAST, VP_TO_NORTH, rows, vectors);
    if (!changed) {
      return;
    }
    changed = KERNEL(sweep)(graph, VP_TO_EAST, VP_TO_SOUTH, rows, vectors);
    changed |= KERNEL(sweep)(graph, VP_TO_WEST, VP_TO_NORTH, rows, vectors);
    if (!changed) {
      return;
    }
  }
}

TARGET static void KERNEL(relax)(const vp_lane_graph *graph, vp_lane_table distances) {
  VP_ASSERT(graph->count > 0 && distances.count == graph->count + 1);
  size_t vectors = vp_whole_vectors(distances.lanes) / VP_LANES;
  VP_ASSERT(vectors <= MOST_VECTORS);
  if (vectors == 1) {
    KERNEL(sweep_until_settled)(*graph, distances.rows, 1);
  } else if (vectors == 2) {
    KERNEL(sweep_until_settled)(*graph, distances.rows, 2);
  } else if (vectors == 3) {
    KERNEL(sweep_until_settled)(*graph, distances.rows, 3);
  } else if (vectors == MOST_VECTORS) {
    KERNEL(sweep_until_settled)(*graph, distances.rows, MOST_VECTORS);
  }
}

/* The arcs are tried from the last to the first, so that the first that fits has the last word. */
TARGET static void KERNEL(choose)(const vp_lane_graph *original, vp_lane_table distances, const uint16_t *row_of_node,
                                  vp_lane_table choices) {
  VP_ASSERT(choices.lanes == distances.lanes);
  const vp_lane_graph graph = *original;
  size_t stride = vp_whole_vectors(distances.lanes);
  memset(choices.rows, 0, vp_lane_table_length(choices) * sizeof *choices.rows);
  for (size_t lane = 0; lane < stride; lane += VP_LANES) {
    const uint16_t *lanes = distances.rows + lane;

    for (size_t left = graph.stencil_count; left > 0; left--) {
      size_t node = graph.node_of_stencil[left - 1];
      VP_ASSERT(row_of_node[node] < choices.count);
      uint16_t *codes = choices.rows + row_of_node[node] * stride + lane;
      VECTOR shortest = KERNEL(load)(lanes + node * stride);
      VECTOR choice = KERNEL(load)(codes);
      for (size_t i = 1; i <= VP_COMPASS_POINTS; i++) {
        vp_lane_arc arc = graph.stencils[left - 1].arcs[VP_COMPASS_POINTS - i];
        choice = KERNEL(where_equal)(shortest, KERNEL(through)(lanes, stride, arc), KERNEL(fill)(arc.code), choice);
      }
      KERNEL(store)(codes, choice);
    }
  }
}

/* ---- Blocks ---- */

/* `vectors` is the width of a row, and a constant at each call. */
TARGET static VP_ALWAYS_INLINE void KERNEL(relax_block_of)(vp_lane_block block, uint16_t *rows, const size_t vectors,
                                                           const uint8_t *flag_of_node, bool *flags) {
  const uint32_t *cost = block.costs;
  for (size_t i = 0; i < block.node_count; i++) {
    size_t node = block.nodes[i];
    uint16_t *row = rows + node * vectors * VP_LANES;
    VECTOR best[MOST_VECTORS];
    for (size_t v = 0; v < vectors; v++) {
      best[v] = KERNEL(load)(row + v * VP_LANES);
    }

    for (size_t j = 0; j < block.target_count; j++) {
      const uint16_t *target = rows + (block.first_target + j) * vectors * VP_LANES;
      for (size_t v = 0; v < vectors; v++) {
        best[v] = KERNEL(min)(best[v], KERNEL(add)(KERNEL(load)(target + v * VP_LANES), KERNEL(broadcast)(cost[j])));
      }
    }
    cost += block.target_count;

    VECTOR changes = KERNEL(broadcast)(0);
    for (size_t v = 0; v < vectors; v++) {
      changes = KERNEL(or)(changes, KERNEL(subtract)(KERNEL(load)(row + v * VP_LANES), best[v]));
      KERNEL(store)(row + v * VP_LANES, best[v]);
    }
    flags[flag_of_node[node]] |= KERNEL(any)(changes);
  }
}

TARGET static void KERNEL(relax_block)(const vp_lane_block *block, vp_lane_table distances, const uint8_t *flag_of_node,
                                       bool *flags) {
  size_t vectors = vp_whole_vectors(distances.lanes) / VP_LANES;
  VP_ASSERT(vectors <= MOST_VECTORS);
  if (vectors == 1) {
    KERNEL(relax_block_of)(*block, distances.rows, 1, flag_of_node, flags);
  } else if (vectors == 2) {
    KERNEL(relax_block_of)(*block, distances.rows, 2, flag_of_node, flags);
  } else if (vectors == 3) {
    KERNEL(relax_block_of)(*block, distances.rows, 3, flag_of_node, flags);
  } else if (vectors == MOST_VECTORS) {
    KERNEL(relax_block_of)(*block, distances.rows, MOST_VECTORS, flag_of_node, flags);
  }
}

/* ---- Packing ---- */

/* Rounds to the nearest unit as (2 * distance + unit) / (2 * unit). The reciprocal of twice the unit fits a lane, with
 * 16 bits of fraction. It is rounded down, which keeps the longest distance within a byte. */
TARGET static VP_ALWAYS_INLINE void KERNEL(narrow_vector)(const uint16_t *restrict distances, uint16_t unit,
                                                          uint16_t reciprocal, uint8_t *restrict row) {
  VP_ROLLED for (int lane = 0; lane < VP_LANES; lane++) {
    uint16_t dividend = (uint16_t)(2 * distances[lane] + unit);
    uint16_t units = (uint16_t)(((uint32_t)dividend * reciprocal) >> 16);
    row[lane] = (uint8_t)(units > 1 ? units : 1);
  }
}

TARGET static void KERNEL(narrow)(vp_lane_table distances, uint32_t unit, uint8_t *rows) {
  VP_ASSERT(unit > 0);

  /* If the compiler sees where the reciprocal comes from, it multiplies in 32 bits instead of 16. */
  volatile uint16_t opaque = (uint16_t)((1u << 15) / unit);
  uint16_t reciprocal = opaque;

  for (size_t node = 0; node < distances.count; node++) {
    for (size_t lane = 0; lane < distances.lanes; lane += VP_LANES) {
      uint8_t *row = rows + node * distances.lanes + lane;
      KERNEL(narrow_vector)(vp_lane_row(distances, node) + lane, (uint16_t)unit, reciprocal, row);
    }
  }
}

static const vp_lane_kernels KERNEL(kernels) = {
    .clear = KERNEL(clear),
    .longest = KERNEL(longest),
    .relax = KERNEL(relax),
    .relax_block = KERNEL(relax_block),
    .choose = KERNEL(choose),
    .narrow = KERNEL(narrow),
    .transpose = KERNEL(transpose),
    .transpose_to_bytes = KERNEL(transpose_to_bytes),
    .least_sums = KERNEL(least_sums),
    .estimate = KERNEL(estimate),
    .has_avx2 = KERNEL(has_avx2),
};
