/* The vector kernels behind the distance tables of clusters and superclusters. Every node has a 16-bit lane for its
 * distance to each portal, and Bellman-Ford relaxes all the lanes of a node at once, in sweeps over the graph. A search
 * gets the heuristic of all a cluster's portals from here too. */
#ifndef VP_BASE_LANES_H
#define VP_BASE_LANES_H

#include "base/geometry.h"

/* ---- Distance tables ---- */

enum {
  VP_LANES = 16,            /* in one vector */
  VP_LANE_INFINITY = 0x7fff /* the distance where there is no path; the sum of two still fits a lane */
};

/* A 16-bit number in both halves of a word, from which one load broadcasts it to every lane. */
static inline uint32_t vp_lane_pair(uint32_t number) {
  return number | number << 16;
}

/* A row of `lanes` numbers for each of `count` nodes. A row is padded to whole vectors. */
typedef struct {
  uint16_t *rows;
  uint32_t count, lanes;
} vp_lane_table;

static inline size_t vp_whole_vectors(size_t lanes) {
  return (lanes + VP_LANES - 1) / VP_LANES * VP_LANES;
}

static inline size_t vp_lane_table_length(vp_lane_table table) {
  return table.count * vp_whole_vectors(table.lanes);
}

static inline uint16_t *vp_lane_row(vp_lane_table table, size_t node) {
  return table.rows + node * vp_whole_vectors(table.lanes);
}

typedef struct {
  uint16_t target;
  uint16_t code; /* the caller's name for it */
  uint32_t cost; /* by vp_lane_pair(); above 0, and at most VP_LANE_INFINITY */
} vp_lane_arc;

/* East is +x, and north is +z. */
typedef enum {
  VP_TO_WEST,
  VP_TO_EAST,
  VP_TO_SOUTH,
  VP_TO_NORTH,
  VP_TO_SOUTH_WEST,
  VP_TO_SOUTH_EAST,
  VP_TO_NORTH_WEST,
  VP_TO_NORTH_EAST,
  VP_COMPASS_POINTS
} vp_compass_point;

/* Arcs of one node, each at the point that it heads for. A point without one has an arc of infinite cost. A node on a
 * surface seldom has two arcs at one point, so all take the same work and no branch is mispredicted. */
typedef struct {
  vp_lane_arc arcs[VP_COMPASS_POINTS];
} vp_stencil;

/* A sparse graph. Its table of distances has a row for one more node, the sink, which has no arcs and reaches nothing.
 * Each node has at least one stencil. */
typedef struct {
  const vp_stencil *stencils;
  const uint16_t *node_of_stencil;
  /* The stencils from the south-west to the north-east, and from the south-east to the north-west. Any other orders
   * give the same distances, in more sweeps. */
  const uint16_t *orders[2];
  uint32_t count, stencil_count;
} vp_lane_graph;

/* A complete bipartite part of a graph: each of its nodes has an arc to each of its targets, which are a range. */
typedef struct {
  const uint16_t *nodes;
  const uint32_t *costs; /* node by node, as in a vp_lane_arc */
  uint32_t node_count, first_target, target_count;
} vp_lane_block;

/* Some neighbouring entries in each of `count` columns, whose starts are `stride` apart. */
typedef struct {
  const uint16_t *first;
  uint32_t length, stride, count;
} vp_lane_columns;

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

/* By this target, a portal's estimate is its bound to the box plus `extra`, but not below `least`. */
typedef struct {
  vp_box box;           /* relative to the same corner as the portals */
  int32_t extra, least; /* in coarse units */
} vp_lane_target;

/* The least estimate by any of its targets, of which there is at least one. */
typedef struct {
  const vp_lane_slopes *slopes;
  const vp_lane_target *targets;
  uint32_t target_count;
} vp_lane_heuristic;

/* ---- Kernels ---- */

typedef struct {
  /* Sets every distance to VP_LANE_INFINITY. */
  void (*clear)(vp_lane_table distances);
  /* The longest distance below VP_LANE_INFINITY. */
  uint32_t (*longest)(vp_lane_table distances);
  /* Lowers each node's distances to the least over its arcs, until nothing changes. */
  void (*relax)(const vp_lane_graph *graph, vp_lane_table distances);
  /* Does so once for the nodes of a block. For each whose distances fall, it sets flags[flag_of_node[node]]. */
  void (*relax_block)(const vp_lane_block *block, vp_lane_table distances, const uint8_t *flag_of_node, bool *flags);
  /* For each distance, writes the code of the node's first arc that lies on a shortest path, in the order of the
   * stencils and their points. A node's codes go to the row of `choices` that `row_of_node` gives. */
  void (*choose)(const vp_lane_graph *graph, vp_lane_table distances, const uint16_t *row_of_node,
                 vp_lane_table choices);
  /* Writes a row of `lanes` bytes for each node, and up to VP_LANES bytes past the last: its distances to the nearest
   * `unit`, but never 0. They must be below 32,000, and fit a byte in that unit. */
  void (*narrow)(vp_lane_table distances, uint32_t unit, uint8_t *rows);
  /* These two write a column of `count` numbers for each lane. For the second, the numbers must fit a byte. */
  void (*transpose)(vp_lane_table table, uint16_t *columns);
  void (*transpose_to_bytes)(vp_lane_table table, uint8_t *columns);
  /* The min-plus product: for each column, the least sum of an entry and its cost, or UINT16_MAX if it has none.
   * Neither is above VP_LANE_INFINITY. Both are read as whole vectors, and `costs` is padded with UINT16_MAX. */
  void (*least_sums)(const vp_lane_columns *columns, const uint16_t *costs, uint16_t *sums);
  /* Fills the estimates of one vp_portal_costs, or two if need be, with the heuristic of `count` portals, less the
   * base that it returns. `places` has every x, then every y, then every z, and may be read up to seven past its end.
   */
  int32_t (*estimate)(const vp_lane_heuristic *heuristic, const int16_t *places, uint32_t count,
                      vp_portal_costs *portal_costs);
  bool has_avx2; /* functions with VP_WITH_AVX2 may be called */
} vp_lane_kernels;

/* The widest kernels that this processor runs, or with `portable` those in plain C. All give the same results. */
const vp_lane_kernels *vp_choose_lane_kernels(bool portable);

#endif
