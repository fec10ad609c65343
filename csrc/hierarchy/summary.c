#include "hierarchy/summary.h"

#include <stdlib.h>

#include "tile/cache.h"
#include "tile/invalidation.h"

/* ---- One summary ---- */

static vp_box cells_read(const vp_summary *summary) {
  return vp_box_grow(vp_chunk_box(summary->chunk), summary->inputs.reach);
}

bool vp_summary_depends_on(const vp_profile *profile, const vp_summary *summary, vp_box cells, vp_change_kind kind) {
  VP_ASSERT(summary->state == VP_SUMMARY_VALID);
  vp_box read = cells_read(summary);
  if (!vp_boxes_overlap(read, cells)) {
    return false;
  }
  if (kind != VP_CHANGED_LOADED) {
    return true;
  }

  return vp_load_reaches_tile(profile, &summary->inputs, summary->shared,
                              vp_box_chunks(vp_box_intersection(read, cells)));
}

void vp_summary_fill(vp_profile *profile, bool backward, vp_summary *summary, vp_tile *tile) {
  VP_ASSERT(summary->state != VP_SUMMARY_VALID && !summary->rows && !summary->tile && !summary->copy);
  summary->state = VP_SUMMARY_VALID;
  summary->inputs = vp_inputs_of_tile(profile, summary->chunk, backward, tile);
  summary->shared = tile->shared;
  summary->has_unknown = tile->unknown_chunk_count != 0;
  summary->region_count = 0;
  if (tile->node_count == 0) {
    return;
  }

  const vp_regions *regions = vp_known_regions(tile);
  vp_retain(&tile->refs);
  summary->tile = tile;
  summary->rows = tile->rows;
  summary->type = tile->type;
  summary->types = tile->types;
  summary->links = tile->links;
  summary->link_count = tile->link_count;
  summary->region_count = (uint16_t)regions->count;
  summary->of_node = regions->count > 1 ? regions->of_node : NULL;
  summary->records = regions->list;
  summary->edges = regions->edges;
}

void vp_summary_clear(vp_memory *memory, vp_summary_table *table, vp_summary *summary) {
  table->copied_bytes -= vp_alloc_size(summary->copy);
  vp_free(memory, summary->copy);
  vp_tile_release(memory, summary->tile);
  *summary = (vp_summary){.state = VP_SUMMARY_STALE,
                          .chunk = summary->chunk,
                          .first_label = summary->first_label,
                          .region_count = summary->region_count,
                          .gate = summary->gate,
                          .first_source = summary->first_source};
}

/* Gives the summary as it is with its arrays in the layout. */
static vp_summary lay_out_copy(vp_layout *layout, const vp_summary *summary) {
  size_t nodes = summary->tile->node_count;
  size_t regions = summary->region_count;
  const vp_region_edges *edges = &summary->edges;

  vp_summary copy = *summary;
  copy.rows = vp_layout_copy(layout, summary->rows, VP_CHUNK_ROWS * sizeof *copy.rows);
  copy.records = vp_layout_copy(layout, summary->records, regions * sizeof *copy.records);
  copy.edges.first = vp_layout_copy(layout, edges->first, (regions + 1) * sizeof *edges->first);
  copy.edges.targets = vp_layout_copy(layout, edges->targets, edges->first[regions] * sizeof *edges->targets);
  copy.links = vp_layout_copy(layout, summary->links, summary->link_count * sizeof *copy.links);
  if (summary->of_node) {
    copy.of_node = vp_layout_copy(layout, summary->of_node, nodes * sizeof *copy.of_node);
  }
  if (summary->types) {
    copy.types = vp_layout_copy(layout, summary->types, nodes * sizeof *copy.types);
  }
  return copy;
}

bool vp_summary_detach(vp_memory *memory, vp_summary_table *table, vp_summary *summary) {
  vp_tile *tile = summary->tile;
  vp_layout measured = {0};
  lay_out_copy(&measured, summary);
  vp_layout layout = {.base = vp_alloc(memory, measured.size)};
  if (!layout.base) {
    return false;
  }

  *summary = lay_out_copy(&layout, summary);
  summary->copy = layout.base;
  summary->tile = NULL;
  table->copied_bytes += vp_alloc_size(layout.base);
  vp_tile_release(memory, tile);
  return true;
}

/* ---- The table ---- */

uint32_t vp_summary_find_or_add(vp_memory *memory, vp_summary_table *table, vp_pos chunk) {
  uint32_t number = vp_map_value(&table->numbers, chunk);
  if (number != VP_REACH_NONE) {
    return number;
  }
  number = table->list.count;
  VP_ASSERT(number != VP_REACH_NONE);
  bool added =
      VP_PUSH(memory, table->list, (vp_summary){.chunk = chunk}) && vp_map_add(memory, &table->numbers, chunk, number);
  return added ? number : VP_REACH_NONE;
}

