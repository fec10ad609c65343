/* Each kind's tiles: built on first use, and dropped when a change reaches what they were made from. */
#include "tile/cache.h"

#include "tile/tile_build.h"
#include "world/chunks.h"

vp_traits *vp_profile_traits(vp_profile *profile) {
  vp_lock(profile->world);
  vp_traits *traits = profile->traits;
  vp_retain(&traits->refs);
  vp_unlock(profile->world);
  return traits;
}

static vp_tile *look_up(vp_profile *profile, vp_pos chunk, bool backward) {
  vp_cached *cached = vp_map_find(&profile->tiles[backward], chunk);
  if (!cached || cached->entry.value != VP_CACHED_VALID) {
    return NULL;
  }
  cached->last_use = ++profile->world->use_clock;
  vp_retain(&cached->tile->refs);
  return cached->tile;
}

vp_tile *vp_tile_peek(vp_profile *profile, vp_pos chunk, bool backward) {
  vp_lock(profile->world);
  vp_tile *tile = look_up(profile, chunk, backward);
  vp_unlock(profile->world);
  return tile;
}

/* A chunk that was declined when the tile was made is asked for again in each later query. */
static vp_status ask_again(vp_build_context *context, const vp_tile *tile) {
  vp_world *world = context->profile->world;
  bool failed = false;
  context->wanted->count = 0;
  vp_lock(world);
  for (uint32_t i = 0; i < tile->unknown_chunk_count && !failed; i++) {
    const vp_chunk *chunk = vp_map_find(&world->chunks, tile->unknown_chunks[i]);
    if (!vp_chunk_is(chunk, VP_CHUNK_STORED) &&
        vp_chunk_askable(world, tile->unknown_chunks[i], chunk, context->round)) {
      failed = !VP_PUSH(&world->memory, *context->wanted, (vp_want){vp_corner_of(tile->unknown_chunks[i]), false});
    }
  }
  vp_unlock(world);
  return failed ? VP_NO_MEMORY : context->wanted->count ? VP_NEEDS_CHUNKS : VP_OK;
}

/* With the lock held. Gives whichever tile is left over, or NULL. */
static vp_tile *keep(vp_profile *profile, vp_pos chunk, bool backward, vp_tile **tile) {
  vp_world *world = profile->world;
  vp_cached *cached = vp_map_find(&profile->tiles[backward], chunk);
  if (!cached) {
    cached = vp_map_add(&world->memory, &profile->tiles[backward], chunk, VP_CACHED_STALE);
  }
  if (!cached) {
    return profile->invalidations++, NULL;
  }
  vp_tile *spare = *tile;
  vp_tile *before = cached->tile;
  if (!before || (cached->entry.value != VP_CACHED_VALID && !vp_tiles_equal(before, *tile))) {
    bool undone = cached->previous && vp_tiles_equal(cached->previous, *tile);
    cached->tile = undone ? cached->previous : *tile;
    if (!undone) {
      spare = cached->previous;
    }
    cached->previous = before;
  }
  cached->entry.value = VP_CACHED_VALID;
  cached->last_use = ++world->use_clock;
  *tile = cached->tile;
  vp_retain(&cached->tile->refs);
  return spare;
}

/* A tile that the world has overtaken still serves whoever built it, but is not kept. */
static void publish(vp_build_context *context, const vp_traits *traits, vp_pos chunk, bool backward, vp_tile **tile) {
  vp_profile *profile = context->profile;
  vp_world *world = profile->world;
  vp_lock(world);
  world->graph->builds++;
  bool current = traits->redefinitions == world->redefinitions && traits->count >= world->materials_in_use &&
                 vp_view_current(&context->scratch->view);
  vp_tile *spare = current ? keep(profile, chunk, backward, tile) : NULL;
  profile->invalidations += !current;
  vp_unlock(world);
  vp_tile_release(&world->memory, spare);
}

static vp_status build(vp_build_context *context, vp_pos chunk, bool backward, vp_tile **tile) {
  vp_memory *memory = &context->profile->world->memory;
  vp_view *view = &context->scratch->view;
  vp_traits *traits = vp_profile_traits(context->profile);
  vp_status status = vp_tile_build(context, traits, chunk, backward, tile);
  context->builds++;
  if (status == VP_OK) {
    publish(context, traits, chunk, backward, tile);
  }
  if (status == VP_NEEDS_CHUNKS) {
    status = vp_wants_copy(memory, context->wanted, &view->wanted);
  }
  vp_view_close(view);
  vp_traits_release(memory, traits);
  return status;
}

vp_status vp_tile_get(vp_build_context *context, vp_pos chunk, bool backward, vp_tile **tile) {
  *tile = vp_tile_peek(context->profile, chunk, backward);
  if (!*tile) {
    return build(context, chunk, backward, tile);
  }
  vp_status status = (*tile)->unknown_chunk_count ? ask_again(context, *tile) : VP_OK;
  if (status != VP_OK) {
    vp_tile_release(&context->profile->world->memory, *tile);
  }
  return status;
}

typedef struct {
  vp_profile *profile;
  vp_box cells;
  vp_change_kind how;
  bool reached;
} invalidation;

