/* Moves the ends of a query to places where the agent can be. */
#ifndef VP_SEARCH_SNAP_H
#define VP_SEARCH_SNAP_H

#include "rules/cell_eval.h"
#include "tile/build_context.h"

/* How far a look for the nearest place has come. All zero at first. */
typedef struct {
  vp_pos centre, best, doubted;
  uint64_t distance2; /* of the best so far, or the radius */
  bool begun, found, unknown;
  int32_t shell;
  uint32_t next;    /* chunk of that shell's box */
  uint32_t scanned; /* chunks, in this snap scan and the earlier ones */
} vp_snap_scan;

typedef struct {
  vp_snap snap;
  double radius;
  bool is_goal;            /* a goal may be a cell that has to be dug or built; a start may only be a shut door */
  vp_snap_scan *snap_scan; /* or NULL; see vp_nearest_place() */
} vp_snapping;

/* VP_OK; VP_NOT_FOUND if there is no such place; VP_UNLOADED, and a chunk that would tell, in `*pos`.
 * The cell eval's view must ask for what it reads. */
vp_status vp_snap_end(vp_cell_eval *cell_eval, vp_run_context *run_context, vp_snapping how, vp_pos *pos);
/* The nearest place where the agent can stay, with the same results. A repeat goes on from `kept`; if that is NULL it
 * starts over, so many chunks are asked for at once. */
vp_status vp_nearest_place(vp_run_context *run_context, double radius, vp_snap_scan *kept, vp_pos *pos);

#endif
