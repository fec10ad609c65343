#ifndef VP_RULES_PLANE_STATE_H
#define VP_RULES_PLANE_STATE_H

#include "rules/program.h"
#include "rules/traits.h"
#include "world/view.h"

typedef struct {
  vp_slices cells;
  uint32_t epoch;
} vp_term_plane;

/* Lasts from one chunk to the next, for its buffers. All zero at first. */
typedef struct {
  VP_ARRAY(vp_term_plane) terms;
  uint32_t epoch;
  vp_arena arena;
} vp_plane_scratch;

typedef struct {
  const vp_rules *rules;
  const vp_program *program;
  const vp_traits *traits;
  const vp_kernels *kernels;
  vp_view *view;
  vp_plane_scratch *scratch;
  vp_pos chunk;
  vp_box reach;         /* of the literals that will be read */
  bool optimistic;      /* unloaded cells pass every test, rather than none */
  bool saw_unknown;     /* if not, a optimistic run would give the same planes */
  const vp_plane *care; /* the cells that are asked about */
  vp_plane *spare;
  vp_pos first, size; /* of the chunks within reach, about `chunk` */
  struct vp_input_chunk **sources;
  struct vp_shifted_plane **shifted_planes;
} vp_plane_eval;

static inline void *vp_plane_eval_take(vp_plane_eval *plane_eval, size_t size) {
  void *taken = vp_arena_take(&plane_eval->view->world->memory, &plane_eval->scratch->arena, size);
  plane_eval->view->failed |= !taken;
  return taken;
}

static inline vp_plane *vp_plane_eval_plane(vp_plane_eval *plane_eval) {
  vp_plane *plane = plane_eval->spare;
  plane_eval->spare = NULL;
  return plane ? plane : vp_plane_eval_take(plane_eval, sizeof *plane);
}

#endif
