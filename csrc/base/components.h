/* Strongly connected components of a directed graph, by Tarjan's method without recursion. */
#ifndef VP_BASE_COMPONENTS_H
#define VP_BASE_COMPONENTS_H

#include "base/memory.h"

typedef struct {
  const uint32_t *first; /* count + 1 offsets into `targets` */
  const uint32_t *targets;
  uint32_t count;
} vp_digraph;

/* Numbers the components in the order of their lowest nodes, so that a graph and its reverse get the same numbers.
 * `scratch` has room for four values for each node. Returns how many there are. */
uint32_t vp_find_components(vp_digraph graph, uint32_t *component, uint32_t *scratch);

#endif
