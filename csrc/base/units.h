/* Fixed-point units. Costs and heights are integers, so that every machine finds the same path. */
#ifndef VP_BASE_UNITS_H
#define VP_BASE_UNITS_H

#include <math.h>

#include "base/assert.h"
#include "voxelpath.h"

enum {
  /* The cost of one walked cell, and the factor that changes nothing. */
  VP_ONE = 10000,
  /* The coarse unit, in which clusters count their distances. A quarter and a half of a cell are whole numbers of it,
   * and a diagonal very nearly is. */
  VP_COARSE_COST = VP_ONE / 12,
  /* Heights are counted in sixteenths of a cell. */
  VP_SIXTEENTHS = 16
};

/* No cost is higher, so the sum of two fits 32 bits. */
#define VP_COST_CEILING ((uint32_t)VP_MAX_PATH_COST * VP_ONE)

/* False for NaN too. */
static inline bool vp_between(double value, double low, double high) {
  return value >= low && value <= high;
}

/* A cost in cells, to the nearest fixed-point number. */
static inline uint32_t vp_fixed(double cost) {
  return (uint32_t)(cost * VP_ONE + 0.5);
}

/* As vp_fixed(), for the costs and factors of definitions: 0 means 1, and any other stays above 0 however small. */
static inline uint32_t vp_fixed_factor(double cost) {
  if (cost == 0) {
    return VP_ONE;
  }
  uint32_t fixed = vp_fixed(cost);
  return fixed ? fixed : 1;
}

/* Clamps a cost to the range from 1 to VP_COST_CEILING. */
static inline uint32_t vp_capped(uint64_t cost) {
  if (cost > VP_COST_CEILING) {
    return VP_COST_CEILING;
  }
  return cost ? (uint32_t)cost : 1;
}

/* A cost times a fixed-point factor, rounded and capped. */
static inline uint32_t vp_scaled(uint32_t cost, uint32_t factor) {
  if (factor == VP_ONE) {
    return cost;
  }
  return vp_capped(((uint64_t)cost * factor + VP_ONE / 2) / VP_ONE);
}

/* The slack in these three absorbs the error of decimal fractions. */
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
