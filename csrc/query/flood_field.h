/* The stage that fills a flow field: it seeds a flood with every cell that meets a goal, and runs it until it is done
 * or its work runs out. Either way the outcome is VP_OK, with the limit that cut the flood short, if any. */
#ifndef VP_QUERY_FLOOD_FIELD_H
#define VP_QUERY_FLOOD_FIELD_H

#include "query/state.h"

/* Comes before anything can end the search, so that a field never reads the flood of an earlier one. */
void vp_begin_field_flood(vp_search *search);

vp_status vp_stage_flood(vp_search *search, vp_run_context *context);

#endif
