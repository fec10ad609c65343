/* The loop of the state machine that state.h draws: it takes a query from stage to stage, on whichever thread. */
#ifndef VP_QUERY_STAGES_H
#define VP_QUERY_STAGES_H

#include "query/state.h"

/* Works until the search has ended (VP_OK), time is up (VP_PENDING) or chunks are wanted (VP_NEEDS_CHUNKS). A lack of
 * memory ends it. `on_host` says that this is a plain call on the host's thread, during which nothing is edited. */
vp_status vp_run_stages(vp_search *search, vp_run_context *context, bool on_host);

#endif
