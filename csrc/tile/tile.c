#include "tile/tile.h"

#include <string.h>

#include "tile/regions.h"

/* Either array may be NULL. */
static bool same_array(const void *a, const void *b, size_t size) {
  if (!a || !b) {
    return a == b;
  }
  return memcmp(a, b, size) == 0;
}

static bool is_comparable(const vp_tile *tile) {
  return tile->link_count == 0 && tile->unknown_chunk_count == 0;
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

bool vp_tiles_equal(const vp_tile *old, const vp_tile *rebuilt) {
  if (!is_comparable(old) || !is_comparable(rebuilt)) {
    return false;
  }
  if (old->shared != rebuilt->shared || vp_tile_is_volume(old) != vp_tile_is_volume(rebuilt)) {
    return false;
  }

  /* Every change that would invalidate the rebuilt tile, a load included, must invalidate the old one too. */
  if (rebuilt->read_absent_chunk && !old->read_absent_chunk) {
    return false;
  }
  if (memcmp(&old->reach, &rebuilt->reach, sizeof old->reach) != 0) {
    return false;
  }

  return same_nodes(old, rebuilt) && same_arcs(old, rebuilt);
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
