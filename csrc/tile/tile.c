/* Compares, measures and frees finished tiles. */
#include "tile/tile.h"

#include <string.h>

#include "tile/regions.h"

static bool same_part(const void *a, const void *b, size_t size) {
  return a && b ? !memcmp(a, b, size) : a == b;
}

bool vp_tiles_equal(const vp_tile *a, const vp_tile *b) {
  if (a->node_count != b->node_count || a->arc_count != b->arc_count || a->pool_count != b->pool_count ||
      a->type != b->type) {
    return false;
  }
  if (a->link_count || b->link_count || a->unknown_chunk_count || b->unknown_chunk_count || a->shared != b->shared ||
      a->saw_absent < b->saw_absent) {
    return false;
  }
  bool same_arcs = same_part(a->pool, b->pool, a->pool_count * sizeof *a->pool) &&
                   same_part(a->arcs, b->arcs, a->arc_count * sizeof *a->arcs);
  return same_arcs && !a->box_masks == !b->box_masks && same_part(&a->reach, &b->reach, sizeof a->reach) &&
         same_part(a->rows, b->rows, VP_CHUNK_ROWS * sizeof *a->rows) &&
         same_part(a->lists, b->lists, a->node_count * sizeof *a->lists) &&
         same_part(a->types, b->types, a->node_count);
}

void vp_tile_release(vp_memory *memory, vp_tile *tile) {
  if (!tile || !vp_release(&tile->refs)) {
    return;
  }
  vp_regions_free(memory, atomic_load_explicit(&tile->regions, memory_order_acquire));
  vp_free(memory, tile);
}

size_t vp_tile_size(const vp_tile *tile) {
  return vp_alloc_size(tile) + vp_regions_size(atomic_load_explicit(&((vp_tile *)tile)->regions, memory_order_acquire));
}
