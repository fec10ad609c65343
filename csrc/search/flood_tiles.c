#include "search/flood_tiles.h"

#include <string.h>

static vp_memory *memory_of(const vp_flood *flood) {
  return &flood->profile->world->memory;
}

/* ---- Moves ---- */

static bool same_move(const vp_flood_move *a, const vp_flood_move *b) {
  return vp_same(a->to, b->to) && a->cost == b->cost && a->directed_move == b->directed_move &&
         a->action == b->action && a->is_link == b->is_link;
}

/* Tiles have much the same arcs, so they share moves, and those few stay in the readers' cache. Equal moves have one
 * number, by which mending compares them. False without memory. */
static bool intern_move(vp_flood *flood, vp_flood_move move, uint32_t *number) {
  uint32_t hash = vp_hash_pos(move.to) + move.cost;
  VP_CANDIDATES (known, &flood->move_index, hash) {
    if (same_move(&flood->moves.items[known], &move)) {
      *number = known;
      return true;
    }
  }

  if (!move.is_link) {
    flood->move_reach = vp_box_union(flood->move_reach, (vp_box){move.to, move.to});
  }
  *number = flood->moves.count;
  return VP_PUSH(memory_of(flood), flood->moves, move) &&
         vp_index_add(memory_of(flood), &flood->move_index, hash, *number);
}

/* The moves that a backward tile's arcs and links stand for. False without memory. */
static bool list_moves(vp_flood *flood, const vp_tile *tile, vp_pos corner, uint32_t *moves) {
  for (uint32_t i = 0; i < tile->arc_count; i++) {
    const vp_arc *arc = &tile->arcs[i];
    vp_flood_move move = {.to = vp_at(-arc->dx, -arc->dy, -arc->dz),
                          .cost = arc->cost,
                          .action = flood->profile->rules.directed_moves.items[arc->directed_move].action,
                          .directed_move = arc->directed_move};
    if (!intern_move(flood, move, &moves[i])) {
      return false;
    }
  }

  for (uint32_t i = 0; i < tile->link_count; i++) {
    const vp_off_grid_link *link = &tile->links[i];
    vp_pos to = vp_add(corner, vp_local(tile->cells[link->node]));
    vp_flood_move move = {.to = to, .cost = link->cost, .action = link->action, .is_link = true};
    if (!intern_move(flood, move, &moves[tile->arc_count + i])) {
      return false;
    }
  }
  return true;
}

/* ---- Adding and replacing ---- */

/* One block holds a tile's field cells, its packed arcs and its moves, in that order. */
static size_t arrays_size(const vp_tile *tile) {
  return tile->node_count * sizeof(vp_field_cell) + tile->arc_count * sizeof(vp_packed_arc) +
         (tile->arc_count + tile->link_count) * sizeof(uint32_t);
}

static vp_packed_arc *packed_arcs_in(void *arrays, const vp_tile *tile) {
  return (vp_packed_arc *)(void *)((vp_field_cell *)arrays + tile->node_count);
}

static uint32_t *moves_in(void *arrays, const vp_tile *tile) {
  return (uint32_t *)(packed_arcs_in(arrays, tile) + tile->arc_count);
}

static void set_limits(const vp_flood *flood, vp_dense_tile *dense_tile) {
  vp_box cells = vp_chunk_box(vp_chunk_of(dense_tile->corner));
  bool is_free = vp_box_holds(flood->within, cells);
  for (uint32_t i = 0; i < flood->bans->count; i++) {
    is_free = is_free && !vp_box_has(cells, flood->bans->items[i].from);
  }
  dense_tile->check_limits_from = is_free ? flood->max_cost + 1 : 0;
}

