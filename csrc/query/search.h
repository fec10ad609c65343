/* A query as the host sees it: made, run, confirmed (confirm.h) and freed, all on the thread of the host. */
#ifndef VP_QUERY_SEARCH_H
#define VP_QUERY_SEARCH_H

#include "query/state.h"

/* Checks and copies the query. The world does not own the search: the caller must free it. */
vp_status vp_search_make(vp_agent *agent, const vp_query *query, bool for_field, vp_search **search);
/* It must not be in a queue of jobs. */
void vp_search_free(vp_search *search);

/* Runs and confirms it here and now: VP_OK once its answer is final, or VP_NEEDS_CHUNKS. */
vp_status vp_search_finish(vp_search *search);

#endif
