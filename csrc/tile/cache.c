#include "tile/cache.h"

#include "tile/discounts.h"
#include "tile/tile_build.h"
#include "world/chunks.h"

/* ---- Looking up and building ---- */

vp_traits *vp_profile_traits(vp_profile *profile) {
  vp_lock(profile->world);
  vp_traits *traits = profile->traits;
  vp_retain(&traits->refs);
  vp_unlock(profile->world);
  return traits;
}

/* With the lock held: marks the entry as just used, and retains its tile for the caller. */
static vp_tile *use_entry(vp_world *world, vp_tile_entry *cached) {
  VP_ASSERT(cached->tile);
  world->use_clock++;
  cached->last_use = world->use_clock;
  vp_retain(&cached->tile->refs);
  return cached->tile;
}

vp_tile *vp_tile_peek(vp_profile *profile, vp_pos chunk, bool backward) {
  vp_tile *tile = NULL;
  vp_lock(profile->world);
  vp_tile_entry *cached = vp_map_find(&profile->tiles[backward], chunk);
  if (cached && cached->entry.value == VP_CACHED_VALID) {
    tile = use_entry(profile->world, cached);
  }
  vp_unlock(profile->world);
  return tile;
}

/* A chunk that was declined when the tile was built is asked for again in each later query. */
static vp_status want_unknown_chunks(vp_build_context *context, const vp_tile *tile) {
  vp_world *world = context->profile->world;
  bool failed = false;
  context->wanted->count = 0;

  vp_lock(world);
  for (uint32_t i = 0; i < tile->unknown_chunk_count && !failed; i++) {
    vp_pos pos = tile->unknown_chunks[i];
    const vp_chunk *chunk = vp_map_find(&world->chunks, pos);
    if (!vp_chunk_is(chunk, VP_CHUNK_STORED) && vp_chunk_askable(world, pos, chunk, context->round)) {
      failed = !VP_PUSH(&world->memory, *context->wanted, (vp_want){vp_corner_of(pos), false});
    }
  }
  vp_unlock(world);

  if (failed) {
    return VP_NO_MEMORY;
  }
  return context->wanted->count > 0 ? VP_NEEDS_CHUNKS : VP_OK;
}

/* Makes the entry hold a tile equal to `built`, an older one if it can. It takes over the reference to `built`, and
 * gives the tile that is left over, or NULL. */
static vp_tile *update_entry(vp_tile_entry *cached, vp_tile *built) {
  /* An entry is already valid if another thread has built the tile first. */
  if (cached->tile && (cached->entry.value == VP_CACHED_VALID || vp_tiles_equal(cached->tile, built))) {
    return built;
  }

  vp_tile *older = cached->previous;
  cached->previous = cached->tile;
  if (older && vp_tiles_equal(older, built)) {
    cached->tile = older;
    return built;
  }
  cached->tile = built;
  return older;
}

/* With the lock held: the chunk's entry, which has no tile yet if it is new. NULL without memory. */
static vp_tile_entry *find_or_add_entry(vp_profile *profile, vp_pos chunk, bool backward) {
  vp_map *tiles = &profile->tiles[backward];
  vp_tile_entry *cached = vp_map_find(tiles, chunk);
  return cached ? cached : vp_map_add(&profile->world->memory, tiles, chunk, VP_CACHED_STALE);
}

/* With the lock held: whether the materials and the chunks that a build read are still as it saw them. */
static bool build_is_current(const vp_world *world, const vp_traits *traits, const vp_view *view) {
  return traits->redefinitions == world->redefinitions && traits->count >= world->materials_in_use &&
         vp_view_current(view);
}

/* Caches a tile that has just been built, and may exchange *tile for an equal one. A tile that an edit has overtaken,
 * or that there is no memory to cache, still serves the caller. */
static void publish(vp_build_context *context, const vp_traits *traits, vp_pos chunk, bool backward, vp_tile **tile) {
  vp_profile *profile = context->profile;
  vp_world *world = profile->world;
  vp_tile_entry *cached = NULL;
  vp_tile *left_over = NULL;

  vp_lock(world);
  world->graph->builds++;
  if (build_is_current(world, traits, &context->scratch->view)) {
    cached = find_or_add_entry(profile, chunk, backward);
  }
  if (cached) {
    left_over = update_entry(cached, *tile);
    cached->entry.value = VP_CACHED_VALID;
    *tile = use_entry(world, cached);
  } else {
    profile->invalidations++;
  }
  vp_unlock(world);

  vp_tile_release(&world->memory, left_over);
}

