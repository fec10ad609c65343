#include "tile/validate.h"

#include <string.h>

#define NO_LIST UINT32_MAX

/* ---- Tiles ---- */

/* The rows and the array of cells name the same nodes, in the same order. */
static void validate_nodes(const vp_tile *tile) {
  VP_ASSERT(tile->rows && tile->cells);
  uint32_t node = 0;
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    VP_ASSERT(tile->rows[row] >> VP_ROW_RANK_SHIFT == node);
    for (uint32_t bits = tile->rows[row] & UINT16_MAX; bits; bits &= bits - 1) {
      VP_ASSERT(node < tile->node_count);
      VP_ASSERT(tile->cells[node] == VP_CHUNK * row + vp_lowest_bit(bits));
      node++;
    }
  }
  VP_ASSERT(node == tile->node_count);
}

/* A tile has an array of types only if they differ. */
static void validate_types(const vp_rules *rules, const vp_tile *tile) {
  VP_ASSERT(tile->type < rules->types.count);
  if (!tile->types) {
    return;
  }
  bool mixed = false;
  for (uint32_t node = 0; node < tile->node_count; node++) {
    VP_ASSERT(tile->types[node] < rules->types.count);
    if (tile->types[node] != tile->types[0]) {
      mixed = true;
    }
  }
  VP_ASSERT(mixed);
}

/* Each arc is one of the rules' moves, in the tile's direction. */
static void validate_arcs(const vp_rules *rules, const vp_tile *tile, bool backward) {
  int32_t sign = backward ? -1 : 1;
  for (uint32_t i = 0; i < tile->arc_count; i++) {
    const vp_arc *arc = &tile->arcs[i];
    VP_ASSERT(arc->cost > 0 && arc->cost <= VP_COST_CEILING);
    VP_ASSERT(arc->feet <= VP_SIXTEENTHS);
    VP_ASSERT(arc->directed_move < rules->directed_moves.count);

    const vp_directed_move *move = &rules->directed_moves.items[arc->directed_move];
    VP_ASSERT(arc->edit == move->edit);
    VP_ASSERT(sign * arc->dx == move->by.x && sign * arc->dz == move->by.z);
    VP_ASSERT(sign * arc->dy >= move->min_dy && sign * arc->dy <= move->max_dy);
  }
}

/* Gives the position after the list. */
static uint32_t validate_list(const vp_tile *tile, uint32_t position) {
  VP_ASSERT(position < tile->pool_count);
  const uint32_t *list = tile->pool + position;
  VP_ASSERT(list[0] < tile->pool_count - position);
  for (uint32_t i = 1; i <= list[0]; i++) {
    VP_ASSERT(list[i] < tile->arc_count);
  }
  return position + 1 + list[0];
}

/* The pool is whole lists, and each node has one of them. A window of the pool is checked at a time. */
static void validate_lists(const vp_tile *tile) {
  enum { WINDOW = 1 << 15 };
  uint32_t next_start = 0;
  uint32_t checked = 0;
  for (uint32_t first = 0; first < tile->pool_count; first += WINDOW) {
    bool starts_a_list[WINDOW] = {false};
    while (next_start < tile->pool_count && next_start - first < WINDOW) {
      starts_a_list[next_start - first] = true;
      next_start = validate_list(tile, next_start);
    }
    for (uint32_t node = 0; node < tile->node_count; node++) {
      uint32_t offset = tile->lists[node] - first;
      checked += offset < WINDOW && starts_a_list[offset];
    }
  }
  VP_ASSERT(next_start == tile->pool_count && checked == tile->node_count);
}

static void validate_links(const vp_rules *rules, const vp_tile *tile) {
  for (uint32_t i = 0; i < tile->link_count; i++) {
    uint32_t node = tile->links[i].node;
    VP_ASSERT(node < tile->node_count);
    VP_ASSERT(vp_node_needs_no_edit(rules, tile, node));
    if (vp_tile_is_volume(tile)) {
      VP_ASSERT(tile->box_masks[vp_box_mask_index(tile->cells[node])] == 0);
    }
  }
}

/* Each edge is a power of two, and the lowest and highest corners of the box agree on its size. */
static void validate_box_mask(const vp_tile *tile, uint32_t cell) {
  uint32_t mask = tile->box_masks[vp_box_mask_index(cell)];
  VP_ASSERT(mask < VP_CHUNK_CELLS);
  vp_pos last = vp_local(mask);
  VP_ASSERT((last.x & (last.x + 1)) == 0 && (last.y & (last.y + 1)) == 0 && (last.z & (last.z + 1)) == 0);
  VP_ASSERT(tile->box_masks[vp_box_mask_index(cell & ~mask)] == mask);
  VP_ASSERT(tile->box_masks[vp_box_mask_index(cell | mask)] == mask);
}

/* Every cell has the list of its box's lowest corner, or neither is a node. */
static void validate_boxes(const vp_tile *tile) {
  const uint32_t within_block = vp_index_of(vp_at(1, 1, 1));
  uint32_t list_of_cell[VP_CHUNK_CELLS];
  memset(list_of_cell, UINT8_MAX, sizeof list_of_cell);
  for (uint32_t node = 0; node < tile->node_count; node++) {
    list_of_cell[tile->cells[node]] = tile->lists[node];
  }

  for (uint32_t cell = 0; cell < VP_CHUNK_CELLS; cell++) {
    if ((cell & within_block) == 0) {
      validate_box_mask(tile, cell);
    }
    uint32_t mask = tile->box_masks[vp_box_mask_index(cell)];
    VP_ASSERT(list_of_cell[cell] == list_of_cell[cell & ~mask]);
  }
}

