#include "tile/invalidation.h"

#include "tile/discounts.h"
#include "tile/entry.h"
#include "tile/family.h"

/* One change, as it is put to the tiles of one profile. */
typedef struct {
  vp_profile *profile;
  vp_box cells;
  vp_change_kind kind;
  uint64_t zobrist_key;
  bool backward;
  bool reached_valid_tile;
} invalidation;

static bool any_material_is(const vp_traits *traits, uint32_t flag) {
  return traits->any_flags >> flag & 1;
}

bool vp_load_reaches_tile(const vp_profile *profile, const vp_tile_inputs *inputs, bool is_shared, vp_box chunks) {
  const vp_traits *traits = profile->traits;
  bool may_bring_more = any_material_is(traits, VP_TRAIT_NEEDS_CELL_EVAL) || any_material_is(traits, VP_TRAIT_PRICED);
  return (inputs->absent_chunks & vp_chunk_bits(chunks)) && (!is_shared || may_bring_more);
}

/* ---- The cells that a change makes dirty. `cells` lie within the tile's reach, and are relative to its corner. ----
 */

static vp_dirty_cells nodes_that_read(const vp_tile_entry *cached, vp_box cells) {
  return vp_tile_nodes_in(cached->tile, vp_box_grow(cells, vp_box_mirror(cached->inputs.reach)));
}

/* A cell that is no node depends only on what decides its type. */
static vp_dirty_cells cells_that_read(const vp_profile *profile, const vp_tile_entry *cached, vp_box cells) {
  if (cached->tile->unknown_chunk_count > 0) {
    return vp_all_dirty();
  }
  vp_dirty_cells by_type = vp_dirty_box(vp_box_grow(cells, vp_box_mirror(profile->rules.place_reach)));
  return vp_dirty_union(by_type, nodes_that_read(cached, cells));
}

/* The entry forgets that it lacked the chunks, so that they can later be evicted and loaded again unnoticed. */
static vp_dirty_cells take_in_load(const vp_profile *profile, vp_tile_entry *cached, vp_box cells) {
  vp_box loaded = vp_box_shift(vp_box_chunks(cells), cached->entry.key);
  if (!vp_load_reaches_tile(profile, &cached->inputs, cached->tile->shared, loaded)) {
    return (vp_dirty_cells){0};
  }
  if (vp_chunk_bits_differ(vp_box_chunks(vp_box_grow(vp_chunk_box(cached->entry.key), cached->inputs.reach)))) {
    cached->inputs.absent_chunks &= ~vp_chunk_bits(loaded);
  }
  return cells_that_read(profile, cached, cells);
}

/* Zones and links bear only on nodes' moves. */
static vp_dirty_cells cells_made_dirty(const invalidation *change, vp_tile_entry *cached, vp_box cells) {
  switch (change->kind) {
  case VP_CHANGED_CELLS:
  case VP_CHANGED_OVERLAY:
    return cells_that_read(change->profile, cached, cells);
  case VP_CHANGED_ZONE:
    return nodes_that_read(cached, cells);
  case VP_CHANGED_LINK:
    return vp_tile_nodes_in(cached->tile, cells);
  case VP_CHANGED_LOADED:
    return take_in_load(change->profile, cached, cells);
  default:
    return vp_all_dirty();
  }
}

/* ---- One change ---- */

/* For vp_map_remove_if(), which removes the entry if this gives true. */
static bool invalidate_entry(void *entry, void *context) {
  vp_tile_entry *cached = entry;
  invalidation *change = context;
  vp_profile *profile = change->profile;
  vp_pos corner = vp_corner_of(cached->entry.key);
  vp_box cells_read = vp_box_grow(vp_chunk_box(cached->entry.key), cached->inputs.reach);
  if (!vp_boxes_overlap(cells_read, change->cells)) {
    return false;
  }
  vp_tile_entry_note_change(cached, change->zobrist_key);
  vp_box cells = vp_box_shift(vp_box_intersection(change->cells, cells_read), vp_sub(vp_at(0, 0, 0), corner));
  vp_dirty_cells dirty = cells_made_dirty(change, cached, cells);
  if (!vp_any_dirty(dirty)) {
    return false;
  }

  if (cached->entry.value == VP_CACHED_VALID) {
    /* The count itself is raised once, after the sweep. */
    *vp_column_stamp_of_chunk(profile, cached->entry.key) = profile->invalidations + 1;
    change->reached_valid_tile = true;
  }
  cached->entry.value = VP_CACHED_STALE;
  cached->dirty = vp_dirty_union(cached->dirty, dirty);
  vp_tile_entry_roll_back(&profile->world->memory, cached);

  /* Where the chunks themselves have gone, the tile is of no further use. */
  if (change->kind != VP_CHANGED_BOX) {
    return false;
  }
  vp_tile_entry_release(&profile->world->memory, cached);
  return true;
}

/* Among cubes it is only what the program reads, and the floor that prices a move. */
vp_box vp_widest_reach(const vp_profile *profile, bool backward) {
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

static void invalidate(vp_profile *profile, vp_box cells, const vp_change *cause, bool backward) {
  invalidation change = {
      .profile = profile, .cells = cells, .kind = cause->kind, .zobrist_key = cause->zobrist_key, .backward = backward};
  vp_box readers = vp_box_grow(cells, vp_box_mirror(vp_widest_reach(profile, backward)));
  vp_map_remove_if(&profile->tiles[backward], vp_box_chunks(readers), invalidate_entry, &change);
  profile->world->graph->hooks->cells_changed(profile, backward, cells, cause->kind, vp_box_chunks(readers));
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
static void invalidate_end_of_link(vp_profile *profile, const vp_change *change) {
  const vp_feature *link = change->feature;
  vp_box end = change->box;
  if (!vp_list_holds(profile->rules.can, link->capabilities)) {
    return;
  }
  if (link->link.both_ways || vp_same(end.min, link->box.min)) {
    invalidate(profile, end, change, false);
  }
  if (link->link.both_ways || vp_same(end.min, link->box.max)) {
    invalidate(profile, end, change, true);
  }
}

static bool zone_concerns(const vp_rules *rules, const vp_feature *zone) {
  if (!vp_zone_applies(zone, rules->can)) {
    return false;
  }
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
  if (profile->tiles[0].count == 0 && profile->tiles[1].count == 0 && !profile->reach_index) {
    return;
  }

  if (change->kind == VP_CHANGED_LINK) {
    invalidate_end_of_link(profile, change);
    return;
  }
  if (change->kind == VP_CHANGED_ZONE && !zone_concerns(&profile->rules, change->feature)) {
    return;
  }
  vp_box cells = change->kind == VP_CHANGED_CELLS ? relevant_part(profile->traits, change) : change->box;
  if (!vp_box_empty(cells)) {
    invalidate(profile, cells, change, false);
    invalidate(profile, cells, change, true);
  }
}

void vp_graph_observe(vp_world *world, const vp_change *change) {
  for (uint32_t i = 0; i < world->graph->profiles.count; i++) {
    apply_change(world->graph->profiles.items[i], change);
  }
}
