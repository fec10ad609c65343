/* The first stage of building a cluster: a region's arcs become stencils for the vector kernels. The exit
 * arcs, which leave the region, lead to the sink there, and are also listed by themselves. Each distinct arc gets a
 * one-byte code.
 *
 * A builder's arrays lie in the thread's build scratch, and last until that is used for another build. Members
 * are numbered by rank, and exits and codes in the order in which they are met, so the result depends on the tile
 * alone. */
#ifndef VP_HIERARCHY_CLUSTER_BUILDER_H
#define VP_HIERARCHY_CLUSTER_BUILDER_H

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
  uint16_t portal;      /* its number if it is one, or VP_EXIT_NO_PORTAL */

  /* For choosing portals: the part of its opening that it lies in, and how poor a portal for that part it would be. */
  uint32_t part, penalty;
  int32_t column; /* and its x and z in one number */
} vp_exit;

/* An arc that leaves the region from the member of this rank. */
typedef struct {
  uint16_t rank, code, exit;
} vp_exit_arc;

typedef struct {
  const vp_rules *rules;
  const vp_tile *tile;
  const vp_regions *regions;
  const uint16_t *members; /* their nodes, by rank */
  uint32_t region, size;

  /* As in a vp_lane_graph. A member's first stencil has its rank for a number, and any others come after all those. */
  vp_stencil *stencils;
  uint16_t *rank_of_stencil, *orders;
  uint32_t stencil_count, stencil_capacity;

  vp_exit_arc *exit_arcs;
  vp_exit *exits;
  uint32_t exit_arc_count, exit_count;

  uint32_t code_count;
  uint16_t cost_of_code[VP_MOST_ARC_CODES];   /* in coarse units, until the builder is coarsened */
  uint16_t arc_of_code[VP_MOST_ARC_CODES];    /* its number in the tile */
  uint32_t factor_of_code[VP_MOST_ARC_CODES]; /* as in a vp_exit */
} vp_cluster_builder;

/* Resets the build scratch, and fills a builder, which need not be initialised. The tile's arcs must be few enough to
 * be numbered in 16 bits. Gives VP_OK, VP_NO_MEMORY, or VP_LIMIT if the region has too many exits or arcs. */
vp_status vp_cluster_builder_start(vp_cluster_builder *builder, vp_build_context *context, const vp_tile *tile,
                                   const vp_regions *regions, uint32_t region);
/* Changes the cost of every arc, so that it counts 2^shift coarse units. */
void vp_cluster_builder_coarsen(vp_cluster_builder *builder, uint32_t shift);

static inline uint32_t vp_cluster_builder_cell(const vp_cluster_builder *builder, size_t rank) {
  return builder->tile->cells[builder->members[rank]];
}

#endif
