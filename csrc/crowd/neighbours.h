/* Who is near, and who is in the way. A spatial hash of columns lists each member wherever its claim lies and, if it is
 * moving, its next few steps. It is built anew in each update, and may be read only during that. */
#ifndef VP_CROWD_NEIGHBOURS_H
#define VP_CROWD_NEIGHBOURS_H

#include "crowd/state.h"

/* Empties the hash, and makes room in `near`. */
vp_status vp_neighbours_reset(vp_crowd *crowd);
/* Lists a member in its `columns`. */
vp_status vp_neighbours_add(vp_member *member);
/* Works out a member's `columns` anew, after its way has changed. */
void vp_measure_columns(vp_member *member);
/* The same for one that is listed, which is then listed in any new ones too. */
vp_status vp_neighbours_relist(vp_member *member);

/* Sets the crowd's `near` to the others that may come within `margin` of the hull on the map, in no order. */
void vp_list_neighbours(const vp_member *member, const vp_hull *hull, double margin);

/* Whether the other keeps a member that has `held`, and is at `place`, from taking `wanted` to go from `from` to `to`.
 * Two that overlap already may move apart. */
typedef struct {
  const vp_hull *held, *wanted;
  vp_point place, from, to;
} vp_claim_request;

bool vp_is_in_way(const vp_member *other, const vp_member *member, const vp_claim_request *request);
/* The nearest such other, or NULL. It changes `near`. */
vp_member *vp_find_blocker(const vp_member *member, const vp_claim_request *request);

/* Where it is likely to be after so many seconds. */
vp_point vp_forecast(const vp_member *member, double seconds);

#endif
