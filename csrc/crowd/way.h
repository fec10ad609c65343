/* The changes to a member's way and claim. Those that can fail then change nothing. */
#ifndef VP_CROWD_WAY_H
#define VP_CROWD_WAY_H

#include "crowd/state.h"

/* Works out the claim from the body's place and the claimed steps. */
void vp_measure_claim(vp_member *member);

/* Claims the next step of its way. */
vp_status vp_claim_step(vp_member *member);
/* Claims a move to the middle of `at`, before the rest of its way. It must have claimed nothing. */
vp_status vp_claim_centre(vp_member *member);
/* It has come to its next step, which it had claimed. */
void vp_pass_step(vp_member *member);
/* Gives up the claimed steps, and keeps the way. */
void vp_halt(vp_member *member);
/* Forgets the steps that it has not claimed. */
void vp_drop_way(vp_member *member);
/* Forgets all its steps, and where it is among the nodes. */
void vp_set_adrift(vp_member *member);
void vp_mark_arrived(vp_member *member);

/* The crowd's `route` starts at the end of the claim. This makes it all the rest of the way. */
vp_status vp_take_route(vp_member *member);
/* This puts it in the place of the steps up to `last`, where it ends. */
vp_status vp_splice_route(vp_member *member, uint32_t last);

/* Whether the member is to pass through the hull within so many steps. */
bool vp_way_meets(const vp_member *member, const vp_hull *hull, uint32_t steps);

#endif