static int compare_chunks(const void *first, const void *second) {
  vp_pos a = ((const vp_summary *)first)->chunk;
  vp_pos b = ((const vp_summary *)second)->chunk;
  if (a.z != b.z) {
    return a.z - b.z;
  }
  if (a.y != b.y) {
    return a.y - b.y;
  }
  return a.x - b.x;
}

static void drop_unused(vp_summary_table *table) {
  uint32_t kept = 1;
  for (uint32_t number = 1; number < table->list.count; number++) {
    vp_summary summary = table->list.items[number];
    if (summary.state == VP_SUMMARY_STALE && summary.first_source != VP_REACH_NONE) {
      table->list.items[kept++] = (vp_summary){.state = VP_SUMMARY_STALE, .chunk = summary.chunk};
    } else if (summary.state == VP_SUMMARY_VALID) {
      summary.gate = VP_REACH_NONE;
      summary.first_source = VP_REACH_NONE;
      table->list.items[kept++] = summary;
    }
  }
  table->list.count = kept;
}

/* Sorted, a summary's neighbours are still in the processor's cache when its edges are followed. */
bool vp_summary_table_renumber(vp_memory *memory, vp_summary_table *table) {
  if (table->list.count == 0 && !VP_PUSH(memory, table->list, (vp_summary){0})) {
    return false;
  }
  drop_unused(table);
  qsort(table->list.items + 1, table->list.count - 1, sizeof(vp_summary), compare_chunks);

  vp_map_free(memory, &table->numbers);
  table->numbers = VP_MAP_OF(vp_entry);
  if (!vp_map_reserve(memory, &table->numbers, table->list.count)) {
    return false;
  }
  for (uint32_t number = 1; number < table->list.count; number++) {
    if (!vp_map_add(memory, &table->numbers, table->list.items[number].chunk, number)) {
      return false;
    }
  }
  table->sources.count = 0;
  return VP_PUSH(memory, table->sources, (vp_summary_source){0});
}

void vp_summary_table_free(vp_memory *memory, vp_summary_table *table) {
  for (uint32_t number = 1; number < table->list.count; number++) {
    vp_summary_clear(memory, table, &table->list.items[number]);
  }
  VP_ASSERT(table->copied_bytes == 0);
  vp_map_free(memory, &table->numbers);
  VP_DISCARD(memory, table->list);
  VP_DISCARD(memory, table->sources);
}

size_t vp_summary_table_size(const vp_summary_table *table) {
  return table->copied_bytes + vp_alloc_size(table->numbers.entries) + vp_alloc_size(table->list.items) +
         vp_alloc_size(table->sources.items);
}

/* ---- Edges ---- */

/* Follows the edges of one summary, and remembers the chunks around it, where nearly all of them end. */
typedef struct {
  vp_memory *memory;
  vp_summary_table *table;
  uint32_t source;
  vp_pos centre;
  uint32_t near[3][3][3];
} edge_follower;

/* Finds or adds the summary of a chunk that an edge leads into. None without memory. */
static uint32_t enter_chunk(edge_follower *follower, vp_pos chunk) {
  vp_summary_table *table = follower->table;
  uint32_t number = vp_summary_find_or_add(follower->memory, table, chunk);
  if (number == VP_REACH_NONE || number == follower->source) {
    return number;
  }

  uint32_t first = table->list.items[number].first_source;
  for (uint32_t i = first; i != VP_REACH_NONE; i = table->sources.items[i].next) {
    if (table->sources.items[i].summary == follower->source) {
      return number;
    }
  }
  if (!VP_PUSH(follower->memory, table->sources, (vp_summary_source){follower->source, first})) {
    return VP_REACH_NONE;
  }
  table->list.items[number].first_source = table->sources.count - 1;
  return number;
}

static uint32_t enter_chunk_at_offset(edge_follower *follower, vp_pos offset) {
  uint32_t x = (uint32_t)offset.x + 1;
  uint32_t y = (uint32_t)offset.y + 1;
  uint32_t z = (uint32_t)offset.z + 1;
  if (x >= 3 || y >= 3 || z >= 3) {
    return enter_chunk(follower, vp_add(follower->centre, offset));
  }

  if (follower->near[z][y][x] == VP_REACH_NONE) {
    follower->near[z][y][x] = enter_chunk(follower, vp_add(follower->centre, offset));
  }
  return follower->near[z][y][x];
}

