/* Snapping moves an end of a query to a place where the agent can be: to the one that carries a body which is off the
 * middle of its cell, down to the ground or up by one cell, or to the nearest such place within a radius.
 *
 * Ties between places are broken by position, so the answer does not depend on the order in which chunks are loaded. */
#ifndef VP_SEARCH_SNAP_H
#define VP_SEARCH_SNAP_H

#include "rules/cell_eval.h"
#include "tile/build_context.h"

/* How far a scan for the nearest place has come. It takes chunks in shells around the centre, so that a near place ends
 * it early. All zero at first. */
typedef struct {
  bool begun; /* and not finished */
  vp_pos centre;
  vp_status result;   /* what vp_nearest_place() would return if the scan ended now */
  vp_pos result_pos;  /* and the position that it would give */
  uint64_t distance2; /* squared, to the best place so far; or else the radius */
  int32_t shell;
  uint32_t next;    /* the chunk of that shell's box to go on from */
  uint32_t scanned; /* chunks, in this scan and the earlier ones */
} vp_snap_scan;

typedef struct {
  vp_snap snap;
  double radius;
  bool is_goal;            /* a goal may be a cell that has to be dug or built; a start may only be a shut door */
  bool only_sinks;         /* it is neither raised nor taken to the nearest place, since it may escape */
  vp_point offset;         /* of the middle of the feet, within their cell */
  vp_snap_scan *snap_scan; /* or NULL; see vp_nearest_place() */
} vp_snap_options;

static inline bool vp_is_fractional(vp_point offset) {
  return offset.x != 0 || offset.y != 0 || offset.z != 0;
}

/* Whether an end may have to move although its cell is a place: a body can lean on a shape that is higher than its
 * feet. */
static inline bool vp_may_snap_off_place(const vp_traits *traits, vp_point offset) {
  return vp_is_fractional(offset) && vp_traits_have_shapes(traits);
}

/* Returns VP_OK with the place in `*pos`; VP_NOT_FOUND if there is none; or VP_UNLOADED, with the corner of a chunk
 * that would tell in `*pos`. The evaluator's view must ask for the chunks that it reads. */
vp_status vp_snap_end(vp_cell_eval *eval, vp_run_context *run_context, vp_snap_options how, vp_pos *pos);

/* The corner of an unloaded chunk on which it depends whether `pos` is a place; its own for preference. */
vp_pos vp_unloaded_chunk_near(vp_cell_eval *eval, vp_pos pos);

/* The nearest place where the agent can stay, with the same results. A call that is repeated after an interruption goes
 * on from `kept`. If that is NULL it has to start over, so it asks for many chunks at once. */
vp_status vp_nearest_place(vp_run_context *run_context, double radius, vp_snap_scan *kept, vp_pos *pos);

#endif
