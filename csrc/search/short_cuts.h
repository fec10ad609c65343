/* Ranks the links for the heuristic: which of them are short cuts, and what a goal costs at least from their starts.
 *
 * This is Dijkstra's algorithm, backward from the goals, on the complete graph of the links, in which walking from one
 * link's end to another's start costs the bound. A link is a short cut if taking it beats the estimate at its start,
 * and only those relax the others. The ranking stops at a horizon that the search is unlikely to reach, or when it has
 * used up its work. The links that are left are given the cost at which it stopped, which is not above their own. So
 * the heuristic stays admissible, and links that are far off take three passes of a vector kernel. */
#ifndef VP_SEARCH_SHORT_CUTS_H
#define VP_SEARCH_SHORT_CUTS_H

#include "rules/links.h"
#include "rules/point_bounds.h"
#include "search/goals.h"

/* What the links are ranked for. */
typedef struct {
  const vp_bound *bound;
  const vp_convex_bound *convex_bound;
  const vp_box *goals;
  uint32_t goal_count;
  const vp_resolved_goal *away; /* or NULL: a goal of getting away, beside those */
  vp_pos start;
  bool has_avx2;
} vp_trip;

/* The estimate for a goal of getting away. */
uint64_t vp_cost_to_get_away(const vp_bound *bound, const vp_resolved_goal *away, vp_pos pos);

/* All zero at first. It keeps its list of links from one search to the next. */
typedef struct {
  /* The links of one profile. */
  uint64_t profile_id;
  vp_links_version version;
  bool is_listed;
  uint32_t link_count;
  void *block;            /* holds every array */
  vp_points starts, ends; /* of each link; its cost is with its end */
  uint32_t *reverse;      /* for each link, the one that undoes it, or itself */

  /* The links that are not ranked yet, in no order. */
  vp_points open;    /* their ends */
  uint32_t *link_at; /* for each of those */
  uint32_t *place;   /* for each link, its index in `open` */
  double *values;    /* for each of `open`, the least that a goal costs by it so far; afterwards, scratch */

  /* The result. */
  vp_points targets;        /* the start of each link that may be a short cut, with what a goal costs by it */
  uint32_t ranked_count;    /* the first so many are within the horizon */
  uint64_t from_start;      /* the least that a goal costs from the trip's start by any of them */
  vp_point_bound to_points; /* the bound, for measuring to them */
} vp_short_cuts;

/* Lists the profile's links, unless it has them already. `scratch` is overwritten. False without memory. */
bool vp_short_cuts_list(vp_short_cuts *short_cuts, vp_profile *profile, vp_directed_links *scratch);

/* Sets the result, from the links that have been listed. */
void vp_short_cuts_rank(vp_short_cuts *short_cuts, const vp_trip *trip);

void vp_short_cuts_free(vp_memory *memory, vp_short_cuts *short_cuts);

#endif
