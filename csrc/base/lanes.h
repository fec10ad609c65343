/* The vector kernels that work on rows of distances, a lane for each portal. */
#ifndef VP_BASE_LANES_H
#define VP_BASE_LANES_H

#include "base/geometry.h"

/* Twice "no way" still fits a lane. */
enum { VP_LANES = 16, VP_GROUP_LANES = 2 * VP_LANES, VP_ARCS_AT_A_TIME = 8, VP_FAR = 0x7fff };

static inline uint32_t vp_padded_arcs(uint32_t count) {
  return (count + VP_ARCS_AT_A_TIME - 1) / VP_ARCS_AT_A_TIME * VP_ARCS_AT_A_TIME;
}
/* A number in both halves of a word, from which it is loaded into every lane at once. */
static inline uint32_t vp_twice(uint32_t number) {
  return number | number << 16;
}

typedef struct {
  uint32_t target; /* its node times VP_GROUP_LANES */
  uint32_t cost;   /* twice */
} vp_lane_arc;

/* A graph whose nodes each hold `lanes` distances. They lie in sheets, each with VP_GROUP_LANES of them for every node.
 * Each node's arcs are padded with ones of VP_FAR steps, so that on a surface all have equally many, and no branch is
 * mispredicted. */
typedef struct {
  const uint32_t *first; /* count + 1 offsets into `arcs` */
  const vp_lane_arc *arcs;
  const uint16_t *orders[2]; /* the nodes that have arcs, row by row; and again with each row reversed */
  uint32_t count, order_count, lanes;
} vp_lane_graph;

static inline size_t vp_lane_place(const vp_lane_graph *graph, size_t node, size_t lane) {
  return (lane / VP_GROUP_LANES * graph->count + node) * VP_GROUP_LANES + lane % VP_GROUP_LANES;
}
static inline size_t vp_lane_places(const vp_lane_graph *graph) {
  return (size_t)(graph->lanes + VP_GROUP_LANES - 1) / VP_GROUP_LANES * graph->count * VP_GROUP_LANES;
}

/* A search keeps the cost and the estimate of each portal in lanes too, in blocks of a fixed size. */
enum {
  VP_PORTAL_LANES = 32,
  VP_WIDEST_DISTANCE = 2048, /* more than any distance in lanes */
  VP_HIGHEST_ESTIMATE = 2 * VP_WIDEST_DISTANCE - 1,
  VP_UNREACHED = 4 * VP_WIDEST_DISTANCE, /* a cost */
  VP_CLOSED =
      8 * VP_WIDEST_DISTANCE /* a bit in the estimate of a portal that is done with, and of a lane that has no portal */
};

typedef struct {
  int16_t cost[VP_PORTAL_LANES], estimate[VP_PORTAL_LANES];
} vp_portal_costs;

/* An estimate is the largest of a few sums, as in rules/bound.h. These count 256ths of a step for each cell. */
enum { VP_LANE_SLOPES = 6, VP_SLOPE_BITS = 8 };
typedef struct {
  uint32_t count;
  struct {
    int32_t long_side, short_side, up, down;
  } items[VP_LANE_SLOPES];
} vp_lane_slopes;

typedef struct {
  /* Sets every distance to VP_FAR. */
  void (*clear)(const vp_lane_graph *graph, uint16_t *distances);
  /* Lowers each node's distances to the least over its arcs, until nothing changes. Gives the longest below VP_FAR. */
  uint32_t (*relax)(const vp_lane_graph *graph, uint16_t *distances);
  /* For each distance, gives the code of the node's first arc that it can have been made from. `codes` are twice. */
  void (*choose)(const vp_lane_graph *graph, const uint16_t *distances, const uint32_t *codes, uint16_t *choices);
  /* Writes a row of `lanes` bytes for each node, and up to VP_GROUP_LANES bytes more: its distances to the nearest
   * `unit`, but never 0. They must be below 32,000 and fit. */
  void (*narrow)(const vp_lane_graph *graph, const uint16_t *distances, uint32_t unit, uint8_t *rows);
  /* Fills the estimates of one block, or two if need be, with the steps from `count` portals to the goal, less the base
   * that it returns. `places` has every x, then every y, then every z, and may be read up to seven past its end. */
  int32_t (*estimate)(const vp_lane_slopes *slopes, vp_pos goal, const int16_t *places, uint32_t count,
                      vp_portal_costs *portal_costs);
  bool has_avx2; /* and the bit instructions that come with it */
} vp_lane_kernels;

/* The widest kernels that this processor runs, or the plain ones. All give the same results. */
const vp_lane_kernels *vp_choose_lane_kernels(bool portable);

#endif
