#include "hierarchy/reach_index.h"

#include <stdlib.h>

#include "base/components.h"
#include "base/platform.h"
#include "base/tuning.h"
#include "tile/regions.h"

#define NO_COMPONENT UINT32_MAX

/* The rows of a tile that has no nodes. */
static const uint32_t NO_ROWS[VP_CHUNK_ROWS];

/* A tile, with what a look-up reads of it. The regions of all tiles are numbered together. */
typedef struct {
  const uint32_t *rows;
  const vp_membership *of_node;
  vp_tile *tile; /* NULL in the two placeholders */
  vp_pos chunk;
  uint32_t first_region;
} indexed_tile;

/* Two placeholders come first. One stands for every chunk that is not in the index, and is what the map gives for a
 * missing key. The other stands for every chunk that surely has no nodes. */
enum { UNINDEXED_TILE = 0, EMPTY_TILE, FIRST_REAL_TILE };

typedef struct vp_reach_index {
  vp_map tile_numbers; /* by chunk */
  VP_ARRAY(indexed_tile) tiles;
  uint32_t *component_of; /* each region */

  /* The edges between components, as in a vp_digraph. */
  uint32_t *first_edge, *edge_targets;
  /* For each component, whether it has an edge that leaves the index, or may have more edges once more is loaded. */
  bool *incomplete;

  /* The last search. It reached the components whose mark equals `mark`. */
  uint32_t marked_from; /* or NO_COMPONENT */
  uint32_t mark;
  uint32_t *marks, *queue;
  bool reached_incomplete;
} vp_reach_index;

/* A cell, and its node or VP_NO_NODE. */
typedef struct {
  const indexed_tile *tile;
  uint32_t cell, node;
} location;

static const indexed_tile *tile_at(const vp_reach_index *index, vp_pos chunk) {
  return &index->tiles.items[vp_map_value(&index->tile_numbers, chunk)];
}

static location locate(const vp_reach_index *index, vp_pos pos) {
  const indexed_tile *tile = tile_at(index, vp_chunk_of(pos));
  uint32_t cell = vp_index_of(pos);
  return (location){tile, cell, vp_node_in_rows(tile->rows, cell)};
}

static uint32_t region_of(location at) {
  VP_ASSERT(at.node != VP_NO_NODE);
  return at.tile->first_region + at.tile->of_node[at.node].region;
}

/* ---- Listing the tiles ---- */

/* Every function that takes a builder and gives a bool gives false without memory. */
typedef struct {
  vp_build_context context;
  vp_memory *memory;
  vp_reach_index *index;

  /* The graph of regions, as in a vp_digraph, and which regions are incomplete. */
  uint32_t region_count;
  VP_ARRAY(uint32_t) first_edge, edge_targets;
  bool *incomplete;

  VP_ARRAY(location) edge_ends; /* of one tile */
} reach_index_builder;

/* With the lock held. */
static bool list_valid_tiles(reach_index_builder *builder) {
  const vp_profile *profile = builder->context.profile;
  const vp_map *cache = &profile->tiles[0];
  vp_reach_index *index = builder->index;
  if (!vp_map_reserve(builder->memory, &index->tile_numbers, cache->count)) {
    return false;
  }

  uint32_t cursor = 0;
  for (vp_tile_entry *cached = vp_map_next(cache, &cursor); cached; cached = vp_map_next(cache, &cursor)) {
    if (cached->entry.value != VP_CACHED_VALID) {
      continue;
    }
    vp_pos chunk = cached->entry.key;
    if (cached->tile == profile->family->empty) {
      if (!vp_map_add(builder->memory, &index->tile_numbers, chunk, EMPTY_TILE)) {
        return false;
      }
    } else if (!VP_PUSH(builder->memory, index->tiles, (indexed_tile){.tile = cached->tile, .chunk = chunk})) {
      return false;
    }
  }
  return true;
}

static bool list_tiles(reach_index_builder *builder) {
  for (uint32_t number = 0; number < FIRST_REAL_TILE; number++) {
    if (!VP_PUSH(builder->memory, builder->index->tiles, (indexed_tile){.rows = NO_ROWS})) {
      return false;
    }
  }

  vp_world *world = builder->context.profile->world;
  vp_lock(world);
  bool listed = list_valid_tiles(builder);
  vp_unlock(world);
  return listed;
}

static int compare_chunks(const void *first, const void *second) {
  vp_pos a = ((const indexed_tile *)first)->chunk;
  vp_pos b = ((const indexed_tile *)second)->chunk;
  if (a.z != b.z) {
    return a.z - b.z;
  }
  if (a.y != b.y) {
    return a.y - b.y;
  }
  return a.x - b.x;
}

