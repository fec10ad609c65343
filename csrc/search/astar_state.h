/* One A* search over three kinds of node in one queue:
 * - a cell, wherever detail matters: near a goal, and everywhere in an exact search;
 * - a cluster or a supercluster of surface, which is crossed from any cell to each of its portals in one step;
 * - a box of a volume, which each arc crosses in one stride.
 * Every step can be interrupted, for a chunk or for time, and repeated with the same result. */
#ifndef VP_SEARCH_QUEST_H
#define VP_SEARCH_QUEST_H

#include "base/queue.h"
#include "path/path.h"
#include "search/cluster_state.h"
#include "search/goals.h"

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

typedef struct {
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
  uint64_t still_at;

  vp_tile_set tile_set;
  vp_arena arena;
  VP_ARRAY(vp_label) labels;
  VP_ARRAY(vp_abstract_node) abstract_path, reversed_path; /* these and the next are for tracing */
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

static inline bool vp_label_came_by_portal(const vp_label *label) { return label->arrival >= VP_BY_PORTAL; }

/* ---- quest.c ---- */

/* Starts a pass with the fields above `tile set` set. The tile set is kept. */
void vp_astar_begin(vp_astar *astar);
vp_status vp_astar_seed(vp_astar *astar, vp_pos pos);
/* VP_OK on arrival, VP_NOT_FOUND when nothing is left, VP_PENDING once `steps` has reached `until`. */
vp_status vp_astar_run(vp_astar *astar, uint64_t until);
vp_status vp_astar_enter_tile(vp_astar *astar, vp_search_tile *search_tile);
/* Offers a way to a cell. */
vp_status vp_relax(vp_astar *astar, const vp_label *label, uint32_t facing);
bool vp_astar_over_limits(vp_astar *astar, const vp_label *label);
void vp_astar_free(vp_memory *memory, vp_astar *astar);
size_t vp_astar_size(const vp_astar *astar);

static inline uint64_t vp_queue_item(uint32_t estimate, uint32_t number, bool is_cluster_state) {
  return (uint64_t)estimate << 32 | ~number << 1 | is_cluster_state;
}
static inline uint32_t vp_item_number(uint64_t item) { return ~(uint32_t)item >> 1; }

/* ---- steps.c, strides.c ---- */

/* Expands a label that the queue has given. */
vp_status vp_expand_cell(vp_astar *astar, uint32_t number);
/* Follows any arc, from any cell or box. */
vp_status vp_expand_edits(vp_astar *astar, uint32_t number, const vp_label *from, uint32_t node);
vp_status vp_relax_cell(vp_astar *astar, const vp_label *label, uint32_t node, uint32_t facing);

/* ---- swathes.c ---- */

static inline bool vp_astar_batches(const vp_astar *astar) {
  return astar->options.reopens && !astar->options.ban_count && !vp_rules_edit_terrain(&astar->profile->rules);
}
/* Takes steps until `steps` reaches `until`, the queue is empty, or one is left in `current` for vp_expand_cell(). */
vp_status vp_expand_batch(vp_astar *astar, uint64_t until);

/* ---- visit.c ---- */

/* Gives the pass's cluster state to a region, which is started if need be. */
vp_status vp_lookup_cluster(vp_astar *astar, vp_search_tile *search_tile, uint32_t region,
                            vp_cluster_state **cluster_state);
/* NULL without memory. */
vp_cluster_state *vp_start_supercluster_state(vp_astar *astar, vp_supercluster *supercluster, vp_pos corner);

/* ---- districts.c ---- */

/* Gives the cluster state to the supercluster that a region is a member of, or NULL if it is to be crossed by its own
 * cluster. */
vp_status vp_lookup_supercluster(vp_astar *astar, vp_search_tile *search_tile, uint32_t region, vp_cluster *cluster,
                                 vp_cluster_state **cluster_state);
/* The distances from a label's cell to the supercluster's portals. NULL without memory. */
const uint8_t *vp_supercluster_entry_row(vp_astar *astar, const vp_cluster_state *cluster_state, const vp_label *label,
                                         vp_membership member);

/* ---- crossing.c ---- */

/* Offers a way to a member of a region, to its cluster if it is to be crossed by one. */
vp_status vp_relax_member(vp_astar *astar, const vp_label *label, vp_membership member);
/* Goes through the cluster state's next portals. */
vp_status vp_expand_cluster(vp_astar *astar, vp_cluster_state *cluster_state);

/* ---- footprints.c ---- */

/* What the last steps of a path have dug and placed near its end. */
typedef struct {
  vp_box cleared[24];
  vp_pos placed[12];
  uint32_t cleared_count, placed_count;
} vp_recent_edits;

void vp_recent_edits_of(const vp_astar *astar, uint32_t label, vp_recent_edits *recent_edits);
/* Whether they rule out an arc: it needs a floor that was dug, or room where a block was placed. */
bool vp_recent_edits_block(const vp_recent_edits *recent_edits, const vp_rules *rules, vp_pos from, const vp_arc *arc);

/* ---- stops.c, trace.c, straighten.c, closest.c ---- */

/* Fills `stops`, from the start to a label. False without memory. */
bool vp_astar_abstract_path(vp_astar *astar, uint32_t label);

/* Writes the steps that lead to a label, and says whether only a replay can complete them. */
vp_status vp_astar_trace(vp_astar *astar, uint32_t label, vp_waypoints *steps, bool *needs_replay);
vp_status vp_astar_trace_route(vp_astar *astar, uint32_t label, vp_waypoints *steps);
/* Replaces stretches of a path by straight lines where those are cheaper. */
vp_status vp_astar_straighten(vp_astar *astar, vp_waypoints *steps);
/* The same, for its level stretches alone, which is all that pays on a surface. */
vp_status vp_astar_straighten_flats(vp_astar *astar, vp_waypoints *steps);
/* Where a partial path should end, among all that the pass has reached. */
vp_pos vp_astar_closest(vp_astar *astar, vp_journey *journey);

struct vp_journey {
  vp_owned owned;
  vp_world *world;
  uint32_t users, clock;
  vp_map seen; /* chunk -> the clock when a search last reached it; under the world's lock */
};

#endif
