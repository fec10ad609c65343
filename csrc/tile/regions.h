/* The regions of a tile: the strongly connected components of its graph, when only arcs between nodes of one type
 * count. They are found by Tarjan's algorithm on the contracted graph. With their edges they answer questions of
 * reachability, and the hierarchy makes clusters of them, which a search crosses in one expansion.
 *
 * - Every node is in exactly one region. Regions are numbered in the order of their lowest nodes, so a forward and a
 *   backward tile agree.
 * - The regions with their edges, and each cluster, are built when first needed and then never change. They are
 *   published by compare-and-swap: of two threads that build the same part, one keeps its work.
 * - They live as long as their tile. */
#ifndef VP_TILE_REGIONS_H
#define VP_TILE_REGIONS_H

#include "tile/build_context.h"

/* A cell relative to a chunk's corner, which may lie outside the chunk. */
typedef struct {
  int16_t x, y, z;
} vp_short_pos;

static inline vp_pos vp_pos_of_short(vp_short_pos pos) {
  return vp_at(pos.x, pos.y, pos.z);
}

static inline vp_short_pos vp_short_pos_of(vp_pos pos) {
  return (vp_short_pos){(int16_t)pos.x, (int16_t)pos.y, (int16_t)pos.z};
}

/* For each region, a cell of every other region that one arc leads to. The tile's off-grid links are not among them. */
typedef struct {
  const vp_short_pos *targets;
  const uint32_t *first; /* where each region's targets start, and then where the last one's end */
} vp_region_edges;

typedef struct {
  uint16_t first, size;     /* in `members` */
  bool unknown;             /* it might have more arcs if more were loaded */
  bool has_links;           /* an off-grid link starts in it */
  uint16_t centre_plus_one; /* 0 until the host asks, and then its central cell + 1; only the host's thread uses it */
  _Atomic(struct vp_cluster *) cluster; /* NULL until it is first needed */
} vp_region_record;

typedef struct {
  uint16_t region;
  uint16_t rank; /* the node's index among the region's members */
} vp_membership;

/* One allocation. */
typedef struct vp_regions {
  uint32_t count;
  vp_graph *graph; /* whose `region_count` includes these, and whose hooks free their clusters */
  vp_region_edges edges;
  const vp_membership *of_node;
  const uint16_t *members; /* the nodes, region by region, ascending within each */
  vp_region_record list[];
} vp_regions;

/* The tile's regions, or NULL if they have not been built. */
static inline vp_regions *vp_known_regions(const vp_tile *tile) {
  return atomic_load_explicit(&((vp_tile *)tile)->regions, memory_order_acquire);
}

/* The slow path of vp_regions_of(). */
vp_regions *vp_regions_build(vp_build_context *context, vp_tile *tile);

/* The tile's regions, built if need be. NULL without memory. */
static inline vp_regions *vp_regions_of(vp_build_context *context, vp_tile *tile) {
  vp_regions *regions = vp_known_regions(tile);
  return regions ? regions : vp_regions_build(context, tile);
}

/* The cell's region, or VP_NO_NODE if the cell is no node. The regions must have been built. */
static inline uint32_t vp_region_at(const vp_tile *tile, uint32_t cell) {
  uint32_t node = vp_node_at(tile, cell);
  if (node == VP_NO_NODE) {
    return VP_NO_NODE;
  }
  const vp_regions *regions = vp_known_regions(tile);
  VP_ASSERT(regions);
  return regions->of_node[node].region;
}

/* The regions must have been built, and the cell must be a node. */
static inline vp_membership vp_member_at(const vp_tile *tile, uint32_t cell) {
  const vp_regions *regions = vp_known_regions(tile);
  VP_ASSERT(regions);
  VP_ASSERT(vp_node_at(tile, cell) != VP_NO_NODE);
  return regions->of_node[vp_nodes_before(tile, cell)];
}

/* Frees their clusters too. Takes NULL. */
void vp_regions_free(vp_memory *memory, vp_regions *regions);

#endif
