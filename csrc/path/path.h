/* A path: its steps, and the edits to make on the way. */
#ifndef VP_PATH_PATH_H
#define VP_PATH_PATH_H

#include "tile/profile.h"

typedef struct {
  vp_pos pos;
  uint32_t cost; /* from the start */
  vp_symbol action;
  uint8_t feet; /* sixteenths above the bottom of its cell */
  bool is_link;
} vp_waypoint;

typedef VP_ARRAY(vp_waypoint) vp_waypoints;

struct vp_path {
  vp_owned owned;
  vp_agent *agent;
  vp_waypoints steps;
  vp_edits edits; /* by step */
  uint32_t goal;
  bool partial, even_width;
  /* It was valid from this step on, for this kind, when the world's `changes` were these. */
  uint32_t valid_from;
  uint64_t valid_for, valid_at;
  VP_ARRAY(uint16_t) stamps; /* of the chunks that decide its moves; listed when first needed */
};

/* An empty path that the host does not hold yet; any thread may make one. NULL without memory. */
vp_path *vp_path_create(vp_world *world, const vp_profile *profile);
void vp_path_free(vp_memory *memory, vp_path *path);
/* On the host's thread: gives the path to the host. */
void vp_path_hand_over(vp_path *path, vp_agent *agent);

/* ---- replay.c ---- */

/* Follows the steps on the world as their own edits leave it, and sets each one's action, cost and feet, and the
 * edits, from the cheapest move there is. Gives the first step that no move leads to, or the path's length; from
 * there on the steps keep their actions and the costs of their moves. Whether to trust it is for the view to say. */
uint32_t vp_path_replay(vp_cell_eval *cell_eval, vp_path *path);
/* Adds an edit to a map for vp_cell_eval's `edited`. False without memory. */
bool vp_apply_edit(vp_cell_eval *cell_eval, vp_map *edited, vp_edit edit);

#endif
