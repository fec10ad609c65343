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
  const uint32_t *built_list = vp_tile_builder_arcs_of(builder, built_node);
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
 * The stale tile's arcs and lists keep their places, so its other nodes need no work. Those of the dirty cells are
 * added after them, unless there are equal ones. */

#define NO_POSITION UINT32_MAX

/* The dirty cells' arcs and lists, which have been moved out of the scratch. */
typedef struct {
  const vp_arc *arcs;
  uint32_t *pool;
  const uint32_t *lists; /* by dirty node */
  uint32_t arc_count, pool_count;
  uint32_t *new_numbers;   /* by arc */
  uint32_t *new_positions; /* by position in `pool` */
} built_lists;

/* NULL without memory. */
static void *copy_to_arena(vp_tile_builder *builder, const void *items, size_t size) {
  void *copy = vp_plane_eval_take(&builder->plane_eval, size);
  if (copy && size > 0) {
    memcpy(copy, items, size);
  }
  return copy;
}

static built_lists set_aside(vp_tile_builder *builder) {
  const vp_build_scratch *scratch = builder->scratch;
  built_lists built = {.arc_count = scratch->arcs.count, .pool_count = scratch->pool.count};
  built.arcs = copy_to_arena(builder, scratch->arcs.items, built.arc_count * sizeof *built.arcs);
  built.pool = copy_to_arena(builder, scratch->pool.items, built.pool_count * sizeof *built.pool);
  built.lists = copy_to_arena(builder, builder->lists, builder->node_count * sizeof *built.lists);
  built.new_numbers = vp_plane_eval_take(&builder->plane_eval, built.arc_count * sizeof *built.new_numbers);
  built.new_positions = vp_plane_eval_take(&builder->plane_eval, built.pool_count * sizeof *built.new_positions);
  return built;
}

/* Leaves room for all that has been built. False without memory. */
static bool copy_stale_lists(const vp_tile *stale, const built_lists *built, vp_tile_builder *builder) {
  vp_build_scratch *scratch = builder->scratch;
  vp_memory *memory = &builder->profile->world->memory;
  if (!VP_RESERVE(memory, scratch->arcs, (size_t)stale->arc_count + built->arc_count) ||
      !VP_RESERVE(memory, scratch->pool, (size_t)stale->pool_count + built->pool_count)) {
    return false;
  }
  scratch->arcs.count = stale->arc_count;
  scratch->pool.count = stale->pool_count;
  if (stale->arc_count > 0) {
    memcpy(scratch->arcs.items, stale->arcs, stale->arc_count * sizeof *stale->arcs);
  }
  if (stale->pool_count > 0) {
    memcpy(scratch->pool.items, stale->pool, stale->pool_count * sizeof *stale->pool);
  }
  return true;
}

/* A tile has a few dozen arcs, so searching them is quicker than making an index. */
static void add_arcs(built_lists *built, vp_build_scratch *scratch) {
  uint32_t stale_count = scratch->arcs.count;
  for (uint32_t i = 0; i < built->arc_count; i++) {
    uint32_t number = 0;
    while (number < stale_count && memcmp(&scratch->arcs.items[number], &built->arcs[i], sizeof(vp_arc)) != 0) {
      number++;
    }
    if (number == stale_count) {
      number = scratch->arcs.count;
      scratch->arcs.items[number] = built->arcs[i];
      scratch->arcs.count++;
    }
    built->new_numbers[i] = number;
  }
}

/* Lists are short and a volume's are much alike, so every arc counts. It has no chain of multiplications to wait for.
 */
static uint32_t hash_list(const uint32_t *list) {
  uint64_t sum = list[0];
  for (uint32_t i = 1; i <= list[0]; i++) {
    sum += (uint64_t)list[i] * list[i];
  }
  return (uint32_t)(sum * VP_ARC_HASH_FACTOR >> 32);
}

/* Renumbers the built lists' arcs, and puts the lists into the scratch's index. False without memory. */
static bool index_built_lists(built_lists *built, vp_memory *memory, vp_build_scratch *scratch) {
  vp_index_clear(memory, &scratch->list_index);
  for (uint32_t position = 0; position < built->pool_count; position += 1 + built->pool[position]) {
    uint32_t *list = built->pool + position;
    for (uint32_t i = 1; i <= list[0]; i++) {
      list[i] = built->new_numbers[list[i]];
    }
    built->new_positions[position] = NO_POSITION;
    if (!vp_index_add(memory, &scratch->list_index, hash_list(list), position)) {
      return false;
    }
  }
  return true;
}

static void add_lists(built_lists *built, vp_build_scratch *scratch) {
  uint32_t *pool = scratch->pool.items;
  for (uint32_t position = 0; position < scratch->pool.count; position += 1 + pool[position]) {
    uint32_t hash = hash_list(pool + position);
    VP_CANDIDATES (candidate, &scratch->list_index, hash) {
      if (vp_same_arc_list(built->pool + candidate, pool + position)) {
        built->new_positions[candidate] = position;
      }
    }
  }

  for (uint32_t position = 0; position < built->pool_count; position += 1 + built->pool[position]) {
    if (built->new_positions[position] == NO_POSITION) {
      uint32_t size = 1 + built->pool[position];
      built->new_positions[position] = scratch->pool.count;
      memcpy(pool + scratch->pool.count, built->pool + position, size * sizeof *pool);
      scratch->pool.count += size;
    }
  }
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

/* The builder must have the nodes of the result. */
static void merge_lists(const vp_tile *stale, const built_lists *built, vp_tile_builder *builder) {
  uint32_t next_built = 0;
  uint32_t next_stale = 0;
  for (uint32_t node = 0; node < builder->node_count; node++) {
    uint32_t cell = builder->cells[node];
    if (vp_plane_has(builder->scope, cell)) {
      builder->lists[node] = built->new_positions[built->lists[next_built]];
      next_built++;
      continue;
    }
    while (stale->cells[next_stale] != cell) {
      next_stale++;
    }
    builder->lists[node] = stale->lists[next_stale];
    next_stale++;
  }
}

void vp_patch_merge(const vp_patch *patch, vp_tile_builder *builder) {
  const vp_tile *stale = patch->stale;
  vp_view *view = builder->cell_eval.view;
  built_lists built = set_aside(builder);
  vp_plane *nodes = vp_plane_eval_plane(&builder->plane_eval);
  if (view->failed || !copy_stale_lists(stale, &built, builder)) {
    view->failed = true;
    return;
  }
  add_arcs(&built, builder->scratch);
  if (!index_built_lists(&built, &view->world->memory, builder->scratch)) {
    view->failed = true;
    return;
  }
  add_lists(&built, builder->scratch);

  bool any_built = builder->node_count > 0;
  merge_nodes(stale, builder, nodes);
  merge_types(stale, builder, any_built);
  merge_lists(stale, &built, builder);

  builder->patched_from = stale->serial;
  builder->patched_cells = patch->dirty;
  builder->pool_count_when_whole = stale->pool_count_when_whole;
}
