/* The second stage of building a supercluster: it prunes the graph that a scan has found, and puts it in a canonical
 * order. The members are the large regions in the start's strongly connected component. Edges that leave get portals,
 * and dead ends are dropped.
 *
 * The graph is the same from whichever member the scan started, so that no path depends on which search built it. */
#ifndef VP_HIERARCHY_SUPERCLUSTER_SELECT_H
#define VP_HIERARCHY_SUPERCLUSTER_SELECT_H

#include "hierarchy/supercluster_scan.h"

/* Completes the scan's graph, which gets no children if there is too much for one supercluster. */
void vp_select_supercluster_graph(vp_supercluster_scan *scan);

#endif
