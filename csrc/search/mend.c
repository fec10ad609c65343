#include "search/mend.h"

#include "base/status.h"
#include "search/flood_tiles.h"
#include "tile/cache.h"
#include "tile/invalidation.h"

static vp_memory *memory_of(const vp_mend *mend) {
  return &mend->flood->profile->world->memory;
}

static vp_tile *tile_of(const vp_flood_tile *flood_tile) {
  return flood_tile->dense.search_tile->tile;
}

static vp_pos pos_of(const vp_flood_tile *flood_tile, uint32_t cell) {
  return vp_add(flood_tile->dense.corner, vp_local(cell));
}

static void go_to(vp_mend *mend, vp_mend_stage stage) {
  mend->stage = stage;
  mend->cursor = 0;
}

void vp_mend_begin(vp_mend *mend, vp_flood *flood, const vp_goals *goals, uint64_t since, bool keeps_old) {
  VP_ASSERT(vp_flood_done(flood) && !flood->is_mending && flood->touched.count == 0);
  *mend = (vp_mend){.flood = flood, .goals = goals, .since = since, .reached_before = flood->tally.reached};
  vp_flood_stop(flood);
  flood->is_mending = true;
  flood->reads_old = keeps_old;
}

void vp_mend_free(vp_memory *memory, vp_mend *mend) {
  VP_DISCARD(memory, mend->orphans);
}

/* ---- Cells ---- */

/* The field cell at a position, or NULL if that is no node of the flood. `*holder` is first a guess at its tile. */
static const vp_field_cell *find_cell(const vp_flood *flood, vp_pos pos, vp_flood_tile **holder) {
  vp_pos chunk = vp_chunk_of(pos);
  if (!vp_same(vp_corner_of(chunk), (*holder)->dense.corner)) {
    const vp_flood_chunk *entry = vp_flood_chunk_at(flood, chunk);
    if (!entry) {
      return NULL;
    }
    *holder = entry->flood_tile;
  }
  uint32_t node = vp_node_in_rows((*holder)->dense.rows, vp_index_of(pos));
  return node == VP_NO_NODE ? NULL : &(*holder)->dense.field_cells[node];
}

/* `slices` has a set for each z. */
static void mark_cell(vp_dirty_cells *slices, uint32_t cell) {
  vp_pos local = vp_local(cell);
  vp_dirty_cells alone = {(uint16_t)(1u << local.x), (uint16_t)(1u << local.y), (uint16_t)(1u << local.z)};
  slices[local.z] = vp_dirty_union(slices[local.z], alone);
}

/* Makes an orphan of the cell at `pos`, if this is its next move. False without memory. */
static bool cut(vp_mend *mend, vp_flood_tile *near, vp_pos pos, uint32_t move) {
  const vp_field_cell *cell = find_cell(mend->flood, pos, &near);
  if (!cell || cell->move != move) {
    return true;
  }
  return VP_PUSH(memory_of(mend), mend->orphans, (vp_orphan){near, vp_index_of(pos)});
}

/* ---- Replacing a tile ---- */

static bool has_move(const vp_flood_tile *flood_tile, uint32_t node, uint32_t move) {
  VP_EACH_ARC (arc, tile_of(flood_tile), node) {
    if (flood_tile->dense.moves[*arc] == move) {
      return true;
    }
  }
  return false;
}

static bool same_arcs(const vp_replaced_tile *old, uint32_t old_node, const vp_flood_tile *flood_tile, uint32_t node) {
  const uint32_t *old_list = vp_arcs_of(old->tile, old_node);
  const uint32_t *list = vp_arcs_of(tile_of(flood_tile), node);
  bool same = old_list[0] == list[0];
  for (uint32_t i = 1; same && i <= list[0]; i++) {
    same = old->moves[old_list[i]] == flood_tile->dense.moves[list[i]];
  }
  return same;
}

