/* The first stage of every query. It moves the start and the goals to places where the agent can be, ends the query at
 * once if they or the reach index settle it, and otherwise chooses the next stage. */
#ifndef VP_QUERY_SNAP_ENDS_H
#define VP_QUERY_SNAP_ENDS_H

#include "query/state.h"

/* The reach index is used only `on_host`, in a plain call. */
vp_status vp_stage_snap_ends(vp_search *search, vp_run_context *context, bool on_host);

#endif
