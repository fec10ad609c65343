#include "tile/shape_arcs.h"

#include "tile/cell_queries.h"

uint32_t vp_list_shape_arcs(vp_arc_builder *builder, uint32_t cell) {
  vp_memo_list *arcs = vp_query_arcs(builder->tile, cell);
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
