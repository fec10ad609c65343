/* The inputs of the plane evaluator: the cells that its literals read, laid out so that a literal copies nothing.
 *
 * A shifted plane holds one predicate, shifted by one dx, over all that is within reach in y and z. A row of bits runs
 * along x, so an offset in y or z is only an offset in memory, and a literal is a window on a shifted plane.
 *
 * It is filled lazily, in parts of one chunk each. A chunk is read only when a literal needs it, and not at all if it
 * bears on no cell of `care`. A uniform part is written only when a window covers it together with one that differs.
 * What a window shows beyond the bounds of `care` may never have been written, so its reader must mask that off. */
#ifndef VP_RULES_SHIFTED_PLANES_H
#define VP_RULES_SHIFTED_PLANES_H

#include "rules/plane_state.h"

/* Begins a run, with nothing read. */
void vp_shifted_planes_start(vp_plane_eval *eval);

/* A predicate at an offset within the run's reach. Where it is the same for all of `care`, the rows may be those of a
 * uniform plane. */
vp_slices vp_shifted_planes_read(vp_plane_eval *eval, uint32_t predicate, vp_pos at);

/* The cells of any chunk's data where a predicate of materials holds, unshifted. */
const vp_plane *vp_select_cells(vp_plane_eval *eval, vp_chunk_data data, uint32_t predicate);

#endif
