/* A supercluster is a cluster of HPA*'s second level. It is to clusters what a cluster is to cells: it lets a search
 * cross a sector, a fixed box of chunks, in one expansion.
 *
 * Its members are the clusters of a sector's large regions that can all reach each other. Its children are those, and
 * all else that they lead to in the sector, or among the small regions that chunk borders cut off just outside it. So a
 * search among superclusters meets no small regions at all. A child edge leaves a child by one of that child's portals,
 * and is either inner, and ends in another child, or outer, and ends beyond the supercluster at one of that one's own
 * portals. A table holds the distance from the end of every inner edge to every such portal.
 *
 * Invariants:
 * - Unlike a cluster, it is made from many tiles, and it holds none of them. It lists them all as its tile refs, and
 *   none of its pointers to a tile or a cluster may be followed unless those are still the profile's own.
 * - Every member reaches every portal.
 * - It is the same from whichever member it was built.
 * - Its graph and table never change. Rows are only added. */
#ifndef VP_HIERARCHY_SUPERCLUSTER_H
#define VP_HIERARCHY_SUPERCLUSTER_H

#include "base/tuning.h"
#include "hierarchy/cluster.h"
#include "tile/regions.h"

/* ---- Sectors ---- */

/* Sectors start a chunk below y = 0, where many worlds have their ground. */
static inline vp_box vp_sector_around(vp_pos pos) {
  vp_pos min = {.x = pos.x & -VP_SECTOR_WIDTH,
                .y = ((pos.y + VP_CHUNK) & -VP_SECTOR_HEIGHT) - VP_CHUNK,
                .z = pos.z & -VP_SECTOR_WIDTH};
  return (vp_box){min, vp_add(min, vp_at(VP_SECTOR_WIDTH - 1, VP_SECTOR_HEIGHT - 1, VP_SECTOR_WIDTH - 1))};
}

/* Where the small regions of a sector's superclusters may lie: the sector and one chunk around it. */
static inline vp_box vp_sector_margin(vp_box sector) {
  return vp_box_grow(sector, vp_box_around(vp_at(0, 0, 0), VP_CHUNK));
}

/* ---- A supercluster's graph. Its positions are relative to the sector's corner. ---- */

/* Among a graph's `child_edges`. */
typedef struct {
  uint16_t first, count;
} vp_edge_range;

typedef struct {
  const vp_tile *tile;
  vp_cluster *cluster;
  vp_edge_range inner, outer;
  uint16_t region;
} vp_child;

/* The flag of a child edge that ends at a portal of the supercluster. */
enum { VP_TO_PORTAL = 0x8000 };

typedef struct {
  vp_short_pos end;
  uint16_t to;    /* a child's number; or VP_TO_PORTAL and a portal's */
  uint16_t rank;  /* of its end, in the region there */
  uint8_t portal; /* of the child that it leaves */
  uint8_t detour; /* in cells, if it ends at a side exit of that portal; or 0 */
} vp_child_edge;

typedef struct {
  const vp_tile *tile;            /* that it leads into */
  _Atomic(vp_cluster *) *cluster; /* in the record of the region there; NULL in a volume */
  vp_short_pos end;
  vp_membership member; /* not in a volume */
  bool is_large;        /* whether that region is */
} vp_super_portal;

/* Says which tile a chunk had when the supercluster was built. */
typedef struct {
  vp_short_pos corner;
  uint32_t serial;
} vp_tile_ref;

typedef struct {
  vp_child *children;         /* the members first */
  vp_child_edge *child_edges; /* the inner ones, child by child, and then the outer ones likewise */
  vp_super_portal *portals;
  vp_tile_ref *tile_refs;
  uint16_t member_count, child_count, inner_edge_count, child_edge_count, portal_count, tile_ref_count;
} vp_supercluster_graph;

static inline bool vp_ends_at_portal(const vp_child_edge *edge) {
  return edge->to & VP_TO_PORTAL;
}

/* The number of the supercluster's portal that the edge ends at. */
static inline uint32_t vp_end_portal(const vp_child_edge *edge) {
  VP_ASSERT(vp_ends_at_portal(edge));
  return (uint32_t)edge->to - VP_TO_PORTAL;
}

