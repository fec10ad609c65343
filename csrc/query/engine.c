/* A world with all its layers: made, counted and destroyed. */
#include "hierarchy/budget.h"
#include "hierarchy/reach_index.h"
#include "query/search.h"

static const vp_hierarchy_hooks HIERARCHY_HOOKS = {vp_cluster_free, vp_cluster_size, vp_reach_index_drop};

uint32_t vp_world_trim(vp_world *world, vp_pos *to_store, uint32_t capacity) {
  if (!vp_world_over_budget(world)) return 0;
  vp_lock(world);
  vp_free_spare_workspaces(world);
  vp_free_idle_build_scratchs(world);
  uint32_t listed = vp_trim_to_budget(world, to_store, capacity);
  vp_unlock(world);
  return listed;
}

vp_world *vp_world_create(const vp_world_def *def) {
  vp_memory memory;
  vp_memory_init(&memory, def->allocate, def->allocator_context);
  vp_world *world = def->threads <= VP_MAX_THREADS ? vp_alloc_zero(&memory, sizeof(vp_engine)) : NULL;
  if (!world) return NULL;
  vp_memory_init(&world->memory, def->allocate, def->allocator_context);
  atomic_store(&world->memory.used, vp_memory_used(&memory));
  if (vp_world_init(world, def) && vp_graph_create(world, &HIERARCHY_HOOKS) && vp_jobs_create(world, def->threads))
    return world;
  vp_world_destroy(world);
  return NULL;
}

void vp_world_destroy(vp_world *world) {
  if (!world) return;
  vp_jobs_stop(world);
  /* The newest come first, so agents and journeys outlive what was made from them. */
  while (world->owned.next != &world->owned) world->owned.next->destroy(world->owned.next);
  vp_jobs_destroy(world);
  vp_free_spare_workspaces(world);
  vp_graph_destroy(world);
  vp_world_free_contents(world);
  vp_memory memory;
  vp_memory_init(&memory, world->memory.allocate, world->memory.context);
  vp_free(&memory, world);
}

vp_stats vp_world_stats(vp_world *world) {
  vp_lock(world);
  vp_stats stats = {.memory = vp_memory_used(&world->memory),
                    .chunks = world->chunks.count - world->stored_count,
                    .stored_chunks = world->stored_count,
                    .regions = atomic_load_explicit(&world->graph->region_count, memory_order_relaxed),
                    .chunk_builds = world->graph->builds,
                    .changes = world->changes,
                    .jobs = vp_jobs_count(world)};
  vp_unlock(world);
  return stats;
}