/* The moves in `arrays` have been listed. */
static void fill(vp_flood *flood, vp_flood_chunk *entry, vp_search_tile *search_tile, uint32_t number, void *arrays) {
  const vp_tile *tile = search_tile->tile;
  vp_dense_tile *dense_tile = &entry->flood_tile->dense;
  vp_dense_tile_init(dense_tile, search_tile, packed_arcs_in(arrays, tile));
  dense_tile->number = number;
  dense_tile->moves = moves_in(arrays, tile);
  dense_tile->field_cells = arrays;
  set_limits(flood, dense_tile);
  memset(arrays, 0xff, tile->node_count * sizeof(vp_field_cell)); /* VP_NOT_REACHED and VP_NO_FLOOD_MOVE */

  entry->rows = dense_tile->rows;
  entry->field_cells = dense_tile->field_cells;
  for (size_t z = 0; z < VP_CHUNK; z++) {
    uint32_t nodes_before = dense_tile->rows[z * VP_CHUNK] >> VP_CHUNK;
    entry->slice_starts[z] = (uint8_t)(nodes_before / VP_SLICE_GRAIN);
  }
}

/* `old_tile` is NULL, or else the one whose field cells are to be kept. False without memory. */
static bool add_mend(vp_flood *flood, vp_flood_tile *tile, vp_tile *old_tile) {
  size_t cell_bytes = old_tile ? old_tile->node_count * sizeof(vp_field_cell) : 0;
  vp_tile_mend *mend = vp_alloc(memory_of(flood), sizeof *mend + cell_bytes);
  if (!mend || !VP_PUSH(memory_of(flood), flood->touched, tile)) {
    vp_free(memory_of(flood), mend);
    return false;
  }

  memset(mend, 0, sizeof *mend);
  if (old_tile) {
    vp_retain(&old_tile->refs);
    mend->old_tile = old_tile;
    memcpy(mend->old_cells, tile->dense.field_cells, cell_bytes);
  }
  tile->mend = mend;
  return true;
}

vp_flood_tile *vp_flood_add_tile(vp_flood *flood, vp_search_tile *search_tile) {
  vp_memory *memory = memory_of(flood);
  const vp_tile *tile = search_tile->tile;
  vp_prefetch_all(tile->lists, tile->node_count * sizeof *tile->lists);
  vp_flood_tile *added = vp_arena_take(memory, &flood->tile_set->arena, sizeof *added + arrays_size(tile));
  if (!added || flood->tiles.count == VP_MOST_FLOOD_TILES ||
      !list_moves(flood, tile, search_tile->corner, moves_in(added + 1, tile)) ||
      !VP_RESERVE(memory, flood->tiles, (size_t)flood->tiles.count + 1)) {
    return NULL;
  }

  added->own_arrays = NULL;
  added->mend = NULL;
  added->tally = (vp_flood_tally){0};
  if (flood->is_mending && !add_mend(flood, added, NULL)) {
    return NULL;
  }
  vp_pos chunk = vp_chunk_of(search_tile->corner);
  vp_flood_chunk *entry = vp_map_add(memory, &flood->by_chunk, chunk, 1);
  if (!entry) {
    return NULL;
  }

  entry->flood_tile = added;
  fill(flood, entry, search_tile, flood->tiles.count, added + 1);
  flood->tiles.items[flood->tiles.count++] = added;
  flood->chunks = vp_box_union(flood->chunks, (vp_box){chunk, chunk});
  return added;
}

bool vp_flood_touch(vp_flood *flood, vp_flood_tile *tile) {
  VP_ASSERT(flood->is_mending);
  /* A flood that was cut short has lowered its max_cost since it added the tile. */
  set_limits(flood, &tile->dense);
  return tile->mend || add_mend(flood, tile, flood->reads_old ? tile->dense.search_tile->tile : NULL);
}

void vp_flood_untouch_last(vp_memory *memory, vp_flood *flood) {
  VP_ASSERT(flood->touched.count > 0);
  flood->touched.count--;
  vp_flood_tile *tile = flood->touched.items[flood->touched.count];
  vp_tile_release(memory, tile->mend->old_tile);
  vp_free(memory, tile->mend);
  tile->mend = NULL;
}

