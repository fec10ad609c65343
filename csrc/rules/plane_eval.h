/* Runs a program's terms on one chunk, 4,096 cells at a time. Terms and the chunks that they read are worked out
 * when first needed, so an "and" that is already empty reads nothing more. */
#ifndef VP_RULES_PLANE_EVAL_H
#define VP_RULES_PLANE_EVAL_H

#include "rules/plane_state.h"

/* Starts a run, about all the chunk's cells, with the fields above `saw_unknown` set. Planes last until the scratch's
 * arena is reset. If memory runs out, here or later, the view has failed and the planes are empty. */
void vp_plane_eval_start(vp_plane_eval *plane_eval);
/* From now on only these cells are asked about, and what bears on no such cell is not read. Once in a run. */
void vp_plane_eval_narrow(vp_plane_eval *plane_eval, const vp_plane *care);
/* Those of the cells asked about where the term holds. */
const vp_plane *vp_plane_eval_term(vp_plane_eval *plane_eval, uint32_t term);
const vp_plane *vp_plane_eval_both(vp_plane_eval *plane_eval, const vp_plane *a, const vp_plane *b);
const vp_plane *vp_plane_eval_either(vp_plane_eval *plane_eval, const vp_plane *a, const vp_plane *b);
const vp_plane *vp_plane_eval_without(vp_plane_eval *plane_eval, const vp_plane *a, const vp_plane *b);
void vp_plane_scratch_free(vp_memory *memory, vp_plane_scratch *scratch);

/* The cells of any block that are of a predicate. */
const vp_plane *vp_plane_eval_select(vp_plane_eval *plane_eval, vp_chunk_data data, uint32_t predicate);

#endif
