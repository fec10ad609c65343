/* The way out for a start that is no place: Dijkstra's algorithm over the rules' escape moves, which no tile has, so
 * each is put to the scalar evaluator. It ends at the first place that it settles.
 *
 * A body that starts in an obstacle may go through obstacles, so the moves are evaluated on a view of their own. */
#ifndef VP_SEARCH_ESCAPE_H
#define VP_SEARCH_ESCAPE_H

#include "base/heap.h"
#include "path/path.h"
#include "tile/build_context.h"

typedef struct {
  vp_waypoint step;
  uint32_t parent; /* a node; that of the start is itself */
  bool settled;
} vp_escape_node;

/* All zero at first, and again after vp_escape_end(). It has begun if it has nodes. */
typedef struct {
  vp_view view;
  VP_ARRAY(vp_escape_node) nodes;
  vp_map numbers; /* of each position's node, plus one */
  vp_heap queue;  /* a node's cost, and below that its number */
  uint32_t exit;  /* the best node so far that is a place, or 0 */
  bool met_unloaded;
  vp_pos unloaded; /* if so, the corner of the first chunk that kept a move out */
} vp_escape;

/* Sets `steps` to the cheapest way from `from` to a place, and of equal ways the one that ends nearest to `towards`.
 * If there is none within VP_MOST_ESCAPE_CELLS, VP_NOT_FOUND or VP_UNLOADED. After VP_PENDING or VP_NEEDS_CHUNKS it is
 * to be called again. The evaluator's view must ask for the chunks that it reads. */
vp_status vp_escape_run(vp_escape *escape, vp_cell_eval *eval, vp_run_context *run_context, vp_pos from, vp_pos towards,
                        vp_waypoints *steps);

void vp_escape_end(vp_memory *memory, vp_escape *escape);

#endif
