#include "tile/shape_arcs.h"

#include "tile/cell_queries.h"

enum { RANKS_AT_ONCE = 8 };

/* An arc's place in its list. Lists are short, and counting in vectors has none of a sort's unpredictable branches. */
static uint32_t count_below(const int32_t *ranks, size_t padded_count, int32_t rank) {
  uint32_t below = 0;
  for (size_t first = 0; first < padded_count; first += RANKS_AT_ONCE) {
    VP_ROLLED
    for (size_t i = 0; i < RANKS_AT_ONCE; i++) {
      below += ranks[first + i] < rank;
    }
  }
  return below;
}

uint32_t vp_list_shape_arcs(vp_arc_builder *builder, uint32_t cell) {
  vp_build_scratch *scratch = builder->scratch;
  if (!vp_query_arcs(builder->tile, cell)) {
    return 0;
  }
  uint32_t length = scratch->memo_arcs.count;
  uint32_t padded = (length + RANKS_AT_ONCE - 1) / RANKS_AT_ONCE * RANKS_AT_ONCE;

  /* The ranks are kept after the list. */
  uint32_t *list = vp_open_list(builder, length + padded);
  if (!list) {
    return 0;
  }

  vp_cell_memo *memo = vp_cell_queries_memo(builder->tile);
  uint32_t *items = scratch->memo_arcs.items;
  int32_t *ranks = (int32_t *)(list + 1 + length);
  for (uint32_t i = 0; i < length; i++) {
    vp_memo_arc *arc = &memo->arcs.items[items[i]];
    if (arc->build != memo->build) {
      arc->build = memo->build;
      arc->number = vp_intern_arc(builder, arc->arc);
    }
    items[i] = arc->number;
    ranks[i] = arc->rank;
  }
  for (uint32_t i = length; i < padded; i++) {
    ranks[i] = INT32_MAX;
  }

  list[0] = length;
  for (uint32_t i = 0; i < length; i++) {
    list[1 + count_below(ranks, padded, ranks[i])] = items[i];
  }
  return vp_intern_arc_list(builder, list);
}
