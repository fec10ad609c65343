/* Steering within a member's claim, from its real position. It reads no cell and no other member's plans, and allocates
 * nothing.
 *
 * Where there is room to every side of a step, the body makes for a point that slides on along the next move (pure
 * pursuit), so it turns in a curve. A claim is convex, so the curve stays within it. */
#ifndef VP_CROWD_STEER_H
#define VP_CROWD_STEER_H

#include "crowd/state.h"

vp_status vp_check_feet(const vp_member *member, vp_point feet);

/* Takes the body's position, and sets the member adrift if that is not where it should be. The claim is left as it was.
 */
void vp_place_member(vp_member *member, vp_point feet);

#endif
