/* Finding what belongs to a supercluster. canvass.c follows every portal from one member, and planning.c keeps what is
 * of use, in an order that is the same from whichever member it started. */
#ifndef VP_HIERARCHY_SUPERCLUSTER_SCAN_H
#define VP_HIERARCHY_SUPERCLUSTER_SCAN_H

#include "hierarchy/supercluster.h"

/* A tile and where it is. Unless it is a volume, its regions are built. */
typedef struct {
  vp_pos corner;
  vp_tile *tile;
} vp_placed_tile;

/* Gives a chunk's tile, with its regions unless it is a volume, and keeps it alive for as long as the plan is used. */
typedef struct {
  vp_status (*fetch)(void *user, vp_pos chunk, vp_tile **tile);
  void *user;
} vp_tile_provider;

typedef struct {
  vp_placed_tile at;
  vp_cluster *cluster;
  uint16_t region, first_child_edge, child_edge_end;
  bool is_large;
} vp_found_child;

typedef struct {
  vp_placed_tile at;
  uint16_t cell, from, to; /* `to` is a child, or has VP_TO_PORTAL */
  vp_membership member;    /* not in a volume */
  uint8_t portal, detour;
} vp_found_child_edge;

typedef struct {
  vp_box sector;
  bool overflowed;
  uint32_t child_count, child_edge_count;
  vp_found_child found_children[VP_MOST_CHILDREN]; /* the first is where it started */
  vp_found_child_edge found_child_edges[VP_MOST_CHILD_EDGES];

  vp_supercluster_plan plan;
  vp_tile_ref tile_refs[VP_MOST_TILE_REFS];
  vp_child children[VP_MOST_CHILDREN];
  vp_child_edge child_edges[VP_MOST_CHILD_EDGES];
  vp_super_portal portals[VP_MOST_PORTALS];
} vp_supercluster_scan;

/* Starts over if it is interrupted. The region must be large, and have a cluster. */
vp_status vp_supercluster_scan_from(vp_supercluster_scan *scan, vp_tile_provider provider, vp_run_context *run_context,
                                    vp_placed_tile start, uint32_t region, vp_cluster *cluster);

#endif
