/* The test of a reach goal: whether an agent can work on a block from where it is.
 *
 * A line of sight runs from the eye to the block's centre, and is put to the slab test against each solid near it. It
 * reads the agent's traits and no material's own boxes, so any thread may ask. A shape therefore counts with the extent
 * that movement gives it, and a line that only grazes an edge is stopped, as a ray is. */
#ifndef VP_SEARCH_SIGHT_H
#define VP_SEARCH_SIGHT_H

#include "rules/cell_eval.h"

typedef struct {
  vp_pos block;
  double range;
  double eye_height; /* above the feet */
} vp_reach;

/* Holds every position from which the block may be within reach. */
vp_box vp_reach_box(const vp_rules *rules, vp_reach reach);

/* Where the agent can be only after an edit, that is taken as made. Void and unloaded cells hide the block. */
bool vp_within_reach(vp_cell_eval *eval, vp_pos pos, vp_reach reach);

#endif
