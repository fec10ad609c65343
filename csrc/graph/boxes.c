/* The octree of a volume. In a box, every cell has the same arcs at the same costs: no rule tells them apart. */
#include "graph/chart.h"

#define MIXED UINT32_MAX

static uint32_t list_of_block(const vp_chart *chart, vp_pos block) {
  uint32_t list = MIXED;
  for (int32_t row = 0; row < 4; row++) {
    uint32_t cell = vp_index_of(vp_at(2 * block.x, 2 * block.y + row % 2, 2 * block.z + row / 2));
    if ((chart->rows[cell >> 4] >> (cell & 15) & 3) != 3) return MIXED;
    uint32_t node = vp_node_at(chart, cell);
    if (chart->lists[node] != chart->lists[node + 1] || (row && chart->lists[node] != list)) return MIXED;
    list = chart->lists[node];
  }
  return list;
}

static int32_t index_of(vp_pos block) { return block.x + 8 * block.y + 64 * block.z; }

/* Merges the eight boxes from `corner` on, each `half` blocks long, if they are whole and alike. */
static void merge(const uint32_t *lists, uint8_t *levels, vp_pos corner, int32_t half, uint8_t level) {
  for (int32_t i = 0; i < 8; i++) {
    int32_t part = index_of(vp_add(corner, vp_at(i % 2 * half, i / 2 % 2 * half, i / 4 * half)));
    if (levels[part] != level - 1 || lists[part] != lists[index_of(corner)]) return;
  }
  vp_box box = {corner, vp_add(corner, vp_at(2 * half - 1, 2 * half - 1, 2 * half - 1))};
  VP_EACH(block, box) levels[index_of(block)] = level;
}

void vp_find_boxes(const vp_chart *chart, uint8_t levels[VP_LEVEL_BLOCKS]) {
  uint32_t lists[VP_LEVEL_BLOCKS];
  for (int32_t i = 0; i < VP_LEVEL_BLOCKS; i++) {
    lists[i] = list_of_block(chart, vp_at(i % 8, i / 8 % 8, i / 64));
    levels[i] = lists[i] != MIXED;
  }
  for (uint8_t level = 2; level <= 4; level++) {
    int32_t size = 1 << (level - 1);
    vp_box corners = {{0, 0, 0}, {8 / size - 1, 8 / size - 1, 8 / size - 1}};
    VP_EACH(at, corners) merge(lists, levels, vp_at(at.x * size, at.y * size, at.z * size), size / 2, level);
  }
}
