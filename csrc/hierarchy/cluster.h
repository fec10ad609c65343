/* A cluster, as in hierarchical A* (HPA*; Botea, Mueller and Schaeffer 2004), lets a search cross a region of surface
 * in one expansion. It holds the region's portals, every member's distance to each, and a first-move table, which gives
 * the arc to take from each member towards each portal. A member is a node of the region.
 *
 * An exit is a cell outside the region that one move leads to. A portal is an exit that stands for its neighbours, the
 * other exits nearby, which nearly always lie in the same region as it does. The cluster cannot know that, since it is
 * made from one tile alone; a search checks it when it first goes through, and leaves the answer in the portal's
 * target. A neighbour that lies in another region is a side exit.
 *
 * Invariants:
 * - No distance is 0, and following first moves from any member reaches the portal without leaving the region.
 * - Once published, a cluster never changes, but for its portal targets, their hints and `superclusters`.
 * - It lives as long as its tile does. */
#ifndef VP_HIERARCHY_CLUSTER_H
#define VP_HIERARCHY_CLUSTER_H

#include "base/lanes.h"
#include "tile/tile.h"

/* A search has at most two blocks of lanes for a cluster. */
enum { VP_MOST_PORTALS = 2 * VP_PORTAL_LANES };

/* The layout of a first-move table. Each portal's entries lie together, so that following them touches little memory.
 * They are indexed by the members' ranks or, if there is a `width`, by their columns, which needs nothing of the
 * tile. */
typedef struct {
  uint32_t at;    /* in bytes from the cluster's start */
  uint16_t count; /* entries for each portal */
  uint8_t width;  /* of the region's bounding rectangle along x, or 0 */
  uint8_t first;  /* x + z * width of that rectangle's corner */
} vp_first_moves;

/* For one profile: the supercluster that a cluster was last a member of, and the one before, since many edits are
 * undone. See supercluster_slots.h. */
typedef struct vp_supercluster_slots {
  struct vp_supercluster *newer, *older;
  struct vp_supercluster_slots *next;
  int32_t owner; /* see vp_slots_owner(); or 0 while they are no one's */
} vp_supercluster_slots;

/* See portal_hint.h. */
typedef enum {
  VP_HINT_OWNER,  /* the tile beyond; for a supercluster's portal, the cluster beyond */
  VP_HINT_RECORD, /* of the region beyond */
  VP_HINT_TARGET, /* the cluster beyond, or the supercluster */
  VP_HINT_KINDS
} vp_hint_kind;

typedef struct {
  _Atomic int32_t offsets[VP_HINT_KINDS];
} vp_portal_hint;

/* One allocation. The parts after `places` follow in the order of their accessors below. */
typedef struct vp_cluster {
  vp_supercluster_slots superclusters;
  const vp_tile *tile;
  uint64_t side_starts; /* a bit for each portal that is on another side than the one before it */
  uint32_t serial;      /* the tile's */
  vp_first_moves first_moves;
  uint16_t distances_at, portal_targets_at; /* in bytes from the cluster's start */
  uint16_t code_count;
  uint8_t portal_count;
  /* Its distances count `scale` << `shift` coarse units, and a search's lanes for it 1 << `shift`. */
  uint8_t scale, shift;
  int16_t portal_coords[]; /* every portal's x relative to the chunk's corner, then every y, then every z */
} vp_cluster;

/* Stands for the cluster of a region that is searched cell by cell: one that has links, too many portals, exits or
 * distinct arcs, or distances that are too long. Only its address matters. */
extern vp_cluster vp_no_cluster;

/* ---- Reading ---- */

/* Relative to the chunk's corner. */
static inline vp_pos vp_portal_pos(const vp_cluster *cluster, uint32_t portal) {
  VP_ASSERT(portal < cluster->portal_count);
  const int16_t *x = cluster->portal_coords + portal;
  return vp_at(x[0], x[cluster->portal_count], x[(size_t)2 * cluster->portal_count]);
}

/* A bit for each portal on the same side as this one, which is one other chunk or one other region of this chunk. Bits
 * past the last portal may be set. A supercluster has only one side. */
