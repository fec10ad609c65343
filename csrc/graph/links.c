/* Links regions: the same moves lead to another region of the chunk and across its border. */
#include <string.h>

#include "graph/clumps.h"

/* Targets within this margin of the chunk are listed once for each region; farther ones may repeat. */
enum { MARGIN = 2, SIDE = 16 + 2 * MARGIN, NEAR_CELLS = SIDE * SIDE * SIDE };

/* Orders by region the spans that leave one, and gives how many they are. `ends` is scratch. */
static uint32_t sort_leavings(vp_clumps *clumps, const uint16_t *region_of, uint32_t count, uint32_t *ends,
                              vp_span_arc *sorted) {
  vp_span_arc *spans = clumps->spans;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < clumps->span_count; i++) {
    vp_span_arc span = spans[kept] = spans[i];
    kept += region_of[span.from] != region_of[span.to];
  }
  memset(ends, 0, (count + 1) * sizeof *ends);
  for (uint32_t i = 0; i < kept; i++) ends[region_of[spans[i].from] + 1]++;
  for (uint32_t region = 1; region < count; region++) ends[region] += ends[region - 1];
  for (uint32_t i = 0; i < kept; i++) sorted[ends[region_of[spans[i].from]]++] = spans[i];
  return kept;
}

bool vp_find_links(vp_asker *asker, const vp_chart *chart, vp_clumps *clumps, const uint16_t *region_of, uint32_t count,
                   vp_links *links) {
  /* For each near cell, each region and all that is farther: the region that last led there, + 1. */
  size_t far = NEAR_CELLS + (size_t)count;
  uint16_t *seen = vp_workshop_take(asker, (far + 1) * sizeof *seen);
  uint32_t *first = vp_workshop_take(asker, (count + 1) * sizeof *first), written = 0;
  vp_span_arc *sorted = vp_workshop_take(asker, clumps->span_count * sizeof *sorted);
  vp_target *targets = vp_workshop_take(asker, clumps->span_count * sizeof *targets);
  if (!seen || !first || !sorted || !targets) return false;
  uint32_t leavings = sort_leavings(clumps, region_of, count, first, sorted);
  memset(seen, 0, (far + 1) * sizeof *seen);
  memset(first, 0, (count + 1) * sizeof *first);
  for (uint32_t i = 0; i < leavings; i++) {
    vp_span_arc span = sorted[i];
    vp_pos end = vp_add(vp_local(chart->cells[span.from]), vp_arc_offset(&chart->arcs[span.arc]));
    uint32_t x = (uint32_t)(end.x + MARGIN), y = (uint32_t)(end.y + MARGIN), z = (uint32_t)(end.z + MARGIN);
    size_t place = ((x < SIDE) & (y < SIDE) & (z < SIDE)) ? x + SIDE * (y + SIDE * z) : far;
    place = span.to == VP_NOWHERE ? place : NEAR_CELLS + (size_t)region_of[span.to];
    uint16_t mark = (uint16_t)(region_of[span.from] + 1);
    targets[written] = vp_target_of(end);
    written += ((seen[place] != mark) | (place == far)) & ((span.to != VP_NOWHERE) | !vp_is_local(end));
    seen[place] = mark;
    first[mark] = written;
  }
  for (uint32_t region = 1; region <= count; region++)
    first[region] = first[region] > first[region - 1] ? first[region] : first[region - 1];
  *links = (vp_links){targets, first};
  return true;
}
