/* The place that carries a real body. A body whose middle is in one cell may rest on the floor of the next, as on the
 * edge of a ledge, or may lean on a fence whose cell its middle is in. */
#ifndef VP_SEARCH_CARRIER_H
#define VP_SEARCH_CARRIER_H

#include "rules/cell_eval.h"

typedef struct {
  vp_pos pos;
  vp_point offset; /* of the middle of the feet from that of `pos` */
  int32_t width;   /* in sixteenths */
} vp_real_body;

typedef struct {
  vp_pos pos;
  int32_t drop; /* sixteenths from the feet down to its floor */
} vp_carrier;

/* Finds the body's own position if that will do, and otherwise the highest place, no farther down than the agent may
 * fall, in the columns that the body overlaps. `edits` are those that its own position may need. */
bool vp_find_carrier(vp_cell_eval *eval, vp_real_body body, uint32_t edits, vp_carrier *carrier);

/* Whether the cell neither stops the agent nor has a shape that stands on its floor. */
bool vp_can_sink_through(vp_cell_eval *eval, vp_pos cell);

#endif