static bool drop_if_reached(void *entry, void *context) {
  vp_cached *cached = entry;
  invalidation *change = context;
  bool loaded = change->how == VP_CHANGED_LOADED;
  if (loaded && !cached->tile->saw_absent) {
    return false;
  }
  if (!vp_boxes_touch(vp_box_grow(vp_chunk_box(cached->entry.key), cached->tile->reach), change->cells)) {
    return false;
  }
  /* A shared tile stands for chunks that nothing absent could change, unless that has shapes or prices. */
  if (loaded && cached->tile->shared &&
      !(change->profile->traits->any_flags & (1u << VP_TRAIT_NEEDS_CELL_EVAL | 1u << VP_TRAIT_PRICED))) {
    return false;
  }
  change->reached |= cached->entry.value == VP_CACHED_VALID;
  vp_pos corner = vp_corner_of(cached->entry.key);
  if (cached->entry.value == VP_CACHED_VALID) {
    *vp_column_stamp(change->profile, corner.x >> VP_COLUMN_BITS, corner.z >> VP_COLUMN_BITS) =
        change->profile->invalidations + 1;
  }
  cached->entry.value = VP_CACHED_STALE;
  if (change->how != VP_CHANGED_BOX) {
    return false;
  }
  vp_cached_release(&change->profile->world->memory, cached);
  return true;
}

static void note_invalidation(vp_profile *profile) {
  profile->invalidations++;
  profile->world->graph->hooks->drop_reach_index(profile);
}

/* The cells, about a tile's own, that can matter to it. Among cubes those are only what its program reads, and the
 * floor that prices a move. */
static vp_box widest_reach(const vp_profile *profile, bool backward) {
  const vp_rules *rules = &profile->rules;
  const vp_box floor = {{0, -1, 0}, {0, 0, 0}};
  vp_box ends = vp_box_grow(rules->move_reach, floor);
  if (backward) {
    ends = vp_box_mirror(ends);
  }
  if (!vp_traits_current(profile->traits, profile->world) ||
      profile->traits->any_flags >> VP_TRAIT_NEEDS_CELL_EVAL & 1) {
    return vp_box_grow(ends, rules->end_reach);
  }
  return profile->traits->any_flags >> VP_TRAIT_PRICED & 1 ? vp_box_grow(profile->program.reaches[backward], floor)
                                                           : profile->program.reaches[backward];
}

static void invalidate(vp_profile *profile, vp_box cells, vp_change_kind how) {
  invalidation change = {profile, cells, how, false};
  for (int backward = 0; backward < 2; backward++) {
    vp_map_sweep(&profile->tiles[backward],
                 vp_box_chunks(vp_box_grow(cells, vp_box_mirror(widest_reach(profile, backward)))), drop_if_reached,
                 &change);
  }
  if (change.reached) {
    note_invalidation(profile);
  }
}

void vp_profile_forget_tiles(vp_profile *profile) {
  vp_memory *memory = &profile->world->memory;
  for (int backward = 0; backward < 2; backward++) {
    uint32_t cursor = 0;
    for (vp_cached *cached; (cached = vp_map_next(&profile->tiles[backward], &cursor));) {
      vp_cached_release(memory, cached);
    }
    vp_map_free(memory, &profile->tiles[backward]);
  }
  for (int i = 0; i < VP_SHARED_TILES; i++) {
    vp_tile_release(memory, profile->shared[i]), profile->shared[i] = NULL;
  }
  note_invalidation(profile);
}

/* The part of a change that this kind's rules can tell from what was there before. */
static vp_box noticed_part(const vp_traits *traits, const vp_change *change) {
  if (!change->before.cells && !change->after.cells) {
    return vp_traits_alike(traits, change->before.uniform, change->after.uniform) ? vp_no_box() : change->box;
  }
  vp_box part = vp_no_box();
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    vp_material before[16];
    vp_material after[16];
    vp_chunk_data_unpack_row(change->before, row, before);
    vp_chunk_data_unpack_row(change->after, row, after);
    for (uint32_t x = 0; x < 16; x++) {
      if (before[x] != after[x] && !vp_traits_alike(traits, before[x], after[x])) {
        part = vp_box_join(part, (vp_box){vp_local(16 * row + x), vp_local(16 * row + x)});
      }
    }
  }
  return vp_box_empty(part) ? part : vp_box_shift(part, change->box.min);
}

/* A zone at one end of a link decides an arc that is kept at the other. */
static void invalidate_links_into(vp_profile *profile, vp_box cells) {
  const vp_features *links = &profile->world->links;
  for (uint32_t i = 0; i < links->count; i++) {
    vp_pos a = links->items[i].box.min;
    vp_pos b = links->items[i].box.max;
    if (vp_box_has(cells, a)) {
      invalidate(profile, (vp_box){b, b}, VP_CHANGED_CELLS);
    }
    if (vp_box_has(cells, b)) {
      invalidate(profile, (vp_box){a, a}, VP_CHANGED_CELLS);
    }
  }
}

static void observe(vp_profile *profile, const vp_change *change) {
  if (change->kind == VP_CHANGED_ALL) {
    vp_profile_forget_tiles(profile);
    return;
  }
  if (!profile->tiles[0].count && !profile->tiles[1].count) {
    return;
  }
  vp_box cells = change->kind == VP_CHANGED_CELLS ? noticed_part(profile->traits, change) : change->box;
  if (!vp_box_empty(cells)) {
    invalidate(profile, cells, change->kind);
  }
  if (change->kind == VP_CHANGED_BOX) {
    invalidate_links_into(profile, cells);
  }
}

void vp_graph_observe(vp_world *world, const vp_change *change) {
  for (uint32_t i = 0; i < world->graph->profiles.count; i++) {
    observe(world->graph->profiles.items[i], change);
  }
}
