/* What a member's agent can do at a node, read from its tiles. An update holds the last few tiles that it has read, and
 * lets go of them at its end. Any call may want chunks. */
#ifndef VP_CROWD_GROUND_H
#define VP_CROWD_GROUND_H

#include "crowd/state.h"

/* A node of a tile, which lasts until another is looked up. `node` is VP_NO_NODE where the agent cannot be. */
typedef struct {
  const vp_tile *tile;
  uint32_t node;
} vp_ground;

vp_status vp_ground_at(const vp_member *member, vp_pos cell, vp_ground *ground);
void vp_release_ground(vp_crowd *crowd);

/* Whether the crowd may have the member make this move of its own accord: it is short, and edits nothing. */
static inline bool vp_is_crowd_move(const vp_member *member, const vp_arc *arc) {
  vp_symbol action = member->agent->profile->rules.directed_moves.items[arc->directed_move].action;
  return arc->edit == VP_EDIT_NONE && vp_abs(arc->dx) <= 1 && vp_abs(arc->dz) <= 1 &&
         vp_word_is(member->crowd, action, VP_WORD_IS_ACTION);
}

/* Whether a node has no diagonal move, and at most two ways to go. */
bool vp_is_narrow(const vp_member *member, vp_ground ground);

/* Sets the flags and the type of the first `count` steps of its way, or of as many as it has, and of `at`. */
vp_status vp_survey(vp_member *member, uint32_t count);

/* The node that carries the body, as a step with no move. VP_NOT_FOUND if there is none. */
vp_status vp_find_footing(const vp_member *member, vp_way_step *step);

/* Puts the feet of the crowd's `route` where a path would have them, which among shapes a tile does not tell. */
vp_status vp_replay_route(const vp_member *member);

/* A path's step, of which only the flag VP_STEP_PATHS_OWN is still to be set. */
vp_way_step vp_step_of_path(const vp_path *path, uint32_t index);

#endif
