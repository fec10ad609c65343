#include "tile/cache.h"

#include "tile/discounts.h"
#include "tile/family.h"
#include "tile/tile_build.h"
#include "tile/validate.h"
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

/* Makes a stale entry valid with a tile equal to `tile`: one of its own two if it can, or else that one. */
static void revalidate(vp_memory *memory, vp_tile_entry *cached, vp_tile *tile, vp_tile_materials materials) {
  VP_ASSERT(cached->entry.value == VP_CACHED_STALE);
  cached->entry.value = VP_CACHED_VALID;
  cached->materials = materials;
  if (cached->tile && vp_tiles_equal(cached->tile, tile)) {
    return;
  }

  vp_tile *older = cached->previous;
  cached->previous = cached->tile;
  if (older && vp_tiles_equal(older, tile)) {
    cached->tile = older;
    return;
  }
  vp_retain(&tile->refs);
  tile->entry_refs++;
  cached->tile = tile;
  vp_tile_release_from_entry(memory, older);
}

/* With the lock held: the chunk's entry, which has no tile yet if it is new. NULL without memory. */
static vp_tile_entry *find_or_add_entry(vp_profile *profile, vp_pos chunk, bool backward) {
  vp_map *tiles = &profile->tiles[backward];
  vp_tile_entry *cached = vp_map_find(tiles, chunk);
  return cached ? cached : vp_map_add(&profile->world->memory, tiles, chunk, VP_CACHED_STALE);
}

/* With the lock held: whether the traits are right for every material that a chunk may hold. */
static bool traits_suffice(const vp_world *world, const vp_traits *traits) {
  return traits->redefinitions == world->redefinitions && traits->count >= world->materials_in_use;
}

/* With the lock held: whether the materials and the chunks that a build read are still as it saw them. */
static bool build_is_current(const vp_world *world, const vp_traits *traits, const vp_view *view) {
  return traits_suffice(world, traits) && vp_view_current(view);
}

static bool holds_only_cubes(const vp_traits *traits, vp_chunk_data data) {
  uint32_t count;
  const vp_material *palette = vp_chunk_data_palette(&data, &count);
  for (uint32_t i = 0; i < count; i++) {
    if (vp_trait_is(vp_trait_of(traits, palette[i]), VP_TRAIT_NEEDS_CELL_EVAL)) {
      return false;
    }
  }
  return true;
}

static bool saw_only_cubes(const vp_traits *traits, const vp_view *view) {
  const vp_map *chunks = &view->chunks;
  uint32_t cursor = 0;
  for (const vp_view_chunk *seen = vp_map_next(chunks, &cursor); seen; seen = vp_map_next(chunks, &cursor)) {
    if (!holds_only_cubes(traits, seen->data)) {
      return false;
    }
  }
  return true;
}

/* Caches a tile that has just been built, and may exchange *tile for an equal one. A tile that an edit has overtaken,
 * or that there is no memory to cache, still serves the caller. */
