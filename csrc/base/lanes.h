/* The vector kernels that work on rows of distances, a lane for each gate. */
#ifndef VP_BASE_LANES_H
#define VP_BASE_LANES_H

#include "base/geometry.h"

/* A distance has its steps in the upper bits. The lowest say which of the node's arcs it was made from, so that
 * a way is followed without trying the others. Twice "no way" still fits a lane. */
enum { VP_LANES = 8, VP_ARC_BITS = 4, VP_ARC_MASK = (1 << VP_ARC_BITS) - 1, VP_FAR = 0x7ff0 };

/* A graph whose nodes each hold `lanes` distances, a multiple of VP_LANES. */
typedef struct {
  const uint32_t *first;     /* count + 1 offsets into `arcs` */
  const uint32_t *arcs;      /* its own distance << 16 | its target */
  const uint16_t *orders[2]; /* all the nodes, row by row; and again with each row reversed */
  uint32_t count, lanes;
} vp_lane_graph;

/* A search's costs to eight gates. A key orders a gate by cost plus estimate, and has its number in the low bits. */
typedef struct {
  int32_t cost[VP_LANES], half_estimate[VP_LANES], key[VP_LANES];
  uint32_t parent[VP_LANES];
} vp_tolls;

enum { VP_KEY_GATE = 63, VP_NO_KEY = INT32_MAX };

/* One way into a patch: the gates cost `cost` + `unit` * `distances`. */
typedef struct {
  const uint16_t *distances;
  int32_t cost;
  uint32_t parent;
  uint16_t unit;
} vp_offer;

typedef struct {
  /* Lowers each node's distances to the least over its arcs, until nothing changes. */
  void (*relax)(const vp_lane_graph *graph, uint16_t *distances);
  /* Takes the offer wherever it is cheaper, and returns the least key that changed. */
  int32_t (*offer)(vp_tolls *tolls, uint32_t count, vp_offer offer);
  /* A bit for each gate whose key is at most `last`; `later` gets the least of the other keys. */
  uint64_t (*due)(const vp_tolls *tolls, uint32_t count, int32_t last, int32_t *later);
} vp_lane_kernels;

/* The widest kernels that this processor runs, or the plain ones. All give the same results. */
const vp_lane_kernels *vp_choose_lane_kernels(bool portable);

#endif
