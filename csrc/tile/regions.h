/* The regions of a tile, the links between them, and the clusters that let a search cross one in a single step.
 *
 * A region is a largest set of nodes of one type that can all reach each other without leaving it. The regions with
 * their links, and each cluster, are built when first needed and then never change. Of two threads that build the same
 * part, one keeps its work. */
#ifndef VP_TILE_REGIONS_H
#define VP_TILE_REGIONS_H

#include "tile/build_context.h"

typedef struct {
  uint16_t first, size; /* in `members` */
  bool unknown;         /* it might have more arcs if more were loaded */
  bool has_links;
  uint16_t centre; /* its cell + 1, once the host has asked; the host's thread alone uses it */
  _Atomic(struct vp_cluster *) cluster;
} vp_region_record;

typedef struct {
  uint16_t region, rank; /* the rank is its place among the region's members */
} vp_membership;

/* Where a move out of a region ends. */
typedef struct {
  int16_t x, y, z; /* about the chunk's corner */
} vp_short_pos;

static inline vp_pos vp_pos_of_short(vp_short_pos target) {
  return vp_at(target.x, target.y, target.z);
}
static inline vp_short_pos vp_short_pos_of(vp_pos pos) {
  return (vp_short_pos){(int16_t)pos.x, (int16_t)pos.y, (int16_t)pos.z};
}

/* For each region, a cell of every other region that one move leads to. Links of the world are the tile's links. */
typedef struct {
  const vp_short_pos *targets;
  const uint32_t *first; /* one more than there are regions */
} vp_region_edges;

typedef struct vp_regions {
  uint32_t count;
  vp_graph *graph; /* whose count of regions includes these */
  vp_region_edges edges;
  const vp_membership *of_node;
  const uint16_t *members; /* nodes, region by region, ascending */
  vp_region_record list[];
} vp_regions;

/* These give NULL without memory. */
vp_regions *vp_regions_build(vp_build_context *context, vp_tile *tile);
static inline vp_regions *vp_regions_of(vp_build_context *context, vp_tile *tile) {
  vp_regions *regions = atomic_load_explicit(&tile->regions, memory_order_acquire);
  return regions ? regions : vp_regions_build(context, tile);
}
/* For a tile whose regions have been built. */
static inline vp_regions *vp_known_regions(const vp_tile *tile) {
  return atomic_load_explicit(&((vp_tile *)tile)->regions, memory_order_acquire);
}
/* Likewise. VP_NO_NODE for a cell that is no node. */
static inline uint32_t vp_region_at(const vp_tile *tile, uint32_t cell) {
  uint32_t node = vp_node_at(tile, cell);
  return node == VP_NO_NODE ? VP_NO_NODE : vp_known_regions(tile)->of_node[node].region;
}
/* Likewise, and the cell must be a node. */
static inline vp_membership vp_member_at(const vp_tile *tile, uint32_t cell) {
  return vp_known_regions(tile)->of_node[vp_nodes_before(tile, cell)];
}
void vp_regions_free(vp_memory *memory, vp_regions *regions);
size_t vp_regions_size(vp_regions *regions);

/* Stores `made` in an atomic pointer that was NULL, or frees it and takes what another thread stored first. */
#define VP_PUBLISH(memory, place, made, first)                                                                         \
  ((first) = NULL, atomic_compare_exchange_strong(place, &(first), made) ? (made) : (vp_free(memory, made), (first)))

#endif
