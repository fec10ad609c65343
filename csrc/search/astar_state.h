/* One A* search over three kinds of node in one queue:
 * - a cell, wherever detail matters: near a goal, and everywhere in an exact search;
 * - a cluster or a supercluster of surface, which is crossed from any cell to each of its portals in one step;
 * - a box of a volume, which each arc crosses in one stride.
 * Every step can be interrupted, for a chunk or for time, and repeated with the same result. */
#ifndef VP_SEARCH_ASTAR_STATE_H
#define VP_SEARCH_ASTAR_STATE_H

#include "base/queue.h"
#include "path/path.h"
#include "search/cluster_state.h"
#include "search/heuristic.h"

#define VP_NO_LABEL UINT32_MAX
enum { VP_MOST_BANS = 24, VP_FACINGS = 7, VP_WIDEST_BATCH = 16 };

typedef enum {
  VP_BY_START,
  VP_BY_ARC,      /* `via` is the arc in the parent's tile, perhaps repeated */
  VP_BY_LINK,     /* `via` is the link in the parent's tile */
  VP_BY_PORTAL,   /* `parent` is a cluster state, and `via` its portal */
  VP_BY_SIDE_EXIT /* a neighbour of such a portal that lies in another region */
} vp_arrival;

/* One way of getting to a cell. */
typedef struct {
  vp_search_tile *search_tile;
  uint32_t cost, parent, via;
  uint32_t blocks; /* placed so far */
  uint16_t cell;
  uint8_t arrival; /* a vp_arrival */
  bool closed : 1;
  bool resumed : 1;   /* it is a copy, which makes the edits that the first has put off */
  uint8_t since_edit; /* steps since the path last dug or placed; 0 if that was long ago or never */
  uint8_t depth;      /* cells added to its estimate for the edits that it has just made in a row */
  uint16_t box_mask;  /* of the box that it stands for */
} vp_label;

/* The best label of a cell, or of the box whose corner it is. Boxes compare by cost plus estimate. */
typedef struct vp_node_state {
  uint32_t best, label;
} vp_node_state;

/* A cell on the way that was found, and how it was reached from the one before. */
typedef struct {
  const vp_tile *tile;
  const vp_cluster_state *crossed; /* or NULL */
  const vp_cluster *cluster;       /* whose portal `via` is */
  vp_pos pos;
  uint32_t cost, blocks, via;
  uint8_t arrival;
} vp_abstract_node;

/* How one pass searches. */
typedef struct {
  bool clusters, superclusters, strides;
  bool reopens; /* a closed cell is searched again if a cheaper way turns up */
  /* States for each cell. With 2, a way that has just dug or built does not shut out one that has not, which its own
   * edits cannot hinder. With VP_FACINGS, there is also one for each direction of arrival. */
  uint32_t states;
  bool dead_ends; /* are entered too: a partial path may end in one */
  bool has_within;
  bool seeks_short_cut; /* it looks for a short cut to a path that is known, and is slow to go deep into edits */
  uint32_t max_cost, blocks, block_penalty; /* the block penalty is added for each placed block */
  vp_box within, by_cells;
  struct {
    vp_pos from, to;
  } bans[VP_MOST_BANS];
  uint32_t ban_count;
} vp_astar_options;

/* What swathes.c keeps through a pass. */
typedef struct {
  uint32_t level;       /* the estimates up to this are being taken */
  uint64_t level_since; /* the step at which that began */
  uint32_t left_count;
  uint64_t left[VP_WIDEST_BATCH]; /* items that are out of the queue and need vp_expand_cell(), the last one first */
} vp_batches;

static inline void vp_batches_reset(vp_batches *batches) {
  batches->level_since = batches->level = batches->left_count = 0;
}

typedef struct vp_astar {
  vp_profile *profile;
  vp_memory *memory;
  vp_run_context *run_context;
  const vp_goals *goals;
  vp_astar_options options;
  vp_heuristic heuristic, true_heuristic; /* the second, which never overestimates, is set only under a max_cost */
  bool prunes;
  int32_t affordable_coarse_cost; /* a portal that costs no more is within the limits */
  vp_box goal_corners;            /* holds the corner of every chunk that may hold a goal */
  /* If nothing can change or be evicted until the search ends, one more than the kind's `invalidations`; or 0. */
  uint64_t static_stamp;

  vp_tile_set tile_set;
  vp_arena arena;
  VP_ARRAY(vp_label) labels;
  VP_ARRAY(vp_abstract_node) abstract_path, reversed_path; /* these and the next are for tracing */
  vp_level level;                                          /* the highest that `abstract_path` was found on */
  vp_waypoints written;
  vp_cluster_states cluster_states;

  uint32_t attempt;
  uint64_t current; /* the item taken from the queue and not finished, or 0 */
  uint64_t expansions;
  /* About how many chunks it has taken up. Among superclusters, how many are on the tile set depends on what was
   * cached. */
  uint32_t chunks_touched;

  uint32_t arrived, goal;                   /* the label that met a goal */
  vp_limit limit_hit;                       /* the first limit that ruled something out */
  bool skipped_cells, blocked_by_own_edits; /* some cell may have been missed for a stride; for the path's own edits */
  vp_batches batches;
  vp_queue queue;
} vp_astar;

static inline vp_pos vp_label_pos(const vp_label *label) {
  return vp_add(label->search_tile->corner, vp_local(label->cell));
}

static inline bool vp_label_came_by_portal(const vp_label *label) {
  return label->arrival >= VP_BY_PORTAL;
}

static inline uint64_t vp_queue_item(uint32_t estimate, uint32_t number, bool is_cluster_state) {
  return (uint64_t)estimate << 32 | ~number << 1 | is_cluster_state;
}
static inline uint32_t vp_item_number(uint64_t item) {
  return ~(uint32_t)item >> 1;
}

#endif
