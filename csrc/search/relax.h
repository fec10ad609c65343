/* Relaxation: a new way to a cell is compared with the best so far, and queued if it is better.
 *
 * This is where the search changes level. An expansion only names a cell, and relaxation decides whether that is a node
 * of its own, a part of a box, or an entry into a cluster or a supercluster. Relaxing a label again does no harm, which
 * is what lets an interrupted expansion be repeated. */
#ifndef VP_SEARCH_RELAX_H
#define VP_SEARCH_RELAX_H

#include "search/astar_state.h"

/* Offers a way to a cell, which need not be a node. The label is copied, and must not lie in `labels`. `facing` is its
 * direction of arrival, from 0 to 5, and matters only after a recent edit in an attempt with VP_FACINGS. */
vp_status vp_relax(vp_astar *astar, const vp_label *label, uint32_t facing);

#endif