/* The tiles are sorted, so that a tile's neighbours are still in the processor's cache when its edges are followed. */
static bool number_regions(reach_index_builder *builder) {
  vp_reach_index *index = builder->index;
  qsort(index->tiles.items + FIRST_REAL_TILE, index->tiles.count - FIRST_REAL_TILE, sizeof(indexed_tile),
        compare_chunks);

  for (uint32_t number = FIRST_REAL_TILE; number < index->tiles.count; number++) {
    indexed_tile *indexed = &index->tiles.items[number];
    const vp_regions *regions = vp_regions_of(&builder->context, indexed->tile);
    if (!regions || !vp_map_add(builder->memory, &index->tile_numbers, indexed->chunk, number)) {
      return false;
    }
    indexed->rows = indexed->tile->rows ? indexed->tile->rows : NO_ROWS;
    indexed->of_node = regions->of_node;
    indexed->first_region = builder->region_count;
    builder->region_count += regions->count;
  }
  return true;
}

/* ---- The graph of regions ---- */

/* Remembers the tiles around one chunk, where nearly all of its edges end. */
typedef struct {
  vp_pos centre;
  const indexed_tile *tiles[3][3][3];
} neighbourhood;

static const indexed_tile *tile_at_offset(const vp_reach_index *index, neighbourhood *around, vp_pos offset) {
  uint32_t x = (uint32_t)offset.x + 1;
  uint32_t y = (uint32_t)offset.y + 1;
  uint32_t z = (uint32_t)offset.z + 1;
  if (x >= 3 || y >= 3 || z >= 3) {
    return tile_at(index, vp_add(around->centre, offset));
  }

  if (!around->tiles[z][y][x]) {
    around->tiles[z][y][x] = tile_at(index, vp_add(around->centre, offset));
  }
  return around->tiles[z][y][x];
}

/* Locates the ends of a tile's edges in two loops. Each prefetches, for all the edges, what is read next, so that the
 * cache misses overlap. */
static void locate_edge_ends(const vp_reach_index *index, vp_pos chunk, const vp_short_pos *targets, uint32_t count,
                             location *ends) {
  neighbourhood around = {.centre = chunk};
  for (uint32_t i = 0; i < count; i++) {
    vp_pos to = vp_pos_of_short(targets[i]);
    ends[i] = (location){.tile = tile_at_offset(index, &around, vp_chunk_of(to)), .cell = vp_index_of(to)};
    VP_PREFETCH(ends[i].tile->rows + ends[i].cell / VP_CHUNK);
  }

  for (uint32_t i = 0; i < count; i++) {
    location *end = &ends[i];
    end->node = vp_node_in_rows(end->tile->rows, end->cell);
    if (end->node != VP_NO_NODE) {
      VP_PREFETCH(end->tile->of_node + end->node);
    }
  }
}

/* Whether a cell of this tile that is not a node might turn out to be one. */
static bool may_have_more_nodes(const vp_reach_index *index, const indexed_tile *indexed) {
  if (indexed->tile) {
    return indexed->tile->unknown_chunk_count != 0;
  }
  return indexed == &index->tiles.items[UNINDEXED_TILE];
}

/* `last_target` is where the region's previous edge led. */
static void add_edge(reach_index_builder *builder, uint32_t from, location end, uint32_t *last_target) {
  if (end.node == VP_NO_NODE) {
    builder->incomplete[from] |= may_have_more_nodes(builder->index, end.tile);
    return;
  }

  /* Most edges lead where the one before did, but not predictably. So that no branch is needed, each is written, and a
   * repeat is not counted. */
  VP_ASSERT(builder->edge_targets.count < builder->edge_targets.capacity);
  uint32_t target = region_of(end);
  uint32_t is_new = target != *last_target;
  builder->edge_targets.items[builder->edge_targets.count] = target;
  builder->edge_targets.count += is_new;
  *last_target = target;
}

/* Adds an edge for each link that starts in a region of the tile, unless being at its far end takes an edit. */
static void add_edges_for_links(reach_index_builder *builder, const indexed_tile *indexed, uint32_t region,
                                uint32_t *last_target) {
  for (uint32_t i = 0; i < indexed->tile->link_count; i++) {
    const vp_off_grid_link *link = &indexed->tile->links[i];
    if (indexed->of_node[link->node].region != region) {
      continue;
    }
    location end = locate(builder->index, link->far);
    if (end.node == VP_NO_NODE || vp_node_needs_no_edit(&builder->context.profile->rules, end.tile->tile, end.node)) {
      add_edge(builder, indexed->first_region + region, end, last_target);
    }
  }
}

