/* The first steps towards a chart's regions and links. Nodes that two-way arcs join are put together in clumps, each of
 * which lies within one region. Only the few arcs that leave a clump, its spans, need be looked at again. */
#ifndef VP_GRAPH_CLUMPS_H
#define VP_GRAPH_CLUMPS_H

#include "graph/regions.h"

enum { VP_NOWHERE = VP_CHUNK_CELLS };

typedef struct {
  uint32_t arc;
  uint16_t from, to; /* nodes; `to` is VP_NOWHERE if the arc ends in no node of this chart */
} vp_span_arc;

/* All in the workshop's scratch. */
typedef struct {
  uint16_t *of_node;  /* numbered in the order of their lowest nodes */
  vp_span_arc *spans; /* in the order of the chart's nodes and arcs */
  uint32_t count, span_count;
} vp_clumps;

/* clumps.c. False without memory. */
bool vp_find_clumps(vp_asker *asker, const vp_chart *chart, vp_clumps *clumps);

/* links.c: the links of `count` regions, in the workshop's scratch. False without memory. */
bool vp_find_links(vp_asker *asker, const vp_chart *chart, vp_clumps *clumps, const uint16_t *region_of, uint32_t count,
                   vp_links *links);

#endif
