/* Replay: simulates a path step by step with the scalar evaluator, on the world as the path's own edits leave it. A
 * search does not see those edits, so this is what works them out, and what finds a path that gets in its own way.
 *
 * The world is never written: edits go into an overlay that lasts for one replay. */
#ifndef VP_PATH_REPLAY_H
#define VP_PATH_REPLAY_H

#include "path/path.h"
#include "rules/cell_eval.h"

/* Sets each step's action, cost and feet, and the path's edits, from the cheapest move there is. A step that no move
 * leads to keeps its action and the cost of its move. The view's status says whether the result can be used. */
void vp_path_replay(vp_cell_eval *eval, vp_path *path);

/* The same for at most `count` steps from `*next` on, after those before it. It stops at a step that no move leads to
 * or that overdraws the reserve, and then gives false. Either way `*next` is the first that is left. If the view then
 * wants chunks, the call may be repeated. */
bool vp_path_replay_some(vp_cell_eval *eval, vp_path *path, uint32_t *next, uint32_t count);

/* Drops the edits of this step and of all later ones. */
void vp_path_drop_edits_from(vp_path *path, uint32_t step);

/* The chunks that decide a step. Those between the ends of a link do not. */
vp_box vp_path_chunks_of_step(const vp_path *path, uint32_t index);

/* The box around the chunks that decide the moves of the steps from `first` to `last`. */
vp_box vp_path_chunks_of_steps(const vp_path *path, uint32_t first, uint32_t last);

/* For the steps from `from` to `last`, with the edits that the path has: VP_OK, VP_UNREACHABLE with the first broken
 * step, or why that is not known. */
vp_status vp_path_check_by_replay(const vp_path *path, uint32_t from, uint32_t last, uint32_t *broken);

/* Gives the last step of the stretch that comes before any edit, and from which the agent can retrace the stretch in
 * the world as it is. */
vp_status vp_stretch_reversible(vp_stretch stretch, uint32_t *last);

/* The first step whose move cannot be retraced without an edit once all the path's edits are made, or else the path's
 * length. The view's status says whether the result can be used. */
uint32_t vp_path_first_one_way_step(vp_cell_eval *eval, const vp_path *path);

#endif
