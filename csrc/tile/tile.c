#include "tile/tile.h"

#include <string.h>

#include "tile/regions.h"

_Static_assert(sizeof(vp_off_grid_link) == sizeof(vp_pos) + 2 * sizeof(uint32_t) + sizeof(vp_symbol),
               "links are compared as bytes");

bool vp_tile_has_node_in(const vp_tile *tile, vp_box cells) {
  vp_box part = vp_box_intersection(cells, vp_chunk_box(vp_at(0, 0, 0)));
  if (!tile->rows || vp_box_empty(part)) {
    return false;
  }

  uint32_t in_any_row = 0;
  for (int32_t z = part.min.z; z <= part.max.z; z++) {
    for (int32_t y = part.min.y; y <= part.max.y; y++) {
      in_any_row |= tile->rows[y + VP_CHUNK * z];
    }
  }
  uint32_t along_x = (2u << part.max.x) - (1u << part.min.x);
  return (in_any_row & along_x) != 0;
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

  /* Every change that would invalidate the rebuilt tile, a load included, must invalidate the old one too. */
  if ((rebuilt->read_absent_chunk && !old->read_absent_chunk) || !vp_box_holds(old->reach, rebuilt->reach)) {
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

size_t vp_tile_size(const vp_tile *tile) {
  return vp_alloc_size(tile) + vp_regions_size(vp_known_regions(tile));
}
