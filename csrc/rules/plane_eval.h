/* Runs a program's terms on one chunk, 4,096 cells at a time. Terms and the chunks that they read are worked out
 * when first needed, so an "and" that is already empty reads nothing more. */
#ifndef VP_RULES_PLANE_EVAL_H
#define VP_RULES_PLANE_EVAL_H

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

/* Starts a run, about all the chunk's cells, with the fields above `saw_unknown` set. Planes last until the scratch's
 * arena is reset. If memory runs out, here or later, the view has failed and the planes are empty. */
void vp_plane_eval_start(vp_plane_eval *plane_eval);
/* From now on only these cells are asked about, and what bears on no such cell is not read. Once in a run. */
void vp_plane_eval_narrow(vp_plane_eval *plane_eval, const vp_plane *care);
/* Those of the cells asked about where the term holds. */
const vp_plane *vp_plane_eval_term(vp_plane_eval *plane_eval, uint32_t term);
/* A new plane from the arena, not cleared. */
vp_plane *vp_plane_eval_plane(vp_plane_eval *plane_eval);
void *vp_plane_eval_take(vp_plane_eval *plane_eval, size_t size);
const vp_plane *vp_plane_eval_both(vp_plane_eval *plane_eval, const vp_plane *a, const vp_plane *b);
const vp_plane *vp_plane_eval_either(vp_plane_eval *plane_eval, const vp_plane *a, const vp_plane *b);
const vp_plane *vp_plane_eval_without(vp_plane_eval *plane_eval, const vp_plane *a, const vp_plane *b);
void vp_plane_scratch_free(vp_memory *memory, vp_plane_scratch *scratch);

void vp_shifted_planes_start(vp_plane_eval *plane_eval);
/* A predicate at an offset. Where it is the same for all cells asked about, the rows may be those of a uniform plane.
 */
vp_slices vp_shifted_planes_read(vp_plane_eval *plane_eval, uint32_t predicate, vp_pos at);
/* The cells of any block that are of a predicate. */
const vp_plane *vp_plane_eval_select(vp_plane_eval *plane_eval, vp_chunk_data data, uint32_t predicate);

#endif
