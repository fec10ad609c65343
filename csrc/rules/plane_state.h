/* The state and the memory of one run of the plane evaluator, which its terms and its shifted planes share.
 *
 * All that a run allocates comes from an arena, and lasts until the caller resets that. If memory runs out, the view
 * fails and the run goes on with planes that mean nothing, so the caller need only look at the end. */
#ifndef VP_RULES_PLANE_STATE_H
#define VP_RULES_PLANE_STATE_H

#include "rules/program.h"
#include "rules/traits.h"
#include "world/view.h"

/* The memoized value of a term. It is valid if its epoch is the scratch's and, for a far term, at one `far_y`. */
typedef struct {
  vp_slices cells;
  uint32_t epoch;
  int32_t far_y;
} vp_term_plane;

/* Lasts from one chunk to the next, for its buffers. All zero at first. */
typedef struct {
  VP_ARRAY(vp_term_plane) terms;
  uint32_t epoch;
  vp_arena arena;
} vp_plane_scratch;

typedef struct {
  /* The caller sets these. */
  const vp_rules *rules;
  const vp_program *program;
  const vp_traits *traits;
  const vp_plane_kernels *kernels;
  vp_view *view;
  vp_plane_scratch *scratch;
  vp_pos chunk;
  vp_box reach;    /* of the literals that will be read */
  bool optimistic; /* unloaded cells pass every test, rather than none */

  /* The caller may read these. */
  bool saw_unknown;     /* if not, an optimistic run would give the same planes */
  const vp_plane *care; /* the cells whose results are wanted */

  vp_box care_bounds;                       /* around `care`, unless that is empty */
  int32_t far_y;                            /* of the far end of the move in hand */
  vp_ingredients lacking;                   /* from all the cells that the term in hand reads */
  struct vp_inventory *inventory;           /* NULL until the run is narrowed */
  vp_plane *spare;                          /* or NULL: a plane that was taken and not needed */
  int32_t min_z, max_z;                     /* of the slices that the run may read, relative to `chunk` */
  vp_pos grid_min, grid_size;               /* the grid of the chunks within reach, relative to `chunk` */
  struct vp_input_chunk **inputs;           /* for each chunk of the grid; NULL until it is read */
  struct vp_shifted_plane **shifted_planes; /* for each predicate; NULL until it is read */
} vp_plane_eval;

/* Memory from the arena, not cleared. NULL without memory. */
static inline void *vp_plane_eval_take(vp_plane_eval *eval, size_t size) {
  void *taken = vp_arena_take(&eval->view->world->memory, &eval->scratch->arena, size);
  if (!taken) {
    eval->view->failed = true;
  }
  return taken;
}

/* A new plane, not cleared. NULL without memory. */
static inline vp_plane *vp_plane_eval_plane(vp_plane_eval *eval) {
  vp_plane *plane = eval->spare;
  eval->spare = NULL;
  return plane ? plane : vp_plane_eval_take(eval, sizeof *plane);
}

#endif
