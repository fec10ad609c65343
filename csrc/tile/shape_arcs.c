#include "tile/shape_arcs.h"

#include "tile/cell_queries.h"

typedef struct vp_shape_nodes {
  uint16_t *cells;
  uint32_t count, next;
  uint32_t last_position; /* of the list of the node before `next` */
  uint32_t hints[];       /* for the batch that `next` is in */
} vp_shape_nodes;

void vp_start_shape_arcs(vp_arc_builder *builder) {
  vp_tile_builder *tile = builder->tile;
  size_t hint_count = (size_t)vp_cell_queries_memo(tile)->headings.count * VP_TRIE_BATCH;
  vp_shape_nodes *nodes = vp_plane_eval_take(&tile->plane_eval, sizeof *nodes + hint_count * sizeof(uint32_t));
  uint16_t *cells = vp_plane_eval_take(&tile->plane_eval, tile->node_count * sizeof *cells);
  if (nodes && cells) {
    *nodes = (vp_shape_nodes){.cells = cells, .count = vp_plane_list(tile->needs_cell_eval, cells)};
    builder->shape_nodes = nodes;
  }
}

/* Whether the hints show that a node has the arcs of the one before it, as it does on level ground. */
static bool repeats_previous(const uint32_t *hints, size_t heading_count) {
  uint32_t differences = 0;
  for (size_t i = 0; i < heading_count; i++) {
    const uint32_t *hint = hints + i * VP_TRIE_BATCH;
    differences |= (hint[0] ^ hint[-1]) | (hint[0] == VP_NO_ANSWER);
  }
  return differences == 0;
}

enum { RANKS_AT_ONCE = 8 };

/* An arc's place in its list. Lists are short, and counting in vectors has none of a sort's unpredictable branches. */
static uint32_t count_below(const int32_t *ranks, size_t padded_count, int32_t rank) {
  uint32_t below = 0;
  for (size_t first = 0; first < padded_count; first += RANKS_AT_ONCE) {
    for (size_t i = 0; i < RANKS_AT_ONCE; i++) {
      below += ranks[first + i] < rank;
    }
  }
  return below;
}

/* Interns the scratch's `memo_arcs` as a list, and uses them up. */
static uint32_t intern_memo_arcs(vp_arc_builder *builder, const vp_cell_memo *memo) {
  uint32_t *items = builder->scratch->memo_arcs.items;
  uint32_t length = builder->scratch->memo_arcs.count;
  uint32_t padded = (length + RANKS_AT_ONCE - 1) / RANKS_AT_ONCE * RANKS_AT_ONCE;

  /* The ranks are kept after the list. */
  uint32_t *list = vp_open_list(builder, length + padded);
  if (!list) {
    return 0;
  }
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

uint32_t vp_list_shape_arcs(vp_arc_builder *builder, uint32_t cell) {
  vp_shape_nodes *nodes = builder->shape_nodes;
  const vp_cell_memo *memo = vp_cell_queries_memo(builder->tile);
  VP_ASSERT(nodes->next < nodes->count && nodes->cells[nodes->next] == cell);
  uint32_t column = nodes->next % VP_TRIE_BATCH;
  if (column == 0) {
    vp_query_hints(builder->tile, nodes->cells + nodes->next, nodes->count - nodes->next, nodes->hints);
  }
  nodes->next++;

  const uint32_t *hints = nodes->hints + column;
  if (column == 0 || !repeats_previous(hints, memo->headings.count)) {
    nodes->last_position = vp_query_arcs(builder->tile, cell, hints) ? intern_memo_arcs(builder, memo) : 0;
  }
  return nodes->last_position;
}
