/* Finds the neighbours of a gate that it does not stand for after all. */
#include "graph/patch.h"

static uint32_t region_for_strays(const vp_chart *chart, uint32_t cell) {
  return chart->levels ? cell : vp_region_at(chart, cell);
}

vp_strays vp_strays_of(const vp_patch *patch, uint32_t gate, const vp_chart *chart) {
  vp_strays strays = {.chart = chart, .gate_cell = vp_index_of(vp_gate_pos(patch, gate))};
  strays.next = vp_gate_neighbours(patch, gate, &strays.left);
  strays.own_region = strays.last_region = region_for_strays(chart, strays.gate_cell);
  return strays;
}

bool vp_next_stray(vp_strays *strays) {
  while (strays->left) {
    strays->left--;
    uint32_t cell = *strays->next++, region = region_for_strays(strays->chart, cell);
    if (region == strays->own_region || region == strays->last_region) continue;
    vp_pos apart = vp_sub(vp_local(cell), vp_local(strays->gate_cell));
    strays->last_region = region;
    strays->cell = cell;
    strays->detour = (uint32_t)(vp_abs(apart.x) + vp_abs(apart.y) + vp_abs(apart.z) + 1);
    return true;
  }
  return false;
}
