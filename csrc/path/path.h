/* A path: its steps, and the edits to make on the way. It names cells and holds no tile, so it outlives any change to
 * the world, and can be checked against it later.
 *
 * A path that the host holds has at least one step, the start, and keeps its agent alive. Its edits are sorted by
 * step. */
#ifndef VP_PATH_PATH_H
#define VP_PATH_PATH_H

#include "path/level.h"
#include "rules/move_eval.h"
#include "tile/profile.h"

/* One step: a position, and the move that ends there. */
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
  vp_agent *agent; /* NULL or borrowed until it is handed over */
  vp_waypoints steps;
  vp_edits edits;
  uint32_t goal;
  vp_level level;
  bool partial;
  bool even_width; /* the middle of the body is half a cell off its position, in x and z */

  /* It was valid from the step `valid_from` on, for the profile whose id is `valid_for`, when the world's `changes`
   * were `valid_at`. */
  uint32_t valid_from;
  uint64_t valid_for, valid_at;
  VP_ARRAY(uint16_t) stamps; /* the change stamps of the chunks that decide its moves; listed when first needed */
};

/* An empty path that the host does not hold yet; any thread may make one. NULL without memory. */
vp_path *vp_path_create(vp_world *world, const vp_profile *profile);
/* Frees a path that has not been handed over, or does nothing for NULL. */
void vp_path_free(vp_memory *memory, vp_path *path);
/* On the host's thread: gives the path to the host, which ends it with vp_path_destroy(). */
void vp_path_hand_over(vp_path *path, vp_agent *agent);

#endif
