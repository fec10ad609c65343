#ifndef VP_SEARCH_RELAX_H
#define VP_SEARCH_RELAX_H

#include "search/astar_state.h"

/* Offers a way to a cell. */
vp_status vp_relax(vp_astar *astar, const vp_label *label, uint32_t facing);

vp_status vp_relax_cell(vp_astar *astar, const vp_label *label, uint32_t node, uint32_t facing);

/* Offers a way to a member of a region, to its cluster if it is to be crossed by one. */
vp_status vp_relax_member(vp_astar *astar, const vp_label *label, vp_membership member);

#endif
