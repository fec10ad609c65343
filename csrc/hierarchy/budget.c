#include "hierarchy/budget.h"

#include "base/status.h"
#include "base/tuning.h"
#include "hierarchy/reach_index.h"
#include "tile/agent.h"
#include "world/eviction.h"

/* Each profile has a cache of forward tiles and one of backward tiles. All are numbered together, and that number is
 * the `owner` of a candidate for eviction. */
enum { CACHES_PER_PROFILE = 2 };

static uint32_t cache_count(const vp_graph *graph) {
  return CACHES_PER_PROFILE * graph->profiles.count;
}

static vp_profile *profile_of(const vp_graph *graph, uint32_t owner) {
  return graph->profiles.items[owner / CACHES_PER_PROFILE];
}

static bool is_backward(uint32_t owner) {
  return owner % CACHES_PER_PROFILE != 0;
}

static vp_map *cache_of(const vp_graph *graph, uint32_t owner) {
  return &profile_of(graph, owner)->tiles[is_backward(owner)];
}

static bool is_above(const vp_world *world, size_t target) {
  return vp_memory_used(&world->memory) > target;
}

static bool is_held_by_search(const vp_graph *graph, uint32_t owner, const vp_tile_entry *cached) {
  if (cached->tile->shared) {
    return false;
  }

  /* The caches and the reach indexes of all siblings may hold it too. */
  uint32_t others = atomic_load_explicit(&cached->tile->refs, memory_order_acquire) - cached->tile->entry_refs;
  for (uint32_t i = 0; others > 0 && i < graph->profiles.count; i++) {
    if (vp_reach_index_holds(graph->profiles.items[i], is_backward(owner), cached->entry.key, cached->tile)) {
      others--;
    }
  }
  return others > 0;
}

/* ---- Sampling ---- */

/* The `owner` of a chunk. */
#define OWNED_BY_WORLD UINT32_MAX

/* What may be evicted. */
typedef struct {
  uint32_t least_age;
  bool takes_chunks;
} eviction_rule;

typedef struct {
  vp_world *world;
  eviction_rule rule;
  VP_ARRAY(vp_eviction_candidate) candidates;
} sample;

static uint32_t slots_sampled(const vp_map *map) {
  return map->capacity < VP_EVICTION_SAMPLE_SLOTS ? map->capacity : VP_EVICTION_SAMPLE_SLOTS;
}

/* NULL for a free slot. The keys are hashed, so the slots that follow the cursor are a random sample. */
static void *sampled_entry(const vp_world *world, const vp_map *map, uint32_t index) {
  vp_entry *entry = vp_map_slot(map, (world->graph->eviction_cursor + index) & (map->capacity - 1));
  return entry->value ? entry : NULL;
}

/* Without memory it is left out. */
static void add_candidate(sample *taken, vp_pos key, uint32_t last_use, uint32_t owner) {
  vp_eviction_candidate candidate = {.key = key, .age = taken->world->use_clock - last_use, .owner = owner};
  if (candidate.age >= taken->rule.least_age) {
    (void)VP_PUSH(&taken->world->memory, taken->candidates, candidate);
  }
}

/* A previous tile serves only if an edit is undone, so it goes as soon as it is met. */
static void sample_tiles(sample *taken, uint32_t owner) {
  vp_world *world = taken->world;
  const vp_map *cache = cache_of(world->graph, owner);
  for (uint32_t i = 0; i < slots_sampled(cache); i++) {
    vp_tile_entry *cached = sampled_entry(world, cache, i);
    if (cached) {
      vp_tile_release_from_entry(&world->memory, cached->previous);
      cached->previous = NULL;
      add_candidate(taken, cached->entry.key, cached->last_use, owner);
    }
  }
}

static void sample_chunks(sample *taken) {
  vp_world *world = taken->world;
  for (uint32_t i = 0; i < slots_sampled(&world->chunks); i++) {
    const vp_chunk *chunk = sampled_entry(world, &world->chunks, i);
    if (chunk && vp_chunk_is_reloadable(world, chunk)) {
      add_candidate(taken, chunk->entry.key, chunk->last_use, OWNED_BY_WORLD);
    }
  }
}

/* The oldest come first. */
static void take_sample(sample *taken) {
  vp_graph *graph = taken->world->graph;
  taken->candidates.count = 0;
  for (uint32_t owner = 0; owner < cache_count(graph); owner++) {
    sample_tiles(taken, owner);
  }
  if (taken->rule.takes_chunks) {
    sample_chunks(taken);
  }
  graph->eviction_cursor += VP_EVICTION_SAMPLE_SLOTS;
  if (taken->candidates.count > 0) {
    vp_sort_oldest_first(taken->candidates.items, taken->candidates.count);
  }
}

/* ---- Evicting ---- */

/* False if a search holds it, since evicting it would then free nothing. */
static bool evict_tile(vp_world *world, const vp_eviction_candidate *candidate) {
  vp_profile *profile = profile_of(world->graph, candidate->owner);
  vp_map *cache = cache_of(world->graph, candidate->owner);
  vp_tile_entry *cached = vp_map_find(cache, candidate->key);
  VP_ASSERT(cached);
  if (is_held_by_search(world->graph, candidate->owner, cached)) {
    return false;
  }
  vp_reach_index_detach(profile, is_backward(candidate->owner), candidate->key);

  /* What was built on the tile may no longer be followed, and whoever still holds a shared tile would not hear of a
   * later change to this chunk. */
  profile->invalidations++;
  *vp_column_stamp_of_chunk(profile, candidate->key) = profile->invalidations;

  vp_tile_entry_release(&world->memory, cached);
  vp_map_remove(cache, cached);
  return true;
}

