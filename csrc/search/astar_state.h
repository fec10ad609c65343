/* The state of a hierarchical A* search (HPA*), which the modules that relax, expand and extract all work on.
 *
 * One queue holds three kinds of node:
 * - a cell, wherever detail matters: near a goal, and everywhere in an exact search;
 * - a cluster or a supercluster of surface, which one expansion crosses from any cell to its portals;
 * - a box of a volume, which each arc crosses in one stride.
 * A cell or a box is queued as a label, and a cluster or a supercluster as a cluster state.
 *
 * Any expansion can be interrupted, for a chunk or for time, and repeated with the same result. */
#ifndef VP_SEARCH_ASTAR_STATE_H
#define VP_SEARCH_ASTAR_STATE_H

#include "base/queue.h"
#include "base/tuning.h"
#include "path/path.h"
#include "search/cluster_state.h"
#include "search/heuristic.h"

#define VP_NO_LABEL UINT32_MAX

/* How a label was reached, which says what its `parent` and `via` mean. */
typedef enum {
  VP_BY_START,
  VP_BY_ARC,      /* `parent` is a label, and `via` an arc of its tile, which a stride repeats */
  VP_BY_LINK,     /* `parent` is a label, and `via` a link of its tile */
  VP_BY_PORTAL,   /* `parent` is a cluster state, and `via` its portal */
  VP_BY_SIDE_EXIT /* the same, but the cell is a neighbour of that portal which lies in another region */
} vp_arrival;

/* One way of getting to a cell. Labels refer to each other by their numbers in `labels`, since that array moves. */
typedef struct {
  vp_search_tile *search_tile;
  uint32_t cost; /* g, including block penalties */
  uint32_t parent, via;
  uint32_t blocks; /* placed so far */
  uint16_t cell;
  uint8_t arrival; /* a vp_arrival */
  bool closed : 1;
  bool resumed : 1;   /* it is a copy of a closed label, and makes only the edits that the original deferred */
  uint8_t since_edit; /* steps since the path last dug or placed; 0 if that was long ago or never */
  uint16_t box_mask;  /* of the box that it stands for; 0 for a single cell */
} vp_label;

static inline vp_pos vp_label_pos(const vp_label *label) {
  return vp_add(label->search_tile->corner, vp_local(label->cell));
}

/* Whether its parent is a cluster state. */
static inline bool vp_label_came_by_portal(const vp_label *label) {
  return label->arrival >= VP_BY_PORTAL;
}

/* What a label has beside it in an attempt that counts the reserve. */
typedef struct {
  uint32_t spent; /* 0 unless its cell drains */
  uint32_t next;  /* another label of its node, or VP_NO_LABEL */
  bool drains;
} vp_label_reserve;

/* The best label of a cell, or of the box whose corner that cell is. With every bit set, it is unreached. */
typedef struct vp_node_state {
  /* The score to beat: g for a cell, and f for a box, whose labels stand in different cells. An attempt that does not
   * reopen sets it to 0 to close the node. */
  uint32_t best;
  uint32_t label;
} vp_node_state;

/* A cell on the abstract path, and how it was reached from the one before. */
typedef struct {
  const vp_tile *tile;
  const vp_cluster_state *crossed; /* the cluster or supercluster that it is a way out of, or NULL */
  const vp_cluster *cluster;       /* the cluster whose portal `via` is, or NULL */
  vp_pos pos;
  uint32_t cost, blocks, via;
  uint8_t arrival; /* a vp_arrival */
} vp_abstract_node;

/* One state for a path without recent edits, and one for each of the six directions in which another may arrive. */
enum { VP_FACINGS = 7 };

#define VP_ALWAYS_PRUNE 0
#define VP_NEVER_PRUNE UINT32_MAX

/* The settings of one attempt. */
typedef struct {
  bool clusters, superclusters, boxes; /* the levels of the hierarchy that it may use */
  bool reopens;                        /* a closed cell is searched again if a cheaper way turns up */
  /* Node states for each cell: 1, 2 or VP_FACINGS. With 2, a way that has just dug or built does not shut out one that
   * has not, which its own edits cannot hinder. With VP_FACINGS, nor does it shut out one from another direction. */
  uint32_t states_per_node;
  bool dead_ends; /* are entered too, since a partial path may end in one */
  bool has_within;
  bool counts_reserve; /* see reserve.h */
  uint32_t max_cost;
  /* Pruning starts once the queue gives a node with a higher priority than this. It takes every portal off its fast
   * path, and while no priority is over `max_cost` it could drop no node that is expanded. */
  uint32_t prune_above;
  uint32_t max_priority;  /* the attempt runs out once the queue gives a higher one */
  uint32_t max_blocks;    /* the most that a path may place */
  uint32_t block_penalty; /* added to the cost for each */
  vp_box within;
  vp_box cell_search_box; /* the chunks that touch this are searched cell by cell */
  /* Steps that no path may take. */
  vp_step_ends bans[VP_MOST_BANS];
  uint32_t ban_count;
} vp_astar_options;