/* The distances from a cell of a child to that child's portals. */
static inline const uint8_t *vp_child_row(const vp_child *child, uint32_t rank) {
  return vp_cluster_distances(child->cluster) + (size_t)rank * child->cluster->portal_count;
}

/* The cost from a cell of a child, whose row and unit are given, to the end of one of its edges, in 2^shift coarse
 * units. It is rounded up and so never 0, which keeps a shortest path from going in circles. */
static inline uint32_t vp_child_edge_cost(uint32_t unit, const uint8_t *row, const vp_child_edge *edge,
                                          uint32_t shift) {
  uint32_t to_portal = row[edge->portal] * unit;
  uint32_t detour = edge->detour * (VP_ONE / VP_COARSE_COST);
  return (to_portal + detour + (1u << shift) - 1) >> shift;
}

/* ---- Superclusters ---- */

/* One allocation. */
typedef struct vp_supercluster {
  vp_refs refs;    /* held by its members' clusters, and by searches */
  uint32_t serial; /* from the same series as the tiles' */
  /* Its tile refs were valid for the profile with this id when its `invalidations` were one less than `checked_at`. The
   * host's thread alone uses these. */
  uint64_t checked_for, checked_at;
  uint32_t
      pinned_at; /* by the world's `use_clock`: when its tiles last counted as used. The same thread alone uses it. */
  vp_supercluster_graph graph;

  /* Its portals in the form of a cluster, whose rows of distances are those of the entries that have been used. NULL if
   * there was too much for one supercluster; its members are then crossed one by one. */
  vp_cluster *as_cluster;
  /* For each portal, the distance from the end of every inner edge, or VP_LANE_INFINITY; and a vector of padding. */
  uint16_t *table;
  const vp_lane_kernels *kernels; /* that read it */
  uint8_t table_shift;            /* The table counts 2^table_shift coarse units. */

  uint32_t *row_keys; /* the child and rank of each row. These and their count are under the world's lock. */
  uint16_t row_count, row_capacity;
} vp_supercluster;

/* Gives it with one reference, or NULL without memory. A graph that has no children, or whose distances are too long,
 * gives a supercluster with nothing but tile refs, which saves trying again until one of those changes. */
vp_supercluster *vp_supercluster_build(vp_build_context *context, const vp_supercluster_graph *graph);

/* Accepts NULL. */
static inline void vp_supercluster_release(vp_memory *memory, vp_supercluster *supercluster) {
  if (supercluster && vp_release(&supercluster->refs)) {
    vp_free(memory, supercluster);
  }
}

/* The bytes from one row to the next. Rows are as wide as a search's lanes, so that reading one never touches the next
 * while another thread writes that. */
static inline uint32_t vp_supercluster_stride(const vp_supercluster *supercluster) {
  return supercluster->graph.portal_count > VP_PORTAL_LANES ? 2 * VP_PORTAL_LANES : VP_PORTAL_LANES;
}

/* The table's distances to one portal, by inner edge. */
static inline uint16_t *vp_supercluster_column(const vp_supercluster *supercluster, uint32_t portal) {
  VP_ASSERT(portal < supercluster->graph.portal_count);
  return supercluster->table + (size_t)portal * supercluster->graph.inner_edge_count;
}

/* The region must be a member. */
const vp_child *vp_supercluster_child(const vp_supercluster *supercluster, const vp_tile *tile, uint32_t region);
/* The first edge of the shortest path from a cell of a child to a portal, which it must reach. `cost` gets the coarse
 * units to the end of that edge. */
const vp_child_edge *vp_supercluster_best_child_edge(const vp_supercluster *supercluster, const vp_child *child,
                                                     uint32_t rank, uint32_t portal, uint32_t *cost);
/* Writes a whole row: the distances from a cell of a member to every portal. */
void vp_supercluster_write_row(const vp_supercluster *supercluster, const vp_child *child, uint32_t rank, uint8_t *row);
/* Gives the number of that row among the supercluster's own, where it is added if need be; or VP_NO_NODE if there is no
 * room. It takes the world's lock. */
uint32_t vp_supercluster_keep_row(vp_world *world, vp_supercluster *supercluster, const vp_child *child, uint32_t rank);

#endif
