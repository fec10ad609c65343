/* Ray casts and swept boxes: moves a point or an axis-aligned box in a straight line until it hits one of the
 * materials' real collision boxes. Each of those is grown by the moving box (a Minkowski sum), and put to the slab
 * test.
 *
 * The line is taken in segments, and a chunk near a segment is skipped unless its palette has something to hit. All
 * sums are relative to the start's cell, so they are as exact at the world's edge as at its middle. */
#ifndef VP_SENSE_CAST_H
#define VP_SENSE_CAST_H

#include "rules/traits.h"
#include "world/view.h"

typedef struct {
  vp_view *view;
  vp_point from, to;    /* of the middle of the box's bottom */
  double width, height; /* both 0 for a ray */

  /* It stops at the solids of `traits` or, without those, at what has any of the tags. */
  const vp_traits *traits;
  vp_symbol_list tags;
  bool stops_at_edges; /* also at void and unloaded cells */
} vp_cast;

/* Refuses ends that are out of range, or too far apart. */
vp_status vp_check_cast(vp_world *world, vp_point from, vp_point to);

/* Whether it hits anything, and if so the first hit. On the host's thread, for ends that have been checked. The view's
 * status says whether the result can be used. */
bool vp_cast_hits(const vp_cast *cast, vp_hit *hit);

#endif
