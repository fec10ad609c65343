/* The plane evaluator: bit-parallel evaluation of a program's terms on one chunk, 4,096 cells at a time. It is what
 * makes tiles cheap to build where there are only cubes.
 *
 * Evaluation is lazy, memoized and short-circuiting. A term, and the chunks that it reads, are worked out when first
 * needed, so an "and" that is already empty reads nothing more. Uniform results are vp_no_cells and vp_all_cells
 * themselves, and are recognised by address. */
#ifndef VP_RULES_PLANE_EVAL_H
#define VP_RULES_PLANE_EVAL_H

#include "rules/plane_state.h"

/* Starts a run that cares for some of the chunk's cells, or all, but at least one. If memory runs out, here or later,
 * the view has failed and the planes are empty. */
void vp_plane_eval_start(vp_plane_eval *eval, const vp_plane *care);

/* From now on only these of them are cared for, and what bears on none of them is not read. Nor is a term that needs
 * what the palettes around them lack. At most once in a run. */
void vp_plane_eval_narrow(vp_plane_eval *eval, const vp_plane *care);

/* The cells of `care` where a term holds that is not far. */
const vp_plane *vp_plane_eval_term(vp_plane_eval *eval, uint32_t term);

/* The cells of `care` that have the move. An optimistic run gives none if the move reads no unloaded cell, since they
 * would be those of the ordinary run. */
const vp_plane *vp_plane_eval_move(vp_plane_eval *eval, const vp_compiled_move *move);

/* The cells of `care` where the move's guard holds. */
const vp_plane *vp_plane_eval_guard(vp_plane_eval *eval, const vp_compiled_move *move);

/* The cells of `care` where an optimistic run may differ, for any term that this run has been asked since it was
 * narrowed. */
const vp_plane *vp_plane_eval_doubtful(vp_plane_eval *eval);

/* The cells of any chunk's data where a predicate of materials holds. */
const vp_plane *vp_plane_eval_select(vp_plane_eval *eval, vp_chunk_data data, uint32_t predicate);

/* Intersection, union and difference. The result may be one of the arguments. */
const vp_plane *vp_plane_eval_both(vp_plane_eval *eval, const vp_plane *a, const vp_plane *b);
const vp_plane *vp_plane_eval_either(vp_plane_eval *eval, const vp_plane *a, const vp_plane *b);
const vp_plane *vp_plane_eval_without(vp_plane_eval *eval, const vp_plane *a, const vp_plane *b);

void vp_plane_scratch_free(vp_memory *memory, vp_plane_scratch *scratch);

#endif
