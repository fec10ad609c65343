/* Packs a tile builder into a tile: one allocation. */
#include "tile/tile_pack.h"

#include <string.h>

#include "tile/boxes.h"

/* Past VP_VOLUME_NODES a chunk is searched by boxes: portals do not suit borders that are whole faces. A search
 * goes nearly straight through a volume that costs what its estimate says, as air does a bird. It floods one that costs
 * more, as shallow water does a walker who also dives, and so that keeps its clusters for longer. */
enum { DEAR_VOLUME_NODES = 2560 };

/* Judged by the node with the most arcs. */
static bool is_dear(const vp_tile_builder *builder) {
  const vp_build_scratch *scratch = builder->scratch;
  const uint32_t *longest = scratch->pool.items;
  for (const uint32_t *list = longest; list < scratch->pool.items + scratch->pool.count; list += list[0] + 1) {
    longest = list[0] > longest[0] ? list : longest;
  }
  for (uint32_t i = 1; i <= longest[0]; i++) {
    const vp_arc *arc = &scratch->arcs.items[longest[i]];
    if (!arc->dy &&
        (uint64_t)arc->cost * 4 <
            vp_bound_cost(&builder->profile->bounds[0], (uint32_t)vp_abs(arc->dx), (uint32_t)vp_abs(arc->dz), 0) * 5) {
      return false;
    }
  }
  return true;
}

static bool is_volume(const vp_tile_builder *builder) {
  return vp_rules_edit_terrain(&builder->profile->rules) || builder->node_count > DEAR_VOLUME_NODES ||
         (builder->node_count > VP_VOLUME_NODES && !is_dear(builder));
}

/* Counts the bits of four rows at a time, and sums them with a multiplication. */
static void number_rows(const vp_plane *nodes, uint32_t *restrict rows) {
  uint16_t before[VP_CHUNK_ROWS];
  uint64_t total = 0;
  for (size_t word = 0; word < VP_CHUNK_ROWS / 4; word++) {
    uint64_t counts = vp_plane_word(nodes, word);
    counts -= counts >> 1 & 0x5555555555555555u;
    counts = (counts & 0x3333333333333333u) + (counts >> 2 & 0x3333333333333333u);
    counts = (counts + (counts >> 4)) & 0x0f0f0f0f0f0f0f0fu;
    counts = (counts + (counts >> 8)) & 0x00ff00ff00ff00ffu;
    uint64_t sums = (counts + total) * 0x0001000100010001u;
    for (size_t i = 0; i < 4; i++) {
      before[4 * word + i] = (uint16_t)((sums - counts) >> 16 * i);
    }
    total = sums >> 48;
  }
  for (size_t row = 0; row < VP_CHUNK_ROWS; row++) {
    rows[row] = (uint32_t)before[row] << 16 | nodes->rows[row];
  }
}

static void lay_out_arcs(const vp_tile_builder *builder, vp_layout *layout, vp_tile *tile) {
  const vp_build_scratch *scratch = builder->scratch;
  tile->arc_count = scratch->arcs.count;
  tile->pool_count = scratch->pool.count;
  tile->arcs = vp_layout_copy(layout, scratch->arcs.items, scratch->arcs.count * sizeof(vp_arc));
  tile->pool = vp_layout_copy(layout, scratch->pool.items, scratch->pool.count * sizeof(uint32_t));
}

static void lay_out_nodes(const vp_tile_builder *builder, vp_layout *layout, vp_tile *tile) {
  uint32_t count = tile->node_count = builder->node_count;
  tile->type = builder->type;
  lay_out_arcs(builder, layout, tile);
  /* The rows are the slack after the last list. */
  uint32_t *rows = vp_layout_add(layout, VP_CHUNK_ROWS * sizeof *rows);
  tile->lists = vp_layout_copy(layout, builder->lists, count * sizeof(uint32_t));
  tile->cells = vp_layout_copy(layout, builder->cells, count * sizeof(uint16_t));
  uint8_t *types = builder->mixed ? vp_layout_add(layout, count) : NULL;
  if (!layout->base) {
    return;
  }
  number_rows(builder->nodes, rows);
  for (uint32_t node = 0; types && node < count; node++) {
    types[node] = builder->types[builder->cells[node]];
  }
  tile->rows = rows;
  tile->types = types;
}

