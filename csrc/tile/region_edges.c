/* Links regions: the same moves lead to another region of the chunk and across its border. */
#include "tile/region_edges.h"

#include <string.h>

/* Targets within this margin of the chunk are listed once for each region; farther ones may repeat. */
enum { MARGIN = 2, SIDE = 16 + 2 * MARGIN, NEAR_CELLS = SIDE * SIDE * SIDE };

/* Orders by region the spans that leave one, and gives how many they are. `ends` is scratch. */
static uint32_t sort_exit_arcs(vp_contraction *contraction, const uint16_t *region_of, uint32_t count, uint32_t *ends,
                               vp_cross_arc *sorted) {
  vp_cross_arc *cross_arcs = contraction->cross_arcs;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < contraction->cross_arc_count; i++) {
    vp_cross_arc cross_arc = cross_arcs[kept] = cross_arcs[i];
    kept += region_of[cross_arc.from] != region_of[cross_arc.to];
  }
  memset(ends, 0, (count + 1) * sizeof *ends);
  for (uint32_t i = 0; i < kept; i++) {
    ends[region_of[cross_arcs[i].from] + 1]++;
  }
  for (uint32_t region = 1; region < count; region++) {
    ends[region] += ends[region - 1];
  }
  for (uint32_t i = 0; i < kept; i++) {
    sorted[ends[region_of[cross_arcs[i].from]]++] = cross_arcs[i];
  }
  return kept;
}

bool vp_find_region_edges(vp_build_context *context, const vp_tile *tile, vp_contraction *contraction,
                          const uint16_t *region_of, uint32_t count, vp_region_edges *edges) {
  /* For each near cell, each region and all that is farther: the region that last led there, + 1. */
  size_t far = NEAR_CELLS + (size_t)count;
  uint16_t *seen = vp_scratch_take(context, (far + 1) * sizeof *seen);
  uint32_t *first = vp_scratch_take(context, (count + 1) * sizeof *first);
  uint32_t written = 0;
  vp_cross_arc *sorted = vp_scratch_take(context, contraction->cross_arc_count * sizeof *sorted);
  vp_short_pos *targets = vp_scratch_take(context, contraction->cross_arc_count * sizeof *targets);
  if (!seen || !first || !sorted || !targets) {
    return false;
  }
  uint32_t exit_arcs = sort_exit_arcs(contraction, region_of, count, first, sorted);
  memset(seen, 0, (far + 1) * sizeof *seen);
  memset(first, 0, (count + 1) * sizeof *first);
  for (uint32_t i = 0; i < exit_arcs; i++) {
    vp_cross_arc cross_arc = sorted[i];
    vp_pos end = vp_add(vp_local(tile->cells[cross_arc.from]), vp_arc_offset(&tile->arcs[cross_arc.arc]));
    uint32_t x = (uint32_t)(end.x + MARGIN);
    uint32_t y = (uint32_t)(end.y + MARGIN);
    uint32_t z = (uint32_t)(end.z + MARGIN);
    size_t place = ((x < SIDE) & (y < SIDE) & (z < SIDE)) ? x + SIDE * (y + SIDE * z) : far;
    place = cross_arc.to == VP_NOWHERE ? place : NEAR_CELLS + (size_t)region_of[cross_arc.to];
    uint16_t mark = (uint16_t)(region_of[cross_arc.from] + 1);
    targets[written] = vp_short_pos_of(end);
    written += ((seen[place] != mark) | (place == far)) & ((cross_arc.to != VP_NOWHERE) | !vp_is_local(end));
    seen[place] = mark;
    first[mark] = written;
  }
  for (uint32_t region = 1; region <= count; region++) {
    first[region] = first[region] > first[region - 1] ? first[region] : first[region - 1];
  }
  *edges = (vp_region_edges){targets, first};
  return true;
}
