#ifndef VP_SEARCH_EXPAND_CLUSTER_H
#define VP_SEARCH_EXPAND_CLUSTER_H

#include "search/astar_state.h"

/* Goes through the cluster state's next portals. */
vp_status vp_expand_cluster(vp_astar *astar, vp_cluster_state *cluster_state);

#endif
