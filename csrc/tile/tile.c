#include "tile/tile.h"

#include <string.h>

#include "tile/regions.h"

_Static_assert(sizeof(vp_off_grid_link) == sizeof(vp_pos) + 2 * sizeof(uint32_t) + sizeof(vp_symbol),
               "links are compared as bytes");

vp_dirty_cells vp_tile_nodes_in(const vp_tile *tile, vp_box cells) {
  vp_dirty_cells box = vp_dirty_box(cells);
  if (!tile->rows) {
    return (vp_dirty_cells){0};
  }
  vp_dirty_cells nodes = {0};
  for (uint32_t zs = box.zs; zs; zs &= zs - 1) {
    for (uint32_t ys = box.ys; ys; ys &= ys - 1) {
      uint32_t y = vp_lowest_bit(ys);
      uint32_t z = vp_lowest_bit(zs);
      uint32_t xs = tile->rows[y + VP_CHUNK * z] & box.xs;
      uint32_t has_node = xs != 0;
      nodes.xs |= (uint16_t)xs;
      nodes.ys |= (uint16_t)(has_node << y);
      nodes.zs |= (uint16_t)(has_node << z);
    }
  }
  return nodes;
}

/* Either array may be NULL. */
static bool same_array(const void *a, const void *b, size_t size) {
  if (!a || !b) {
    return a == b;
  }
  return memcmp(a, b, size) == 0;
}

static bool same_nodes(const vp_tile *a, const vp_tile *b) {
  return a->node_count == b->node_count && a->type == b->type &&
         same_array(a->rows, b->rows, VP_CHUNK_ROWS * sizeof *a->rows) &&
         same_array(a->types, b->types, a->node_count * sizeof *a->types);
}

/* The tiles must have the same nodes. */
static bool same_arcs(const vp_tile *a, const vp_tile *b) {
  return a->arc_count == b->arc_count && a->pool_count == b->pool_count &&
         same_array(a->pool, b->pool, a->pool_count * sizeof *a->pool) &&
         same_array(a->arcs, b->arcs, a->arc_count * sizeof *a->arcs) &&
         same_array(a->lists, b->lists, a->node_count * sizeof *a->lists);
}

static bool same_links(const vp_tile *a, const vp_tile *b) {
  return a->link_count == b->link_count &&
         (a->link_count == 0 || same_array(a->links, b->links, a->link_count * sizeof *a->links));
}

static bool has_unknown_chunk(const vp_tile *tile, vp_pos chunk) {
  for (uint32_t i = 0; i < tile->unknown_chunk_count; i++) {
    if (vp_same(tile->unknown_chunks[i], chunk)) {
      return true;
    }
  }
  return false;
}

/* The chunks are listed once each, in no particular order. */
static bool same_unknowns(const vp_tile *a, const vp_tile *b) {
  bool same = a->unknown_chunk_count == b->unknown_chunk_count &&
              same_array(a->unknown_cells, b->unknown_cells, sizeof *a->unknown_cells);
  for (uint32_t i = 0; same && i < a->unknown_chunk_count; i++) {
    same = has_unknown_chunk(b, a->unknown_chunks[i]);
  }
  return same;
}

bool vp_tiles_equal(const vp_tile *old, const vp_tile *rebuilt) {
  if (old == rebuilt) {
    return true;
  }
  if (old->shared != rebuilt->shared || vp_tile_is_volume(old) != vp_tile_is_volume(rebuilt)) {
    return false;
  }

  return same_nodes(old, rebuilt) && same_arcs(old, rebuilt) && same_links(old, rebuilt) && same_unknowns(old, rebuilt);
}

void vp_tile_release(vp_memory *memory, vp_tile *tile) {
  if (!tile) {
    return;
  }
  bool was_last = vp_release(&tile->refs);
  if (was_last) {
    vp_regions_free(memory, vp_known_regions(tile));
    vp_free(memory, tile);
  }
}
