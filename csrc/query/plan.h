/* The policy of an attempt: from a query and how far it has come, to the options and the heuristic of one A* search.
 *
 * A plan depends on the cells, the agent and the query, and never on what is cached. That is why the same question
 * always gives the same path. */
#ifndef VP_QUERY_PLAN_H
#define VP_QUERY_PLAN_H

#include "query/state.h"

/* Sets the options and heuristics of the search's A*, whose profile and goals are set. The bans of earlier attempts are
 * kept. False without memory. */
bool vp_plan_attempt(vp_search *search, const vp_tile *start_tile);

/* These two set the limits in the options of the search's A*, and keep its bans. They give a forward problem: from the
 * start to the goals, and along a detour of the fallback path to what is `sought`. */
vp_implicit_problem vp_plan_implicit_attempt(vp_search *search);
vp_implicit_problem vp_plan_short_cut(vp_search *search, const vp_detour *detour);

/* Doubles the weight on the implicit graph, if an attempt has done so much work in vain. False if it is as high as it
 * goes, or could then pick the wrong goal. */
bool vp_plan_greedier_attempt(vp_search *search, uint64_t work);

/* Whether the attempts are weighted although there are several goals, so that the one found may not be the nearest. */
bool vp_plan_may_miss_nearest_goal(const vp_search *search);

/* The least factor by which materials and a zone can multiply a move's cost; at most VP_ONE. */
uint32_t vp_plan_discount(const vp_search *search);
/* Whether the attempt's heuristic leaves out discounts that may yet turn out to matter. */
bool vp_plan_ignores_discounts(const vp_search *search);

/* Lets the attempt go on with superclusters if it is spreading over many clusters. */
void vp_plan_superclusters(vp_search *search);
/* After an attempt that ran out: chooses a finer one, if that might find what it missed. */
bool vp_plan_finer_attempt(vp_search *search);
/* Lowers the heuristic for discounts. False if it did not ignore them. */
bool vp_plan_count_discounts(vp_search *search);
/* Makes the attempts count the reserve. False if they did. */
bool vp_plan_count_reserve(vp_search *search);
/* Raises the cost of placing a block. False if it is as high as it goes. */
bool vp_plan_fewer_blocks(vp_search *search);

#endif
