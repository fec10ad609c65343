#include "search/tile_set.h"

#include <string.h>

#include "base/status.h"
#include "base/tuning.h"
#include "tile/cache.h"

/* Whoever fetches a tile nearly always asks for a cell's region next, and then for that region's cluster. */
static void prefetch_regions(const vp_tile *tile) {
  const vp_regions *regions = vp_known_regions(tile);
  if (regions) {
    vp_prefetch_all(regions, (size_t)VP_PREFETCHED_REGION_LINES * VP_CACHE_LINE_BYTES);
  }
}

/* Takes over the caller's reference to the tile. NULL without memory, and then the set is as it was. */
static vp_search_tile *append(vp_memory *memory, vp_tile_set *set, vp_pos corner, vp_tile *tile) {
  if (!VP_RESERVE(memory, set->list, (size_t)set->list.count + 1)) {
    return NULL;
  }
  vp_search_tile *search_tile = vp_arena_take(memory, &set->arena, sizeof *search_tile);
  if (!search_tile || !vp_index_add(memory, &set->by_corner, vp_hash_pos(corner), set->list.count)) {
    return NULL;
  }

  memset(search_tile, 0, offsetof(vp_search_tile, near));
  search_tile->corner = corner;
  search_tile->serial = tile->serial;
  search_tile->tile = tile;
  set->list.items[set->list.count++] = search_tile;
  return search_tile;
}

static size_t bytes_held(const vp_world *world, const vp_tile *tile) {
  if (!tile || !world->budget || tile->shared) {
    return 0;
  }
  return vp_alloc_size(tile) * (vp_tile_is_volume(tile) ? 1 : VP_HELD_TILE_FACTOR);
}

vp_status vp_tile_set_add(vp_tile_set *set, vp_run_context *run_context, vp_pos chunk, vp_search_tile **search_tile) {
  VP_ASSERT(!vp_tile_set_find(set, chunk));
  vp_world *world = run_context->build.profile->world;

  vp_tile *tile;
  VP_TRY(vp_tile_get(&run_context->build, chunk, set->backward, &tile));
  prefetch_regions(tile);
  *search_tile = append(&world->memory, set, vp_corner_of(chunk), tile);
  if (!*search_tile) {
    vp_tile_release(&world->memory, tile);
    return VP_NO_MEMORY;
  }

  (*search_tile)->private_since = run_context->build.assumption ? run_context->build.private_since : 0;
  set->held_bytes += bytes_held(world, tile);
  return vp_check_time(run_context);
}

void vp_tile_set_let_go(vp_tile_set *set, vp_world *world, vp_search_tile *search_tile) {
  size_t bytes = bytes_held(world, search_tile->tile);
  set->held_bytes -= bytes < set->held_bytes ? bytes : set->held_bytes;
  vp_tile_release(&world->memory, search_tile->tile);
  search_tile->tile = NULL;
  search_tile->regions = NULL;
}

void vp_tile_set_replace(vp_tile_set *set, vp_world *world, vp_search_tile *search_tile, vp_tile *tile) {
  vp_tile_set_let_go(set, world, search_tile);
  search_tile->tile = tile;
  search_tile->serial = tile->serial;
  search_tile->regions = vp_known_regions(tile);
  set->held_bytes += bytes_held(world, tile);
}

bool vp_search_tile_is_current(const vp_tile_set *set, const vp_profile *profile, const vp_search_tile *search_tile) {
  if (search_tile->private_since) {
    vp_box cells = vp_cells_near_tile(&profile->rules, vp_chunk_of(search_tile->corner), set->backward);
    return !vp_cells_changed_since(profile->world, cells, search_tile->private_since - 1);
  }
  const vp_tile *valid = vp_tile_if_valid(profile, vp_chunk_of(search_tile->corner), set->backward);
  return search_tile->tile ? valid == search_tile->tile : valid && valid->serial == search_tile->serial;
}

bool vp_tile_set_is_current(const vp_tile_set *set, vp_profile *profile) {
  bool current = true;
  vp_lock(profile->world);
  for (uint32_t i = 0; current && i < set->list.count; i++) {
    current = vp_search_tile_is_current(set, profile, set->list.items[i]);
  }
  vp_unlock(profile->world);
  return current;
}

void vp_tile_set_clear(vp_memory *memory, vp_tile_set *set) {
  for (uint32_t i = 0; i < set->list.count; i++) {
    vp_tile_release(memory, set->list.items[i]->tile);
  }
  set->list.count = 0;
  set->held_bytes = 0;
  vp_index_clear(memory, &set->by_corner);
  vp_arena_reset(&set->arena);
}

void vp_tile_set_free(vp_memory *memory, vp_tile_set *set) {
  vp_tile_set_clear(memory, set);
  VP_DISCARD(memory, set->list);
  vp_index_free(memory, &set->by_corner);
  vp_arena_free(memory, &set->arena);
}
