/* A cluster lets a search cross a region of surface in one step: it has portals, every member's distance to each,
 * and first moves, which give the move to make towards each.
 *
 * A portal is a cell outside the region that one move leads to. It stands for its neighbours, the other such cells
 * nearby, which nearly always lie in the same region as it does. The cluster cannot know that, since it is made from
 * one chunk alone; the search checks it when it first goes through, and the portal remembers. */
#ifndef VP_HIERARCHY_CLUSTER_H
#define VP_HIERARCHY_CLUSTER_H

#include "tile/tile.h"

enum { VP_MOST_PORTALS = 64 };

/* Each portal has `count` first moves, together, so that following them touches little memory. They go by the members'
 * ranks, or if there is a `width` by their columns, which needs nothing of the tile. */
typedef struct {
  uint32_t at; /* in bytes */
  uint16_t count;
  uint8_t width, first;
} vp_first_moves;

static inline uint32_t vp_first_move_of(vp_first_moves table, uint32_t cell) {
  return (cell & 15) + (cell >> 8) * table.width - table.first;
}

/* One block, whose other parts follow in the order of the functions below. */
typedef struct vp_cluster {
  /* Under the world's lock: the supercluster that it was last a member of, and the one before, since many edits are
   * undone.
   */
  struct vp_supercluster *superclusters[2];
  const vp_tile *tile;
  vp_first_moves first_moves;
  uint16_t distances_at, portal_targets_at; /* in bytes */
  uint16_t code_count;
  uint8_t portal_count;
  uint8_t scale, shift; /* its distances count `scale` << `shift` steps; a cluster state's lanes, 1 << `shift` */
  int16_t places[];     /* every portal's x about the chunk's corner, then every y, then every z */
} vp_cluster;

static inline vp_pos vp_portal_pos(const vp_cluster *cluster, uint32_t portal) {
  const int16_t *x = cluster->places + portal;
  return vp_at(x[0], x[cluster->portal_count], x[(size_t)2 * cluster->portal_count]);
}

/* See search/landing.h. */
static inline _Atomic uint64_t *vp_cluster_portal_targets(const vp_cluster *cluster) {
  return (_Atomic uint64_t *)(void *)((char *)cluster + cluster->portal_targets_at);
}

/* Where each portal's neighbours start, and where the last one's end. The neighbours follow. */
static inline uint16_t *vp_cluster_neighbour_starts(const vp_cluster *cluster) {
  return (uint16_t *)(void *)(vp_cluster_portal_targets(cluster) + cluster->portal_count);
}

/* Cells of the portal's chunk. */
static inline const uint16_t *vp_portal_neighbours(const vp_cluster *cluster, uint32_t portal, uint32_t *count) {
  const uint16_t *starts = vp_cluster_neighbour_starts(cluster);
  *count = starts[portal + 1] - starts[portal];
  return starts + starts[portal];
}

/* A row for each member, by rank, with a distance for each portal, which is never 0. VP_PORTAL_LANES more follow the
 * last row. */
static inline uint8_t *vp_cluster_distances(const vp_cluster *cluster) {
  return (uint8_t *)cluster + cluster->distances_at;
}

/* The numbers in the tile of the arcs that its first moves have codes for. */
static inline uint16_t *vp_cluster_coded_arcs(const vp_cluster *cluster) {
  return (uint16_t *)(void *)((char *)cluster + cluster->first_moves.at) - cluster->code_count;
}

static inline uint8_t *vp_cluster_first_moves(const vp_cluster *cluster, uint32_t portal) {
  return (uint8_t *)cluster + cluster->first_moves.at + (size_t)portal * cluster->first_moves.count;
}

static inline uint32_t vp_cluster_unit(const vp_cluster *cluster) {
  return (uint32_t)cluster->scale << cluster->shift;
}
/* Chooses, and gives, the finest unit in which a distance of so many steps fits a byte. */
uint32_t vp_cluster_set_unit(vp_cluster *cluster, uint32_t longest);

/* The bytes up to the end of the portal targets. */
size_t vp_cluster_head_size(size_t portals);
/* Sets up those bytes. */
void vp_cluster_init(vp_cluster *cluster, size_t portals, size_t distances_at);
void vp_set_portal_pos(vp_cluster *cluster, uint32_t portal, vp_pos pos);

/* Goes through the neighbours of a portal that lie in other regions than it does, in the tile that it leads into. That
 * must have its regions, unless it is a volume, where every neighbour counts. */
typedef struct {
  const vp_tile *tile;
  const uint16_t *next;
  uint32_t left, portal_cell, own_region, last_region;
  uint32_t cell, detour; /* The way to it is not known, so it is costed as a roundabout one, of so many more cells. */
} vp_side_exits;

vp_side_exits vp_side_exits_of(const vp_cluster *cluster, uint32_t portal, const vp_tile *tile);
bool vp_next_side_exit(vp_side_exits *side_exits);

/* For a region that is searched cell by cell: one with links or too many portals. */
extern vp_cluster vp_no_cluster;

#endif
