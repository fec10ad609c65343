#ifndef VP_RULES_SHIFTED_PLANES_H
#define VP_RULES_SHIFTED_PLANES_H

#include "rules/plane_state.h"

void vp_shifted_planes_start(vp_plane_eval *plane_eval);
/* A predicate at an offset. Where it is the same for all cells asked about, the rows may be those of a uniform plane.
 */
vp_slices vp_shifted_planes_read(vp_plane_eval *plane_eval, uint32_t predicate, vp_pos at);
const vp_plane *vp_select_cells(vp_plane_eval *plane_eval, vp_chunk_data data, uint32_t predicate);

#endif
