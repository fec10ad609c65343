/* A path: its steps, and the edits to make on the way. It names cells and holds no tile, so it outlives any change to
 * the world, and can be checked against it later.
 *
 * A path that the host holds has at least one step, the start, and keeps its agent alive. Its edits are sorted by
 * step. */
#ifndef VP_PATH_PATH_H
#define VP_PATH_PATH_H

#include "path/avoidance.h"
#include "path/level.h"
#include "rules/move_eval.h"
#include "tile/profile.h"

/* One step: a position, and the move that ends there. */
typedef struct {
  vp_pos pos;
  uint32_t cost; /* from the start */
  vp_symbol action;
  uint8_t feet; /* sixteenths above the bottom of its cell */
  vp_shift shift;
  bool is_link : 1;
  bool escapes : 1;      /* it belongs to the way out of a start that is no place, which is never replayed */
  bool drains : 1;       /* as its last replay found */
  bool lacks_stance : 1; /* `feet` or `shift` is yet to be worked out */
} vp_waypoint;

static inline void vp_waypoint_set_stance(vp_waypoint *step, vp_cell_eval *eval) {
  int32_t feet = vp_eval_feet(eval, step->pos);
  step->feet = (uint8_t)feet;
  step->shift = vp_eval_shift(eval, step->pos, feet);
  step->lacks_stance = false;
}

typedef VP_ARRAY(vp_waypoint) vp_waypoints;

struct vp_path {
  vp_owned owned;
  vp_agent *agent; /* NULL or borrowed until it is handed over */
  vp_waypoints steps;
  vp_edits edits;
  vp_avoidance *avoidance;         /* or NULL; retained. The costs of the steps include its factors. */
  const vp_assumption *assumption; /* or NULL: that of its search, borrowed until it is handed over */
  uint32_t goal;
  vp_pos target;
  bool has_target;
  vp_level level;
  bool partial;
  bool overdraws;  /* its last replay stopped for want of the reserve */
  bool even_width; /* the middle of the body is half a cell off its position, in x and z */

  /* It was valid from the step `valid_from` on, for the profile whose id is `valid_for`, when the world's `changes`
   * were `valid_at`. */
  uint32_t valid_from;
  uint64_t valid_for, valid_at;
  VP_ARRAY(uint16_t) stamps; /* the change stamps of the chunks that decide its moves; listed when first needed */

  /* For checks of a few steps at a time: the world's `changes` when each step's move was last found valid, for the
   * profile whose id is `checked_for`. Empty until such a check has had to replay. */
  VP_ARRAY(uint64_t) checked_at;
  uint64_t checked_for;
};

/* An empty path that the host does not hold yet; any thread may make one. NULL without memory. */
vp_path *vp_path_create(vp_world *world, const vp_profile *profile);
/* Frees a path that has not been handed over, or does nothing for NULL. */
void vp_path_free(vp_memory *memory, vp_path *path);
/* On the host's thread: gives the path to the host, which ends it with vp_path_destroy(). */
void vp_path_hand_over(vp_path *path, vp_agent *agent);

/* Puts an escape before a path that starts where that ends. False without memory. */
bool vp_path_prepend(vp_memory *memory, vp_path *path, const vp_waypoints *escape);

/* Multiplies the moves of steps whose costs are those of their arcs, by what the path avoids. */
void vp_path_add_avoidance(vp_path *path);

/* The steps of a path from `first` to `last`, and the moves between them. */
typedef struct {
  vp_path *path;
  uint32_t first, last;
} vp_stretch;

/* Hands over a path of two stretches, of which the second begins where the first ends. Unlike vp_path_splice() it reads
 * no cell: costs and edits are copied, and only a check can tell whether they hold. */
vp_status vp_path_join(vp_stretch head, vp_stretch tail, vp_path **result);
/* Finds the first step of `a` whose position is in `b` too. */
bool vp_path_meet(vp_stretch a, vp_stretch b, uint32_t *step_of_a, uint32_t *step_of_b);

#endif