/* Cuts the arcs that an old node had and `node`, which may be VP_NO_NODE, has not. False without memory. */
static bool cut_lost_arcs(vp_mend *mend, const vp_replaced_tile *old, uint32_t old_node, vp_flood_tile *flood_tile,
                          uint32_t node) {
  vp_pos pos = pos_of(flood_tile, old->tile->cells[old_node]);
  VP_EACH_ARC (arc, old->tile, old_node) {
    uint32_t move = old->moves[*arc];
    bool is_kept = node != VP_NO_NODE && has_move(flood_tile, node, move);
    if (!is_kept && !cut(mend, flood_tile, vp_add(pos, vp_arc_offset(&old->tile->arcs[*arc])), move)) {
      return false;
    }
  }
  return true;
}

/* The node of `to` that a node of `from` is, or VP_NO_NODE. One whose type has changed is another node, since the type
 * decides whether a link can be taken from it. */
static uint32_t same_node_in(const vp_tile *to, const vp_tile *from, uint32_t node) {
  uint32_t found = vp_node_at(to, from->cells[node]);
  return found != VP_NO_NODE && vp_node_type(to, found) == vp_node_type(from, node) ? found : VP_NO_NODE;
}

/* Gives the nodes that are left their old field cells, and marks the new ones. */
static void carry_over(const vp_replaced_tile *old, vp_flood_tile *flood_tile) {
  const vp_tile *tile = tile_of(flood_tile);
  for (uint32_t node = 0; node < tile->node_count; node++) {
    uint32_t old_node = same_node_in(old->tile, tile, node);
    if (old_node == VP_NO_NODE) {
      mark_cell(flood_tile->mend->cleared, tile->cells[node]);
    } else {
      flood_tile->dense.field_cells[node] = old->field_cells[old_node];
    }
  }
}

/* False without memory. */
static bool compare_arcs(vp_mend *mend, const vp_replaced_tile *old, vp_flood_tile *flood_tile) {
  const vp_tile *tile = tile_of(flood_tile);
  /* Neighbours mostly share their lists, so the last two that were equal are remembered. */
  uint32_t equal_old_list = UINT32_MAX;
  uint32_t equal_list = UINT32_MAX;
  for (uint32_t old_node = 0; old_node < old->tile->node_count; old_node++) {
    if (old->field_cells[old_node].cost == VP_NOT_REACHED) {
      continue;
    }
    uint32_t node = same_node_in(tile, old->tile, old_node);
    if (node == VP_NO_NODE) {
      mend->cleared++;
    } else if ((old->tile->lists[old_node] == equal_old_list && tile->lists[node] == equal_list) ||
               same_arcs(old, old_node, flood_tile, node)) {
      equal_old_list = old->tile->lists[old_node];
      equal_list = tile->lists[node];
      continue;
    } else {
      mark_cell(flood_tile->mend->to_reopen, tile->cells[node]);
    }
    if (!cut_lost_arcs(mend, old, old_node, flood_tile, node)) {
      return false;
    }
  }
  return true;
}

static bool has_link(const vp_flood_tile *flood_tile, vp_pos far, uint32_t move) {
  const vp_tile *tile = tile_of(flood_tile);
  for (uint32_t i = 0; i < tile->link_count; i++) {
    if (vp_move_of_link(&flood_tile->dense, i) == move && vp_same(tile->links[i].far, far)) {
      return true;
    }
  }
  return false;
}

/* False without memory. */
static bool compare_links(vp_mend *mend, const vp_replaced_tile *old, vp_flood_tile *flood_tile) {
  const vp_tile *tile = tile_of(flood_tile);
  for (uint32_t i = 0; i < old->tile->link_count; i++) {
    const vp_off_grid_link *link = &old->tile->links[i];
    uint32_t move = old->moves[old->tile->arc_count + i];
    bool is_kept = same_node_in(tile, old->tile, link->node) != VP_NO_NODE && has_link(flood_tile, link->far, move);
    if (!is_kept && !cut(mend, flood_tile, link->far, move)) {
      return false;
    }
  }
  for (uint32_t i = 0; i < tile->link_count; i++) {
    mark_cell(flood_tile->mend->to_reopen, tile->cells[tile->links[i].node]);
  }
  return true;
}

