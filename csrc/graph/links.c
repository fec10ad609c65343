/* Links regions: the same moves lead to another region of the chunk and across its border. */
#include <string.h>

#include "graph/regions.h"

/* Targets within this margin of the chunk are listed once for each region; farther ones may repeat. */
enum { MARGIN = 2, SIDE = 16 + 2 * MARGIN };

typedef struct {
  const vp_chart *chart;
  const vp_regions *regions;
  uint16_t *cell_seen, *region_seen; /* by which region, + 1 */
  vp_target *targets;
  uint32_t count;
} linker;

static uint16_t *seen_mark(const linker *l, vp_pos end, uint16_t *spare) {
  if (vp_is_local(end)) {
    uint32_t node = vp_node_at(l->chart, vp_index_of(end));
    return node == VP_NO_NODE ? NULL : &l->region_seen[l->regions->of_node[node].region];
  }
  uint32_t x = (uint32_t)(end.x + MARGIN), y = (uint32_t)(end.y + MARGIN), z = (uint32_t)(end.z + MARGIN);
  return x < SIDE && y < SIDE && z < SIDE ? &l->cell_seen[x + SIDE * (y + SIDE * z)] : spare;
}

static void link_region(linker *l, uint32_t index) {
  const vp_region_record *region = &l->regions->list[index];
  uint16_t mark = l->region_seen[index] = (uint16_t)(index + 1);
  bool alone = l->regions->count == 1;
  for (uint32_t i = region->first; i < (uint32_t)region->first + region->size; i++) {
    uint32_t node = l->regions->members[i];
    vp_pos pos = vp_local(l->chart->cells[node]);
    VP_EACH_ARC(number, l->chart, node) {
      vp_pos end = vp_add(pos, vp_arc_offset(&l->chart->arcs[*number]));
      uint16_t spare = 0, *seen = alone && vp_is_local(end) ? NULL : seen_mark(l, end, &spare);
      if (!seen || *seen == mark) continue;
      *seen = mark;
      l->targets[l->count++] = vp_target_of(end);
    }
  }
}

const vp_links *vp_links_of(vp_asker *asker, const vp_chart *chart, vp_regions *regions) {
  vp_links *links = atomic_load_explicit(&regions->links, memory_order_acquire), *earlier;
  if (links) return links;
  vp_memory *memory = &asker->kind->world->memory;
  size_t most = 0, marks = ((size_t)SIDE * SIDE * SIDE + regions->count) * sizeof(uint16_t),
         offsets = (regions->count + 1) * sizeof(uint32_t);
  for (uint32_t node = 0; node < chart->node_count; node++) most += vp_arcs_of(chart, node)[0];
  vp_workshop_reset(asker);
  asker->builds += 1 + chart->node_count / 1024;
  linker l = {chart, regions, vp_workshop_take(asker, marks), NULL, vp_workshop_take(asker, most * sizeof(vp_target)),
              0};
  uint32_t *first = vp_workshop_take(asker, offsets);
  if (!l.cell_seen || !l.targets || !first) return NULL;
  l.region_seen = (uint16_t *)memset(l.cell_seen, 0, marks) + (size_t)SIDE * SIDE * SIDE;
  first[0] = 0;
  for (uint32_t index = 0; index < regions->count; first[++index] = l.count) link_region(&l, index);
  links = vp_alloc(memory, sizeof *links + offsets + l.count * sizeof(vp_target));
  if (!links) return NULL;
  memcpy(links->first, first, offsets);
  links->targets = memcpy(links->first + regions->count + 1, l.targets, l.count * sizeof(vp_target));
  return VP_PUBLISH(memory, &regions->links, links, earlier);
}
