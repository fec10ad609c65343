/* Finds the regions of a chart. */
#include <string.h>

#include "base/components.h"
#include "graph/patch.h"

/* The arcs that stay in the chunk and in their type. */
static bool list_inner_arcs(vp_asker *asker, const vp_chart *chart, vp_digraph *graph) {
  uint32_t *first = vp_workshop_take(asker, (chart->node_count + 1) * sizeof *first), count = 0;
  uint16_t *node_at = vp_workshop_take(asker, VP_CHUNK_CELLS * sizeof *node_at);
  size_t most = 1;
  for (uint32_t node = 0; node < chart->node_count; node++) most += vp_arcs_of(chart, node)[0];
  uint32_t *targets = vp_workshop_take(asker, most * sizeof *targets);
  if (!first || !node_at || !targets) return false;
  memset(node_at, 0xff, VP_CHUNK_CELLS * sizeof *node_at);
  for (uint32_t node = 0; node < chart->node_count; node++) node_at[chart->cells[node]] = (uint16_t)node;
  for (uint32_t node = 0; node < chart->node_count; node++) {
    vp_pos pos = vp_local(chart->cells[node]);
    first[node] = count;
    VP_EACH_ARC(number, chart, node) {
      vp_pos end = vp_add(pos, vp_arc_offset(&chart->arcs[*number]));
      uint32_t target = targets[count] = node_at[vp_index_of(end)];
      bool inside = vp_is_local(end) & (target != 0xffff);
      count += chart->types ? inside && chart->types[target] == chart->types[node] : inside;
    }
  }
  first[chart->node_count] = count;
  *graph = (vp_digraph){first, targets, chart->node_count};
  return true;
}

static vp_regions *pack(vp_memory *memory, const vp_chart *chart, const uint32_t *component, uint32_t count) {
  size_t head = sizeof(vp_regions) + count * sizeof(vp_region_record);
  vp_regions *regions = vp_alloc(memory, head + chart->node_count * (sizeof(vp_membership) + sizeof(uint16_t)));
  if (!regions) return NULL;
  vp_membership *of_node = (vp_membership *)(void *)(regions->list + count);
  uint16_t *members = (uint16_t *)(of_node + chart->node_count);
  memset(regions, 0, head);
  regions->count = count;
  regions->of_node = of_node;
  regions->members = members;
  for (uint32_t node = 0; node < chart->node_count; node++)
    of_node[node] = (vp_membership){(uint16_t)component[node], regions->list[component[node]].size++};
  for (uint32_t region = 1; region < count; region++)
    regions->list[region].first = (uint16_t)(regions->list[region - 1].first + regions->list[region - 1].size);
  for (uint32_t node = 0; node < chart->node_count; node++) {
    vp_region_record *region = &regions->list[of_node[node].region];
    members[region->first + of_node[node].rank] = (uint16_t)node;
    region->in_doubt |= chart->doubts && vp_plane_has(chart->doubts, chart->cells[node]);
  }
  for (uint32_t i = 0; i < chart->jump_count; i++) regions->list[of_node[chart->jumps[i].node].region].has_jumps = true;
  return regions;
}

vp_regions *vp_regions_build(vp_asker *asker, vp_chart *chart) {
  vp_memory *memory = &asker->kind->world->memory;
  vp_digraph graph;
  vp_workshop_reset(asker);
  asker->builds += 1 + chart->node_count / 1024;
  uint32_t *component = vp_workshop_take(asker, (size_t)5 * chart->node_count * sizeof *component);
  if (!component || !list_inner_arcs(asker, chart, &graph)) return NULL;
  vp_regions *regions =
                 pack(memory, chart, component, vp_find_components(graph, component, component + chart->node_count)),
             *first;
  if (!regions) return NULL;
  regions->total = &asker->kind->world->graph->region_count;
  regions = VP_PUBLISH(memory, &chart->regions, regions, first);
  if (!first) atomic_fetch_add_explicit(regions->total, regions->count, memory_order_relaxed);
  return regions;
}

static vp_patch *own_patch(vp_region_record *region) {
  vp_patch *patch = atomic_load_explicit(&region->patch, memory_order_acquire);
  return patch == &vp_no_patch ? NULL : patch;
}

void vp_regions_free(vp_memory *memory, vp_regions *regions) {
  if (!regions) return;
  atomic_fetch_sub_explicit(regions->total, regions->count, memory_order_relaxed);
  for (uint32_t i = 0; i < regions->count; i++) vp_free(memory, own_patch(&regions->list[i]));
  vp_free(memory, atomic_load_explicit(&regions->links, memory_order_acquire));
  vp_free(memory, regions);
}

size_t vp_regions_size(vp_regions *regions) {
  if (!regions) return 0;
  size_t size = vp_block_size(regions) + vp_block_size(atomic_load_explicit(&regions->links, memory_order_acquire));
  for (uint32_t i = 0; i < regions->count; i++) size += vp_block_size(own_patch(&regions->list[i]));
  return size;
}
