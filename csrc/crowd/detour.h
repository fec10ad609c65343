/* Detours: A* from the end of a member's claim to a later step of its way, in which meeting another costs about the
 * time that it would lose. Those that move count where they are forecast to be. A detour is taken only if it is cheaper
 * than the steps that it replaces, priced in the same way, and it never leaves out one of the path's own moves.
 *
 * A wait of unknown length is priced at the time that it has lasted, as in the ski rental problem. So the longer a
 * member is kept from a passage, the farther round it will go. */
#ifndef VP_CROWD_DETOUR_H
#define VP_CROWD_DETOUR_H

#include "crowd/state.h"

/* Goes round those that it would meet in its next few steps, if that pays. */
vp_status vp_look_ahead(vp_member *member);

/* For one that is queued or delayed: takes another way than the passage ahead, if that pays. */
vp_status vp_seek_other_way(vp_member *member);

/* Finds the way back to its path. VP_NOT_FOUND if there is none nearby. */
vp_status vp_rejoin_path(vp_member *member);

#endif