static bool add_edges_of_tile(reach_index_builder *builder, const indexed_tile *indexed) {
  const vp_tile *tile = indexed->tile;
  const vp_regions *regions = vp_known_regions(tile);
  const uint32_t *first = regions->edges.first;
  const uint32_t edge_count = first[regions->count];
  size_t most_targets = (size_t)builder->edge_targets.count + edge_count + tile->link_count;
  if (!VP_RESERVE(builder->memory, builder->edge_ends, (size_t)edge_count + 1) ||
      !VP_RESERVE(builder->memory, builder->edge_targets, most_targets)) {
    return false;
  }
  locate_edge_ends(builder->index, indexed->chunk, regions->edges.targets, edge_count, builder->edge_ends.items);

  /* A chunk that the loader declined may yet change any of the tile's regions. */
  bool may_change = tile->unknown_chunk_count && builder->context.profile->world->loads;
  for (uint32_t region = 0; region < regions->count; region++) {
    uint32_t from = indexed->first_region + region;
    uint32_t last_target = from;
    builder->first_edge.items[from] = builder->edge_targets.count;
    builder->incomplete[from] = regions->list[region].unknown || may_change;

    for (uint32_t i = first[region]; i < first[region + 1]; i++) {
      add_edge(builder, from, builder->edge_ends.items[i], &last_target);
    }
    if (regions->list[region].has_links) {
      add_edges_for_links(builder, indexed, region, &last_target);
    }
  }
  return true;
}

static void prefetch_edges(const indexed_tile *indexed) {
  const vp_regions *regions = vp_known_regions(indexed->tile);
  VP_PREFETCH(regions->edges.first);
  vp_prefetch_all(regions->list, VP_REACH_PREFETCH_BYTES);
  vp_prefetch_all(regions->edges.targets, VP_REACH_PREFETCH_BYTES);
}

static bool build_region_graph(reach_index_builder *builder) {
  const vp_reach_index *index = builder->index;
  builder->incomplete = vp_alloc(builder->memory, builder->region_count * sizeof *builder->incomplete);
  if (!builder->incomplete || !VP_RESERVE(builder->memory, builder->first_edge, (size_t)builder->region_count + 1)) {
    return false;
  }

  for (uint32_t number = FIRST_REAL_TILE; number < index->tiles.count; number++) {
    if (number + 1 < index->tiles.count) {
      prefetch_edges(&index->tiles.items[number + 1]);
    }
    if (!add_edges_of_tile(builder, &index->tiles.items[number])) {
      return false;
    }
  }
  builder->first_edge.items[builder->region_count] = builder->edge_targets.count;
  return true;
}

/* ---- The graph of components ---- */

/* Gives the number of components, which is 0 without memory too. */
static uint32_t label_components(const reach_index_builder *builder) {
  vp_reach_index *index = builder->index;
  uint32_t *scratch = vp_alloc(builder->memory, sizeof *scratch * 4 * builder->region_count);
  index->component_of = vp_alloc(builder->memory, sizeof *index->component_of * builder->region_count);

  uint32_t count = 0;
  if (scratch && index->component_of) {
    vp_digraph graph = {builder->first_edge.items, builder->edge_targets.items, builder->region_count};
    count = vp_find_components(graph, index->component_of, scratch);
  }
  vp_free(builder->memory, scratch);
  return count;
}

/* Leaves in `first_edge` where each component's edges will end, and notes which components are incomplete. */
static void count_component_edges(const reach_index_builder *builder, size_t component_count) {
  vp_reach_index *index = builder->index;
  const uint32_t *first = builder->first_edge.items;

  for (uint32_t region = 0; region < builder->region_count; region++) {
    uint32_t component = index->component_of[region];
    index->incomplete[component] |= builder->incomplete[region];
    for (uint32_t i = first[region]; i < first[region + 1]; i++) {
      if (index->component_of[builder->edge_targets.items[i]] != component) {
        index->first_edge[component]++;
      }
    }
  }

  for (size_t component = 1; component <= component_count; component++) {
    index->first_edge[component] += index->first_edge[component - 1];
  }
}

/* Writes each component's edges from their end backwards, which leaves in `first_edge` where they start. */
static void write_component_edges(const reach_index_builder *builder) {
  vp_reach_index *index = builder->index;
  const uint32_t *first = builder->first_edge.items;

  for (uint32_t region = 0; region < builder->region_count; region++) {
    uint32_t component = index->component_of[region];
    for (uint32_t i = first[region]; i < first[region + 1]; i++) {
      uint32_t target = index->component_of[builder->edge_targets.items[i]];
      if (target != component) {
        index->first_edge[component]--;
        index->edge_targets[index->first_edge[component]] = target;
      }
    }
  }
  VP_ASSERT(index->first_edge[0] == 0);
}

