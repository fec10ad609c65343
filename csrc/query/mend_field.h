/* Brings one confirmed search of a field up to date with the world: it checks that the goals still snap as they did,
 * and mends the flood within the search's limits. The search then counts as having started when the mending did.
 *
 * Host's thread only. */
#ifndef VP_QUERY_MEND_FIELD_H
#define VP_QUERY_MEND_FIELD_H

#include "query/state.h"
#include "search/mend.h"

/* All zero at first. */
typedef struct {
  vp_search *search; /* NULL while none is being mended */
  uint32_t round;    /* of loads */
  uint64_t edits_at_start, changes_at_start, invalidations_at_start;

  uint32_t goals_checked;
  bool has_unknown_goal;
  vp_snap_scan snap_scan;

  bool has_reached_tiles; /* `mend` has begun */
  vp_mend mend;
} vp_field_mend;

void vp_field_mend_begin(vp_field_mend *mending, vp_search *search);

/* Does at least one step, and goes on until the deadline, which is 0 for none. It adds to `*work`, in the unit of
 * max_work. After VP_PENDING or VP_NEEDS_CHUNKS it may be called again. After VP_LIMIT or VP_NO_MEMORY only a new
 * search will do, and this one can be read only if its query has `jobs`. */
vp_status vp_field_mend_run(vp_field_mend *mending, double deadline, uint64_t *work);

/* After any result, and before the search is freed. It does nothing if none is being mended. */
void vp_field_mend_end(vp_field_mend *mending);

#endif
