/* Finds the regions of a chart. */
#include <string.h>

#include "base/components.h"
#include "graph/clumps.h"

/* The clumps, and the spans that stay in the chunk and in their type. */
static bool join_clumps(vp_asker *asker, const vp_chart *chart, const vp_clumps *clumps, vp_digraph *graph) {
  uint32_t *first = vp_workshop_take(asker, (clumps->count + 1) * sizeof *first), count = 0;
  uint32_t *targets = vp_workshop_take(asker, (size_t)2 * clumps->span_count * sizeof *targets);
  if (!first || !targets) return false;
  uint32_t *pairs = targets + clumps->span_count;
  for (uint32_t i = 0; i < clumps->span_count; i++) {
    vp_span_arc span = clumps->spans[i];
    bool inside = span.to != VP_NOWHERE;
    pairs[count] = (uint32_t)clumps->of_node[span.from] << 16 | clumps->of_node[span.to];
    count += chart->types ? inside && chart->types[span.to] == chart->types[span.from] : inside;
  }
  memset(first, 0, (clumps->count + 1) * sizeof *first);
  for (uint32_t i = 0; i < count; i++) first[pairs[i] >> 16]++;
  for (uint32_t clump = 1; clump <= clumps->count; clump++) first[clump] += first[clump - 1];
  for (uint32_t i = 0; i < count; i++) targets[--first[pairs[i] >> 16]] = pairs[i] & 0xffff;
  *graph = (vp_digraph){first, targets, clumps->count};
  return true;
}

static vp_regions *pack(vp_memory *memory, const vp_chart *chart, const uint16_t *region_of, uint32_t count,
                        vp_links links) {
  size_t head = sizeof(vp_regions) + count * sizeof(vp_region_record), offsets = (count + 1) * sizeof *links.first,
         targets = links.first[count] * sizeof *links.targets;
  vp_regions *regions =
      vp_alloc(memory, head + chart->node_count * (sizeof(vp_membership) + sizeof(uint16_t)) + offsets + targets);
  if (!regions) return NULL;
  vp_membership *of_node = (vp_membership *)(void *)(regions->list + count);
  uint32_t *first = (uint32_t *)(void *)(of_node + chart->node_count);
  uint16_t *members = (uint16_t *)(first + count + 1);
  memset(regions, 0, head);
  regions->count = count;
  regions->of_node = of_node;
  regions->members = members;
  regions->links =
      (vp_links){memcpy(members + chart->node_count, links.targets, targets), memcpy(first, links.first, offsets)};
  for (uint32_t node = 0; node < chart->node_count; node++)
    of_node[node] = (vp_membership){region_of[node], regions->list[region_of[node]].size++};
  for (uint32_t region = 1; region < count; region++)
    regions->list[region].first = (uint16_t)(regions->list[region - 1].first + regions->list[region - 1].size);
  for (uint32_t node = 0; node < chart->node_count; node++) {
    vp_region_record *region = &regions->list[of_node[node].region];
    members[region->first + of_node[node].rank] = (uint16_t)node;
    if (chart->doubts) region->in_doubt |= vp_plane_has(chart->doubts, chart->cells[node]);
  }
  for (uint32_t i = 0; i < chart->jump_count; i++) regions->list[of_node[chart->jumps[i].node].region].has_jumps = true;
  return regions;
}

static vp_regions *make(vp_asker *asker, const vp_chart *chart) {
  vp_clumps clumps;
  vp_digraph graph;
  vp_links links;
  if (!vp_find_clumps(asker, chart, &clumps) || !join_clumps(asker, chart, &clumps, &graph)) return NULL;
  uint32_t *component = vp_workshop_take(asker, (size_t)5 * clumps.count * sizeof *component);
  if (!component) return NULL;
  uint32_t count = vp_find_components(graph, component, component + clumps.count);
  uint16_t *region_of = clumps.of_node;
  for (uint32_t node = 0; node < chart->node_count; node++) region_of[node] = (uint16_t)component[region_of[node]];
  if (!vp_find_links(asker, chart, &clumps, region_of, count, &links)) return NULL;
  return pack(&asker->kind->world->memory, chart, region_of, count, links);
}

vp_regions *vp_regions_build(vp_asker *asker, vp_chart *chart) {
  vp_memory *memory = &asker->kind->world->memory;
  vp_workshop_reset(asker);
  asker->builds += 1 + chart->node_count / 1024;
  vp_regions *regions = make(asker, chart), *first;
  if (!regions) return NULL;
  regions->graph = asker->kind->world->graph;
  regions = VP_PUBLISH(memory, &chart->regions, regions, first);
  if (!first) atomic_fetch_add_explicit(&regions->graph->region_count, regions->count, memory_order_relaxed);
  return regions;
}

void vp_regions_free(vp_memory *memory, vp_regions *regions) {
  if (!regions) return;
  atomic_fetch_sub_explicit(&regions->graph->region_count, regions->count, memory_order_relaxed);
  for (uint32_t i = 0; i < regions->count; i++)
    regions->graph->hooks->free_patch(memory, atomic_load_explicit(&regions->list[i].patch, memory_order_acquire));
  vp_free(memory, regions);
}

size_t vp_regions_size(vp_regions *regions) {
  if (!regions) return 0;
  size_t size = vp_block_size(regions);
  for (uint32_t i = 0; i < regions->count; i++)
    size += regions->graph->hooks->patch_size(atomic_load_explicit(&regions->list[i].patch, memory_order_acquire));
  return size;
}
