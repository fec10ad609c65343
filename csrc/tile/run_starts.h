#ifndef VP_TILE_RUN_STARTS_H
#define VP_TILE_RUN_STARTS_H

#include "tile/arc_builder.h"

/* varied.c */
void vp_find_run_starts(const vp_arc_builder *arc_builder, vp_plane *run_starts);

#endif
