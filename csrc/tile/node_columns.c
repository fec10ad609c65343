#include "tile/node_columns.h"

#include "base/status.h"
#include "tile/classify.h"
#include "tile/tile_build.h"

static vp_status classify(vp_build_context *context, const vp_traits *traits, vp_pos chunk, vp_columns *columns) {
  vp_tile_builder *builder = vp_tile_builder_begin(context, traits, chunk, false);
  if (!builder) {
    return VP_NO_MEMORY;
  }
  vp_classify_nodes(builder);
  VP_TRY(vp_view_report(builder->cell_eval.view, context->wanted));
  *columns = vp_columns_of_plane(builder->nodes);
  return vp_box_empty(vp_plane_bounds(&builder->unknown_cells)) ? VP_OK : VP_UNLOADED;
}

vp_status vp_find_node_columns(const vp_build_context *context, const vp_traits *traits, vp_pos chunk,
                               vp_columns *columns) {
  vp_build_context unhurried = *context;
  unhurried.paused = NULL;
  vp_status status = classify(&unhurried, traits, chunk, columns);
  vp_view_close(&context->scratch->view);
  return status;
}
