/* The kernels of lanes.h as plain loops. lanes.c includes this once for each instruction set, with KERNEL(name),
 * TARGET and KERNEL(lower) and KERNEL(estimate) defined, and the compiler widens the loops. */

/* Sweeps the nodes in each of four diagonal directions in turn, until a sweep changes nothing. */
TARGET static ALWAYS_INLINE void KERNEL(sweep)(const vp_lane_graph *graph, uint16_t *distances, const int width) {
  for (uint32_t round = 0, lowered = 1; lowered; round++) {
    const uint16_t *order = graph->orders[round / 2 % 2];
    lowered = 0;
    for (uint32_t i = 0; i < graph->count; i++)
      lowered |= KERNEL(lower)(graph, distances, width, order[round % 2 ? graph->count - 1 - i : i]);
  }
}

TARGET static void KERNEL(relax)(const vp_lane_graph *graph, uint16_t *distances) {
  uint32_t lane = 0;
  for (; lane + 4 * VP_LANES <= graph->lanes; lane += 4 * VP_LANES)
    KERNEL(sweep)(graph, distances + lane, 4 * VP_LANES);
  if (graph->lanes - lane == 3 * VP_LANES) KERNEL(sweep)(graph, distances + lane, 3 * VP_LANES);
  if (graph->lanes - lane == 2 * VP_LANES) KERNEL(sweep)(graph, distances + lane, 2 * VP_LANES);
  if (graph->lanes - lane == VP_LANES) KERNEL(sweep)(graph, distances + lane, VP_LANES);
}

static const vp_lane_kernels KERNEL(kernels) = {KERNEL(relax), KERNEL(estimate), KERNEL(has_avx2)};
