#include "tile/tile_pack.h"

#include <string.h>

#include "base/tuning.h"
#include "tile/boxes.h"
#include "tile/volume.h"

/* ---- The rank of each row ----
 * Four rows are counted at a time, each in its own 16-bit lane of a word. */

enum { ROWS_PER_WORD = 4, LANE_BITS = 16 };

/* The usual parallel bit count, by pairs, nibbles and bytes, stopped at the width of a lane. */
static uint64_t count_bits_in_lanes(uint64_t bits) {
  const uint64_t low_of_pairs = 0x5555555555555555u;
  const uint64_t low_of_nibbles = 0x3333333333333333u;
  const uint64_t low_of_bytes = 0x0f0f0f0f0f0f0f0fu;
  const uint64_t low_of_lanes = 0x00ff00ff00ff00ffu;
  uint64_t pairs = bits - (bits >> 1 & low_of_pairs);
  uint64_t nibbles = (pairs & low_of_nibbles) + (pairs >> 2 & low_of_nibbles);
  uint64_t bytes = (nibbles + (nibbles >> 4)) & low_of_bytes;
  return (bytes + (bytes >> 8)) & low_of_lanes;
}

static void fill_rows(const vp_plane *nodes, uint32_t *restrict rows) {
  /* Multiplying by this adds each lane to all higher ones, which gives their prefix sums. */
  const uint64_t one_in_each_lane = 0x0001000100010001u;
  uint16_t nodes_before[VP_CHUNK_ROWS];
  uint64_t total = 0;
  for (size_t word = 0; word < VP_CHUNK_ROWS / ROWS_PER_WORD; word++) {
    uint64_t counts = count_bits_in_lanes(vp_plane_word(nodes, word));
    uint64_t sums = (counts + total) * one_in_each_lane;
    uint64_t sums_before = sums - counts;
    for (size_t lane = 0; lane < ROWS_PER_WORD; lane++) {
      nodes_before[ROWS_PER_WORD * word + lane] = (uint16_t)(sums_before >> (LANE_BITS * lane));
    }
    total = sums >> (LANE_BITS * (ROWS_PER_WORD - 1));
  }

  for (size_t row = 0; row < VP_CHUNK_ROWS; row++) {
    rows[row] = (uint32_t)nodes_before[row] << VP_ROW_RANK_SHIFT | nodes->rows[row];
  }
}

/* ---- The layout ----
 * Each of these runs twice: first to measure, when every array is NULL, and then to fill the allocation. */

static void lay_out_graph(const vp_tile_builder *builder, vp_layout *layout, vp_tile *tile) {
  const vp_build_scratch *scratch = builder->scratch;
  uint32_t count = builder->node_count;
  tile->node_count = count;
  tile->arc_count = scratch->arcs.count;
  tile->pool_count = scratch->pool.count;
  tile->type = builder->type;

  /* The rows must follow the pool: they are the VP_LIST_SLACK after the last list. */
  tile->arcs = vp_layout_copy(layout, scratch->arcs.items, scratch->arcs.count * sizeof *tile->arcs);
  tile->pool = vp_layout_copy(layout, scratch->pool.items, scratch->pool.count * sizeof *tile->pool);
  uint32_t *rows = vp_layout_add(layout, VP_CHUNK_ROWS * sizeof *rows);
  tile->lists = vp_layout_copy(layout, builder->lists, count * sizeof *tile->lists);
  tile->cells = vp_layout_copy(layout, builder->cells, count * sizeof *tile->cells);
  uint8_t *types = builder->mixed_types ? vp_layout_add(layout, count * sizeof *types) : NULL;

  if (rows) {
    fill_rows(builder->nodes, rows);
    tile->rows = rows;
  }
  if (types) {
    for (uint32_t node = 0; node < count; node++) {
      types[node] = builder->types[builder->cells[node]];
    }
    tile->types = types;
  }
}

static void lay_out_links(const vp_tile_builder *builder, vp_layout *layout, vp_tile *tile) {
  const vp_directed_links *candidates = &builder->scratch->directed_links;
  vp_off_grid_link *links = vp_layout_add(layout, candidates->count * sizeof *links);
  if (!links) {
    return;
  }

  for (uint32_t i = 0; i < candidates->count; i++) {
    if (vp_tile_builder_link(builder, tile, i, &links[tile->link_count])) {
      tile->link_count++;
    }
  }
  tile->links = links;
}

static void lay_out_boxes(vp_layout *layout, vp_tile *tile) {
  uint16_t *box_masks = vp_layout_add(layout, VP_BOX_MASKS * sizeof *box_masks);
  if (box_masks) {
    vp_find_boxes(tile, box_masks);
    tile->box_masks = box_masks;
  }
}

