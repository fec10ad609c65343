/* A condensation joins the two levels of the reach index: it labels each region of the summaries with a component.
 * Tarjan's algorithm labels them all. After that it is patched, one tile at a time, by the same algorithm on that
 * tile's regions and the components around them. A patch never splits a component, nor takes away an edge between two
 * that live on, so it costs what one tile costs.
 *
 * Invariants:
 * - Wherever a region of a valid summary leads, its component leads too: to the component of the region there, or else
 *   to that chunk's gate. So what the graph of components cannot reach, nothing can.
 * - The components of a stale summary's old regions lead to its gate.
 * - The converse, that the graph's ways are real, holds only while it is `exact`.
 *
 * Every function that gives a bool gives false without memory, and then the condensation can only be freed. */
#ifndef VP_HIERARCHY_CONDENSATION_H
#define VP_HIERARCHY_CONDENSATION_H

#include "hierarchy/summary.h"

typedef struct {
  uint32_t from, to;
} vp_node_pair;

typedef VP_ARRAY(vp_node_pair) vp_node_pairs;

/* All zero at first, and then labelled before it is used. */
typedef struct {
  vp_summary_table summaries;
  vp_component_graph graph;
  VP_ARRAY(uint32_t) labels; /* the component of each region */
  bool exact;                /* no summary has gone stale since all were labelled */
  size_t items_when_labelled;

  /* The scratch of a patch. */
  vp_summary_edges edges;
  vp_node_pairs pairs;
  VP_ARRAY(uint32_t) nodes, numbers;
} vp_condensation;

/* The component of a cell, or none if it is in no region of a valid summary. */
static inline uint32_t vp_component_at(const vp_condensation *condensation, const vp_summary *summary, vp_pos pos) {
  uint32_t region = vp_summary_region_at(summary, vp_index_of(pos));
  return region == VP_GATE_REGION ? VP_REACH_NONE : condensation->labels.items[summary->first_label + region];
}

/* Labels all the summaries anew, which renumbers them. */
bool vp_condensation_label(const vp_profile *profile, vp_condensation *condensation);
/* Makes a summary valid with its tile, as vp_summary_fill() does, and labels it. */
bool vp_condensation_patch(vp_profile *profile, bool backward, vp_condensation *condensation, uint32_t number,
                           vp_tile *tile);
/* Makes a valid summary stale. */
bool vp_condensation_invalidate(vp_memory *memory, vp_condensation *condensation, uint32_t number);

/* Whether patches have left so much behind that it should be labelled anew. */
bool vp_condensation_overgrown(const vp_condensation *condensation);
/* In bytes, without the tiles. */
size_t vp_condensation_size(const vp_condensation *condensation);
void vp_condensation_free(vp_memory *memory, vp_condensation *condensation);

#endif
