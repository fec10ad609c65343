#ifndef VP_SEARCH_SUPERCLUSTER_LOOKUP_H
#define VP_SEARCH_SUPERCLUSTER_LOOKUP_H

#include "search/astar_state.h"

/* The region whose supercluster is sought. */
typedef struct {
  vp_cluster *cluster;
  vp_pos pos; /* of a cell in its chunk */
  uint32_t region;
  /* What its cluster named, the one before that, and one that has just been built. Each is held, or NULL. */
  vp_supercluster *candidates[3];
} supercluster_lookup;

vp_status vp_choose_supercluster(vp_astar *astar, supercluster_lookup *in, vp_pos corner, vp_supercluster **chosen);

#endif
