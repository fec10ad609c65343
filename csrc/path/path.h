/* A path: its steps, and the edits to make on the way. */
#ifndef VP_PATH_PATH_H
#define VP_PATH_PATH_H

#include "path/level.h"
#include "rules/move_eval.h"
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
  vp_level level;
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

#endif
