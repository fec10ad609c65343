/* The type and the arcs of single cells of a builder's chunk, as the cell evaluator gives them. A build uses this near
 * shapes and hazards, where bit planes cannot decide, but it is right for any cell.
 *
 * Each question is first put to the thread's memo (cell_memo.h). Only one that is new there is evaluated: every
 * directed move of one heading, at every height, while a log notes what is read. */
#ifndef VP_TILE_CELL_QUERIES_H
#define VP_TILE_CELL_QUERIES_H

#include "tile/tile_builder.h"

/* Allows questions about a box of the chunk's cells, besides any earlier box. Its work grows with the box. False if the
 * view has failed. */
bool vp_cell_queries_prepare(vp_tile_builder *builder, vp_box local);

/* Whether the cell is a node and, if so, its type. The caller notes a cell that is unknown. */
vp_tribool vp_query_type(vp_tile_builder *builder, uint32_t cell, uint32_t *type);

/* Sets the scratch's `memo_arcs` to a node's arcs, heading by heading. It may deepen the builder's reach, and note the
 * cell as unknown. False if the view has failed. */
bool vp_query_arcs(vp_tile_builder *builder, uint32_t cell);

/* The memo whose arcs those are. */
vp_cell_memo *vp_cell_queries_memo(const vp_tile_builder *builder);

#endif
