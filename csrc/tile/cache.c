#include "tile/cache.h"

#include "base/status.h"
#include "tile/entry.h"
#include "tile/family.h"
#include "tile/invalidation.h"
#include "tile/paused_build.h"
#include "tile/tile_build.h"
#include "tile/validate.h"
#include "world/chunks.h"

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

vp_tile_inputs vp_inputs_of_tile(vp_profile *profile, vp_pos chunk, bool backward, const vp_tile *tile) {
  vp_lock(profile->world);
  const vp_tile_entry *cached = vp_map_find(&profile->tiles[backward], chunk);
  vp_tile_inputs inputs = {.absent_chunks = UINT64_MAX, .reach = vp_widest_reach(profile, backward)};
  if (cached && cached->entry.value == VP_CACHED_VALID && cached->tile == tile) {
    inputs = cached->inputs;
  }
  vp_unlock(profile->world);
  return inputs;
}

bool vp_tile_may_return(const vp_profile *profile, vp_pos chunk, uint32_t serial) {
  const vp_tile_entry *cached = vp_map_find(&profile->tiles[false], chunk);
  return cached && (cached->serial == serial || (cached->previous && cached->previous->serial == serial));
}

void vp_note_enclosed_goal(vp_profile *profile, vp_pos chunk) {
  atomic_store_explicit(&profile->last_goal_was_enclosed, true, memory_order_relaxed);
  vp_lock(profile->world);
  vp_tile_entry *cached = vp_map_find(&profile->tiles[true], chunk);
  if (cached) {
    cached->had_enclosed_goal = true;
  }
  vp_unlock(profile->world);
}

