#include "tile/shape_arcs.h"

#include "tile/cell_queries.h"

static int32_t rank_of(const vp_arc *arc, bool backward) {
  _Static_assert(VP_MAX_MOVES <= INT32_MAX / UINT16_MAX, "a rank fits");
  return arc->directed_move * UINT16_MAX + (backward ? arc->dy : -arc->dy);
}

/* An insertion sort, since lists are short. */
static void sort_list(const vp_arc_builder *builder, uint32_t *list) {
  const vp_arc *arcs = builder->scratch->arcs.items;
  bool backward = builder->tile->backward;
  for (uint32_t i = 2; i <= list[0]; i++) {
    uint32_t number = list[i];
    int32_t rank = rank_of(&arcs[number], backward);
    uint32_t place = i;
    while (place > 1 && rank_of(&arcs[list[place - 1]], backward) > rank) {
      list[place] = list[place - 1];
      place--;
    }
    list[place] = number;
  }
}

uint32_t vp_list_shape_arcs(vp_arc_builder *builder, uint32_t cell) {
  vp_build_scratch *scratch = builder->scratch;
  if (!vp_query_arcs(builder->tile, cell)) {
    return 0;
  }
  uint32_t length = scratch->memo_arcs.count;
  uint32_t *list = vp_open_list(builder, length);
  if (!list) {
    return 0;
  }

  vp_cell_memo *memo = vp_cell_queries_memo(builder->tile);
  list[0] = length;
  for (uint32_t i = 0; i < length; i++) {
    vp_memo_arc *arc = &memo->arcs.items[scratch->memo_arcs.items[i]];
    if (arc->build != memo->build) {
      arc->build = memo->build;
      arc->number = vp_intern_arc(builder, arc->arc);
    }
    list[1 + i] = arc->number;
  }
  if (builder->failed) {
    return 0;
  }
  sort_list(builder, list);
  return vp_intern_arc_list(builder, list);
}
