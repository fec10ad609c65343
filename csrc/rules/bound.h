/* The admissible heuristic: a lower bound on the cost of covering a distance, derived from an agent's moves alone,
 * since C knows no way of moving. It is the largest of a few linear functions, the slopes, none of which is above the
 * cost of any move. For a walker that gives the octile distance plus the cost of climbing, and for a flyer the same in
 * three dimensions. Links, and materials and zones that lower costs, are for the caller to allow for. */
#ifndef VP_RULES_BOUND_H
#define VP_RULES_BOUND_H

#include "rules/rules.h"

enum { VP_SLOPES = 3 };

/* No move costs less than long_side * (its longer side) + short_side * (its shorter side) + vertical * |dy|. */
typedef struct {
  uint32_t long_side, short_side, vertical;
} vp_slope;

typedef struct {
  vp_slope slopes[2][VP_SLOPES]; /* indexed by dy < 0 */
  uint32_t radial;               /* the least cost for each cell of straight distance */
  bool is_flat; /* as a walker's: the first two slopes agree, and the third is the same or of height alone */
} vp_bound;

/* With `among_shapes`, it allows for stairs, which gain height at no cost. */
vp_bound vp_bound_of(const vp_rules *rules, bool among_shapes);
/* Rounds down. `factor` is in units of VP_ONE. */
vp_bound vp_bound_scaled(vp_bound bound, uint32_t factor);
/* Adds a cost for each cell of height, either going up or going down. */
vp_bound vp_bound_steepened(vp_bound bound, bool downward, uint32_t cost);

static inline uint64_t vp_slope_cost(const vp_slope *slope, uint64_t longer, uint64_t shorter, uint64_t height) {
  return slope->long_side * longer + slope->short_side * shorter + slope->vertical * height;
}

/* `across` and `along` are the distances in x and z, in either order. */
static inline uint64_t vp_bound_cost(const vp_bound *bound, uint32_t across, uint32_t along, int64_t dy) {
  const vp_slope *slopes = bound->slopes[dy < 0];
  uint64_t longer = across > along ? across : along;
  uint64_t shorter = across > along ? along : across;
  uint64_t height = (uint64_t)(dy < 0 ? -dy : dy);

  /* This runs for every node that a search reaches, so the usual case takes fewer products. */
  if (bound->is_flat) {
    uint64_t over_ground = vp_slope_cost(&slopes[0], longer, shorter, height);
    uint64_t height_alone = slopes[2].vertical * height;
    return over_ground > height_alone ? over_ground : height_alone;
  }

  uint64_t most = 0;
  for (int i = 0; i < VP_SLOPES; i++) {
    uint64_t cost = vp_slope_cost(&slopes[i], longer, shorter, height);
    most = cost > most ? cost : most;
  }
  return most;
}

/* The distance between two intervals, or 0 if they overlap. It is unsigned because it may pass 2^31. */
static inline uint32_t vp_gap(int32_t low, int32_t high, int32_t other_low, int32_t other_high) {
  int64_t before = (int64_t)other_low - high;
  int64_t after = (int64_t)low - other_high;
  int64_t gap = before > after ? before : after;
  return (uint32_t)(gap > 0 ? gap : 0);
}

/* The bound for going from anywhere in one box to anywhere in another. */
static inline uint64_t vp_bound_between(const vp_bound *bound, vp_box from, vp_box to) {
  uint32_t across = vp_gap(from.min.x, from.max.x, to.min.x, to.max.x);
  uint32_t along = vp_gap(from.min.z, from.max.z, to.min.z, to.max.z);
  int64_t height = vp_gap(from.min.y, from.max.y, to.min.y, to.max.y);
  return vp_bound_cost(bound, across, along, to.min.y > from.max.y ? height : -height);
}

/* ---- The convex form ---- */

enum { VP_MOST_FACETS = 2 * VP_SLOPES };

/* The slopes of both directions that have the same sides. */
typedef struct {
  uint32_t long_side, short_side, up, down;
} vp_facet;

/* The bound as the largest of a few facets, whichever way a trip goes, which suits vector kernels. A slope for going up
 * is also a bound for going down, at no cost for the height, and the other way around. So this is admissible too, is
 * never below the bound that it is made from, and obeys the triangle inequality. */
typedef struct {
  uint32_t count;
  vp_facet facets[VP_MOST_FACETS]; /* the first has the longest `long_side` */
} vp_convex_bound;

void vp_bound_to_convex(const vp_bound *bound, vp_convex_bound *convex);

/* The most that the bound can be from a cell of `box` to the nearest of `other`, or with `inward` the other way. */
uint64_t vp_bound_farthest(const vp_convex_bound *bound, vp_box box, vp_box other, bool inward);

#endif
