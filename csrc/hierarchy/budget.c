/* Keeps a world within its memory budget. */
#include "hierarchy/budget.h"

#include "hierarchy/reach_index.h"
#include "tile/agent.h"
#include "world/eviction.h"

/* Trimming goes an eighth below the budget, so that it is not needed again at once. The derived data used last, up to
 * a quarter of the budget, outlasts cells that a load can give again: searches run on it without any cells. */
enum { SLACK_SHARE = 8, WORKING_SHARE = 4 };

static vp_map *tiles_of(vp_graph *graph, uint32_t owner) {
  return &graph->profiles.items[owner / 2]->tiles[owner % 2];
}

/* A tile that a search holds stays, since dropping it would free nothing. */
static vp_aged *list_tiles(vp_world *world, uint32_t *count, size_t *size) {
  vp_graph *graph = world->graph;
  size_t total = 0;
  for (uint32_t owner = 0; owner < 2 * graph->profiles.count; owner++) {
    total += tiles_of(graph, owner)->count;
  }
  vp_aged *list = vp_alloc(&world->memory, total * sizeof *list);
  for (uint32_t owner = 0; list && owner < 2 * graph->profiles.count; owner++) {
    uint32_t cursor = 0;
    for (vp_cached *cached; (cached = vp_map_next(tiles_of(graph, owner), &cursor));) {
      if (!cached->tile->shared && vp_shared(&cached->tile->refs)) {
        continue;
      }
      list[(*count)++] = (vp_aged){cached->entry.key, world->use_clock - cached->last_use, owner};
      *size += cached->tile->shared ? sizeof *cached : vp_tile_size(cached->tile);
    }
  }
  if (list) {
    vp_sort_oldest_first(list, *count);
  }
  return list;
}

static void drop_tiles(vp_world *world, size_t target, size_t keep) {
  uint32_t count = 0;
  size_t size = 0;
  if (vp_memory_used(&world->memory) <= target) {
    return;
  }
  vp_aged *list = list_tiles(world, &count, &size);
  target += vp_alloc_size(list);
  for (uint32_t i = 0; i < count && size > keep && vp_memory_used(&world->memory) > target; i++) {
    vp_map *tiles = tiles_of(world->graph, list[i].owner);
    vp_cached *cached = vp_map_find(tiles, list[i].key);
    size_t freed = cached->tile->shared ? sizeof *cached : vp_tile_size(cached->tile);
    size -= freed < size ? freed : size;
    /* Whoever still holds a shared tile would not hear of a later change to this chunk. */
    world->graph->profiles.items[list[i].owner / 2]->invalidations += cached->tile->shared;
    vp_cached_release(&world->memory, cached);
    vp_map_remove(tiles, cached);
  }
  vp_free(&world->memory, list);
  for (uint32_t owner = 0; owner < 2 * world->graph->profiles.count; owner++) {
    vp_map_shrink(&world->memory, tiles_of(world->graph, owner));
  }
}

static void drop_spares(vp_world *world) {
  vp_drop_idle_profiles(world, 0);
  for (uint32_t i = 0; i < world->graph->profiles.count; i++) {
    vp_reach_index_drop(world->graph->profiles.items[i]);
  }
}

uint32_t vp_trim_to_budget(vp_world *world, vp_pos *to_store, uint32_t capacity) {
  size_t target = world->budget - world->budget / SLACK_SHARE;
  drop_spares(world);
  if (world->loads) {
    drop_tiles(world, target, world->budget / WORKING_SHARE);
  }
  if (vp_memory_used(&world->memory) > target) {
    vp_drop_reloadable(world, target);
  }
  drop_tiles(world, target, 0);
  if (vp_memory_used(&world->memory) > target) {
    vp_build_scratch_free(&world->memory, &world->graph->scratch);
  }
  return vp_world_over_budget(world) ? vp_list_storable(world, target, to_store, capacity) : 0;
}
