/* A cluster in the making. drawing.c sorts a region's arcs into those that stay and those that leave, gates.c chooses
 * the portals, and patch.c measures the ways to them. It all lies in the build scratch's scratch. */
#ifndef VP_HIERARCHY_CLUSTER_BUILDER_H
#define VP_HIERARCHY_CLUSTER_BUILDER_H

#include "tile/regions.h"

enum { VP_MOST_CLUSTER_EXITS = 1024, VP_MOST_ARC_CODES = 256 };

/* A cell that a move out of the region ends in. */
typedef struct {
  vp_pos to;
  uint32_t side; /* equal for cells of one other chunk, or of one other region of this chunk */
  uint32_t portal;
  uint32_t level_moves; /* how many of the moves to it stay at one height */
  uint32_t factor; /* what the cost of a move to it is multiplied by, in sixteenths + 1; or 0 if that is not known */
} vp_exit;

/* An arc that leaves the region. */
typedef struct {
  uint16_t rank, code, exit;
} vp_exit_arc;

typedef struct {
  const vp_rules *rules;
  const vp_tile *tile;
  const vp_regions *regions;
  const uint16_t *members;
  uint32_t region, size;
  uint32_t *first;   /* the arcs that stay, as in a vp_lane_graph, */
  vp_lane_arc *arcs; /* in steps, */
  uint32_t *codes;   /* and the code of each, twice */
  uint16_t *orders;  /* as in a vp_lane_graph */
  vp_exit_arc *exit_arcs;
  uint32_t exit_arc_count, exit_count, code_count;
  struct vp_coded_arc *coded_arcs; /* for each arc of the tile */
  uint16_t steps[VP_MOST_ARC_CODES];
  uint16_t coded[VP_MOST_ARC_CODES]; /* the arcs that the region uses, by their codes */
  uint16_t rank_at[VP_CHUNK_CELLS];  /* or UINT16_MAX for a cell that is no member */
  vp_exit exits[VP_MOST_CLUSTER_EXITS];
  uint32_t table_mask;
  uint16_t table[2 * VP_MOST_CLUSTER_EXITS]; /* exit + 1, by hash */
} vp_cluster_builder;

/* NULL without memory. */
vp_cluster_builder *vp_cluster_builder_start(vp_build_context *context, const vp_tile *tile, const vp_regions *regions,
                                             uint32_t region);
/* False if the region has too many exits, or too many kinds of arc. */
bool vp_cluster_builder_split_arcs(vp_cluster_builder *builder);
/* Changes the steps of every arc, so that they count 2^shift. */
void vp_cluster_builder_coarsen(vp_cluster_builder *builder, uint32_t shift);
/* The cell must be an exit. */
vp_exit *vp_cluster_builder_exit(vp_cluster_builder *builder, vp_pos to);

#endif