static inline uint64_t vp_portals_of_side(const vp_cluster *cluster, uint32_t portal) {
  VP_ASSERT(portal < cluster->portal_count);
  uint64_t up_to_portal = ((uint64_t)2 << portal) - 1;
  uint64_t later_starts = cluster->side_starts & ~up_to_portal;
  uint64_t before_next_side = (later_starts & -later_starts) - 1;

  uint64_t up_to_own_start = cluster->side_starts & up_to_portal;
  for (uint32_t by = 1; by < VP_MOST_PORTALS; by *= 2) {
    up_to_own_start |= up_to_own_start >> by;
  }
  return before_next_side & ~(up_to_own_start >> 1);
}

/* For each portal, what is known to lie beyond it. */
static inline _Atomic uint64_t *vp_cluster_portal_targets(const vp_cluster *cluster) {
  return (_Atomic uint64_t *)(void *)((char *)cluster + cluster->portal_targets_at);
}

static inline vp_portal_hint *vp_cluster_portal_hints(const vp_cluster *cluster) {
  return (vp_portal_hint *)(void *)(vp_cluster_portal_targets(cluster) + cluster->portal_count);
}

/* Where each portal's neighbours start, and where the last one's end. The neighbours follow in the same array. */
static inline uint16_t *vp_cluster_neighbour_starts(const vp_cluster *cluster) {
  return (uint16_t *)(void *)(vp_cluster_portal_hints(cluster) + cluster->portal_count);
}

/* The neighbours are cells of the portal's chunk. */
static inline const uint16_t *vp_portal_neighbours(const vp_cluster *cluster, uint32_t portal, uint32_t *count) {
  VP_ASSERT(portal < cluster->portal_count);
  const uint16_t *starts = vp_cluster_neighbour_starts(cluster);
  *count = starts[portal + 1] - starts[portal];
  return starts + starts[portal];
}

/* A row for each member, by rank, with a distance for each portal. VP_PORTAL_LANES more bytes follow the last row, so
 * that any row can be read as whole vectors. */
static inline uint8_t *vp_cluster_distances(const vp_cluster *cluster) {
  return (uint8_t *)cluster + cluster->distances_at;
}

/* A first move is a one-byte code. This gives, for each code, the number of its arc in the tile. */
static inline uint16_t *vp_cluster_arc_of_code(const vp_cluster *cluster) {
  return (uint16_t *)(void *)((char *)cluster + cluster->first_moves.at) - cluster->code_count;
}

/* The codes of the first moves towards one portal. */
static inline uint8_t *vp_cluster_first_moves(const vp_cluster *cluster, uint32_t portal) {
  VP_ASSERT(portal < cluster->portal_count);
  return (uint8_t *)cluster + cluster->first_moves.at + (size_t)portal * cluster->first_moves.count;
}

/* The index of a member's entry among those codes, in a table that has a `width`. */
static inline uint32_t vp_first_move_index(vp_first_moves table, uint32_t cell) {
  vp_pos pos = vp_local(cell);
  return (uint32_t)(pos.x + pos.z * table.width - table.first);
}

/* The coarse units in one unit of its distances. */
static inline uint32_t vp_cluster_unit(const vp_cluster *cluster) {
  return (uint32_t)cluster->scale << cluster->shift;
}

/* ---- Side exits ---- */

/* An iterator over the side exits of a portal. */
typedef struct {
  const vp_tile *tile;
  const uint16_t *next; /* the neighbours that are left */
  uint32_t left;
  uint32_t portal_cell, portal_region;
  uint32_t last_region; /* Of neighbours in a row that share a region, only the first is given. */

  uint32_t cell; /* the current side exit */
  /* The distance to it is not known, so it is taken to be so many cells more than the portal's. Never 0. */
  uint32_t detour;
} vp_side_exits;

/* `tile` is the one that the portal leads into. It must have its regions unless it is a volume, where every neighbour
 * counts as a side exit. */
vp_side_exits vp_side_exits_of(const vp_cluster *cluster, uint32_t portal, const vp_tile *tile);
/* Sets `cell` and `detour`. False when there are no more. */
bool vp_next_side_exit(vp_side_exits *side_exits);

/* ---- Writing, for clusters and for superclusters, which present their portals in the same form ---- */

/* The bytes up to the end of the portal hints. */
size_t vp_cluster_head_size(size_t portals);
/* Sets up those bytes. */
void vp_cluster_init(vp_cluster *cluster, size_t portals, size_t distances_at);
void vp_set_portal_pos(vp_cluster *cluster, uint32_t portal, vp_pos pos);
/* Chooses, and gives, the finest unit in which a distance of `longest` coarse units fits a byte. */
uint32_t vp_cluster_set_unit(vp_cluster *cluster, uint32_t longest);

#endif
