/* Giving way, by priority inheritance with backtracking (PIBT: Okumura, Machida, Defago and Tamura, 2019), with whole
 * routes in the place of single moves.
 *
 * A member that stands in the way of one with priority is asked to go to a refuge: the nearest place that is off that
 * one's way. It waits there until the other has passed. Meanwhile it has the other's rank, and asks those in its own
 * way in turn, so the members that give way form a tree, and each keeps clear of the ways of all above it.
 *
 * One that has no refuge on its side, as in a dead end, escapes: it takes the rank of the tree's root, and those above
 * it back out before it. It then stays out until the root is done, and one of a worse rank cannot send it back in.
 *
 * The blockers and the trees make a wait-for graph. A member just waits if its chain ends at one that is moving, and in
 * a cycle the best rank asks. A ticket is kept until its member arrives, so each in the end has the best rank. */
#ifndef VP_CROWD_GIVE_WAY_H
#define VP_CROWD_GIVE_WAY_H

#include "crowd/state.h"

/* For a member that stands, and cannot claim its next step for its `blocker`. */
vp_status vp_get_past(vp_member *member);

/* For one that rests: asks one that rests in the same place, and came later, to leave it. */
vp_status vp_get_room(vp_member *member);

/* For one that gives way: ends that, once it is no longer needed. */
void vp_review_giving_way(vp_member *member);

/* Has it go on with its own way. */
void vp_stop_giving_way(vp_member *member);

#endif
