#include "tile/shape_arcs.h"

#include "tile/cell_queries.h"

enum { MEMO_COUNT = 1 << VP_SHAPE_LIST_MEMO_BITS };

typedef struct vp_shape_nodes {
  uint16_t *cells;
  uint32_t count, next;
  uint32_t batch_start;           /* the node that a batch starts at, and every VP_TRIE_BATCH after it */
  uint32_t *hints;                /* for the batch that `next` is in */
  uint32_t hashes[VP_TRIE_BATCH]; /* of each column of those */

  /* A direct-mapped cache from a node's hints to its list's position. An entry is the position and then the hints. */
  uint32_t *memos;
} vp_shape_nodes;

static size_t size_of_memos(const vp_tile_builder *tile) {
  return MEMO_COUNT * (1 + (size_t)vp_cell_queries_memo(tile)->headings.count) * sizeof(uint32_t);
}

void vp_start_shape_arcs(vp_arc_builder *builder) {
  vp_tile_builder *tile = builder->tile;
  size_t heading_count = vp_cell_queries_memo(tile)->headings.count;
  size_t memos_size = size_of_memos(tile);
  vp_shape_nodes *nodes = vp_plane_eval_take(&tile->plane_eval, sizeof *nodes);
  uint16_t *cells = vp_plane_eval_take(&tile->plane_eval, tile->node_count * sizeof *cells);
  uint32_t *hints = vp_plane_eval_take(&tile->plane_eval, heading_count * VP_TRIE_BATCH * sizeof *hints);
  uint32_t *memos = vp_plane_eval_take(&tile->plane_eval, memos_size);
  if (!nodes || !cells || !hints || !memos) {
    return;
  }

  /* The hints are cleared since whole rows are hashed. */
  memset(hints, 0, heading_count * VP_TRIE_BATCH * sizeof *hints);
  memset(memos, UINT8_MAX, memos_size);
  *nodes = (vp_shape_nodes){
      .cells = cells, .count = vp_plane_list(tile->needs_cell_eval, cells), .hints = hints, .memos = memos};
  builder->shape_nodes = nodes;
}

bool vp_resume_shape_arcs(vp_arc_builder *builder) {
  vp_tile_builder *tile = builder->tile;
  vp_shape_nodes *nodes = builder->shape_nodes;
  if (!vp_cell_queries_resume(tile, vp_plane_bounds(tile->needs_cell_eval))) {
    return false;
  }
  memset(nodes->memos, UINT8_MAX, size_of_memos(tile));
  nodes->batch_start = nodes->next;
  return true;
}

static void start_batch(const vp_tile_builder *tile, vp_shape_nodes *nodes, size_t heading_count) {
  const uint32_t odd_factor = 0x9E3779B1u;
  vp_query_hints(tile, nodes->cells + nodes->next, nodes->count - nodes->next, nodes->hints);
  uint32_t hashes[VP_TRIE_BATCH] = {0};
  for (size_t heading = 0; heading < heading_count; heading++) {
    for (size_t i = 0; i < VP_TRIE_BATCH; i++) {
      hashes[i] = (hashes[i] + nodes->hints[heading * VP_TRIE_BATCH + i]) * odd_factor;
    }
  }
  memcpy(nodes->hashes, hashes, sizeof hashes);
}

/* Makes the entry one for these hints, and says whether it was already. Hints that lack an answer match none. */
static bool claim_memo(uint32_t *entry, const uint32_t *hints, size_t heading_count) {
  uint32_t differences = entry[0] == UINT32_MAX;
  for (size_t i = 0; i < heading_count; i++) {
    uint32_t hint = hints[i * VP_TRIE_BATCH];
    differences |= (hint ^ entry[1 + i]) | (hint == VP_NO_ANSWER);
    entry[1 + i] = hint;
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
  uint32_t column = (nodes->next - nodes->batch_start) % VP_TRIE_BATCH;
  if (column == 0) {
    start_batch(builder->tile, nodes, memo->headings.count);
  }
  nodes->next++;

  const uint32_t *hints = nodes->hints + column;
  size_t slot = nodes->hashes[column] >> (32 - VP_SHAPE_LIST_MEMO_BITS);
  uint32_t *entry = nodes->memos + slot * (1 + memo->headings.count);
  if (!claim_memo(entry, hints, memo->headings.count)) {
    entry[0] = vp_query_arcs(builder->tile, cell, hints) ? intern_memo_arcs(builder, memo) : 0;
  }
  return entry[0];
}
