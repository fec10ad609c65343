/* The stage that fills a flow field: it seeds a flood with every cell that meets a goal, and runs it until it is done
 * or its work runs out. Either way the outcome is VP_OK, with the limit that cut the flood short, if any. */
#ifndef VP_QUERY_FLOOD_FIELD_H
#define VP_QUERY_FLOOD_FIELD_H

#include "query/state.h"

/* Comes before anything can end the search, so that a field never reads the flood of an earlier one. */
void vp_begin_field_flood(vp_search *search);

vp_status vp_stage_flood(vp_search *search, vp_run_context *context);

/* What it counts for against the limits on memory. */
size_t vp_field_flood_bytes(const vp_search *search);

/* Frees a little of a confirmed search, which can then only be destroyed. False once that would be quick. */
bool vp_shed_field_flood(vp_search *search);

#endif
