#ifndef VP_PATH_REPLAY_H
#define VP_PATH_REPLAY_H

#include "rules/cell_eval.h"

/* Follows the steps on the world as their own edits leave it, and sets each one's action, cost and feet, and the
 * edits, from the cheapest move there is. Gives the first step that no move leads to, or the path's length; from
 * there on the steps keep their actions and the costs of their moves. Whether to trust it is for the view to say. */
uint32_t vp_path_replay(vp_cell_eval *cell_eval, vp_path *path);

/* Adds an edit to a map for vp_cell_eval's `edited`. False without memory. */
bool vp_apply_edit(vp_cell_eval *cell_eval, vp_map *edited, vp_edit edit);

#endif
