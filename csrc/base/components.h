/* Strongly connected components of a directed graph, by Tarjan's algorithm. A tile's regions and the reach index both
 * come from it. It does not recurse, so any graph fits any thread's stack, and it allocates nothing. */
#ifndef VP_BASE_COMPONENTS_H
#define VP_BASE_COMPONENTS_H

#include "base/memory.h"

/* A graph in compressed sparse rows, with fewer than 2^31 nodes. */
typedef struct {
  const uint32_t *first; /* count + 1 offsets into `targets` */
  const uint32_t *targets;
  uint32_t count;
} vp_digraph;

/* Writes each node's component, and returns how many components there are. They are numbered in the order of their
 * lowest nodes, so that a graph and its reverse get the same numbers. `scratch` has room for four values for each node.
 */
uint32_t vp_find_components(vp_digraph graph, uint32_t *component, uint32_t *scratch);

#endif
