#include "tile/shape_arcs.h"

#include "tile/cell_queries.h"

void vp_start_shape_arcs(vp_arc_builder *builder) {
  vp_tile_builder *tile = builder->tile;
  uint16_t *cells = vp_plane_eval_take(&tile->plane_eval, tile->node_count * sizeof *cells);
  uint32_t *hints = vp_plane_eval_take(&tile->plane_eval, tile->node_count * sizeof *hints);
  if (cells && hints) {
    vp_query_hints(tile, cells, vp_plane_list(tile->needs_cell_eval, cells), hints);
    builder->hints = hints;
  }
}

uint32_t vp_list_shape_arcs(vp_arc_builder *builder, uint32_t cell) {
  vp_memo_list *arcs = vp_query_arcs(builder->tile, cell, *builder->hints);
  builder->hints++;
  if (!arcs) {
    return 0;
  }
  const vp_cell_memo *memo = vp_cell_queries_memo(builder->tile);
  if (arcs->build == memo->build) {
    return arcs->position;
  }

  uint32_t *list = vp_open_list(builder, arcs->count);
  if (!list) {
    return 0;
  }
  list[0] = arcs->count;
  for (uint32_t i = 0; i < arcs->count; i++) {
    vp_memo_arc *arc = vp_memo_list_at(memo, arcs, i);
    if (arc->build != memo->build) {
      arc->build = memo->build;
      arc->number = vp_intern_arc(builder, arc->arc);
    }
    list[1 + i] = arc->number;
  }
  arcs->build = memo->build;
  arcs->position = vp_intern_arc_list(builder, list);
  return arcs->position;
}
