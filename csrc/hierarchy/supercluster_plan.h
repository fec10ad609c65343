/* The second stage of building a supercluster: it prunes the graph that a scan has found, and puts it in a canonical
 * order. The members are the large regions in the start's strongly connected component. Edges that leave get portals,
 * and dead ends are dropped.
 *
 * The plan is the same from whichever member the scan started, so that no path depends on which search built it. */
#ifndef VP_HIERARCHY_SUPERCLUSTER_PLAN_H
#define VP_HIERARCHY_SUPERCLUSTER_PLAN_H

#include "hierarchy/supercluster_scan.h"

/* Completes the scan's plan, which gets no children if there is too much for one supercluster. */
void vp_plan_supercluster(vp_supercluster_scan *scan);

#endif
