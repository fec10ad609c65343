/* A query as the host sees it: made, run, confirmed and freed, all on the thread of the host.
 *
 * This is optimistic concurrency control. A search reads tiles that never change under it, while a loader or the game
 * may edit the world. When it has ended, its answer is confirmed against the world as it then is, and if it no longer
 * holds the search starts again. The host sees no answer before that. */
#ifndef VP_QUERY_SEARCH_H
#define VP_QUERY_SEARCH_H

#include "query/state.h"

/* Checks and copies the query. The world does not own the search: the caller must free it. */
vp_status vp_search_make(vp_agent *agent, const vp_query *query, bool for_field, vp_search **search);
/* It must not be in a queue of jobs. */
void vp_search_free(vp_search *search);

/* Whether all that an ended search looked at is unchanged. It must still have its workspace. */
bool vp_search_current(vp_search *search);
/* For a search that has ended. VP_OK once its answer is final, VP_PENDING if it has been made ready to start again, or
 * VP_NEEDS_CHUNKS. */
vp_status vp_search_confirm(vp_search *search);
/* Runs and confirms it here and now: VP_OK once its answer is final, or VP_NEEDS_CHUNKS. */
vp_status vp_search_finish(vp_search *search);

#endif
