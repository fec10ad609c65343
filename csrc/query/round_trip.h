/* A path with a way back. The search runs as usual, and a proof then seeks the way from the path's end to its start: on
 * the walk-only profile, under the assumption of the path's edits. If there is none, the search starts over:
 *
 * - without the goals that the proof has shown to be as hopeless, if no edit would help either;
 * - or else keeping to moves that can be undone, so that a miner digs stairs and not a shaft. If that fails too, the
 *   first step that cannot be retraced is ruled out each time.
 *
 * A partial path is cut back until it has a way back. A route is searched as a path, since only that has edits. */
#ifndef VP_QUERY_ROUND_TRIP_H
#define VP_QUERY_ROUND_TRIP_H

#include "query/state.h"

/* Gives the search its `round_trip`. All but vp_way_back_current() are for a search that has one. */
vp_status vp_round_trip_create(vp_search *search);
void vp_round_trip_free(vp_search *search);
/* Forgets what has been learnt, since the world has changed. */
void vp_round_trip_reset(vp_search *search);

/* For `one_way` of an attempt. */
const vp_one_way_steps *vp_round_trip_one_way_steps(const vp_search *search);

/* For any search: whether it is a round trip that has to keep to reversible moves. */
static inline bool vp_search_keeps_reversible(const vp_search *search) {
  return search->round_trip && vp_round_trip_one_way_steps(search);
}

/* For a search that has just ended: sends it on to VP_STAGE_WAY_BACK, unless its answer is settled. */
void vp_round_trip_review(vp_search *search);
vp_status vp_stage_way_back(vp_search *search, vp_run_context *context);

/* These two are for the host's thread, once the search has ended. Whether the way back from its path is sure to be
 * still there; and whether the ways back that it did not find are still lacking, if its answer rests on that. */
bool vp_way_back_current(const vp_search *search);
bool vp_round_trip_failures_current(const vp_search *search);

/* Makes a route of the path, if one was asked for. */
void vp_round_trip_shape_answer(const vp_search *search, vp_path *path);

#endif
