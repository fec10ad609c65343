/* Keeps a field up to date with its goals and with the world: which search or mending comes when, and who does it.
 *
 * Without `jobs`, a read does whatever is due, and only moved goals may be left to a job. With `jobs`, every search is
 * a job, and all else is done in the field's turns in vp_world_update. A search or a mending that has begun is always
 * finished and served, whatever has happened meanwhile, so constant edits and moves only keep the field a little
 * behind.
 *
 * Host's thread only. */
#ifndef VP_QUERY_FIELD_UPKEEP_H
#define VP_QUERY_FIELD_UPKEEP_H

#include "query/field_layers.h"

/* Makes the first search of a new field, which checks its query. */
vp_status vp_field_start(vp_field *field);
/* After its goals have been set. */
vp_status vp_field_follow_goals(vp_field *field, bool now);

/* Whether any field has something to do in a turn, or has left a search to be freed. */
bool vp_fields_want_turn(vp_world *world);
/* Gives those fields turns until the deadline, and at least one. VP_OK if none wants another; or else VP_PENDING,
 * VP_NEEDS_CHUNKS or VP_NO_MEMORY. */
vp_status vp_fields_update(vp_world *world, double deadline);
/* The fields with `jobs` that are pending, and not for a job that is still unanswered. */
uint32_t vp_fields_waiting(vp_world *world);

#endif
