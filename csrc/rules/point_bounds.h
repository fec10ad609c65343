/* The bound between one box and many points at once, which is the inner loop of ranking links.
 *
 * Every number is an integer that is held in a double, since vectors have no products of 64-bit integers. Below 2^53,
 * which is far above the cost of any path, they are exact. The vector kernel and plain C give the same results. */
#ifndef VP_RULES_POINT_BOUNDS_H
#define VP_RULES_POINT_BOUNDS_H

#include "rules/bound.h"

/* Arrays are read and written up to a multiple of this many items. */
enum { VP_POINTS_AT_A_TIME = 4 };

/* Cells, each with a cost of its own. */
typedef struct {
  double *x, *y, *z, *cost;
  uint32_t count;
} vp_points;

static inline vp_pos vp_point_at(const vp_points *points, uint32_t i) {
  return vp_at((int32_t)points->x[i], (int32_t)points->y[i], (int32_t)points->z[i]);
}

static inline void vp_point_set(vp_points *points, uint32_t i, vp_pos pos, double cost) {
  points->x[i] = pos.x;
  points->y[i] = pos.y;
  points->z[i] = pos.z;
  points->cost[i] = cost;
}

/* A vp_convex_bound in the kernel's form, for going from the box to the points or the other way. */
typedef struct {
  struct {
    double long_side, short_side, above, below; /* the last two are for a point above the box, and one below it */
  } facets[VP_MOST_FACETS];
  uint32_t count;
  bool is_flat; /* as a walker's: beside the first facet there is at most one, of height alone */
  bool has_avx2;
} vp_point_bound;

vp_point_bound vp_point_bound_of(const vp_convex_bound *bound, bool towards_box, bool has_avx2);

/* Sets each of `values` to the bound between its point and the box, plus the point's cost. Gives the index of the first
 * that is least. There must be a point. */
uint32_t vp_point_bounds(const vp_point_bound *bound, const vp_points *points, vp_box box, double *values);

/* The same, but it adds `extra` too, and leaves a value that is lower already. */
uint32_t vp_point_bounds_lower(const vp_point_bound *bound, const vp_points *points, vp_box box, double extra,
                               double *values);

#endif