static void lay_out_unknowns(const vp_tile_builder *builder, vp_layout *layout, vp_tile *tile) {
  const vp_build_scratch *scratch = builder->scratch;
  uint32_t count = scratch->unknown_chunks.count;
  tile->unknown_chunk_count = count;
  tile->unknown_chunks = vp_layout_copy(layout, scratch->unknown_chunks.items, count * sizeof *tile->unknown_chunks);

  if (count > 0 && builder->plane_eval.kernels->settle(&builder->unknown_cells) != &vp_no_cells) {
    tile->unknown_cells = vp_layout_copy(layout, &builder->unknown_cells, sizeof builder->unknown_cells);
  }
}

static void lay_out(const vp_tile_builder *builder, bool is_volume, vp_layout *layout, vp_tile *tile) {
  if (builder->node_count > 0) {
    lay_out_graph(builder, layout, tile);
    lay_out_links(builder, layout, tile);
    if (is_volume) {
      lay_out_boxes(layout, tile);
    }
  }
  lay_out_unknowns(builder, layout, tile);
}

/* NULL without memory. */
static vp_tile *new_tile(const vp_tile_builder *builder) {
  vp_world *world = builder->profile->world;
  bool is_volume = vp_tile_builder_is_volume(builder);
  vp_tile dummy = {0};
  vp_layout measured = {.base = NULL, .size = sizeof dummy};
  lay_out(builder, is_volume, &measured, &dummy);

  vp_tile *tile = vp_alloc(&world->memory, measured.size);
  if (!tile) {
    return NULL;
  }
  memset(tile, 0, sizeof *tile);
  atomic_init(&tile->refs, 1);
  atomic_init(&tile->regions, NULL);
  tile->serial = vp_next_serial(world);

  tile->patched_from = builder->patched_from;
  tile->patched_cells = builder->patched_cells;
  tile->pool_count_when_whole = builder->patched_from ? builder->pool_count_when_whole : builder->scratch->pool.count;

  vp_layout layout = {.base = (char *)tile, .size = sizeof *tile};
  lay_out(builder, is_volume, &layout, tile);
  VP_ASSERT(layout.size == measured.size);
  return tile;
}

/* ---- Shared tiles ---- */

static bool is_one_box(const vp_tile_builder *builder) {
  const vp_build_scratch *scratch = builder->scratch;
  if (builder->node_count != VP_CHUNK_CELLS || builder->mixed_types || scratch->directed_links.count > 0) {
    return false;
  }
  uint32_t first_list_size = 1 + scratch->pool.items[0];
  return scratch->pool.count == first_list_size;
}

/* Both must be one box. */
static bool same_box(const vp_tile *tile, const vp_tile_builder *builder) {
  const vp_build_scratch *scratch = builder->scratch;
  if (tile->type != builder->type || tile->arc_count != scratch->arcs.count ||
      tile->pool_count != scratch->pool.count) {
    return false;
  }
  if (memcmp(tile->pool, scratch->pool.items, tile->pool_count * sizeof *tile->pool) != 0) {
    return false;
  }
  return tile->arc_count == 0 || memcmp(tile->arcs, scratch->arcs.items, tile->arc_count * sizeof *tile->arcs) == 0;
}

/* With the lock held: the family's entry that has an equal tile, or else a free one, or else NULL. */
static vp_tile **find_shared_entry(const vp_tile_builder *builder) {
  vp_family *family = builder->profile->family;
  if (builder->node_count == 0) {
    return &family->empty;
  }
  for (int i = 0; i < VP_SHARED_TILES; i++) {
    if (!family->shared[i] || same_box(family->shared[i], builder)) {
      return &family->shared[i];
    }
  }
  return NULL;
}

/* With the lock held: the shared tile, made if need be and retained for the caller. NULL if there is no room. */
static vp_tile *retain_shared_tile(const vp_tile_builder *builder) {
  vp_tile **entry = find_shared_entry(builder);
  if (!entry) {
    return NULL;
  }
  if (!*entry) {
    *entry = new_tile(builder);
    if (!*entry) {
      return NULL;
    }
    (*entry)->shared = true;
  }
  vp_retain(&(*entry)->refs);
  return *entry;
}

vp_tile *vp_tile_pack(const vp_tile_builder *builder) {
  bool is_uniform = builder->node_count == 0 || is_one_box(builder);
  if (!is_uniform || builder->scratch->unknown_chunks.count > 0) {
    return new_tile(builder);
  }

  vp_world *world = builder->profile->world;
  vp_lock(world);
  vp_tile *shared = retain_shared_tile(builder);
  vp_unlock(world);
  return shared ? shared : new_tile(builder);
}