bool vp_had_enclosed_goal(vp_profile *profile, vp_pos chunk) {
  vp_lock(profile->world);
  const vp_tile_entry *cached = vp_map_find(&profile->tiles[true], chunk);
  bool had = cached && cached->had_enclosed_goal;
  vp_unlock(profile->world);
  return had;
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

static vp_tile_order open_order(vp_profile *profile, vp_pos chunk, bool backward) {
  return (vp_tile_order){
      .profile = profile, .traits = vp_profile_traits(profile), .chunk = chunk, .backward = backward};
}

static void close_order(vp_build_context *context, vp_tile_order *order) {
  vp_view_close(&context->scratch->view);
  vp_tile_order_release(&order->profile->world->memory, order);
}

/* Takes hold of the chunk's stale tile, if that is worth patching. */
static void find_patch(vp_tile_order *order) {
  vp_profile *profile = order->profile;
  vp_lock(profile->world);
  const vp_tile_entry *cached = vp_map_find(&profile->tiles[order->backward], order->chunk);
  bool is_stale = cached && cached->entry.value == VP_CACHED_STALE;
  if (is_stale && vp_is_worth_patching(cached->tile, cached->dirty)) {
    order->patch = (vp_patch){.stale = cached->tile, .previous = cached->previous, .dirty = cached->dirty};
    vp_retain(&cached->tile->refs);
    if (cached->previous) {
      vp_retain(&cached->previous->refs);
    }
  }
  vp_unlock(profile->world);
}

/* With the lock held: the entry that a new tile may go into, or NULL if an edit has overtaken it or memory is lacking.
 * A patch reads few chunks, so its view would not tell of an edit elsewhere in the tile. */
static vp_tile_entry *entry_for(const vp_tile_order *order, const vp_view *view) {
  vp_profile *profile = order->profile;
  if (!build_is_current(profile->world, order->traits, view)) {
    return NULL;
  }
  if (!order->patch.stale) {
    return find_or_add_entry(profile, order->chunk, order->backward);
  }
  vp_tile_entry *cached = vp_map_find(&profile->tiles[order->backward], order->chunk);
  if (!cached || cached->entry.value == VP_CACHED_VALID) {
    return cached;
  }
  return cached->tile == order->patch.stale && vp_dirty_holds(order->patch.dirty, cached->dirty) ? cached : NULL;
}

/* With the lock held. The view would not do, since it lacks the chunks that the present materials gave no cause to
 * read. */
static uint64_t find_absent_chunks(const vp_tile_order *order, vp_box reach) {
  const vp_world *world = order->profile->world;
  if (!world->loads && world->stored_count == 0) {
    return 0;
  }
  vp_box cells = vp_dirty_bounds(order->patch.stale ? order->patch.dirty : vp_all_dirty());
  vp_box chunks = vp_box_shift(vp_box_chunks(vp_box_grow(cells, reach)), order->chunk);
  uint64_t absent = 0;
  VP_EACH (position, chunks) {
    if (vp_chunk_is_absent(world, vp_map_find(&world->chunks, position))) {
      absent |= vp_chunk_bit(position);
    }
  }
  return absent;
}

/* Caches a tile that has just been built, and may exchange *tile for an equal one. A tile that an edit has overtaken,
 * or that there is no memory to cache, still serves the caller. */
static void publish(const vp_tile_order *order, const vp_view *view, vp_box reach, vp_tile **tile) {
  vp_profile *profile = order->profile;
  vp_world *world = profile->world;
  vp_height_cuts height_cuts = vp_height_cuts_of_view(&profile->rules, order->traits, view);
  vp_tile *built = *tile;

  vp_lock(world);
  world->graph->builds++;
  vp_tile_entry *cached = entry_for(order, view);
  if (!cached) {
    profile->invalidations++;
    vp_unlock(world);
    return;
  }

  /* The entry is already valid if another thread has built the tile first. */
  if (cached->entry.value == VP_CACHED_STALE) {
    vp_tile *of_sibling = vp_family_equal_tile(profile, order->chunk, order->backward, built);
    vp_tile_inputs inputs = {find_absent_chunks(order, reach), reach, height_cuts};
    if (order->patch.stale) {
      inputs = vp_tile_inputs_union(inputs, cached->inputs);
    }
    vp_tile_entry_revalidate(&world->memory, cached, of_sibling ? of_sibling : built, inputs);
  }
  *tile = use_entry(world, cached);
  vp_unlock(world);
  vp_tile_release(&world->memory, built);
}

/* Starts the build, or resumes the one in `built`. */
static vp_status patch_or_build(vp_build_context *context, vp_tile_order *order, vp_built_tile *built) {
  const vp_patch *patch = order->patch.stale ? &order->patch : NULL;
  vp_status status = VP_UNLOADED;
  if (built->paused) {
    status = vp_tile_resume(context, patch, built);
  } else if (patch) {
    status = vp_tile_patch(context, order->traits, order->chunk, order->backward, patch, built);
  }
  if (status != VP_UNLOADED) {
    return status;
  }
  vp_tile_order_drop_patch(&order->profile->world->memory, order);
  vp_view_close(&context->scratch->view);
  return vp_tile_build(context, order->traits, order->chunk, order->backward, built);
}

/* Builds whole a tile that has been adopted or patched, and compares the two, if the cells are at hand and nothing has
 * changed. What is unknown may differ, since it goes by which chunks happened to be loaded. */
static void validate_against_whole_build(vp_build_context *context, vp_pos chunk, bool backward, const vp_tile *tile) {
  vp_profile *profile = context->profile;
  vp_world *world = profile->world;
  vp_tile_order order = open_order(context->profile, chunk, backward);
  vp_build_context unhurried = *context;
  unhurried.deadline = 0;
  vp_built_tile built;
  if (vp_tile_build(&unhurried, order.traits, chunk, backward, &built) == VP_OK) {
    vp_lock(world);
    bool is_current = build_is_current(world, order.traits, &context->scratch->view) &&
                      vp_tile_if_valid(profile, chunk, backward) == tile;
    vp_unlock(world);
    if (is_current && built.tile->unknown_chunk_count == 0 && tile->unknown_chunk_count == 0) {
      vp_validate_same_graph(tile, built.tile);
    }
    vp_tile_release(&world->memory, built.tile);
  }
  close_order(context, &order);
}

/* Takes over the order, and the builder if there is one to resume. */
static vp_status carry_out(vp_build_context *context, vp_tile_order order, vp_tile_builder *builder, vp_tile **tile) {
  vp_paused_build *paused = context->paused;
  vp_built_tile built = {.paused = builder};
  vp_status status = patch_or_build(context, &order, &built);
  if (paused) {
    paused->tries = status == VP_PENDING && !built.paused ? paused->tries + 1 : 0;
  }
  if (built.paused) {
    VP_ASSERT(paused && !paused->builder);
    paused->builder = built.paused;
    paused->order = order;
    vp_paused_build_swap(paused, context->scratch);
    return VP_PENDING;
  }

  const vp_view *view = &context->scratch->view;
  context->builds += status != VP_PENDING;
  if (status == VP_OK) {
    *tile = built.tile;
    publish(&order, view, built.reach, tile);
  } else if (status == VP_NEEDS_CHUNKS) {
    status = vp_wants_copy(&context->profile->world->memory, context->wanted, &view->wanted);
  }

  bool is_pieced_together = status == VP_OK && (order.patch.stale || builder);
  close_order(context, &order);
  if (VP_CHECKED && is_pieced_together && *tile) {
    validate_against_whole_build(context, order.chunk, order.backward, *tile);
  }
  return status;
}

static vp_status build_and_publish(vp_build_context *context, vp_pos chunk, bool backward, vp_tile **tile) {
  vp_tile_order order = open_order(context->profile, chunk, backward);
  find_patch(&order);
  return carry_out(context, order, NULL, tile);
}

/* Gives the paused tile if it is the one that is asked for, and else NULL. Another is finished all the same, since a
 * search and its proof could otherwise keep dropping each other's. */
static vp_status finish_paused(vp_build_context *context, vp_pos chunk, bool backward, vp_tile **tile) {
  vp_paused_build *paused = context->paused;
  vp_profile *asked_of = context->profile;
  vp_tile_order order = paused->order;
  vp_tile_builder *builder = paused->builder;
  paused->builder = NULL;
  vp_paused_build_swap(paused, context->scratch);

  context->profile = order.profile;
  vp_status status = carry_out(context, order, builder, tile);
  context->profile = asked_of;
  VP_TRY(status);

  if (order.profile != asked_of || !vp_same(order.chunk, chunk) || order.backward != backward) {
    vp_tile_release(&asked_of->world->memory, *tile);
    *tile = NULL;
  }
  return VP_OK;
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
      vp_tile_entry_revalidate(&world->memory, cached, source->tile, source->inputs);
    }
    tile = use_entry(world, cached);
  }
  vp_unlock(world);
  return tile;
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
  if (context->paused && context->paused->builder) {
    VP_TRY(finish_paused(context, chunk, backward, tile));
    if (*tile) {
      return VP_OK;
    }
  }
  *tile = adopt(context->profile, chunk, backward);
  if (!*tile) {
    return build_and_publish(context, chunk, backward, tile);
  }
  if (VP_CHECKED) {
    validate_against_whole_build(context, chunk, backward, *tile);
  }
  return serve_cached(context, *tile);
}

vp_status vp_cached_tile(vp_build_context *context, vp_pos chunk, bool backward, vp_tile **tile) {
  VP_ASSERT(!context->assumption);
  *tile = vp_tile_peek(context->profile, chunk, backward);
  return *tile ? serve_cached(context, *tile) : adopt_or_build(context, chunk, backward, tile);
}
