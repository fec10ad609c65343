/* The working memory for building tiles, regions and clusters. It is kept from one build to the next, so that most
 * builds allocate only their result. Each thread has its own, and no result points into it. All zero is empty. */
#ifndef VP_TILE_BUILD_SCRATCH_H
#define VP_TILE_BUILD_SCRATCH_H

#include "base/index.h"
#include "rules/links.h"
#include "rules/plane_eval.h"
#include "tile/cell_memo.h"

typedef struct {
  vp_arc arc;
  uint32_t base_cost; /* before materials, zones and hazards */
} vp_cell_arc;

typedef struct {
  vp_view view;
  vp_plane_scratch planes; /* its arena serves every part of a build */

  /* What will be copied into the tile. */
  VP_ARRAY(vp_arc) arcs;
  VP_ARRAY(uint32_t) pool;
  vp_directed_links directed_links;
  VP_ARRAY(vp_pos) unknown_chunks;

  vp_index arc_index;              /* finds an equal arc in `arcs` */
  vp_index list_index;             /* finds an equal list in `pool` */
  VP_ARRAY(vp_cell_arc) cell_arcs; /* those found so far for one heading from one cell */
  VP_ARRAY(uint32_t) memo_arcs;    /* those of all its headings, as indices into its memo's arcs */

  vp_cell_memos memos;
} vp_build_scratch;

/* Leaves it empty, and fit for use again. */
void vp_build_scratch_free(vp_memory *memory, vp_build_scratch *scratch);

#endif
