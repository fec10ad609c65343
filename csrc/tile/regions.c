/* Finds the regions of a tile. */
#include "tile/regions.h"

#include <string.h>

#include "base/components.h"
#include "tile/region_edges.h"

/* The contracted nodes, and the spans that stay in the chunk and in their type. */
static bool join_contracted_nodes(vp_build_context *context, const vp_tile *tile, const vp_contraction *contraction,
                                  vp_digraph *graph) {
  uint32_t *first = vp_scratch_take(context, (contraction->count + 1) * sizeof *first);
  uint32_t count = 0;
  uint32_t *targets = vp_scratch_take(context, (size_t)2 * contraction->cross_arc_count * sizeof *targets);
  if (!first || !targets) {
    return false;
  }
  uint32_t *pairs = targets + contraction->cross_arc_count;
  for (uint32_t i = 0; i < contraction->cross_arc_count; i++) {
    vp_cross_arc cross_arc = contraction->cross_arcs[i];
    bool inside = cross_arc.to != VP_NOWHERE;
    pairs[count] = (uint32_t)contraction->of_node[cross_arc.from] << 16 | contraction->of_node[cross_arc.to];
    count += tile->types ? inside && tile->types[cross_arc.to] == tile->types[cross_arc.from] : inside;
  }
  memset(first, 0, (contraction->count + 1) * sizeof *first);
  for (uint32_t i = 0; i < count; i++) {
    first[pairs[i] >> 16]++;
  }
  for (uint32_t contracted_node = 1; contracted_node <= contraction->count; contracted_node++) {
    first[contracted_node] += first[contracted_node - 1];
  }
  for (uint32_t i = 0; i < count; i++) {
    targets[--first[pairs[i] >> 16]] = pairs[i] & 0xffff;
  }
  *graph = (vp_digraph){first, targets, contraction->count};
  return true;
}

static vp_regions *pack(vp_memory *memory, const vp_tile *tile, const uint16_t *region_of, uint32_t count,
                        vp_region_edges edges) {
  size_t head = sizeof(vp_regions) + count * sizeof(vp_region_record);
  size_t offsets = (count + 1) * sizeof *edges.first;
  size_t targets = edges.first[count] * sizeof *edges.targets;
  vp_regions *regions =
      vp_alloc(memory, head + tile->node_count * (sizeof(vp_membership) + sizeof(uint16_t)) + offsets + targets);
  if (!regions) {
    return NULL;
  }
  vp_membership *of_node = (vp_membership *)(void *)(regions->list + count);
  uint32_t *first = (uint32_t *)(void *)(of_node + tile->node_count);
  uint16_t *members = (uint16_t *)(first + count + 1);
  memset(regions, 0, head);
  regions->count = count;
  regions->of_node = of_node;
  regions->members = members;
  regions->edges = (vp_region_edges){memcpy(members + tile->node_count, edges.targets, targets),
                                     memcpy(first, edges.first, offsets)};
  for (uint32_t node = 0; node < tile->node_count; node++) {
    of_node[node] = (vp_membership){region_of[node], regions->list[region_of[node]].size++};
  }
  for (uint32_t region = 1; region < count; region++) {
    regions->list[region].first = (uint16_t)(regions->list[region - 1].first + regions->list[region - 1].size);
  }
  for (uint32_t node = 0; node < tile->node_count; node++) {
    vp_region_record *region = &regions->list[of_node[node].region];
    members[region->first + of_node[node].rank] = (uint16_t)node;
    if (tile->unknown_cells) {
      region->unknown |= vp_plane_has(tile->unknown_cells, tile->cells[node]);
    }
  }
  for (uint32_t i = 0; i < tile->link_count; i++) {
    regions->list[of_node[tile->links[i].node].region].has_links = true;
  }
  return regions;
}

static vp_regions *make(vp_build_context *context, const vp_tile *tile) {
  vp_contraction contraction;
  vp_digraph graph;
  vp_region_edges edges;
  if (!vp_contract_nodes(context, tile, &contraction) || !join_contracted_nodes(context, tile, &contraction, &graph)) {
    return NULL;
  }
  uint32_t *component = vp_scratch_take(context, (size_t)5 * contraction.count * sizeof *component);
  if (!component) {
    return NULL;
  }
  uint32_t count = vp_find_components(graph, component, component + contraction.count);
  uint16_t *region_of = contraction.of_node;
  for (uint32_t node = 0; node < tile->node_count; node++) {
    region_of[node] = (uint16_t)component[region_of[node]];
  }
  if (!vp_find_region_edges(context, tile, &contraction, region_of, count, &edges)) {
    return NULL;
  }
  return pack(&context->profile->world->memory, tile, region_of, count, edges);
}

vp_regions *vp_regions_build(vp_build_context *context, vp_tile *tile) {
  vp_memory *memory = &context->profile->world->memory;
  vp_scratch_reset(context);
  context->builds += 1 + tile->node_count / 1024;
  vp_regions *regions = make(context, tile);
  vp_regions *first;
  if (!regions) {
    return NULL;
  }
  regions->graph = context->profile->world->graph;
  regions = VP_PUBLISH(memory, &tile->regions, regions, first);
  if (!first) {
    atomic_fetch_add_explicit(&regions->graph->region_count, regions->count, memory_order_relaxed);
  }
  return regions;
}

void vp_regions_free(vp_memory *memory, vp_regions *regions) {
  if (!regions) {
    return;
  }
  atomic_fetch_sub_explicit(&regions->graph->region_count, regions->count, memory_order_relaxed);
  for (uint32_t i = 0; i < regions->count; i++) {
    regions->graph->hooks->free_cluster(memory, atomic_load_explicit(&regions->list[i].cluster, memory_order_acquire));
  }
  vp_free(memory, regions);
}

size_t vp_regions_size(vp_regions *regions) {
  if (!regions) {
    return 0;
  }
  size_t size = vp_alloc_size(regions);
  for (uint32_t i = 0; i < regions->count; i++) {
    size += regions->graph->hooks->cluster_size(atomic_load_explicit(&regions->list[i].cluster, memory_order_acquire));
  }
  return size;
}
