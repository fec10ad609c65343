/* Gathering. A member whose goal is taken, and that comes up against those who rest round it, leaves its path for the
 * free place nearest to the goal that it can get to. One that has arrived and been moved aside returns in the same way.
 *
 * Neither moves anyone who rests, so two can never push each other out in turn. */
#ifndef VP_CROWD_GATHER_H
#define VP_CROWD_GATHER_H

#include "crowd/state.h"

static inline bool vp_share_goal(const vp_member *a, const vp_member *b) {
  return vp_apart(vp_goal_of(a), vp_goal_of(b)) <= VP_CROWD_SAME_PLACE;
}

/* Whether the member should gather, and not get past this other. */
bool vp_gathers_behind(const vp_member *member, const vp_member *other);
/* Whether it is at the edge of its gathering, and the other that it would have to move is there for the same goal. It
 * then stays where it is. */
bool vp_gathers_beside(const vp_member *member, const vp_member *other);
/* Whether one that it would gather behind is on its next move. */
bool vp_sees_gathering(const vp_member *member);

/* Gives it a route to the best place, or has it arrive where it is. One that rests only looks round itself. */
vp_status vp_gather(vp_member *member);

#endif