bool vp_flood_replace_tile(vp_flood *flood, vp_flood_tile *flood_tile, vp_tile *tile, vp_replaced_tile *replaced) {
  vp_dense_tile *dense_tile = &flood_tile->dense;
  vp_search_tile *search_tile = dense_tile->search_tile;
  VP_ASSERT(flood_tile->mend);
  void *arrays = vp_alloc(memory_of(flood), arrays_size(tile));
  if (!arrays || !list_moves(flood, tile, search_tile->corner, moves_in(arrays, tile))) {
    vp_free(memory_of(flood), arrays);
    return false;
  }

  *replaced = (vp_replaced_tile){search_tile->tile, dense_tile->field_cells, dense_tile->moves, flood_tile->own_arrays};
  flood->own_bytes -= vp_alloc_size(flood_tile->own_arrays);
  flood->own_bytes += vp_alloc_size(arrays);
  flood_tile->own_arrays = arrays;

  vp_retain(&replaced->tile->refs);
  vp_retain(&tile->refs);
  vp_tile_set_replace(flood->tile_set, flood->profile->world, search_tile, tile);
  vp_flood_chunk *entry = vp_map_find(&flood->by_chunk, vp_chunk_of(search_tile->corner));
  VP_ASSERT(entry);
  fill(flood, entry, search_tile, dense_tile->number, arrays);
  return true;
}

void vp_replaced_tile_release(vp_memory *memory, vp_replaced_tile *replaced) {
  vp_tile_release(memory, replaced->tile);
  vp_free(memory, replaced->own_arrays);
}

/* ---- Counting and dropping ---- */

static bool has_door(const vp_rules *rules, const vp_tile *tile) {
  if (!vp_rules_make_edit(rules, VP_EDIT_OPEN) || vp_rules_edit_terrain(rules)) {
    return false;
  }
  for (uint32_t i = 0; i < tile->arc_count; i++) {
    if (tile->arcs[i].edit == VP_EDIT_OPEN) {
      return true;
    }
  }
  for (uint32_t node = 0; node < tile->node_count; node++) {
    if (!vp_node_needs_no_edit(rules, tile, node)) {
      return true;
    }
  }
  return false;
}

void vp_flood_count_tile(vp_flood *flood, vp_flood_tile *flood_tile) {
  const vp_tile *tile = flood_tile->dense.search_tile->tile;
  const vp_field_cell *cells = flood_tile->dense.field_cells;
  vp_flood_tally tally = {.door_tiles = has_door(&flood->profile->rules, tile)};
  for (uint32_t node = 0; node < tile->node_count; node++) {
    /* Sums with no branch, which the compiler can vectorise. */
    tally.reached += cells[node].cost != VP_NOT_REACHED;
    tally.sources += cells[node].cost == 0;
  }
  for (uint32_t node = 0; tile->unknown_cells && node < tile->node_count; node++) {
    tally.unknown += cells[node].cost != VP_NOT_REACHED && vp_plane_has(tile->unknown_cells, tile->cells[node]);
  }

  flood->tally.reached += tally.reached - flood_tile->tally.reached;
  flood->tally.sources += tally.sources - flood_tile->tally.sources;
  flood->tally.unknown += tally.unknown - flood_tile->tally.unknown;
  flood->tally.door_tiles += tally.door_tiles - flood_tile->tally.door_tiles;
  flood_tile->tally = tally;
}

void vp_flood_drop_tiles(vp_memory *memory, vp_flood *flood, uint32_t count) {
  uint32_t dropped = 0;
  for (; dropped < count && flood->touched.count > 0; dropped++) {
    vp_flood_untouch_last(memory, flood);
  }
  for (; dropped < count && flood->own_bytes > 0; dropped++) {
    VP_ASSERT(flood->tiles.count > 0);
    flood->tiles.count--;
    void *arrays = flood->tiles.items[flood->tiles.count]->own_arrays;
    flood->own_bytes -= vp_alloc_size(arrays);
    vp_free(memory, arrays);
  }
  if (flood->touched.count == 0 && flood->own_bytes == 0) {
    flood->tiles.count = 0;
  }
}