/* Most edges lead where the one before did, and such a repeat is not counted. The list started at `first`. */
static void append_edge(vp_summary_edges *edges, uint32_t first, uint32_t from, uint32_t to_summary, uint32_t to) {
  VP_ASSERT(edges->count < edges->capacity);
  vp_summary_edge edge = {to_summary, (uint16_t)from, (uint16_t)to};
  bool is_repeat = edges->count > first && memcmp(&edges->items[edges->count - 1], &edge, sizeof edge) == 0;
  edges->items[edges->count] = edge;
  edges->count += !is_repeat;
}

static bool reserve_edges(vp_memory *memory, const vp_summary *summary, vp_summary_edges *edges) {
  size_t most = (size_t)summary->edges.first[summary->region_count] + summary->link_count + summary->region_count;
  return VP_RESERVE(memory, *edges, edges->count + most);
}

/* A link leads to no region if being at its far end takes an edit. */
static uint32_t region_at_end_of_link(const vp_profile *profile, const vp_summary *summary, vp_pos end) {
  uint32_t node = summary->rows ? vp_node_in_rows(summary->rows, vp_index_of(end)) : VP_NO_NODE;
  if (node == VP_NO_NODE) {
    return VP_GATE_REGION;
  }
  uint32_t type = summary->types ? summary->types[node] : summary->type;
  return profile->rules.types.items[type].edit == VP_EDIT_NONE ? vp_summary_region_of(summary, node) : VP_GATE_REGION;
}

static bool follow_links(const vp_profile *profile, edge_follower *follower, const vp_summary *summary, uint32_t region,
                         vp_summary_edges *edges) {
  for (uint32_t i = 0; i < summary->link_count; i++) {
    const vp_off_grid_link *link = &summary->links[i];
    if (vp_summary_region_of(summary, link->node) != region) {
      continue;
    }
    uint32_t target = enter_chunk(follower, vp_chunk_of(link->far));
    if (target == VP_REACH_NONE) {
      return false;
    }
    uint32_t to = region_at_end_of_link(profile, &follower->table->list.items[target], link->far);
    append_edge(edges, edges->count, region, target, to);
  }
  return true;
}

bool vp_summary_list_edges(const vp_profile *profile, vp_summary_table *table, uint32_t number,
                           vp_summary_edges *edges) {
  /* The table may move. */
  const vp_summary summary = table->list.items[number];
  edge_follower follower = {&profile->world->memory, table, number, summary.chunk, {{{0}}}};
  if (!summary.rows) {
    return true;
  }
  if (!reserve_edges(follower.memory, &summary, edges)) {
    return false;
  }

  /* A chunk that the loader declined may yet change any of the regions. */
  bool may_change = summary.has_unknown && profile->world->loads;
  uint32_t first = edges->count;
  for (uint32_t region = 0; region < summary.region_count; region++) {
    for (uint32_t i = summary.edges.first[region]; i < summary.edges.first[region + 1]; i++) {
      vp_pos end = vp_pos_of_short(summary.edges.targets[i]);
      uint32_t target = enter_chunk_at_offset(&follower, vp_chunk_of(end));
      if (target == VP_REACH_NONE) {
        return false;
      }
      append_edge(edges, first, region, target, vp_summary_region_at(&table->list.items[target], vp_index_of(end)));
    }

    if (summary.records[region].has_links && !follow_links(profile, &follower, &summary, region, edges)) {
      return false;
    }
    if (summary.records[region].unknown || may_change) {
      append_edge(edges, first, region, number, VP_GATE_REGION);
    }
  }
  return true;
}

bool vp_summary_list_edges_into(const vp_profile *profile, const vp_summary_table *table, uint32_t number,
                                uint32_t target, vp_summary_edges *edges) {
  const vp_summary *from = &table->list.items[number];
  const vp_summary *to = &table->list.items[target];
  if (!from->rows) {
    return true;
  }
  if (!reserve_edges(&profile->world->memory, from, edges)) {
    return false;
  }

  vp_pos shift = vp_sub(vp_corner_of(from->chunk), vp_corner_of(to->chunk));
  uint32_t first = edges->count;
  uint32_t region = 0;
  for (uint32_t i = 0; i < from->edges.first[from->region_count]; i++) {
    vp_pos end = vp_add(vp_pos_of_short(from->edges.targets[i]), shift);
    if (!vp_is_local(end)) {
      continue;
    }
    while (from->edges.first[region + 1] <= i) {
      region++;
    }
    append_edge(edges, first, region, target, vp_summary_region_at(to, vp_index_of(end)));
  }

  for (uint32_t i = 0; i < from->link_count; i++) {
    const vp_off_grid_link *link = &from->links[i];
    if (vp_same(vp_chunk_of(link->far), to->chunk)) {
      uint32_t start = vp_summary_region_of(from, link->node);
      append_edge(edges, first, start, target, region_at_end_of_link(profile, to, link->far));
    }
  }
  return true;
}
