/* Chooses a cluster's portals, as HPA* places transitions on its entrances. Exits on one side that adjoin, and whose
 * ground costs the same, form an opening. Each opening is cut into parts of a few cells, and one exit of each part
 * becomes its portal.
 *
 * Every exit belongs to exactly one portal, and lies in the same chunk as that does. */
#ifndef VP_HIERARCHY_PORTALS_H
#define VP_HIERARCHY_PORTALS_H

#include "hierarchy/cluster_builder.h"

/* Numbers the exits that become portals, and returns how many they are. `sorted` gets the numbers of all the exits,
 * portal by portal: each portal's own cell first, and then its neighbours. */
uint32_t vp_choose_portals(vp_exit *exits, uint32_t count, uint16_t *sorted);

#endif
