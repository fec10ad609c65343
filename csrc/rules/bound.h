/* A lower bound on the cost of going some distance, derived from an agent's moves alone. */
#ifndef VP_RULES_BOUND_H
#define VP_RULES_BOUND_H

#include "rules/rules.h"

enum { VP_SLOPES = 3 };

/* No move costs less than long * (its longer side) + short * (its shorter side) + vertical * |dy|. */
typedef struct {
  uint32_t long_side, short_side, vertical;
} vp_slope;

typedef struct {
  vp_slope slopes[2][VP_SLOPES]; /* level or up, down */
  uint32_t radial;               /* the least cost for each cell of straight distance */
  bool is_flat; /* as a walker's: the first two slopes agree, and the third is the same or of height alone */
} vp_bound;

/* With `among_shapes`, it allows for stairs, which gain height at no cost. */
vp_bound vp_bound_of(const vp_rules *rules, bool among_shapes);
/* Rounds down. `factor` is in units of VP_ONE. */
vp_bound vp_bound_scaled(vp_bound bound, uint32_t factor);

/* `across` and `along` are the distances in x and z, in either order. */
static inline uint64_t vp_bound_cost(const vp_bound *bound, uint32_t across, uint32_t along, int64_t dy) {
  uint64_t longer = across > along ? across : along;
  uint64_t shorter = across > along ? along : across;
  uint64_t height = (uint64_t)(dy < 0 ? -dy : dy);
  uint64_t most = 0;
  if (bound->is_flat) {
    const vp_slope *slopes = bound->slopes[dy < 0];
    uint64_t across_ground =
        slopes[0].long_side * longer + slopes[0].short_side * shorter + slopes[0].vertical * height;
    return across_ground > slopes[2].vertical * height ? across_ground : slopes[2].vertical * height;
  }
  for (int i = 0; i < VP_SLOPES; i++) {
    const vp_slope *slope = &bound->slopes[dy < 0][i];
    uint64_t cost = slope->long_side * longer + slope->short_side * shorter + slope->vertical * height;
    most = cost > most ? cost : most;
  }
  return most;
}

static inline uint32_t vp_gap(int32_t low, int32_t high, int32_t other_low, int32_t other_high) {
  return other_low > high   ? (uint32_t)other_low - (uint32_t)high
         : low > other_high ? (uint32_t)low - (uint32_t)other_high
                            : 0;
}

/* The bound for going from anywhere in one box to anywhere in another. */
static inline uint64_t vp_bound_between(const vp_bound *bound, vp_box from, vp_box to) {
  int64_t dy = vp_gap(from.min.y, from.max.y, to.min.y, to.max.y);
  return vp_bound_cost(bound, vp_gap(from.min.x, from.max.x, to.min.x, to.max.x),
                       vp_gap(from.min.z, from.max.z, to.min.z, to.max.z), to.min.y > from.max.y ? dy : -dy);
}

#endif
