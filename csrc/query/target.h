/* The block that a path's goal meets, and the checks that it still does: once the path's own edits are made, and once
 * the game has made its own while a job ran. */
#ifndef VP_QUERY_TARGET_H
#define VP_QUERY_TARGET_H

#include "query/state.h"

/* Sets the path's target from the goal that the attempt has arrived at, in this position. */
vp_status vp_note_target_at(vp_search *search, vp_run_context *context, vp_pos end, vp_path *path);

static inline vp_status vp_note_target(vp_search *search, vp_run_context *context, vp_path *path) {
  return vp_note_target_at(search, context, path->steps.items[path->steps.count - 1].pos, path);
}

/* Cuts a path off at its first step that meets a goal, and sets its goal and target. VP_NOT_FOUND if none does any
 * more, which a material that was redefined meanwhile can cause. */
vp_status vp_end_at_first_goal(vp_search *search, vp_run_context *context, vp_path *path);

/* For a path that has been replayed: its last step counts as broken if blocks that it places hide its target. */
vp_status vp_check_own_view(vp_search *search, vp_run_context *context, const vp_path *path, uint32_t *broken);

/* On the host's thread, for a search that has ended with a path: VP_OK, VP_UNREACHABLE if the target has gone or is
 * hidden, or why that is not known. */
vp_status vp_check_target(vp_search *search);

/* For a query with one small goal: VP_NOT_FOUND if no cell that meets it is a place, given the edits that are allowed,
 * as vp_eval_place() takes them. It builds no tile, as there may be only rock. */
vp_status vp_find_place_at_goal(vp_search *search, vp_run_context *context, uint32_t edits);

#endif
