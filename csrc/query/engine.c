#include "query/engine.h"

#include "hierarchy/cluster_build.h"
#include "hierarchy/reach_index.h"
#include "query/field_upkeep.h"
#include "query/jobs.h"
#include "tile/agent.h"
#include "world/features.h"
#include "world/materials.h"

/* Sets up a zeroed world whose memory is ready. After a failure it can still be freed. */
static bool init_world(vp_world *world, const vp_world_def *def) {
  world->kernels = vp_choose_plane_kernels(def->portable);
  world->packing = vp_choose_packing_kernels(def->portable);
  world->lanes = vp_choose_lane_kernels(def->portable);
  world->budget = def->memory;
  world->loads = def->loads;
  world->background = def->loads ? VP_UNKNOWN : VP_AIR;
  world->chunks = VP_MAP_OF(vp_chunk);
  world->obstacle_overlays = VP_MAP_OF(vp_chunk);
  world->declined = VP_MAP_OF(vp_entry);
  world->pinned = VP_MAP_OF(vp_entry);
  world->round = 1;
  world->owned.previous = &world->owned;
  world->owned.next = &world->owned;

  if (def->threads > 0) {
    world->monitor = vp_monitor_create(&world->memory);
    if (!world->monitor) {
      return false;
    }
  }
  return vp_symbols_init(&world->memory, &world->symbols) && vp_materials_init(world);
}

static void free_chunks(vp_world *world, vp_map *chunks) {
  uint32_t cursor = 0;
  for (vp_chunk *chunk = vp_map_next(chunks, &cursor); chunk; chunk = vp_map_next(chunks, &cursor)) {
    vp_chunk_drop(chunk, world);
  }
  vp_map_free(&world->memory, chunks);
}

static void free_world_contents(vp_world *world) {
  vp_memory *memory = &world->memory;
  free_chunks(world, &world->chunks);
  free_chunks(world, &world->obstacle_overlays);
  vp_features_free(world);
  vp_materials_free(world);
  vp_symbols_free(memory, &world->symbols);
  vp_map_free(memory, &world->declined);
  vp_map_free(memory, &world->pinned);
  VP_DISCARD(memory, world->pins);
  for (uint32_t i = 0; i < world->loading.count; i++) {
    vp_chunk_data_release(memory, world->loading.items[i].edits);
  }
  VP_DISCARD(memory, world->loading);
  VP_DISCARD(memory, world->wanted);
  vp_monitor_destroy(memory, world->monitor);
}

static const vp_hierarchy_hooks HIERARCHY_HOOKS = {.free_cluster = vp_cluster_free,
                                                   .drop_reach_index = vp_reach_index_drop,
                                                   .cells_changed = vp_reach_index_invalidate};

vp_world *vp_world_create(const vp_world_def *def) {
  if (def->threads > VP_MAX_THREADS) {
    return NULL;
  }
  /* The world holds its own allocator, so the first allocation is counted in another, and carried over. */
  vp_memory memory;
  vp_memory_init(&memory, def->allocate, def->allocator_context);
  vp_world *world = vp_alloc_zero(&memory, sizeof(vp_engine));
  if (!world) {
    return NULL;
  }
  vp_memory_init(&world->memory, def->allocate, def->allocator_context);
  atomic_store(&world->memory.used, vp_memory_used(&memory));
  if (init_world(world, def) && vp_graph_create(world, &HIERARCHY_HOOKS) && vp_jobs_create(world, def->threads)) {
    return world;
  }
  vp_world_destroy(world);
  return NULL;
}

void vp_world_destroy(vp_world *world) {
  if (!world) {
    return;
  }
  vp_jobs_stop(world);
  /* The newest come first, so agents and journeys outlive what was made from them. */
  while (world->owned.next != &world->owned) {
    world->owned.next->destroy(world->owned.next);
  }
  vp_jobs_destroy(world);
  VP_DISCARD(&world->memory, vp_engine_of(world)->fields);
  VP_DISCARD(&world->memory, vp_engine_of(world)->retired);
  vp_workspace_pool_free(&world->memory, &vp_engine_of(world)->workspaces);
  vp_graph_destroy(world);
  free_world_contents(world);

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
                    .jobs = vp_jobs_count(world) + vp_fields_waiting(world)};
  vp_unlock(world);
  return stats;
}
