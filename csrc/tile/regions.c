#include "tile/regions.h"

#include <string.h>

#include "base/components.h"
#include "base/tuning.h"
#include "tile/region_edges.h"
#include "tile/validate.h"

/* ---- Finding the components ---- */

/* An arc between two contracted nodes. */
typedef struct {
  uint16_t from, to;
} contracted_arc;

/* Lists the cross arcs that stay in the tile and in their type, and gives how many they are. Which those are cannot be
 * predicted, so every arc is written, and the next overwrites it unless it is kept. */
static uint32_t list_contracted_arcs(const vp_tile *tile, const vp_contraction *contraction, contracted_arc *arcs) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < contraction->cross_arc_count; i++) {
    vp_cross_arc arc = contraction->cross_arcs[i];
    uint32_t is_kept = arc.to != VP_NOWHERE;
    if (tile->types) {
      is_kept = is_kept && tile->types[arc.to] == tile->types[arc.from];
    }
    arcs[count] = (contracted_arc){contraction->of_node[arc.from], contraction->of_node[arc.to]};
    count += is_kept;
  }
  return count;
}

/* Makes the adjacency lists of the contracted nodes, in the build scratch. False without memory. */
static bool make_contracted_graph(vp_build_context *context, const vp_tile *tile, const vp_contraction *contraction,
                                  vp_digraph *graph) {
  uint32_t *first = vp_scratch_take(context, (contraction->count + 1) * sizeof *first);
  uint32_t *targets = vp_scratch_take(context, contraction->cross_arc_count * sizeof *targets);
  contracted_arc *arcs = vp_scratch_take(context, contraction->cross_arc_count * sizeof *arcs);
  if (!first || !targets || !arcs) {
    return false;
  }
  uint32_t arc_count = list_contracted_arcs(tile, contraction, arcs);

  /* A counting sort: `first` holds the lengths of the lists, then their ends, and is counted down to their starts. */
  memset(first, 0, (contraction->count + 1) * sizeof *first);
  for (uint32_t i = 0; i < arc_count; i++) {
    first[arcs[i].from]++;
  }
  for (uint32_t node = 1; node <= contraction->count; node++) {
    first[node] += first[node - 1];
  }
  for (uint32_t i = 0; i < arc_count; i++) {
    uint32_t from = arcs[i].from;
    first[from]--;
    targets[first[from]] = arcs[i].to;
  }

  *graph = (vp_digraph){.first = first, .targets = targets, .count = contraction->count};
  return true;
}

/* Replaces each node's contracted node, in `of_node`, by its region. False without memory. */
static bool find_components(vp_build_context *context, const vp_tile *tile, vp_contraction *contraction,
                            uint32_t *region_count) {
  enum { TARJAN_VALUES_PER_NODE = 4 };
  vp_digraph graph;
  if (!make_contracted_graph(context, tile, contraction, &graph)) {
    return false;
  }
  size_t values = (size_t)graph.count * (1 + TARJAN_VALUES_PER_NODE);
  uint32_t *component = vp_scratch_take(context, values * sizeof *component);
  if (!component) {
    return false;
  }

  uint32_t *tarjan_scratch = component + graph.count;
  *region_count = vp_find_components(graph, component, tarjan_scratch);
  for (uint32_t node = 0; node < tile->node_count; node++) {
    contraction->of_node[node] = (uint16_t)component[contraction->of_node[node]];
  }
  return true;
}

/* ---- Packing them ---- */

/* Fills `of_node` and `members`, and each record's range of members. */
static void assign_members(vp_regions *regions, const uint16_t *region_of, uint32_t node_count, vp_membership *of_node,
                           uint16_t *members) {
  for (uint32_t node = 0; node < node_count; node++) {
    vp_region_record *record = &regions->list[region_of[node]];
    of_node[node] = (vp_membership){.region = region_of[node], .rank = record->size};
    record->size++;
  }
  for (uint32_t region = 1; region < regions->count; region++) {
    const vp_region_record *before = &regions->list[region - 1];
    regions->list[region].first = (uint16_t)(before->first + before->size);
  }
  for (uint32_t node = 0; node < node_count; node++) {
    const vp_region_record *record = &regions->list[of_node[node].region];
    members[record->first + of_node[node].rank] = (uint16_t)node;
  }
}

