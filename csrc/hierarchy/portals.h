#ifndef VP_HIERARCHY_PORTALS_H
#define VP_HIERARCHY_PORTALS_H

#include "hierarchy/cluster_builder.h"

/* Writes the exits to `chosen` portal by portal, each portal's own cell first, and returns the number of portals. */
uint32_t vp_choose_portals(const vp_exit *exits, uint32_t count, vp_exit *chosen, vp_exit *scratch);

#endif
