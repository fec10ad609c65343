/* A supercluster is to clusters what a cluster is to cells: it lets a search cross a block of chunks in one step.
 *
 * Its members are the large regions of one block that can all reach each other. Its children are those, and all else
 * that they lead to in the block, or among the small regions that chunk borders cut off just outside it. A lead is a
 * way out of a child, and a portal is where one ends beyond the supercluster. So a search among superclusters meets no
 * small regions at all.
 *
 * Unlike a cluster, it is made from many tiles. It holds none of them: it lists them as its sources, and none of its
 * pointers may be followed unless those are still the kind's own. */
#ifndef VP_HIERARCHY_SUPERCLUSTER_H
#define VP_HIERARCHY_SUPERCLUSTER_H

#include "hierarchy/cluster.h"
#include "tile/regions.h"

enum {
  VP_LARGE_REGION = 32, /* cells; a smaller one is a small region */
  VP_SECTOR_WIDTH = 2 * VP_CHUNK,
  VP_SECTOR_HEIGHT = 4 * VP_CHUNK,
  VP_MOST_CHILDREN = 256,
  VP_MOST_CHILD_EDGES = 1024,
  VP_MOST_TILE_REFS = 96,
  VP_TO_PORTAL = 0x8000
};

/* Blocks start a chunk below y = 0, where many worlds have their ground. */
static inline vp_box vp_sector_around(vp_pos pos) {
  vp_pos min = {pos.x & -VP_SECTOR_WIDTH, ((pos.y + VP_CHUNK) & -VP_SECTOR_HEIGHT) - VP_CHUNK,
                pos.z & -VP_SECTOR_WIDTH};
  return (vp_box){min, vp_add(min, vp_at(VP_SECTOR_WIDTH - 1, VP_SECTOR_HEIGHT - 1, VP_SECTOR_WIDTH - 1))};
}

/* Where the small regions of a block's superclusters may lie. */
static inline vp_box vp_sector_margin(vp_box block) {
  return vp_box_grow(block, vp_box_around(vp_at(0, 0, 0), VP_CHUNK));
}

/* Positions in these are about the block's corner. */
typedef struct {
  const vp_tile *tile;
  vp_cluster *cluster;
  uint16_t region, first_child_edge, child_edge_count;
} vp_child;

typedef struct {
  vp_short_pos end;
  uint16_t to, rank; /* a child and its member; or VP_TO_PORTAL and a portal's number */
  uint8_t portal;    /* of its own child */
  uint8_t detour;    /* in cells, if it ends at a side exit neighbour of that portal */
} vp_child_edge;

typedef struct {
  const vp_tile *tile;
  _Atomic(vp_cluster *) *cluster; /* in the record of its region; NULL in a volume */
  vp_short_pos end;
  vp_membership member;
  bool is_large;
} vp_super_portal;

typedef struct {
  vp_short_pos corner;
  uint32_t serial;
} vp_tile_ref;

typedef struct {
  vp_child *children; /* the members first */
  vp_child_edge *child_edges;
  vp_super_portal *portals;
  vp_tile_ref *tile_refs;
  uint16_t member_count, child_count, child_edge_count, portal_count, tile_ref_count;
} vp_supercluster_plan;

typedef struct vp_supercluster {
  vp_refs refs;        /* its members' clusters, and cluster states */
  uint32_t serial;     /* from the same series as the tiles' */
  uint64_t checked_at; /* its sources were sound when `invalidations` were one less; the host's thread alone uses it */
  vp_supercluster_plan plan;
  /* Its portals as the portals of a cluster, whose rows are those of the ways in that have been used; or NULL if it has
   * too much in it, and its members are crossed one by one. */
  vp_cluster *as_cluster;
  uint16_t *table;     /* for each portal, the distance from the end of every lead, */
  uint8_t table_shift; /* which counts 2^table_shift steps */
  uint32_t *row_keys;  /* these two under the world's lock */
  uint16_t row_count, row_capacity;
} vp_supercluster;

static inline void vp_supercluster_release(vp_memory *memory, vp_supercluster *supercluster) {
  if (supercluster && vp_release(&supercluster->refs)) {
    vp_free(memory, supercluster);
  }
}

/* Rows are as wide as a cluster state's lanes, so that reading one never touches the next while it is written. */
static inline uint32_t vp_supercluster_stride(const vp_supercluster *supercluster) {
  return supercluster->plan.portal_count > VP_PORTAL_LANES ? 2 * VP_PORTAL_LANES : VP_PORTAL_LANES;
}

/* NULL without memory. A plan with no children gives a supercluster that only says so. */
vp_supercluster *vp_supercluster_build(vp_build_context *context, const vp_supercluster_plan *plan);

/* The child of a member. */
const vp_child *vp_supercluster_child(const vp_supercluster *supercluster, const vp_tile *tile, uint32_t region);
/* The lead that is best from a cell of a child to a portal, and in `steps` how far its end is. */
const vp_child_edge *vp_supercluster_best_child_edge(const vp_supercluster *supercluster, const vp_child *child,
                                                     uint32_t rank, uint32_t portal, uint32_t *steps);
/* Writes the distances from a cell of a member to every portal. */
void vp_supercluster_write_row(const vp_supercluster *supercluster, const vp_child *child, uint32_t rank, uint8_t *row);
/* The number of that row among the supercluster's own, where it is kept if there is room; or VP_NO_NODE. */
uint32_t vp_supercluster_keep_row(vp_world *world, vp_supercluster *supercluster, const vp_child *child, uint32_t rank);

#endif