static bool evict(vp_world *world, const vp_eviction_candidate *candidate) {
  if (candidate->owner != OWNED_BY_WORLD) {
    return evict_tile(world, candidate);
  }
  vp_evict_chunk(world, vp_map_find(&world->chunks, candidate->key));
  return true;
}

/* Gives whether anything was evicted. */
static bool evict_oldest_of_sample(const sample *taken, size_t target) {
  vp_world *world = taken->world;
  uint32_t most = taken->candidates.count / VP_EVICTION_SAMPLE_SHARE + 1;
  uint32_t evicted = 0;
  for (uint32_t i = 0; i < taken->candidates.count && evicted < most && is_above(world, target); i++) {
    if (evict(world, &taken->candidates.items[i])) {
      world->graph->eviction_age = taken->candidates.items[i].age + 1;
      evicted++;
    }
  }
  return evicted > 0;
}

static uint32_t largest_capacity(const vp_world *world) {
  uint32_t largest = world->chunks.capacity;
  for (uint32_t owner = 0; owner < cache_count(world->graph); owner++) {
    uint32_t capacity = cache_of(world->graph, owner)->capacity;
    largest = capacity > largest ? capacity : largest;
  }
  return largest;
}

/* Evicts until the world's memory is down to the target, or the cursor has gone round every table in vain. */
static vp_status evict_oldest(vp_world *world, vp_trim_limit limit, eviction_rule rule) {
  vp_graph *graph = world->graph;
  sample taken = {.world = world, .rule = rule};
  bool is_late = false;
  while (is_above(world, limit.target) && graph->slots_in_vain < largest_capacity(world) && !is_late) {
    take_sample(&taken);
    bool has_evicted = evict_oldest_of_sample(&taken, limit.target);
    graph->slots_in_vain = has_evicted ? 0 : graph->slots_in_vain + VP_EVICTION_SAMPLE_SLOTS;
    is_late = vp_trim_is_late(limit);
  }
  VP_DISCARD(&world->memory, taken.candidates);
  if (is_above(world, limit.target) && graph->slots_in_vain < largest_capacity(world) && is_late) {
    return VP_PENDING;
  }

  graph->slots_in_vain = 0;
  vp_map_shrink(&world->memory, &world->chunks);
  for (uint32_t owner = 0; owner < cache_count(world->graph); owner++) {
    vp_map_shrink(&world->memory, cache_of(world->graph, owner));
  }
  return VP_OK;
}

/* Drops reach indexes, the largest first, until together they take no more than `most` bytes. */
static void drop_reach_indexes(const vp_graph *graph, size_t most) {
  for (;;) {
    vp_profile *largest = NULL;
    size_t total = 0;
    for (uint32_t i = 0; i < graph->profiles.count; i++) {
      vp_profile *profile = graph->profiles.items[i];
      total += vp_reach_index_size(profile);
      if (!largest || vp_reach_index_size(profile) > vp_reach_index_size(largest)) {
        largest = profile;
      }
    }
    if (total <= most) {
      return;
    }
    vp_reach_index_drop(largest);
  }
}

vp_status vp_evict_unused(vp_world *world, double deadline) {
  vp_trim_limit limit = {world->budget - world->budget / VP_BUDGET_LEAST_SLACK_DIVISOR, deadline};
  vp_drop_idle_profiles(world, 0);
  drop_reach_indexes(world->graph, world->budget / VP_BUDGET_REACH_DIVISOR);
  VP_TRY(evict_oldest(world, limit, (eviction_rule){.least_age = VP_AGE_OF_UNUSED, .takes_chunks = true}));
  return is_above(world, limit.target) ? VP_NOT_FOUND : VP_OK;
}

static size_t target_with_slack(const vp_world *world) {
  return world->budget - world->budget / VP_BUDGET_SLACK_DIVISOR;
}

/* VP_PENDING if more could go. */
static vp_status drop_chunks(vp_world *world, vp_trim_limit limit, uint32_t spared) {
  uint32_t before = world->chunks.count;
  if (is_above(world, limit.target)) {
    vp_drop_reloadable(world, limit, spared);
  }
  bool was_stopped = before - world->chunks.count >= VP_EVICTIONS_BETWEEN_CHECKS && vp_trim_is_late(limit);
  return was_stopped && is_above(world, limit.target) ? VP_PENDING : VP_OK;
}

/* A job would have to learn it all again, and might never get to the end. */
static bool serves_paused_build(const vp_world *world) {
  const vp_cell_memos *memos = &world->graph->scratch.memos;
  return world->searches_running > 0 && memos->count > 0 && memos->items[0]->has_paused_build;
}

vp_status vp_evict_recent(vp_world *world, double deadline) {
  vp_trim_limit limit = {target_with_slack(world), deadline};

  /* The newest tiles outlast the cells that a load can give again, since searches run on them without any cells. */
  VP_TRY(drop_chunks(world, limit, VP_CHUNKS_BEFORE_SCRATCH));
  if (is_above(world, limit.target) && !serves_paused_build(world)) {
    vp_build_scratch_free(&world->memory, &world->graph->scratch);
  }
  VP_TRY(drop_chunks(world, limit, VP_CHUNKS_DROPPED_LAST));
  VP_TRY(evict_oldest(world, limit, (eviction_rule){0}));
  if (is_above(world, limit.target)) {
    drop_reach_indexes(world->graph, 0);
  }
  /* The newest cells go only for the budget itself, and not for the slack below it. */
  return vp_world_over_budget(world) ? drop_chunks(world, limit, 0) : VP_OK;
}

uint32_t vp_list_to_store(vp_world *world, vp_pos *to_store, uint32_t capacity) {
  return vp_world_over_budget(world) ? vp_list_storable(world, target_with_slack(world), to_store, capacity) : 0;
}
