#ifndef VP_TILE_BUILD_SCRATCH_H
#define VP_TILE_BUILD_SCRATCH_H

#include "rules/links.h"
#include "rules/plane_eval.h"
#include "tile/tile.h"

/* The buffers for building tiles. Each thread has its own; all zero at first. */
typedef struct {
  vp_view view;
  vp_plane_scratch planes;
  VP_ARRAY(vp_arc) arcs, cell_arcs;
  VP_ARRAY(uint32_t) pool;
  vp_index arc_index, list_index;
  vp_directed_links directed_links;
  VP_ARRAY(vp_pos) unknown_chunks;
} vp_build_scratch;

void vp_build_scratch_free(vp_memory *memory, vp_build_scratch *scratch);

#endif
