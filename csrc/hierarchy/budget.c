#include "hierarchy/budget.h"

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

/* A tile that many chunks share outlives its entry, and one that siblings share goes with the last of theirs. */
static size_t freed_by_evicting(const vp_tile_entry *cached) {
  return cached->tile->shared || cached->tile->entry_refs > 1 ? sizeof *cached : vp_tile_size(cached->tile);
}

/* The entry's part of what evicting every entry would free. */
static size_t share_of(const vp_tile_entry *cached) {
  return cached->tile->shared ? sizeof *cached : vp_tile_size(cached->tile) / cached->tile->entry_refs;
}

typedef struct {
  vp_eviction_candidate *items;
  uint32_t count;
  size_t bytes; /* that evicting them all would free */
} candidate_list;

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

/* A tile that a search holds is left out, since evicting it would free nothing. */
static void add_candidates(vp_world *world, uint32_t owner, candidate_list *candidates) {
  const vp_map *cache = cache_of(world->graph, owner);
  uint32_t cursor = 0;
  for (vp_tile_entry *cached = vp_map_next(cache, &cursor); cached; cached = vp_map_next(cache, &cursor)) {
    if (!is_held_by_search(world->graph, owner, cached)) {
      candidates->items[candidates->count++] =
          (vp_eviction_candidate){.key = cached->entry.key, .age = world->use_clock - cached->last_use, .owner = owner};
      candidates->bytes += share_of(cached);
    }
  }
}

/* Oldest first. The list is empty without memory. */
static candidate_list list_candidates(vp_world *world) {
  size_t tile_count = 0;
  for (uint32_t owner = 0; owner < cache_count(world->graph); owner++) {
    tile_count += cache_of(world->graph, owner)->count;
  }

  candidate_list candidates = {.items = vp_alloc(&world->memory, tile_count * sizeof(vp_eviction_candidate))};
  if (!candidates.items) {
    return candidates;
  }
  for (uint32_t owner = 0; owner < cache_count(world->graph); owner++) {
    add_candidates(world, owner, &candidates);
  }
  vp_sort_oldest_first(candidates.items, candidates.count);
  return candidates;
}

/* Gives the bytes that this frees. */
static size_t evict_tile(vp_world *world, const vp_eviction_candidate *candidate) {
  vp_profile *profile = profile_of(world->graph, candidate->owner);
  vp_map *cache = cache_of(world->graph, candidate->owner);
  vp_tile_entry *cached = vp_map_find(cache, candidate->key);
  VP_ASSERT(cached);
  vp_reach_index_detach(profile, is_backward(candidate->owner), candidate->key);

  /* What was built on the tile may no longer be followed, and whoever still holds a shared tile would not hear of a
   * later change to this chunk. */
  profile->invalidations++;
  vp_pos corner = vp_corner_of(candidate->key);
  *vp_column_stamp(profile, corner.x >> VP_COLUMN_BITS, corner.z >> VP_COLUMN_BITS) = profile->invalidations;

  size_t freed = freed_by_evicting(cached);
  vp_tile_entry_release(&world->memory, cached);
  vp_map_remove(cache, cached);
  return freed;
}

/* Evicts until the world's memory is down to `target` bytes, or the tiles that could be evicted are down to `keep`. */
static void evict_tiles(vp_world *world, size_t target, size_t keep) {
  if (!is_above(world, target)) {
    return;
  }

  candidate_list candidates = list_candidates(world);
  size_t target_with_list = target + vp_alloc_size(candidates.items);
  size_t freed = 0;
  for (uint32_t i = 0; i < candidates.count; i++) {
    if (freed + keep >= candidates.bytes || !is_above(world, target_with_list)) {
      break;
    }
    freed += evict_tile(world, &candidates.items[i]);
  }
  vp_free(&world->memory, candidates.items);

  for (uint32_t owner = 0; owner < cache_count(world->graph); owner++) {
    vp_map_shrink(&world->memory, cache_of(world->graph, owner));
  }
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

/* They serve only if an edit is undone. */
static void drop_previous_tiles(vp_world *world) {
  for (uint32_t owner = 0; owner < cache_count(world->graph); owner++) {
    const vp_map *cache = cache_of(world->graph, owner);
    uint32_t cursor = 0;
    for (vp_tile_entry *cached = vp_map_next(cache, &cursor); cached; cached = vp_map_next(cache, &cursor)) {
      vp_tile_release_from_entry(&world->memory, cached->previous);
      cached->previous = NULL;
    }
  }
}

uint32_t vp_trim_to_budget(vp_world *world, vp_pos *to_store, uint32_t capacity) {
  size_t target = world->budget - world->budget / VP_BUDGET_SLACK_DIVISOR;

  vp_drop_idle_profiles(world, 0);
  drop_reach_indexes(world->graph, world->budget / VP_BUDGET_REACH_DIVISOR);

  /* If that is enough for now, nothing that is in use need go. */
  drop_previous_tiles(world);
  if (!is_above(world, world->budget - world->budget / VP_BUDGET_LEAST_SLACK_DIVISOR)) {
    return 0;
  }

  /* The newest tiles outlast the cells that a load can give again, since searches run on them without any cells. */
  if (world->loads) {
    evict_tiles(world, target, world->budget / VP_BUDGET_WORKING_SET_DIVISOR);
  }
  if (is_above(world, target)) {
    vp_drop_reloadable(world, target, VP_CHUNKS_BEFORE_SCRATCH);
  }
  if (is_above(world, target)) {
    vp_build_scratch_free(&world->memory, &world->graph->scratch);
  }
  if (is_above(world, target)) {
    vp_drop_reloadable(world, target, VP_CHUNKS_DROPPED_LAST);
  }
  evict_tiles(world, target, 0);
  if (is_above(world, target)) {
    drop_reach_indexes(world->graph, 0);
  }
  /* The newest cells go only for the budget itself, and not for the slack below it. */
  if (vp_world_over_budget(world)) {
    vp_drop_reloadable(world, target, 0);
  }

  return vp_world_over_budget(world) ? vp_list_storable(world, target, to_store, capacity) : 0;
}
