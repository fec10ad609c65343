/* Optimistic concurrency control, on the thread of the host. A search reads tiles that never change under it, while a
 * loader or the game may edit the world. When it has ended, its answer is confirmed against the world as it then is.
 * The host sees no answer before that.
 *
 * A search whose answer no longer holds starts again. Edits might overtake a long job for ever, so after a few such
 * restarts only what they have changed is redone: a path is mended, and a proof is rechecked. Each round of that is
 * shorter than the last, until one fits between two edits. */
#ifndef VP_QUERY_CONFIRM_H
#define VP_QUERY_CONFIRM_H

#include "query/state.h"

/* Brings the profile and the goals up to date with the world's materials. Without memory, ends the search. */
bool vp_search_learn_materials(vp_search *search);

/* Whether all that an ended search looked at is unchanged. It must still have its workspace. */
bool vp_search_current(vp_search *search);

/* For a search that has ended. VP_OK once its answer is final, or VP_NEEDS_CHUNKS. With VP_PENDING it has either been
 * made ready to run again, or is still at its end because the deadline has come, which may be 0 for none. */
vp_status vp_search_confirm(vp_search *search, double deadline);

/* A search counts as running from when it is made until it is confirmed or freed. */
void vp_search_stop_running(vp_search *search);

#endif