/* A link is taken only from where the agent can stay. */
static void lay_out_links(const vp_tile_builder *builder, vp_layout *layout, vp_tile *tile) {
  const vp_directed_links *directed_links = &builder->scratch->directed_links;
  vp_off_grid_link *links = vp_layout_add(layout, directed_links->count * sizeof *links);
  for (uint32_t i = 0; links && i < directed_links->count; i++) {
    const vp_directed_link *directed_link = &directed_links->items[i];
    uint32_t node = vp_node_at(tile, vp_index_of(builder->backward ? directed_link->to : directed_link->from));
    if (node != VP_NO_NODE && vp_node_stays(&builder->profile->rules, tile, node)) {
      links[tile->link_count++] = (vp_off_grid_link){builder->backward ? directed_link->from : directed_link->to, node,
                                                     directed_link->cost, directed_link->action};
    }
  }
  tile->links = links;
}

static void lay_out(const vp_tile_builder *builder, vp_layout *layout, vp_tile *tile) {
  const vp_build_scratch *scratch = builder->scratch;
  if (builder->node_count) {
    lay_out_nodes(builder, layout, tile);
    lay_out_links(builder, layout, tile);
    uint16_t *box_masks = is_volume(builder) ? vp_layout_add(layout, VP_BOX_MASKS * sizeof *box_masks) : NULL;
    if (box_masks) {
      vp_find_boxes(tile, box_masks);
    }
    tile->box_masks = box_masks;
  }
  tile->unknown_chunk_count = scratch->unknown_chunks.count;
  tile->unknown_chunks =
      vp_layout_copy(layout, scratch->unknown_chunks.items, scratch->unknown_chunks.count * sizeof(vp_pos));
  if (scratch->unknown_chunks.count && scratch->view.world->kernels->settle(&builder->unknown_cells) != &vp_no_cells) {
    tile->unknown_cells = vp_layout_copy(layout, &builder->unknown_cells, sizeof builder->unknown_cells);
  }
}

static vp_tile *pack(const vp_tile_builder *builder, bool saw_absent) {
  vp_world *world = builder->profile->world;
  vp_tile measured = {0};
  vp_layout layout = {NULL, sizeof measured};
  lay_out(builder, &layout, &measured);
  vp_tile *tile = vp_alloc(&world->memory, layout.size);
  if (!tile) {
    return NULL;
  }
  memset(tile, 0, sizeof *tile);
  atomic_init(&tile->refs, 1);
  atomic_init(&tile->regions, NULL);
  tile->serial = vp_next_serial(world);
  tile->reach = builder->reach;
  tile->saw_absent = saw_absent;
  lay_out(builder, &(vp_layout){(char *)tile, sizeof *tile}, tile);
  return tile;
}

static bool is_one_box(const vp_tile_builder *builder) {
  const vp_build_scratch *scratch = builder->scratch;
  return builder->node_count == VP_CHUNK_CELLS && scratch->pool.count == scratch->pool.items[0] + 1 &&
         !scratch->directed_links.count && !builder->mixed;
}

static bool same_box(const vp_tile *tile, const vp_tile_builder *builder) {
  const vp_build_scratch *scratch = builder->scratch;
  return tile->type == builder->type && tile->arc_count == scratch->arcs.count &&
         tile->pool[0] == scratch->pool.items[0] && !memcmp(&tile->reach, &builder->reach, sizeof tile->reach) &&
         !memcmp(tile->pool, scratch->pool.items, scratch->pool.count * sizeof(uint32_t)) &&
         (!tile->arc_count || !memcmp(tile->arcs, scratch->arcs.items, tile->arc_count * sizeof(vp_arc)));
}

/* With the lock held: the place of the kind's tile that equals this tile builder, or a free place for it, or NULL. */
static vp_tile **shared_place(vp_profile *profile, const vp_tile_builder *builder) {
  if (!builder->node_count) {
    return &profile->empty;
  }
  for (int i = 0; i < VP_SHARED_TILES; i++) {
    if (!profile->shared[i] || same_box(profile->shared[i], builder)) {
      return &profile->shared[i];
    }
  }
  return NULL;
}

/* Empty space and solid rock cost a table entry for each chunk, and no more. */
static vp_tile *pack_shared(vp_profile *profile, const vp_tile_builder *builder) {
  vp_lock(profile->world);
  vp_tile **place = shared_place(profile, builder);
  if (place && !*place && (*place = pack(builder, true))) {
    (*place)->shared = true;
  }
  vp_tile *tile = place ? *place : NULL;
  if (tile) {
    vp_retain(&tile->refs);
  }
  vp_unlock(profile->world);
  return tile ? tile : pack(builder, true);
}

vp_tile *vp_tile_pack(vp_profile *profile, const vp_tile_builder *builder, bool saw_absent) {
  bool shareable = !builder->scratch->unknown_chunks.count && (!builder->node_count || is_one_box(builder));
  return shareable ? pack_shared(profile, builder) : pack(builder, saw_absent);
}
