/* Whether an arc is kept cannot be predicted, so the loops here write every item and then advance by 0 or 1. */
#include "tile/region_edges.h"

#include <string.h>

#include "base/tuning.h"

/* The cells in and near the chunk. */
enum { NEAR_SIDE = VP_CHUNK + 2 * VP_REGION_EDGE_MARGIN, NEAR_CELLS = NEAR_SIDE * NEAR_SIDE * NEAR_SIDE };

/* Moves the cross arcs that leave their region to the front, and gives how many they are. */
static uint32_t keep_exit_arcs(vp_contraction *contraction, const uint16_t *region_of) {
  vp_cross_arc *arcs = contraction->cross_arcs;
  uint32_t count = 0;
  for (uint32_t i = 0; i < contraction->cross_arc_count; i++) {
    vp_cross_arc arc = arcs[i];
    uint32_t leaves_region = region_of[arc.from] != region_of[arc.to];
    arcs[count] = arc;
    count += leaves_region;
  }
  return count;
}

/* A stable counting sort by the region that each arc leaves. `next` is scratch for `region_count` + 1 numbers. */
static void sort_by_region(const vp_cross_arc *arcs, uint32_t count, const uint16_t *region_of, uint32_t region_count,
                           uint32_t *next, vp_cross_arc *sorted) {
  memset(next, 0, (region_count + 1) * sizeof *next);
  for (uint32_t i = 0; i < count; i++) {
    next[region_of[arcs[i].from] + 1]++;
  }
  for (uint32_t region = 1; region < region_count; region++) {
    next[region] += next[region - 1];
  }
  for (uint32_t i = 0; i < count; i++) {
    uint32_t region = region_of[arcs[i].from];
    sorted[next[region]] = arcs[i];
    next[region]++;
  }
}

/* Repeats are found by a key for each target. The near cells come first, then the tile's regions, and last `far_key`,
 * which stands for all farther cells. */
static size_t key_of_cell(vp_pos cell, size_t far_key) {
  uint32_t x = (uint32_t)(cell.x + VP_REGION_EDGE_MARGIN);
  uint32_t y = (uint32_t)(cell.y + VP_REGION_EDGE_MARGIN);
  uint32_t z = (uint32_t)(cell.z + VP_REGION_EDGE_MARGIN);
  bool is_near = (x < NEAR_SIDE) & (y < NEAR_SIDE) & (z < NEAR_SIDE);
  return is_near ? x + NEAR_SIDE * (y + NEAR_SIDE * z) : far_key;
}

static size_t key_of_region(uint32_t region) {
  return NEAR_CELLS + (size_t)region;
}

bool vp_find_region_edges(vp_build_context *context, const vp_tile *tile, vp_contraction *contraction,
                          const uint16_t *region_of, uint32_t region_count, vp_region_edges *edges) {
  size_t far_key = key_of_region(region_count);
  uint16_t *last_source = vp_scratch_take(context, (far_key + 1) * sizeof *last_source);
  uint32_t *first = vp_scratch_take(context, (region_count + 1) * sizeof *first);
  vp_cross_arc *exit_arcs = vp_scratch_take(context, contraction->cross_arc_count * sizeof *exit_arcs);
  vp_short_pos *targets = vp_scratch_take(context, contraction->cross_arc_count * sizeof *targets);
  if (!last_source || !first || !exit_arcs || !targets) {
    return false;
  }

  uint32_t exit_arc_count = keep_exit_arcs(contraction, region_of);
  sort_by_region(contraction->cross_arcs, exit_arc_count, region_of, region_count, first, exit_arcs);

  /* For each key, the region that last led there. No region's number has all bits set. */
  memset(last_source, UINT8_MAX, (far_key + 1) * sizeof *last_source);
  memset(first, 0, (region_count + 1) * sizeof *first);

  uint32_t count = 0;
  for (uint32_t i = 0; i < exit_arc_count; i++) {
    vp_cross_arc arc = exit_arcs[i];
    uint16_t region = region_of[arc.from];
    vp_pos end = vp_add(vp_local(tile->cells[arc.from]), vp_arc_offset(&tile->arcs[arc.arc]));
    bool ends_at_node = arc.to != VP_NOWHERE;
    size_t cell_key = key_of_cell(end, far_key);
    size_t key = ends_at_node ? key_of_region(region_of[arc.to]) : cell_key;

    /* A cell of this chunk that is no node belongs to no region. */
    bool may_be_region = ends_at_node | !vp_is_local(end);
    bool is_new = (last_source[key] != region) | (key == far_key);
    uint32_t is_kept = may_be_region & is_new;
    targets[count] = vp_short_pos_of(end);
    count += is_kept;

    last_source[key] = region;
    first[region + 1] = count;
  }

  /* The list of a region without exit arcs ends where it starts. */
  for (uint32_t region = 0; region < region_count; region++) {
    uint32_t start = first[region];
    uint32_t end = first[region + 1];
    first[region + 1] = end > start ? end : start;
  }
  *edges = (vp_region_edges){targets, first};
  return true;
}
