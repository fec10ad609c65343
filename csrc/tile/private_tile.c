#include "tile/private_tile.h"

#include "base/status.h"
#include "tile/cache.h"
#include "tile/tile_build.h"

vp_box vp_cells_near_tile(const vp_rules *rules, vp_pos chunk, bool backward) {
  vp_box ends = backward ? vp_box_mirror(rules->move_reach) : rules->move_reach;
  vp_box cells = vp_box_grow(vp_box_grow(vp_chunk_box(chunk), ends), rules->end_reach);
  cells.min.y--; /* for the floor that prices a move */
  return cells;
}

bool vp_cells_changed_since(const vp_world *world, vp_box cells, uint64_t changes) {
  vp_box chunks = vp_box_chunks(cells);
  if (vp_box_volume(chunks) > VP_CHANGE_STAMPS) {
    return world->changes > changes;
  }
  bool changed = world->stamp_of_all > changes;
  VP_EACH (chunk, chunks) {
    changed = changed || world->stamps[vp_stamp_of(chunk)] > changes;
  }
  return changed;
}

/* ---- What the cached tile is good for ---- */

/* With the lock held: whether every chunk that it may have read is in memory, or was not there for it either. */
static bool rests_on_memory(const vp_world *world, const vp_tile_entry *cached) {
  if (!world->loads && world->stored_count == 0) {
    return true;
  }
  vp_box chunks = vp_box_chunks(vp_box_grow(vp_chunk_box(cached->entry.key), cached->inputs.reach));
  bool tells_apart = vp_chunk_bits_differ(chunks) && cached->tile->unknown_chunk_count == 0;
  uint64_t done_without = tells_apart ? cached->inputs.absent_chunks : 0;
  VP_EACH (chunk, chunks) {
    if (!(done_without & vp_chunk_bit(chunk)) && vp_chunk_is_absent(world, vp_map_find(&world->chunks, chunk))) {
      return false;
    }
  }
  return true;
}

/* The cells that read an assumed one: for their type or, if they are nodes, for their arcs. */
static vp_dirty_cells cells_made_dirty(const vp_build_context *context, const vp_tile_entry *cached) {
  const vp_assumption *assumption = context->assumption;
  vp_box cells_read = vp_box_grow(vp_chunk_box(cached->entry.key), cached->inputs.reach);
  vp_box chunks = vp_box_chunks(vp_box_intersection(cells_read, assumption->box));
  vp_pos to_local = vp_sub(vp_at(0, 0, 0), vp_corner_of(cached->entry.key));

  vp_dirty_cells dirty = {0};
  VP_EACH (chunk, chunks) {
    const vp_assumed_chunk *assumed = vp_map_find(&assumption->chunks, chunk);
    if (!assumed || !vp_boxes_overlap(assumed->box, cells_read)) {
      continue;
    }
    if (cached->tile->unknown_chunk_count > 0) {
      return vp_all_dirty();
    }
    vp_box cells = vp_box_shift(assumed->box, to_local);
    vp_box for_types = vp_box_grow(cells, vp_box_mirror(context->profile->rules.place_reach));
    vp_box for_arcs = vp_box_grow(cells, vp_box_mirror(cached->inputs.reach));
    dirty = vp_dirty_union(dirty, vp_dirty_union(vp_dirty_box(for_types), vp_tile_nodes_in(cached->tile, for_arcs)));
  }
  return dirty;
}

/* The cells of a tile, just given by the cache, that do not hold under the assumption. */
static vp_dirty_cells cells_to_redo(const vp_build_context *context, vp_pos chunk, bool backward, const vp_tile *tile) {
  vp_world *world = context->profile->world;
  vp_dirty_cells dirty = vp_all_dirty();
  vp_lock(world);
  const vp_tile_entry *cached = vp_map_find(&context->profile->tiles[backward], chunk);
  bool is_current = cached && cached->entry.value == VP_CACHED_VALID && cached->tile == tile;
  if (is_current && (!context->assumption->no_load || rests_on_memory(world, cached))) {
    dirty = cells_made_dirty(context, cached);
  }
  vp_unlock(world);
  return dirty;
}

/* Gives the cached tile, which is NULL if it would take a load that the assumption forbids. */
static vp_status fetch_cached(vp_build_context *context, vp_pos chunk, bool backward, vp_patch *patch) {
  const vp_assumption *assumption = context->assumption;
  vp_tile *tile = NULL;
  context->assumption = NULL;
  vp_status status = vp_cached_tile(context, chunk, backward, &tile);
  context->assumption = assumption;
  if (status == VP_NEEDS_CHUNKS && assumption->no_load) {
    *patch = (vp_patch){.dirty = vp_all_dirty()};
    return VP_OK;
  }
  VP_TRY(status);
  *patch = (vp_patch){.stale = tile, .dirty = cells_to_redo(context, chunk, backward, tile)};
  return VP_OK;
}

/* ---- Building ---- */

/* It is built at one go, since a paused build is finished into the cache. */
static vp_status build(vp_build_context *context, vp_pos chunk, bool backward, const vp_patch *patch, vp_tile **tile) {
  vp_memory *memory = &context->profile->world->memory;
  vp_view *view = &context->scratch->view;
  vp_traits *traits = vp_profile_traits(context->profile);
  vp_build_context unhurried = *context;
  unhurried.paused = NULL;

  vp_built_tile built = {0};
  vp_status status = VP_UNLOADED;
  if (patch->stale && vp_is_worth_patching(patch->stale, patch->dirty)) {
    status = vp_tile_patch(&unhurried, traits, chunk, backward, patch, &built);
  }
  if (status == VP_UNLOADED) {
    vp_view_close(view);
    status = vp_tile_build(&unhurried, traits, chunk, backward, &built);
  }
  if (status == VP_NEEDS_CHUNKS) {
    VP_ASSERT(!context->assumption->no_load);
    status = vp_wants_copy(memory, context->wanted, &view->wanted);
  }

  vp_view_close(view);
  vp_traits_release(memory, traits);
  context->builds++;
  *tile = built.tile;
  return status;
}

vp_status vp_assumed_tile(vp_build_context *context, vp_pos chunk, bool backward, vp_tile **tile) {
  vp_world *world = context->profile->world;
  vp_lock(world);
  context->private_since = world->changes + 1;
  vp_unlock(world);

  vp_patch patch;
  VP_TRY(fetch_cached(context, chunk, backward, &patch));
  if (vp_any_dirty(patch.dirty)) {
    vp_status status = build(context, chunk, backward, &patch, tile);
    vp_tile_release(&world->memory, patch.stale);
    return status;
  }

  /* An edit could make it read an assumed cell, and yet leave the cached tile as it is. */
  if (!vp_boxes_overlap(vp_cells_near_tile(&context->profile->rules, chunk, backward), context->assumption->box)) {
    context->private_since = 0;
  }
  *tile = patch.stale;
  return VP_OK;
}
