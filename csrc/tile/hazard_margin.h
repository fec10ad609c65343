/* The chunks that a tile needs only for the agent's hazard margin. An unloaded cell is no hazard, and forbids no move,
 * so nothing else asks for them; but a hazard in one would change what a move costs. */
#ifndef VP_TILE_HAZARD_MARGIN_H
#define VP_TILE_HAZARD_MARGIN_H

#include "tile/tile_builder.h"

/* Wants each askable chunk that is within the margin of the end of an arc. The builder's arcs must be listed. */
void vp_want_chunks_in_margin(vp_tile_builder *builder);

#endif
