/* The kernels of lanes.h as plain loops. lanes.c includes this once for each instruction set, with KERNEL(name),
 * TARGET and KERNEL(lower) defined, and the compiler widens the loops. */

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

TARGET static inline int32_t KERNEL(least_of)(const int32_t keys[VP_LANES]) {
  int32_t least = VP_NO_KEY;
  ROLLED for (int lane = 0; lane < VP_LANES; lane++) least = keys[lane] < least ? keys[lane] : least;
  return least;
}

TARGET static int32_t KERNEL(offer)(vp_tolls *restrict tolls, uint32_t count, vp_offer offer) {
  int32_t least[VP_LANES];
  const uint16_t *restrict distances = offer.distances;
  for (int lane = 0; lane < VP_LANES; lane++) least[lane] = VP_NO_KEY;
  for (int32_t first = 0; first < (int32_t)count * VP_LANES; first += VP_LANES, tolls++, distances += VP_LANES) {
    int32_t wide[VP_LANES];
    for (int lane = 0; lane < VP_LANES; lane++) wide[lane] = distances[lane] >> VP_ARC_BITS;
    ROLLED for (int lane = 0; lane < VP_LANES; lane++) {
      int32_t cost = offer.cost + wide[lane] * offer.unit, cheaper = -(cost < tolls->cost[lane]);
      int32_t key = (((cost >> 1) + tolls->half_estimate[lane]) & ~VP_KEY_GATE) | (first + lane);
      int32_t changed = (key & cheaper) | (VP_NO_KEY & ~cheaper);
      tolls->cost[lane] = (cost & cheaper) | (tolls->cost[lane] & ~cheaper);
      tolls->key[lane] = (key & cheaper) | (tolls->key[lane] & ~cheaper);
      tolls->parent[lane] = (offer.parent & (uint32_t)cheaper) | (tolls->parent[lane] & ~(uint32_t)cheaper);
      least[lane] = changed < least[lane] ? changed : least[lane];
    }
  }
  return KERNEL(least_of)(least);
}

TARGET static uint64_t KERNEL(due)(const vp_tolls *tolls, uint32_t count, int32_t last, int32_t *later) {
  static const int32_t BITS[VP_LANES] = {1, 2, 4, 8, 16, 32, 64, 128};
  int32_t least[VP_LANES];
  uint64_t due = 0;
  for (int lane = 0; lane < VP_LANES; lane++) least[lane] = VP_NO_KEY;
  for (uint32_t group = 0; group < count; group++) {
    int32_t bits = 0;
    ROLLED for (int lane = 0; lane < VP_LANES; lane++) {
      int32_t is_due = -(tolls[group].key[lane] <= last), key = tolls[group].key[lane] | (is_due & VP_NO_KEY);
      bits |= is_due & BITS[lane];
      least[lane] = key < least[lane] ? key : least[lane];
    }
    due |= (uint64_t)bits << VP_LANES * group;
  }
  *later = KERNEL(least_of)(least);
  return due;
}

static const vp_lane_kernels KERNEL(kernels) = {KERNEL(relax), KERNEL(offer), KERNEL(due)};