/* Makes goals of the new nodes that meet one. Nothing else has been marked as cleared yet. */
static void seed_new_nodes(const vp_goals *goals, vp_flood_tile *flood_tile) {
  vp_dirty_cells added = {0};
  for (uint32_t z = 0; z < VP_CHUNK; z++) {
    added = vp_dirty_union(added, flood_tile->mend->cleared[z]);
  }
  if (!vp_any_dirty(added)) {
    return;
  }

  vp_box bounds = vp_box_shift(vp_dirty_bounds(added), flood_tile->dense.corner);
  for (const vp_resolved_goal *goal = goals->items; goal < goals->items + goals->count; goal++) {
    if (goal->impossible || !vp_boxes_overlap(bounds, goal->box)) {
      continue;
    }
    vp_box both = vp_box_intersection(bounds, goal->box);
    VP_EACH (pos, both) {
      uint32_t node = vp_node_at(tile_of(flood_tile), vp_index_of(pos));
      if (node != VP_NO_NODE && vp_resolved_goal_met(goals, goal, pos)) {
        flood_tile->dense.field_cells[node] = (vp_field_cell){0, VP_NO_FLOOD_MOVE};
        mark_cell(flood_tile->mend->to_reopen, vp_index_of(pos));
      }
    }
  }
}

/* False without memory. */
static bool replace_tile(vp_mend *mend, vp_flood_tile *flood_tile, vp_tile *tile) {
  vp_replaced_tile old;
  if (!vp_flood_touch(mend->flood, flood_tile) || !vp_flood_replace_tile(mend->flood, flood_tile, tile, &old)) {
    return false;
  }
  mend->replaced++;
  carry_over(&old, flood_tile);
  seed_new_nodes(mend->goals, flood_tile);
  bool has_compared = compare_arcs(mend, &old, flood_tile) && compare_links(mend, &old, flood_tile);
  vp_replaced_tile_release(memory_of(mend), &old);
  return has_compared;
}

/* ---- Finding the tiles that have changed ---- */

/* With the lock held. A tile that has merely been evicted is not built again, as that might load its chunks. */
static bool may_have_changed(const vp_mend *mend, const vp_flood_tile *flood_tile) {
  const vp_profile *profile = mend->flood->profile;
  vp_pos chunk = vp_chunk_of(flood_tile->dense.corner);
  const vp_tile *valid = vp_tile_if_valid(profile, chunk, true);
  if (valid) {
    return valid != tile_of(flood_tile);
  }

  vp_box chunks_read = vp_box_chunks(vp_box_grow(vp_chunk_box(chunk), vp_widest_reach(profile, true)));
  VP_EACH (read, chunks_read) {
    if (profile->world->stamps[vp_stamp_of(read)] > mend->since) {
      return true;
    }
  }
  return profile->world->stamp_of_all > mend->since;
}

/* Moves the cursor over a step's tiles. True if it stops at one that may have changed. */
static bool seek_changed_tile(vp_mend *mend) {
  const vp_flood *flood = mend->flood;
  uint32_t left = flood->tiles.count - mend->cursor;
  uint32_t end = mend->cursor + (left < VP_MEND_TILES_A_STEP ? left : VP_MEND_TILES_A_STEP);
  vp_lock(flood->profile->world);
  while (mend->cursor < end && !may_have_changed(mend, flood->tiles.items[mend->cursor])) {
    mend->cursor++;
  }
  vp_unlock(flood->profile->world);
  return mend->cursor < end;
}

static vp_status compare(vp_mend *mend, vp_run_context *run_context) {
  if (!seek_changed_tile(mend)) {
    if (mend->cursor == mend->flood->tiles.count) {
      go_to(mend, mend->replaced > 0 ? VP_MEND_CLEAR : VP_MEND_RELEASE);
    }
    return VP_OK;
  }

  vp_flood_tile *flood_tile = mend->flood->tiles.items[mend->cursor];
  vp_tile *tile;
  VP_TRY(vp_tile_get(&run_context->build, vp_chunk_of(flood_tile->dense.corner), true, &tile));
  bool is_current = tile == tile_of(flood_tile) || replace_tile(mend, flood_tile, tile);
  vp_tile_release(memory_of(mend), tile);
  mend->cursor++;
  return is_current ? VP_OK : VP_NO_MEMORY;
}

