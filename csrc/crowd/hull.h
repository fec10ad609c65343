/* The room that a body takes up or passes through, as a discrete oriented polytope: an interval on each of five axes.
 * Besides x, y and z there are the two diagonals of the map, so a box that is swept along any of the eight level
 * directions is held exactly, and two that pass each other diagonally need no more room than they really do. */
#ifndef VP_CROWD_HULL_H
#define VP_CROWD_HULL_H

#include <math.h>

#include "voxelpath.h"

enum { VP_HULL_X, VP_HULL_Z, VP_HULL_SUM, VP_HULL_DIFFERENCE, VP_HULL_Y, VP_HULL_AXES };

typedef struct {
  double low[VP_HULL_AXES], high[VP_HULL_AXES];
} vp_hull;

/* In cells. */
typedef struct {
  double half_width, height;
} vp_body_size;

/* Unlike fmin() and fmax(), these are single instructions. No value here is NaN. */
static inline double vp_least(double a, double b) {
  return a < b ? a : b;
}

static inline double vp_most(double a, double b) {
  return a > b ? a : b;
}

/* ---- Points ---- */

static inline vp_point vp_between_points(vp_point from, vp_point to) {
  return (vp_point){to.x - from.x, to.y - from.y, to.z - from.z};
}

static inline vp_point vp_moved(vp_point point, vp_point by, double times) {
  return (vp_point){point.x + by.x * times, point.y + by.y * times, point.z + by.z * times};
}

static inline double vp_dot(vp_point a, vp_point b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline double vp_length(vp_point by) {
  return sqrt(vp_dot(by, by));
}

static inline double vp_apart(vp_point a, vp_point b) {
  return vp_length(vp_between_points(a, b));
}

/* Zero for two points that are the same. */
static inline vp_point vp_direction(vp_point from, vp_point to) {
  vp_point by = vp_between_points(from, to);
  double length = vp_length(by);
  return length > 0 ? vp_moved((vp_point){0, 0, 0}, by, 1 / length) : by;
}

/* ---- Hulls ---- */

static inline vp_hull vp_hull_at(vp_body_size size, vp_point feet) {
  double half = size.half_width;
  double sum = feet.x + feet.z;
  double difference = feet.x - feet.z;
  return (vp_hull){{feet.x - half, feet.z - half, sum - 2 * half, difference - 2 * half, feet.y},
                   {feet.x + half, feet.z + half, sum + 2 * half, difference + 2 * half, feet.y + size.height}};
}

/* Makes the hull hold the body at one more position. */
static inline void vp_hull_extend(vp_hull *hull, vp_body_size size, vp_point feet) {
  vp_hull added = vp_hull_at(size, feet);
  for (int axis = 0; axis < VP_HULL_AXES; axis++) {
    hull->low[axis] = vp_least(hull->low[axis], added.low[axis]);
    hull->high[axis] = vp_most(hull->high[axis], added.high[axis]);
  }
}

static inline vp_hull vp_hull_swept(vp_body_size size, vp_point from, vp_point to) {
  vp_hull hull = vp_hull_at(size, from);
  vp_hull_extend(&hull, size, to);
  return hull;
}

static inline bool vp_hulls_overlap(const vp_hull *a, const vp_hull *b) {
  for (int axis = 0; axis < VP_HULL_AXES; axis++) {
    if (a->low[axis] >= b->high[axis] || b->low[axis] >= a->high[axis]) {
      return false;
    }
  }
  return true;
}

/* Whether a body at this position overlaps the hull. */
static inline bool vp_hull_meets(const vp_hull *hull, vp_body_size size, vp_point feet) {
  vp_hull body = vp_hull_at(size, feet);
  return vp_hulls_overlap(hull, &body);
}

#endif
