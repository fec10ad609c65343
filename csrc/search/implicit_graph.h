/* An implicit graph: a cell's arcs are made when a search asks for them, by the memoized cell evaluator, and no tile is
 * built. That suits an agent that digs or builds. Nearly every cell is a node for it, and a search visits few of them.
 *
 * - The arcs are those that a tile of the same direction would have, unless the search asks for fewer.
 * - Cells are unpacked a small brick at a time, so only the chunks next to a visited cell are loaded.
 * - It holds the cells and the tiles that it has read, until it is closed. */
#ifndef VP_SEARCH_IMPLICIT_GRAPH_H
#define VP_SEARCH_IMPLICIT_GRAPH_H

#include "search/tile_set.h"
#include "tile/memo_eval.h"

/* All zero at first. It keeps its buffers from one search to the next. */
typedef struct {
  vp_view view;
  vp_cell_eval cell_eval;
  vp_memo_eval memo_eval;
  vp_map chunks; /* their grids, which lie in `arena` */
  vp_arena arena;
  vp_tile_set walk_tiles;         /* of the walk-only profile */
  vp_search_tile *last_walk_tile; /* or NULL */

  /* Of the cell that was last asked about. */
  VP_ARRAY(vp_arc) arcs;
  vp_directed_links links;
  uint32_t walk_arc_count; /* so many of the first arcs name moves of the walk-only profile */

  /* The corner of the brick that was last entered, unless `memo_eval` has no grid. */
  vp_pos brick;
  bool brick_has_links;

  bool is_open;
  bool backward;
} vp_implicit_graph;

/* Comes before the first question of each turn, and again after the thread has built a tile or used another graph. It
 * opens a graph that is closed. */
vp_status vp_implicit_graph_take_up(vp_implicit_graph *graph, vp_build_context *context, const vp_traits *traits,
                                    bool backward);

/* Sets `arcs` and `links` to those of a cell. It may give VP_NEEDS_CHUNKS. */
vp_status vp_implicit_graph_ask(vp_implicit_graph *graph, vp_build_context *context, vp_pos cell);

/* The same in a forward graph, with only the edits that get past an obstacle on the way to `target`. It may give
 * VP_PENDING.
 * - A place has those in a heading that cannot be walked easily and, if that leads towards the target, those straight
 *   up and down. Its other arcs come from the walk-only profile's tile, which is far quicker.
 * - Any other cell lacks the heading that leads away, unless one of the others is blocked. */
vp_status vp_implicit_graph_ask_at_obstacles(vp_implicit_graph *graph, vp_run_context *context, vp_pos cell,
                                             vp_pos target);

/* Lets go of all that it holds, and keeps the buffers. It accepts a graph that is closed. */
void vp_implicit_graph_close(vp_memory *memory, vp_implicit_graph *graph);

size_t vp_implicit_graph_size(const vp_implicit_graph *graph);
void vp_implicit_graph_free(vp_memory *memory, vp_implicit_graph *graph);

#endif