/* ---- Clearing ---- */

/* Its children become orphans in turn. False without memory. */
static bool clear_orphan(vp_mend *mend, vp_orphan orphan) {
  vp_dense_tile *dense_tile = &orphan.tile->dense;
  const vp_tile *tile = tile_of(orphan.tile);
  uint32_t node = vp_node_at(tile, orphan.cell);
  /* Its tile may have been replaced since, and the cell then have gone, or have come anew as a goal. */
  if (node == VP_NO_NODE || dense_tile->field_cells[node].move == VP_NO_FLOOD_MOVE) {
    return true;
  }
  if (!orphan.tile->mend && !vp_flood_touch(mend->flood, orphan.tile)) {
    return false;
  }
  dense_tile->field_cells[node] = (vp_field_cell){VP_NOT_REACHED, VP_NO_FLOOD_MOVE};
  mark_cell(orphan.tile->mend->cleared, orphan.cell);
  mend->cleared++;

  vp_pos pos = pos_of(orphan.tile, orphan.cell);
  VP_EACH_ARC (arc, tile, node) {
    if (!cut(mend, orphan.tile, vp_add(pos, vp_arc_offset(&tile->arcs[*arc])), dense_tile->moves[*arc])) {
      return false;
    }
  }
  for (uint32_t i = 0; i < tile->link_count; i++) {
    if (tile->links[i].node == node && !cut(mend, orphan.tile, tile->links[i].far, vp_move_of_link(dense_tile, i))) {
      return false;
    }
  }
  return true;
}

static vp_status clear(vp_mend *mend) {
  for (uint32_t i = 0; i < VP_MEND_CELLS_A_STEP && mend->orphans.count > 0; i++) {
    mend->orphans.count--;
    if (!clear_orphan(mend, mend->orphans.items[mend->orphans.count])) {
      return VP_NO_MEMORY;
    }
  }
  if (mend->orphans.count == 0) {
    go_to(mend, VP_MEND_MARK);
  }
  return VP_OK;
}

/* ---- Reopening ---- */

/* Marks the cells of a box to be reopened. False without memory. */
static bool mark_box(vp_flood *flood, vp_box box) {
  vp_box chunks = vp_box_chunks(box);
  VP_EACH (chunk, chunks) {
    const vp_flood_chunk *entry = vp_flood_chunk_at(flood, chunk);
    if (!entry) {
      continue;
    }
    if (!vp_flood_touch(flood, entry->flood_tile)) {
      return false;
    }
    vp_dirty_cells part = vp_dirty_box(vp_box_shift(box, vp_sub(vp_at(0, 0, 0), vp_corner_of(chunk))));
    for (uint32_t zs = part.zs; zs; zs &= zs - 1) {
      vp_dirty_cells *slice = &entry->flood_tile->mend->to_reopen[vp_lowest_bit(zs)];
      *slice = vp_dirty_union(*slice, part);
    }
  }
  return true;
}