static vp_status build_and_publish(vp_build_context *context, vp_pos chunk, bool backward, vp_tile **tile) {
  vp_memory *memory = &context->profile->world->memory;
  vp_view *view = &context->scratch->view;
  vp_traits *traits = vp_profile_traits(context->profile);

  vp_status status = vp_tile_build(context, traits, chunk, backward, tile);
  context->builds++;
  if (status == VP_OK) {
    publish(context, traits, chunk, backward, tile);
  } else if (status == VP_NEEDS_CHUNKS) {
    status = vp_wants_copy(memory, context->wanted, &view->wanted);
  }

  vp_view_close(view);
  vp_traits_release(memory, traits);
  return status;
}

vp_status vp_tile_get(vp_build_context *context, vp_pos chunk, bool backward, vp_tile **tile) {
  *tile = vp_tile_peek(context->profile, chunk, backward);
  if (!*tile) {
    return build_and_publish(context, chunk, backward, tile);
  }
  if ((*tile)->unknown_chunk_count == 0) {
    return VP_OK;
  }

  vp_status status = want_unknown_chunks(context, *tile);
  if (status != VP_OK) {
    vp_tile_release(&context->profile->world->memory, *tile);
  }
  return status;
}

/* ---- Invalidating ---- */

typedef struct {
  vp_profile *profile;
  vp_box cells;
  vp_change_kind kind;
  bool backward;
  bool reached_valid_tile;
} invalidation;

static bool any_material_is(const vp_traits *traits, uint32_t flag) {
  return traits->any_flags >> flag & 1;
}

static bool reaches_entry(const invalidation *change, const vp_tile_entry *cached) {
  const vp_tile *tile = cached->tile;
  bool is_load = change->kind == VP_CHANGED_LOADED;
  if (is_load && !tile->read_absent_chunk) {
    return false;
  }

  vp_box cells_read = vp_box_grow(vp_chunk_box(cached->entry.key), tile->reach);
  if (!vp_boxes_overlap(cells_read, change->cells)) {
    return false;
  }

  /* A shared tile stands for chunks that no absent chunk could change, unless that brings shapes or prices. */
  if (is_load && tile->shared) {
    const vp_traits *traits = change->profile->traits;
    return any_material_is(traits, VP_TRAIT_NEEDS_CELL_EVAL) || any_material_is(traits, VP_TRAIT_PRICED);
  }
  return true;
}

/* For vp_map_remove_if(), which removes the entry if this gives true. */
static bool invalidate_entry(void *entry, void *context) {
  vp_tile_entry *cached = entry;
  invalidation *change = context;
  vp_profile *profile = change->profile;
  if (!reaches_entry(change, cached)) {
    return false;
  }

  if (cached->entry.value == VP_CACHED_VALID) {
    /* The count itself is raised once, after the sweep. */
    vp_pos corner = vp_corner_of(cached->entry.key);
    *vp_column_stamp(profile, corner.x >> VP_COLUMN_BITS, corner.z >> VP_COLUMN_BITS) = profile->invalidations + 1;
    if (!change->backward) {
      profile->world->graph->hooks->tile_invalidated(profile, cached->entry.key);
    }
    cached->entry.value = VP_CACHED_STALE;
    change->reached_valid_tile = true;
  }

  /* A stale tile is kept for reuse only after an edit or a load. */
  if (change->kind != VP_CHANGED_BOX) {
    return false;
  }
  vp_tile_entry_release(&profile->world->memory, cached);
  return true;
}

/* The cells, relative to a tile's own, that can matter to any tile of the profile. Among cubes those are only what its
 * program reads, and the floor that prices a move. */
static vp_box widest_reach(const vp_profile *profile, bool backward) {
  const vp_rules *rules = &profile->rules;
  const vp_traits *traits = profile->traits;
  const vp_box with_floor = {{0, -1, 0}, {0, 0, 0}};

  bool may_have_shapes =
      !vp_traits_current(traits, profile->world) || any_material_is(traits, VP_TRAIT_NEEDS_CELL_EVAL);
  if (may_have_shapes) {
    vp_box ends = vp_box_grow(rules->move_reach, with_floor);
    return vp_box_grow(backward ? vp_box_mirror(ends) : ends, rules->end_reach);
  }

  vp_box reach = profile->program.reaches[backward];
  return any_material_is(traits, VP_TRAIT_PRICED) ? vp_box_grow(reach, with_floor) : reach;
}

