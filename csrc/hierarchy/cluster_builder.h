/* The first stage of building a cluster: a region's arcs are split into inner arcs, which stay in the region and form
 * an adjacency array for the vector kernels, and exit arcs, which leave it. Each distinct arc gets a one-byte code.
 *
 * A builder and its arrays lie in the thread's build scratch, and last until that is used for another build. Members
 * are numbered by rank, and exits and codes in the order in which they are met, so the result depends on the tile
 * alone. */
#ifndef VP_HIERARCHY_CLUSTER_BUILDER_H
#define VP_HIERARCHY_CLUSTER_BUILDER_H

#include "base/index.h"
#include "base/lanes.h"
#include "base/tuning.h"
#include "tile/regions.h"

enum { VP_MOST_ARC_CODES = UINT8_MAX + 1, VP_EXIT_NO_PORTAL = UINT16_MAX, VP_EXIT_UNKNOWN_FACTOR = 0 };

/* A cell that a move out of the region ends in. */
typedef struct {
  vp_pos to;     /* relative to the chunk's corner */
  uint32_t side; /* equal for cells of one other chunk, or of one other region of this chunk */
  /* Equal for exits where the ground multiplies a move's cost alike, to a sixteenth; or VP_EXIT_UNKNOWN_FACTOR. */
  uint32_t factor;
  uint16_t level_moves; /* how many of the moves to it stay at one height */
  uint16_t portal;      /* its number, or VP_EXIT_NO_PORTAL */

  /* For choosing portals: the part of its opening that it lies in, and how poor a portal for that part it would be. */
  uint32_t part, penalty;
} vp_exit;

/* An arc that leaves the region from the member of this rank. */
typedef struct {
  uint16_t rank, code, exit;
} vp_exit_arc;

typedef struct {
  vp_memory *memory;
  const vp_rules *rules;
  const vp_tile *tile;
  const vp_regions *regions;
  const uint16_t *members; /* their nodes, by rank */
  uint32_t region, size;

  /* The inner arcs and the orders of the sweeps, as in a vp_lane_graph, and each arc's code as vp_lane_pair() gives it.
   */
  uint32_t *first;
  vp_lane_arc *arcs;
  uint32_t *codes;
  uint16_t *orders;

  vp_exit_arc *exit_arcs;
  uint32_t exit_arc_count;
  uint32_t exit_count, exit_limit;
  vp_index *exit_index; /* finds an exit by its position */

  uint32_t code_count;
  struct vp_coded_arc *coded_arcs;          /* for each arc of the tile */
  uint16_t cost_of_code[VP_MOST_ARC_CODES]; /* in coarse units, until the builder is coarsened */
  uint16_t arc_of_code[VP_MOST_ARC_CODES];  /* its number in the tile */

  uint16_t rank_at[VP_CHUNK_CELLS]; /* of each cell that is a member */
  vp_exit exits[VP_MOST_CLUSTER_EXITS];
} vp_cluster_builder;

/* Resets the build scratch. NULL without memory. The tile's arcs must be few enough to be numbered in 16 bits. */
vp_cluster_builder *vp_cluster_builder_start(vp_build_context *context, const vp_tile *tile, const vp_regions *regions,
                                             uint32_t region);
/* Gives VP_OK, VP_NO_MEMORY, or VP_LIMIT if the region has too many exits or too many distinct arcs. */
vp_status vp_cluster_builder_split_arcs(vp_cluster_builder *builder);
/* Changes the cost of every arc, so that it counts 2^shift coarse units. */
void vp_cluster_builder_coarsen(vp_cluster_builder *builder, uint32_t shift);
/* The cell must be an exit. */
vp_exit *vp_cluster_builder_exit(vp_cluster_builder *builder, vp_pos to);

static inline uint32_t vp_cluster_builder_cell(const vp_cluster_builder *builder, size_t rank) {
  return builder->tile->cells[builder->members[rank]];
}

#endif