void vp_validate_tile(const vp_rules *rules, const vp_tile *tile, bool backward) {
  VP_ASSERT(tile->node_count <= VP_CHUNK_CELLS);
  VP_ASSERT(!tile->unknown_cells || tile->unknown_chunk_count > 0);
  if (tile->shared) {
    VP_ASSERT(tile->node_count == 0 || tile->node_count == VP_CHUNK_CELLS);
    VP_ASSERT(tile->link_count == 0 && tile->unknown_chunk_count == 0 && !tile->types);
  }
  if (tile->node_count == 0) {
    VP_ASSERT(!tile->rows && !tile->types && !tile->box_masks);
    VP_ASSERT(tile->arc_count == 0 && tile->pool_count == 0 && tile->link_count == 0);
    return;
  }

  validate_nodes(tile);
  validate_types(rules, tile);
  validate_arcs(rules, tile, backward);
  validate_lists(tile);
  validate_links(rules, tile);
  if (vp_tile_is_volume(tile)) {
    validate_boxes(tile);
  }
}

/* ---- Regions ---- */

/* The members ascend, have one type, and each names this region and its own rank. */
static void validate_members(const vp_tile *tile, const vp_regions *regions, uint32_t region) {
  const vp_region_record *record = &regions->list[region];
  const uint16_t *members = regions->members + record->first;
  bool unknown = false;
  for (uint32_t rank = 0; rank < record->size; rank++) {
    uint32_t node = members[rank];
    VP_ASSERT(node < tile->node_count);
    VP_ASSERT(rank == 0 || members[rank - 1] < node);
    VP_ASSERT(regions->of_node[node].region == region && regions->of_node[node].rank == rank);
    VP_ASSERT(vp_node_type(tile, node) == vp_node_type(tile, members[0]));
    if (tile->unknown_cells && vp_plane_has(tile->unknown_cells, tile->cells[node])) {
      unknown = true;
    }
  }
  VP_ASSERT(record->unknown == unknown);
}

/* No node can be a member twice, since it names one region and rank. So if the sizes add up, every node is one once. */
static void validate_partition(const vp_tile *tile, const vp_regions *regions) {
  uint32_t total = 0;
  for (uint32_t region = 0; region < regions->count; region++) {
    const vp_region_record *record = &regions->list[region];
    VP_ASSERT(record->first == total);
    VP_ASSERT(record->size > 0 && record->size <= tile->node_count - total);
    VP_ASSERT(region == 0 || regions->members[regions->list[region - 1].first] < regions->members[record->first]);
    validate_members(tile, regions, region);
    total += record->size;
  }
  VP_ASSERT(total == tile->node_count);
}

static void validate_link_flags(const vp_tile *tile, const vp_regions *regions) {
  /* There are no more regions than cells, so a plane can serve as a set of them. */
  vp_plane with_links = {{0}};
  for (uint32_t i = 0; i < tile->link_count; i++) {
    vp_plane_set(&with_links, regions->of_node[tile->links[i].node].region);
  }
  for (uint32_t region = 0; region < regions->count; region++) {
    VP_ASSERT(regions->list[region].has_links == vp_plane_has(&with_links, region));
  }
}

/* The cells, relative to the chunk's corner, that any of the tile's arcs could lead to. */
static vp_box arc_range(const vp_tile *tile) {
  vp_box offsets = {{0, 0, 0}, {0, 0, 0}};
  for (uint32_t i = 0; i < tile->arc_count; i++) {
    vp_pos offset = vp_arc_offset(&tile->arcs[i]);
    offsets = vp_box_union(offsets, (vp_box){offset, offset});
  }
  return vp_box_grow(vp_chunk_box(vp_at(0, 0, 0)), offsets);
}

/* An edge leads outside the chunk, as far as an arc can, or to a node of another region. */
static void validate_edges(const vp_tile *tile, const vp_regions *regions) {
  const vp_region_edges *edges = &regions->edges;
  vp_box range = arc_range(tile);
  VP_ASSERT(edges->first[0] == 0);
  for (uint32_t region = 0; region < regions->count; region++) {
    VP_ASSERT(edges->first[region] <= edges->first[region + 1]);
    for (uint32_t i = edges->first[region]; i < edges->first[region + 1]; i++) {
      vp_pos target = vp_pos_of_short(edges->targets[i]);
      VP_ASSERT(vp_box_has(range, target));
      if (vp_is_local(target)) {
        uint32_t node = vp_node_at(tile, vp_index_of(target));
        VP_ASSERT(node != VP_NO_NODE && regions->of_node[node].region != region);
      }
    }
  }
}

void vp_validate_regions(const vp_tile *tile, const vp_regions *regions) {
  validate_partition(tile, regions);
  validate_link_flags(tile, regions);
  validate_edges(tile, regions);
}

/* ---- Two tiles ---- */

static void validate_same_arcs(const vp_tile *a, const vp_tile *b, uint32_t node) {
  const uint32_t *list_of_a = vp_arcs_of(a, node);
  const uint32_t *list_of_b = vp_arcs_of(b, node);
  VP_ASSERT(list_of_a[0] == list_of_b[0]);
  for (uint32_t i = 1; i <= list_of_a[0]; i++) {
    VP_ASSERT(memcmp(&a->arcs[list_of_a[i]], &b->arcs[list_of_b[i]], sizeof(vp_arc)) == 0);
  }
}

void vp_validate_same_graph(const vp_tile *a, const vp_tile *b) {
  VP_ASSERT(a->node_count == b->node_count && a->link_count == b->link_count);
  for (uint32_t node = 0; node < a->node_count; node++) {
    VP_ASSERT(a->cells[node] == b->cells[node] && vp_node_type(a, node) == vp_node_type(b, node));
    validate_same_arcs(a, b, node);
  }
}
