/* The cache of superclusters, as a search uses it: it finds the supercluster of a cluster, checks that it is still
 * valid, and builds another if not.
 *
 * Edits do not drop superclusters. Each member's cluster refers to its last two, under the world's lock, and one is
 * valid for a search if all its tile refs are the tiles that the search sees. Checking that pins them in the tile set,
 * which also keeps the supercluster's pointers from dangling.
 *
 * A plain call skips that check for the columns whose stamps show that no tile has gone stale or been evicted, since
 * only the host's thread does either. If the call then has to return to the host for chunks, it pins those tiles first,
 * and checks every later supercluster in full. */
#ifndef VP_SEARCH_SUPERCLUSTER_LOOKUP_H
#define VP_SEARCH_SUPERCLUSTER_LOOKUP_H

#include "search/astar_state.h"

/* A large region whose supercluster is sought. */
typedef struct {
  vp_cluster *cluster;
  vp_pos pos; /* any cell of its chunk */
  uint32_t region;
} vp_supercluster_member;

/* On VP_OK, gives a valid supercluster, which the caller must release. Its `as_cluster` may be NULL. */
vp_status vp_lookup_supercluster(vp_astar *astar, const vp_supercluster_member *member, vp_supercluster **supercluster);

/* Pins the tiles of the attempt's superclusters, and ends its reliance on stamps. VP_OK or VP_NO_MEMORY. */
vp_status vp_pin_superclusters(vp_astar *astar);

#endif
