/* Mends a job's path where edits have broken it, which takes far less than the search that found it.
 *
 * The path is replayed from its first broken step on. Where no move leads on, a short search goes from a few steps
 * before to a few steps after. If that fails the gap is widened, and in the end the whole search starts over. */
#ifndef VP_QUERY_MEND_PATH_H
#define VP_QUERY_MEND_PATH_H

#include "query/state.h"

vp_status vp_stage_replay_mended(vp_search *search, vp_run_context *context);
vp_status vp_stage_search_gap(vp_search *search, vp_run_context *context);

#endif
