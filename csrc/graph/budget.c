/* Keeps a world within its memory budget. */
#include "graph/budget.h"

#include "graph/atlas.h"

/* Trimming goes an eighth below the budget, so that it is not needed again at once. The derived data used last, up to
 * a quarter of the budget, outlasts cells that a load can give again: searches run on it without any cells. */
enum { SLACK_SHARE = 8, WORKING_SHARE = 4 };

static vp_map *charts_of(vp_graph *graph, uint32_t owner) { return &graph->kinds.items[owner / 2]->charts[owner % 2]; }

/* A chart that a search holds stays, since dropping it would free nothing. */
static vp_aged *list_charts(vp_world *world, uint32_t *count, size_t *size) {
  vp_graph *graph = world->graph;
  size_t total = 0;
  for (uint32_t owner = 0; owner < 2 * graph->kinds.count; owner++) total += charts_of(graph, owner)->count;
  vp_aged *list = vp_alloc(&world->memory, total * sizeof *list);
  for (uint32_t owner = 0; list && owner < 2 * graph->kinds.count; owner++) {
    uint32_t cursor = 0;
    for (vp_cached *cached; (cached = vp_map_next(charts_of(graph, owner), &cursor));) {
      if (!cached->chart->shared && vp_shared(&cached->chart->refs)) continue;
      list[(*count)++] = (vp_aged){cached->entry.key, world->use_clock - cached->last_use, owner};
      *size += cached->chart->shared ? sizeof *cached : vp_chart_size(cached->chart);
    }
  }
  if (list) vp_sort_oldest_first(list, *count);
  return list;
}

static void drop_charts(vp_world *world, size_t target, size_t keep) {
  uint32_t count = 0;
  size_t size = 0;
  if (vp_memory_used(&world->memory) <= target) return;
  vp_aged *list = list_charts(world, &count, &size);
  target += vp_block_size(list);
  for (uint32_t i = 0; i < count && size > keep && vp_memory_used(&world->memory) > target; i++) {
    vp_map *charts = charts_of(world->graph, list[i].owner);
    vp_cached *cached = vp_map_find(charts, list[i].key);
    size_t freed = cached->chart->shared ? sizeof *cached : vp_chart_size(cached->chart);
    size -= freed < size ? freed : size;
    /* Whoever still holds a shared chart would not hear of a later change to this chunk. */
    world->graph->kinds.items[list[i].owner / 2]->invalidations += cached->chart->shared;
    vp_cached_release(&world->memory, cached);
    vp_map_remove(charts, cached);
  }
  vp_free(&world->memory, list);
  for (uint32_t owner = 0; owner < 2 * world->graph->kinds.count; owner++)
    vp_map_shrink(&world->memory, charts_of(world->graph, owner));
}

static void drop_spares(vp_world *world) {
  vp_drop_idle_kinds(world, 0);
  for (uint32_t i = 0; i < world->graph->kinds.count; i++) vp_atlas_drop(world->graph->kinds.items[i]);
}

uint32_t vp_trim_to_budget(vp_world *world, vp_pos *to_store, uint32_t capacity) {
  size_t target = world->budget - world->budget / SLACK_SHARE;
  drop_spares(world);
  if (world->loads) drop_charts(world, target, world->budget / WORKING_SHARE);
  if (vp_memory_used(&world->memory) > target) vp_drop_reloadable(world, target);
  drop_charts(world, target, 0);
  if (vp_memory_used(&world->memory) > target) vp_workshop_free(&world->memory, &world->graph->workshop);
  return vp_world_over_budget(world) ? vp_list_storable(world, target, to_store, capacity) : 0;
}