static void publish(vp_build_context *context, const vp_traits *traits, vp_pos chunk, bool backward, vp_tile **tile) {
  vp_profile *profile = context->profile;
  vp_world *world = profile->world;
  const vp_view *view = &context->scratch->view;
  vp_tile_materials materials = {vp_height_cuts_of_view(&profile->rules, traits, view), saw_only_cubes(traits, view)};
  vp_tile *built = *tile;

  vp_lock(world);
  world->graph->builds++;
  vp_tile_entry *cached = build_is_current(world, traits, view) ? find_or_add_entry(profile, chunk, backward) : NULL;
  if (!cached) {
    profile->invalidations++;
    vp_unlock(world);
    return;
  }

  /* The entry is already valid if another thread has built the tile first. */
  if (cached->entry.value == VP_CACHED_STALE) {
    vp_tile *of_sibling = vp_family_equal_tile(profile, chunk, backward, built);
    revalidate(&world->memory, cached, of_sibling ? of_sibling : built, materials);
  }
  *tile = use_entry(world, cached);
  vp_unlock(world);

  vp_tile_release(&world->memory, built);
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

/* Caches a sibling's tile that is the one this profile would build, and gives it for the caller to release; or NULL. A
 * profile with outdated traits adopts nothing, since it could not tell which edits matter to the tile. */
static vp_tile *adopt(vp_profile *profile, vp_pos chunk, bool backward) {
  vp_world *world = profile->world;
  vp_tile *tile = NULL;
  vp_lock(world);
  const vp_tile_entry *source = vp_family_adoptable_entry(profile, chunk, backward);
  bool may_adopt = source && traits_suffice(world, profile->traits);
  vp_tile_entry *cached = may_adopt ? find_or_add_entry(profile, chunk, backward) : NULL;
  if (cached) {
    if (cached->entry.value == VP_CACHED_STALE) {
      revalidate(&world->memory, cached, source->tile, source->materials);
    }
    tile = use_entry(world, cached);
  }
  vp_unlock(world);
  return tile;
}

/* Builds the tile that has been adopted, and compares the two, if the cells are at hand and nothing has changed. What
 * is unknown may differ, since it goes by which chunks happened to be loaded. */
static void validate_adopted(vp_build_context *context, vp_pos chunk, bool backward, const vp_tile *adopted) {
  vp_profile *profile = context->profile;
  vp_world *world = profile->world;
  vp_view *view = &context->scratch->view;
  vp_traits *traits = vp_profile_traits(profile);

  vp_tile *built = NULL;
  if (vp_tile_build(context, traits, chunk, backward, &built) == VP_OK) {
    vp_lock(world);
    bool is_current = build_is_current(world, traits, view) && vp_tile_if_valid(profile, chunk, backward) == adopted;
    vp_unlock(world);
    if (is_current && built->unknown_chunk_count == 0 && adopted->unknown_chunk_count == 0) {
      vp_validate_same_graph(adopted, built);
    }
    vp_tile_release(&world->memory, built);
  }

  vp_view_close(view);
  vp_traits_release(&world->memory, traits);
}

/* Passes on a tile from the cache, or releases it if some of its unknown chunks are to be asked for first. */
static vp_status serve_cached(vp_build_context *context, vp_tile *tile) {
  if (tile->unknown_chunk_count == 0) {
    return VP_OK;
  }
  vp_status status = want_unknown_chunks(context, tile);
  if (status != VP_OK) {
    vp_tile_release(&context->profile->world->memory, tile);
  }
  return status;
}

static vp_status adopt_or_build(vp_build_context *context, vp_pos chunk, bool backward, vp_tile **tile) {
  *tile = adopt(context->profile, chunk, backward);
  if (!*tile) {
    return build_and_publish(context, chunk, backward, tile);
  }
  if (VP_CHECKED) {
    validate_adopted(context, chunk, backward, *tile);
  }
  return serve_cached(context, *tile);
}

vp_status vp_tile_get(vp_build_context *context, vp_pos chunk, bool backward, vp_tile **tile) {
  *tile = vp_tile_peek(context->profile, chunk, backward);
  return *tile ? serve_cached(context, *tile) : adopt_or_build(context, chunk, backward, tile);
}

/* ---- Invalidating ---- */

/* One change, as it is put to the tiles of one profile. */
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

static bool load_matters(const vp_profile *profile, const vp_tile *tile) {
  if (!tile->shared) {
    return tile->read_absent_chunk;
  }
  /* A shared tile stands for chunks that no absent chunk could change, unless that brings shapes or prices. */
  const vp_traits *traits = profile->traits;
  return any_material_is(traits, VP_TRAIT_NEEDS_CELL_EVAL) || any_material_is(traits, VP_TRAIT_PRICED);
}

static bool some_node_reads(const vp_tile *tile, vp_box cells) {
  return vp_tile_has_node_in(tile, vp_box_grow(cells, vp_box_mirror(tile->reach)));
}

/* Among cubes, a cell that is no node depends only on what decides its type. Near a shape, or where something is
 * unknown, moves have been tried from such cells too. */
static bool edit_matters(const invalidation *change, const vp_tile_entry *cached, vp_box cells) {
  const vp_tile *tile = cached->tile;
  if (cached->entry.value == VP_CACHED_STALE || !cached->materials.only_cubes || tile->unknown_chunk_count > 0) {
    return true;
  }

  vp_box deciding_types = vp_box_grow(vp_chunk_box(vp_at(0, 0, 0)), change->profile->rules.place_reach);
  return vp_boxes_overlap(cells, deciding_types) || some_node_reads(tile, cells);
}

/* `cells` lie within the tile's reach, and are relative to its corner. Zones and links bear only on nodes' moves. */
static bool change_matters(const invalidation *change, const vp_tile_entry *cached, vp_box cells) {
  const vp_tile *tile = cached->tile;
  switch (change->kind) {
  case VP_CHANGED_CELLS:
  case VP_CHANGED_OVERLAY:
    return edit_matters(change, cached, cells);
  case VP_CHANGED_ZONE:
    return some_node_reads(tile, cells);
  case VP_CHANGED_LINK:
    return vp_tile_has_node_in(tile, cells);
  case VP_CHANGED_LOADED:
    return load_matters(change->profile, tile);
  default:
    return true;
  }
}

static int8_t to_byte(int32_t coordinate) {
  return (int8_t)vp_clamp(coordinate, INT8_MIN, INT8_MAX);
}

/* `cells` is relative to the chunk's corner. */
static void record_change(vp_tile_entry *cached, vp_box cells, vp_change_kind kind) {
  bool only_cells = kind == VP_CHANGED_CELLS || kind == VP_CHANGED_OVERLAY;
  if (cached->entry.value == VP_CACHED_STALE) {
    cells = vp_box_union(cells, vp_tile_entry_changed(cached));
    only_cells = only_cells && cached->only_cells_changed;
  }

  cached->entry.value = VP_CACHED_STALE;
  cached->only_cells_changed = only_cells;
  cached->changed = (vp_byte_box){.min = {to_byte(cells.min.x), to_byte(cells.min.y), to_byte(cells.min.z)},
                                  .max = {to_byte(cells.max.x), to_byte(cells.max.y), to_byte(cells.max.z)}};
}

/* For vp_map_remove_if(), which removes the entry if this gives true. */
static bool invalidate_entry(void *entry, void *context) {
  vp_tile_entry *cached = entry;
  invalidation *change = context;
  vp_profile *profile = change->profile;
  vp_pos corner = vp_corner_of(cached->entry.key);
  vp_box cells_read = vp_box_grow(vp_chunk_box(cached->entry.key), cached->tile->reach);
  if (!vp_boxes_overlap(cells_read, change->cells)) {
    return false;
  }
  vp_box cells = vp_box_shift(vp_box_intersection(change->cells, cells_read), vp_sub(vp_at(0, 0, 0), corner));
  if (!change_matters(change, cached, cells)) {
    return false;
  }

  if (cached->entry.value == VP_CACHED_VALID) {
    /* The count itself is raised once, after the sweep. */
    *vp_column_stamp(profile, corner.x >> VP_COLUMN_BITS, corner.z >> VP_COLUMN_BITS) = profile->invalidations + 1;
    if (!change->backward) {
      profile->world->graph->hooks->tile_invalidated(profile, cached->entry.key);
    }
    change->reached_valid_tile = true;
  }
  record_change(cached, cells, change->kind);

  /* Where the chunks themselves have gone, the tile is of no further use. */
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

static void invalidate(vp_profile *profile, vp_box cells, vp_change_kind kind, bool backward) {
  invalidation change = {.profile = profile, .cells = cells, .kind = kind, .backward = backward};
  vp_box readers = vp_box_grow(cells, vp_box_mirror(widest_reach(profile, backward)));
  vp_map_remove_if(&profile->tiles[backward], vp_box_chunks(readers), invalidate_entry, &change);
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

/* A link is in the forward tile of each end that it starts from, and in the backward tile of each that it leads to. */
static void invalidate_end_of_link(vp_profile *profile, const vp_feature *link, vp_box end) {
  if (!vp_list_holds(profile->rules.can, link->capabilities)) {
    return;
  }
  if (link->link.both_ways || vp_same(end.min, link->box.min)) {
    invalidate(profile, end, VP_CHANGED_LINK, false);
  }
  if (link->link.both_ways || vp_same(end.min, link->box.max)) {
    invalidate(profile, end, VP_CHANGED_LINK, true);
  }
}

static bool zone_concerns(const vp_rules *rules, const vp_feature *zone) {
  for (uint32_t type = 0; type < rules->needs.count; type++) {
    if (vp_zone_forbids(zone->zone.forbid_all, zone->capabilities, rules->needs.items[type])) {
      return true;
    }
  }
  return zone->cost != VP_ONE;
}

static void apply_change(vp_profile *profile, const vp_change *change) {
  if (change->kind == VP_CHANGED_ALL) {
    vp_profile_forget_tiles(profile);
    vp_family_forget_shared_tiles(&profile->world->memory, profile->family);
    return;
  }
  vp_discounts_invalidate(profile, change->box);
  if (profile->tiles[0].count == 0 && profile->tiles[1].count == 0) {
    return;
  }

  if (change->kind == VP_CHANGED_LINK) {
    invalidate_end_of_link(profile, change->feature, change->box);
    return;
  }
  if (change->kind == VP_CHANGED_ZONE && !zone_concerns(&profile->rules, change->feature)) {
    return;
  }
  vp_box cells = change->kind == VP_CHANGED_CELLS ? relevant_part(profile->traits, change) : change->box;
  if (!vp_box_empty(cells)) {
    invalidate(profile, cells, change->kind, false);
    invalidate(profile, cells, change->kind, true);
  }
}

void vp_graph_observe(vp_world *world, const vp_change *change) {
  for (uint32_t i = 0; i < world->graph->profiles.count; i++) {
    apply_change(world->graph->profiles.items[i], change);
  }
}
