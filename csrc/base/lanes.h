/* The vector kernels behind the distance tables of clusters and superclusters. Every node has a 16-bit lane for its
 * distance to each portal, and Bellman-Ford relaxes all the lanes of a node at once, in sweeps over the graph. A search
 * gets the heuristic of all a cluster's portals from here too. */
#ifndef VP_BASE_LANES_H
#define VP_BASE_LANES_H

#include "base/geometry.h"

/* ---- Distance tables ---- */

enum {
  VP_LANES = 16,                 /* in one vector */
  VP_GROUP_LANES = 2 * VP_LANES, /* are stored and relaxed together */
  VP_ARCS_AT_A_TIME = 8,         /* a node's arcs are padded to a multiple of this */
  VP_LANE_INFINITY = 0x7fff      /* the distance where there is no path; the sum of two still fits a lane */
};

static inline uint32_t vp_padded_arcs(uint32_t count) {
  return (count + VP_ARCS_AT_A_TIME - 1) / VP_ARCS_AT_A_TIME * VP_ARCS_AT_A_TIME;
}

/* A 16-bit number in both halves of a word, from which one load broadcasts it to every lane. */
static inline uint32_t vp_lane_pair(uint32_t number) {
  return number | number << 16;
}

typedef struct {
  uint32_t target; /* its node times VP_GROUP_LANES */
  uint32_t cost;   /* by vp_lane_pair() */
} vp_lane_arc;

/* A graph whose nodes each have `lanes` distances. Those are stored by group: VP_GROUP_LANES of them for every node,
 * and then the next group. The arcs that pad a node's list cost VP_LANE_INFINITY. With them all the nodes of a surface
 * have equally many, so that no branch is mispredicted. */
typedef struct {
  const uint32_t *first; /* count + 1 offsets into `arcs` */
  const vp_lane_arc *arcs;
  const uint16_t *orders[2]; /* the `order_count` nodes that have arcs, row by row; and again with each row reversed */
  uint32_t count, order_count, lanes;
} vp_lane_graph;

/* The index of one distance. */
static inline size_t vp_lane_index(const vp_lane_graph *graph, size_t node, size_t lane) {
  size_t group = lane / VP_GROUP_LANES;
  return (group * graph->count + node) * VP_GROUP_LANES + lane % VP_GROUP_LANES;
}

/* The length of the array of distances. */
static inline size_t vp_lane_array_length(const vp_lane_graph *graph) {
  size_t groups = (graph->lanes + VP_GROUP_LANES - 1) / VP_GROUP_LANES;
  return groups * graph->count * VP_GROUP_LANES;
}

/* ---- A search's costs of portals ---- */

enum {
  VP_PORTAL_LANES = 32,          /* in one vp_portal_costs */
  VP_LANE_DISTANCE_LIMIT = 2048, /* coarse units; more than any distance in a table */
  VP_MAX_LANE_ESTIMATE = 2 * VP_LANE_DISTANCE_LIMIT - 1,
  VP_UNREACHED = 4 * VP_LANE_DISTANCE_LIMIT, /* the cost of a portal that has not been reached */
  VP_CLOSED = 8 * VP_LANE_DISTANCE_LIMIT /* a bit in the estimate of a closed portal, and of a lane without a portal */
};

/* The g and h of A* for some portals, in coarse units, each relative to a base that the search keeps. */
typedef struct {
  int16_t cost[VP_PORTAL_LANES];
  int16_t estimate[VP_PORTAL_LANES];
} vp_portal_costs;

enum { VP_LANE_SLOPES = 6, VP_SLOPE_BITS = 8 };

/* A linear bound: what each cell costs along the longer and the shorter horizontal side of an offset, and up or down.
 * The numbers are in coarse units, with VP_SLOPE_BITS bits of fraction. */
typedef struct {
  int32_t long_side, short_side, up, down;
} vp_lane_slope;

/* The heuristic is the largest of a few linear bounds, as a vp_bound is. */
typedef struct {
  uint32_t count;
  vp_lane_slope items[VP_LANE_SLOPES];
} vp_lane_slopes;

/* ---- Kernels ---- */

typedef struct {
  /* Sets every distance to VP_LANE_INFINITY. */
  void (*clear)(const vp_lane_graph *graph, uint16_t *distances);
  /* Lowers each node's distances to the least over its arcs, until nothing changes. Returns the longest below
   * VP_LANE_INFINITY.
   */
  uint32_t (*relax)(const vp_lane_graph *graph, uint16_t *distances);
  /* For each distance, writes the code of the node's first arc that lies on a shortest path. `codes` has one for each
   * arc, by vp_lane_pair(), and `choices` is laid out as `distances` is. */
  void (*choose)(const vp_lane_graph *graph, const uint16_t *distances, const uint32_t *codes, uint16_t *choices);
  /* Writes a row of `lanes` bytes for each node, and up to VP_GROUP_LANES bytes past the last: its distances to the
   * nearest `unit`, but never 0. They must be below 32,000, and fit a byte in that unit. */
  void (*narrow)(const vp_lane_graph *graph, const uint16_t *distances, uint32_t unit, uint8_t *rows);
  /* Fills the estimates of one vp_portal_costs, or two if need be, with the heuristic from `count` portals to the goal,
   * less the base that it returns. `places` has every x, then every y, then every z, and may be read up to seven past
   * its end. */
  int32_t (*estimate)(const vp_lane_slopes *slopes, vp_pos goal, const int16_t *places, uint32_t count,
                      vp_portal_costs *portal_costs);
  bool has_avx2; /* functions with VP_WITH_AVX2 may be called */
} vp_lane_kernels;

/* The widest kernels that this processor runs, or with `portable` those in plain C. All give the same results. */
const vp_lane_kernels *vp_choose_lane_kernels(bool portable);

#endif
