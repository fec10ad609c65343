/* The first stage of building a supercluster: a breadth-first search over clusters, from one member, that collects
 * every cluster that may become a child and every edge out of one. It enters large regions only in the sector, and
 * small ones also in the sector's margin. It builds the clusters that it enters.
 *
 * Every tile that it looks into becomes a tile ref of the graph. What it finds is in the order of discovery, which
 * depends on the start; vp_select_supercluster_graph() makes the rest of the graph from it. */
#ifndef VP_HIERARCHY_SUPERCLUSTER_SCAN_H
#define VP_HIERARCHY_SUPERCLUSTER_SCAN_H

#include "hierarchy/supercluster.h"

/* A tile and where it is. Unless it is a volume, its regions are built. */
typedef struct {
  vp_pos corner;
  vp_tile *tile;
} vp_placed_tile;

/* Gives a chunk's tile, with its regions unless it is a volume, and keeps it alive for as long as the graph is used. It
 * gives the same tile whenever it is asked for the same chunk. */
typedef struct {
  vp_status (*fetch)(void *user, vp_pos chunk, vp_tile **tile);
  void *user;
} vp_tile_provider;

_Static_assert(VP_MOST_TILE_REFS < UINT8_MAX && VP_MOST_CHILDREN <= UINT8_MAX + 1, "their numbers must fit a byte");

/* It has the same number as its tile ref. */
typedef struct {
  const vp_tile *tile;
  vp_regions *regions; /* NULL in a volume */
  uint32_t size_limit; /* only a region with fewer cells may be a child here */
} vp_found_tile;

typedef struct {
  vp_cluster *cluster;
  uint16_t region;
  uint16_t first_edge, edge_end; /* among the found edges */
  uint8_t tile;                  /* a found tile */
  bool is_large;
} vp_found_child;

typedef struct {
  vp_child_edge edge; /* its `to` is a found child, or VP_TO_PORTAL alone if the edge leaves them all */
  uint16_t region;    /* that it ends in; not in a volume */
  uint8_t tile;       /* the found tile that it ends in */
  uint8_t from;       /* a found child */
} vp_found_edge;

typedef struct {
  vp_box sector;
  bool overflowed; /* There were too many children, edges or tiles, and the scan stopped. */
  uint32_t child_count, edge_count;
  vp_found_tile found_tiles[VP_MOST_TILE_REFS];
  vp_found_child found_children[VP_MOST_CHILDREN]; /* the first is where it started */
  vp_found_edge found_edges[VP_MOST_CHILD_EDGES];

  /* The graph, and the room for its arrays. */
  vp_supercluster_graph graph;
  vp_tile_ref tile_refs[VP_MOST_TILE_REFS];
  vp_child children[VP_MOST_CHILDREN];
  vp_child_edge child_edges[VP_MOST_CHILD_EDGES + 1]; /* one more is written than is kept */
  vp_super_portal portals[VP_MOST_PORTALS];
} vp_supercluster_scan;

/* The region must be large, and `cluster` its cluster. `scan` need not be initialised. A scan that gives anything but
 * VP_OK cannot be resumed, but the next one finds built what this one built. */
vp_status vp_supercluster_scan_from(vp_supercluster_scan *scan, vp_tile_provider provider, vp_run_context *run_context,
                                    vp_placed_tile start, uint32_t region, vp_cluster *cluster);

/* The tile must not be a volume. */
static inline bool vp_region_is_large(const vp_found_tile *found, uint32_t region) {
  VP_ASSERT(found->regions);
  return found->regions->list[region].size >= VP_LARGE_REGION;
}

#endif
