#include "tile/patch.h"

#include <string.h>

#include "tile/arc_builder.h"

static uint32_t type_of_built_cell(const vp_tile_builder *builder, uint32_t cell) {
  return builder->mixed_types ? builder->types[cell] : builder->type;
}

/* ---- Edits that change nothing, and edits that are undone ---- */

static bool has_dirty_nodes_of(const vp_tile *tile, vp_dirty_cells dirty, const vp_plane *nodes) {
  if (!tile->rows) {
    return nodes == &vp_no_cells;
  }
  uint32_t differences = 0;
  for (uint32_t zs = dirty.zs; zs; zs &= zs - 1) {
    for (uint32_t ys = dirty.ys; ys; ys &= ys - 1) {
      uint32_t row = vp_lowest_bit(ys) + VP_CHUNK * vp_lowest_bit(zs);
      differences |= (tile->rows[row] & dirty.xs) ^ nodes->rows[row];
    }
  }
  return differences == 0;
}

static bool has_built_node(const vp_tile *tile, const vp_tile_builder *builder, uint32_t built_node) {
  uint32_t cell = builder->cells[built_node];
  uint32_t node = vp_nodes_before(tile, cell);
  const uint32_t *list = vp_arcs_of(tile, node);
  const uint32_t *built_list = builder->scratch->pool.items + builder->lists[built_node];
  if (list[0] != built_list[0] || vp_node_type(tile, node) != type_of_built_cell(builder, cell)) {
    return false;
  }
  for (uint32_t i = 1; i <= list[0]; i++) {
    if (memcmp(&tile->arcs[list[i]], &builder->scratch->arcs.items[built_list[i]], sizeof(vp_arc)) != 0) {
      return false;
    }
  }
  return true;
}

/* The tile must have the nodes of the result. */
static bool has_built_links(const vp_tile *tile, const vp_tile_builder *builder) {
  uint32_t matched = 0;
  for (uint32_t i = 0; i < builder->scratch->directed_links.count; i++) {
    vp_off_grid_link link;
    if (!vp_tile_builder_link(builder, tile, i, &link)) {
      continue;
    }
    if (matched == tile->link_count || memcmp(&tile->links[matched], &link, sizeof link) != 0) {
      return false;
    }
    matched++;
  }
  return matched == tile->link_count;
}

/* The tile must agree with the stale one in every cell that is not dirty. */
static bool is_result(const vp_tile *tile, const vp_patch *patch, const vp_tile_builder *builder) {
  if (tile->unknown_chunk_count > 0) {
    return false;
  }

  bool same = has_dirty_nodes_of(tile, patch->dirty, builder->nodes);
  for (uint32_t node = 0; same && node < builder->node_count; node++) {
    same = has_built_node(tile, builder, node);
  }
  return same && has_built_links(tile, builder);
}

static bool was_patched_within(const vp_tile *tile, const vp_tile *from, vp_dirty_cells dirty) {
  return tile->patched_from == from->serial && vp_dirty_holds(dirty, tile->patched_cells);
}

vp_tile *vp_patch_known_result(const vp_patch *patch, const vp_tile_builder *builder) {
  vp_tile *stale = patch->stale;
  vp_tile *previous = patch->previous;
  if (is_result(stale, patch, builder)) {
    return stale;
  }
  if (!previous) {
    return NULL;
  }
  bool agrees = was_patched_within(stale, previous, patch->dirty) || was_patched_within(previous, stale, patch->dirty);
  return agrees && is_result(previous, patch, builder) ? previous : NULL;
}

/* ---- Merging ----
 * Arcs and lists are interned anew as the nodes come, so that none is left over from a node that has gone. */

#define NOT_COPIED UINT32_MAX

/* The stale tile's arcs and lists, or the dirty cells', and where each has gone. */
typedef struct {
  const vp_arc *arcs;
  const uint32_t *pool;
  uint32_t *new_numbers;   /* by arc */
  uint32_t *new_positions; /* by position in `pool` */
} list_source;

/* NULL without memory. */
static void *copy_to_arena(vp_tile_builder *builder, const void *items, size_t size) {
  void *copy = vp_plane_eval_take(&builder->plane_eval, size);
  if (copy && size > 0) {
    memcpy(copy, items, size);
  }
  return copy;
}

static list_source open_source(vp_tile_builder *builder, const vp_arc *arcs, uint32_t arc_count, const uint32_t *pool,
                               uint32_t pool_count) {
  size_t size = ((size_t)arc_count + pool_count) * sizeof(uint32_t);
  uint32_t *numbers = vp_plane_eval_take(&builder->plane_eval, size);
  if (!numbers) {
    return (list_source){0};
  }
  memset(numbers, UINT8_MAX, size);
  return (list_source){arcs, pool, numbers, numbers + arc_count};
}

