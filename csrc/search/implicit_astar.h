/* Weighted A* on an implicit graph, cell by cell, either forward to the goals or backward from them.
 *
 * The heuristic knows nothing of the rock in the way, so a search floods all that is cheaper than digging through it.
 * From the side that lies in the rock that is little, and from the other it is the whole countryside.
 *
 * - A cell has one label and is never reopened. An arc is left out if it clashes with the edits of the steps next to
 * it. So the search is not complete: that it finds nothing proves nothing.
 * - A run can be interrupted, for a chunk or for time, and repeated with the same result. */
#ifndef VP_SEARCH_IMPLICIT_ASTAR_H
#define VP_SEARCH_IMPLICIT_ASTAR_H

#include "search/astar_state.h"
#include "search/goal_cells.h"
#include "search/implicit_graph.h"
#include "search/overburden.h"

typedef struct {
  vp_profile *profile;
  bool backward;
  bool ignores_overburden; /* of the goals, which a link may lead out of */
  /* It edits only at obstacles (see vp_implicit_graph_ask_at_obstacles()), and is slow to edit away from its goal. It
   * must go forward, to one cell. */
  bool seeks_short_cut;
  vp_pos start;
  const vp_goals *goals;
  vp_bound bound;                  /* with its weight */
  const vp_astar_options *options; /* of which it keeps `max_cost`, `max_blocks`, `within` and the bans */
  const vp_avoidance *avoidance;   /* or NULL */
} vp_implicit_problem;

/* All zero at first. It keeps its buffers from one search to the next. */
typedef struct {
  vp_implicit_problem problem;
  vp_implicit_graph graph; /* it outlasts an attempt */
  vp_heuristic heuristic;  /* of a forward search */
  vp_goal_cells goal_cells;
  VP_ARRAY(vp_overburden) overburdens; /* of the seeds; each label has that of its own */

  /* The labels, in a page for each cube of 8 cells a side. A label's number is its page's, and then its place in that.
   */
  VP_ARRAY(struct vp_label_page *) pages;
  vp_map page_numbers; /* by corner; one more than the number */
  vp_arena arena;

  uint64_t current; /* the item that is out of the queue and not yet expanded, or VP_NO_QUEUE_ITEM */
  uint64_t work;    /* of this attempt */
  uint32_t arrived; /* the label that ended the attempt, or VP_NO_LABEL */
  vp_queue queue;
} vp_implicit_astar;

/* Begins an attempt, which goes backward from its goals by itself. A forward one must be seeded. The direction must not
 * change until the search is ended. */
vp_status vp_implicit_astar_begin(vp_implicit_astar *astar, const vp_implicit_problem *problem, vp_overburden of_start);

/* Gives a forward attempt a cell to start from, which it has cost so much to get to. */
vp_status vp_implicit_astar_seed(vp_implicit_astar *astar, vp_pos pos, uint32_t cost);

/* VP_OK on arrival, VP_NOT_FOUND once nothing is left, VP_LIMIT once `work` has reached `until`, and VP_PENDING if
 * time is up. */
vp_status vp_implicit_astar_run(vp_implicit_astar *astar, vp_run_context *context, const vp_traits *traits,
                                uint64_t until);

/* The label of a cell, or VP_NO_LABEL. */
uint32_t vp_implicit_astar_label_at(const vp_implicit_astar *astar, vp_pos pos);
uint32_t vp_implicit_astar_cost(const vp_implicit_astar *astar, uint32_t label);

/* Appends the steps between a label and the seed that it comes from, in the order in which they are taken. Only their
 * positions and `is_link` are set: the rest is left to a replay. False without memory. */
bool vp_implicit_astar_steps(const vp_implicit_astar *astar, uint32_t label, vp_waypoints *steps);

/* Lets go of the cells that it holds. */
void vp_implicit_astar_end(vp_memory *memory, vp_implicit_astar *astar);

size_t vp_implicit_astar_size(const vp_implicit_astar *astar);
void vp_implicit_astar_free(vp_memory *memory, vp_implicit_astar *astar);

#endif