/* The steps of a round trip that have turned out not to be reversible after all. */
typedef struct {
  vp_step_ends items[VP_MOST_BANS];
  uint32_t count;
} vp_one_way_steps;

/* What the batched expansion of an exact search keeps through an attempt. */
typedef struct {
  uint32_t level;       /* the estimates up to this are being taken */
  uint64_t level_since; /* the count of expansions at which that began */
  uint32_t left_count;
  uint64_t left[VP_WIDEST_BATCH]; /* items that are out of the queue and need vp_expand_cell(), the last one first */
} vp_batches;

static inline void vp_batches_reset(vp_batches *batches) {
  batches->level = 0;
  batches->level_since = 0;
  batches->left_count = 0;
}

/* All zero at first. It keeps its buffers from one search to the next. */
typedef struct vp_astar {
  /* The problem. The caller sets these before each attempt. */
  vp_profile *profile;
  vp_memory *memory;
  vp_run_context *run_context;
  const vp_traits *traits;
  const vp_goals *goals;
  vp_astar_options options;
  const vp_avoidance *avoidance;   /* or NULL */
  const vp_one_way_steps *one_way; /* or NULL. With it, only moves that look reversible are made, and none of these. */
  vp_heuristic heuristic;          /* orders the queue, and may be weighted */
  vp_heuristic admissible_heuristic; /* never overestimates; set unless `prune_above` is VP_NEVER_PRUNE */
  /* One more than the profile's `invalidations`, while nothing has changed or been evicted since the search began and
   * nothing can until it returns; or 0. See supercluster_lookup.h. */
  uint64_t static_stamp;

  /* Derived from the problem. */
  bool prunes;                   /* a label is dropped if its cost plus the admissible heuristic is over `max_cost` */
  int32_t unchecked_coarse_cost; /* a portal that costs no more is surely within the limits */
  vp_box goal_corners;           /* holds the corner of every chunk that may hold a goal */

  /* The nodes. Only the tile set outlasts an attempt. */
  vp_tile_set tile_set;
  vp_arena arena;
  VP_ARRAY(vp_label) labels;
  VP_ARRAY(vp_label_reserve) reserves; /* of each label, or none */
  vp_cluster_states cluster_states;

  /* For extracting the path. */
  VP_ARRAY(vp_abstract_node) abstract_path, reversed_path;
  vp_level level; /* the highest that `abstract_path` was found on */
  vp_waypoints step_buffer;

  /* Progress. The caller resets the two measures of work, which add up over attempts. */
  uint32_t attempt;      /* its number, by which a search tile knows that its state is out of date */
  uint64_t current;      /* the item that is out of the queue and not yet expanded in full, or VP_NO_QUEUE_ITEM */
  uint64_t portals_left; /* a bit for each that the interrupted expansion of a cluster has yet to go through */
  uint64_t expansions;
  /* Roughly how many chunks it has covered. Among superclusters the size of the tile set cannot tell that, as it
   * depends on what was cached. */
  uint32_t chunks_touched;

  /* The outcome. */
  uint32_t arrived;          /* the label that met a goal, or VP_NO_LABEL */
  uint32_t goal;             /* which goal it met */
  vp_limit limit_hit;        /* the first limit that ruled something out */
  bool skipped_cells;        /* a stride or a portal may have passed over a cell that matters */
  bool blocked_by_own_edits; /* an arc was left out for a ban, or for the path's recent edits */

  vp_array_move growth; /* of the labels or the queue; nothing is expanded until it is done */
  vp_batches batches;
  vp_queue queue;
} vp_astar;

/* Whether what an arc leads to depends on nothing but the arc: there are no edits, no bans and no reserve. */
static inline bool vp_astar_is_simple(const vp_astar *astar) {
  return !astar->options.ban_count && !astar->options.counts_reserve && !vp_rules_edit_terrain(&astar->profile->rules);
}

/* An item of the queue has f in its upper half. Below that is the number of a label or the queue handle of a cluster
 * state, and in the lowest bit which of the two it is. The number is inverted, so that of two items with equal f the
 * newer is the less, and so that no item is 0. */
enum { VP_NO_QUEUE_ITEM = 0 };

static inline uint64_t vp_queue_item(uint32_t priority, uint32_t number, bool is_group) {
  uint32_t node = ~number << 1 | is_group;
  return (uint64_t)priority << 32 | node;
}

static inline uint32_t vp_item_priority(uint64_t item) {
  return (uint32_t)(item >> 32);
}

static inline uint32_t vp_item_number(uint64_t item) {
  return ~(uint32_t)item >> 1;
}

/* Whether its number is that of many cells, and not of one: a cluster's state, or in an implicit search a goal's part.
 */
static inline bool vp_item_is_group(uint64_t item) {
  return item & 1;
}

#endif
