/* The expansion of an abstract node of HPA*: it crosses a cluster or a supercluster to its best open portals.
 *
 * In the usual case a portal's cached target names a cluster state that exists, and the portal becomes an entry into
 * that without a label, a tile or a cell being touched. Any other portal is relaxed as a cell. A portal is closed only
 * once it has been expanded, so an expansion that is interrupted resumes with those that are left. */
#ifndef VP_SEARCH_EXPAND_CLUSTER_H
#define VP_SEARCH_EXPAND_CLUSTER_H

#include "search/astar_state.h"

/* Expands the portals that are due, and queues the state again for the rest. */
vp_status vp_expand_cluster(vp_astar *astar, vp_cluster_state *state);

#endif
