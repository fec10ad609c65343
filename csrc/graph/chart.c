/* Compares, measures and frees finished charts. */
#include <string.h>

#include "graph/regions.h"

static bool same_part(const void *a, const void *b, size_t size) { return a && b ? !memcmp(a, b, size) : a == b; }

bool vp_charts_equal(const vp_chart *a, const vp_chart *b) {
  if (a->node_count != b->node_count || a->arc_count != b->arc_count || a->pool_count != b->pool_count ||
      a->type != b->type)
    return false;
  if (a->jump_count || b->jump_count || a->doubted_count || b->doubted_count || a->shared != b->shared ||
      a->saw_absent < b->saw_absent)
    return false;
  bool same_arcs = same_part(a->pool, b->pool, a->pool_count * sizeof *a->pool) &&
                   same_part(a->arcs, b->arcs, a->arc_count * sizeof *a->arcs);
  return same_arcs && !a->levels == !b->levels && same_part(&a->reach, &b->reach, sizeof a->reach) &&
         same_part(a->rows, b->rows, VP_CHUNK_ROWS * sizeof *a->rows) &&
         same_part(a->lists, b->lists, a->node_count * sizeof *a->lists) &&
         same_part(a->types, b->types, a->node_count);
}

void vp_chart_release(vp_memory *memory, vp_chart *chart) {
  if (!chart || !vp_release(&chart->refs)) return;
  vp_regions_free(memory, atomic_load_explicit(&chart->regions, memory_order_acquire));
  vp_free(memory, chart);
}

size_t vp_chart_size(const vp_chart *chart) {
  return vp_block_size(chart) +
         vp_regions_size(atomic_load_explicit(&((vp_chart *)chart)->regions, memory_order_acquire));
}