static uint32_t copy_list(vp_arc_builder *interned, const list_source *source, uint32_t position) {
  const uint32_t *list = source->pool + position;
  uint32_t length = list[0];
  uint32_t *copy = vp_open_list(interned, length);
  if (!copy) {
    return 0;
  }
  copy[0] = length;
  for (uint32_t i = 1; i <= length; i++) {
    uint32_t *number = &source->new_numbers[list[i]];
    if (*number == NOT_COPIED) {
      *number = vp_intern_arc(interned, source->arcs[list[i]]);
    }
    copy[i] = *number;
  }
  return vp_intern_arc_list(interned, copy);
}

static inline uint32_t new_position(vp_arc_builder *interned, const list_source *source, uint32_t position) {
  if (source->new_positions[position] == NOT_COPIED) {
    source->new_positions[position] = copy_list(interned, source, position);
  }
  return source->new_positions[position];
}

/* Leaves the scratch without arcs or lists. */
static vp_arc_builder start_interning(vp_tile_builder *builder) {
  vp_build_scratch *scratch = builder->scratch;
  vp_memory *memory = &builder->profile->world->memory;
  scratch->arcs.count = 0;
  scratch->pool.count = 0;
  vp_index_clear(memory, &scratch->arc_index);
  vp_index_clear(memory, &scratch->list_index);
  return (vp_arc_builder){.tile = builder, .scratch = scratch, .memory = memory, .method = VP_LISTS_BY_CELL};
}

static void merge_nodes(const vp_tile *stale, vp_tile_builder *builder, vp_plane *restrict nodes) {
  *nodes = *builder->nodes;
  if (stale->rows) {
    for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
      nodes->rows[row] |= (uint16_t)(stale->rows[row] & ~(uint32_t)builder->scope->rows[row]);
    }
  }
  builder->nodes = nodes;
  builder->node_count = vp_plane_list(nodes, builder->cells);
}

static void merge_types(const vp_tile *stale, vp_tile_builder *builder, bool any_built) {
  if (!any_built) {
    builder->type = stale->type;
    builder->mixed_types = false;
  }
  if (!builder->mixed_types && !stale->types && builder->type == stale->type) {
    return;
  }
  for (uint32_t node = 0; node < builder->node_count; node++) {
    uint32_t cell = builder->cells[node];
    bool is_built = vp_plane_has(builder->scope, cell);
    uint32_t type = is_built ? type_of_built_cell(builder, cell) : vp_node_type(stale, vp_nodes_before(stale, cell));
    builder->types[cell] = (uint8_t)type;
  }
  builder->mixed_types = true;
  vp_tile_builder_merge_equal_types(builder);
}

void vp_patch_merge(const vp_patch *patch, vp_tile_builder *builder) {
  const vp_tile *stale = patch->stale;
  const vp_build_scratch *scratch = builder->scratch;
  vp_view *view = builder->cell_eval.view;

  const vp_arc *built_arcs = copy_to_arena(builder, scratch->arcs.items, scratch->arcs.count * sizeof *built_arcs);
  const uint32_t *built_pool = copy_to_arena(builder, scratch->pool.items, scratch->pool.count * sizeof *built_pool);
  const uint32_t *built_lists = copy_to_arena(builder, builder->lists, builder->node_count * sizeof *built_lists);
  list_source built = open_source(builder, built_arcs, scratch->arcs.count, built_pool, scratch->pool.count);
  list_source kept = open_source(builder, stale->arcs, stale->arc_count, stale->pool, stale->pool_count);
  vp_plane *nodes = vp_plane_eval_plane(&builder->plane_eval);
  if (view->failed || !built.new_positions || !kept.new_positions) {
    return;
  }

  bool any_built = builder->node_count > 0;
  merge_nodes(stale, builder, nodes);
  merge_types(stale, builder, any_built);

  vp_arc_builder interned = start_interning(builder);
  uint32_t next_built = 0;
  for (uint32_t node = 0; node < builder->node_count; node++) {
    uint32_t cell = builder->cells[node];
    if (vp_plane_has(builder->scope, cell)) {
      builder->lists[node] = new_position(&interned, &built, built_lists[next_built]);
      next_built++;
    } else {
      builder->lists[node] = new_position(&interned, &kept, stale->lists[vp_nodes_before(stale, cell)]);
    }
  }
  if (interned.failed) {
    view->failed = true;
  }

  builder->patched_from = stale->serial;
  builder->patched_cells = patch->dirty;
}
