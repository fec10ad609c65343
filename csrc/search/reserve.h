/* Labels under a reserve: a resource-constrained shortest path. Moves to and from a position that drains draw on the
 * reserve, and any other position refills it.
 *
 * A dearer way to a cell may have spent less, so a node keeps a list of labels, of which none is both cheaper and less
 * spent than another (a Pareto front). Such an attempt goes cell by cell, and queues every label through here. */
#ifndef VP_SEARCH_RESERVE_H
#define VP_SEARCH_RESERVE_H

#include "search/astar_state.h"

/* Queues a label unless it overdraws the reserve, breaks a limit or is dominated. `state` is its node's. */
vp_status vp_relax_with_reserve(vp_astar *astar, const vp_label *label, vp_node_state *state);

#endif
