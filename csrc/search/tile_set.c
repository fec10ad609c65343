#include "search/tile_set.h"

#include <string.h>

#include "base/status.h"
#include "tile/cache.h"

enum { FEWEST_PLACES = 128, MOST_PLACES_KEPT = 1 << 12 };

static bool grow_table(vp_memory *memory, vp_tile_set *tile_set) {
  uint32_t places = tile_set->table ? 4 * (tile_set->mask + 1) : FEWEST_PLACES;
  vp_search_tile **table = vp_alloc_zero(memory, places * sizeof(vp_search_tile *));
  if (!table) {
    return false;
  }
  vp_free(memory, (void *)tile_set->table);
  tile_set->table = table, tile_set->mask = places - 1;
  for (uint32_t i = 0; i < tile_set->list.count; i++) {
    vp_search_tile *search_tile = tile_set->list.items[i];
    vp_search_tile **place = vp_tile_set_place(tile_set, search_tile->corner);
    *place = search_tile, search_tile->place = (uint32_t)(place - table);
  }
  return true;
}

vp_status vp_tile_set_add(vp_tile_set *tile_set, vp_run_context *run_context, vp_pos chunk,
                          vp_search_tile **search_tile) {
  vp_memory *memory = &run_context->build.profile->world->memory;
  vp_search_tile *fresh = NULL;
  vp_tile *tile;
  VP_TRY(vp_tile_get(&run_context->build, chunk, tile_set->backward, &tile));
  if ((2 * tile_set->list.count < tile_set->mask || grow_table(memory, tile_set)) &&
      VP_RESERVE(memory, tile_set->list, (size_t)tile_set->list.count + 1)) {
    fresh = vp_arena_take(memory, &tile_set->arena, sizeof *fresh);
  }
  if (!fresh) {
    vp_tile_release(memory, tile);
    return VP_NO_MEMORY;
  }
  vp_search_tile **place = vp_tile_set_place(tile_set, vp_corner_of(chunk));
  /* In parts, which compilers clear with a few stores rather than a slow string instruction. */
  memset(fresh, 0, offsetof(vp_search_tile, near));
  for (int z = 0; z < 3; z++) {
    memset((void *)&fresh->near[(size_t)9 * z], 0, 9 * sizeof(vp_search_tile *));
  }
  fresh->corner = vp_corner_of(chunk);
  fresh->serial = tile->serial;
  fresh->tile = tile;
  fresh->place = (uint32_t)(place - tile_set->table);
  *search_tile = *place = tile_set->list.items[tile_set->list.count++] = fresh->near[13] = fresh;
  /* Regions and clusters come to about three times their tile. */
  if (run_context->build.profile->world->budget && !tile->shared) {
    tile_set->held += vp_alloc_size(tile) * (tile->box_masks ? 1 : 4);
  }
  return vp_check_time(run_context);
}

bool vp_tile_set_current(const vp_tile_set *tile_set, vp_profile *profile) {
  bool current = true;
  vp_lock(profile->world);
  for (uint32_t i = 0; current && i < tile_set->list.count; i++) {
    const vp_search_tile *search_tile = tile_set->list.items[i];
    current = vp_tile_if_valid(profile, vp_chunk_of(search_tile->corner), tile_set->backward) == search_tile->tile;
  }
  vp_unlock(profile->world);
  return current;
}

static void free_table(vp_memory *memory, vp_tile_set *tile_set) {
  vp_free(memory, (void *)tile_set->table);
  tile_set->table = NULL, tile_set->mask = 0;
}

void vp_tile_set_empty(vp_memory *memory, vp_tile_set *tile_set) {
  for (uint32_t i = 0; i < tile_set->list.count; i++) {
    tile_set->table[tile_set->list.items[i]->place] = NULL;
    vp_tile_release(memory, tile_set->list.items[i]->tile);
  }
  if (tile_set->mask >= MOST_PLACES_KEPT) {
    free_table(memory, tile_set);
  }
  tile_set->list.count = 0;
  tile_set->held = 0;
  vp_arena_reset(&tile_set->arena);
}

void vp_tile_set_free(vp_memory *memory, vp_tile_set *tile_set) {
  vp_tile_set_empty(memory, tile_set);
  free_table(memory, tile_set);
  VP_DISCARD(memory, tile_set->list);
  vp_arena_free(memory, &tile_set->arena);
}