static void invalidate(vp_profile *profile, vp_box cells, vp_change_kind kind) {
  invalidation change = {.profile = profile, .cells = cells, .kind = kind};
  for (int backward = 0; backward < 2; backward++) {
    change.backward = backward;
    vp_box readers = vp_box_grow(cells, vp_box_mirror(widest_reach(profile, backward)));
    vp_map_remove_if(&profile->tiles[backward], vp_box_chunks(readers), invalidate_entry, &change);
  }
  if (change.reached_valid_tile) {
    profile->invalidations++;
  }
}

static void free_entries(vp_memory *memory, vp_map *tiles) {
  uint32_t cursor = 0;
  for (vp_tile_entry *cached = vp_map_next(tiles, &cursor); cached; cached = vp_map_next(tiles, &cursor)) {
    vp_tile_entry_release(memory, cached);
  }
  vp_map_free(memory, tiles);
}

void vp_profile_forget_tiles(vp_profile *profile) {
  vp_memory *memory = &profile->world->memory;
  free_entries(memory, &profile->tiles[0]);
  free_entries(memory, &profile->tiles[1]);
  for (int i = 0; i < VP_SHARED_TILES; i++) {
    vp_tile_release(memory, profile->shared[i]);
    profile->shared[i] = NULL;
  }
  vp_discounts_forget(profile);
  profile->invalidations++;
  profile->world->graph->hooks->drop_reach_index(profile);
}

/* The box around those cells of an edit that the profile's rules can tell from what was there before. */
static vp_box relevant_part(const vp_traits *traits, const vp_change *change) {
  if (!change->before.cells && !change->after.cells) {
    return vp_traits_alike(traits, change->before.uniform, change->after.uniform) ? vp_no_box() : change->box;
  }

  vp_box part = vp_no_box();
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    vp_material before[VP_CHUNK];
    vp_material after[VP_CHUNK];
    vp_chunk_data_unpack_row(change->before, row, before);
    vp_chunk_data_unpack_row(change->after, row, after);
    for (uint32_t x = 0; x < VP_CHUNK; x++) {
      if (before[x] != after[x] && !vp_traits_alike(traits, before[x], after[x])) {
        vp_pos cell = vp_local(VP_CHUNK * row + x);
        part = vp_box_union(part, (vp_box){cell, cell});
      }
    }
  }
  return vp_box_empty(part) ? part : vp_box_shift(part, change->box.min);
}

/* A zone at one end of a link decides whether the tile at the other end has that link. */
static void invalidate_far_ends_of_links(vp_profile *profile, vp_box cells) {
  const vp_features *links = &profile->world->links;
  for (uint32_t i = 0; i < links->count; i++) {
    vp_pos from = links->items[i].box.min;
    vp_pos to = links->items[i].box.max;
    if (vp_box_has(cells, from)) {
      invalidate(profile, (vp_box){to, to}, VP_CHANGED_CELLS);
    }
    if (vp_box_has(cells, to)) {
      invalidate(profile, (vp_box){from, from}, VP_CHANGED_CELLS);
    }
  }
}

static void apply_change(vp_profile *profile, const vp_change *change) {
  if (change->kind == VP_CHANGED_ALL) {
    vp_profile_forget_tiles(profile);
    return;
  }
  vp_discounts_invalidate(profile, change->box);
  if (profile->tiles[0].count == 0 && profile->tiles[1].count == 0) {
    return;
  }

  vp_box cells = change->kind == VP_CHANGED_CELLS ? relevant_part(profile->traits, change) : change->box;
  if (!vp_box_empty(cells)) {
    invalidate(profile, cells, change->kind);
  }
  if (change->kind == VP_CHANGED_BOX) {
    invalidate_far_ends_of_links(profile, cells);
  }
}

void vp_graph_observe(vp_world *world, const vp_change *change) {
  for (uint32_t i = 0; i < world->graph->profiles.count; i++) {
    apply_change(world->graph->profiles.items[i], change);
  }
}
