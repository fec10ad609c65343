#include "tile/entry.h"

#include <string.h>

/* Most edits that are undone never come again, so the edited tile is kept only from the second time on. */
static void return_to_previous(vp_memory *memory, vp_tile_entry *cached) {
  vp_tile *edited = cached->tile;
  cached->tile = cached->previous;
  cached->serial = cached->tile->serial;
  cached->previous = cached->was_undone ? edited : NULL;
  if (!cached->was_undone) {
    vp_tile_release_from_entry(memory, edited);
  }
  cached->was_undone = true;
}

static void make_valid(vp_tile_entry *cached) {
  VP_ASSERT(cached->entry.value == VP_CACHED_STALE);
  cached->entry.value = VP_CACHED_VALID;
  cached->dirty = (vp_dirty_cells){0};
}

void vp_tile_entry_revalidate(vp_memory *memory, vp_tile_entry *cached, vp_tile *tile, vp_tile_inputs inputs) {
  make_valid(cached);
  bool has_checkpoint = cached->checkpoints[0].serial != 0;
  cached->inputs = has_checkpoint ? vp_tile_inputs_union(inputs, cached->inputs) : inputs;
  if (cached->tile && vp_tiles_equal(cached->tile, tile)) {
    return;
  }

  if (cached->previous && vp_tiles_equal(cached->previous, tile)) {
    return_to_previous(memory, cached);
    return;
  }

  vp_tile *older = cached->previous;
  cached->previous = cached->tile;
  vp_retain(&tile->refs);
  tile->entry_refs++;
  cached->tile = tile;
  cached->serial = tile->serial;
  vp_tile_release_from_entry(memory, older);
}

/* The older checkpoint is dropped, unless the newer one is of this very moment. */
static void add_checkpoint(vp_tile_entry *cached) {
  vp_checkpoint *checkpoints = cached->checkpoints;
  if (checkpoints[0].edits != 0) {
    checkpoints[1] = checkpoints[0];
  }
  checkpoints[0] = (vp_checkpoint){.edits = 0, .serial = cached->serial};
}

void vp_tile_entry_note_change(vp_tile_entry *cached, uint64_t zobrist_key) {
  if (zobrist_key == 0) {
    memset(cached->checkpoints, 0, sizeof cached->checkpoints);
    return;
  }
  if (cached->entry.value == VP_CACHED_VALID) {
    add_checkpoint(cached);
  }
  for (size_t i = 0; i < VP_CHECKPOINTS; i++) {
    cached->checkpoints[i].edits ^= zobrist_key;
  }
}

void vp_tile_entry_roll_back(vp_memory *memory, vp_tile_entry *cached) {
  for (size_t i = 0; i < VP_CHECKPOINTS; i++) {
    vp_checkpoint checkpoint = cached->checkpoints[i];
    if (checkpoint.edits != 0 || checkpoint.serial == 0) {
      continue;
    }
    if (cached->previous && cached->previous->serial == checkpoint.serial) {
      return_to_previous(memory, cached);
    }
    if (cached->serial == checkpoint.serial) {
      make_valid(cached);
      return;
    }
  }
}