/* The flood has no forward arcs, so it marks every cell that any of its moves might lead to from a cleared one. */
static vp_status mark(vp_mend *mend) {
  vp_flood *flood = mend->flood;
  if (mend->cursor == flood->touched.count) {
    go_to(mend, VP_MEND_MARK_LINKS);
    return VP_OK;
  }

  const vp_flood_tile *flood_tile = flood->touched.items[mend->cursor];
  mend->cursor++;
  for (uint32_t z = 0; z < VP_CHUNK; z++) {
    vp_dirty_cells cleared = flood_tile->mend->cleared[z];
    if (!vp_any_dirty(cleared)) {
      continue;
    }
    vp_box box = vp_box_shift(vp_dirty_bounds(cleared), flood_tile->dense.corner);
    if (!mark_box(flood, vp_box_grow(box, flood->move_reach))) {
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}

/* Marks the ends of the links that start at a node with no cost. False without memory. */
static bool mark_links_of(vp_flood *flood, vp_flood_tile *flood_tile) {
  const vp_tile *tile = tile_of(flood_tile);
  for (uint32_t i = 0; i < tile->link_count; i++) {
    vp_flood_tile *holder = flood_tile;
    const vp_field_cell *start = find_cell(flood, tile->links[i].far, &holder);
    if (!start || !holder->mend || start->cost != VP_NOT_REACHED) {
      continue;
    }
    if (!vp_flood_touch(flood, flood_tile)) {
      return false;
    }
    mark_cell(flood_tile->mend->to_reopen, tile->cells[tile->links[i].node]);
  }
  return true;
}

static vp_status mark_links(vp_mend *mend) {
  vp_flood *flood = mend->flood;
  for (uint32_t i = 0; i < VP_MEND_TILES_A_STEP && mend->cursor < flood->tiles.count; i++) {
    vp_flood_tile *flood_tile = flood->tiles.items[mend->cursor];
    mend->cursor++;
    if (flood_tile->dense.needs_full_expansion && !mark_links_of(flood, flood_tile)) {
      return VP_NO_MEMORY;
    }
  }
  if (mend->cursor == flood->tiles.count) {
    go_to(mend, VP_MEND_REOPEN);
  }
  return VP_OK;
}

/* Reopens those that have a cost, of the cells at `xs` in a row. False without memory. */
static bool reopen_row(vp_mend *mend, const vp_dense_tile *dense_tile, uint32_t row, uint32_t xs) {
  for (uint32_t left = xs & dense_tile->rows[row]; left; left &= left - 1) {
    uint32_t node = vp_node_in_rows(dense_tile->rows, row * VP_CHUNK + vp_lowest_bit(left));
    if (dense_tile->field_cells[node].cost > mend->flood->max_cost) {
      continue;
    }
    if (!vp_flood_reopen(mend->flood, dense_tile, node)) {
      return false;
    }
    mend->reopened++;
  }
  return true;
}

static vp_status reopen(vp_mend *mend) {
  if (mend->cursor == mend->flood->touched.count) {
    go_to(mend, VP_MEND_FLOOD);
    return VP_OK;
  }

  const vp_flood_tile *flood_tile = mend->flood->touched.items[mend->cursor];
  mend->cursor++;
  for (uint32_t z = 0; z < VP_CHUNK; z++) {
    vp_dirty_cells marked = flood_tile->mend->to_reopen[z];
    for (uint32_t ys = marked.ys; ys; ys &= ys - 1) {
      if (!reopen_row(mend, &flood_tile->dense, vp_lowest_bit(ys) + VP_CHUNK * z, marked.xs)) {
        return VP_NO_MEMORY;
      }
    }
  }
  return VP_OK;
}

/* ---- Flooding and counting ---- */

static vp_status flood_on(vp_mend *mend, vp_run_context *run_context) {
  for (uint32_t i = 0; i < VP_MEND_CELLS_A_STEP / VP_FLOOD_BATCH && !vp_flood_done(mend->flood); i++) {
    VP_TRY(vp_flood_expand(mend->flood, run_context, VP_FLOOD_BATCH, &mend->expansions));
  }
  if (vp_flood_done(mend->flood)) {
    go_to(mend, VP_MEND_COUNT);
  }
  return VP_OK;
}

static void count(vp_mend *mend) {
  vp_flood *flood = mend->flood;
  vp_flood_count_tile(flood, flood->touched.items[mend->cursor]);
  mend->cursor++;
  if (mend->cursor == flood->touched.count) {
    go_to(mend, flood->limit_hit == VP_LIMIT_MAX_WORK ? VP_MEND_RELEASE : VP_MEND_FIND_LIMIT);
  }
}

/* ---- Whether a limit still rules something out ---- */

/* For a position that an arc or a link leads to, from a cell that has been reached. */
static bool is_ruled_out(const vp_flood *flood, vp_flood_tile *near, vp_pos pos, bool by_link, vp_limit limit) {
  const vp_field_cell *cell = find_cell(flood, pos, &near);
  if (!cell || cell->cost != VP_NOT_REACHED) {
    return false;
  }
  uint32_t node = (uint32_t)(cell - near->dense.field_cells);
  if (by_link && !vp_node_needs_no_edit(&flood->profile->rules, tile_of(near), node)) {
    return false;
  }
  return limit == (vp_box_has(flood->within, pos) ? VP_LIMIT_MAX_COST : VP_LIMIT_WITHIN);
}

static bool meets_limit(const vp_flood *flood, vp_flood_tile *flood_tile, uint32_t node, vp_limit limit) {
  const vp_tile *tile = tile_of(flood_tile);
  vp_pos pos = pos_of(flood_tile, tile->cells[node]);
  VP_EACH_ARC (arc, tile, node) {
    vp_pos start = vp_add(pos, vp_arc_offset(&tile->arcs[*arc]));
    if (is_ruled_out(flood, flood_tile, start, false, limit) && !vp_flood_bans_step(flood, start, pos)) {
      return true;
    }
  }
  for (uint32_t i = 0; i < tile->link_count; i++) {
    if (tile->links[i].node == node && is_ruled_out(flood, flood_tile, tile->links[i].far, true, limit)) {
      return true;
    }
  }
  return false;
}

/* Goes round the tiles from the cell that last met a limit, which nearly always still does. It goes backward, since the
 * last tiles are the farthest. `within` comes first, as a flood meets that before its max_cost. */
static void find_limit(vp_mend *mend) {
  vp_flood *flood = mend->flood;
  vp_flood_cursor *at = &flood->limit_cursor;
  if (!flood->met_within && !flood->met_max_cost) {
    flood->limit_hit = VP_LIMIT_NONE;
    go_to(mend, VP_MEND_RELEASE);
    return;
  }
  if (at->tile >= flood->tiles.count) {
    at->tile = flood->tiles.count - 1;
  }

  vp_limit limit = flood->met_within ? VP_LIMIT_WITHIN : VP_LIMIT_MAX_COST;
  vp_flood_tile *flood_tile = flood->tiles.items[at->tile];
  uint32_t node_count = flood_tile->tally.reached > 0 ? tile_of(flood_tile)->node_count : 0;
  for (uint32_t looked_at = 0; at->node < node_count; at->node++) {
    if (flood_tile->dense.field_cells[at->node].cost == VP_NOT_REACHED) {
      continue;
    }
    if (looked_at == VP_MEND_CELLS_A_STEP) {
      return;
    }
    looked_at++;
    if (meets_limit(flood, flood_tile, at->node, limit)) {
      flood->limit_hit = limit;
      go_to(mend, VP_MEND_RELEASE);
      return;
    }
  }

  /* The first tile was begun in its middle, so it comes twice. */
  *at = (vp_flood_cursor){.tile = at->tile > 0 ? at->tile - 1 : flood->tiles.count - 1};
  mend->cursor++;
  if (mend->cursor > flood->tiles.count) {
    flood->met_max_cost = flood->met_max_cost && limit != VP_LIMIT_MAX_COST;
    flood->met_within = false;
    mend->cursor = 0;
  }
}

/* ---- The steps ---- */

static void release(vp_mend *mend) {
  vp_flood *flood = mend->flood;
  for (uint32_t i = 0; i < VP_FLOOD_TILES_SHED && flood->touched.count > 0; i++) {
    vp_flood_untouch_last(memory_of(mend), flood);
  }
  if (flood->touched.count == 0) {
    flood->is_mending = false;
    go_to(mend, VP_MEND_DONE);
  }
}

vp_status vp_mend_step(vp_mend *mend, vp_run_context *run_context) {
  switch (mend->stage) {
  case VP_MEND_COMPARE:
    VP_TRY(compare(mend, run_context));
    break;
  case VP_MEND_CLEAR:
    return clear(mend);
  case VP_MEND_MARK:
    return mark(mend);
  case VP_MEND_MARK_LINKS:
    return mark_links(mend);
  case VP_MEND_REOPEN:
    return reopen(mend);
  case VP_MEND_FLOOD:
    return flood_on(mend, run_context);
  case VP_MEND_COUNT:
    count(mend);
    break;
  case VP_MEND_FIND_LIMIT:
    find_limit(mend);
    break;
  case VP_MEND_RELEASE:
  case VP_MEND_DONE:
    break;
  }

  if (mend->stage == VP_MEND_RELEASE) {
    mend->flood->reads_old = false;
    release(mend);
  }
  return VP_OK;
}