static void set_flags(vp_regions *regions, const uint16_t *region_of, const vp_tile *tile) {
  if (tile->unknown_cells) {
    for (uint32_t node = 0; node < tile->node_count; node++) {
      regions->list[region_of[node]].unknown |= vp_plane_has(tile->unknown_cells, tile->cells[node]);
    }
  }
  for (uint32_t i = 0; i < tile->link_count; i++) {
    regions->list[region_of[tile->links[i].node]].has_links = true;
  }
}

/* NULL without memory. */
static vp_regions *pack_regions(vp_world *world, const vp_tile *tile, const uint16_t *region_of, uint32_t count,
                                vp_region_edges edges) {
  size_t head_size = sizeof(vp_regions) + count * sizeof(vp_region_record);
  size_t nodes_size = tile->node_count * (sizeof(vp_membership) + sizeof(uint16_t));
  size_t first_size = (count + 1) * sizeof *edges.first;
  size_t targets_size = edges.first[count] * sizeof *edges.targets;
  vp_regions *regions = vp_alloc(&world->memory, head_size + nodes_size + first_size + targets_size);
  if (!regions) {
    return NULL;
  }

  /* In this order the arrays need no padding. */
  vp_membership *of_node = (vp_membership *)(void *)(regions->list + count);
  uint32_t *first = (uint32_t *)(void *)(of_node + tile->node_count);
  uint16_t *members = (uint16_t *)(first + count + 1);
  vp_short_pos *targets = (vp_short_pos *)(members + tile->node_count);

  memset(regions, 0, head_size);
  regions->count = count;
  regions->graph = world->graph;
  regions->edges = (vp_region_edges){targets, first};
  regions->of_node = of_node;
  regions->members = members;

  memcpy(first, edges.first, first_size);
  memcpy(targets, edges.targets, targets_size);
  assign_members(regions, region_of, tile->node_count, of_node, members);
  set_flags(regions, region_of, tile);
  return regions;
}

/* NULL without memory. */
static vp_regions *new_regions(vp_build_context *context, const vp_tile *tile) {
  vp_contraction contraction;
  if (!vp_contract_nodes(context, tile, &contraction)) {
    return NULL;
  }
  uint32_t count = 0;
  if (!find_components(context, tile, &contraction, &count)) {
    return NULL;
  }

  const uint16_t *region_of = contraction.of_node;
  vp_region_edges edges;
  if (!vp_find_region_edges(context, tile, &contraction, region_of, count, &edges)) {
    return NULL;
  }
  return pack_regions(context->profile->world, tile, region_of, count, edges);
}

vp_regions *vp_regions_build(vp_build_context *context, vp_tile *tile) {
  vp_scratch_reset(context);
  context->builds += 1 + tile->node_count / VP_REGION_NODES_PER_BUILD;
  vp_regions *regions = new_regions(context, tile);
  if (!regions) {
    return NULL;
  }
  if (VP_CHECKED) {
    vp_validate_regions(tile, regions);
  }

  /* If another thread has published first, its regions are used instead. */
  vp_regions *published = NULL;
  bool is_first = atomic_compare_exchange_strong(&tile->regions, &published, regions);
  if (!is_first) {
    vp_free(&context->profile->world->memory, regions);
    return published;
  }
  atomic_fetch_add_explicit(&regions->graph->region_count, regions->count, memory_order_relaxed);
  return regions;
}

static struct vp_cluster *cluster_of(vp_regions *regions, uint32_t region) {
  return atomic_load_explicit(&regions->list[region].cluster, memory_order_acquire);
}

void vp_regions_free(vp_memory *memory, vp_regions *regions) {
  if (!regions) {
    return;
  }
  vp_graph *graph = regions->graph;
  size_t counted = atomic_fetch_sub_explicit(&graph->region_count, regions->count, memory_order_relaxed);
  VP_ASSERT(counted >= regions->count);

  for (uint32_t region = 0; region < regions->count; region++) {
    graph->hooks->free_cluster(memory, cluster_of(regions, region));
  }
  vp_free(memory, regions);
}
