#include "tile/build_scratch.h"

void vp_build_scratch_free(vp_memory *memory, vp_build_scratch *scratch) {
  vp_view_free(&scratch->view);
  vp_plane_scratch_free(memory, &scratch->planes);
  VP_DISCARD(memory, scratch->arcs);
  VP_DISCARD(memory, scratch->cell_arcs);
  VP_DISCARD(memory, scratch->memo_arcs);
  vp_cell_memos_free(memory, &scratch->memos);
  VP_DISCARD(memory, scratch->pool);
  VP_DISCARD(memory, scratch->directed_links);
  VP_DISCARD(memory, scratch->unknown_chunks);
  vp_index_free(memory, &scratch->arc_index);
  vp_index_free(memory, &scratch->list_index);
}