/* False also if there are no regions. */
static bool build_component_graph(const reach_index_builder *builder) {
  vp_reach_index *index = builder->index;
  size_t count = label_components(builder);
  if (count == 0) {
    return false;
  }

  index->first_edge = vp_alloc_zero(builder->memory, (count + 1) * sizeof *index->first_edge);
  index->marks = vp_alloc_zero(builder->memory, count * sizeof *index->marks);
  index->queue = vp_alloc(builder->memory, count * sizeof *index->queue);
  index->incomplete = vp_alloc_zero(builder->memory, count * sizeof *index->incomplete);
  if (!index->first_edge || !index->marks || !index->queue || !index->incomplete) {
    return false;
  }

  count_component_edges(builder, count);
  index->edge_targets = vp_alloc(builder->memory, index->first_edge[count] * sizeof *index->edge_targets);
  if (!index->edge_targets) {
    return false;
  }
  write_component_edges(builder);
  return true;
}

/* ---- Building and dropping ---- */

static bool fill_index(reach_index_builder *builder) {
  if (!list_tiles(builder)) {
    return false;
  }
  if (!number_regions(builder)) {
    return false;
  }
  if (!build_region_graph(builder)) {
    return false;
  }
  return build_component_graph(builder);
}

/* Without memory there is simply no index. */
static void rebuild(vp_profile *profile) {
  vp_memory *memory = &profile->world->memory;
  vp_reach_index_drop(profile);
  vp_reach_index *index = vp_alloc(memory, sizeof *index);
  if (!index) {
    return;
  }
  *index = (vp_reach_index){.tile_numbers = VP_MAP_OF(vp_entry), .marked_from = NO_COMPONENT};
  profile->reach_index = index;

  reach_index_builder builder = {.context = vp_host_build_context(profile), .memory = memory, .index = index};
  if (!fill_index(&builder)) {
    vp_reach_index_drop(profile);
  }

  VP_DISCARD(memory, builder.first_edge);
  VP_DISCARD(memory, builder.edge_targets);
  VP_DISCARD(memory, builder.edge_ends);
  vp_free(memory, builder.incomplete);
}

void vp_reach_index_add_credit(vp_profile *profile, uint64_t regions_searched) {
  vp_lock(profile->world);
  uint64_t tile_count = profile->tiles[0].count;
  vp_unlock(profile->world);

  profile->rebuild_credit += regions_searched;
  if (profile->rebuild_credit > VP_REACH_CREDIT_PER_TILE * tile_count + VP_REACH_BASE_CREDIT) {
    rebuild(profile);
  }
}

void vp_reach_index_drop(vp_profile *profile) {
  vp_memory *memory = &profile->world->memory;
  vp_reach_index *index = profile->reach_index;
  profile->rebuild_credit = 0;
  if (!index) {
    return;
  }

  vp_map_free(memory, &index->tile_numbers);
  VP_DISCARD(memory, index->tiles);
  vp_free(memory, index->component_of);
  vp_free(memory, index->first_edge);
  vp_free(memory, index->edge_targets);
  vp_free(memory, index->incomplete);
  vp_free(memory, index->marks);
  vp_free(memory, index->queue);
  vp_free(memory, index);
  profile->reach_index = NULL;
}

/* ---- Queries ---- */

/* Marks the components that `start` reaches, breadth first. */
static void mark_reachable(vp_reach_index *index, uint32_t start) {
  index->mark++;
  index->marked_from = start;
  index->reached_incomplete = false;
  index->marks[start] = index->mark;
  index->queue[0] = start;

  uint32_t queued = 1;
  for (uint32_t i = 0; i < queued; i++) {
    uint32_t component = index->queue[i];
    index->reached_incomplete |= index->incomplete[component];

    for (uint32_t edge = index->first_edge[component]; edge < index->first_edge[component + 1]; edge++) {
      uint32_t target = index->edge_targets[edge];
      if (index->marks[target] != index->mark) {
        index->marks[target] = index->mark;
        index->queue[queued++] = target;
      }
    }
  }
}

vp_tribool vp_reach_index_query(vp_profile *profile, vp_pos from, vp_pos to) {
  vp_reach_index *index = profile->reach_index;
  /* A mark that wrapped around would make old marks look new. */
  if (!index || index->mark == UINT32_MAX) {
    return VP_MAYBE;
  }

  location start = locate(index, from);
  location goal = locate(index, to);
  if (start.node == VP_NO_NODE || goal.node == VP_NO_NODE) {
    return VP_MAYBE;
  }

  uint32_t start_component = index->component_of[region_of(start)];
  uint32_t goal_component = index->component_of[region_of(goal)];
  if (start_component == goal_component) {
    return VP_YES;
  }

  if (index->marked_from != start_component) {
    mark_reachable(index, start_component);
  }
  if (index->marks[goal_component] == index->mark) {
    return VP_YES;
  }
  return index->reached_incomplete ? VP_MAYBE : VP_NO;
}

void vp_reach_index_invalidate(vp_profile *profile, vp_pos chunk) {
  (void)chunk;
  vp_reach_index_drop(profile);
}
