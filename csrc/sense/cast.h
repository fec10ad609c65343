/* Moves a box, or a point, in a straight line until it strikes a material's real collision boxes. */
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
/* On the host's thread, for ends that have been checked. Whether to trust it is for the view to say. */
bool vp_cast_strikes(const vp_cast *cast, vp_hit *hit);

#endif
