/* Which flood answers a reader of a field.
 *
 * A way with a conflict (field_doors.h) is never given out. As a query does after a replay that fails, the field bans
 * the broken step and searches again. The result is a fallback: a field of its own, with that ban and those of the
 * field whose way failed, which answers all who would have come to that step. It is made for the first such reader,
 * follows the goals and the edits, and is freed when its conflict has gone.
 *
 * Host's thread only. */
#ifndef VP_QUERY_FIELD_H
#define VP_QUERY_FIELD_H

#include "query/field_layers.h"

typedef struct {
  vp_field *field; /* the one that was asked, or one of its fallbacks */
  vp_pos pos;      /* snapped */
  vp_field_reading found;
} vp_field_answer;

/* VP_OK if there is a way, or the reader has arrived; or else why not, as vp_field_next() says it. */
vp_status vp_field_ask(vp_field *field, vp_pos pos, vp_point offset, vp_field_answer *answer);

#endif
