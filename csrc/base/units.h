/* Costs and heights are integers, so that every machine finds the same path. */
#ifndef VP_BASE_UNITS_H
#define VP_BASE_UNITS_H

#include <math.h>

#include "base/assert.h"
#include "voxelpath.h"

enum {
  VP_ONE = 10000,               /* the cost of one walked cell, and the factor that changes nothing */
  VP_COARSE_COST = VP_ONE / 12, /* a cluster's: quarters and halves are whole steps, and a diagonal very nearly */
  VP_SIXTEENTHS = 16            /* heights to a cell */
};
#define VP_COST_CEILING ((uint32_t)VP_MAX_PATH_COST * VP_ONE)

/* False for NaN too. */
static inline bool vp_between(double value, double low, double high) {
  return value >= low && value <= high;
}
static inline uint32_t vp_fixed(double cost) {
  return (uint32_t)(cost * VP_ONE + 0.5);
}
/* For costs and factors, which stay above 0 however small; 0 means 1. */
static inline uint32_t vp_fixed_factor(double cost) {
  return cost == 0 ? VP_ONE : vp_fixed(cost) ? vp_fixed(cost) : 1;
}
static inline uint32_t vp_capped(uint64_t cost) {
  return cost > VP_COST_CEILING ? VP_COST_CEILING : cost ? (uint32_t)cost : 1;
}
static inline uint32_t vp_scaled(uint32_t cost, uint32_t factor) {
  return factor == VP_ONE ? cost : vp_capped(((uint64_t)cost * factor + VP_ONE / 2) / VP_ONE);
}

/* The slack absorbs the error of decimal fractions. */
static inline int32_t vp_sixteenths_up(double cells) {
  return (int32_t)ceil(cells * VP_SIXTEENTHS - 1e-6);
}
static inline int32_t vp_sixteenths_down(double cells) {
  return (int32_t)floor(cells * VP_SIXTEENTHS + 1e-6);
}

/* The largest squared distance between cells that is within `radius`. */
static inline uint64_t vp_within2(double radius) {
  return (uint64_t)(radius * radius + 1e-9);
}

#endif
