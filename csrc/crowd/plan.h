/* One member's part of an update: it finds its footing, checks and mends its way, looks ahead, claims the room for its
 * next moves, and does something about whoever keeps it from that.
 *
 * Each of those is done whole or not at all, so a call that wants chunks or memory can be repeated. */
#ifndef VP_CROWD_PLAN_H
#define VP_CROWD_PLAN_H

#include "crowd/state.h"

/* For one that is adrift: puts it at the node that carries it, if there is one. It needs no spatial hash. */
vp_status vp_anchor_member(vp_member *member);

vp_status vp_plan_member(vp_member *member);

#endif
